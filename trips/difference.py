"""How two versions of a trip differ."""

from collections.abc import Iterator
from typing import Literal

from wayhold.trips.money import Money
from wayhold.trips.request import Region, Request
from wayhold.trips.rules.constraints import stated
from wayhold.trips.rules.wishes import FullDays
from wayhold.trips.trip import Trip, TripItem
from wayhold.trips.value import Value


class Swap(Value):
    """One slot of one day."""

    change: Literal["added", "removed", "replaced", "altered"]
    """An altered item is the same offer, at another time, price, length or number."""
    old: TripItem | None
    new: TripItem | None

    @property
    def item(self) -> TripItem:
        item = self.new or self.old
        assert item
        return item


class Difference(Value):
    old_version: int
    new_version: int
    no_longer_asked: tuple[str, ...]
    newly_asked: tuple[str, ...]
    swaps: tuple[Swap, ...]
    """By date and time."""
    kept: int
    """How many items are just as they were."""
    old_total: Money
    new_total: Money
    old_fees: Money
    new_fees: Money
    """For cancellations, on top of the totals. A waiting change counts those that it would pay."""

    @classmethod
    def between(cls, old: Trip, new: Trip) -> "Difference":
        was, now = list(asked_for(old.request)), list(asked_for(new.request))
        before, after = _by_slot(old), _by_slot(new)
        swaps = [
            swap
            for slot in before.keys() | after.keys()
            if (swap := _swap(before.get(slot), after.get(slot)))
        ]
        return cls(
            old_version=old.version,
            new_version=new.version,
            no_longer_asked=tuple(each for each in was if each not in now),
            newly_asked=tuple(each for each in now if each not in was),
            swaps=tuple(sorted(swaps, key=lambda swap: (swap.item.starts, swap.item.slot))),
            kept=len(before) - sum(swap.old is not None for swap in swaps),
            old_total=old.total,
            new_total=new.total,
            old_fees=old.fees,
            new_fees=new.fees,
        )


def _by_slot(trip: Trip) -> dict[object, TripItem]:
    return {(day.date, item.slot): item for day in trip.days for item in day.items}


def _swap(old: TripItem | None, new: TripItem | None) -> Swap | None:
    if not (old and new):
        return Swap(change="added" if new else "removed", old=old, new=new)
    if (old.offer.id, old.offer.supplier) != (new.offer.id, new.offer.supplier):
        return Swap(change="replaced", old=old, new=new)
    return Swap(change="altered", old=old, new=new) if _terms(old) != _terms(new) else None


def _terms(item: TripItem) -> tuple[object, ...]:
    """A stay's hours only follow the legs around it."""
    return item.price, item.units, item.nights or item.starts


def asked_for(request: Request) -> Iterator[str]:
    """Each part of the request, as a phrase."""
    where = request.destination
    yield f"from {request.origin}"
    if isinstance(where, Region):
        yield f"to {where.cities} of the cities in {where.region}"
    else:
        yield from (f"to {city}" for city in where)
    yield f"{request.start} to {request.end}"
    yield f"a party of {request.travellers}"
    yield from hard_wishes(request)
    yield from (f"{w.describe()}, if possible" for w in stated(request.if_possible, request.origin))


def hard_wishes(request: Request) -> Iterator[str]:
    yield from (wish.describe() for wish in stated(request, request.origin))
    if request.full_days is not None:
        yield FullDays().describe() if request.full_days else "days need not be full"


class Revised(Trip):
    """A trip after a later turn. `why_not` and `failure` are about that turn."""

    applied: bool
    """False where there is no trip for the turn, or none yet."""
    difference: Difference | None
    """From the version that the turn was said of, if it was applied."""
