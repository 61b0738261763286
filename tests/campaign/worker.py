"""Wayhold's own worker, which the campaign can have freeze at a seam of a call to a supplier.

On stdin, `SEAM CALL` makes it halt there and wait for the campaign's SIGSTOP, and an empty line
lets it go on. On stdout it says `started` and `halted`, and `buying KEY` and `done KEY` around each
purchase.

Some rounds of planning also meet a bug, which fails their trip or its change.
"""

import asyncio
import os
import random
import sys
import threading

from tests.campaign.crew import PlantedBug, Seam
from wayhold.activities.errands import Errands
from wayhold.ledger.booking import Desk
from wayhold.ledger.commands import Round
from wayhold.ledger.events import TripHeld
from wayhold.service import Settings, sweep
from wayhold.service.worker import serve
from wayhold.suppliers.directory import Directory
from wayhold.trips.booking import Call

BUGGY_DAYS, BUGGY_CHECKS = 0.02, 0.05


class Seams:
    def __init__(self):
        self._armed, self._let_go = None, threading.Event()

    def listen(self):
        for line in sys.stdin:
            (self._let_go.clear if line.strip() else self._let_go.set)()
            self._armed = line.strip()
        os._exit(1)  # The campaign is gone.

    def passing(self, seam, call):
        if self._armed == f"{seam} {call}":
            # A SIGSTOP of its own could come after the campaign's SIGCONT, and last for ever.
            print("halted", flush=True)
            self._let_go.wait()

    def install(seams):
        run, intend, make = Errands.run, Desk.intend, Directory.call
        keep_scheduled = sweep.keep_scheduled

        async def running(self, desk, s, errand, party):
            if errand.call != Call.CONFIRM:
                return await run(self, desk, s, errand, party)
            print("buying", errand.reservation.id, flush=True)
            try:
                return await run(self, desk, s, errand, party)
            finally:
                print("done", errand.reservation.id, flush=True)

        async def intending(self, was, now, call, ticket):
            seams.passing(Seam.BEFORE_INTENT, call)
            if receipt := await intend(self, was, now, call, ticket):
                seams.passing(Seam.AFTER_INTENT, call)
            return receipt

        async def making(self, call, order, party):
            seams.passing(Seam.BEFORE_CALL, call)
            said = await make(self, call, order, party)
            seams.passing(Seam.AFTER_CALL, call)
            return said

        async def scheduling(*details):
            print("started", flush=True)
            await keep_scheduled(*details)

        Errands.run, Desk.intend, Directory.call = running, intending, making
        sweep.keep_scheduled = scheduling


def plant_bugs():
    """The dice are the round's, so every worker and every retry meets the same bug."""
    reserve, settle = Round.reserve, Round.settle

    def strike(round, where, rate):
        if random.Random(f"{round.trip} {round.number} {where}").random() < rate:
            raise PlantedBug

    async def reserving(self, day, *details, **named):
        strike(self, day, BUGGY_DAYS)
        return await reserve(self, day, *details, **named)

    async def settling(self, outcome):
        strike(self, "check", BUGGY_CHECKS * isinstance(outcome, TripHeld))
        return await settle(self, outcome)

    Round.reserve, Round.settle = reserving, settling


if __name__ == "__main__":
    plant_bugs()
    seams = Seams()
    seams.install()
    threading.Thread(target=seams.listen, daemon=True).start()
    asyncio.run(serve(Settings.from_env()))
