"""Finds what needs an operator, and keeps the purchases that no trip accounts for."""

import datetime as dt
from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from wayhold.ledger import keys
from wayhold.ledger.controls import TRY_AGAIN
from wayhold.ledger.database import Pool
from wayhold.ledger.queries import Queries
from wayhold.ledger.standing import Standing
from wayhold.trips.attention import Case, Finding, Ruling, at_risk, case_id, note
from wayhold.trips.booking import Booking, Found
from wayhold.trips.money import AS_MINOR
from wayhold.trips.reservations import BOUGHT, Reservation, State

_NEVER = dt.datetime.max.replace(tzinfo=dt.UTC)
_TRIPS = """
    SELECT id, updated, NULL FROM wayhold.trips WHERE status = 'needs_attention'
    UNION ALL
    SELECT id, updated, 'unrepaired' FROM wayhold.trips
    WHERE status = 'needs_attention' AND spoilt AND phase = 'booked'
    UNION ALL
    SELECT id, updated, 'overdue' FROM wayhold.trips
    WHERE status <> 'needs_attention'
        AND due < now() - $1::interval AND updated < now() - $1::interval
    UNION ALL
    SELECT id, updated, 'unfinished' FROM wayhold.trips
    WHERE id IN (SELECT trip FROM wayhold.once_behind)
        AND (status IN ('held', 'failed') OR (undoing > 0 AND status IN ('cancelling', 'booked')
            AND phase <> 'cancelled'))
    UNION ALL
    SELECT id, updated, 'unreconciled' FROM wayhold.trips t
    WHERE $2 AND status IN ('held', 'confirming', 'cancelling') AND phase <> 'cancelled'
        AND EXISTS (SELECT FROM wayhold.reservations WHERE trip = t.id AND wayhold.is_bought(state))
"""


class Cases:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._queries = Queries(pool)

    async def open(self, overdue_by: dt.timedelta) -> list[Case]:
        """The nearest deadline first, and then the oldest."""
        cases = await self.strays()
        ((obstacle, since),) = await self._pool.fetch(
            "SELECT obstacle, first_tried FROM wayhold.reconciliation"
        )
        if obstacle:
            cases.append(
                Case(id=None, concern="unreconciled", trip=None, since=since, note=obstacle)
            )
        for trip, updated, concern in await self._pool.fetch(_TRIPS, overdue_by, bool(obstacle)):
            s = await self._queries.standing(trip)
            cases += [_whole(s, updated, concern)] if concern else _flagged(s, updated)
        return sorted(cases, key=lambda case: (case.deadline or _NEVER, case.since))

    async def known(
        self, supplier: str, ids: Sequence[UUID]
    ) -> dict[UUID, tuple[str, Reservation]]:
        """Those of the reservations that the ledger has, each with its trip."""
        rows = await self._pool.fetch(
            """SELECT id, trip, wayhold.reservation(r) FROM wayhold.reservations r
            WHERE id = ANY ($2) AND supplier = $1 AND supplier <> 'inventory'""",
            *(supplier, ids),
        )
        return {id: (trip, Reservation.model_validate_json(r)) for id, trip, r in rows}

    async def note_stray(self, supplier: str, booking: Booking) -> None:
        """One that has been cancelled at no cost needs nobody."""
        gone = booking.found == Found.CANCELLED and booking.refunded == booking.price
        await self._pool.execute(
            f"""INSERT INTO wayhold.strays AS s
                (supplier, key, reference, booking, resolved, stands, trip)
            VALUES ($1, $2, $3, $4, $5, $6, (
                SELECT id FROM wayhold.trips WHERE {keys.TAG} = $7 ORDER BY opened DESC LIMIT 1))
            ON CONFLICT (supplier, key, reference) DO UPDATE SET booking = excluded.booking,
                resolved = s.resolved OR excluded.resolved,
                stands = s.stands AND excluded.stands""",
            *(supplier, booking.key, booking.reference or ""),
            *(booking.model_dump_json(context=AS_MINOR), gone),
            *(booking.found != Found.CANCELLED, keys.tag_of(booking.key)),
        )

    async def strays(self) -> list[Case]:
        rows = await self._pool.fetch(
            "SELECT id, supplier, trip, found, booking FROM wayhold.strays WHERE NOT resolved"
        )
        return [
            Case(
                id=id,
                concern="stray",
                trip=trip,
                supplier=supplier,
                key=booking.key,
                reference=booking.reference,
                at_risk=booking.price,
                since=found,
            )
            for id, supplier, trip, found, text in rows
            for booking in [Booking.model_validate_json(text)]
        ]

    async def resolve_stray(self, id: UUID, ruling: Ruling, actor: str) -> None:
        await self._pool.execute(
            f"""WITH again AS (UPDATE wayhold.controls SET {TRY_AGAIN}), stray AS (
                UPDATE wayhold.strays SET resolved = true, stands = stands AND $5
                WHERE id = $1 AND NOT resolved RETURNING *)
            INSERT INTO wayhold.decisions (actor, decision, reason)
            SELECT $2, format('resolved the stray purchase %s %s at %s as %s',
                key, reference, supplier, $3::text), $4 FROM stray""",
            *(id, actor, f"{ruling.finding} {ruling.amount or ''}".strip(), ruling.reason),
            ruling.finding == Finding.ACCEPTED,
        )


def _flagged(s: Standing, updated: dt.datetime) -> Iterator[Case]:
    for r in s.everything:
        if r.progress.concern:
            yield Case(
                id=case_id(r),
                concern=r.progress.concern,
                trip=s.id,
                supplier=r.item.offer.supplier,
                name=r.item.offer.name,
                key=r.id,
                reference=r.progress.reference,
                at_risk=at_risk(r),
                since=r.progress.trouble.since if r.progress.trouble else updated,
                deadline=_next_deadline(s),
                note=note(r),
            )


def _whole(s: Standing, updated: dt.datetime, concern: Any) -> Case:
    bought = s.sum(r.item.price for r in s.everything if r.state in BOUGHT)
    return Case(
        id=None,
        concern=concern,
        trip=s.id,
        at_risk=bought,
        since=updated,
        deadline=_next_deadline(s),
        note=s.setback.reason if s.setback and concern == "unrepaired" else None,
    )


def _next_deadline(s: Standing) -> dt.datetime | None:
    marks = [s.deadline]
    for r in s.everything:
        if r.state in BOUGHT:
            marks += [s.free_until(r), s.starts(r)]
        elif r.state == State.HELD and r.wanted and r.progress.trouble:
            marks.append(r.progress.expires)
    return min((mark for mark in marks if mark and mark > s.now), default=None)
