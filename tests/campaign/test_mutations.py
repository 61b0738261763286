"""The campaign can fail: its judge catches each safeguard's absence, and passes the same scene
with the safeguard in place."""

import asyncio
from uuid import uuid4

import pytest

from tests.campaign.breaches import Breach
from tests.campaign.judge import judge
from tests.standin.adapter import Adapter
from tests.standin.faults import Fault
from tests.standin.wire import Personality
from wayhold.activities.errands import Errands
from wayhold.ledger.booking import Desk
from wayhold.suppliers.directory import Directory
from wayhold.trips.booking import Booking, Call, Found
from wayhold.trips.steps import Silence

pytestmark = pytest.mark.parametrize("mutated", [False, True], ids=["intact", "taken out"])


async def assert_caught(stage, breach, mutated):
    violations = judge(await stage.evidence())
    if mutated:
        assert breach in {violation.breach for violation in violations}
    else:
        assert violations == []


async def test_a_lost_reply_buys_twice_without_the_look_up(stage_for, monkeypatch, mutated):
    make = Directory.call

    async def taking_silence_for_no(self, call, order, party):
        said = await make(self, call, order, party)
        unknown = (call, said) == (Call.CONFIRM, Silence.NO_REPLY)
        return Booking(key=order.key, found=Found.REFUSED) if unknown else said

    if mutated:
        monkeypatch.setattr(Directory, "call", taking_silence_for_no)
    async with stage_for(Personality.QUOTES) as stage:
        await stage.standin.script(Fault.DROP_REPLY, on=Call.CONFIRM)
        await stage.approve()
        assert (await stage.outcome()).status == "booked"
        await assert_caught(stage, Breach.DOUBLE_PURCHASE, mutated)


async def buy_with_a_late_request(stage):
    """The first request lands only once Wayhold has looked for it, and has acted on that."""

    def has_acted(books):
        return len(books.received(Call.CONFIRM)) > 1 or len(books.received(Call.LOOK_UP)) > 1

    await stage.standin.script(Fault.DELAY_REQUEST, on=Call.CONFIRM)
    await stage.approve()
    await stage.standin.until(has_acted)
    await stage.standin.relent()
    assert (await stage.outcome()).status == "booked"


async def test_a_late_request_buys_twice_under_fresh_keys(stage_for, monkeypatch, mutated):
    confirm = Adapter.confirm

    async def under_a_fresh_key(self, order, party):
        booking = await confirm(self, order.model_copy(update={"key": uuid4()}), party)
        return booking.model_copy(update={"key": order.key})

    if mutated:
        monkeypatch.setattr(Adapter, "confirm", under_a_fresh_key)
    async with stage_for(Personality.QUOTES) as stage:
        await buy_with_a_late_request(stage)
        await assert_caught(stage, Breach.DOUBLE_PURCHASE, mutated)


async def test_a_late_request_buys_twice_if_resent_where_keys_are_ignored(stage_for, mutated):
    claimed = Personality.QUOTES if mutated else Personality.CARELESS_QUOTES
    async with stage_for(Personality.CARELESS_QUOTES, claimed) as stage:
        await buy_with_a_late_request(stage)
        await assert_caught(stage, Breach.DOUBLE_PURCHASE, mutated)


class Straggler:
    """The first purchase stalls after the trip is read and before the intent, as in a pause."""

    def __init__(self, monkeypatch):
        self.stalled, self._woken, self._done = asyncio.Event(), asyncio.Event(), asyncio.Event()
        run = Errands.run

        async def straggling(errands, desk, s, errand, party):
            if errand.call != Call.CONFIRM or self.stalled.is_set():
                return await run(errands, desk, s, errand, party)
            self.stalled.set()
            await self._woken.wait()
            try:
                return await run(errands, desk, s, errand, party)
            finally:
                self._done.set()

        monkeypatch.setattr(Errands, "run", straggling)

    async def carry_on(self):
        self._woken.set()
        await self._done.wait()


async def test_a_second_intent_buys_twice_without_the_ticket(stage_for, monkeypatch, mutated):
    async def whoever_recorded_it(self, body):
        receipt = await self._run(f"{body.reservation}/step-{body.step}", body)
        return None if receipt.refusal else receipt

    if mutated:
        monkeypatch.setattr(Desk, "_step", whoever_recorded_it)
    straggler = Straggler(monkeypatch)
    async with stage_for(Personality.CARELESS_QUOTES) as stage:
        await stage.approve()
        await straggler.stalled.wait()
        try:
            # Another run takes over, as one does from a worker that has missed its heartbeat.
            await stage.town.workflow(await stage.town.client.trip(stage.diary.trip)).terminate()
            await stage.diary.approve(stage.town.client, stage.diary.approvals[0].quote)
            assert (await stage.outcome()).status == "booked"
        finally:
            await straggler.carry_on()
        await assert_caught(stage, Breach.DOUBLE_PURCHASE, mutated)


async def test_a_stale_intent_buys_for_a_cancelled_trip_without_the_step_and_state_checks(
    stage_for, monkeypatch, mutated
):
    straggler = Straggler(monkeypatch)
    async with stage_for(Personality.QUOTES) as stage:
        if mutated:
            await stage.town.pool.execute(
                """CREATE OR REPLACE FUNCTION wayhold.require(holds boolean, t wayhold.trips)
                RETURNS void LANGUAGE plpgsql AS 'BEGIN END'"""
            )
        await stage.approve()
        await straggler.stalled.wait()
        try:
            await stage.diary.cancel(stage.town.client)
            assert (await stage.outcome()).status == "cancelled"
        finally:
            await straggler.carry_on()
        await assert_caught(stage, Breach.UNAPPROVED, mutated)
