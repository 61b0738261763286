"""The trips of a set. Between them they take each branch of a workflow, and cause every event."""

import datetime as dt

import pytest
from temporalio.client import WorkflowFailureError

from tests.booking.scene import HERON, LARK, eventually
from tests.releases.studio import FAR_AHEAD, LONG_AGO, bug
from tests.standin.wares import usd
from tests.workflows.conftest import Gap
from wayhold.activities import choosing
from wayhold.activities.errands import Errands
from wayhold.ledger import events
from wayhold.ledger.commands import Ledger
from wayhold.ledger.queries import Queries
from wayhold.ledger.standing import Standing
from wayhold.planning import checker, day_planner

HOTEL = "a different hotel in Austin"
TEXT = f"Denver to Austin, {FAR_AHEAD} for one night, $900. I want to ride a zeppelin."
LAST_SECONDS = 10
"""Enough to stop the worker before a timer that is set at the end."""


async def with_a_supplier(studio):
    """None is left with a call to make, since the supplier's books are not kept."""
    await studio.operator.allow("acme")
    async with studio.worker(max_rounds=2):
        await _changes(studio)
        await _setbacks(studio)
        await _interruptions(studio)
        await _news(studio)
        await studio.operator.reconcile()
    await studio.operator.forbid("acme")


async def _changes(studio):
    trip = await studio.booked("changed")
    await studio.client.revise(trip.id, HOTEL)
    await studio.confirm(trip)
    await studio.client.revise(trip.id, "make it $10")
    await studio.open("infeasible", budget=usd(10))
    await studio.until(await studio.open("expired", approval_seconds=1), "expired")
    await studio.until(await studio.booked("completed", start=LONG_AGO), "completed")

    trip = await studio.client.plan(TEXT)
    await studio.client.revise(trip.id, "one day later")
    await studio.cancel(trip)
    trip = await studio.cancel(await studio.booked("erased"))
    await studio.client.erase(trip.id)


async def _setbacks(studio):
    await studio.standin.script("sell_out", on="hold", offer=LARK.id)
    await studio.booked("second-round")
    await studio.standin.script("drop_request", on="hold", offer=LARK.id)
    await studio.booked("unanswered-hold")
    for stay in (LARK, HERON):
        await studio.standin.script("sell_out", on="hold", offer=stay.id)
    trip = await studio.open("out-of-rounds", approval_seconds=1)
    await eventually(lambda: _has(studio, trip, "holds_expired"))
    await studio.until(trip, "failed")


async def _interruptions(studio):
    with bug(day_planner, "plan_day"):
        trip = await studio.open("resumed")
    await studio.confirm(await studio.client.resume(trip.id))

    for stop in ("terminate", "cancel"):
        trip = await _stopped(studio, stop, "hold", studio.open(f"workflow-{stop}", wait=False))
    await _stopped(studio, "cancel", "confirm", studio.confirm(trip, wait=False))
    await studio.cancel(await studio.client.trip("workflow-terminate"))


async def _stopped(studio, stop, call, command):
    """Stops the workflow while the supplier has that call, and then resumes the trip."""
    delayed = (await studio.standin.books()).faults["delay_reply"]
    await studio.standin.script("delay_reply", on=call, offer=LARK.id)
    trip = await command
    await studio.standin.until(lambda books: books.faults["delay_reply"] > delayed)
    await getattr(workflow := studio.town.workflow(trip), stop)()
    with pytest.raises(WorkflowFailureError):
        await workflow.result()
    await studio.standin.relent()
    return await studio.client.resume(trip.id)


async def _news(studio):
    await studio.standin.script("overcharge", on="confirm", offer=LARK.id)
    trip = await studio.booked("overcharged")
    await studio.resolve("accepted")
    await studio.until(trip, "booked")

    trip = await studio.booked("restored")
    report = await studio.client.disruptions.report(LARK.name, trip.request.start, reason="flood")
    await studio.until(trip, "held")
    await studio.client.disruptions.lift(report.disruption.id, "wrong hotel")
    await studio.until(trip, "booked")
    await studio.standin.until(lambda books: not books.live_holds)


async def on_the_catalogue(studio):
    """These are the trips that are left open."""
    async with studio.worker(suppliers={}, reconcile_seconds=1):
        await _rivals(studio)
        await _long_history(studio, await studio.booked("booked"))
        await studio.client.revise((await studio.booked("change-waiting")).id, HOTEL)
        with bug(checker, "violations"):
            await studio.open("failed")

        trip = await studio.booked("unrepaired")
        await studio.client.disruptions.report("WH 2", trip.request.end, reason="strike")
        await studio.until(trip, "needs_attention")
        for _ in range(2):  # The first has the books compared.
            await studio.town.sweep()

        for id in ("confirming", "lapsed"):
            await studio.open(id)
        await _cut_off(studio)


async def _rivals(studio):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(choosing, "solve", gap := Gap(choosing.solve))
        slow = await studio.open("outrun", wait=False)
        async with gap:
            await studio.open("held", start=slow.request.start)
        await studio.client.wait(slow.id)

    # As when a rival lets go of the last room between the search and the explanation.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(choosing, "choose", lambda *_: patch.undo())
        await studio.open("possible-after-all")


async def _long_history(studio, trip):
    async def run():
        return (await studio.town.workflow(trip).describe()).run_id

    async def continued():
        await studio.client.resume(trip.id)
        return await run() != first

    first = await run()
    await eventually(continued, seconds=120)


async def _cut_off(studio):
    trip = await studio.booked("cancelling")
    with bug(Errands, "run"):
        await studio.cancel(trip, wait=False)

        async def pausing():
            history = await studio.town.workflow(trip).fetch_history()
            kinds = [event.WhichOneof("attributes") for event in history.events]
            failed = "activity_task_failed_event_attributes" in kinds
            return failed and kinds[-1] == "timer_started_event_attributes"

        await eventually(pausing)

    with pytest.MonkeyPatch.context() as patch:
        soon, ends = dt.datetime.now(dt.UTC) + dt.timedelta(seconds=LAST_SECONDS), Standing.ends
        patch.setattr(Standing, "ends", property(lambda s: max(soon, ends.fget(s))))
        await studio.rests(await studio.booked("over", start=LONG_AGO))
    await studio.rests(await studio.open("overdue", approval_seconds=LAST_SECONDS))
    studio.fates |= {"cancelling": "cancelled", "over": "completed", "overdue": "expired"}


async def with_no_worker(studio):
    await studio.open("planning", wait=False)
    for id in ("confirming", "lapsed"):
        await studio.confirm(await studio.client.trip(id), wait=False)
    studio.fates |= {"planning": "held", "confirming": "booked"}

    # By itself this takes half an hour of waiting, so it is recorded as a worker would.
    s = await Queries(studio.town.pool).standing("lapsed")
    lapse = events.ApprovalLapsed(after=s.seq, worst_case_loss=s.approved_loss + usd(200))
    assert not await Ledger(studio.town.pool).desk(s.id, "booker").turn(lapse)


async def _has(studio, trip, type):
    return type in await studio.types(trip)
