"""Times later turns on trips of three sizes, in turns with planning the same request afresh.

./run python benchmarks/revising.py [--trips N] [--seed N]
"""

import argparse
import asyncio
import datetime as dt
import random
import statistics
from collections import defaultdict

from booking import SIZES
from scratch import scratch_settings
from stopwatch import timed

from wayhold.service import Revised, Trip, Wayhold

TURNS = {
    "satisfied": "make it $90,000",
    "a hotel": "not the {hotel}",
    "a day later": "one day later",
    "one more": "one more person",
}
LONG_LIFE = 100


async def converse(wayhold: Wayhold, text: str, seconds: dict[str, list[float]]) -> None:
    trip = await wayhold.plan(text)
    for name, turn in TURNS.items():
        assert isinstance(trip, Trip)
        hotel = next(item.name for item in trip.items if item.kind == "stay")
        trip = await timed(seconds[name], wayhold.revise(trip.id, turn.format(hotel=hotel)))
        assert isinstance(trip, Revised)
        assert trip.applied, trip.why_not
        afresh = await timed(seconds["afresh"], wayhold.plan(trip.request))
        assert isinstance(afresh, Trip)
        await wayhold.cancel(afresh.id)
    await timed(seconds["resume"], wayhold.resume(trip.id))
    await wayhold.cancel(trip.id)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = random.Random(args.seed)

    def text(where: str) -> str:
        return f"Seattle to {where} from {dt.date.today() + dt.timedelta(rng.randrange(30, 200))}"

    async with scratch_settings() as settings, Wayhold.connect(settings) as wayhold:
        await converse(wayhold, text(SIZES["3 days"]), defaultdict(list))
        for size, where in SIZES.items():
            seconds: dict[str, list[float]] = defaultdict(list)
            for _ in range(args.trips):
                await converse(wayhold, text(where), seconds)
            ms = {name: statistics.median(taken) * 1e3 for name, taken in seconds.items()}
            print(size, *(f"  {n}: {ms[n]:.0f} ms ({ms[n] / ms['afresh']:.2f}×)" for n in ms))

        trip = await wayhold.plan(text(SIZES["7 days"]))
        assert isinstance(trip, Trip)
        taken: list[float] = []
        for number in range(LONG_LIFE):
            await timed(taken, wayhold.revise(trip.id, f"we're {2 - number % 2} now"))
        first, last = (statistics.median(part) * 1e3 for part in (taken[:10], taken[-10:]))
        print(f"Of {LONG_LIFE} turns, the first 10 take {first:.0f} ms and the last {last:.0f} ms")


if __name__ == "__main__":
    asyncio.run(main())
