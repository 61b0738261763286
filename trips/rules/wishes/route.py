"""Wishes about places and the way between them."""

from collections.abc import Iterator
from dataclasses import dataclass

from wayhold.trips.itinerary import Itinerary
from wayhold.trips.offers import (
    Leg,
    Offer,
)
from wayhold.trips.places import fold
from wayhold.trips.rules.rule import Fault, Filter, Wish, share


def is_place(offer: Offer, place: str) -> bool:
    """A leg stands for the city that it reaches, and any other offer for itself."""
    return fold(place) == fold(offer.to if isinstance(offer, Leg) else offer.name)


@dataclass(frozen=True)
class Include(Wish):
    name = "include"
    place: str

    def describe(self) -> str:
        return f"including {self.place}"

    def waiver(self) -> str:
        return f"leave out {self.place}"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if not any(is_place(item.offer, self.place) for item in trip.items):
            yield Fault(None, f"{self.place} is not on the trip")


@dataclass(frozen=True)
class Avoid(Filter):
    name = "avoid"
    place: str

    def describe(self) -> str:
        return f"avoiding {self.place}"

    def waiver(self) -> str:
        return f"allow {self.place}"

    def admits(self, offer: Offer) -> bool:
        return not is_place(offer, self.place)

    def extent(self, trip: Itinerary) -> None:
        return None


@dataclass(frozen=True)
class CityOrder(Wish):
    """These cities are all visited, in this order, with or without others between."""

    name = "city_order"
    cities: tuple[str, ...]

    def describe(self) -> str:
        return ", then ".join(self.cities)

    def waiver(self) -> str:
        return "visit the cities in another order"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if tuple(stop.city for stop in trip.stops if stop.city in self.cities) != self.cities:
            yield Fault(None, f"the route is not {self.describe()}")

    def implies(self, other: Wish) -> bool:
        if not isinstance(other, CityOrder):
            return False
        return tuple(city for city in self.cities if city in other.cities) == other.cities


@dataclass(frozen=True)
class CityNights(Wish):
    name = "city_nights"
    city: str
    nights: int

    def describe(self) -> str:
        return f"{self.nights} night{'s' * (self.nights > 1)} in {self.city}"

    def waiver(self) -> str:
        return f"allow another number of nights in {self.city}"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if not any((stop.city, stop.nights) == (self.city, self.nights) for stop in trip.stops):
            yield Fault(None, f"the trip does not have {self.describe()}")

    def extent(self, trip: Itinerary) -> str | None:
        nights = sum(stop.nights for stop in trip.stops if stop.city == self.city)
        if nights > self.nights:
            return f"{nights} nights, not {self.nights}"
        return share(nights, self.nights, "nights")
