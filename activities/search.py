"""The Search role: the catalogue's offers, less the capacity that the ledger has given away."""

import datetime as dt
from collections import defaultdict
from dataclasses import replace

from wayhold.inventory.catalogue import Catalogue
from wayhold.ledger.queries import Queries
from wayhold.trips.notepad import Notepad
from wayhold.trips.request import Request


class Search:
    def __init__(self, catalogue: Catalogue, queries: Queries) -> None:
        self._catalogue = catalogue
        self._queries = queries

    async def notepad(
        self, trip: str, request: Request, margin_days: int = 0, *, settled_only: bool = False
    ) -> Notepad:
        found = await self._catalogue.search(request, margin_days)
        finite = defaultdict(list)
        for offers in (found.legs, found.stays, found.restaurants, found.attractions):
            for offer in offers:
                if offer.capacity is not None:
                    finite[offer.draws_on].append(offer.id)
        if not finite:
            return found
        first, last = (
            request.start - dt.timedelta(margin_days),
            request.end + dt.timedelta(margin_days),
        )
        uptake = await self._queries.taken_by_others(
            trip, list(finite), first, last, settled_only=settled_only
        )
        taken = {(id, date): units for (key, date), units in uptake.items() for id in finite[key]}
        return replace(found, taken=taken)
