"""What a search found."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from wayhold.trips.offers import Attraction, Leg, Offer, Restaurant, Stay, Terms
from wayhold.trips.places import City
from wayhold.trips.present import Present


@dataclass(frozen=True)
class Notepad:
    """Offers for a request's places and dates, in its currency and in a stable order.

    Wishes have filtered nothing, so the same notepad can show what dropping one would allow.
    """

    cities: Mapping[str, City]
    """The origin and every city that the destination allows."""
    legs: Sequence[Leg] = ()
    stays: Sequence[Stay] = ()
    restaurants: Sequence[Restaurant] = ()
    attractions: Sequence[Attraction] = ()
    taken: Mapping[tuple[str, dt.date], int] = field(default_factory=dict)
    """Units that other trips have, by offer id and date."""
    other_currencies: tuple[str, ...] = ()
    """Offers in these were left out."""
    silent: tuple[str, ...] = ()
    """Suppliers that didn't answer, so that they may have more than is here."""
    closed: frozenset[tuple[str, dt.date]] = frozenset()
    """Offers that a disruption has taken off sale, by id and date."""
    now: dt.datetime | None = None
    """Nothing new may start before this moment, which has a time zone. None: no time has passed."""

    @property
    def offers(self) -> list[Offer]:
        return [*self.legs, *self.stays, *self.restaurants, *self.attractions]

    @property
    def present(self) -> Present:
        return Present(self.now, self.cities)

    def holding(self, offers: Iterable[Offer]) -> Self:
        """With these offers in place of its own."""
        # By exact type, as isinstance on a pydantic model would be most of a warm search.
        by_type: dict[type, list[Any]] = {Leg: [], Stay: [], Restaurant: [], Attraction: []}
        for offer in offers:
            by_type[type(offer)].append(offer)
        legs, stays, restaurants, attractions = map(tuple, by_type.values())
        return replace(
            self, legs=legs, stays=stays, restaurants=restaurants, attractions=attractions
        )

    def has(self, offer: Terms, date: dt.date, travellers: int) -> bool:
        """Whether the offer is on sale for that date, with room for the party."""
        if self.closed and (offer.id, date) in self.closed:
            return False
        return offer.runs_on(date) and (
            offer.capacity is None
            or self.taken.get((offer.id, date), 0) + offer.units(travellers) <= offer.capacity
        )

    def declares_full_days(self, origin: str) -> bool:
        return all(city.full_days for city in self.cities.values() if city.name != origin)
