"""The Search role: the catalogue's offers and outside suppliers', less what can't be had."""

import asyncio
import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from temporalio import activity

from wayhold.activities.signatures import SEARCH
from wayhold.inventory.catalogue import Catalogue
from wayhold.ledger.notes import Noted, Notes
from wayhold.ledger.queries import Queries
from wayhold.ledger.standing import Standing
from wayhold.suppliers.directory import Directory
from wayhold.suppliers.supplier import Query
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import Offer
from wayhold.trips.reservations import Loss

FRESH = dt.timedelta(minutes=15)
STRIKES = {Loss.REFUSED: 2, Loss.SILENT: 2, Loss.DECLINED: 1}
"""An offer with two is out for the rest of the trip. One decline may only mean a new price."""
SILENCES = 3
"""After this many unanswered holds, a supplier's other offers aren't tried."""


class Search:
    def __init__(
        self, catalogue: Catalogue, queries: Queries, notes: Notes, suppliers: Directory
    ) -> None:
        self._catalogue = catalogue
        self._queries = queries
        self._notes = notes
        self._suppliers = suppliers

    @activity.defn(name=SEARCH.name)
    async def search(self, trip: str) -> None:
        """Asks each outside supplier that the trip hasn't asked lately."""
        names = self._suppliers.outside.keys() - await self._notes.fresh(trip, FRESH)
        if not names:
            return
        request = (await self._queries.standing(trip)).asked.request
        origin, *destinations = (await self._catalogue.search(request)).cities.values()
        query = Query(
            origin=origin,
            destinations=tuple(destinations),
            **request.model_dump(include={"start", "end", "travellers", "currency"}),
        )

        async def ask(name: str) -> None:
            await self._notes.write(trip, name, await self._suppliers.search(name, query))

        await asyncio.gather(*map(ask, names))

    async def notepad(
        self, s: Standing, margin_days: int = 0, *, settled_only: bool = False
    ) -> Notepad:
        request = s.asked.request
        found = await self._catalogue.search(request, margin_days)
        finite = defaultdict(list)
        for offer in found.offers:
            if offer.capacity is not None:
                finite[offer.draws_on].append(offer.id)
        if finite:
            margin = dt.timedelta(margin_days)
            uptake = await self._queries.taken_by_others(
                s.id,
                list(finite),
                request.start - margin,
                request.end + margin,
                settled_only=settled_only,
            )
            taken = {(id, day): units for (key, day), units in uptake.items() for id in finite[key]}
            found = replace(found, taken=taken)
        noted = await self._notes.read(s.id) if self._suppliers.outside else []
        return _as_learnt(found, noted, s) if noted or s.dropped else found


def _as_learnt(found: Notepad, noted: list[Noted], s: Standing) -> Notepad:
    """With the outside offers, and with what holds and purchases have shown since."""
    strikes: Counter[str] = Counter()
    silences: Counter[str] = Counter()
    for r in s.dropped:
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
        if r.progress.checked and (r.progress.checked >= noted.time or not noted.answered)
    )
    dearest = {id: minor for minor, id in quoted}
    for offer in noted.offers:
        price = offer.price.model_copy(update={"minor": dearest.get(offer.id, 0)})
        yield offer.model_copy(update={"price": price}) if offer.price < price else offer
