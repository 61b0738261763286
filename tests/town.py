"""A small invented inventory, and a worker and client on it."""

import datetime as dt
import json
import uuid
from collections import Counter, defaultdict
from contextlib import asynccontextmanager
from dataclasses import dataclass

from wayhold.ledger.commands import Ledger
from wayhold.ledger.database import connect
from wayhold.ledger.words import Words
from wayhold.service import Request, Settings, Wayhold, temporal, worker
from wayhold.workflows.sweep import SweepWorkflow

START = dt.date.today() + dt.timedelta(60)


def request(nights=3, **wishes):
    end = START + dt.timedelta(nights)
    return Request(origin="Denver", destination="Austin", start=START, end=end, **wishes)


def write_inventory(folder, stays=("Lark Inn,100,", "Heron Hotel,150,")):
    """A stay is `name,price,capacity`."""
    tables = {
        "cities": [
            "city,region,timezone,full_days",
            "Denver,Colorado,America/Denver,yes",
            "Austin,Texas,America/Chicago,yes",
        ],
        "transport": [
            "mode,name,from,to,days,departs,arrives,price,currency",
            "flight,WH 1,Denver,Austin,daily,09:00,12:10,200,USD",
            "flight,WH 2,Austin,Denver,daily,17:00,18:15,200,USD",
        ],
        "stays": [
            "name,price,capacity,city,room,sleeps,currency",
            *(f"{stay},Austin,private,2,USD" for stay in stays),
        ],
        "restaurants": [
            "name,price,capacity,city,cuisines,currency",
            *(f"Diner {n},10,,Austin,American,USD" for n in range(20)),
            "Casa Verde,25,,Austin,Mexican,USD",
        ],
        "attractions": ["name,city,price,currency", *(f"Park {n},Austin,0,USD" for n in range(14))],
    }
    for name, rows in tables.items():
        (folder / f"{name}.csv").write_text("\n".join(rows) + "\n")
    return folder


@dataclass
class Town:
    settings: Settings
    client: Wayhold
    pool: object
    temporal: object

    async def events(self, trip):
        return [event async for event in self.client.history(trip)]

    def workflow(self, trip):
        return self.temporal.get_workflow_handle(f"{self.settings.task_queue}-{trip.id}")

    async def open(self, id, asked):
        """Straight into the ledger, with no check of the dates, and waking nobody."""
        asked = asked.model_copy(update={"currency": "USD"})
        await Ledger(self.pool).open(id, asked, "cheapest", Words(asked=""), "test", 72)

    async def sweep(self):
        queue = self.settings.task_queue
        await self.temporal.execute_workflow(
            SweepWorkflow.run, 0, id=f"{queue}-sweep", task_queue=queue
        )

    def worker(self):
        return worker.working(self.temporal, self.pool, self.settings)


@asynccontextmanager
async def visit(url, servers, **settings):
    """A client on a task queue of its own. No worker runs until the test starts one."""
    settings = Settings(
        database_url=url,
        temporal_address=servers.temporal_address,
        task_queue=str(uuid.uuid4()),
        **settings,
    )
    async with await connect(url) as pool, Wayhold.connect(settings) as client:
        link = await temporal.connect(servers.temporal_address, external=False)
        yield Town(settings, client, pool, link)


async def assert_nothing_twice_or_dangling(pool):
    """Every live reservation is a held trip's own, and the capacity taken is exactly theirs."""
    assert not await pool.fetch(
        """SELECT t.id FROM wayhold.trips t
        LEFT JOIN wayhold.events e ON (e.trip, e.type) = (t.id, 'trip_held')
        WHERE t.status = 'planning'
            OR t.outlay <> coalesce((e.payload->'total'->>'minor')::bigint, 0)
            OR ARRAY(SELECT id::text FROM wayhold.reservations
                     WHERE trip = t.id AND state <> 'released' ORDER BY 1)
                <> ARRAY(SELECT jsonb_array_elements_text(e.payload->'reservations') ORDER BY 1)"""
    )
    assert not await pool.fetch(
        """SELECT allotment, date FROM (
            SELECT allotment, date, taken FROM wayhold.capacity
            UNION ALL
            SELECT allotment, date + n, -units
            FROM wayhold.reservations, generate_series(0, nights - 1) n
            WHERE state = 'held' AND counted) shares
        GROUP BY allotment, date HAVING sum(taken) <> 0"""
    )


async def assert_projections_add_up(pool):
    """The running totals equal what the reservations come to, worked out afresh."""
    async with pool.acquire() as db, db.transaction(isolation="repeatable_read"):
        rows = await db.fetch("SELECT * FROM wayhold.reservations")
        capacity = await db.fetch("SELECT * FROM wayhold.capacity WHERE taken <> 0")
        trips = await db.fetch("SELECT id, outlay, flagged, undoing FROM wayhold.trips")
    outlay, flagged, undoing, taken = Counter(), Counter(), Counter(), Counter()
    shares = defaultdict(lambda: {True: [0], False: [0]})
    for r in rows:
        progress, state, left = json.loads(r["progress"]), r["state"], r["part"] == "left"
        live = state not in ("cancelled", "rejected", "expired", "released")
        replaced = r["exit_fee"] is not None and not progress.get("forfeited")
        if state == "cancelled":
            out = r["amount"] - progress["refunded"]["minor"]
            outlay[r["trip"]] += progress["fee"]["minor"] if replaced else out
        elif state in ("confirming", "confirmed", "cancelling") or (r["wanted"] and not left):
            outlay[r["trip"]] += r["exit_fee"] if replaced else r["amount"]
        flagged[r["trip"]] += bool(progress.get("concern"))
        undoing[r["trip"]] += live and not (r["wanted"] or progress.get("forfeited"))
        for night in range(r["nights"] * (live and r["counted"])):
            key = r["trip"], r["allotment"], r["date"] + dt.timedelta(night)
            shares[key][left].append(r["units"])
    for (_, *key), units in shares.items():
        taken[tuple(key)] += max(sum(units[False]), *units[True])
    for id, *kept in trips:
        assert kept == [outlay[id], flagged[id], undoing[id]]
    assert {(allotment, date): units for allotment, date, units in capacity} == taken
