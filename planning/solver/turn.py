"""What one request asks that the one before it did not, and what it no longer asks."""

import datetime as dt

from wayhold.trips.itinerary import Itinerary
from wayhold.trips.request import Request
from wayhold.trips.rules import wishes
from wayhold.trips.rules.constraints import constraints

_MONEY = (wishes.Budget, wishes.Cap, wishes.NightlyCap)


def shift(before: Request, after: Request) -> dt.timedelta:
    """How far the whole trip has moved. One that only grows or shrinks has not."""
    start, end = after.start - before.start, after.end - before.end
    return start if start.days * end.days > 0 else dt.timedelta()


class Turn:
    def __init__(self, before: Request, after: Request, declares_full_days: bool) -> None:
        old, new = (constraints(each, declares_full_days) for each in (before, after))
        self._preferred = new.preferred
        self._added = [wish for wish in new.preferred if wish not in old.preferred]
        eased = [
            wish
            for were, are in ((old.hard, new.hard), (old.preferred, new.hard + new.preferred))
            for wish in were
            if not any(other.implies(wish) for other in are)
        ]
        elsewhere = before.destination != after.destination
        self._eased = elsewhere or bool(eased)
        self.may_save = elsewhere or any(not isinstance(wish, _MONEY) for wish in eased)
        """Whether it lets in offers that may be cheaper. More money lets in none of those."""

    def asks_more_of(self, trip: Itinerary) -> bool:
        return not all(wish.holds(trip) for wish in self._added)

    def may_please_more_than(self, trip: Itinerary) -> bool:
        return self._eased and not all(wish.holds(trip) for wish in self._preferred)
