"""Each movement of money, worked out from the events."""

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from uuid import UUID

import asyncpg

from wayhold.ledger.database import Pool
from wayhold.ledger.records.answers import Movement
from wayhold.trips.money import Money, decimals
from wayhold.trips.reservations import PAID

TRIPS = 100
EVER = (dt.datetime.min.replace(tzinfo=dt.UTC), dt.datetime.max.replace(tzinfo=dt.UTC))
Place = tuple[dt.datetime, str]

# Only the figures are fetched: whole events would take ten times as long to read.
_FIGURES = """
    SELECT e.trip, e.seq, e.version, e.type, e.time, e.actor, (p->>'reservation')::uuid AS id,
        p->>'name' AS name, p->>'state' AS state, p->>'call' AS call,
        wayhold.price(p->'item') AS price, p->'item'->'offer'->>'supplier' AS supplier,
        p->'item'->'offer'->'price'->>'currency' AS currency,
        coalesce(p->'progress'->>'purchase', p->'progress'->>'reference') AS reference,
        coalesce((p->'progress'->'fee'->>'minor')::bigint, 0) AS fee,
        coalesce((p->'progress'->'refunded'->>'minor')::bigint, 0) AS refunded,
        (p->'said'->'price'->>'minor')::bigint AS said, p->'said'->'price'->>'currency' AS said_in
    FROM unnest($1::text[]) WITH ORDINALITY t (trip, place), LATERAL (
        SELECT * FROM wayhold.events WHERE trip = t.trip AND time <= $2 AND type IN (
            'day_reserved', 'trip_approved', 'supplier_called', 'supplier_answered',
            'operator_resolved')
        ORDER BY seq) e,
    LATERAL (
        SELECT made || jsonb_build_object('reservation', made->'id')
        FROM jsonb_array_elements(payload->'reservations') made WHERE type = 'day_reserved'
        UNION ALL
        SELECT payload || '{}' WHERE type <> 'day_reserved'  -- Unpacked once for all fields.
    ) parts (p)
    ORDER BY place, seq"""


@dataclass(slots=True)
class _Account:
    """One reservation's money, in minor units."""

    supplier: str
    currency: str
    price: int
    agreed: int
    """The price before it was bought."""
    approver: str | None = None
    stated: Counter[str] = field(default_factory=Counter)

    def balances(self, fee: int, refunded: int) -> dict[str, int]:
        return {
            "purchase": min(self.price, self.agreed),
            "overcharge": max(self.price - self.agreed, 0),
            "fee": fee,
            "offset": -min(fee, max(self.price - refunded, 0)),
            "refund": -refunded,
        }


class Spending:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def trips(
        self, after: Place | None, first: dt.datetime, last: dt.datetime
    ) -> list[Place]:
        """The next of those that may have moved money between the two, oldest first."""
        rows = await self._pool.fetch(
            """SELECT opened, id FROM wayhold.trips t
            WHERE (opened, id) > ($1, $2) AND updated >= $3 AND opened <= $4 AND (
                SELECT true FROM wayhold.reservations
                WHERE trip = t.id AND state = ANY ($5) LIMIT 1)
            ORDER BY opened, id LIMIT $6""",
            *(*(after or (EVER[0], "")), first, last, list(PAID), TRIPS),
        )
        return [(opened, id) for opened, id in rows]

    async def of(self, trips: list[str], first: dt.datetime, last: dt.datetime) -> list[Movement]:
        rows = await self._pool.fetch(_FIGURES, trips, last)
        return [
            movement
            for _, figures in groupby(rows, itemgetter("trip"))
            for movement in _movements(figures)
            if movement.time >= first
        ]


def _movements(figures: Iterable[asyncpg.Record]) -> Iterator[Movement]:
    """Only a change of balance is a movement, so an answer that comes twice counts once."""
    accounts: dict[UUID, _Account] = {}
    approver = None
    for row in figures:
        if row["type"] == "trip_approved":
            approver = row["actor"]
            continue
        if row["type"] == "day_reserved":
            price = row["price"]
            accounts[row["id"]] = _Account(row["supplier"], row["currency"], price, price)
            continue
        account = accounts[row["id"]]
        account.price = account.price if row["price"] is None else row["price"]
        if row["state"] not in PAID:
            account.agreed = account.price
            if (row["type"], row["call"]) == ("supplier_called", "confirm"):
                account.approver = account.approver or approver
            continue
        for kind, balance in account.balances(row["fee"], row["refunded"]).items():
            if moved := balance - account.stated[kind]:
                account.stated[kind] = balance
                yield _movement(row, account, kind, moved)


def _movement(row: asyncpg.Record, account: _Account, kind: str, minor: int) -> Movement:
    note = None
    if row["said_in"] not in (None, account.currency):
        note = f"the supplier gave the price as {Money(minor=row['said'], currency=row['said_in'])}"
    elif row["type"] == "operator_resolved":
        note = f"as {row['actor']} ruled"
    return Movement.model_validate(
        {name: row[name] for name in ("time", "trip", "version", "seq", "reference")}
        | {
            "kind": kind,
            "item": row["name"],
            "supplier": account.supplier,
            "approver": account.approver,
            "amount": Decimal(minor).scaleb(-decimals(account.currency)),
            "currency": account.currency,
            "reservation": row["id"],
            "note": note,
        }
    )
