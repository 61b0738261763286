"""The Coordinator's half of a round: a solved trip becomes a goal for each day."""

from collections.abc import Sequence

from wayhold.trips.bargain import DayGoal, Goals
from wayhold.trips.itinerary import Item, Itinerary
from wayhold.trips.money import Money
from wayhold.trips.notepad import Notepad


def goals_for(trip: Itinerary, proven: bool, reserved: Sequence[Item], notepad: Notepad) -> Goals:
    """Only days whose goal differs from what they have reserved are planned again."""
    request = trip.request
    standing = Itinerary.of(request, trip.cities, reserved)
    arrivals = {item.date: leg.to for item, leg in trip.legs}
    days, rerun, undo = [], [], []
    city = request.origin
    for day, date in enumerate(request.dates, start=1):
        items, city = trip.on(date), arrivals.get(date, city)
        # The solver has already spent the budget where it does most good, so no slack is shared.
        hint = Money.sum((item.price for item in items), request.trip_currency)
        days.append(DayGoal(day=day, city=city, hint=hint, items=items))
        if not reserved or standing.on(date) != items:
            rerun.append(day)
            if standing.on(date):
                undo.append(day)
    return Goals(
        days=tuple(days),
        rerun=tuple(rerun),
        undo=tuple(undo),
        proven=proven,
        cities=tuple(
            notepad.cities[name] for name in (request.origin, *(s.city for s in trip.stops))
        ),
        declares_full_days=notepad.declares_full_days(request.origin),
    )
