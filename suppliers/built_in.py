"""The supplier that sells the catalogue.

The ledger keeps its capacity from the moment an item is reserved, so there is nothing here to hold.
The price is always the catalogue's: an import can change it until the item is bought.
"""

import datetime as dt
from collections.abc import AsyncIterator, Sequence
from uuid import UUID

import asyncpg

from wayhold.inventory.catalogue import Catalogue
from wayhold.inventory.rows import Pool
from wayhold.suppliers.supplier import Order, Query
from wayhold.trips import fees
from wayhold.trips.booking import Booking, Found, Promises
from wayhold.trips.money import Money
from wayhold.trips.offers import Offer
from wayhold.trips.request import Request
from wayhold.trips.travellers import Party

_MAY_CHANGE = {
    *("price", "cancellation", "revision", "rating", "capacity", "allotment"),
    *("first_day", "last_day", "weekdays"),
}
"""With any other change, the offer is no longer what was checked. The trip is then repaired."""


class BuiltIn:
    promises = Promises(holds=False, deduplicates=True)

    def __init__(self, pool: Pool, catalogue: Catalogue) -> None:
        self._pool = pool
        self._catalogue = catalogue

    async def search(self, query: Query) -> Sequence[Offer]:
        request = Request(
            origin=query.origin.name,
            destination=tuple(city.name for city in query.destinations),
            **query.model_dump(include={"start", "end", "travellers", "currency"}),
        )
        return (await self._catalogue.search(request)).offers

    async def hold(self, order: Order) -> Booking:
        item = order.item
        offer = await self._catalogue.offer(item.offer.id)
        if (
            offer is None
            or offer.model_dump(exclude=_MAY_CHANGE) != item.offer.model_dump(exclude=_MAY_CHANGE)
            or offer.rating < item.offer.rating
            or not all(map(offer.runs_on, item.dates))
        ):
            return Booking(key=order.key, found=Found.REFUSED)
        return Booking(
            key=order.key,
            found=Found.HELD,
            # By this the ledger tells, without asking, that an import has outdated the quote.
            reference=f"revision {offer.revision}",
            price=offer.price * (item.units * item.nights),
            cancellation=offer.cancellation,
        )

    extend = hold

    async def confirm(self, order: Order, party: Party) -> Booking:
        today, agreed = await self.hold(order), order.item
        if (today.price, today.cancellation) == (agreed.price, agreed.offer.cancellation):
            return await self._enter(order.key, agreed.price)
        known = await self.look_up(order)
        return Booking(key=order.key, found=Found.REFUSED) if known.found == Found.ABSENT else known

    async def release(self, key: UUID, reference: str | None) -> Booking:
        return await self._enter(key, None)

    async def cancel(self, order: Order) -> Booking:
        fee = fees.fee(order.item, order.starts, dt.datetime.now(dt.UTC)) * (not order.disrupted)
        await self._pool.execute(
            """UPDATE wayhold.sales SET fee = least($2, price), changed = now()
            WHERE key = $1 AND price IS NOT NULL AND fee IS NULL""",
            *(order.key, fee.minor),
        )
        return await self.look_up(order)

    async def look_up(self, order: Order) -> Booking:
        sale = await self._pool.fetchrow("SELECT * FROM wayhold.sales WHERE key = $1", order.key)
        return _booking(sale) if sale else Booking(key=order.key, found=Found.ABSENT)

    async def bookings(self, since: dt.datetime) -> AsyncIterator[Booking]:
        for sale in await self._pool.fetch(
            "SELECT * FROM wayhold.sales WHERE changed >= $1", since
        ):
            yield _booking(sale)

    async def aclose(self) -> None:
        """The pool is its owner's to close."""

    async def _enter(self, key: UUID, price: Money | None) -> Booking:
        """The first entry under a key stands, be it a sale or the key's closing."""
        (sale,) = await self._pool.fetch(
            """INSERT INTO wayhold.sales (key, price, currency) VALUES ($1, $2, $3)
            ON CONFLICT (key) DO UPDATE SET key = excluded.key RETURNING *""",
            *(key, price and price.minor, price and price.currency),
        )
        return _booking(sale)


def _booking(sale: asyncpg.Record) -> Booking:
    key = sale["key"]
    if sale["price"] is None:
        return Booking(key=key, found=Found.CLOSED)
    price = Money(minor=sale["price"], currency=sale["currency"])
    reference = key.hex[-8:].upper()
    if sale["fee"] is None:
        return Booking(key=key, found=Found.CONFIRMED, reference=reference, price=price)
    fee = Money(minor=sale["fee"], currency=price.currency)
    return Booking(
        key=key,
        found=Found.CANCELLED,
        reference=reference,
        price=price,
        fee=fee,
        refunded=price - fee,
    )
