"""The Search role: the catalogue's offers and outside suppliers', less what can't be had."""

import asyncio
import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from temporalio import activity

from wayhold.activities.signatures import SEARCH, SEARCH_FURTHER
from wayhold.inventory.catalogue import Catalogue
from wayhold.ledger.database import Pool
from wayhold.ledger.disruptions import Disruptions
from wayhold.ledger.notes import Noted, Notes
from wayhold.ledger.queries import Queries
from wayhold.ledger.standing import NOTICE, Standing
from wayhold.suppliers.directory import Directory
from wayhold.suppliers.supplier import Query
from wayhold.trips.disruptions import Subject
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import Offer
from wayhold.trips.reservations import Loss

FRESH = dt.timedelta(minutes=15)
STRIKES = {Loss.REFUSED: 2, Loss.SILENT: 2, Loss.DECLINED: 1}
"""An offer with two is out until `revise` or `resume`. One decline may only mean a new price."""
SILENCES = 3
"""After this many unanswered holds, a supplier's other offers aren't tried."""


class Search:
    def __init__(self, pool: Pool, catalogue: Catalogue, suppliers: Directory) -> None:
        self._queries, self._notes, self._disruptions = (
            Queries(pool),
            Notes(pool),
            Disruptions(pool),
        )
        self._catalogue = catalogue
        self._suppliers = suppliers

    @activity.defn(name=SEARCH.name)
    async def search(self, trip: str) -> None:
        """Asks each outside supplier that the trip hasn't asked lately.

        A later turn makes do with the notepad, however old, if that is for its places, dates and
        party. The holds will show what has changed.
        """
        s = await self._queries.standing(trip)
        revising = s.attempt.type == "trip_revised" and not s.is_repair
        await self._ask(s, unless_since=s.opened if revising else s.now - FRESH)

    @activity.defn(name=SEARCH_FURTHER.name)
    async def search_further(self, trip: str) -> None:
        """The notepad has no trip, so what it has from an earlier attempt is asked for again."""
        s = await self._queries.standing(trip)
        await self._ask(s, unless_since=_lately(s))

    async def _ask(self, s: Standing, unless_since: dt.datetime) -> None:
        request = s.asked.request
        origin, *destinations = (await self._catalogue.search(request)).cities.values()
        query = Query(
            origin=origin,
            destinations=tuple(destinations),
            **request.model_dump(include={"start", "end", "travellers", "currency"}),
        )

        async def ask(name: str) -> None:
            await self._notes.write(s.id, name, query, await self._suppliers.search(name, query))

        asked = await self._notes.fresh(s.id, query, unless_since, _lately(s))
        await asyncio.gather(*map(ask, self._suppliers.outside.keys() - asked))

    async def notepad(
        self, s: Standing, margin_days: int = 0, *, settled_only: bool = False
    ) -> Notepad:
        request = s.asked.request
        found = await self._catalogue.search(request, margin_days)
        margin = dt.timedelta(margin_days)
        first, last = request.start - margin, request.end + margin
        finite = defaultdict(list)
        for offer in found.offers:
            if offer.capacity is not None:
                finite[offer.draws_on].append(offer.id)
        if finite:
            uptake = await self._queries.taken_by_others(
                s.id, list(finite), first, last, settled_only=settled_only
            )
            taken = {(id, day): units for (key, day), units in uptake.items() for id in finite[key]}
            found = replace(found, taken=taken)
        noted = await self._notes.read(s.id) if self._suppliers.outside else []
        if noted or s.dropped:
            found = _as_learnt(found, noted, s)
        # No clock is more than a day ahead of the database's, so later trips are spared the checks.
        if not s.is_historical and first <= (s.now + NOTICE).date() + dt.timedelta(1):
            found = replace(found, now=s.now + NOTICE)
        return await self._with_closures(found, first, last)

    async def _with_closures(self, found: Notepad, first: dt.date, last: dt.date) -> Notepad:
        closed: dict[Subject, list[dt.date]] = defaultdict(list)
        for each in await self._disruptions.in_force(first, last, found.cities):
            days = (first + dt.timedelta(n) for n in range((last - first).days + 1))
            closed[each.subject.key] += (
                day for day in days if each.first_day <= day <= each.last_day
            )
        if not closed:
            return found
        days_off = ((o.id, day) for o in found.offers for day in closed.get(Subject.of(o).key, ()))
        return replace(found, closed=frozenset(days_off))


def _lately(s: Standing) -> dt.datetime:
    return max(s.attempt.time, s.now - FRESH)


def _as_learnt(found: Notepad, noted: list[Noted], s: Standing) -> Notepad:
    """With the outside offers, and with what holds and purchases have shown since."""
    strikes: Counter[str] = Counter()
    silences: Counter[str] = Counter()
    for r in (r for r in s.dropped if r.seq > s.attempt.seq):
        strikes[r.item.offer.id] += STRIKES.get(r.progress.loss, 0) if r.progress.loss else 0
        silences[r.item.offer.supplier] += r.progress.loss == Loss.SILENT
    offers = [
        *found.offers,
        *(o for part in noted if silences[part.supplier] < SILENCES for o in _repriced(part, s)),
    ]
    silent = [part.supplier for part in noted if silences[part.supplier] or not part.answered]
    usable = found.holding(offer for offer in offers if strikes[offer.id] < 2)
    return replace(usable, silent=tuple(silent))


def _repriced(noted: Noted, s: Standing) -> Iterator[Offer]:
    """Prices only rise, so that rounds can't go back and forth between two offers."""
    quoted = sorted(
        (r.item.offer.price.minor, r.item.offer.id)
        for r in s.everything
        if r.progress.checked
        and r.travellers == s.asked.request.travellers
        and (r.progress.checked >= noted.time or not noted.answered)
    )
    dearest = {id: minor for minor, id in quoted}
    for offer in noted.offers:
        price = offer.price.model_copy(update={"minor": dearest.get(offer.id, 0)})
        yield offer.model_copy(update={"price": price}) if offer.price < price else offer
