from contextlib import aclosing

from tests.booking.scene import LARK
from tests.standin.wares import PARTY, QUERY
from wayhold.suppliers.trial import Trial, item_for


async def test_an_operator_can_vouch_for_the_ledger_while_a_supplier_is_down(stage):
    scene = await stage()
    await scene.operator.allow("retired")
    trip = await scene.book()
    assert "retired is allowed, but" in trip.waiting
    await scene.operator.vouch("no backup was restored")
    assert (await scene.client.wait(trip.id)).status == "booked"


async def test_other_systems_bookings_on_the_account_are_left_alone(stage):
    scene = await stage()
    async with aclosing(scene.standin.adapter()) as supplier:
        theirs = Trial(supplier, QUERY, PARTY, [item_for(LARK, QUERY)], 1)
        await theirs.bought((await theirs.held())[0])
        await theirs.held()
    assert (await scene.operator.reconcile()).reconciled
    assert await scene.operator.attention() == []
    assert len((await scene.standin.books()).live_holds) == 1


async def test_a_second_purchase_under_one_key_and_a_cancellation_are_both_found(stage):
    scene = await stage("careless-quotes")
    trip = await scene.book()
    room, museum = (
        next(i for i in trip.items if i.kind == kind) for kind in ("stay", "attraction")
    )
    async with aclosing(scene.standin.adapter()) as supplier:
        order = Trial(supplier, QUERY, PARTY, [LARK], 1).order(item_for(LARK, QUERY))
        await supplier.confirm(order.model_copy(update={"key": room.reservation}), PARTY)
        await supplier.cancel(order.model_copy(update={"key": museum.reservation}))
    await scene.operator.reconcile()
    cases = await scene.operator.attention()
    assert [(case.concern, case.key) for case in cases] == [("stray", room.reservation)]
    repair = await scene.until(trip, "held", version=2)
    assert [item.name for item in repair.dropped if item.state == "cancelled"] == [museum.name]


async def test_a_trip_that_no_worker_moves_is_listed(stage):
    scene = await stage(worker=False, audited=False)
    trip = await scene.plan(wait=False)
    assert await scene.operator.attention() == []
    await scene.town.pool.execute(
        "UPDATE wayhold.trips SET due = due - interval '1 h', updated = updated - interval '1 h'"
    )
    assert [(c.concern, c.trip) for c in await scene.operator.attention()] == [("overdue", trip.id)]
