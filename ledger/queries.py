"""Reads of the ledger. Each is one statement, so it sees one moment."""

import datetime as dt
from collections.abc import AsyncIterator, Sequence
from uuid import UUID

import asyncpg

from wayhold.ledger.database import Pool
from wayhold.ledger.events import Event
from wayhold.ledger.standing import Standing
from wayhold.ledger.transactions import UnknownTrip
from wayhold.ledger.words import Words
from wayhold.trips.bargain import Goals
from wayhold.trips.reservations import Reservation
from wayhold.trips.travellers import Party
from wayhold.trips.trip import Status, Summary
from wayhold.trips.value import Value

PAGE = 500


class Head(Value):
    """The least that tells whether a trip has moved."""

    status: Status
    round: int
    seq: int
    moving: bool
    """It will reach an outcome with nobody's help."""
    resting: bool
    """Its workflow has looked at it, and is waiting for a set time."""


class Queries:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def head(self, trip: str) -> Head:
        columns = ", ".join(Head.model_fields)
        row = await self._one(f"SELECT {columns} FROM wayhold.heads WHERE id = $1", trip)
        return Head.model_validate(dict(row))

    async def standing(self, trip: str) -> Standing:
        row = await self._one("SELECT standing FROM wayhold.standings WHERE id = $1", trip)
        return Standing.model_validate_json(row[0])

    async def reservation(self, trip: str, id: UUID) -> Reservation:
        found = await self._pool.fetchval(
            "SELECT wayhold.reservation(r) FROM wayhold.reservations r WHERE (trip, id) = ($1, $2)",
            *(trip, id),
        )
        return Reservation.model_validate_json(found)

    async def party(self, trip: str) -> Party | None:
        """The travellers' details as the latest approval gave them, unless they are erased."""
        content = await self._pool.fetchval(
            """SELECT content FROM wayhold.private JOIN wayhold.events USING (trip, seq)
            WHERE trip = $1 AND type = 'trip_approved' ORDER BY seq DESC LIMIT 1""",
            trip,
        )
        return None if content is None else Party.model_validate_json(content)

    async def words(self, trip: str, key: str) -> tuple[int, Words | None] | None:
        """The seq of the request or turn with that key, and its words unless they are erased."""
        row = await self._pool.fetchrow(
            """SELECT seq, content FROM wayhold.events LEFT JOIN wayhold.private USING (trip, seq)
            WHERE trip = $1 AND key = $2""",
            *(trip, key),
        )
        return None if row is None else (row[0], row[1] and Words.model_validate_json(row[1]))

    async def is_approved(self, trip: str, version: int) -> bool:
        """Whether that version had an approval, and was not part of a change that was dropped."""
        approved: bool = await self._pool.fetchval(
            """SELECT bool_or(type = 'trip_approved' AND version = $2) AND NOT bool_or(
                type = 'change_dropped' AND version >= $2 AND (payload->>'back_to')::integer < $2)
            FROM wayhold.events WHERE trip = $1""",
            *(trip, version),
        )
        return approved

    async def latest_goals(self, trip: str) -> Goals | None:
        """Those of the trip's present version."""
        recorded = await self._pool.fetchval(
            """SELECT (wayhold.event(trip, planned)).payload->'goals'
            FROM wayhold.versions JOIN wayhold.trips USING (version) WHERE trip = $1 AND id = $1""",
            trip,
        )
        return None if recorded is None else Goals.model_validate_json(recorded)

    async def goals(self, trip: str, round: int) -> Goals | None:
        """What the Coordinator recorded in that round."""
        recorded = await self._pool.fetchval(
            "SELECT payload->'goals' FROM wayhold.events WHERE trip = $1 AND key = $2",
            trip,
            f"round-{round}/goals",
        )
        return None if recorded is None else Goals.model_validate_json(recorded)

    async def taken_by_others(
        self,
        trip: str,
        allotments: Sequence[str],
        first: dt.date,
        last: dt.date,
        *,
        settled_only: bool = False,
    ) -> dict[tuple[str, dt.date], int]:
        """Units by allotment and date. What the trip has itself is still open to it.

        `settled_only` also leaves out what trips that are still planning may yet give back.
        """
        rows = await self._pool.fetch(
            """
            SELECT allotment, date, sum(units)::integer FROM (
                SELECT allotment, date, units FROM wayhold.uptake
                UNION ALL
                SELECT allotment, date, -units FROM (
                    SELECT array_agg(r) FROM wayhold.reservations r
                    WHERE trip = ANY ($1::text || ARRAY(
                            SELECT id FROM wayhold.trips WHERE $5 AND status = 'planning'))
                        AND allotment = ANY ($2) AND (state = 'reserved' OR trip = $1)
                    GROUP BY trip, counted) trips (reservations), wayhold.shares(reservations)
            ) shares
            WHERE allotment = ANY ($2) AND date BETWEEN $3 AND $4 GROUP BY allotment, date
            """,
            *(trip, allotments, first, last, settled_only),
        )
        return {(allotment, date): units for allotment, date, units in rows}

    async def history(self, trip: str, after: int = 0) -> AsyncIterator[Event]:
        """The events after that seq, oldest first."""
        last = (await self.head(trip)).seq
        for start in range(max(after, 0), last, PAGE):
            rows = await self._pool.fetch(
                """
                SELECT wayhold.envelope(e) || jsonb_build_object('hash', encode(hash, 'hex'))
                FROM wayhold.events e WHERE trip = $1 AND seq > $2 ORDER BY seq LIMIT $3
                """,
                *(trip, start, PAGE),
            )
            for (event,) in rows:
                yield Event.model_validate_json(event)

    async def trips(self, status: Status | None = None) -> AsyncIterator[Summary]:
        """Newest first."""
        before = (dt.datetime.max.replace(tzinfo=dt.UTC), "")
        while rows := await self._pool.fetch(
            """
            SELECT t.opened, t.id, json_build_object(
                'id', t.id, 'version', t.version, 'status', t.status, 'opened', t.opened,
                'request', e.payload->'request',
                'total', wayhold.money(t.outlay - t.fees, v.currency))
            FROM wayhold.trips t
            JOIN wayhold.versions v ON (v.trip, v.version) = (t.id, t.version)
            JOIN wayhold.events e ON (e.trip, e.seq) = (t.id, v.asked)
            WHERE (t.opened, t.id) < ($1, $2) AND ($3::text IS NULL OR t.status = $3)
            ORDER BY t.opened DESC, t.id DESC LIMIT $4
            """,
            *(*before, status, PAGE),
        ):
            for opened, id, summary in rows:
                before = (opened, id)
                yield Summary.model_validate_json(summary)

    async def unfinished(self) -> list[str]:
        """The trips that have failed, lack a repair or are on their way somewhere. Oldest first."""
        rows = await self._pool.fetch(
            """SELECT id FROM wayhold.trips
            WHERE status IN ('failed', 'planning', 'confirming', 'cancelling')
                OR (status = 'needs_attention' AND (spoilt OR phase = 'failed'))
            ORDER BY opened, id"""
        )
        return [id for (id,) in rows]

    async def _one(self, query: str, trip: str) -> asyncpg.Record:
        # Postgres would reject a NUL or a stray byte with an error of its own.
        row = await self._pool.fetchrow(query, trip) if trip.isprintable() else None
        if row is None:
            raise UnknownTrip(trip)
        return row
