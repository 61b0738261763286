"""The one integer that the `best` objective maximises.

Comfort is counted in points, and a yardstick taken from the notepad turns points into the trip's
own money, so the same table serves dollars and yen, hostels and palaces.
"""

from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from statistics import median_low
from typing import NamedTuple, Self

from wayhold.trips import clock
from wayhold.trips.itinerary import Itinerary
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import Kind, Leg, Offer, Room, Stay, Terms

HOUR = 60
NEUTRAL_STARS = 3
"""An unrated offer counts as this."""
PER_STAR = {Kind.TRANSPORT: 5, Kind.STAY: 30, Kind.MEAL: 6, Kind.ATTRACTION: 8}
FOR_GOING = {Kind.MEAL: 5, Kind.ATTRACTION: 15}
PER_HOUR_OF_TRAVEL = 8
LONG_TRAVEL = 8 * HOUR
"""Time beyond this counts twice."""
HOTEL_CHANGE = 50
SHARED_ROOM = 50
"""For each night: a well-rated dormitory is still a dormitory."""

# Each penalty holds from its minute until the next. Steps, unlike slopes, leave the solver only a
# few departure times to tell apart. The night ones outweigh the visits that such hours would gain.
DEPARTING = (
    (0, 380),
    (3 * HOUR, 260),
    (5 * HOUR, 130),
    (7 * HOUR, 20),
    (8 * HOUR, 0),
    (12 * HOUR, 1),
    (16 * HOUR, 3),
    (19 * HOUR, 8),
    (21 * HOUR, 30),
)
ARRIVING = (
    (21 * HOUR, 20),
    (22 * HOUR, 80),
    (24 * HOUR, 220),
    (26 * HOUR, 380),
    (36 * HOUR, 520),
)
"""Counted from the departure date's midnight."""


class Yardstick(NamedTuple):
    """What things are worth to one traveller, in minor units."""

    point: int
    meal: int
    sight: int

    @classmethod
    def of(cls, notepad: Notepad) -> Self:
        """Availability plays no part, so a sold-out room doesn't change what the rest is worth."""
        return cls(
            point=max(1, _usual_price(notepad.stays) // 100),
            meal=2 * _usual_price(notepad.restaurants),
            sight=2 * _usual_price(notepad.attractions),
        )

    def allowance(self, kind: Kind) -> int:
        """What going at all is worth, so that a fairly priced visit beats an empty slot."""
        return {Kind.MEAL: self.meal, Kind.ATTRACTION: self.sight}.get(kind, 0)


def _usual_price(offers: Sequence[Terms]) -> int:
    return median_low([offer.price.minor // offer.serves for offer in offers] or [0])


def score(trip: Itinerary, yardstick: Yardstick) -> int:
    """What the trip is worth to its party, less what it costs, in minor units."""
    allowances = sum(yardstick.allowance(item.offer.kind) for item in trip.items)
    worth = points(trip) * yardstick.point + allowances
    return worth * trip.request.travellers - trip.cost().minor


def points(trip: Itinerary) -> int:
    total = sum(offer_points(item.offer) * item.nights for item in trip.items)
    for item, _ in trip.legs:
        times = (clock.minute_of(item.date, moment) for moment in (item.starts, item.ends))
        total -= hours_penalty(*times)
    stays = sum(isinstance(item.offer, Stay) for item in trip.items)
    return total - HOTEL_CHANGE * max(0, stays - len(trip.stops))


def offer_points(offer: Offer) -> int:
    """For one leg, night or visit, at whatever hour."""
    earned = _rating_points(offer.kind, offer.rating)
    if offer.kind is Kind.TRANSPORT:
        return earned - _travel_penalty(offer)
    if offer.kind is Kind.STAY and offer.room is Room.SHARED:
        return earned - SHARED_ROOM
    return earned


def hours_penalty(departs: int, arrives: int) -> int:
    return _step(DEPARTING, departs) + _step(ARRIVING, arrives)


@lru_cache(maxsize=4096)
def _rating_points(kind: Kind, rating: Decimal) -> int:
    above = rating - NEUTRAL_STARS if rating else 0
    return FOR_GOING.get(kind, 0) + round(PER_STAR[kind] * above)


def _travel_penalty(leg: Leg) -> int:
    return (leg.minutes + max(0, leg.minutes - LONG_TRAVEL)) * PER_HOUR_OF_TRAVEL // HOUR


def _step(steps: Sequence[tuple[int, int]], minute: int) -> int:
    return next((penalty for start, penalty in reversed(steps) if minute >= start), 0)
