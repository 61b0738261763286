"""Reads the events table for an auditor, with none of Wayhold's own functions or views."""

import asyncio
import datetime as dt
import hashlib
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import TypeAlias

import asyncpg
from pydantic_core import to_json

from wayhold.ledger.audit.seals import MARK, Digest, Seal, TripHead
from wayhold.ledger.database import Pool
from wayhold.ledger.transactions import UnknownTrip

Snapshot: TypeAlias = "asyncpg.pool.PoolConnectionProxy[asyncpg.Record]"

PAGE = 500
WRITERS_SECONDS = 60
_NEVER = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
# Without the condition, a year BC would be written just like its twin.
_TIME = """CASE WHEN time >= 'epoch'
    THEN to_char(time AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"') END"""
_EVENTS = f"""
    SELECT trip, seq, key, {_TIME}, type, actor, cause, schema, payload, version,
        encode(previous, 'hex'), encode(hash, 'hex')"""
_WRITERS = """
    SELECT virtualtransaction FROM pg_locks
    WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND relation IN ('wayhold.events'::regclass, 'wayhold.decisions'::regclass)
        AND mode = 'RowExclusiveLock'"""


@asynccontextmanager
async def snapshot(pool: Pool) -> AsyncIterator[Snapshot]:
    """It takes no part in SERIALIZABLE's conflicts, so trips run on as if it weren't there."""
    async with pool.acquire() as db, db.transaction(isolation="repeatable_read", readonly=True):
        # A function of the same name in another schema must not stand in for one of Postgres's.
        await db.execute("SET LOCAL search_path = pg_catalog; SET LOCAL jit = off")
        yield db


def of_trip(trip: str | None, column: str = "trip") -> tuple[str, tuple[str, ...]]:
    """A condition and its arguments. With None it holds for every trip."""
    if trip is not None and not trip.isprintable():
        raise UnknownTrip(trip)
    return ("true", ()) if trip is None else (f"{column} = $1", (trip,))


async def pages(db: Snapshot, query: str, *args: object) -> AsyncIterator[list[asyncpg.Record]]:
    cursor = await db.cursor(query, *args)
    while rows := await cursor.fetch(PAGE):
        yield rows


def events(db: Snapshot, trip: str | None, more: str = "") -> AsyncIterator[list[asyncpg.Record]]:
    where, args = of_trip(trip)
    query = f"{_EVENTS}{more} FROM wayhold.events e WHERE {where} ORDER BY trip, seq"
    return pages(db, query, *args)


def as_hashed(row: asyncpg.Record) -> str:
    """A `jsonb` column comes as the very text that is hashed."""
    trip, seq, key, when, type, actor, cause, schema, payload, version, previous = row[:11]
    key, when, trip, type, actor, previous = (
        to_json(text).decode() for text in (key, when, trip, type, actor, previous)
    )
    return (
        f'{{"key": {key}, "seq": {seq}, "time": {when}, "trip": {trip}, "type": {type},'
        f' "actor": {actor}, "cause": {cause}, "schema": {schema}, "payload": {payload},'
        f' "version": {version}, "previous": {previous}}}'
    )


async def export(pool: Pool, trip: str | None) -> AsyncGenerator[str, None]:
    where, args = of_trip(trip)
    async with snapshot(pool) as db:
        lines = await db.fetchval(f"SELECT count(*) FROM wayhold.events WHERE {where}", *args)
        if trip is not None and not lines:
            raise UnknownTrip(trip)
        line = last = 0
        # So that the export of a trip that has lost its last events fails, as the ledger does.
        latest = """greatest((SELECT max(seq) FROM wayhold.events WHERE trip = e.trip),
            (SELECT seq FROM wayhold.trips WHERE id = e.trip),
            (SELECT max(seq) FROM wayhold.feed WHERE trip = e.trip))"""
        async for rows in events(db, trip, f", CASE WHEN seq = 1 THEN {latest} END"):
            for row in rows:
                line, last = line + 1, row[12] or last
                place = f'{{"line": {line}, "lines": {lines}, "last": {last}}}'
                yield f'{as_hashed(row)[:-1]}, "hash": "{row[11]}", "export": {place}}}'


async def seal_trip(pool: Pool, trip: str) -> Seal:
    where, args = of_trip(trip)
    query = f"SELECT seq, hash FROM wayhold.events WHERE {where} ORDER BY seq DESC LIMIT 1"
    if not (head := await pool.fetchrow(query, *args)):
        raise UnknownTrip(trip)
    return Seal(trip=trip, events=head[0], digest=head[1].hex())


async def seal_ledger(pool: Pool) -> Seal:
    """A writer has its lock before its event has a time, so after the wait none can be older."""
    ((until, decided, is_standby),) = await pool.fetch(
        """SELECT (SELECT max(time) FROM wayhold.events WHERE time <= statement_timestamp()),
            (SELECT coalesce(max(number), 0) FROM wayhold.decisions), pg_is_in_recovery()"""
    )
    if is_standby:
        raise ConnectionError("a standby can't tell what is yet to commit: seal on the primary")
    await _outwait_writers(pool)
    until, digest = until or _NEVER, Digest()
    async with snapshot(pool) as db:
        async for rows in pages(
            db,
            """SELECT seq, encode(hash, 'hex') FROM wayhold.events JOIN (
                SELECT trip, max(seq) AS seq FROM wayhold.events WHERE time <= $1 GROUP BY trip
            ) heads USING (trip, seq) ORDER BY trip COLLATE "C" """,
            until,
        ):
            for seq, hash in rows:
                digest.add(seq, hash)
        return Seal(
            time=until,
            events=digest.events,
            digest=str(digest),
            decisions=decided,
            decisions_digest=await decisions_digest(db, decided),
        )


async def _outwait_writers(pool: Pool) -> None:
    deadline = time.monotonic() + WRITERS_SECONDS
    writers = set(map(tuple, await pool.fetch(_WRITERS)))
    while writers:
        if time.monotonic() > deadline:
            raise TimeoutError(
                f"a transaction has been writing to the ledger for {WRITERS_SECONDS} s:"
                " seal it once that has ended"
            )
        await asyncio.sleep(0.01)
        writers &= set(map(tuple, await pool.fetch(_WRITERS)))


async def decisions_digest(db: Snapshot, last: int) -> str:
    digest = hashlib.sha256()
    query = f"""SELECT number, {_TIME}, actor, decision, reason
        FROM wayhold.decisions WHERE number <= $1 ORDER BY number"""
    async for rows in pages(db, query, last):
        for row in rows:
            digest.update(to_json(tuple(row)) + b"\n")
    return digest.hexdigest()[:32]


async def heads(pool: Pool, seal: Seal) -> AsyncGenerator[TripHead, None]:
    where, args = ("time <= $1", (seal.time,)) if seal.time else ("trip = $1 AND seq <= $2", ())
    query = f"""SELECT trip, max(seq) AS seq,
            encode((array_agg(hash ORDER BY seq DESC))[1], 'hex') AS hash,
            encode(string_agg(substr(hash, 1, {MARK}), '' ORDER BY seq), 'hex') AS marks
        FROM wayhold.events WHERE {where} GROUP BY trip ORDER BY trip"""
    async with snapshot(pool) as db:
        async for rows in pages(db, query, *(args or (seal.trip, seal.events))):
            for row in rows:
                yield TripHead(**row)
