"""When trips are next due, so that none depends on a timer that Temporal could lose."""

import datetime as dt
from uuid import UUID

from wayhold.ledger.database import Pool

BARRED_POLL = dt.timedelta(minutes=1)
"""Lifting a bar wakes the trips behind it. This is in case the call is lost."""


class Schedule:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._edition: UUID | None = None

    async def put_off(self, trip: str, seq: int, until: dt.datetime | None) -> None:
        """Unless there has been an event after `seq`. None is for good."""
        await self._pool.execute(
            "UPDATE wayhold.trips SET due = $3 WHERE id = $1 AND seq = $2", trip, seq, until
        )

    async def stalled(self, quiet_for: dt.timedelta) -> list[str]:
        """Trips that have been due, with no event, for that long."""
        return await self._trips(
            "due < now() - $1::interval AND updated < now() - $1::interval ORDER BY due", quiet_for
        )

    async def unbarred(self) -> list[str]:
        """Trips that may have been waiting for spending to be allowed, or for leave to expire."""
        return await self._trips(
            """(status IN ('confirming', 'cancelling', 'needs_attention', 'booked')
                AND (phase = 'confirming' OR undoing > 0))
            OR (phase IN ('held', 'failed') AND due <= now() + $1::interval)
            ORDER BY waiting_since""",
            BARRED_POLL,
        )

    async def note_imports(self) -> None:
        """Makes due each trip that holds an offer which has changed. Looks once for each import."""
        edition = await self._pool.fetchval("SELECT edition FROM wayhold.catalogue")
        if edition != self._edition:
            await self._pool.execute(
                """UPDATE wayhold.trips t SET due = least(due, updated)
                WHERE status IN ('held', 'confirming', 'needs_attention') AND EXISTS (
                    SELECT FROM wayhold.reservations r
                    WHERE trip = t.id AND wayhold.is_outdated(r))"""
            )
            self._edition = edition

    async def _trips(self, where: str, *values: object) -> list[str]:
        rows = await self._pool.fetch(f"SELECT id FROM wayhold.trips WHERE {where}", *values)
        return [id for (id,) in rows]
