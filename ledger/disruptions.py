"""The disruptions that have been reported, and the trips that they touch."""

import datetime as dt
from collections.abc import Iterable
from uuid import UUID

from wayhold.ledger.database import Pool
from wayhold.trips.disruptions import Disruption, Subject
from wayhold.trips.offers import Kind
from wayhold.trips.request import MAX_NIGHTS

_AS_JSON = "to_jsonb(d) - 'swept'"
_MAKE_DUE = f"""
    UPDATE wayhold.trips t SET due = least(due, updated)
    WHERE phase NOT IN ('completed', 'expired', 'cancelled') AND id IN (
        SELECT r.trip FROM changed JOIN wayhold.disruptions d USING (id)
        JOIN wayhold.reservations r ON r.date BETWEEN d.first_day - {MAX_NIGHTS} AND d.last_day
        WHERE r.wanted AND wayhold.hits(d, r.item))
    RETURNING t.id"""


class Disruptions:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def subjects(self, named: str, first: dt.date, last: dt.date) -> list[Subject]:
        """What has that name or offer id on those dates, in the catalogue or on any trip."""
        rows = await self._pool.fetch(
            f"""SELECT DISTINCT kind, name, city, to_city FROM (
                SELECT id, kind, name, city, to_city FROM wayhold.offers
                WHERE (first_day > $3 OR last_day < $2) IS NOT TRUE
                UNION ALL
                SELECT o.* FROM wayhold.reservations, jsonb_to_record(item->'offer')
                    AS o (id text, kind text, name text, city text, "to" text)
                WHERE wanted AND date BETWEEN $2::date - {MAX_NIGHTS} AND $3) offers
            WHERE id = $1 OR lower(btrim(name)) = lower($1) ORDER BY city, to_city, kind, name""",
            *(named.strip(), first, last),
        )
        spellings = (Subject(Kind(kind), *rest) for kind, *rest in rows)
        return list({subject.key: subject for subject in spellings}.values())

    async def report(
        self, subject: Subject, first: dt.date, last: dt.date, reason: str, actor: str
    ) -> Disruption:
        """The same report again gives the first."""
        return Disruption.model_validate_json(
            await self._pool.fetchval(
                f"""INSERT INTO wayhold.disruptions AS d
                    (kind, name, city, "to", first_day, last_day, reason, actor)
                VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
                ON CONFLICT (city, name, kind, coalesce("to", ''), first_day, last_day)
                    WHERE NOT lifted DO UPDATE SET swept = false
                RETURNING {_AS_JSON}""",
                *(*subject, first, last, reason, actor),
            )
        )

    async def lift(self, id: UUID, reason: str, actor: str) -> Disruption | None:
        found = await self._pool.fetchval(
            f"""WITH noted AS (
                INSERT INTO wayhold.decisions (actor, decision, reason)
                SELECT $3, format('lifted the disruption %s of %s', id, name), $2
                FROM wayhold.disruptions WHERE id = $1 AND NOT lifted)
            UPDATE wayhold.disruptions d SET lifted = true, swept = false WHERE id = $1
            RETURNING {_AS_JSON}""",
            *(id, reason, actor),
        )
        return None if found is None else Disruption.model_validate_json(found)

    async def in_force(
        self, first: dt.date, last: dt.date = dt.date.max, cities: Iterable[str] | None = None
    ) -> list[Disruption]:
        rows = await self._pool.fetch(
            f"""SELECT {_AS_JSON} FROM wayhold.disruptions d
            WHERE NOT lifted AND last_day >= $1 AND first_day <= $2
                AND ($3::text[] IS NULL OR city = ANY ($3))
            ORDER BY first_day, reported""",
            *(first, last, cities and list(cities)),
        )
        return [Disruption.model_validate_json(found) for (found,) in rows]

    async def make_due(self, id: UUID) -> list[str]:
        """The trips that have an item which it is about."""
        changed = "WITH changed (id) AS (SELECT $1::uuid)"
        return sorted(trip for (trip,) in await self._pool.fetch(changed + _MAKE_DUE, id))

    async def sweep(self) -> None:
        """Does that once more for each change, in case its reporter died or lost a race."""
        await self._pool.execute(
            """WITH changed AS (
                UPDATE wayhold.disruptions SET swept = true WHERE NOT swept RETURNING id)"""
            + _MAKE_DUE
        )
