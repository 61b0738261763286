"""A worker that freezes each trip at a seam of its own, so that one `kill -9` crashes them all.

A seam is the moment before or after a ledger write or a supplier call. The first argument is JSON:
for each trip, how many seams it passes. A line is printed for each trip as it freezes.
"""

import asyncio
import json
import sys
from collections import Counter

from temporalio import activity

from wayhold.activities import tending
from wayhold.ledger.transactions import Transactions
from wayhold.service import Settings, worker
from wayhold.suppliers.directory import Directory


def watch_seams(at_seam, patch=setattr):
    """Awaits `at_seam(trip, name)` at each seam of a trip's tending."""

    def around(owner, method, name):
        plain = getattr(owner, method)

        async def watched(self, subject, *rest, **options):
            if not activity.in_activity() or activity.info().activity_type != "tend":
                return await plain(self, subject, *rest, **options)
            trip, what = activity.info().workflow_id.rpartition("-")[2], name(subject, *rest)
            await at_seam(trip, f"before {what}")
            result = await plain(self, subject, *rest, **options)
            await at_seam(trip, f"after {what}")
            return result

        patch(owner, method, watched)

    def write(command):
        body = command.body
        return " ".join(
            [body.type, *(getattr(body, n) for n in ("call", "name") if hasattr(body, n))]
        )

    around(Transactions, "run", write)
    around(Directory, "call", lambda call, order, _: f"{call} {order.item.offer.name}")
    patch(tending, "CALLS_AT_ONCE", 1)  # So that the seams come in one order.


if __name__ == "__main__":
    allowed, passed = json.loads(sys.argv[1]), Counter()

    async def freeze(trip, name):
        if passed[trip] == allowed.get(trip):
            print(json.dumps([trip, name]), flush=True)
            await asyncio.Event().wait()
        passed[trip] += 1

    watch_seams(freeze)
    worker.TRIPS_WITH_SUPPLIERS = 2 * len(allowed)
    asyncio.run(worker.serve(Settings.from_env()))
