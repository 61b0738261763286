"""Waits on a trip by polling the ledger, which needs no session and works without Temporal."""

import asyncio
import time
from collections.abc import AsyncIterator
from functools import partial

from wayhold.ledger import agenda
from wayhold.ledger.queries import Head, Queries
from wayhold.ledger.standing import Standing
from wayhold.service.servers import Notify, Servers, Unavailable
from wayhold.trips.trip import Status

STALL_SECONDS = 2.0
"""A trip that is silent for this long is woken again, and the local stack is looked over."""
REPRICE_SECONDS = 60


class Follower:
    def __init__(self, servers: Servers, notify: Notify | None) -> None:
        self._servers, self._notify = servers, notify
        self._queries = Queries(servers.pool)

    async def now(self, trip: str) -> Standing:
        return await self._servers.patiently(partial(self._queries.standing, trip))

    async def outcome(self, trip: str) -> Standing:
        """Once it has one, or needs a person."""
        while True:
            seen = [head.seq async for head in self.moves(trip)][-1]
            if (s := await self.now(trip)).seq == seen:
                return s

    async def up_to_date(self, trip: str) -> Standing:
        """Once it is planned and, if held, has caught up with new prices and disruptions."""
        began, woken = time.monotonic(), False
        while _is_changing(s := await self.now(trip)):
            if s.phase == Status.HELD and time.monotonic() > began + REPRICE_SECONDS:
                raise Unavailable(f"trip {trip} needs new prices. Is a worker running?")
            woken = woken or await self._servers.wake(trip)
            await _pause(began)
            await self.outcome(trip)
        return s

    async def moves(self, trip: str) -> AsyncIterator[Head]:
        """Each change that is seen, ending with the outcome."""
        began = moved = time.monotonic()
        seq, stalls = 0, 0
        while True:
            head = await self._servers.patiently(partial(self._queries.head, trip))
            if head.seq != seq or not head.moving:
                seq, moved, stalls = head.seq, time.monotonic(), 0
                yield head
            if not head.moving:
                return
            if head.resting:
                moved = time.monotonic()
            if time.monotonic() - moved > STALL_SECONDS * 2**stalls:
                stalls += 1
                await self._servers.heal()
                reached = await self._servers.wake(trip)
                if stalls == 4 and self._notify:
                    cause = "Is a worker running?" if reached else "Temporal is not answering."
                    self._notify(f"Trip {trip} is recorded but not moving. {cause}")
            await _pause(began)


def _is_changing(s: Standing) -> bool:
    if s.phase == Status.HELD:
        return bool(s.outdated) or any(agenda.news(s))
    return s.phase == Status.PLANNING and not s.awaits_operator


async def _pause(began: float) -> None:
    await asyncio.sleep(min(0.25, max(0.01, (time.monotonic() - began) / 25)))
