"""Times an import of generated flights beside a plain COPY, and searches with and without them.

./run python benchmarks/importing.py [--flights N]
"""

import argparse
import asyncio
import datetime as dt
import random
import resource
import statistics
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path

from scratch import scratch_settings

from wayhold.inventory.catalogue import Catalogue
from wayhold.inventory.importing import import_inventory
from wayhold.inventory.rows import Pool
from wayhold.inventory.sample import world
from wayhold.inventory.travelplanner import layout
from wayhold.ledger.database import connect
from wayhold.ledger.schema import migrate
from wayhold.service.stack.local import LocalStack
from wayhold.trips.request import Region, Request

FIRST_DAY, DAYS = dt.date(2022, 1, 1), 365
SEARCHED = Request(
    origin="Denver",
    destination=Region(region="Texas", cities=3),
    start=dt.date(2022, 3, 10),
    end=dt.date(2022, 3, 16),
    currency="USD",
)
HEADERS = {
    layout.STAYS: "NAME,room type,price,minimum nights,review rate number,house_rules,"
    "maximum occupancy,city",
    layout.RESTAURANTS: "Name,City,Cuisines,Average Cost,Aggregate Rating",
    layout.ATTRACTIONS: "Name,Latitude,Longitude,City",
    layout.ROADS: "origin,destination,cost,duration,distance",
    layout.FLIGHTS: "Flight Number,Price,DepTime,ArrTime,ActualElapsedTime,FlightDate,"
    "OriginCityName,DestCityName,Distance",
}
# The file's own columns, under the two indexes that each flight enters in the catalogue.
PLAIN = """CREATE TABLE plain (
        number text COLLATE "C" PRIMARY KEY, price integer, departs text, arrives text,
        elapsed text, day date, origin text COLLATE "C", destination text COLLATE "C", miles real);
    CREATE INDEX ON plain (origin, destination, day)"""


def write_database(folder: Path, flights: int, *, only_searched: bool = False) -> Path:
    """In TravelPlanner's layout. `only_searched` keeps just the flights that SEARCHED finds."""
    for file in (layout.CITIES, *HEADERS):
        (folder / file).parent.mkdir(parents=True)
        (folder / file).write_text(f"{HEADERS[file]}\n" if file in HEADERS else "")
    (folder / layout.CITIES).write_text("".join(f"{p.name}\t{p.state}\n" for p in world.PLACES))
    searched = {p.name for p in world.PLACES if p.state == "Texas"} | {SEARCHED.origin}
    names, rng = [place.name for place in world.PLACES], random.Random(1)
    with (folder / layout.FLIGHTS).open("a") as file:
        for number in range(flights):
            origin, to = rng.sample(names, 2)
            day = FIRST_DAY + dt.timedelta(rng.randrange(DAYS))
            leaves, takes = rng.randrange(300, 1380), rng.randrange(40, 400)
            lands, price = (leaves + takes) % 1440, rng.randrange(30, 900)
            found = {origin, to} <= searched and SEARCHED.start <= day <= SEARCHED.end
            if found or not only_searched:
                file.write(
                    f"F{number:07},{price},{leaves // 60:02}:{leaves % 60:02},"
                    f"{lands // 60:02}:{lands % 60:02},{takes // 60} hours {takes % 60} minutes,"
                    f"{day},{origin},{to},{takes * 7}.0\n"
                )
    return folder


async def seconds(work: Awaitable[object]) -> float:
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


async def new_database(admin: Pool, url: str, name: str) -> Pool:
    await admin.execute(f"CREATE DATABASE {name}")
    url = url.replace("/postgres?", f"/{name}?", 1)
    await migrate(url)
    return await connect(url)


async def compare_searches(pools: dict[str, Pool]) -> None:
    taken: dict[tuple[str, str], list[float]] = {}
    for _ in range(30):
        for name, pool in pools.items():
            catalogue = Catalogue(pool)
            for what, work in (
                ("vocabulary", Catalogue(pool).vocabulary()),
                ("cold search", catalogue.search(SEARCHED)),
                ("warm search", catalogue.search(SEARCHED)),
            ):
                taken.setdefault((what, name), []).append(await seconds(work))
    for (what, name), times in sorted(taken.items()):
        print(f"{f'{what}, {name}':<44}{statistics.median(times) * 1e3:>8.1f} ms")


async def measure(url: str, folder: Path, flights: int) -> None:
    large = write_database(folder / "large", flights)
    small = write_database(folder / "small", flights, only_searched=True)
    admin = await connect(url)
    plain, full, few = [await new_database(admin, url, name) for name in ("plain", "large", "few")]
    await plain.execute(PLAIN)
    await admin.execute("CHECKPOINT")
    source = large / layout.FLIGHTS
    copy = await seconds(plain.copy_to_table("plain", source=source, format="csv", header=True))
    print(f"{f'plain COPY of {flights:,} flights':<44}{copy:>8.1f} s")
    for what in ("first import", "the same again"):
        await admin.execute("CHECKPOINT")
        taken = await seconds(import_inventory(full, large))
        print(f"{what:<44}{taken:>8.1f} s{taken / copy:>7.2f} × COPY")
    # In kilobytes on Linux.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{'peak memory of this process':<44}{peak:>8.0f} MB")
    await import_inventory(few, small)
    found = len((await Catalogue(few).search(SEARCHED)).legs)
    await compare_searches({f"{flights:,} stored": full, f"only the {found:,} found": few})
    for pool in (admin, plain, full, few):
        await pool.close()


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flights", type=int, default=500_000)
    args = parser.parse_args()
    async with scratch_settings() as settings:
        endpoints = await LocalStack(settings).up(worker=False)
        with tempfile.TemporaryDirectory() as files:
            await measure(endpoints.database_url, Path(files), args.flights)


if __name__ == "__main__":
    asyncio.run(main())
