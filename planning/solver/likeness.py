"""How much an offer is like what a trip had, on whatever date and for whatever party."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Self

from wayhold.trips.itinerary import Item
from wayhold.trips.offers import Kind, Offer
from wayhold.trips.request import Request

_FRAME = (Kind.TRANSPORT, Kind.STAY)


def identity(offer: Offer) -> Hashable:
    """The thing itself. Its offers may differ by date, season or supplier."""
    if offer.kind is Kind.TRANSPORT:
        return offer.kind, offer.name, offer.city, offer.to, offer.mode
    return offer.kind, offer.name if offer.kind is Kind.STAY else offer.venue, offer.city


@dataclass(frozen=True)
class Likeness:
    known: frozenset[Hashable]
    cities: frozenset[str]
    legs_and_nights: int
    most_plain: int
    """What a whole trip can earn, apart from its frame."""
    frame: int = 0
    """What the same leg, or a night at the same hotel, earns on top."""

    @classmethod
    def to(cls, items: Collection[Item], request: Request) -> Self:
        offers = [item.offer for item in items]
        venues = {identity(offer) for offer in offers if offer.kind not in _FRAME}
        count = request.city_count + 1 + request.nights
        cities = frozenset(offer.city for offer in offers) - {request.origin}
        known = frozenset(map(identity, offers))
        return cls(known, cities, count, count + request.nights + len(venues))

    @property
    def most(self) -> int:
        return self.most_plain + self.frame * self.legs_and_nights

    def of(self, offer: Offer) -> int:
        """For one leg, night or visit: 1 for the same thing, and 1 for a night in the same city."""
        same_city = offer.kind is Kind.STAY and offer.city in self.cities
        same = identity(offer) in self.known
        return same_city + same * (1 + self.frame * (offer.kind in _FRAME))
