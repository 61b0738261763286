"""What the roles say to each other while they bargain."""

from uuid import UUID

from pydantic import AwareDatetime

from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item, Itinerary
from wayhold.trips.money import Money
from wayhold.trips.places import City
from wayhold.trips.request import Request
from wayhold.trips.rules.constraints import Constraints, constraints
from wayhold.trips.value import Value


class DayGoal(Value):
    """What the Coordinator asks of one day."""

    day: int
    city: str
    """Where the day ends."""
    hint: Money
    """What the day should stay within. Only the trip's budget binds."""
    items: tuple[Item, ...]
    kept: tuple[Slot, ...] = ()
    """The slots whose items are reserved already."""


class Goals(Value):
    """One round's plan, with all that is needed to check it."""

    days: tuple[DayGoal, ...]
    rerun: tuple[int, ...]
    """The days that must be planned in this round. The rest stand as reserved."""
    undo: tuple[int, ...]
    """The days that have reservations to roll back first."""
    keep: tuple[UUID, ...] = ()
    """The reservations that stay, on those days and others."""
    proven: bool
    cities: tuple[City, ...]
    declares_full_days: bool
    now: AwareDatetime | None = None
    """The notepad's, so that the Checker excuses just what the solver did."""

    @property
    def items(self) -> list[Item]:
        return [item for goal in self.days for item in goal.items]

    def itinerary(self, request: Request, items: list[Item]) -> Itinerary:
        return Itinerary.of(request, {city.name: city for city in self.cities}, items, self.now)

    def constraints(self, request: Request) -> Constraints:
        return constraints(request, self.declares_full_days)


class Violation(Value):
    rule: str
    day: int | None
    """None where the trip as a whole breaks the rule."""
    detail: str


class Preference(Value):
    wish: str
    met: bool
    extent: str | None = None
    """How far the trip goes towards one that it doesn't meet, as in "3 of 4 times"."""
