"""What goes wrong in a campaign: at the suppliers, to the workers and to the servers."""

import asyncio
import itertools
import random
from collections import Counter
from contextlib import suppress

import psutil

from tests.campaign.crew import Seam
from tests.stack.rig import kill
from tests.standin.faults import Fault
from wayhold.activities.errands import FRESH_SECONDS
from wayhold.activities.signatures import TASK_SECONDS
from wayhold.trips.booking import Call
from wayhold.trips.offers import Cancellation

TIMEOUT_SECONDS = 2.5
"""After this an adapter gives up on a call."""
PATIENCE_SECONDS = 4
"""After this trouble is put before the operator."""

_LOST = (Fault.DROP_REQUEST, Fault.DROP_REPLY, Fault.SERVER_ERROR)
_SLOW = (Fault.DELAY_REQUEST, Fault.DELAY_REPLY)
_PENDING = (Fault.PEND_THEN_CONFIRM, Fault.PEND_THEN_REJECT)
WEATHER = (
    # The faults, the share of calls that each strikes, and how.
    (_LOST, 0.015, {}),
    (_SLOW, 0.015, {"seconds": 0.5}),
    (_SLOW, 0.005, {"seconds": 4}),
    ((Fault.RATE_LIMIT,), 0.015, {"seconds": 0}),
    ((Fault.RATE_LIMIT,), 0.002, {"seconds": 1}),
    ((Fault.DUPLICATE,), 0.03, {"seconds": 0}),
    ((Fault.DUPLICATE,), 0.03, {"seconds": 5}),
    ((Fault.EXPIRE_HOLD,), 0.025, {}),
    ((Fault.SELL_OUT,), 0.01, {"seconds": 3}),
    ((Fault.CHANGE_PRICE,), 0.012, {"seconds": 8, "percent": 10}),
    ((Fault.CHANGE_PRICE,), 0.005, {"seconds": 8, "percent": -10}),
    ((Fault.CHANGE_TERMS,), 0.012, {"seconds": 8, "terms": Cancellation(fee_percent=60)}),
    (_LOST, 0.025, {"on": Call.CONFIRM}),
    (_SLOW, 0.015, {"on": Call.CONFIRM, "seconds": 8}),
    ((Fault.SELL_OUT, Fault.EXPIRE_HOLD), 0.04, {"on": Call.CONFIRM, "seconds": 5}),
    ((Fault.CHANGE_PRICE,), 0.02, {"on": Call.CONFIRM, "seconds": 8, "percent": 10}),
    (_PENDING, 0.015, {"seconds": 1}),
    (_PENDING, 0.008, {"seconds": 7}),
    ((Fault.OVERCHARGE,), 0.015, {"percent": 10}),
    (_LOST, 0.04, {"on": Call.CANCEL}),
    ((Fault.REFUSE_CANCEL,), 0.15, {}),
    ((Fault.WITHHOLD_REFUND,), 0.15, {"seconds": 6}),
)

TRIPS_A_BLOW = 6
SEAM_CALLS = (*[Call.CONFIRM] * 7, Call.HOLD, Call.RELEASE, Call.CANCEL)
SEAM_SECONDS = 4
"""How long a worker has to reach a seam, before it is struck wherever it is."""
PAUSE_SECONDS = (TASK_SECONDS + 1, TASK_SECONDS + 2, TASK_SECONDS + 4, FRESH_SECONDS + 2)
BLOWS = ("worker paused", "worker killed", "postgres killed", "temporal killed")
_DECK = (*BLOWS, *["worker paused"] * 6, *["worker killed"] * 2, *["outage"] * 3)
OUTAGE_CALLS = 30
"""An outage strikes so many of one supplier's calls in a row, and counts among its faults."""


async def trouble_suppliers(standins, seed):
    dice = random.Random(f"{seed} weather")
    for standin, (faults, rate, details) in itertools.product(standins.values(), WEATHER):
        await standin.at_random(dict.fromkeys(faults, rate), dice.getrandbits(32), **details)


class Storm:
    """Blows fall at even steps of the campaign's progress, so a slow machine gets no more."""

    def __init__(self, stack, workers, standins, seed):
        self.dealt = Counter()
        self._stack, self._dice = stack, random.Random(f"{seed} storm")
        self._standins = list(standins.values())
        self._servers = asyncio.Lock()
        self._standing = asyncio.Queue()
        for worker in workers:
            self._standing.put_nowait(worker)

    async def rage(self, trips, next_plan):
        """`next_plan` waits for one more trip's first plan."""
        count = max(trips // TRIPS_A_BLOW, len(BLOWS))
        names = [*BLOWS, *itertools.islice(itertools.cycle(_DECK), count - len(BLOWS))]
        self._dice.shuffle(names)
        async with asyncio.TaskGroup() as blows:
            for name in names:
                await next_plan()
                blows.create_task(self._draw(name))
                for _ in range(trips // count - 1):
                    await next_plan()

    def _draw(self, name):
        dice, victim = self._dice, name.split()[0]
        if name == "outage":
            fault = dice.choice((*_LOST, *_SLOW))
            return dice.choice(self._standins).script(fault, times=OUTAGE_CALLS, seconds=10)
        if victim != "worker":
            return self._kill_server(victim, dice.uniform(0, 1))
        pause = dice.choice(PAUSE_SECONDS) if name == "worker paused" else None
        return self._strike(name, dice.choice(list(Seam)), dice.choice(SEAM_CALLS), pause)

    async def _strike(self, name, seam, call, pause):
        worker = await self._standing.get()
        at_seam = await worker.freeze(seam, call, SEAM_SECONDS)
        self.dealt[f"{name} {seam if at_seam else 'elsewhere'}"] += 1
        if pause:
            await asyncio.sleep(pause)
            worker.thaw()
        else:
            # A worker needs both servers to start, and ends with an error without them.
            async with self._servers:
                worker.kill()
                await worker.ready()
        self._standing.put_nowait(worker)

    async def _kill_server(self, name, outage):
        async with self._servers:
            before = self._stack.endpoints()
            server = psutil.Process(getattr(await self._stack.status(), name).pid)
            with suppress(psutil.NoSuchProcess):
                await kill([server, *server.children(recursive=True)])
            self.dealt[f"{name} killed"] += 1
            await asyncio.sleep(outage)
            await to_the_end(self._stack.heal())
            if self._stack.endpoints() != before:
                raise RuntimeError(f"another program took the port of {name}: run again")


async def to_the_end(starting):
    """A server whose start was interrupted could appear after the stack has been stopped."""
    task = asyncio.ensure_future(starting)
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.wait([task])
