"""Ties an operator's staged rows to the stored offers, and to what trips have of them."""

import asyncio
import datetime as dt
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import asyncpg

from wayhold.inventory.lineage import Family, Member, When
from wayhold.inventory.rows import Connection

MOST_NAMED = 20

_SUFFIX = "(SELECT left(edition::text, 8) FROM wayhold.catalogue)"

# A row is the stored offer of the same variant. A new one keeps its own id, which also names its
# allotment, unless an offer that has since changed still has that.
_IDENTIFY = f"""
    WITH same AS (
        SELECT s.id AS given, o.id, o.allotment
        FROM pg_temp.staged s JOIN wayhold.offers o USING (variant) WHERE o.family IS NOT NULL),
    chosen AS (
        SELECT * FROM same
        UNION ALL
        SELECT id, id || '-' || {_SUFFIX}, id || '-' || {_SUFFIX}
        FROM pg_temp.staged s JOIN wayhold.offers USING (id)
        WHERE NOT EXISTS (SELECT FROM same WHERE given = s.id))
    UPDATE pg_temp.staged s SET id = chosen.id, allotment = chosen.allotment FROM chosen
    WHERE s.id = chosen.given AND (s.id, s.allotment) <> (chosen.id, chosen.allotment)"""

_LABEL = "{0}.name || coalesce(' from ' || {0}.city || ' to ' || {0}.to_city, ' in ' || {0}.city)"
_MEMBER = f"""{_LABEL} AS label, {{0}}.id, starts_with({{0}}.variant, '=') AS has_id,
    CASE WHEN {{0}}.to_city IS NULL THEN {{0}}.serves ELSE coalesce({{0}}.departs, -1) END AS size,
    {{0}}.first_day, {{0}}.last_day, {{0}}.weekdays, {{0}}.capacity, {{0}}.withdrawn"""

# The families in which a row is new, back on sale or has other days, and is not alone.
_FAMILIES = f"""
    WITH changing AS (
        SELECT s.family FROM pg_temp.staged s LEFT JOIN wayhold.offers o USING (id)
        WHERE NOT s.withdrawn AND (o.withdrawn, o.first_day, o.last_day, o.weekdays)
            IS DISTINCT FROM (false, s.first_day, s.last_day, s.weekdays)),
    members AS (
        SELECT s.family, {_MEMBER.format("s")}, false AS stored, false AS left_out,
            CASE WHEN o.id IS NULL THEN s.id ELSE s.id || '+' || {_SUFFIX} END AS allotment
        FROM pg_temp.staged s LEFT JOIN wayhold.offers o USING (id) WHERE NOT s.withdrawn
        UNION ALL
        SELECT coalesce(s.family, o.family), {_MEMBER.format("o")}, true,
            s.id IS NULL AND NOT o.withdrawn, o.allotment
        FROM wayhold.offers o LEFT JOIN pg_temp.staged s USING (id) WHERE o.family IS NOT NULL)
    SELECT * FROM (
        SELECT *, count(*) OVER (PARTITION BY family) FROM members
        WHERE family IN (SELECT family FROM changing)) counted
    WHERE count > 1 ORDER BY family, id"""

# Yesterday is still today somewhere.
_UPTAKE = """SELECT allotment, date, sum(units) AS units FROM wayhold.uptake
    WHERE date >= current_date - 1 GROUP BY allotment, date HAVING sum(units) > 0"""
_BOOKED = f"""SELECT allotment, array_agg(date) FROM ({_UPTAKE}) uptake
    WHERE allotment = ANY ($1) GROUP BY allotment"""

_LOCK = "SELECT FROM wayhold.offers WHERE id = ANY ($1) FOR UPDATE"

_ASSIGN = """UPDATE pg_temp.staged s SET id = chosen.id, allotment = chosen.allotment
    FROM unnest($1::text[], $2::text[], $3::text[]) chosen (given, id, allotment)
    WHERE s.id = chosen.given AND (s.id, s.allotment) <> (chosen.id, chosen.allotment)"""

_OVERBOOKED = f"""
    SELECT {_LABEL.format("s")}, s.capacity, max(units), array_agg(DISTINCT date ORDER BY date)
    FROM pg_temp.staged s JOIN ({_UPTAKE}) uptake USING (allotment)
    WHERE NOT s.withdrawn AND units > s.capacity
        AND date BETWEEN coalesce(s.first_day, date) AND coalesce(s.last_day, date)
        AND coalesce(extract(isodow FROM date) - 1 = ANY (s.weekdays), true)
    GROUP BY 1, 2, allotment ORDER BY 1, 2"""


@dataclass
class Recognised:
    superseded: list[str] = field(default_factory=list)
    """The ids of offers whose days other rows take over, and that none of them carries on."""
    notes: list[str] = field(default_factory=list)


async def recognise(db: Connection) -> Recognised:
    """Sets the id and the allotment of each staged row. Raises BadInventory."""
    await db.execute(_IDENTIFY)
    records = await db.fetch(_FAMILIES)
    # What trips have decides below, so it must stand still. Reservations of these offers wait.
    await db.execute(_LOCK, [record["id"] for record in records if record["stored"]])
    stored = list({record["allotment"] for record in records if record["stored"]})
    booked = {record[0]: record[1] for record in await db.fetch(_BOOKED, stored)}
    today = await db.fetchval("SELECT current_date")
    chosen, recognised = await asyncio.to_thread(_trace, records, booked, today)
    if chosen:
        await db.execute(_ASSIGN, *zip(*chosen, strict=True))
    return recognised


async def overbooked(db: Connection) -> list[str]:
    """A note for each staged offer of which trips have more than its capacity."""
    return [
        f"Overbooked: {label} has a capacity of {capacity}, but trips have "
        f"{'up to ' if len(dates) > 1 else ''}{units} on {_spans(dates)}."
        for label, capacity, units, dates in await db.fetch(_OVERBOOKED)
    ]


def _trace(
    records: Sequence[asyncpg.Record], booked: Mapping[str, Sequence[dt.date]], today: dt.date
) -> tuple[list[tuple[str, str, str]], Recognised]:
    chosen: list[tuple[str, str, str]] = []
    found, shortened, doubtful = Recognised(), [], []
    for _, group in groupby(records, key=lambda record: record["family"]):
        stored: list[Member] = []
        rows: list[Member] = []
        for record in group:
            (stored if record["stored"] else rows).append(_member(record))
        label = record["label"]
        family = Family(label, stored, rows, booked, today)
        updates = family.updates()
        chosen += [(row.id, updates.get(row.id, row.id), row.allotment) for row in rows]
        found.superseded += {old.id for old in family.replaced} - set(updates.values())
        if family.loses_days():
            shortened.append(label)
        if family.doubtful:
            doubtful.append(label)
    for labels, what in (
        (shortened, "Now on sale on fewer days, as new rows replace old ones whole"),
        (doubtful, "Rows share one count of units, as what trips have may belong to either"),
    ):
        if labels:
            more = f" and {len(labels) - MOST_NAMED:,} more" if len(labels) > MOST_NAMED else ""
            found.notes.append(f"{what}: {'; '.join(sorted(labels)[:MOST_NAMED])}{more}.")
    return chosen, found


def _member(record: asyncpg.Record) -> Member:
    return Member(
        id=record["id"],
        allotment=record["allotment"],
        size=record["size"],
        has_id=record["has_id"],
        when=When(record["first_day"], record["last_day"], tuple(record["weekdays"] or ())),
        capacity=math.inf if record["capacity"] is None else record["capacity"],
        on_sale=not record["withdrawn"],
        left_out=record["left_out"],
    )


def _spans(dates: Sequence[dt.date]) -> str:
    runs = groupby(enumerate(dates), key=lambda each: each[1].toordinal() - each[0])
    spans = ([date for _, date in run] for _, run in runs)
    return ", ".join(f"{span[0]} to {span[-1]}" if span[1:] else str(span[0]) for span in spans)
