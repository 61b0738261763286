"""Times verifying ledgers of growing size, from a file and in place, beside a floor.

./run python benchmarks/audit.py [--events N ...] [--folder FOLDER]

A ledger is copies of a few real trips, each under an id and with a chain of its own. The floor only
parses and hashes the same lines. A million events take about 6 GB of disk, which is given back.
"""

import argparse
import asyncio
import datetime as dt
import hashlib
import itertools
import json
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import asyncpg
from scratch import scratch_settings

from wayhold.ledger import database, schema
from wayhold.ledger.audit import stored
from wayhold.ledger.audit.live import verify_ledger
from wayhold.service import Settings, Trip, Wayhold, verify_export
from wayhold.service.stack.local import LocalStack

JOURNEYS = ("Austin, 2 nights", "Denver, 4 nights", "3 cities in Texas, 6 nights")
COPIED = {"trips": "id", "versions": "trip", "reservations": "trip", "claims": "trip"}


async def live_some(settings: Settings) -> None:
    """Of each length: one left held, one revised and booked, and one booked, changed and undone."""
    start = dt.date.today() + dt.timedelta(90)
    async with Wayhold.connect(settings) as wayhold:
        for where, fate in itertools.product(JOURNEYS, ("held", "booked", "cancelled")):
            trip = await wayhold.plan(f"Seattle to {where} from {start}, budget $9,000")
            assert isinstance(trip, Trip)
            if fate == "cancelled":
                await wayhold.confirm(trip.id, await wayhold.quote(trip.id))
            if fate != "held":
                await wayhold.revise(trip.id, f"a different hotel in {trip.cities[1].name}")
                await wayhold.confirm(trip.id, await wayhold.quote(trip.id))
            if fate == "cancelled":
                fees = (await wayhold.cancel_quote(trip.id)).fees
                await wayhold.cancel(trip.id, accept_fees=fees)


def copies(rows: list[asyncpg.Record], ids: dict[str, tuple[str, bytes]], size: int) -> Iterator:
    """Rows of the events table. `ids` gets each copy's original and last hash."""
    trips = [list(group) for _, group in itertools.groupby(rows, lambda row: row[0])]
    made = 0
    for number, events in enumerate(itertools.cycle(trips)):
        id, digest = hashlib.sha256(b"%d" % number).hexdigest()[:16], None
        for trip, seq, key, when, type, actor, cause, shape, payload, version, *_ in events:
            shared = id, seq, key, when, type, actor, cause, shape, payload, version
            previous, text = digest, stored.as_hashed((*shared, digest and digest.hex()))
            digest = hashlib.sha256(text.encode()).digest()
            ids[id] = trip, digest
            row = id, seq, version, type, shape, dt.datetime.fromisoformat(when)
            yield *row, actor, cause, key, payload, previous, digest
        if (made := made + len(events)) >= size:
            return


async def build(url: str, size: int) -> None:
    """Puts copies in place of the trips that are kept in the schema `originals`."""
    db = await asyncpg.connect(url)
    await db.execute("SET session_replication_role = replica")
    tables = [*COPIED, "private", "events"]
    await db.execute(f"TRUNCATE {', '.join(f'wayhold.{table}' for table in tables)}")
    await db.execute("INSERT INTO wayhold.events TABLE originals.events")
    async with db.transaction():
        rows = [row async for page in stored.events(db, None) for row in page]
    await db.execute("TRUNCATE wayhold.events")
    ids: dict[str, tuple[str, bytes]] = {}
    columns = "trip seq version type schema time actor cause key payload previous hash"
    await db.copy_records_to_table(
        "events", schema_name="wayhold", records=copies(rows, ids, size), columns=columns.split()
    )
    await db.execute("CREATE TEMP TABLE copies (copy text, original text, head bytea)")
    await db.copy_records_to_table("copies", records=((id, *of) for id, of in ids.items()))
    for table, trip in (COPIED | {"private": "trip"}).items():
        names = await db.fetchval(
            """SELECT array_agg(column_name::text) FROM information_schema.columns
            WHERE (table_schema, table_name, is_generated) = ('wayhold', $1, 'NEVER')""",
            table,
        )
        values = [{trip: "copy", "hash": "head", "due": "NULL"}.get(name, name) for name in names]
        await db.execute(
            f"""INSERT INTO wayhold.{table} ({", ".join(names)}) SELECT {", ".join(values)}
            FROM copies JOIN originals.{table} ON {trip} = original"""
        )
    await db.execute("ANALYZE")
    await db.close()


async def move_originals(source: str, target: str, folder: Path) -> None:
    """Into a database of their own, which no worker tends."""
    await schema.migrate(target)
    real, db = await asyncpg.connect(source), await asyncpg.connect(target)
    await db.execute("CREATE SCHEMA originals")
    for table in (*COPIED, "private", "events"):
        await db.execute(f"CREATE TABLE originals.{table} AS TABLE wayhold.{table}")
        await real.copy_from_query(f"SELECT * FROM wayhold.{table}", output=folder / table)
        await db.copy_to_table(table, schema_name="originals", source=folder / table)
    await asyncio.gather(real.close(), db.close())


def floor(path: Path) -> int:
    events = 0
    with path.open("rb") as file:
        for events, line in enumerate(file, start=1):  # noqa: B007
            json.loads(line)
            hashlib.sha256(line).digest()
    return events


def from_file(path: Path) -> int:
    report = verify_export(path)
    assert report.ok, report.first
    return report.events


async def in_place(url: str) -> int:
    report = await verify_ledger(await database.connect(url))
    assert report.ok, report.first
    return report.events


async def export(url: str, path: Path) -> int:
    events = 0
    with path.open("wb") as file:
        async for line in stored.export(await database.connect(url), None):
            file.write(f"{line}\n".encode())
            events += 1
    return events


async def seal(url: str) -> int:
    return (await stored.seal_ledger(await database.connect(url))).events


def measure(job: Callable, *args: object) -> tuple[int, float, float, float]:
    """Events, seconds, this process's share of them, and its peak megabytes."""
    began, used = time.perf_counter(), time.process_time()
    events = asyncio.run(job(*args)) if asyncio.iscoroutinefunction(job) else job(*args)
    seconds, used = time.perf_counter() - began, time.process_time() - used
    # `ru_maxrss` would carry over the parent's peak.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return events, seconds, used, int(status["VmHWM"].split()[0]) / 1024


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--folder", type=Path, help="where the last export is kept")
    args = parser.parse_args()
    if sys.platform != "linux":
        parser.error("peak memory is read from Linux's /proc")
    loop, fresh = asyncio.get_running_loop(), multiprocessing.get_context("spawn")
    async with scratch_settings() as settings:
        await live_some(settings)
        source = LocalStack(settings).endpoints().database_url
        async with await database.connect(source) as pool:
            await pool.execute("CREATE DATABASE copies")
        url = source.replace("/postgres?", "/copies?", 1)
        with tempfile.TemporaryDirectory() as scratch:
            await move_originals(source, url, Path(scratch))
            path = (args.folder or Path(scratch)) / "export.jsonl"
            jobs = {
                "export": (export, url, path),
                "seal": (seal, url),
                "floor": (floor, path),
                "verify a file": (from_file, path),
                "verify in place": (in_place, url),
            }
            print(f"{'':<16}{'events':>10}{'time':>11}{'CPU':>11}{'CPU/event':>11}{'peak':>10}")
            for size in args.events:
                await build(url, size)
                for name, job in jobs.items():
                    with ProcessPoolExecutor(1, fresh) as process:
                        n, seconds, used, peak = await loop.run_in_executor(process, measure, *job)
                    print(
                        f"{name:<16}{n:>10,}{seconds:>9.2f} s{used:>9.2f} s"
                        f"{used / n * 1e6:>8.0f} µs{peak:>7.0f} MB",
                        flush=True,
                    )
                print(f"The export has {path.stat().st_size / 1e6:,.0f} MB.\n")


if __name__ == "__main__":
    asyncio.run(main())
