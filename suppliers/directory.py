"""The suppliers that a worker can call, and the border at which their answers are checked."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Mapping
from importlib.metadata import entry_points
from typing import assert_never
from uuid import UUID

from wayhold.suppliers.supplier import (
    CALL_SECONDS,
    NotSent,
    Order,
    Query,
    Supplier,
    SupplierError,
)
from wayhold.trips.booking import Booking, Call
from wayhold.trips.offers import BUILT_IN, Leg, Offer
from wayhold.trips.steps import Silence
from wayhold.trips.travellers import Party

log = logging.getLogger("wayhold.suppliers")

GROUP = "wayhold.suppliers"
MAX_OFFERS = 20_000
MAX_OFFER_BYTES = 8_000
SEARCH_SECONDS = 240
SEARCH_PAUSES = (0.25, 1.0, None)


def load(kind: str, options: Mapping[str, str]) -> Supplier:
    """Raises `ValueError` where no such adapter is installed, or the options don't suit it."""
    adapters = entry_points(group=GROUP)
    if kind not in adapters.names:
        installed = ", ".join(sorted(adapters.names))
        raise ValueError(f"no adapter named {kind!r} is installed, only {installed}")
    supplier: Supplier = adapters[kind].load()(options)
    return supplier


def describe(error: Exception) -> str:
    """Another library's message may quote a request, with its credentials or a traveller."""
    if isinstance(error, SupplierError):
        return str(error)
    return f"{type(error).__name__} at\n{''.join(traceback.format_tb(error.__traceback__))}"


class Directory:
    """An outside offer's id gets its supplier's name in front, and loses it on the way back."""

    def __init__(self, built_in: Supplier, outside: Mapping[str, Supplier]) -> None:
        self.outside = outside
        self.all = {**outside, BUILT_IN: built_in}

    async def search(self, name: str, query: Query) -> list[Offer] | None:
        """None if the supplier doesn't answer."""
        for pause in SEARCH_PAUSES:
            try:
                async with asyncio.timeout(SEARCH_SECONDS):
                    offers = await self.outside[name].search(query)
                if len(offers) > MAX_OFFERS:
                    raise SupplierError(f"it gave more than {MAX_OFFERS:,} offers")
                usable = {offer.id: offer for offer in offers if _is_usable(offer, query)}
                return [_stamped(name, offer) for offer in usable.values()]
            except Exception as error:
                log.warning("search at %s failed: %s", name, describe(error))
                if pause is None or isinstance(error, TimeoutError):
                    break
                await asyncio.sleep(pause)
        return None

    async def call(self, call: Call, order: Order, party: Party) -> Booking | Silence:
        offer = order.item.offer
        if (supplier := self.all.get(offer.supplier)) is None:
            log.warning("%s is not among this worker's WAYHOLD_SUPPLIERS", offer.supplier)
            return Silence.NOT_SENT
        if offer.supplier != BUILT_IN:
            own = offer.model_copy(update={"id": offer.id.removeprefix(f"{offer.supplier}:")})
            order = order.model_copy(update={"item": order.item.model_copy(update={"offer": own})})
        return await _answer(offer.supplier, call, order.key, _make(supplier, call, order, party))

    async def release(self, name: str, hold: Booking) -> Booking | Silence:
        """For a hold that no reservation has."""
        releasing = self.outside[name].release(hold.key, hold.reference)
        return await _answer(name, Call.RELEASE, hold.key, releasing)


async def _make(supplier: Supplier, call: Call, order: Order, party: Party) -> Booking:
    match call:
        case Call.HOLD:
            return await supplier.hold(order)
        case Call.EXTEND:
            return await supplier.extend(order)
        case Call.CONFIRM:
            return await supplier.confirm(order, party)
        case Call.RELEASE:
            return await supplier.release(order.key, order.reference)
        case Call.CANCEL:
            return await supplier.cancel(order)
        case Call.LOOK_UP:
            return await supplier.look_up(order)
        case _:
            assert_never(call)


async def _answer(name: str, call: Call, key: UUID, made: Awaitable[Booking]) -> Booking | Silence:
    try:
        async with asyncio.timeout(CALL_SECONDS):
            booking = await made
        if booking.key != key:
            raise SupplierError("the answer is about another key")
    except Exception as error:
        log.warning("%s of %s at %s failed: %s", call, key, name, describe(error))
        return Silence.NOT_SENT if isinstance(error, NotSent) else Silence.NO_REPLY
    return booking


def _is_usable(offer: Offer, query: Query) -> bool:
    cities = {city.name for city in query.destinations}
    if isinstance(offer, Leg):
        cities.add(query.origin.name)
    text = offer.model_dump_json()
    return (
        {offer.city, offer.to if isinstance(offer, Leg) else offer.city} <= cities
        and offer.price.currency == query.currency
        and len(text) <= MAX_OFFER_BYTES
        and len(offer.id.encode()) <= 2000
        and "\\u0000" not in text  # Postgres can't store it.
    )


def _stamped(name: str, offer: Offer) -> Offer:
    """The supplier counts its own capacity, and the ledger must not count it again."""
    own = {"id": f"{name}:{offer.id}", "supplier": name, "source": name}
    return offer.model_copy(update=own | {"revision": 0, "capacity": None, "allotment": None})
