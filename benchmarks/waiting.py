"""A worker's memory as trips pile up waiting for approval. Then all are confirmed after a restart.

./run python benchmarks/waiting.py [--trips N]
"""

import argparse
import asyncio
import datetime as dt
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

import psutil
from scratch import scratch_settings

from wayhold.service import Trip, Wayhold
from wayhold.service.stack.local import LocalStack

Given = TypeVar("Given")

AT_ONCE = 12
READINGS = 5


async def each(job: Callable[[Given], Awaitable[Trip]], given: Iterable[Given]) -> list[Trip]:
    places = asyncio.Semaphore(AT_ONCE)

    async def one(value: Given) -> Trip:
        async with places:
            return await job(value)

    return await asyncio.gather(*map(one, given))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, default=1000)
    step = parser.parse_args().trips // READINGS

    async def plan(number: int) -> Trip:
        # The same 200 requests over and over, so that the cache of offers isn't what grows.
        start = dt.date.today() + dt.timedelta(30 + number // 4 % 50)
        city = ("Austin", "Dallas", "Houston", "Miami")[number % 4]
        trip = await wayhold.plan(f"Seattle to {city}, 1 night from {start}")
        assert isinstance(trip, Trip)
        return trip

    async def confirm(trip: Trip) -> Trip:
        return await wayhold.confirm(trip.id, await wayhold.quote(trip.id))

    async with scratch_settings() as settings:
        stack, trips = LocalStack(settings), []
        async with Wayhold.connect(settings) as wayhold:
            worker = psutil.Process((await stack.status()).worker.pid)
            for _ in range(READINGS):
                trips += await each(plan, range(len(trips), len(trips) + step))
                held = sum(trip.status == "held" for trip in trips)
                print(f"{held:>6} waiting: {worker.memory_info().rss / 2**20:.0f} MB", flush=True)
        worker.kill()
        await stack.down()
        async with Wayhold.connect(settings) as wayhold:
            began = time.perf_counter()
            ends = Counter(str(trip.status) for trip in await each(confirm, trips))
            print(f"After a restart: {dict(ends)} in {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    asyncio.run(main())
