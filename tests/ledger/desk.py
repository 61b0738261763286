"""A small shop and short ways to spend in it."""

import datetime as dt
import itertools
from dataclasses import dataclass

from wayhold.ledger.commands import Ledger
from wayhold.ledger.queries import Queries
from wayhold.ledger.words import Words
from wayhold.trips.clock import Slot, at
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.offers import Attraction, Leg, Restaurant, Stay
from wayhold.trips.request import Objective, Request

START = dt.date.today() + dt.timedelta(120)
NIGHTS = 6
numbers = itertools.count()


def usd(amount):
    return Money.of(amount, "USD")


def item(offer, day=1, slot=None, nights=1, travellers=1):
    usual = {"meal": Slot.DINNER, "attraction": Slot.MORNING}.get(offer.kind, offer.kind.value)
    date = START + dt.timedelta(day - 1)
    return Item(
        date=date,
        slot=slot or usual,
        offer=offer,
        units=offer.units(travellers),
        nights=nights,
        starts=at(date, 600),
        ends=at(date, 660),
    )


class Shop:
    def __init__(self, pool):
        self.pool = pool
        self.ledger = Ledger(pool)
        self.queries = Queries(pool)

    async def meal(self, price, **terms):
        return await self._stock(Restaurant, price, **{"venue": f"v{next(numbers)}"} | terms)

    async def sight(self, price, **terms):
        return await self._stock(Attraction, price, **{"venue": f"v{next(numbers)}"} | terms)

    async def stay(self, price, **terms):
        return await self._stock(Stay, price, **terms)

    async def leg(self, price, mode):
        return await self._stock(Leg, price, mode=mode, to="Denver", minutes=60)

    async def _stock(self, kind, price, currency="USD", **terms):
        id = f"offer-{next(numbers)}"
        terms = {"name": id, "city": "Austin", "revision": 1} | terms
        offer = kind(id=id, price=Money.of(price, currency), **terms)
        await self.pool.execute(
            """INSERT INTO wayhold.offers (id, source, kind, name, city, price, currency, serves,
                capacity, min_nights, mode, venue, allotment)
            VALUES ($1, 'test', $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)""",
            *(id, offer.kind, offer.name, offer.city, offer.price.minor, currency, offer.serves),
            offer.capacity,
            *(getattr(offer, term, None) for term in ("min_nights", "mode", "venue", "allotment")),
        )
        return offer

    async def open(self, **wishes):
        """A trip in its first round."""
        trip = OpenTrip(self, f"trip-{next(numbers)}")
        request = Request(
            origin="Denver",
            destination="Austin",
            start=START,
            end=START + dt.timedelta(NIGHTS),
            currency="USD",
            **wishes,
        )
        await self.ledger.open(
            trip.id, request, Objective.BEST, Words(asked="a secret"), "test", 72
        )
        await trip.next_round()
        return trip


@dataclass
class OpenTrip:
    shop: Shop
    id: str
    number: int = 0

    @property
    def round(self):
        return self.shop.ledger.round(self.id, self.number, "test")

    def elsewhere(self):
        """The same round as another process has it, sharing no in-process lock."""
        return Ledger(self.shop.pool).round(self.id, self.number, "test")

    async def next_round(self):
        self.number += 1
        assert await self.round.start() is None

    async def reserve(self, *items):
        day = (items[0].date - START).days + 1
        return await self.elsewhere().reserve(day, items, attempt=next(numbers))

    async def reservations(self):
        return (await self.shop.queries.standing(self.id)).reservations

    async def set_aside(self):
        minor = await self.shop.pool.fetchval(
            "SELECT outlay FROM wayhold.trips WHERE id = $1", self.id
        )
        return Money(minor=minor, currency="USD")

    async def events(self):
        return [event async for event in self.shop.queries.history(self.id)]
