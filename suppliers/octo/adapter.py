"""Wayhold's calls as OCTO's. Each reads the booking before it changes it, and after any error.

Servers differ on a repeated `uuid`, a second confirmation and an expired hold. Reading first means
that none of these is sent on purpose; reading back settles those that happen in a race.

CLOSED from `confirm` or `release` ends the doubt over an earlier confirmation. So those two say it
only of a booking that is cancelled or rejected, and never of one that has only expired.
"""

import datetime as dt
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from wayhold.suppliers.doubt import after_sending, only_reading
from wayhold.suppliers.octo.answers import (
    BOUGHT,
    answer,
    found,
    has_only_expired,
    is_as_approved,
    is_for,
)
from wayhold.suppliers.octo.api import Api, TurnedDown
from wayhold.suppliers.octo.contacts import details
from wayhold.suppliers.octo.listing import changed_since
from wayhold.suppliers.octo.offers import Choice, Named
from wayhold.suppliers.octo.options import Options
from wayhold.suppliers.octo.replies import Option, Record
from wayhold.suppliers.octo.search import search
from wayhold.suppliers.supplier import NotSent, Order, Query, SupplierError
from wayhold.trips.booking import Booking, Found, Promises
from wayhold.trips.offers import Offer
from wayhold.trips.travellers import Party

ENDED = (Found.CLOSED, Found.CANCELLED)
ANY_RECORD = (Found.HELD, Found.CLOSED, *BOUGHT)


class Octo:
    # A purchase is a state of the one booking under its key, so it can't happen twice.
    promises = Promises(holds=True, deduplicates=True, needs=("names", "email", "phone"))

    def __init__(self, options: Mapping[str, str]) -> None:
        self._options = Options.read(options)
        self._api = Api(self._options)

    async def search(self, query: Query) -> Sequence[Offer]:
        return await search(self._api, self._options, query)

    async def hold(self, order: Order) -> Booking:
        with only_reading():
            record = await self._api.booking(order.key)
            body = None if record else await self._reservation(order)
        if body:
            record = await self._change(order.key, None, body, settled=ANY_RECORD)
        if record and found(record) is Found.HELD and not is_for(record, order):
            wrong = "the supplier holds something that was not asked for"
            with after_sending(wrong):
                record = await self._change(order.key, "cancel", {}, settled=ENDED)
            if found(record) is Found.HELD:
                raise SupplierError(wrong)
        return await self._answer(order.key, record, order) if record else _refused(order)

    async def extend(self, order: Order) -> Booking:
        with only_reading():
            record = await self._api.booking(order.key)
        if found(record) is Found.HELD:
            body = {"expirationMinutes": self._options.hold_minutes}
            record = await self._change(order.key, "extend", body, settled=ANY_RECORD)
        return await self._answer(order.key, record, order) if record else _refused(order)

    async def confirm(self, order: Order, party: Party) -> Booking:
        # The request names no price, so the hold is checked just before it.
        with only_reading():
            record, told = await self._api.booking(order.key), None
            if record and found(record) is Found.HELD:
                option = await self._option(record)
                if option and is_as_approved(record, option, order):
                    told = details(party, record, option)
        if told:
            body = told | {"resellerReference": str(order.key)}
            record = await self._change(order.key, "confirm", body, settled=BOUGHT)
        if found(record) in (Found.ABSENT, Found.HELD) or has_only_expired(record):
            return _refused(order)
        return await self._answer(order.key, record, order)

    async def release(self, key: UUID, reference: str | None) -> Booking:
        # The same request would cancel a purchase.
        with only_reading():
            record = await self._api.booking(key)
        closable = record and record.cancellable and has_only_expired(record)
        if found(record) is Found.HELD or closable:
            record = await self._change(key, "cancel", {}, settled=ENDED)
        return await self._answer(key, None if has_only_expired(record) else record)

    async def cancel(self, order: Order) -> Booking:
        with only_reading():
            record = await self._api.booking(order.key)
        if record and found(record) not in ENDED and record.cancellable:
            record = await self._change(order.key, "cancel", {}, settled=ENDED)
        if record and found(record) not in ENDED:
            return _refused(order)
        return await self._answer(order.key, record, order)

    async def look_up(self, order: Order) -> Booking:
        return await self._answer(order.key, await self._api.booking(order.key), order)

    def bookings(self, since: dt.datetime) -> AsyncIterator[Booking]:
        return changed_since(self._api, since, self._options.last_day)

    async def aclose(self) -> None:
        await self._api.aclose()

    async def _reservation(self, order: Order) -> dict[str, Any] | None:
        """The request that holds the item, or None where it is no longer to be had."""
        item, named = order.item, Named.by(order.item.offer.id)
        if named is None or item.date > self._options.last_day:
            return None
        product = await self._api.product(named.product)
        if product is None or (option := product.option(named.option)) is None:
            return None
        choice = Choice.of(product, option, order.travellers, item.price.currency)
        if choice is None:
            return None
        for period in await self._api.availability(choice.enquiry(item.date, item.date)):
            if choice.serves(period, item):
                return choice.reservation(period) | {
                    "uuid": str(order.key),
                    "resellerReference": str(order.key),
                    "expirationMinutes": self._options.hold_minutes,
                }
        return None

    async def _change(
        self, key: UUID, action: str | None, body: dict[str, Any], settled: Collection[Found]
    ) -> Record | None:
        """The record once the request has been carried out, or has surely been turned down.

        After any other error the request may still be on its way, and only a record in a
        `settled` state, which its arrival would not alter, is an answer.
        """
        try:
            record = await self._api.change(key, action, body)
        except NotSent:
            raise
        except SupplierError as failure:
            with after_sending(failure):
                now = await self._api.booking(key)
            if isinstance(failure, TurnedDown) or found(now) in settled:
                return now
            raise
        if found(record) not in (*settled, Found.CLOSED):
            raise SupplierError(f"the supplier accepted a {action}, and shows no sign of it")
        return record

    async def _answer(
        self, key: UUID, record: Record | None, order: Order | None = None
    ) -> Booking:
        if record is None:
            return Booking(key=key, found=Found.ABSENT)
        with after_sending("the supplier has a hold"):
            option = await self._option(record) if found(record) is Found.HELD else None
        return answer(record, option, order.item.price if order else None)

    async def _option(self, record: Record) -> Option | None:
        """A server need not repeat it in the record."""
        if record.option:
            return record.option
        product = await self._api.product(record.product_id)
        return product.option(record.option_id) if product else None


def _refused(order: Order) -> Booking:
    return Booking(key=order.key, found=Found.REFUSED)
