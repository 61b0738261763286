"""The bookings that have changed. OCTO lists by the date of the visit only, and has no paging."""

import datetime as dt
from collections.abc import AsyncIterator, Iterator
from typing import Any
from uuid import UUID

from wayhold.suppliers.octo.answers import answer, last_change
from wayhold.suppliers.octo.api import Api, read
from wayhold.suppliers.octo.replies import Record
from wayhold.suppliers.supplier import SupplierError
from wayhold.trips.booking import Booking

REQUESTS = 12
"""The dates are split among this many, which keeps each reply small and the whole quick."""
DAYS_BACK = 31
"""A booking can change after its visit, as when it is refunded late."""
EARLIEST = dt.date(2000, 1, 1)


async def changed_since(api: Api, since: dt.datetime, last_day: dt.date) -> AsyncIterator[Booking]:
    """A row that can't be read may be a purchase, so it is an error, raised after the others."""
    first_day = max(since.date(), EARLIEST) - dt.timedelta(DAYS_BACK)
    # Suppliers keep whole seconds.
    since = since.replace(microsecond=0)
    faults = []
    for first, last in _stretches(first_day, last_day):
        for row in filter(_may_have_a_uuid, await api.bookings(first, last)):
            try:
                record = read(Record, row)
                if last_change(record) >= since:
                    yield answer(record, record.option)
            except SupplierError as fault:
                if not _is_anothers(row):
                    faults.append(fault)
    if faults:
        raise SupplierError(f"{len(faults)} of the bookings can't be read: {faults[0]}")


def _stretches(first: dt.date, last: dt.date) -> Iterator[tuple[dt.date, dt.date]]:
    length = dt.timedelta((last - first).days // REQUESTS)
    while first <= last:
        yield first, min(first + length, last)
        first += length + dt.timedelta(1)


def _is_anothers(row: Any) -> bool:
    """Wayhold gives the key as its own reference too."""
    reference = row.get("resellerReference") if isinstance(row, dict) else None
    return bool(reference) and "uuid" in row and str(reference).lower() != str(row["uuid"]).lower()


def _may_have_a_uuid(row: Any) -> bool:
    if isinstance(row, dict) and "uuid" in row:
        try:
            UUID(str(row["uuid"]))
        except ValueError:
            return False
    return True
