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

    FORMER = 0
    """Lost, and on sale again. Its time of day may change."""
    KEPT = 1
    FIXED = 2


class Pin(NamedTuple):
    item: Item
    claim: Claim

    @property
    def as_is(self) -> bool:
        return self.claim is not Claim.FORMER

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
        kept = 1 + sum(pin.claim is Claim.FORMER for pin in self.pins)
        return {Claim.FORMER: 1, Claim.KEPT: kept, Claim.FIXED: kept}


AFRESH = Standing()
