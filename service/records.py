"""A client's `records`: the ways to read the ledger.

Each loads its module on first use, so that other commands start no slower for it.
"""

import asyncio
import datetime as dt
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from wayhold.ledger.database import UNREACHABLE
from wayhold.ledger.events import Event
from wayhold.ledger.queries import Queries
from wayhold.ledger.records.answers import (
    BadQuery,
    Comparison,
    Entry,
    FeedEntry,
    HistoryFilter,
    Movement,
    Passage,
    Past,
    Provenance,
    Rebuilt,
    When,
)
from wayhold.ledger.transactions import LedgerBusy
from wayhold.ledger.words import Words
from wayhold.service.servers import Servers, Unavailable

if TYPE_CHECKING:
    from wayhold.ledger.records.story import Story
    from wayhold.ledger.records.versions import Versions

POLL_SECONDS = 0.25


class Records:
    """What can't be answered raises `BadQuery`. A time with no zone is in UTC."""

    def __init__(self, servers: Servers) -> None:
        self._servers = servers
        self._queries = Queries(servers.pool)

    async def history(self, trip: str, only: HistoryFilter | None = None) -> list[Entry]:
        """The events that pass the filter, oldest first, each told with its reasons."""
        from wayhold.ledger.records.history import entries

        return entries(await self._story(trip), only or HistoryFilter())

    async def digest(self, trip: str, only: HistoryFilter | None = None) -> list[Passage]:
        """The same for skimming: routine supplier calls are folded, and days are in order."""
        from wayhold.ledger.records.history import passages

        return list(passages(await self.history(trip, only)))

    async def trip_at(
        self, trip: str, at: When | None = None, *, version: int | str | None = None
    ) -> Past:
        """After an event, at the end of a time, or as a version last stood."""
        if (at is None) == (version is None):
            raise BadQuery("give either an event or time, or a version")
        versions = await self._versions(trip)
        if at is not None:
            return versions.at(at, dt.datetime.now(dt.UTC))
        assert version is not None
        return versions.version(version)

    async def diff(
        self, trip: str, old: int | str | None = None, new: int | str | None = None
    ) -> Comparison:
        """With `old` alone, against the present one. With neither, the latest and its source."""
        return (await self._versions(trip)).compare(old, new)

    async def why(self, trip: str, item: str, *, day: int | None = None) -> Provenance:
        """`item` is part of a name, either end of a reservation's id, or a booking reference."""
        from wayhold.ledger.records.provenance import trace

        return trace(await self._story(trip), item, day)

    async def feed(
        self, after: str | None = None, *, follow: bool = False
    ) -> AsyncIterator[FeedEntry]:
        """All trips' events after the cursor, or after `now`. None is skipped, however late."""
        from wayhold.ledger.records.feed import PAGE, Feed

        feed, patiently = Feed(self._servers.pool), self._servers.patiently
        await patiently(partial(feed.cursor, after))  # A malformed one is refused at once.
        await self._number(feed.number)
        cursor = await patiently(partial(feed.cursor, after))
        while True:
            page = await patiently(partial(feed.page, cursor))
            for entry in page:
                cursor = entry.cursor
                yield entry
            if len(page) < PAGE:
                if not follow:
                    return
                await asyncio.sleep(POLL_SECONDS)
                await self._number(feed.number)

    async def spending(
        self, trip: str | None = None, *, since: When | None = None, until: When | None = None
    ) -> AsyncIterator[Movement]:
        """Trip by trip, oldest first."""
        from wayhold.ledger.records import moments
        from wayhold.ledger.records.spending import EVER, Spending

        first = EVER[0] if since is None else moments.span(since).first
        last = EVER[1] if until is None else moments.span(until).last
        if last < first:
            raise BadQuery(f"the period ends, at {until}, before it starts, at {since}")
        spending, patiently = Spending(self._servers.pool), self._servers.patiently
        if trip is not None:
            await patiently(partial(self._queries.head, trip))
            for movement in await patiently(partial(spending.of, [trip], first, last)):
                yield movement
            return
        place = None
        while places := await patiently(partial(spending.trips, place, first, last)):
            place, trips = places[-1], [id for _, id in places]
            for movement in await patiently(partial(spending.of, trips, first, last)):
                yield movement

    async def rebuild(
        self, trip: str | None = None, *, progress: Callable[[int], None] | None = None
    ) -> Rebuilt:
        """Repairs all that differs from the events, or nothing. Raises `BrokenChain`.

        `progress` is told how many trips have been compared.
        """
        from wayhold.ledger.records.rebuilding import Rebuild

        rebuild = Rebuild(self._servers.pool, progress)
        try:
            return await (rebuild.everything() if trip is None else rebuild.one(trip))
        except (*UNREACHABLE, LedgerBusy) as error:
            raise Unavailable(f"the rebuild did not finish, so run it again: {error}") from error

    async def _number(self, number: Callable[[], Awaitable[None]]) -> None:
        """A long backlog takes longer than a patient call may, so the first try has no limit."""
        try:
            await number()
        except UNREACHABLE:
            await self._servers.patiently(number)

    async def _story(self, trip: str) -> "Story":
        from wayhold.ledger.records.story import Story

        return Story(*await self._servers.patiently(partial(self._read, trip)))

    async def _versions(self, trip: str) -> "Versions":
        from wayhold.ledger.records.versions import Versions

        return Versions(*await self._servers.patiently(partial(self._read, trip)))

    async def _read(self, trip: str) -> tuple[list[Event], dict[int, Words]]:
        events = [event async for event in self._queries.history(trip)]
        words: dict[int, Words] = {}
        for event in events:
            if "words" in event.payload and (said := await self._queries.words(trip, event.key)):
                words |= {event.seq: said[1]} if said[1] else {}
        return events, words
