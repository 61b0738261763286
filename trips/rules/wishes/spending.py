"""Wishes about money."""

from collections.abc import Iterator
from dataclasses import dataclass

from wayhold.trips.itinerary import Itinerary
from wayhold.trips.money import Money
from wayhold.trips.offers import (
    Kind,
    Offer,
    Stay,
)
from wayhold.trips.rules.rule import Fault, Filter, Wish

KINDS = {
    Kind.TRANSPORT: "transport",
    Kind.STAY: "stays",
    Kind.MEAL: "meals",
    Kind.ATTRACTION: "attractions",
}


@dataclass(frozen=True)
class Budget(Wish):
    name = "budget"
    limit: Money

    def describe(self) -> str:
        return f"a budget of {self.limit}"

    def waiver(self) -> str:
        return "raise the budget"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if trip.cost() > self.limit:
            yield Fault(None, f"the trip costs {trip.cost()}, over {self.describe()}")

    def extent(self, trip: Itinerary) -> str | None:
        return _excess(trip.cost(), self.limit)

    def implies(self, other: Wish) -> bool:
        return isinstance(other, Budget) and self.limit <= other.limit


def _excess(cost: Money, limit: Money) -> str | None:
    return f"{cost - limit} over" if cost > limit else None


@dataclass(frozen=True)
class Cap(Wish):
    name = "cap"
    kind: Kind
    limit: Money

    def describe(self) -> str:
        return f"at most {self.limit} on {KINDS[self.kind]}"

    def waiver(self) -> str:
        return f"raise the cap on {KINDS[self.kind]}"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if trip.cost(self.kind) > self.limit:
            yield Fault(None, f"{trip.cost(self.kind)} goes against: {self.describe()}")

    def extent(self, trip: Itinerary) -> str | None:
        return _excess(trip.cost(self.kind), self.limit)

    def implies(self, other: Wish) -> bool:
        return isinstance(other, Cap) and self.kind == other.kind and self.limit <= other.limit


@dataclass(frozen=True)
class NightlyCap(Filter):
    name = "nightly_cap"
    limit: Money

    def describe(self) -> str:
        return f"at most {self.limit} a night for a room"

    def waiver(self) -> str:
        return f"allow rooms above {self.limit} a night"

    def admits(self, offer: Offer) -> bool:
        return not isinstance(offer, Stay) or offer.price <= self.limit

    def implies(self, other: Wish) -> bool:
        return isinstance(other, NightlyCap) and self.limit <= other.limit
