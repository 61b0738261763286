from asyncio import gather

import pytest

from tests.booking.scene import HERON, KITES, LARK, eventually
from tests.standin.wares import usd
from tests.town import request, write_inventory
from wayhold.activities import retries
from wayhold.planning import checker, day_planner
from wayhold.service import Refused


@pytest.fixture
def bug(monkeypatch):
    """`with bug(module, name, broken):` a step has a fault, which fails a trip at once."""
    monkeypatch.setattr(retries, "TRIES_FOR_A_FAULT", 1)

    class Bug:
        def __init__(self, *where):
            self.where, self.patch = where, pytest.MonkeyPatch()

        def __enter__(self):
            self.patch.setattr(*self.where)

        def __exit__(self, *_):
            self.patch.undo()

    return Bug


def ids(trip):
    return {item.reservation for item in trip.items}


def crash(*_):
    raise ZeroDivisionError


async def failed_with_holds(scene, bug, **wishes):
    with bug(checker, "violations", crash):
        trip = await scene.plan(**wishes)
    assert (trip.status, len(trip.items)) == ("failed", 4)
    return trip


async def test_a_failed_trip_keeps_its_finished_days_and_resume_redoes_only_the_rest(stage, bug):
    scene = await stage(stays=())
    await scene.client.import_inventory(write_inventory(scene.folder), withdraw_missing=True)
    honest = day_planner.plan_day

    async def all_but_day_three(asked, goals, day, desk, search):
        if day != 3:
            return await honest(asked, goals, day, desk, search)

        async def others_are_done():
            return (await scene.types(desk_trip)).count("day_reserved") == 3

        desk_trip = await scene.client.trip(desk.trip)
        await eventually(others_are_done)
        raise ZeroDivisionError

    with bug(day_planner, "plan_day", all_but_day_three):
        failed = await scene.client.plan(request())
    assert "ZeroDivisionError in plan_day" in failed.failure
    assert [bool(day.items) for day in failed.days] == [True, True, False, True]

    first, second = await gather(*(scene.client.resume(failed.id) for _ in range(2)))
    assert first == second == await scene.client.resume(failed.id)
    assert (first.status, first.failure, first.proven) == ("held", None, True)
    assert ids(failed) < ids(first)
    events = await scene.town.events(failed.id)
    assert [e.cause.day for e in events if e.type == "day_reserved" and e.cause.round > 1] == [3]
    assert [e.type for e in events].count("trip_resumed") == 1


async def test_resume_checks_each_hold_and_replaces_the_one_that_has_gone(stage, bug):
    scene = await stage()
    failed = await failed_with_holds(scene, bug)
    await scene.standin.script("expire_hold", on="extend", offer=LARK.id)
    await scene.standin.script("sell_out", on="hold", offer=LARK.id)
    held = await scene.client.resume(failed.id)
    assert (held.status, held.version, len(ids(held) & ids(failed))) == ("held", 1, 3)
    assert {hold.offer for hold in (await scene.standin.books()).live_holds} == {HERON.id, KITES.id}


async def test_finished_days_stay_though_a_better_trip_has_come_on_sale(stage, bug):
    scene = await stage(stays=(HERON,))
    failed = await failed_with_holds(scene, bug)
    await scene.standin.stock(LARK)
    await scene.town.pool.execute("DELETE FROM wayhold.searches")
    held = await scene.client.resume(failed.id)
    assert (ids(held), held.proven) == (ids(failed), False)


async def test_a_failed_trips_holds_expire_and_it_can_still_be_resumed(stage, bug):
    scene = await stage(approval_hours=1.5 / 3600)
    failed = await failed_with_holds(scene, bug)
    await scene.standin.until(lambda books: not books.live_holds)
    now = await scene.until(failed, "failed")
    assert (now.total, now.deadline, now.failure) == (usd(0), None, failed.failure)
    assert (await scene.client.resume(failed.id)).total == failed.total


async def test_a_trip_whose_supplier_was_down_asks_it_again_on_resume(stage):
    scene = await stage(patience_seconds=0.2)
    await scene.standin.script("drop_request", on="hold", times=None)
    failed = await scene.until(await scene.plan(), "failed")
    assert "acme did not answer" in failed.failure
    assert {"WH 1", "WH 2"} <= {item.name for item in failed.items}
    await scene.standin.calm()
    held = await scene.client.resume(failed.id)
    assert (held.status, ids(failed) < ids(held)) == ("held", True)


async def test_a_bug_in_a_repair_cancels_nothing_and_resume_needs_a_new_approval(stage, bug):
    scene = await stage("quotes")
    trip = await scene.plan()
    await scene.standin.script("sell_out", on="confirm", offer=LARK.id)
    with bug(checker, "violations", crash):
        failed = await scene.confirm(trip)
    assert (failed.status, failed.approved, failed.spending.paid) == ("failed", False, usd(420))
    with pytest.raises(Refused, match="partly bought"):
        await scene.client.revise(trip.id, "one day later")
    assert (await scene.client.resume(trip.id)).status == "held"
    booked = await scene.confirm(trip)
    assert (booked.status, booked.spending.fees) == ("booked", usd(0))


async def test_a_trip_that_fails_again_before_any_round_says_so_again(stage, bug):
    scene = await stage()
    with bug("wayhold.activities.search.Query", crash):
        trip = await scene.plan()
        assert (await scene.client.resume(trip.id)).status == "failed"
    assert [each.status async for each in scene.client.resume_all()] == ["held"]
    assert [each async for each in scene.client.resume_all()] == []


async def test_a_terminated_workflow_is_named_as_the_reason_and_costs_no_day(stage):
    scene = await stage()
    await scene.standin.script("delay_reply", on="hold", offer=LARK.id)
    trip = await scene.plan(wait=False)
    await scene.standin.until(lambda books: books.received("hold"))
    before = await scene.client.trip(trip.id)
    await scene.town.workflow(trip).terminate()
    await scene.standin.relent()
    assert ids(await scene.client.resume(trip.id)) == ids(before)
    (resumed,) = (e.body for e in await scene.town.events(trip.id) if e.type == "trip_resumed")
    assert resumed.interrupted == "its workflow was terminated"
