"""LiteAPI as a `Supplier`."""

import datetime as dt
from collections.abc import AsyncIterator, Mapping, Sequence
from itertools import accumulate
from typing import Any
from uuid import UUID

import httpx

from wayhold.suppliers.doubt import after_sending, only_reading
from wayhold.suppliers.http import Link, segment
from wayhold.suppliers.liteapi.books import Books, booking, state
from wayhold.suppliers.liteapi.hotels import Hotels
from wayhold.suppliers.liteapi.options import Options
from wayhold.suppliers.liteapi.quotes import PREBOOK, Quote, Quotes
from wayhold.suppliers.liteapi.replies import Cancelled, Data, Record, Tags, fault, read
from wayhold.suppliers.liteapi.rooms import Wanted
from wayhold.suppliers.supplier import NotSent, Order, Query, SupplierError
from wayhold.trips.booking import Booking, Found, Promises
from wayhold.trips.offers import Offer
from wayhold.trips.travellers import Party

TURNED_DOWN = (4000, 4002, 4010)
"""The request was bad. After any other error, 2013 and 2014 included, a room may be booked."""
BOOKING_SECONDS = 45
CANCEL_SECONDS = 30
"""For LiteAPI's own wait on the hotel, which is otherwise 4 seconds."""


class LiteApi:
    # 4005 refuses a key that has a booking. The spec promises nothing for a key whose first
    # request is still running, or has failed halfway.
    promises = Promises(holds=False, deduplicates=False, needs=("names", "email", "phone"))

    def __init__(self, options: Mapping[str, str]) -> None:
        self._options = Options.read(options)
        self._search_link = self._link("search_url")
        self._booking_link = self._link("booking_url", seconds=BOOKING_SECONDS)
        self._hotels = Hotels(self._search_link, self._options)
        self._quotes = Quotes(self._booking_link, self._hotels)
        self._books = Books(self._booking_link)

    def _link(self, option: str, **limits: float) -> Link:
        """The two servers share one rate limit. With half each, searches can't starve purchases."""
        headers = {"X-API-Key": self._options.key.get_secret_value()}
        try:
            url = getattr(self._options, option)
            return Link(url, headers, self._options.per_second / 2, **limits)
        except ValueError as error:
            raise ValueError(f"option {option} or key: {error}") from None

    async def search(self, query: Query) -> Sequence[Offer]:
        return await self._hotels.search(query)

    async def hold(self, order: Order) -> Booking:
        if not (quote := await self._quotes.fresh(order)):
            return Booking(key=order.key, found=Found.REFUSED)
        return Booking(
            key=order.key,
            found=Found.HELD,
            reference=PREBOOK + quote.prebook_id,
            price=quote.cost.total,
            cancellation=quote.cancellation,
        )

    async def extend(self, order: Order) -> Booking:
        return await self.hold(order)

    async def confirm(self, order: Order, party: Party) -> Booking:
        refused = Booking(key=order.key, found=Found.REFUSED)
        with only_reading():
            if record := await self._books.under(order.key, order.reference):
                return booking(order.key, record)
            # A purchase names no price, so the prebook is the only place to check it.
            quote = await self._quotes.latest(order)
        if not (quote and quote.within(order) and party.travellers and party.email and party.phone):
            return refused
        body = self._purchase(order, quote, party)
        try:
            reply = await self._booking_link.request("POST", "/rates/book", json=body)
            if reply.status_code == httpx.codes.BAD_REQUEST and fault(reply).code in TURNED_DOWN:
                return refused
            record = read(Data[Record], reply, "a purchase").data
        except NotSent:
            raise
        except SupplierError as doubt:
            with after_sending(doubt):
                record = await self._books.under(order.key)
            if not record:
                raise
            return booking(order.key, record)
        tags = Tags.model_validate(body["customTags"])
        return booking(order.key, record.model_copy(update={"custom_tags": tags}))

    def _purchase(self, order: Order, quote: Quote, party: Party) -> dict[str, Any]:
        names = [{"firstName": t.first_name, "lastName": t.last_name} for t in party.travellers]
        firsts = accumulate(Wanted.by(order).adults[:-1], initial=0)
        return {
            "prebookId": quote.prebook_id,
            "clientReference": str(order.key),
            "holder": {**names[0], "email": party.email, "phone": party.phone},
            "guests": [
                {**names[first % len(names)], "occupancyNumber": room, "email": party.email}
                for room, first in enumerate(firsts, 1)
            ],
            "payment": {"method": self._options.payment},
            # A booking doesn't list its taxes, so the amount is kept with it for any later reader.
            "customTags": {"DUE_AT_HOTEL": f"{quote.cost.at_hotel.amount:f}"},
        }

    async def release(self, key: UUID, reference: str | None) -> Booking:
        """There is never anything to let go of, but there may be a purchase to report."""
        return await self._books.show(key, reference)

    async def cancel(self, order: Order) -> Booking:
        with only_reading():
            record = await self._books.under(order.key, order.reference)
        if not record:
            return Booking(key=order.key, found=Found.ABSENT)
        if state(record.status) is Found.CANCELLED:
            return booking(order.key, record)
        path, wait = f"/bookings/{segment(record.booking_id)}", {"timeout": CANCEL_SECONDS}
        reply = await self._booking_link.request("PUT", path, params=wait)
        # Whatever the answer: a refund counts once it is in the books, and 304 may only mean
        # that another call came first.
        with after_sending(f"a cancellation was answered with HTTP {reply.status_code}"):
            record = await self._books.listed(record.booking_id, order.key)
        cancelled = state(record.status) is Found.CANCELLED
        if cancelled and reply.status_code != httpx.codes.OK:
            return booking(order.key, record)
        if reply.status_code == httpx.codes.NOT_MODIFIED:
            return Booking(key=order.key, found=Found.REFUSED, reference=record.booking_id)
        answer = read(Data[Cancelled], reply, "a cancellation").data
        if state(answer.status) is not Found.CANCELLED:
            raise SupplierError("LiteAPI took a cancellation and doesn't say that it is done")
        fee = answer.fee if answer.currency == record.currency else None
        return booking(order.key, record.model_copy(update={"status": answer.status}), fee)

    async def look_up(self, order: Order) -> Booking:
        """A quote leaves no trace in the books, so this is ABSENT until there is a purchase."""
        return await self._books.show(order.key, order.reference)

    def bookings(self, since: dt.datetime) -> AsyncIterator[Booking]:
        return self._books.since(since)

    async def aclose(self) -> None:
        await self._search_link.aclose()
        await self._booking_link.aclose()
