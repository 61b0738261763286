"""Wishes about meals, sights and ratings."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from wayhold.trips import clock
from wayhold.trips.itinerary import Itinerary
from wayhold.trips.offers import (
    Kind,
    Offer,
    Restaurant,
)
from wayhold.trips.places import fold
from wayhold.trips.present import Present
from wayhold.trips.rules.rule import Counted, Fault, Filter, Wish, share
from wayhold.trips.rules.wishes.spending import KINDS


def serves(offer: Offer, cuisine: str) -> bool:
    return isinstance(offer, Restaurant) and fold(cuisine) in map(fold, offer.cuisines)


@dataclass(frozen=True)
class MinRating(Filter):
    """An unrated offer fails it."""

    name = "min_rating"
    kind: Kind
    rating: Decimal

    def describe(self) -> str:
        return f"{KINDS[self.kind]} rated {self.rating} or more"

    def waiver(self) -> str:
        return f"allow {KINDS[self.kind]} rated below {self.rating}"

    def admits(self, offer: Offer) -> bool:
        return offer.kind != self.kind or offer.rating >= self.rating

    def implies(self, other: Wish) -> bool:
        if not isinstance(other, MinRating):
            return False
        return self.kind == other.kind and self.rating >= other.rating


@dataclass(frozen=True)
class ServesCuisine(Counted):
    name = "cuisine"
    kind = Kind.MEAL
    cuisine: str
    times: int = 1

    def describe(self) -> str:
        food = self.cuisine if self.cuisine.lower().endswith("food") else f"{self.cuisine} food"
        return food + (f" at least {self.times} times" if self.times > 1 else "")

    def waiver(self) -> str:
        return f"do without {self.describe()}"

    def counts(self, offer: Offer) -> bool:
        return serves(offer, self.cuisine)

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if (served := self.count(trip)) < self.times:
            yield Fault(None, f"{self.cuisine} food is served {served} of {self.times} times")

    def implies(self, other: Wish) -> bool:
        if not isinstance(other, ServesCuisine):
            return False
        return fold(self.cuisine) == fold(other.cuisine) and self.times >= other.times


@dataclass(frozen=True)
class WellRated(Counted):
    name = "rated"
    kind: Kind
    rating: Decimal
    times: int

    def describe(self) -> str:
        visits = f"at least {self.times} {KINDS[self.kind]}"
        return f"{visits if self.times > 1 else f'one {self.kind}'} rated {self.rating} or more"

    def waiver(self) -> str:
        return f"do without {self.describe()}"

    def counts(self, offer: Offer) -> bool:
        return offer.kind == self.kind and offer.rating >= self.rating

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if (count := self.count(trip)) < self.times:
            yield Fault(None, f"the trip has {count}, and needs {self.describe()}")

    def implies(self, other: Wish) -> bool:
        if not isinstance(other, WellRated):
            return False
        return self.kind == other.kind and self.rating >= other.rating and self.times >= other.times


@dataclass(frozen=True)
class AvoidCuisine(Filter):
    name = "avoid_cuisine"
    cuisine: str

    def describe(self) -> str:
        return f"no {self.cuisine} restaurants"

    def waiver(self) -> str:
        return f"allow {self.cuisine} restaurants"

    def admits(self, offer: Offer) -> bool:
        return not serves(offer, self.cuisine)


@dataclass(frozen=True)
class FullDays(Wish):
    name = "full_days"

    def describe(self) -> str:
        return "three meals and a sight on each day without travel"

    def waiver(self) -> str:
        return "allow days without three meals and a sight"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        for date in trip.request.dates:
            filled = {item.slot for item in trip.on(date)}
            for stop in trip.stops:
                if stop.first < date < stop.last:
                    filled |= self.excused(trip.present, stop.city, date)
            if missing := self.gaps(filled):
                yield Fault(date, f"the day has no {' or '.join(missing)}")

    def extent(self, trip: Itinerary) -> str | None:
        days = len(set(trip.request.dates) - {item.date for item, _ in trip.legs})
        return share(days - len(list(self.faults(trip))), days, "days")

    @staticmethod
    def excused(present: Present, city: str, date: dt.date) -> set[clock.Slot]:
        """The slots that count as filled because they are over. A sight is owed until the last."""
        slots = (*clock.MEALS, clock.SIGHTS[-1])
        return {slot for slot in slots if present.is_over(city, date, slot)}

    @staticmethod
    def gaps(filled: set[clock.Slot]) -> list[str]:
        """What a day with these slots filled lacks. A travel day lacks nothing."""
        if clock.Slot.TRANSPORT in filled:
            return []
        meals = [str(meal) for meal in clock.MEALS if meal not in filled]
        return meals + ["sight"] * filled.isdisjoint(clock.SIGHTS)
