"""Reading what LiteAPI has sold."""

import datetime as dt
from collections.abc import AsyncIterator
from decimal import ROUND_FLOOR, Decimal
from uuid import UUID

import httpx

from wayhold.suppliers.http import Link, segment
from wayhold.suppliers.liteapi import terms
from wayhold.suppliers.liteapi.quotes import PREBOOK
from wayhold.suppliers.liteapi.replies import Data, Record, Row, Rows, money, read
from wayhold.suppliers.supplier import NotSent, SupplierError
from wayhold.trips.booking import Booking, Found
from wayhold.trips.money import Money

STATUSES = {
    "CONFIRMED": Found.CONFIRMED,
    "CANCELED": Found.CANCELLED,
    "CANCELLED": Found.CANCELLED,
    "CANCELLED_WITH_CHARGES": Found.CANCELLED,
}
CHANGES_AFTER_A_STAY = dt.timedelta(days=90)
FURTHEST_STAY = dt.timedelta(days=5 * 365)


def state(status: str) -> Found:
    """A status that the spec doesn't list proves nothing, so the money stays set aside."""
    return STATUSES.get(status.upper(), Found.PENDING)


def booking(key: UUID, record: Record, stated_fee: Decimal | None = None) -> Booking:
    """Only the answer to a cancellation states its fee. Later, the fee follows from the terms."""
    prepaid = money(record.price, record.currency)
    at_hotel = money(record.custom_tags.at_hotel, record.currency)
    found = state(record.status)
    figures = {"price": prepaid + at_hotel}
    if found is Found.CANCELLED:
        refunded = _refunded(record, prepaid)
        fee = _fee(record, prepaid) if stated_fee is None else money(stated_fee, record.currency)
        # What was due at the hotel was never paid, so nobody owes it back.
        figures |= {"fee": min(fee, prepaid - refunded), "refunded": refunded + at_hotel}
    code = record.hotel_confirmation_code
    return Booking(key=key, found=found, reference=record.booking_id, code=code, **figures)


def _refunded(record: Record, prepaid: Money) -> Money:
    if record.refunded_at and record.refund_type == "full" and not record.amount_refunded:
        return prepaid
    return min(prepaid, money(record.amount_refunded, record.currency, ROUND_FLOOR))


def _fee(record: Record, prepaid: Money) -> Money:
    if record.status.upper() == "CANCELLED_WITH_CHARGES" or record.refund_type == "partial":
        return terms.charge_at(record.cancelled_at, record.cancellation_policies, prepaid)
    return prepaid * 0


class Books:
    def __init__(self, link: Link) -> None:
        self._link = link

    async def show(self, key: UUID, reference: str | None) -> Booking:
        record = await self.under(key, reference)
        return booking(key, record) if record else Booking(key=key, found=Found.ABSENT)

    async def under(self, key: UUID, reference: str | None = None) -> Record | None:
        if reference and not reference.startswith(PREBOOK):
            record = await self._record(reference)
            if record and _key(record.client_reference) == key:
                return record
        reply = await self._link.request("GET", "/bookings", params={"clientReference": str(key)})
        if reply.status_code == httpx.codes.NO_CONTENT:
            return None
        records = [
            await self.listed(row.booking_id, key)
            for row in read(Rows, reply, "a look-up").data
            if row.client_reference is None or _key(row.client_reference) == key
        ]
        standing = [record for record in records if state(record.status) is not Found.CANCELLED]
        if len(standing) > 1:
            raise SupplierError(f"LiteAPI has {len(standing)} bookings under the key {key}")
        return next(iter(standing or records), None)

    async def listed(self, booking_id: str | None, key: UUID) -> Record:
        """The whole of a booking that LiteAPI has shown. Its lists may lack the price and tags."""
        record = await self._record(booking_id) if booking_id else None
        if not record or _key(record.client_reference) != key:
            raise SupplierError(f"LiteAPI lists a booking under the key {key}, but can't show it")
        return record

    async def since(self, moment: dt.datetime) -> AsyncIterator[Booking]:
        """One that can't be read raises an error, after the others: the list is not complete."""
        first = moment.date() - CHANGES_AFTER_A_STAY
        rows = await self._stays(first, max(moment.date(), dt.date.today()) + FURTHEST_STAY)
        failure = None
        for row in dict.fromkeys(rows):
            if (key := _key(row.client_reference)) and _changed(row, moment):
                try:
                    yield booking(key, await self.listed(row.booking_id, key))
                except NotSent:
                    raise
                except SupplierError as error:
                    failure = error
        if failure:
            raise failure

    async def _stays(self, first: dt.date, last: dt.date) -> tuple[Row, ...]:
        """The list has no pages and no filter on changes. One that comes short is split by date."""
        dates = {"startDate": first.isoformat(), "endDate": last.isoformat()}
        reply = await self._link.request("GET", "/bookings/", params=dates)
        if reply.status_code == httpx.codes.NO_CONTENT:
            return ()
        rows = read(Rows, reply, "a list of bookings")
        if rows.count <= len(rows.data):
            return rows.data
        if first == last:
            raise SupplierError(f"LiteAPI lists only some of the bookings for {first}")
        middle = first + (last - first) // 2
        return await self._stays(first, middle) + await self._stays(middle + dt.timedelta(1), last)

    async def _record(self, booking_id: str) -> Record | None:
        reply = await self._link.request("GET", f"/bookings/{segment(booking_id)}")
        if reply.status_code == httpx.codes.NO_CONTENT:
            return None
        return read(Data[Record], reply, "a look-up").data


def _key(client_reference: str | None) -> UUID | None:
    try:
        return UUID(client_reference or "")
    except ValueError:
        return None


def _changed(row: Row, since: dt.datetime) -> bool:
    """LiteAPI's times are whole seconds. A row with none may have changed."""
    times = (row.created_at, row.updated_at, row.cancelled_at, row.refunded_at)
    return max(filter(None, times), default=since) >= since.replace(microsecond=0)
