"""A search: one request for the products, and one for each option in the trip's cities."""

import asyncio
import logging
from itertools import chain, zip_longest
from zoneinfo import ZoneInfo

from wayhold.suppliers.octo.api import Api
from wayhold.suppliers.octo.offers import Choice
from wayhold.suppliers.octo.options import Options
from wayhold.suppliers.octo.replies import Availability, Product
from wayhold.suppliers.supplier import Query, SupplierError
from wayhold.trips import clock
from wayhold.trips.offers import Attraction
from wayhold.trips.places import City, fold

log = logging.getLogger(__name__)

AT_ONCE = 4
"""Requests in flight. A short queue lets holds and confirmations past a long search."""


async def search(api: Api, options: Options, query: Query) -> list[Attraction]:
    first, last = query.start, min(query.end, options.last_day)
    if last < first:
        return []
    turns = asyncio.Semaphore(AT_ONCE)
    failures: list[SupplierError] = []

    async def ask(city: City, choice: Choice) -> list[Attraction]:
        try:
            async with turns:
                periods = await api.availability(choice.enquiry(first, last))
        except SupplierError as failure:
            log.warning("an OCTO option is left out of a search: %s", failure)
            failures.append(failure)
            return []
        return [
            offer
            for period in periods
            if first <= period.starts.date() <= last
            and _is_on_the_clock_of(city, period)
            and (offer := choice.offer(period, city.name))
            and any(clock.visit_starts(offer, slot, period.starts.date()) for slot in clock.SIGHTS)
        ]

    choices = _shortlist(await api.products(), options, query)
    answers = await asyncio.gather(*(ask(city, choice) for city, choice in choices))
    if failures and len(failures) == len(choices):
        raise failures[0]
    offers: dict[str, Attraction] = {}
    for offer in chain(*answers):
        # Of two departures at one time, `hold` also takes the first.
        offers.setdefault(offer.id, offer)
    return list(offers.values())


def _shortlist(
    products: list[Product], options: Options, query: Query
) -> list[tuple[City, Choice]]:
    """Within the limit, the cities take turns, and each product comes before any second option."""
    cities = {fold(city.name): city for city in query.destinations}
    queues: dict[City, list[list[tuple[City, Choice]]]] = {city: [] for city in cities.values()}
    for product in sorted(products, key=lambda product: product.id):
        town = options.products.get(product.id) or options.city or product.town
        if town and (city := cities.get(fold(town))):
            choices = (
                Choice.of(product, option, query.travellers, query.currency)
                for option in product.options
            )
            queues[city].append([(city, choice) for choice in choices if choice])
    listed = _in_turn([_in_turn(queue) for queue in queues.values()])
    if len(listed) > options.search_limit:
        log.warning("search_limit leaves out %d OCTO options", len(listed) - options.search_limit)
    return listed[: options.search_limit]


def _in_turn(queues: list[list[tuple[City, Choice]]]) -> list[tuple[City, Choice]]:
    return [entry for entry in chain(*zip_longest(*queues)) if entry]


def _is_on_the_clock_of(city: City, period: Availability) -> bool:
    """Another offset means another town of the same name, or a time that isn't local."""
    offset = period.local_date_time_start.utcoffset()
    return offset in (None, ZoneInfo(city.timezone).utcoffset(period.starts))
