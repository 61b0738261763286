"""Finds what needs an operator, and keeps the purchases that no trip accounts for."""

import datetime as dt
from collections.abc import Iterator, Sequence
from uuid import UUID

from wayhold.ledger.database import Pool
from wayhold.ledger.queries import Queries
from wayhold.ledger.standing import Standing
from wayhold.trips.attention import Case, Ruling, at_risk
from wayhold.trips.booking import Booking, Found
from wayhold.trips.money import AS_MINOR
from wayhold.trips.reservations import BOUGHT, Reservation, State

_NEVER = dt.datetime.max.replace(tzinfo=dt.UTC)


class Cases:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._queries = Queries(pool)

    async def open(self, overdue_by: dt.timedelta) -> list[Case]:
        """The nearest deadline first, and then the oldest."""
        cases = await self.strays()
        for trip, updated, overdue in await self._pool.fetch(
            """SELECT id, updated, status <> 'needs_attention' FROM wayhold.trips
            WHERE status = 'needs_attention'
                OR (due < now() - $1::interval AND updated < now() - $1::interval)""",
            overdue_by,
        ):
            s = await self._queries.standing(trip)
            cases += [_overdue(s, updated)] if overdue else _flagged(s, updated)
        return sorted(cases, key=lambda case: (case.deadline or _NEVER, case.since))

    async def flagged_trip(self, reservation: UUID) -> str | None:
        trip: str | None = await self._pool.fetchval(
            """SELECT trip FROM wayhold.reservations
            WHERE id = $1 AND progress->>'concern' IS NOT NULL""",
            reservation,
        )
        return trip

    async def known(
        self, supplier: str, keys: Sequence[UUID]
    ) -> dict[UUID, tuple[str, Reservation]]:
        """Those of the keys that the ledger has, each with its trip."""
        rows = await self._pool.fetch(
            """SELECT id, trip, wayhold.reservation(r) FROM wayhold.reservations r
            WHERE id = ANY ($2) AND supplier = $1 AND supplier <> 'inventory'""",
            *(supplier, keys),
        )
        return {id: (trip, Reservation.model_validate_json(r)) for id, trip, r in rows}

    async def note_stray(self, supplier: str, booking: Booking) -> None:
        """One that has been cancelled at no cost needs nobody."""
        gone = booking.found == Found.CANCELLED and booking.refunded == booking.price
        await self._pool.execute(
            """INSERT INTO wayhold.strays AS s (supplier, key, reference, booking, resolved)
            VALUES ($1, $2, $3, $4, $5) ON CONFLICT (supplier, key, reference)
            DO UPDATE SET booking = excluded.booking, resolved = s.resolved OR excluded.resolved""",
            *(supplier, booking.key, booking.reference or ""),
            *(booking.model_dump_json(context=AS_MINOR), gone),
        )

    async def strays(self) -> list[Case]:
        rows = await self._pool.fetch(
            "SELECT id, supplier, found, booking FROM wayhold.strays WHERE NOT resolved"
        )
        return [
            Case(
                id=id,
                concern="stray",
                trip=None,
                supplier=supplier,
                key=booking.key,
                reference=booking.reference,
                at_risk=booking.price,
                since=found,
            )
            for id, supplier, found, text in rows
            for booking in [Booking.model_validate_json(text)]
        ]

    async def resolve_stray(self, id: UUID, ruling: Ruling, actor: str) -> None:
        await self._pool.execute(
            """WITH stray AS (
                UPDATE wayhold.strays SET resolved = true WHERE id = $1 AND NOT resolved
                RETURNING *)
            INSERT INTO wayhold.decisions (actor, decision, reason)
            SELECT $2, format('resolved the stray purchase %s %s at %s as %s',
                key, reference, supplier, $3::text), $4 FROM stray""",
            *(id, actor, f"{ruling.finding} {ruling.amount or ''}".strip(), ruling.reason),
        )


def _flagged(s: Standing, updated: dt.datetime) -> Iterator[Case]:
    for r in s.everything:
        if r.progress.concern:
            yield Case(
                id=r.id,
                concern=r.progress.concern,
                trip=s.id,
                supplier=r.item.offer.supplier,
                name=r.item.offer.name,
                key=r.id,
                reference=r.progress.reference,
                at_risk=at_risk(r),
                since=r.progress.trouble.since if r.progress.trouble else updated,
                deadline=_next_deadline(s),
            )


def _overdue(s: Standing, updated: dt.datetime) -> Case:
    bought = s.sum(r.item.price for r in s.everything if r.state in BOUGHT)
    return Case(
        id=None,
        concern="overdue",
        trip=s.id,
        at_risk=bought,
        since=updated,
        deadline=_next_deadline(s),
    )


def _next_deadline(s: Standing) -> dt.datetime | None:
    marks = [s.deadline]
    for r in s.everything:
        if r.state in BOUGHT:
            marks += [s.free_until(r), s.begins(r)]
        elif r.state == State.HELD and r.wanted and r.progress.trouble:
            marks.append(r.progress.expires)
    return min((mark for mark in marks if mark and mark > s.now), default=None)
