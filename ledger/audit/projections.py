"""Compares the tables that are kept from the events with what the events give."""

import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from pydantic_core import from_json

from wayhold.ledger.audit.report import Flaw
from wayhold.ledger.audit.stored import Snapshot, of_trip, pages
from wayhold.ledger.replay.state import TripState
from wayhold.trips.money import AS_MINOR
from wayhold.trips.offers import Leg, Mode

Row: TypeAlias = dict[str, Any]


def _trips(t: TripState) -> list[Row]:
    outlays = t.outlays
    modes = [r.item.offer.mode for r in t.holdings if isinstance(r.item.offer, Leg)]
    same = (
        *("id", "opened", "updated", "phase", "flagged", "undoing", "spoilt", "status", "fallback"),
        *("fallback_phase", "proposal", "round", "approved", "waiting_since", "seq", "zones"),
    )
    row = {
        **{column: getattr(t, column) for column in same},
        **{str(kind or "fees"): outlay for kind, outlay in outlays.items()},
        "outlay": sum(outlays.values()),
        "version": t.version.number,
        "setback": t.setback.seq if t.setback else None,
        "attempt": t.attempt.seq,
        "in_round": t.open_round is not None,
        "hash": bytes.fromhex(t.hash),
        "car_legs": modes.count(Mode.CAR),
        "other_legs": len(modes) - modes.count(Mode.CAR),
    }
    return [row]


def _versions(t: TripState) -> list[Row]:
    return [
        {
            "version": v.number,
            "asked": v.asked,
            "planned": v.planned,
            "settled": v.settled,
            "first_day": request.start,
            "last_day": request.end,
            "travellers": request.travellers,
            "currency": request.currency,
            "budget": request.budget.minor if request.budget else None,
            "caps": {kind: cap.model_dump(context=AS_MINOR) for kind, cap in request.caps.items()},
        }
        for v in t.versions.values()
        for request in [v.asking.request]
    ]


def _reservations(t: TripState) -> list[Row]:
    return [
        {
            "id": r.id,
            "seq": r.seq,
            "state": r.state,
            "allotment": r.allotment,
            "kind": r.item.offer.kind,
            "mode": r.item_as_stored["offer"].get("mode"),
            "date": r.item.date,
            "nights": r.item.nights,
            "units": r.item.units,
            "amount": r.amount,
            "counted": r.counted,
            "item": r.item_as_stored,
            "supplier": r.item.offer.supplier,
            "travellers": r.travellers,
            "wanted": r.wanted,
            "step": r.step,
            "progress": r.progress_as_stored,
            "part": r.part,
            "exit_fee": r.exit_fee,
        }
        for r in t.reservations.values()
    ]


def _claims(t: TripState) -> list[Row]:
    return [{"claim": claim, "reservation": id} for claim, id in t.claims.items()]


def _private(t: TripState) -> list[Row]:
    return [
        {"seq": seq, "digest": event.payload.get("party") or event.payload.get("words")}
        for seq, event in t.private.items()
    ]


class Table(NamedTuple):
    name: str
    key: str
    """The column that tells a trip's rows apart."""
    expected: Callable[[TripState], list[Row]]
    json: tuple[str, ...] = ()
    trip: str = "trip"


TABLES = (
    Table("trips", "id", _trips, ("zones",), trip="id"),
    Table("versions", "version", _versions, ("caps",)),
    Table("reservations", "id", _reservations, ("item", "progress")),
    Table("claims", "claim", _claims),
    Table("private", "seq", _private),
)


async def compare(db: Snapshot, states: Sequence[TripState]) -> AsyncIterator[Flaw]:
    ids = [t.id for t in states]
    for table in TABLES:
        found = defaultdict[str, list[Row]](list)
        query = f"SELECT * FROM wayhold.{table.name} WHERE {table.trip} = ANY ($1)"
        for row in await db.fetch(query, ids):
            found[row[table.trip]].append(dict(row.items()))
        for t in states:
            if why := _difference(table, table.expected(t), found[t.id]):
                yield Flaw(trip=t.id, why=why)


def _difference(table: Table, expected: list[Row], found: list[Row]) -> str | None:
    due = {row[table.key]: row for row in expected}
    for row in found:
        if (wanted := due.pop(row[table.key], None)) is None:
            return f"{_naming(table, row)} is there, and the events don't give it"
        try:
            row |= {column: from_json(row[column]) for column in table.json}
        except (ValueError, TypeError):
            return f"{_naming(table, row)} can't be read"
        if "salt" in row:
            row["digest"] = hashlib.sha256(row["salt"] + row["content"].encode()).hexdigest()
        if not wanted.items() <= row.items():
            column = next(name for name in wanted if wanted[name] != row.get(name, ...))
            has, gives = (str(each.get(column))[:80] for each in (row, wanted))
            figures = "" if column in table.json else f": it has {has}, and they give {gives}"
            return f"{_naming(table, row)} differs from the events in `{column}`{figures}"
    return next((f"{_naming(table, row)} is missing" for row in due.values()), None)


def _naming(table: Table, row: Row) -> str:
    key = "" if table.key == table.trip else f" with {table.key} {row[table.key]}"
    return f"the row of wayhold.{table.name}{key}"


async def orphans(db: Snapshot, trip: str | None) -> AsyncIterator[Flaw]:
    for table in TABLES:
        where, args = of_trip(trip, f"p.{table.trip}")
        query = f"""SELECT DISTINCT p.{table.trip} FROM wayhold.{table.name} p WHERE {where}
            AND NOT EXISTS (SELECT FROM wayhold.events WHERE trip = p.{table.trip})"""
        async for rows in pages(db, query, *args):
            for (id,) in rows:
                yield Flaw(trip=id, why=f"it has rows in wayhold.{table.name}, and no events")
