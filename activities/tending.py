"""Looks after a trip: does what its agenda has due, and says when more will be."""

import asyncio
import datetime as dt
import time
from collections.abc import Awaitable

from temporalio import activity

from wayhold.activities import signatures as steps
from wayhold.activities.causes import cause, interruption
from wayhold.activities.errands import Errands
from wayhold.activities.messages import Duty, Task
from wayhold.ledger import agenda
from wayhold.ledger.agenda import Errand, News
from wayhold.ledger.booking import Desk
from wayhold.ledger.commands import Ledger
from wayhold.ledger.events import TripResumed
from wayhold.ledger.queries import Queries
from wayhold.ledger.schedule import BARRED_POLL, Schedule
from wayhold.ledger.standing import Standing
from wayhold.trips.booking import Call
from wayhold.trips.reservations import State
from wayhold.trips.travellers import Party
from wayhold.trips.trip import Status

SHIFT_SECONDS = 10
"""After this long, a trip gives way to others."""
CALLS_AT_ONCE = 8
REFUSALS_IN_A_ROW = 5


class Tending:
    def __init__(
        self,
        ledger: Ledger,
        queries: Queries,
        schedule: Schedule,
        errands: Errands,
        planning: Duty,
    ) -> None:
        """`planning` is the duty of a trip that needs planning, but for its round."""
        self._ledger = ledger
        self._queries = queries
        self._schedule = schedule
        self._errands = errands
        self._planning = planning

    @activity.defn(name=steps.READ_DUTY.name)
    async def read_duty(self, trip: str) -> Duty:
        s = await self._queries.standing(trip)
        if s.phase == Status.PLANNING and not s.awaits_operator:
            if stopped := await interruption(s):
                resumed = TripResumed(after=s.seq, interrupted=stopped)
                await self._ledger.desk(trip, "workflow", cause()).turn(resumed)
                return await self.read_duty(trip)
            if agenda.comes_before_planning(s):
                return Duty(task=Task.TEND)
            where = {"attempt": s.attempt.seq, "last_round": s.round}
            return self._planning.model_copy(update=where)
        entry = agenda.next_up(s)
        due = entry.due if entry else None
        if due and due <= s.now:
            return Duty(task=Task.TEND)
        if barred := agenda.is_barred(s):
            due = min(due or s.now + BARRED_POLL, s.now + BARRED_POLL)
        await self._schedule.put_off(trip, s.seq, due)
        if due is None:
            return Duty(task=Task.NOTHING)
        seconds = (due - s.now).total_seconds()
        return Duty(task=Task.REST, seconds=seconds, reconcile=barred and not s.reconciled)

    @activity.defn(name=steps.TEND.name)
    async def tend(self, trip: str) -> None:
        desk = self._ledger.desk(trip, "booker", cause())
        ends, refusals = time.monotonic() + SHIFT_SECONDS, 0
        s = await self._queries.standing(trip)
        while (entry := agenda.next_up(s)) and entry.due <= s.now and time.monotonic() < ends:
            seq = s.seq
            if isinstance(entry.task, News):
                await desk.tell(entry.task)
            elif not isinstance(entry.task, Errand):
                await desk.turn(entry.task)
            elif entry.task.call == Call.CONFIRM:
                await self._buy(desk, s, entry.task, ends)
            else:
                due = agenda.due_now(s, entry.task.call)[:CALLS_AT_ONCE]
                await _to_the_end(*(self._errands.run(desk, s, each, Party()) for each in due))
            s = await self._queries.standing(trip)
            refusals = refusals + 1 if s.seq == seq else 0
            if refusals == REFUSALS_IN_A_ROW:
                raise RuntimeError(f"the ledger keeps refusing what trip {trip} has due")

    async def _buy(self, desk: Desk, s: Standing, errand: Errand, ends: float) -> None:
        """While purchases go as approved and nothing else happens, the trip isn't read again."""
        party = await self._queries.party(s.id) or Party()
        read, began = s, time.monotonic()
        queue = agenda.purchases(s) if errand.reservation.state == State.HELD else [errand]
        until = agenda.quiet_until(s)
        for each in queue:
            (receipt,) = await _to_the_end(self._errands.run(desk, s, each, party))
            r = receipt and receipt.reservation
            if not (receipt and r and receipt.head == s.seq + 2 and r.state == State.CONFIRMED):
                return
            now = read.now + dt.timedelta(seconds=time.monotonic() - began)
            if r.progress.concern or now >= until or time.monotonic() > ends:
                return
            s = s.model_copy(update={"seq": receipt.head, "now": now})


async def _to_the_end(*errands: Awaitable[steps.Result]) -> list[steps.Result]:
    """A call that is under way is never abandoned, since its answer may be the only record."""
    tasks = [asyncio.ensure_future(errand) for errand in errands]
    try:
        await asyncio.wait(tasks)
    except asyncio.CancelledError:
        await asyncio.wait(tasks)
        raise
    return await asyncio.gather(*tasks)
