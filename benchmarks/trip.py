"""Times a warm 7-day trip, from the client's call to `held`, in turns with Temporal's floor.

./run python benchmarks/trip.py [--inventory FOLDER] [--trips N]
"""

import argparse
import asyncio
import datetime as dt
import random
import statistics
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import floor
from scratch import scratch_settings

from wayhold.inventory.catalogue import Catalogue
from wayhold.ledger.database import connect
from wayhold.service import Objective, Settings, Trip, Wayhold, temporal
from wayhold.service.stack.local import LocalStack
from wayhold.trips.reading import Vocabulary

WARM_UP = 3


def requests(vocabulary: Vocabulary, seed: int) -> Iterator[str]:
    """Three cities in Texas, the largest region, from anywhere else."""
    rng = random.Random(seed)
    origins = [city.name for city in vocabulary.cities if city.region != "Texas"]
    first = dt.date(2022, 3, 1) if vocabulary.historical else dt.date.today() + dt.timedelta(30)
    while True:
        start, party = first + dt.timedelta(rng.randrange(24)), rng.randint(1, 4)
        yield (
            f"From {rng.choice(origins)} to 3 cities in Texas,"
            f" {start} to {start + dt.timedelta(6)}, {party} people, budget ${1500 * party + 1500}."
            f" We want {rng.choice(['Mexican', 'Italian', 'Chinese'])} food."
        )


async def measure(settings: Settings, args: argparse.Namespace) -> None:
    endpoints = await LocalStack(settings).up()
    client = await temporal.connect(endpoints.temporal_address, external=False)
    seconds: dict[str, list[float]] = defaultdict(list)
    others: Counter[str] = Counter()
    async with Wayhold.connect(settings) as wayhold, floor.worker(client):
        if args.inventory:
            await wayhold.import_inventory(args.inventory)
        await wayhold.read("")
        async with await connect(endpoints.database_url) as pool:
            texts = requests(await Catalogue(pool).vocabulary(), args.seed)
        while len(seconds["floor"]) < WARM_UP + args.trips:
            text, turn = next(texts), {}
            for objective in Objective:
                began = time.perf_counter()
                trip = await wayhold.plan(text, objective=objective)
                turn[objective.value] = time.perf_counter() - began
                await asyncio.sleep(0.1)  # The workflow goes on for a moment after `held`.
                if not isinstance(trip, Trip) or trip.status != "held":
                    others[str(trip.status)] += 1
                    break
            else:
                began = time.perf_counter()
                await client.execute_workflow(
                    floor.IdleTrip.run,
                    id=str(uuid.uuid4()),
                    task_queue=floor.QUEUE,
                    request_eager_start=True,
                )
                turn["floor"] = time.perf_counter() - began
                await asyncio.sleep(0.1)
                for name, taken in turn.items():
                    seconds[name].append(taken)
    base = statistics.median(seconds["floor"][WARM_UP:])
    print(f"{'':<10}{'median':>10}{'p95':>10}{'× floor':>10}")
    for name, taken in seconds.items():
        median, p95 = (
            statistics.median(taken[WARM_UP:]),
            statistics.quantiles(taken[WARM_UP:], n=20)[-1],
        )
        print(f"{name:<10}{median * 1e3:>7.0f} ms{p95 * 1e3:>7.0f} ms{median / base:>10.2f}")
    print(f"{args.trips} trips each. Not timed, as they had no trip: {dict(others) or 'none'}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inventory", type=Path, help="instead of the sample")
    parser.add_argument("--trips", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    async with scratch_settings() as settings:
        await measure(settings, args)


if __name__ == "__main__":
    asyncio.run(main())
