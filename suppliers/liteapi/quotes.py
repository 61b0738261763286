"""Prebooks: LiteAPI's last word on the price and terms before a purchase."""

from dataclasses import dataclass

import httpx

from wayhold.suppliers.http import Link, segment
from wayhold.suppliers.liteapi import rooms, terms
from wayhold.suppliers.liteapi.hotels import NO_AVAILABILITY, Hotels
from wayhold.suppliers.liteapi.replies import Data, Prebook, fault, read
from wayhold.suppliers.liteapi.rooms import Cost, Product, Wanted
from wayhold.suppliers.supplier import Order
from wayhold.trips.offers import Cancellation

PREBOOK = "prebook:"
"""Tells a quote's reference from a purchase's, which is LiteAPI's booking id as it stands."""
STALE = 4040
INVALID = 4002
TRIES = 2


@dataclass(frozen=True)
class Quote:
    prebook_id: str
    cost: Cost
    cancellation: Cancellation

    def within(self, order: Order) -> bool:
        item = order.item
        return self.cost.total <= item.price and terms.no_worse(
            self.cancellation, item.offer.cancellation
        )


class Quotes:
    def __init__(self, link: Link, hotels: Hotels) -> None:
        self._link = link
        self._hotels = hotels

    async def fresh(self, order: Order) -> Quote | None:
        """None where the hotel no longer sells these rooms for these nights."""
        product = Product.named(order.item.offer.id)
        for _ in range(TRIES):
            if not product or not (offer := await self._hotels.find(product, Wanted.by(order))):
                return None
            body = {"offerId": offer.offer_id, "usePaymentSdk": False}
            reply = await self._link.request("POST", "/rates/prebook", json=body)
            if fault(reply).code != STALE:
                return _quote(reply, order)
        return None

    async def latest(self, order: Order) -> Quote | None:
        """The one that the order refers to, as LiteAPI has it now."""
        if not order.reference or not order.reference.startswith(PREBOOK):
            return None
        path = f"/prebooks/{segment(order.reference.removeprefix(PREBOOK))}"
        return _quote(await self._link.request("GET", path), order)


def _quote(reply: httpx.Response, order: Order) -> Quote | None:
    if fault(reply).code in (NO_AVAILABILITY, INVALID, STALE):
        return None
    prebook = read(Data[Prebook], reply, "a prebook").data
    rates = [rate for room_type in prebook.room_types for rate in room_type.rates]
    wanted, product = Wanted.by(order), Product.named(order.item.offer.id)
    # Where a rate has sold out, LiteAPI prebooks a similar one. Another price or other terms can
    # be put to the traveller, but a `Booking` has no way to say that the room is another.
    offered = Product.of(prebook.hotel_id, rates)
    same_rooms = product and (offered.hotel, offered.rooms) == (product.hotel, product.rooms)
    same_nights = (prebook.checkin, prebook.checkout) == (wanted.checkin, wanted.checkout)
    cost = rooms.cost(rates, wanted, prebook.price) if prebook.currency == wanted.currency else None
    if prebook.board_changed or not (same_rooms and same_nights and cost):
        return None
    return Quote(prebook.prebook_id, cost, terms.cancellation(rates, cost.total, order.starts))
