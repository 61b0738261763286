"""The shape of a rule."""

import datetime as dt
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from wayhold.trips.itinerary import Itinerary
from wayhold.trips.offers import Kind, Offer

_ITEMS = {
    Kind.TRANSPORT: "legs",
    Kind.STAY: "stays",
    Kind.MEAL: "meals",
    Kind.ATTRACTION: "sights",
}


class Fault(NamedTuple):
    """Where an itinerary breaks a rule. No date means the trip as a whole."""

    date: dt.date | None
    detail: str


class Rule(ABC):
    """One small named unit, shared by the Checker, the solver and the explanations."""

    name: ClassVar[str]

    @abstractmethod
    def describe(self) -> str:
        """The rule as a phrase: "stays that allow pets"."""

    @abstractmethod
    def faults(self, trip: Itinerary) -> Iterator[Fault]: ...

    def holds(self, trip: Itinerary) -> bool:
        return next(self.faults(trip), None) is None


class Wish(Rule):
    """A rule that a request sets, and could give up."""

    @abstractmethod
    def waiver(self) -> str:
        """Giving it up, as advice: "allow shared rooms"."""

    def extent(self, trip: Itinerary) -> str | None:
        """How far a trip that misses it goes: "3 of 4 times". None if there is no more to say."""
        return None

    def implies(self, other: "Wish") -> bool:
        """Whether it is the other wish, or a stricter form of it."""
        return self == other


def share(met: int, of: int, things: str) -> str | None:
    return f"{met} of {of} {things}" if met < of and of > 1 else None


class Filter(Wish):
    """A wish that each offer meets or fails on its own. The solver needs no encoding for it.

    It binds only what has not begun.
    """

    @abstractmethod
    def admits(self, offer: Offer) -> bool: ...

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        for item in trip.ahead:
            if not self.admits(item.offer):
                yield Fault(item.date, f"{item.offer.name} goes against: {self.describe()}")

    def extent(self, trip: Itinerary) -> str | None:
        against = {item.offer.kind for item in trip.ahead if not self.admits(item.offer)}
        if len(against) != 1:
            return None
        alike = [item.offer for item in trip.ahead if item.offer.kind in against]
        return share(sum(map(self.admits, alike)), len(alike), _ITEMS[against.pop()])


class Counted(Wish):
    """A wish for so many visits of some sort. The solver needs no encoding for it either."""

    kind: Kind
    times: int

    @abstractmethod
    def counts(self, offer: Offer) -> bool: ...

    def count(self, trip: Itinerary) -> int:
        return sum(self.counts(item.offer) for item in trip.items)

    def extent(self, trip: Itinerary) -> str | None:
        return share(self.count(trip), self.times, "times")
