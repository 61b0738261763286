"""The Search role: the catalogue's offers, less the capacity that the ledger has given away."""

import datetime as dt
from dataclasses import replace

from wayhold.inventory.catalogue import Catalogue
from wayhold.ledger.queries import Queries
from wayhold.trips.notepad import Notepad
from wayhold.trips.request import Request


class Search:
    def __init__(self, catalogue: Catalogue, queries: Queries) -> None:
        self._catalogue = catalogue
        self._queries = queries

    async def notepad(self, trip: str, request: Request, margin_days: int = 0) -> Notepad:
        found = await self._catalogue.search(request, margin_days)
        finite = [
            offer.id
            for offers in (found.legs, found.stays, found.restaurants, found.attractions)
            for offer in offers
            if offer.capacity is not None
        ]
        if not finite:
            return found
        margin = dt.timedelta(margin_days)
        taken = await self._queries.taken_by_others(
            trip, finite, request.start - margin, request.end + margin
        )
        return replace(found, taken=taken)
