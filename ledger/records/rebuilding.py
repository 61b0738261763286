"""Rebuilds the projections from the events, while trips go on.

Each trip is first replayed and compared in a transaction that is undone. Then one transaction
replaces the rows of all that differed, and recounts capacity.
"""

import asyncio
import random
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import asyncpg
from pydantic import TypeAdapter

from wayhold.ledger.database import Pool
from wayhold.ledger.records.answers import BrokenChain, Rebuilt, Repair
from wayhold.ledger.transactions import MAX_ATTEMPTS, LedgerBusy, UnknownTrip

Result = TypeVar("Result")

LISTED = 1000
_REPAIRS = TypeAdapter(list[Repair])
_DRAWS = """SELECT trip, allotment FROM wayhold.reservations WHERE counted
    UNION ALL
    SELECT trip, coalesce(offer->>'allotment', offer->>'id') FROM wayhold.events,
        jsonb_path_query(payload, '$.reservations[*].item.offer ? (@.capacity != null)') offer
    WHERE type = 'day_reserved'"""


class _Miscounted(Exception):
    """Capacity is to change, on the word of other trips' rows that have not been compared."""


class Rebuild:
    """One run. `progress` is told how many trips have been compared."""

    def __init__(self, pool: Pool, progress: Callable[[int], None] | None = None) -> None:
        self._pool = pool
        self._progress = progress
        self._trips = self._events = 0
        self._damaged: list[str] = []

    async def everything(self) -> Rebuilt:
        trip: str | None = ""
        while trip is not None:
            trip = await self._survey(trip)
        return await _in_turn(partial(self._repair, None))

    async def one(self, trip: str) -> Rebuilt:
        if trip.isprintable():
            await self._survey(trip)
        if not (self._trips or self._damaged):
            raise UnknownTrip(trip)
        drawn = f"SELECT ARRAY(SELECT DISTINCT allotment FROM ({_DRAWS}) d WHERE trip = $1)"
        allotments = await self._pool.fetchval(drawn, trip)
        try:
            return await _in_turn(partial(self._repair, allotments, trusting=False))
        except _Miscounted:
            for (sharer,) in await self._pool.fetch(
                f"SELECT DISTINCT trip FROM ({_DRAWS}) d WHERE allotment = ANY ($1) AND trip <> $2",
                *(allotments, trip),
            ):
                await self._survey(sharer)
            return await _in_turn(partial(self._repair, allotments))

    async def _survey(self, trip: str) -> str | None:
        """Gives the trip that comes next."""
        with _sound(trip):
            ((differs, events, following),) = await _in_turn(
                partial(self._pool.fetch, "CALL wayhold.survey($1)", trip)
            )
        if differs:
            self._damaged.append(trip)
        self._trips += bool(events)
        self._events += events
        if self._progress:
            self._progress(self._trips)
        return None if following is None else str(following)

    async def _repair(self, allotments: list[str] | None, *, trusting: bool = True) -> Rebuilt:
        repairs: list[Repair] = []
        rows = 0
        async with self._pool.acquire() as db, db.transaction(isolation="read_committed"):
            # Two rebuilds would both correct capacity by the same difference.
            await db.execute("SELECT pg_advisory_xact_lock(hashtext('wayhold.rebuild'))")
            await db.execute("SET LOCAL idle_in_transaction_session_timeout = '1min'")
            for trip in self._damaged:
                with _sound(trip):
                    found = await _in_turn(partial(_replace, db, trip))
                rows += len(found)
                repairs += found[: LISTED - len(repairs)]
            async for (row,) in db.cursor(
                "SELECT wayhold.recount($1)", allotments, prefetch=LISTED
            ):
                if not trusting:
                    raise _Miscounted
                rows += 1
                repairs += [Repair.model_validate_json(row)][: LISTED - len(repairs)]
        return Rebuilt(trips=self._trips, events=self._events, rows=rows, repairs=tuple(repairs))


async def _replace(
    db: "asyncpg.pool.PoolConnectionProxy[asyncpg.Record]", trip: str
) -> list[Repair]:
    # In a savepoint, so that giving way to a command doesn't lose the trips before this one.
    async with db.transaction():
        return _REPAIRS.validate_json(await db.fetchval("SELECT wayhold.rebuild($1, true)", trip))


async def _in_turn(attempt: Callable[[], Awaitable[Result]]) -> Result:
    for _ in range(MAX_ATTEMPTS):
        try:
            return await attempt()
        except (asyncpg.LockNotAvailableError, asyncpg.DeadlockDetectedError):
            await asyncio.sleep(random.uniform(0, 0.2))
    raise LedgerBusy("another transaction keeps the rows locked, so nothing was rebuilt: try again")


@contextmanager
def _sound(trip: str) -> Iterator[None]:
    try:
        yield
    except asyncpg.PostgresError as error:
        if error.sqlstate != "WH003":
            raise
        raise BrokenChain(
            f"nothing was rebuilt, because of trip {trip}: {error}."
            " Run `wayhold audit verify`, and restore the events from a backup"
        ) from None
