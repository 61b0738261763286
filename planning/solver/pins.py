"""Items that a trip already has. Each enters the stock as an offer of its own, good only for it."""

import datetime as dt
from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import NamedTuple

from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.likeness import Likeness
from wayhold.trips import clock
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item


class Claim(IntEnum):
    """How much an item matters, least first."""

    MOVED = 1
    """Lost, and on sale again in its slot, at whatever time."""
    FORMER = 2
    """Lost, and on sale again at its old time."""
    KEPT = 3
    FIXED = 4


class Pin(NamedTuple):
    item: Item
    claim: Claim
    worth: int = 0
    """The change that it saves. A fixed pin is enforced, and needs none."""

    @property
    def held(self) -> bool:
        """Whether the trip has it already, so that nothing in the notepad bears on it."""
        return self.claim >= Claim.KEPT

    @property
    def as_is(self) -> bool:
        """A stay that is bought again takes its times from the legs around it."""
        return self.claim >= (Claim.KEPT if self.item.slot == Slot.STAY else Claim.FORMER)

    @property
    def window(self) -> tuple[int, int]:
        """When it may start and must end, in minutes from its date's midnight."""
        if not self.as_is:
            return 0, clock.DAY
        date = self.item.date
        return clock.minute_of(date, self.item.starts), clock.minute_of(date, self.item.ends)


class Standing(NamedTuple):
    """What a search starts from."""

    pins: Sequence[Pin] = ()
    closed: Collection[tuple[dt.date, Slot]] = frozenset()
    """Slots that take no visit but a pinned one."""
    footing: Footing | None = None
    likeness: Likeness | None = None
    """It adds to the worth of any offer."""
    price_first: bool = False
    """If so, worth only breaks ties. If not, it comes before the objective."""
    misfits: Sequence[Item] = ()
    """Fixed items that no valid trip can have."""

    @property
    def steers(self) -> bool:
        return not self.price_first and bool(self.likeness or any(pin.worth for pin in self.pins))

    def plain(self) -> "Standing":
        """The same trips, with nothing gained by leaving things as they were."""
        pins = [pin._replace(worth=0) for pin in self.pins if pin.held]
        return self._replace(pins=pins, likeness=None)

    def fixing(self, items: Collection[Item]) -> "Standing":
        """With these fixed, and nothing else of what the trip has."""
        lost = [pin for pin in self.pins if not pin.held]
        return self._replace(pins=[*(Pin(item, Claim.FIXED) for item in items), *lost])


AFRESH = Standing()
