"""Asking for rates: around a city for a search, and at one hotel for a quote."""

import asyncio
import datetime as dt
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

import httpx

from wayhold.suppliers.http import Link
from wayhold.suppliers.liteapi import rooms, terms
from wayhold.suppliers.liteapi.options import Options
from wayhold.suppliers.liteapi.replies import Hotel, HotelRates, Page, RoomOffer, fault, read
from wayhold.suppliers.liteapi.rooms import Product, Wanted
from wayhold.suppliers.liteapi.towns import locate
from wayhold.suppliers.supplier import Query
from wayhold.trips.money import Money
from wayhold.trips.offers import HouseRule, Stay
from wayhold.trips.places import City

log = logging.getLogger(__name__)

HOTELS_A_PAGE = 100
CITIES_AT_ONCE = 8
SEARCH_SECONDS = 8
"""LiteAPI answers with the rates that it has by then."""
CHECK_IN = dt.time(15)
NO_AVAILABILITY = 2001
NO_HOTELS = (4000, "hotel ids not found")


@dataclass(frozen=True)
class Priced:
    offer: RoomOffer
    total: Money


class Hotels:
    def __init__(self, link: Link, options: Options) -> None:
        self._link = link
        self._options = options

    async def search(self, query: Query) -> list[Stay]:
        if query.end <= query.start:
            return []
        count = -(-query.travellers // self._options.guests_per_room)
        wanted = Wanted(query.start, query.end, query.travellers, count, query.currency)
        # The gazetteer takes a while to load.
        cities = dict.fromkeys(query.destinations)
        towns = await asyncio.to_thread(lambda: {city: locate(city) for city in cities})
        turns = asyncio.Semaphore(CITIES_AT_ONCE)

        async def stays_in(city: City) -> list[Stay]:
            if not (town := towns[city]):
                log.warning("LiteAPI is not asked about %r: no one town fits it", city.name)
                return []
            async with turns:
                return await self._around(town.latitude, town.longitude, city, wanted)

        searches = [asyncio.create_task(stays_in(city)) for city in cities]
        try:
            return [stay for stays in await asyncio.gather(*searches) for stay in stays]
        finally:
            for search in searches:
                search.cancel()

    async def find(self, product: Product, wanted: Wanted) -> RoomOffer | None:
        page = await self._rates(wanted, hotelIds=[product.hotel])
        found = _cheapest(page.data, wanted).get(product) if page else None
        return found.offer if found else None

    async def _around(
        self, latitude: float, longitude: float, city: City, wanted: Wanted
    ) -> list[Stay]:
        most = self._options.hotels_per_city
        rates: list[HotelRates] = []
        hotels: dict[str, Hotel] = {}
        # The offset counts hotels asked, not hotels with rooms: a short page is not the last.
        for offset in range(0, most, HOTELS_A_PAGE):
            limit = min(HOTELS_A_PAGE, most - offset)
            page = await self._rates(
                wanted,
                latitude=latitude,
                longitude=longitude,
                radius=self._options.radius_km * 1000,
                offset=offset,
                limit=limit,
                maxRatesPerHotel=self._options.rates_per_hotel,
                includeHotelData=True,
            )
            if page is None:
                break
            rates += page.data[:limit]
            hotels |= {hotel.id: hotel for hotel in page.hotels}
        stays = (
            _stay(product, priced, hotels[product.hotel], city, wanted)
            for product, priced in _cheapest(rates, wanted).items()
            if product.hotel in hotels
        )
        return sorted(stays, key=lambda stay: stay.id)

    async def _rates(self, wanted: Wanted, **where: Any) -> Page | None:
        """None where there are no hotels left to ask."""
        body = {
            "checkin": wanted.checkin.isoformat(),
            "checkout": wanted.checkout.isoformat(),
            "occupancies": [{"adults": adults} for adults in wanted.adults],
            "currency": wanted.currency,
            "guestNationality": self._options.nationality,
            "timeout": SEARCH_SECONDS,
        }
        reply = await self._link.request("POST", "/hotels/rates", json=body | where)
        return await asyncio.to_thread(_page, reply)


def _page(reply: httpx.Response) -> Page | None:
    error = fault(reply)
    if reply.status_code == httpx.codes.NO_CONTENT or error.code == NO_AVAILABILITY:
        return Page(data=[])
    return None if (error.code, error.description) == NO_HOTELS else read(Page, reply, "a search")


def _cheapest(hotels: Iterable[HotelRates], wanted: Wanted) -> dict[Product, Priced]:
    found: dict[Product, Priced] = {}
    for hotel in hotels:
        for offer in hotel.room_types:
            cost = rooms.cost(offer.rates, wanted)
            if cost and not offer.loyalty_membership_id_required:
                product = Product.of(hotel.hotel_id, offer.rates)
                if product not in found or cost.total < found[product].total:
                    found[product] = Priced(offer, cost.total)
    return found


def _stay(product: Product, priced: Priced, hotel: Hotel, city: City, wanted: Wanted) -> Stay:
    rates = priced.offer.rates
    room_nights = wanted.rooms * (wanted.checkout - wanted.checkin).days
    starts = dt.datetime.combine(wanted.checkin, CHECK_IN, ZoneInfo(city.timezone))
    return Stay(
        id=product.id_in(city.name),
        source="liteapi",
        name=f"{hotel.name}: {rooms.description(rates)}",
        city=city.name,
        price=Money(minor=-(-priced.total.minor // room_nights), currency=wanted.currency),
        serves=max(wanted.adults),
        rating=(hotel.rating or Decimal(0)) / 2,
        first_day=wanted.checkin,
        last_day=wanted.checkout - dt.timedelta(1),
        cancellation=terms.cancellation(rates, priced.total, starts),
        room=rooms.privacy(rates),
        # A rate doesn't say what the hotel allows, and a guest with a dog must not find out there.
        forbids=tuple(HouseRule),
    )
