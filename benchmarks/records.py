"""Times whole `wayhold` processes that read the records, on ledgers of growing size.

./run python benchmarks/records.py [--events N ...] [--rebuild-up-to N]

The ledgers are those of benchmarks/audit.py.
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import asyncpg
import psutil
from audit import build, live_some, move_originals
from scratch import scratch_settings

from wayhold.service import Settings
from wayhold.service.stack.local import LocalStack

TURNS = 5
LONGEST = """SELECT t.id, t.seq, r.id::text FROM wayhold.trips t
    JOIN wayhold.reservations r ON r.trip = t.id ORDER BY t.seq DESC LIMIT 1"""


def run(settings: Settings, words: list[str]) -> tuple[float, float]:
    """Seconds, and the most megabytes seen."""
    began, peak = time.perf_counter(), 0
    env, quiet = os.environ | settings.to_env(), subprocess.DEVNULL
    process = psutil.Popen(["wayhold", *words], env=env, stdout=quiet, stderr=quiet)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    assert process.returncode == 0, words
    return time.perf_counter() - began, peak / 2**20


async def measure(settings: Settings, rebuilds: bool) -> None:
    async def timed(name: str, *words: str, turns: int = 1) -> None:
        runs = [await asyncio.to_thread(run, settings, list(words)) for _ in range(turns)]
        seconds, peak = map(statistics.median, zip(*runs, strict=True))
        print(f"{name:<34}{seconds:>8.2f} s{peak:>6.0f} MB", flush=True)

    db = await asyncpg.connect(settings.database_url)
    await db.execute("TRUNCATE wayhold.feed, wayhold.numbered")
    await db.execute("UPDATE wayhold.trips SET due = 'infinity'; SELECT wayhold.recount(NULL)")
    trip, length, item = await db.fetchrow(LONGEST)
    events = await db.fetchval("SELECT count(*) FROM wayhold.events")
    print(f"\n{events:,} events, and a trip of {length}")
    for name, more in {"show": [], "history": [], "diff": [], "why": [item]}.items():
        await timed(name, name, trip, *more, turns=TURNS)
    await timed("show --at", "show", trip, "--at", str(length), turns=TURNS)
    await timed("audit rebuild TRIP", "audit", "rebuild", trip, turns=TURNS)
    await timed("audit feed, numbering all", "audit", "feed", "--after", "now")
    await timed("audit feed, nothing new", "audit", "feed", "--after", "now", turns=TURNS)
    await db.execute("UPDATE wayhold.numbered SET incarnation = 'earlier'")
    await timed("audit feed, after a restart", "audit", "feed", "--after", "now")
    await timed("audit feed --format json", "audit", "feed", "--format", "json")
    await timed("audit spending", "audit", "spending")
    if rebuilds:
        await timed("audit rebuild", "audit", "rebuild")
        await db.execute("TRUNCATE wayhold.trips, wayhold.reservations")
        await timed("audit rebuild, all damaged", "audit", "rebuild")
    await db.close()


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--rebuild-up-to", type=int, default=100_000)
    args = parser.parse_args()
    async with scratch_settings() as settings:
        await live_some(settings)
        endpoints = LocalStack(settings).endpoints()
        db = await asyncpg.connect(endpoints.database_url)
        await db.execute("CREATE DATABASE copies")
        await db.close()
        url = endpoints.database_url.replace("/postgres?", "/copies?", 1)
        with tempfile.TemporaryDirectory() as scratch:
            await move_originals(endpoints.database_url, url, Path(scratch))
        copies = replace(settings, database_url=url, temporal_address=endpoints.temporal_address)
        for size in args.events:
            await build(url, size)
            await measure(copies, size <= args.rebuild_up_to)


if __name__ == "__main__":
    asyncio.run(main())
