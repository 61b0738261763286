"""Times confirming and cancelling trips of three sizes, in turns with the floor of a saga.

./run python benchmarks/booking.py [--trips N] [--seed N]
"""

import argparse
import asyncio
import datetime as dt
import random
import statistics
import uuid
from collections import defaultdict

import floor
from scratch import scratch_settings
from stopwatch import timed

from wayhold.service import Trip, Wayhold, temporal
from wayhold.service.stack.local import LocalStack

SIZES = {
    "3 days": "Austin, 2 nights",
    "7 days": "3 cities in Texas, 6 nights",
    "31 days": "Austin, Dallas, Houston, Denver, Phoenix and Miami, 30 nights",
}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, default=9)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    seconds: dict[str, list[float]] = defaultdict(list)

    async with scratch_settings() as settings, Wayhold.connect(settings) as wayhold:
        address = LocalStack(settings).endpoints().temporal_address
        client = await temporal.connect(address, external=False)
        async with floor.worker(client):
            print(f"{'':<8}{'items':>6}{'quote':>10}{'floor':>10}{'confirm':>18}{'cancel':>18}")
            for size, where in SIZES.items():
                seconds.clear()
                items = []
                for _ in range(args.trips + 1):
                    start = dt.date.today() + dt.timedelta(rng.randrange(30, 200))
                    trip = await wayhold.plan(f"Seattle to {where} from {start}")
                    assert isinstance(trip, Trip)
                    items.append(len(trip.items))
                    quote = await timed(seconds["quote"], wayhold.quote(trip.id))
                    trip = await timed(seconds["confirm"], wayhold.confirm(trip.id, quote))
                    assert trip.status == "booked"
                    fees = (await wayhold.cancel_quote(trip.id)).fees
                    trip = await timed(seconds["cancel"], wayhold.cancel(trip.id, accept_fees=fees))
                    assert trip.status == "cancelled"
                    saga = client.execute_workflow(
                        floor.IdleSaga.run,
                        items[-1],
                        id=str(uuid.uuid4()),
                        task_queue=floor.QUEUE,
                        request_eager_start=True,
                    )
                    await timed(seconds["floor"], saga)
                ms = {name: statistics.median(taken[1:]) * 1e3 for name, taken in seconds.items()}
                ratios = (
                    f"{ms[n]:>7.0f} ms{ms[n] / ms['floor']:>7.2f}×" for n in ("confirm", "cancel")
                )
                print(
                    f"{size:<8}{statistics.median(items):>6.0f}{ms['quote']:>7.0f} ms"
                    f"{ms['floor']:>7.0f} ms{''.join(ratios)}"
                )


if __name__ == "__main__":
    asyncio.run(main())
