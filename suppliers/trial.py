"""The calls of one contract test: every answer is checked, and all is undone at the end."""

import asyncio
import datetime as dt
import time
import warnings
from collections.abc import Awaitable, Callable, Sequence
from itertools import takewhile
from uuid import UUID, uuid4

from wayhold.suppliers.expectations import expect
from wayhold.suppliers.supplier import CALL_SECONDS, Order, Query, Supplier, SupplierError
from wayhold.trips import clock, fees, timetable
from wayhold.trips.booking import Booking, Found
from wayhold.trips.itinerary import Item, Stop
from wayhold.trips.offers import Leg, Offer, Stay
from wayhold.trips.travellers import Party

BOUGHT = (Found.PENDING, Found.CONFIRMED, Found.CANCELLED)
CLOCK_SKEW = dt.timedelta(minutes=5)
MOST_TRIES = 10
"""Items tried for one hold. A sandbox lists some that it won't sell."""
SHORTEST_DETAIL = 4
"""Letters. A shorter name can turn up in a random reference by chance."""


def dates_of(offer: Offer, query: Query) -> list[dt.date]:
    days = range((query.end - query.start).days + 1)
    return list(filter(offer.runs_on, (query.start + dt.timedelta(day) for day in days)))


def item_for(offer: Offer, query: Query) -> Item | None:
    """The offer on the first of the query's dates that suits it. A stay is as long as it can be."""
    cities = {city.name: city for city in (query.origin, *query.destinations)}
    arrives, leaves = clock.at(query.start, 0), clock.at(query.end, clock.DAY)
    stop = Stop(offer.city, query.start, query.end, arrives, leaves)
    for date in dates_of(offer, query):
        if isinstance(offer, Leg):
            departs = clock.departures(offer, date, cities)
            return timetable.travel(
                offer, date, departs[len(departs) // 2], query.travellers, cities
            )
        if isinstance(offer, Stay):
            left = [date + dt.timedelta(night) for night in range((query.end - date).days)]
            nights = max(len(list(takewhile(offer.runs_on, left))), offer.min_nights)
            fits = nights <= len(left)
            return timetable.lodge(offer, date, nights, query.travellers, stop) if fits else None
        for slot, sitting in clock.SITTINGS.items():
            if sitting.kind == offer.kind and (
                item := timetable.visit(offer, date, slot, query.travellers, stop)
            ):
                return item
    return None


def after(order: Order, booking: Booking) -> Order:
    """The order as Wayhold would next send it."""
    item = order.item
    if booking.found is Found.HELD and booking.price:
        item = item.requoted(booking.price, booking.cancellation)
    reference = booking.reference or order.reference
    return order.model_copy(update={"item": item, "reference": reference})


def by_key(order: Order) -> Order:
    """The order of a caller that never got an answer."""
    return order.model_copy(update={"reference": None})


def _free_first(item: Item) -> bool:
    terms = item.offer.cancellation
    return terms is None or terms.free_hours is None


class Trial:
    def __init__(
        self, supplier: Supplier, query: Query, party: Party, items: Sequence[Item], patience: float
    ) -> None:
        assert items, "expected an item to hold: choose a query that the supplier has offers for"
        self.supplier, self.query, self.party, self.items = supplier, query, party, items
        self._patience = patience
        self._since = dt.datetime.now(dt.UTC) - CLOCK_SKEW
        self._orders: dict[UUID, Order] = {}

    def order(self, item: Item) -> Order:
        """Under a new key."""
        cities = (self.query.origin, *self.query.destinations)
        zone = next(city.timezone for city in cities if city.name == item.offer.city)
        starts = fees.begins(item, zone)
        order = Order(key=uuid4(), item=item, travellers=self.query.travellers, starts=starts)
        self._orders[order.key] = order
        return order

    async def hold(self, order: Order) -> Booking:
        return await self._answer(order, self.supplier.hold(order))

    async def extend(self, order: Order) -> Booking:
        return await self._answer(order, self.supplier.extend(order))

    async def confirm(self, order: Order, party: Party | None = None) -> Booking:
        return await self._answer(order, self.supplier.confirm(order, party or self.party))

    async def release(self, order: Order) -> Booking:
        return await self._answer(order, self.supplier.release(order.key, order.reference))

    async def cancel(self, order: Order) -> Booking:
        return await self._answer(order, self.supplier.cancel(order))

    async def look_up(self, order: Order) -> Booking:
        return await self._answer(order, self.supplier.look_up(order))

    async def listed(self, *keys: UUID) -> list[Booking]:
        """What `bookings` shows under those keys."""
        found = [each async for each in self.supplier.bookings(self._since) if each.key in keys]
        for booking in found:
            self._check_discretion(booking.reference or "", "a listed reference")
        return found

    async def held(self, rank: Callable[[Item], int] = _free_first) -> tuple[Order, Booking]:
        """The first item, by rank, that the supplier will hold."""
        tried = sorted(self.items, key=lambda item: (rank(item), not item.price.minor))[:MOST_TRIES]
        for item in tried:
            order = self.order(item)
            booking = expect(await self.hold(order), "hold", Found.HELD, Found.REFUSED)
            if booking.found is Found.HELD:
                return after(order, booking), booking
        raise AssertionError(f"hold: expected HELD for one of {len(tried)} items, got only REFUSED")

    async def bought(self, order: Order, party: Party | None = None) -> tuple[Order, Booking]:
        answer = await self.confirm(order, party)
        expect(answer, "confirm of a fresh hold", Found.CONFIRMED, Found.PENDING)
        booking = expect(await self.decided(order, answer), "a pending purchase", Found.CONFIRMED)
        return after(order, booking), booking

    async def decided(self, order: Order, booking: Booking) -> Booking:
        """Waits out PENDING, for as long as patience lasts."""
        deadline, pause = time.monotonic() + self._patience, 0.05
        while booking.found is Found.PENDING and time.monotonic() < deadline:
            await asyncio.sleep(pause)
            pause = min(2 * pause, 5)
            booking = await self.look_up(after(order, booking))
        return booking

    async def clean_up(self) -> None:
        """Releases and cancels what the test made, and warns of whatever still stands."""
        for order in list(self._orders.values()):
            await self._undo(order)
        # A purchase that was made twice shows only in the list.
        for booking in await self.listed(*self._orders):
            order = self._orders[booking.key]
            if booking.found is Found.CONFIRMED and booking.reference != order.reference:
                await self._undo(after(order, booking))

    async def _undo(self, order: Order) -> None:
        try:
            booking = await self.decided(order, await self.look_up(order))
            if booking.found in (Found.HELD, Found.ABSENT):
                booking = await self.release(after(order, booking))
            if booking.found is Found.CONFIRMED:
                booking = await self.cancel(after(order, booking))
            if booking.found in (Found.ABSENT, Found.CLOSED, Found.CANCELLED):
                return
            outcome = booking.found.name
        except (SupplierError, TimeoutError, AssertionError) as error:
            outcome = type(error).__name__
        warnings.warn(f"can't undo {order.key} ({outcome}): see to it by hand", stacklevel=1)

    async def _answer(self, order: Order, call: Awaitable[Booking]) -> Booking:
        try:
            booking = await asyncio.wait_for(call, CALL_SECONDS)
        except SupplierError as error:
            self._check_discretion(str(error), "an error")
            raise
        self._orders[order.key] = after(self._orders[order.key], booking)
        assert booking.key == order.key, f"expected an answer about {order.key}, got {booking.key}"
        assert not booking.price or booking.price.currency == self.query.currency, (
            f"expected a price in {self.query.currency}, got {booking.price}"
        )
        self._check_discretion(booking.reference or "", "a reference")
        return booking

    def _check_discretion(self, text: str, where: str) -> None:
        names = [name for one in self.party.travellers for name in (one.first_name, one.last_name)]
        details = [*names, self.party.email or "", self.party.phone or ""]
        shown = any(
            len(detail) >= SHORTEST_DETAIL and detail.casefold() in text.casefold()
            for detail in details
        )
        assert not shown, f"expected no personal data, but {where} has a traveller's details"
