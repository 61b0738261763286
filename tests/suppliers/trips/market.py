"""A town whose hotels come from the LiteAPI stand-in, and whose sights from the OCTO one."""

import asyncio
import time
from dataclasses import dataclass

from tests.suppliers.liteapi import stand_in as liteapi
from tests.suppliers.octo import stand_in as octo
from tests.town import Town, request
from wayhold.service import Party, Status, Traveller

PARTY = Party(
    travellers=[Traveller(first_name=f"Sample{n}", last_name="Placeholder") for n in (1, 2)],
    email="placeholder@example.com",
    phone="+1 202 555 0100",
)


@dataclass
class Market:
    town: Town
    hotels: liteapi.StandIn
    sights: octo.StandIn

    @property
    def client(self):
        return self.town.client

    @property
    def hotel(self):
        return self.hotels.hotels[0]

    async def plan(self):
        trip = await self.client.plan(request(travellers=2, currency="USD"), objective="cheapest")
        assert trip.status == Status.HELD, trip
        return trip

    async def buy(self, trip):
        return await self.client.confirm(trip.id, await self.client.quote(trip.id), party=PARTY)

    async def until(self, trip, status):
        """Unlike the client's `wait`, this outlasts a need for attention that passes by itself."""
        async for _ in _polls(f"the trip is not {status}"):
            if (trip := await self.client.trip(trip.id)).status == status:
                break
        return trip

    async def until_answered(self, trip, call):
        async for _ in _polls(f"no {call} was answered"):
            payloads = [event.payload for event in await self.town.events(trip.id)]
            if any(payload.get("call") == call and "said" in payload for payload in payloads):
                break

    def assert_books_match(self, trip):
        """By the suppliers' own books, each item was bought once, and nothing else was."""
        assert trip.status == Status.BOOKED
        (stay,), (purchase,) = sold_by(trip, "hotels"), self.hotels.purchases
        assert (stay.reference, str(stay.reservation)) == (purchase.id, purchase.key)
        keys = sorted(str(item.reservation) for item in sold_by(trip, "sights"))
        assert keys
        assert sorted(self.sights.books.purchases) == keys
        assert self.statuses() <= {"CONFIRMED", "CANCELLED"}
        assert trip.spending.paid == trip.total

    def statuses(self):
        return {entry.status for entry in self.sights.books.entries.values()}


async def _polls(failure):
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        yield
        await asyncio.sleep(0.05)
    raise AssertionError(failure)


def sold_by(trip, supplier):
    return [item for item in trip.items if item.offer.supplier == supplier]
