"""Reads of the ledger. Each is one statement, so it sees one moment."""

import datetime as dt
from collections.abc import AsyncIterator, Sequence
from typing import Annotated, Any

import asyncpg
from pydantic import Field

from wayhold.ledger.database import Pool
from wayhold.ledger.events import Event, Outcome, TripFailed, TripHeld, TripInfeasible, TripOpened
from wayhold.ledger.transactions import UnknownTrip
from wayhold.ledger.words import Words
from wayhold.trips.bargain import Goals
from wayhold.trips.itinerary import as_they_happen
from wayhold.trips.money import Money
from wayhold.trips.offers import Kind
from wayhold.trips.places import City
from wayhold.trips.reservations import Reservation
from wayhold.trips.trip import Day, Status, Summary, Trip, TripItem
from wayhold.trips.value import Value

PAGE = 500


class Head(Value):
    """The least that tells whether a trip has moved."""

    status: Status
    round: int
    seq: int


class Standing(Value):
    """One version of a trip, as it stands."""

    id: str
    version: int
    status: Status
    round: int
    opened: dt.datetime
    asked: TripOpened
    words: Words | None
    """None once erased."""
    cities: tuple[City, ...]
    reservations: tuple[Reservation, ...]
    outcome: Annotated[Outcome, Field(discriminator="type")] | None

    def as_trip(self) -> Trip:
        request = self.asked.request
        order = as_they_happen([each.item for each in self.reservations])
        made = sorted(self.reservations, key=lambda each: order(each.item))
        breakdown = {
            kind: Money.sum(
                (each.item.price for each in made if each.item.offer.kind == kind),
                request.trip_currency,
            )
            for kind in Kind
        }
        days = tuple(
            Day(date=date, items=tuple(TripItem.of(r) for r in made if r.item.date == date))
            for date in request.dates
        )
        ending: dict[str, Any] = {"days": days}
        match self.outcome:
            case TripHeld(proven=proven, preferences=preferences):
                ending |= {"proven": proven, "preferences": preferences}
            case TripInfeasible(why_not=why_not):
                ending = {"days": (), "why_not": why_not}
            case TripFailed(reason=reason):
                ending = {"days": (), "failure": reason}
        return Trip(
            id=self.id,
            version=self.version,
            status=self.status,
            opened=self.opened,
            request=request,
            objective=self.asked.objective,
            rounds=self.round,
            total=Money.sum(breakdown.values(), request.trip_currency),
            breakdown=breakdown,
            cities=self.cities,
            unmet=self.words.unmet if self.words else (),
            **ending,
        )


class Queries:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def head(self, trip: str) -> Head:
        row = await self._one("SELECT status, round, seq FROM wayhold.trips WHERE id = $1", trip)
        return Head.model_validate(dict(row))

    async def standing(self, trip: str) -> Standing:
        row = await self._one(
            """
            SELECT json_build_object(
                'id', t.id, 'version', t.version, 'status', t.status, 'round', t.round,
                'opened', t.opened, 'asked', asked.payload, 'words', private.content::json,
                'cities', coalesce(planned.payload->'goals'->'cities', '[]'),
                'outcome', settled.payload || jsonb_build_object('type', settled.type),
                'reservations', ARRAY(
                    SELECT json_build_object('id', h.id, 'item', h.item, 'state', h.state)
                    FROM wayhold.holdings h WHERE (h.trip, h.version) = (v.trip, v.version)))
            FROM wayhold.trips t
            JOIN wayhold.versions v ON (v.trip, v.version) = (t.id, t.version)
            JOIN wayhold.events asked ON (asked.trip, asked.seq) = (t.id, v.asked)
            LEFT JOIN wayhold.private ON (private.trip, private.seq) = (t.id, v.asked)
            LEFT JOIN wayhold.events planned ON (planned.trip, planned.seq) = (t.id, v.planned)
            LEFT JOIN wayhold.events settled ON (settled.trip, settled.seq) = (t.id, v.settled)
            WHERE t.id = $1
            """,
            trip,
        )
        return Standing.model_validate_json(row[0])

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
            SELECT allotment, date, sum(units) FROM (
                SELECT allotment, date, units FROM wayhold.uptake
                UNION ALL
                SELECT allotment, night, -units
                FROM wayhold.reservations, wayhold.dates(date, nights) night
                WHERE trip = ANY ($1::text || ARRAY(
                        SELECT id FROM wayhold.trips WHERE $5 AND status = 'planning'))
                    AND (state = 'reserved' OR (trip = $1 AND wayhold.is_live(state)))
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
                'request', e.payload->'request', 'total', wayhold.money(v.outlay, v.currency))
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

    async def stalled(self, quiet_for: dt.timedelta) -> list[str]:
        """Trips with work to do, and no event for that long."""
        rows = await self._pool.fetch(
            """SELECT id FROM wayhold.trips
            WHERE status = 'planning' AND updated < now() - $1::interval ORDER BY opened""",
            quiet_for,
        )
        return [id for (id,) in rows]

    async def _one(self, query: str, trip: str) -> asyncpg.Record:
        # Postgres would reject a NUL or a stray byte with an error of its own.
        row = await self._pool.fetchrow(query, trip) if trip.isprintable() else None
        if row is None:
            raise UnknownTrip(trip)
        return row
