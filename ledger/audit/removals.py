"""Events that are gone with no break in a chain, and that another table still tells of."""

from collections.abc import AsyncIterator, Sequence

from wayhold.ledger.audit.report import Flaw
from wayhold.ledger.audit.stored import Snapshot, of_trip, pages
from wayhold.ledger.audit.stream import Stream


async def cut_tails(db: Snapshot, streams: Sequence[Stream]) -> dict[str, Flaw]:
    """A row whose hash is still an event's has only a wrong seq."""
    read = {stream.trip: stream.hashes for stream in streams}
    query = "SELECT id, seq, hash FROM wayhold.trips WHERE id = ANY ($1)"
    return {
        id: _gone(id, len(read[id]) + 1, seq, "trips")
        for id, seq, hash in await db.fetch(query, list(read))
        if seq > len(read[id]) and hash not in read[id]
    }


async def in_feed(db: Snapshot, trip: str | None) -> AsyncIterator[Flaw]:
    where, args = of_trip(trip)
    query = f"""SELECT trip, min(seq), max(seq) FROM wayhold.feed f WHERE {where}
        AND NOT EXISTS (SELECT FROM wayhold.events e WHERE (e.trip, e.seq) = (f.trip, f.seq))
        GROUP BY trip ORDER BY trip"""
    async for rows in pages(db, query, *args):
        for id, first, last in rows:
            yield _gone(id, first, last, "feed")
    if trip is None and (
        gap := await db.fetchval(
            """SELECT min(due) FROM (SELECT position, row_number() OVER (ORDER BY position) AS due
                FROM wayhold.feed) places WHERE position <> due"""
        )
    ):
        yield Flaw(why=f"position {gap} has been removed from wayhold.feed")


def _gone(trip: str, first: int, last: int, table: str) -> Flaw:
    why = f"the events from {first} on are gone: wayhold.{table} has the trip up to event {last}"
    return Flaw(trip=trip, seq=first, why=why)
