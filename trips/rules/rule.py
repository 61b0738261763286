"""The shape of a rule."""

import datetime as dt
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from wayhold.trips.itinerary import Itinerary
from wayhold.trips.offers import Offer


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


class Filter(Wish):
    """A wish that each offer meets or fails on its own. The solver needs no encoding for it."""

    @abstractmethod
    def admits(self, offer: Offer) -> bool: ...

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        for item in trip.items:
            if not self.admits(item.offer):
                yield Fault(item.date, f"{item.offer.name} goes against: {self.describe()}")
