"""A trip's notepad of outside suppliers' offers. The ledger checks reservations against it."""

import datetime as dt
from collections.abc import Sequence

from pydantic_core import to_json

from wayhold.ledger.database import Pool
from wayhold.trips.money import AS_MINOR
from wayhold.trips.offers import Offer
from wayhold.trips.value import Value


class Noted(Value):
    """One supplier's part."""

    supplier: str
    time: dt.datetime
    answered: bool
    """False where the latest search failed. The offers are then those of an earlier one like it."""
    offers: tuple[Offer, ...]


class Notes:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def read(self, trip: str) -> list[Noted]:
        rows = await self._pool.fetch(
            """SELECT json_build_object('supplier', supplier, 'time', time, 'answered', answered,
                'offers', ARRAY(SELECT offer FROM wayhold.notes n
                    WHERE (n.trip, n.supplier) = (s.trip, s.supplier) ORDER BY id))
            FROM wayhold.searches s WHERE trip = $1 ORDER BY supplier""",
            trip,
        )
        return [Noted.model_validate_json(noted) for (noted,) in rows]

    async def fresh(
        self, trip: str, query: Value, answered: dt.datetime, silent: dt.datetime
    ) -> set[str]:
        """The suppliers that were asked this, and answered or didn't, since those times."""
        rows = await self._pool.fetch(
            """SELECT supplier FROM wayhold.searches WHERE trip = $1 AND query = $2::jsonb
                AND time > CASE WHEN answered THEN $3::timestamptz ELSE $4 END""",
            *(trip, query.model_dump_json(), answered, silent),
        )
        return {supplier for (supplier,) in rows}

    async def write(
        self, trip: str, supplier: str, query: Value, offers: Sequence[Offer] | None
    ) -> None:
        """None records that the supplier didn't answer."""
        async with self._pool.acquire() as connection, connection.transaction():
            await connection.execute(
                """WITH outdated AS (
                    DELETE FROM wayhold.notes n USING wayhold.searches s
                    WHERE (n.trip, n.supplier, s.trip, s.supplier) = ($1, $2, $1, $2)
                        AND s.query <> $3::jsonb)
                INSERT INTO wayhold.searches VALUES ($1, $2, now(), $3, $4)
                ON CONFLICT (trip, supplier) DO UPDATE
                SET time = now(), query = $3, answered = $4""",
                *(trip, supplier, query.model_dump_json(), offers is not None),
            )
            if offers is None:
                return
            await connection.execute(
                "DELETE FROM wayhold.notes WHERE trip = $1 AND supplier = $2", trip, supplier
            )
            await connection.execute(
                """INSERT INTO wayhold.notes SELECT $1, offer->>'id', $2, offer
                FROM jsonb_array_elements($3::jsonb) offer""",
                *(trip, supplier, to_json(offers, context=AS_MINOR).decode()),
            )

    async def discard(self, older_than: dt.timedelta) -> None:
        """Of trips that are booked or have ended. A change to one searches afresh."""
        await self._pool.execute(
            """WITH old AS (
                DELETE FROM wayhold.searches s WHERE time < now() - $1::interval AND NOT EXISTS (
                    SELECT FROM wayhold.trips
                    WHERE id = s.trip AND phase IN ('planning', 'held', 'confirming', 'failed'))
                RETURNING trip, supplier)
            DELETE FROM wayhold.notes n USING old
            WHERE (n.trip, n.supplier) = (old.trip, old.supplier)""",
            older_than,
        )
