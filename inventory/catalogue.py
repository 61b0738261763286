"""Finds offers in the Postgres catalogue."""

import datetime as dt
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from wayhold.inventory.errors import UnknownCity
from wayhold.inventory.rows import TERMS, AnyOffer, Pool, from_record
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import Leg
from wayhold.trips.places import City, fold
from wayhold.trips.reading import Landmark, Vocabulary
from wayhold.trips.request import Region, Request

MAX_CACHED_OFFERS = 50_000

_EDITION = """SELECT edition, CASE WHEN edition IS DISTINCT FROM $1 THEN vocabulary END
    FROM wayhold.catalogue"""
_ON_SALE = f"SELECT id, revision, {', '.join(TERMS)} FROM wayhold.offers WHERE NOT withdrawn"
# Each condition repeats that of its partial index.
_IN_CITIES = f"{_ON_SALE} AND to_city IS NULL AND city = ANY($1) ORDER BY id"
_REGULAR_LEGS = f"""{_ON_SALE} AND coalesce(last_day - first_day, 1) > 0
    AND city = ANY($1) AND to_city = ANY($1) ORDER BY city, to_city, departs, id"""
_DATED_LEGS = f"""{_ON_SALE} AND coalesce(last_day - first_day, 1) = 0
    AND city = ANY($1) AND to_city = ANY($1) AND first_day BETWEEN $2 AND $3
    ORDER BY city, to_city, first_day, departs, id"""
_LANDMARKS = """SELECT DISTINCT city, kind, name FROM wayhold.offers
    WHERE NOT withdrawn AND to_city IS NULL AND city = ANY($1) ORDER BY city, kind, name"""


class _Legs(NamedTuple):
    query: str
    cities: tuple[str, ...]
    dates: tuple[dt.date, ...] = ()


_Part = str | _Legs
"""What is cached as one: the offers in a city, or some legs."""


class _Edition:
    """One state of the catalogue, and the parts of it that were used last."""

    def __init__(self, id: UUID | None, vocabulary: Vocabulary) -> None:
        self.id, self.vocabulary = id, vocabulary
        self._cities = {city.name: city for city in vocabulary.cities}
        self._parts: OrderedDict[_Part, Sequence[AnyOffer]] = OrderedDict()
        self._size = 0

    def cities(self, request: Request) -> dict[str, City]:
        """The origin, then the destinations by name."""
        where = request.destination
        if isinstance(where, Region):
            region = fold(where.region)
            where = tuple(c.name for c in self._cities.values() if fold(c.region or "") == region)
        try:
            return {name: self._cities[name] for name in (request.origin, *sorted(where))}
        except KeyError as name:
            raise UnknownCity(f"the inventory has no city named {name}") from None

    def recall(self, parts: Iterable[_Part]) -> dict[_Part, Sequence[AnyOffer]]:
        found = {part: self._parts[part] for part in parts if part in self._parts}
        for part in found:
            self._parts.move_to_end(part)
        return found

    def keep(self, part: _Part, offers: Sequence[AnyOffer]) -> None:
        if part not in self._parts:
            self._parts[part] = offers
            # An empty part takes room too.
            self._size += len(offers) + 1
        while self._size > MAX_CACHED_OFFERS:
            self._size -= len(self._parts.popitem(last=False)[1]) + 1


class Catalogue:
    """Keep one for the life of a process: it remembers offers until an import changes any."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._edition = _Edition(None, Vocabulary.model_construct(cities=()))

    async def vocabulary(self) -> Vocabulary:
        known = self._edition
        return self._current(known, await self._pool.fetch(_EDITION, known.id)).vocabulary

    async def landmarks(self, cities: Iterable[str]) -> Sequence[Landmark]:
        return [Landmark(**record) for record in await self._pool.fetch(_LANDMARKS, list(cities))]

    async def offer(self, id: str) -> AnyOffer | None:
        record = await self._pool.fetchrow(f"{_ON_SALE} AND id = $1", id)
        return from_record(record) if record else None

    async def search(self, request: Request, margin_days: int = 0) -> Notepad:
        """Everything on sale for a resolved request's places, and its dates give or take some."""
        margin = dt.timedelta(margin_days)
        dates = (request.start - margin, request.end + margin)
        known = self._edition
        edition = self._current(known, await self._pool.fetch(_EDITION, known.id))
        cities = edition.cities(request)
        parts = _parts(cities, dates)
        found = edition.recall(parts)
        if len(found) < len(parts):
            cities, found = await self._fetch(edition, request, dates)
        offers = (offer for part in _parts(cities, dates) for offer in found[part])
        return _notepad(cities, offers, request.trip_currency, *dates)

    def _current(self, known: _Edition, answer: Sequence[Iterable[Any]]) -> _Edition:
        ((id, vocabulary),) = answer
        if id == known.id:
            return known
        if id != self._edition.id:
            self._edition = _Edition(id, Vocabulary.model_validate_json(vocabulary))
        return self._edition

    async def _fetch(
        self, known: _Edition, request: Request, dates: tuple[dt.date, dt.date]
    ) -> tuple[dict[str, City], dict[_Part, Sequence[AnyOffer]]]:
        async with (
            self._pool.acquire() as connection,
            connection.transaction(isolation="repeatable_read", readonly=True),
        ):
            # Asked again inside the snapshot, as an import may have ended in between.
            edition = self._current(known, await connection.fetch(_EDITION, known.id))
            cities = edition.cities(request)
            parts = _parts(cities, dates)
            found = edition.recall(parts)
            fetched: dict[_Part, list[AnyOffer]] = {p: [] for p in parts if p not in found}
            if names := [part for part in fetched if isinstance(part, str)]:
                for record in await connection.fetch(_IN_CITIES, names):
                    fetched[record["city"]].append(from_record(record))
            for part, offers in fetched.items():
                if isinstance(part, _Legs):
                    records = await connection.fetch(part.query, part.cities, *part.dates)
                    offers.extend(map(from_record, records))
        for part, offers in fetched.items():
            edition.keep(part, offers)
        return cities, {**found, **fetched}


def _parts(cities: Iterable[str], dates: tuple[dt.date, dt.date]) -> list[_Part]:
    origin, *destinations = cities
    among = tuple(sorted((origin, *destinations)))
    return [_Legs(_REGULAR_LEGS, among), _Legs(_DATED_LEGS, among, dates), *destinations]


def _runs_between(leg: Leg, first: dt.date, last: dt.date) -> bool:
    first, last = max(first, leg.first_day or first), min(last, leg.last_day or last)
    week = range(min((last - first).days + 1, 7))
    return any(leg.runs_on(first + dt.timedelta(days)) for days in week)


def _notepad(
    cities: dict[str, City],
    offers: Iterable[AnyOffer],
    currency: str,
    first: dt.date,
    last: dt.date,
) -> Notepad:
    usable, others = [], set()
    for offer in offers:
        if type(offer) is Leg and not _runs_between(offer, first, last):
            continue
        if offer.price.currency == currency:
            usable.append(offer)
        else:
            others.add(offer.price.currency)
    return Notepad(cities=cities, other_currencies=tuple(sorted(others))).holding(usable)
