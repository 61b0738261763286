"""Travellers, who use only the public client."""

import asyncio
import random
import traceback
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from tests.campaign.diary import Diary, has_ended, is_booked, is_unrepaired
from tests.campaign.market import request_for
from tests.campaign.turns import turn_for
from wayhold.ledger.database import UNREACHABLE
from wayhold.service import QuoteChanged, Refused, Status, Unavailable, Unclear


class Temper(StrEnum):
    APPROVES = "approves"
    """And again whenever asked."""
    APPROVES_TWICE = "approves twice"
    """From two clients at once."""
    WALKS_AWAY = "walks away"
    """Approves once and never looks again, so that only the sweep can rescue the trip."""
    CANCELS = "cancels"
    """Approves, and cancels at some moment before, during or after that, or a later change."""
    NEVER_APPROVES = "never approves"
    DAWDLES = "dawdles"
    """Approves a first booking, ignores changes to it, and resumes only once the holds are gone."""


TEMPERS = {
    Temper.APPROVES: 3,
    Temper.APPROVES_TWICE: 2,
    Temper.WALKS_AWAY: 1,
    Temper.CANCELS: 2,
    Temper.NEVER_APPROVES: 1,
    Temper.DAWDLES: 1,
}
"""Of every ten."""
_LEAVE = (Temper.WALKS_AWAY, Temper.NEVER_APPROVES)


@dataclass(frozen=True)
class Clients:
    usual: object
    second: object
    hasty: object
    """Its trips and their changes expire within seconds."""


class Journey:
    def __init__(self, number, temper, seed, clients):
        self._dice = dice = random.Random(f"{seed} traveller {number}")
        self.diary = Diary(f"traveller{number}@example.com", request_for(number, dice))
        self.planned = asyncio.Event()
        self.at_rest = asyncio.Event()
        """The trip has ended, or has been left to its deadline or the operator."""
        self.nudged = asyncio.Event()
        """The trip is waiting for an approval."""
        self.reopening = False
        """A command is on its way that may set an ended trip going again."""
        self._temper, self._clients, self._key = temper, clients, f"{seed} {number}"
        self._early_turns = dice.choice((0, 0, 0, 1))
        self._late_turns = 1 if temper == Temper.DAWDLES else dice.choice((0, 1, 1, 2))
        self._resumes = dice.choice((0, 2, 2, 2)) * (temper not in _LEAVE)

    def wind_down(self):
        self._early_turns = self._late_turns = self._resumes = 0

    async def travel(self):
        await self._until_done(self._open)
        async with asyncio.TaskGroup() as tasks:
            following = tasks.create_task(self._until_done(self._follow))
            if self._temper == Temper.CANCELS:
                await self._cancel(self._dice.random(), self._dice.expovariate(1), following)
        self.at_rest.set()
        while self._temper not in _LEAVE:
            self.nudged.clear()
            await self.nudged.wait()
            await self._until_done(self._follow)

    async def _open(self):
        hasty = self._temper in (*_LEAVE, Temper.DAWDLES)
        client, diary = self._clients.hasty if hasty else self._clients.usual, self.diary
        trip = await client.plan(diary.request, objective="cheapest", key=self._key, wait=False)
        assert not isinstance(trip, Unclear), trip
        diary.trip = trip.id

    async def _follow(self):
        while True:
            trip = await self.diary.wait(self._clients.usual)
            self.planned.set()
            if self._has_a_turn(trip):
                await self._revise(trip)
            elif self._resumes and (trip.status == Status.FAILED or is_unrepaired(trip)):
                await self._resume(trip)
            elif has_ended(trip) or is_unrepaired(trip) or self._leaves(trip):
                return
            elif trip.status == Status.FAILED:
                await self.diary.cancel(self._clients.usual)
            elif trip.status == Status.HELD:
                await self._decide(trip)
                if self._temper == Temper.WALKS_AWAY:
                    return
            else:
                self.at_rest.set()
                await asyncio.sleep(1)

    def _leaves(self, trip):
        failed = trip.status == Status.FAILED
        return {
            Temper.NEVER_APPROVES: True,
            Temper.WALKS_AWAY: failed,
            Temper.DAWDLES: failed or (trip.status == Status.HELD and trip.fallback),
        }.get(self._temper)

    def _has_a_turn(self, trip):
        if self._early_turns and trip.status in (Status.HELD, Status.INFEASIBLE, Status.FAILED):
            self._early_turns -= 1
            return True
        on_top = trip.status == Status.HELD and self.diary.approvals and self._dice.random() < 0.3
        if self._late_turns and (is_booked(trip) or on_top):
            self._late_turns -= 1
            return True
        return False

    async def _revise(self, trip):
        turn, budget = turn_for(trip, self._dice)
        self.diary.later_budgets.append(budget)
        key = str(len(self.diary.later_budgets))

        async def ask():
            with suppress(Refused):  # The trip has moved on.
                answer = await self._clients.usual.revise(trip.id, turn, key=key)
                assert not isinstance(answer, Unclear), (turn, answer)

        await self._reopen(ask)

    async def _resume(self, trip):
        if self._temper == Temper.DAWDLES and trip.deadline:
            self.at_rest.set()
            await asyncio.sleep(1)
            return
        self._resumes -= 1
        clients = (self._clients.usual, self._clients.second)[: self._dice.randint(1, 2)]
        await self._reopen(
            lambda: asyncio.gather(*(c.resume(trip.id, wait=False) for c in clients))
        )

    async def _reopen(self, act):
        self.reopening = True
        await self._until_done(act, again_after_error=False)
        self.reopening = False

    async def _decide(self, trip):
        """A change is sometimes withdrawn, before it is approved or while it is being bought."""
        usual, second, dice = self._clients.usual, self._clients.second, self._dice
        quote = await usual.quote(trip.id)
        if quote.version != trip.version:
            raise QuoteChanged
        await asyncio.sleep(dice.uniform(0, 1))
        doubt = dice.random() if trip.fallback else 1
        if doubt > 0.12:
            clients = (usual, second) if self._temper == Temper.APPROVES_TWICE else (usual,)
            approve = partial(self.diary.approve, quote=quote, request=trip.request)
            for error in await asyncio.gather(*map(approve, clients), return_exceptions=True):
                if error:
                    raise error
        if doubt < 0.35:
            await asyncio.sleep(dice.expovariate(3))
            await self.diary.cancel(second, change_only=True)

    async def _cancel(self, stage, seconds, following):
        """Mostly the time counts from an approval, since that is when money moves."""
        approvals = 0 if stage < 0.2 else 1 if stage < 0.7 else 2
        while len(self.diary.approvals) < approvals and not following.done():  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        await asyncio.sleep(seconds)
        await self._until_done(lambda: self.diary.cancel(self._clients.second))

    async def _until_done(self, act, again_after_error=True):
        while True:
            try:
                return await act()
            except (Refused, Unavailable):
                await asyncio.sleep(0.2)
            except Exception:
                self.diary.errors.append(traceback.format_exc())
                if not again_after_error:
                    return None
                await asyncio.sleep(5)


def journeys(count, seed, clients):
    dice, tempers = random.Random(f"{seed} tempers"), []
    while len(tempers) < count:
        tempers += dice.sample(list(TEMPERS), sum(TEMPERS.values()), counts=TEMPERS.values())
    return [Journey(number, tempers[number], seed, clients) for number in range(count)]


async def nudge(travellers, client):
    """Tells travellers who have stopped looking that a repair is waiting for them."""
    while True:
        with suppress(*UNREACHABLE):
            waiting = {trip.id async for trip in client.trips(Status.HELD)}
            for journey in travellers:
                if journey.diary.trip in waiting:
                    journey.nudged.set()
        await asyncio.sleep(0.5)
