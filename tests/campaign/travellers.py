"""Travellers, who use only the public client and keep their own record of what they agreed to."""

import asyncio
import datetime as dt
import random
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum

from tests.campaign.market import request_for
from tests.standin.books import now
from wayhold.service import (
    Money,
    Party,
    Quote,
    Refused,
    Request,
    Status,
    Traveller,
    Unavailable,
    Unclear,
)

ENDED = (Status.BOOKED, Status.INFEASIBLE, Status.FAILED, Status.EXPIRED, Status.CANCELLED)


class Temper(StrEnum):
    APPROVES = "approves"
    """And again whenever asked."""
    APPROVES_TWICE = "approves twice"
    """From two clients at once."""
    WALKS_AWAY = "walks away"
    """Approves once and never looks again, so that only the sweep can rescue the trip."""
    CANCELS = "cancels"
    """Approves, and cancels at some moment before, during or after that."""
    NEVER_APPROVES = "never approves"


TEMPERS = {
    Temper.APPROVES: 4,
    Temper.APPROVES_TWICE: 2,
    Temper.WALKS_AWAY: 1,
    Temper.CANCELS: 2,
    Temper.NEVER_APPROVES: 1,
}
"""Of every ten."""


@dataclass
class Approval:
    at: dt.datetime
    quote: Quote
    acknowledged: bool = False


@dataclass
class Diary:
    """One traveller's own record."""

    email: str
    request: Request
    trip: str | None = None
    approvals: list[Approval] = field(default_factory=list)
    fees_accepted: Money | None = None
    """For cancelling."""
    seen_to_end: dt.datetime | None = None
    errors: list[str] = field(default_factory=list)
    """What the client raised that it does not document."""

    async def approve(self, client, quote):
        self.approvals.append(approval := Approval(now(), quote))
        names = (Traveller(first_name="Sample", last_name="Traveller"),) * self.request.travellers
        party = Party(travellers=names, email=self.email)
        await client.confirm(self.trip, quote, party=party, wait=False)
        approval.acknowledged = True

    async def cancel(self, client):
        self.fees_accepted = (await client.cancel_quote(self.trip)).fees
        await client.cancel(self.trip, accept_fees=self.fees_accepted, wait=False)

    async def wait(self, client):
        trip = await client.wait(self.trip)
        if trip.status in ENDED:
            self.seen_to_end = self.seen_to_end or now()
        return trip


@dataclass(frozen=True)
class Clients:
    usual: object
    second: object
    hasty: object
    """Its trips expire within seconds."""


class Journey:
    def __init__(self, number, temper, seed, clients):
        self._dice = random.Random(f"{seed} traveller {number}")
        self.diary = Diary(f"traveller{number}@example.com", request_for(number, self._dice))
        self.planned = asyncio.Event()
        self.at_rest = asyncio.Event()
        """The trip has ended, or has been left to its deadline or the operator."""
        self._temper, self._clients = temper, clients

    async def travel(self):
        await self._until_done(self._open)
        async with asyncio.TaskGroup() as tasks:
            if self._temper == Temper.CANCELS:
                tasks.create_task(self._cancel(self._dice.random(), self._dice.expovariate(1)))
            await self._until_done(self._follow)
        self.at_rest.set()

    async def _open(self):
        leaves = self._temper in (Temper.WALKS_AWAY, Temper.NEVER_APPROVES)
        client, diary = self._clients.hasty if leaves else self._clients.usual, self.diary
        trip = await client.plan(diary.request, objective="cheapest", key=diary.email, wait=False)
        assert not isinstance(trip, Unclear), trip
        diary.trip = trip.id

    async def _follow(self):
        client, diary = self._clients.usual, self.diary
        while True:
            status = (await diary.wait(client)).status
            self.planned.set()
            if status in ENDED or self._temper == Temper.NEVER_APPROVES:
                return
            if status != Status.HELD:
                self.at_rest.set()
                await asyncio.sleep(1)
                continue
            quote = await client.quote(diary.trip)
            await asyncio.sleep(self._dice.uniform(0, 1))
            if self._temper == Temper.APPROVES_TWICE:
                await asyncio.gather(
                    self._approve(client, quote), self._approve(self._clients.second, quote)
                )
            else:
                await diary.approve(client, quote)
            if self._temper == Temper.WALKS_AWAY:
                return

    async def _approve(self, client, quote):
        with suppress(Refused, Unavailable):
            await self.diary.approve(client, quote)

    async def _cancel(self, stage, seconds):
        """Mostly the time counts from the approval, since that is when money moves."""
        while stage > 0.25 and not (self.diary.approvals or self.diary.seen_to_end):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        await asyncio.sleep(seconds)
        await self._until_done(lambda: self.diary.cancel(self._clients.second))

    async def _until_done(self, act):
        while True:
            try:
                return await act()
            except (Refused, Unavailable):
                await asyncio.sleep(0.2)
            except Exception:
                self.diary.errors.append(traceback.format_exc())
                await asyncio.sleep(5)


def journeys(count, seed, clients):
    dice, tempers = random.Random(f"{seed} tempers"), []
    while len(tempers) < count:
        tempers += dice.sample(list(TEMPERS), sum(TEMPERS.values()), counts=TEMPERS.values())
    return [Journey(number, tempers[number], seed, clients) for number in range(count)]
