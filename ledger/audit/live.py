"""Verifies the ledger in the database, at one moment, while trips run on."""

import hashlib
from pathlib import Path

import asyncpg
from pydantic_core import from_json

from wayhold.ledger.audit import projections, removals, stored
from wayhold.ledger.audit.findings import Findings, findings
from wayhold.ledger.audit.report import AuditReport, Flaw
from wayhold.ledger.audit.seals import Seal
from wayhold.ledger.audit.sharing import Sharing
from wayhold.ledger.audit.stored import Snapshot
from wayhold.ledger.audit.stream import Entry, Stream
from wayhold.ledger.database import Pool
from wayhold.ledger.replay.state import TripState
from wayhold.ledger.transactions import UnknownTrip


async def verify_ledger(
    pool: Pool, *, trip: str | None = None, seal: Seal | str | Path | None = None
) -> AuditReport:
    stored.of_trip(trip)
    with findings(seal, trip) as found:
        sharing = Sharing(found.scratch)
        async with stored.snapshot(pool) as db:
            replayed = await _verify_trips(db, found, sharing)
            for lost in (projections.orphans(db, trip), removals.in_feed(db, trip)):
                async for flaw in lost:
                    found.add(flaw)
            if trip is None and replayed:
                for flaws in (sharing.oversold(), await sharing.miscounted(db)):
                    for flaw in flaws:
                        found.add(flaw)
            else:
                needs = "the whole ledger" if trip else "every trip's events to be sound"
                found.not_checked.append(
                    f"Capacity shared with other trips was not checked: that takes {needs}."
                )
            if trip is None:
                await _verify_decisions(db, found)
        if trip is not None and not (found.flaws or found.seal or found.has("seen")):
            raise UnknownTrip(trip)
        return found.report()


async def _verify_trips(db: Snapshot, found: Findings, sharing: Sharing) -> bool:
    """Whether all of them could be replayed to the end."""
    stream: Stream | None = None
    replayed, now = True, await db.fetchval("SELECT clock_timestamp()")
    async for rows in stored.events(db, found.only):
        ended = []
        for row in rows:
            if stream is None or stream.trip != row[0]:
                ended += [stream] if stream else []
                stream = found.stream(row[0], now)
            if (body := stream.take(_entry(row))) and stream.state:
                sharing.note(stream.state, body)
        replayed &= await _close(db, found, ended)
    return await _close(db, found, [stream] if stream else []) and replayed


def _entry(row: asyncpg.Record) -> Entry:
    text = stored.as_hashed(row).encode()
    try:
        fields = from_json(text)
    except ValueError:
        # Postgres can hold deeper nesting and longer numbers than any event has.
        fields = {"trip": row[0], "seq": row[1], "type": row[4]}
    fields["hash"] = row[11]
    return Entry(fields, hashlib.sha256(text).digest())


async def _close(db: Snapshot, found: Findings, streams: list[Stream]) -> bool:
    states: list[TripState] = []
    cut = await removals.cut_tails(db, streams)
    for stream in streams:
        stream.flaw = stream.flaw or cut.get(stream.trip)
        found.close(stream)
        if stream.state and not stream.flaw:
            states.append(stream.state)
    if states:
        async for flaw in projections.compare(db, states):
            found.add(flaw)
    return len(states) == len(streams)


async def _verify_decisions(db: Snapshot, found: Findings) -> None:
    seal = found.seal
    if not (seal and seal.time):
        found.not_checked.append("Only a seal of the ledger covers operators' decisions.")
    elif await stored.decisions_digest(db, seal.decisions) != seal.decisions_digest:
        found.add(Flaw(why="wayhold.decisions has been changed since the seal"))
