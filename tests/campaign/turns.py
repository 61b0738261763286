"""What travellers ask for when they change their minds."""

import datetime as dt

from tests.standin.wares import usd

PERCENTS = (100, 130, 180, 250, 350)
"""Of the budget so far. The fees of a change often need more."""


def turn_for(trip, dice):
    """The turn, as words or as a whole request, and the budget that it states."""
    request = trip.request
    budget = usd(request.budget.minor * dice.choice(PERCENTS) // 100**2)
    kind = dice.choices(("hotel", "dates", "party", "budget"), (3, 4, 2, 1))[0]
    if kind == "hotel" and any(item.kind == "stay" for item in trip.items):
        town = request.destination[0]
        return f"a different hotel in {town}, and make it ${budget.amount}", budget
    if kind == "budget":
        budget = dice.choice((usd(10), max(trip.total, usd(10)), budget))
    later = dt.timedelta(kind == "dates")
    change = {"budget": budget, "start": request.start + later, "end": request.end + later}
    if kind == "party":
        change["travellers"] = 3 - request.travellers
    return request.model_copy(update=change), budget
