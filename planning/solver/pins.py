"""Items that a trip already has. Each enters the stock as an offer of its own, good only for it."""

import datetime as dt
from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import NamedTuple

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
    rewarded: bool = True
    """If not, a pin that is not fixed is only one more offer."""

    @property
    def steers(self) -> bool:
        return self.rewarded and bool(self.pins)

    def weights(self) -> dict[Claim, int]:
        """One kept item outweighs all the former ones. Fixed ones are enforced, and only led to."""
        if not self.rewarded:
            return dict.fromkeys(Claim, 0)
        lost = {Claim.MOVED: 1, Claim.FORMER: 2}
        slots = {(item.date, item.slot) for item, claim in self.pins if claim in lost}
        kept = 1 + lost[Claim.FORMER] * len(slots)
        return {**lost, Claim.KEPT: kept, Claim.FIXED: kept}


AFRESH = Standing()
