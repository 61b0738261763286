"""Holds while a trip is planned, and while it waits."""

import datetime as dt

import pytest

from tests.booking.scene import HERON, KITES, LARK, eventually
from tests.standin.faults import Fault
from tests.standin.wares import PARTY
from tests.town import request
from wayhold.activities import retries
from wayhold.ledger.notes import Notes
from wayhold.service import Difference, Refused
from wayhold.workflows import trip as trip_workflow


def stay(trip):
    return next(item for item in trip.items if item.kind == "stay")


@pytest.mark.parametrize("fault", [Fault.SELL_OUT, Fault.CHANGE_PRICE])
async def test_a_hold_that_disappoints_sends_planning_round_again(stage, fault):
    scene = await stage()
    await scene.standin.script(fault, on="hold", offer=LARK.id, percent=80)
    trip = await scene.plan()
    assert (trip.status, trip.version, trip.rounds, stay(trip).name) == ("held", 1, 2, HERON.name)
    books = await scene.standin.until(lambda books: len(books.live_holds) == 2)
    # The museum shares the inn's day, and is not held a second time.
    assert [hold.offer for hold in books.holds].count(KITES.id) == 1


async def test_a_hold_whose_reply_is_lost_is_found_and_not_taken_twice(stage):
    scene = await stage("careless-holds")
    await scene.standin.script(Fault.DROP_REPLY, on="hold", offer=LARK.id)
    assert stay(await scene.plan()).state == "held"
    assert len((await scene.standin.books()).received("hold")) == 2


@pytest.mark.parametrize("call", ["search", "hold"])
async def test_a_silent_supplier_fails_a_trip_and_never_makes_it_infeasible(stage, call):
    scene = await stage(patience_seconds=0.2)
    await scene.standin.script(Fault.DROP_REQUEST, on=call, times=None)
    trip = await scene.plan()
    assert (trip.status, trip.why_not) == ("failed", None)
    assert "acme did not answer" in trip.failure


async def test_holds_are_renewed_across_many_runs_of_the_workflow(stage, monkeypatch):
    monkeypatch.setattr(trip_workflow, "LONGEST_HISTORY", 20)
    scene = await stage(hold_seconds=3)
    trip = await scene.plan()
    first_run = (await scene.town.workflow(trip).describe()).run_id
    books = await scene.standin.until(lambda books: len(books.received("extend")) >= 4)
    assert [hold.state for hold in books.holds] == ["held", "held"]
    assert (await scene.town.workflow(trip).describe()).run_id != first_run
    end = await scene.confirm(trip)
    assert (end.status, end.version) == ("booked", 1)


async def test_a_lost_hold_is_replaced_and_nothing_else_changes(stage):
    scene = await stage(hold_seconds=2)
    trip = await scene.plan()
    await scene.standin.script(Fault.EXPIRE_HOLD, on="extend", offer=LARK.id)
    await scene.standin.script(Fault.SELL_OUT, on="hold", offer=LARK.id)
    mended = await scene.until(trip, "held", version=2)
    assert (stay(mended).name, mended.deadline) == (HERON.name, trip.deadline)
    assert [swap.item.kind for swap in Difference.between(trip, mended).swaps] == ["stay"]
    assert mended.items[0].reservation == trip.items[0].reservation


async def test_a_withdrawn_offer_with_no_replacement_ends_the_trip_with_reasons(stage):
    scene = await stage()
    trip = await scene.plan()
    await scene.reimport(withdrawn="yes")
    await scene.town.sweep()
    assert (await scene.until(trip, "infeasible")).why_not.summary
    await scene.standin.until(lambda books: not books.live_holds)


async def test_everything_is_released_at_the_deadline(stage):
    scene = await stage(approval_hours=1 / 3600)
    await scene.reimport(seats=1)
    trip = await scene.plan()
    expired = await scene.until(trip, "expired")
    assert {item.state for item in expired.items} == {"expired", "released"}
    assert not (await scene.standin.books()).live_holds
    with pytest.raises(Refused, match="expired"):
        await scene.confirm(trip)
    assert (await scene.plan()).status == "held"
    await scene.town.workflow(trip).result()


async def test_a_booked_trip_is_completed_once_it_is_over(stage):
    scene = await stage()
    booked = await scene.book()

    async def due():
        query = "SELECT due FROM wayhold.trips WHERE id = $1 AND due > now()"
        return await scene.town.pool.fetchval(query, booked.id)

    # Midnight in Denver is 06:00 or 07:00 UTC.
    assert (await eventually(due)).date() == booked.request.end + dt.timedelta(1)

    ago = dt.timedelta(days=90)
    past = request(1).model_copy(
        update={"start": booked.request.start - ago, "end": booked.request.end - ago}
    )
    await scene.town.open("past", past)
    await scene.confirm(await scene.client.wait("past"))
    over = await scene.until(await scene.client.trip("past"), "completed")
    with pytest.raises(Refused, match="is over"):
        await scene.client.cancel(over.id)


async def test_a_repair_that_cannot_even_start_ends_the_trip(stage, monkeypatch):
    scene = await stage()
    trip = await scene.plan()
    monkeypatch.setattr(Notes, "fresh", None)
    monkeypatch.setattr(retries, "TRIES_FOR_A_FAULT", 1)
    await scene.reimport(out="210")
    await scene.town.sweep()
    assert "TypeError in search" in (await scene.until(trip, "failed")).failure


async def test_a_rating_that_falls_below_a_hard_minimum_is_not_bought(stage):
    scene = await stage()

    async def rate(stars):
        stays = scene.folder / "stays.csv"
        stays.write_text(f"name,city,price,currency,rating\nOwl Inn,Austin,50,USD,{stars}")
        await scene.client.import_inventory(scene.folder)

    await rate(4.5)
    trip = await scene.plan(min_rating=4)
    quote = await scene.client.quote(trip.id)
    await rate(1.5)
    assert (await scene.client.confirm(trip.id, quote, party=PARTY)).status == "infeasible"
