"""An event in a sentence."""

from collections.abc import Sequence
from typing import assert_never

from wayhold.ledger import events
from wayhold.trips.money import Money


def narrate(event: events.Event) -> str:
    match body := event.body:
        case events.TripOpened(request=request):
            return f"opened from {request.origin}, {request.start} to {request.end}"
        case events.RoundStarted():
            return "round started"
        case events.GoalsSet(goals=goals):
            route = " → ".join(city.name for city in (*goals.cities, goals.cities[0]))
            return f"set goals for {_days(goals.rerun)}: {route}"
        case events.DayReserved(reservations=()):
            return "nothing to reserve"
        case events.DayReserved(reservations=made):
            items = [each.item for each in made]
            total = Money.sum((item.price for item in items), items[0].price.currency)
            return f"reserved {total}: {'; '.join(item.offer.name for item in items)}"
        case events.ReservationRefused(refusal=refusal):
            return f"refused: {refusal}"
        case events.DayInfeasible(refusal=refusal):
            return f"can't meet its goal: {refusal}"
        case events.Checkpoint(days=days):
            return f"checkpoint with {_days(days)} reserved"
        case events.RolledBack(days=days):
            return f"rolled back {_days(days)}{_released(body)}"
        case events.CheckFailed(violations=violations):
            return f"invalid: {'; '.join(violation.detail for violation in violations)}"
        case events.TripHeld(total=total):
            return f"valid, and held at {total}"
        case events.TripInfeasible(why_not=why_not):
            return f"infeasible{_released(body)}: {why_not.summary}"
        case events.TripFailed(reason=reason):
            return f"failed{_released(body)}: {reason}"
        case _:
            assert_never(body)


def _days(days: Sequence[int]) -> str:
    return f"day{'s' * (len(days) > 1)} {', '.join(map(str, days))}" if days else "no day"


def _released(body: events.Releasing) -> str:
    count = len(body.released)
    return f", releasing {count} reservation{'s' * (count > 1)}" if count else ""
