"""Offers with their dates, times and quantities."""

import datetime as dt
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Self

from pydantic import Field

from wayhold.trips import clock
from wayhold.trips.clock import Slot
from wayhold.trips.money import Money
from wayhold.trips.offers import Cancellation, Kind, Leg, Offer
from wayhold.trips.places import City
from wayhold.trips.present import Present
from wayhold.trips.request import Request
from wayhold.trips.value import Value


class Item(Value):
    """One offer for the whole party. A leg ends on its destination's clock."""

    date: dt.date
    """A leg belongs to its departure date, and a stay to its first night."""
    slot: Slot
    offer: Offer
    units: int = Field(ge=1)
    nights: int = Field(default=1, ge=1)
    """Above 1 only for a stay."""
    starts: dt.datetime
    ends: dt.datetime
    quoted: Money | None = None
    """The supplier's total, where units and nights don't divide it. The offer's is rounded up."""

    @property
    def price(self) -> Money:
        return self.quoted or self.offer.price * (self.units * self.nights)

    @property
    def place(self) -> tuple[object, ...]:
        """Its offer and its place in the trip, whatever its price and terms."""
        starts = None if self.slot == Slot.STAY else self.starts
        return self.offer.id, self.date, self.slot, self.nights, starts

    def requoted(self, price: Money, cancellation: Cancellation | None) -> "Item":
        """The same item at another total and on other terms."""
        each, over = divmod(price.minor, self.units * self.nights)
        unit = Money(minor=each + bool(over), currency=price.currency)
        offer = self.offer.model_copy(update={"price": unit, "cancellation": cancellation})
        return self.model_copy(update={"offer": offer, "quoted": price if over else None})

    def without(self, nights: Collection[dt.date]) -> list["Item"]:
        """What is left of a stay, as a stay for each run of nights. The first bears the price."""
        if not nights:
            return [self]
        pieces: list[Item] = []
        for gone, dates in groupby(self.dates, key=nights.__contains__):
            run = list(dates)
            if not gone:
                ends = clock.at(run[-1], clock.DAY + clock.CHECK_OUT)
                changes = {
                    "offer": self.offer.model_copy(update={"min_nights": 1}),
                    "date": run[0],
                    "nights": len(run),
                    "starts": max(self.starts, clock.at(run[0], clock.CHECK_IN)),
                    "ends": min(self.ends, ends),
                    "quoted": self.price * (not pieces),
                }
                pieces.append(self.model_copy(update=changes))
        return pieces

    def has_begun(self, present: Present) -> bool:
        return self.starts < present.time_in(self.offer.city)

    @property
    def dates(self) -> list[dt.date]:
        """The dates on which it takes capacity."""
        return [self.date + dt.timedelta(night) for night in range(self.nights)]


def as_they_happen(items: Collection[Item]) -> Callable[[Item], tuple[object, ...]]:
    """A sort key. Clocks differ across a leg, so what follows the arrival sorts after the rest."""
    arrivals = {(item.date, item.offer.to) for item in items if isinstance(item.offer, Leg)}
    return lambda item: (
        item.date,
        (item.date, item.offer.city) in arrivals,
        item.starts,
        item.slot,
    )


@dataclass(frozen=True)
class Stop:
    """The time in one city, between two legs."""

    city: str
    first: dt.date
    last: dt.date
    """The date of the leg onward; the night before it is the last one here."""
    free_from: dt.datetime
    free_until: dt.datetime

    @property
    def nights(self) -> int:
        return (self.last - self.first).days

    def free(self, date: dt.date) -> tuple[int, int]:
        """From when until when the travellers are here, in minutes from that date's midnight."""
        return clock.minute_of(date, self.free_from), clock.minute_of(date, self.free_until)

    def still_ahead(self, present: Present) -> Self:
        """The part of it in which something new can start."""
        return replace(self, free_from=max(self.free_from, present.time_in(self.city)))


@dataclass(frozen=True)
class Itinerary:
    """Items for a request, valid or not: the rules decide."""

    request: Request
    cities: Mapping[str, City]
    items: tuple[Item, ...]
    now: dt.datetime | None = None
    """What lies before this moment can't be mended, so the rules ask less of it."""

    @classmethod
    def of(
        cls,
        request: Request,
        cities: Mapping[str, City],
        items: Iterable[Item],
        now: dt.datetime | None = None,
    ) -> Self:
        listed = list(items)
        return cls(request, cities, tuple(sorted(listed, key=as_they_happen(listed))), now)

    @property
    def present(self) -> Present:
        return Present(self.now, self.cities)

    @cached_property
    def ahead(self) -> list[Item]:
        """The items that have not begun."""
        present = self.present
        return [item for item in self.items if not item.has_begun(present)]

    @cached_property
    def legs(self) -> list[tuple[Item, Leg]]:
        return [(item, item.offer) for item in self.items if isinstance(item.offer, Leg)]

    @cached_property
    def stops(self) -> list[Stop]:
        return [
            Stop(
                city=inward.to,
                first=came.date,
                last=left.date,
                free_from=came.ends + clock.TRAIL[inward.mode] * clock.MINUTE,
                free_until=left.starts - clock.LEAD[onward.mode] * clock.MINUTE,
            )
            for (came, inward), (left, onward) in zip(self.legs, self.legs[1:], strict=False)
        ]

    def on(self, date: dt.date) -> tuple[Item, ...]:
        return tuple(item for item in self.items if item.date == date)

    def cost(self, kind: Kind | None = None) -> Money:
        prices = (item.price for item in self.items if kind in (None, item.offer.kind))
        return Money.sum(prices, self.request.trip_currency)
