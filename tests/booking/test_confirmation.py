"""Purchases that fail, and purchases whose outcome nobody knows."""

import pytest

from tests.booking.scene import HERON, KITES, LARK, eventually
from tests.standin.faults import Fault
from tests.standin.wares import usd
from wayhold.service import BadRuling, Ruling


@pytest.mark.parametrize("personality", ["holds", "careless-quotes"])
async def test_a_lost_reply_is_looked_up_and_never_sent_again(stage, personality):
    scene = await stage(personality)
    await scene.standin.script(Fault.DROP_REPLY, on="confirm", offer=LARK.id)
    assert (await scene.book()).status == "booked"
    assert (await scene.sent(), await scene.bought()) == (1, ["inn", "museum"])


async def test_a_request_in_flight_is_sent_again_where_the_supplier_deduplicates(stage):
    scene = await stage("quotes", reply_seconds=0.5)
    await scene.standin.script(Fault.DELAY_REQUEST, on="confirm", offer=LARK.id)
    assert (await scene.book()).status == "booked"
    await scene.standin.relent()
    books = await scene.landed()
    assert (await scene.sent(), books.bought_twice) == (2, [])


async def test_not_found_proves_nothing_while_a_request_may_be_in_flight(stage):
    scene = await stage("careless-quotes", patience_seconds=1, reply_seconds=0.5)
    await scene.standin.script(Fault.DELAY_REQUEST, on="confirm", offer=LARK.id)
    trip = await scene.book()
    assert (trip.status, trip.version, trip.spending.in_doubt) == ("needs_attention", 1, usd(100))
    assert len((await scene.standin.books()).received("look_up")) > 1
    (case,) = await scene.operator.attention()
    assert (case.concern, case.at_risk, case.trip) == ("in_doubt", usd(100), trip.id)
    assert case.deadline == trip.deadline

    await scene.standin.relent()
    assert (await scene.until(trip, "booked")).spending.paid == usd(520)
    assert (await scene.sent(), await scene.operator.attention()) == (1, [])


async def test_a_purchase_that_lands_after_the_operator_ruled_it_out_is_undone(stage):
    scene = await stage("careless-quotes", patience_seconds=0.5, reply_seconds=0.5)
    await scene.standin.script(Fault.DELAY_REQUEST, on="confirm", offer=KITES.id)
    trip = await scene.book()
    with pytest.raises(BadRuling, match="bought or not-bought"):
        await scene.resolve("accepted")
    await scene.resolve("not-bought")
    assert (await scene.client.wait(trip.id)).status == "booked"
    ruled = [e.body.ruling for e in await scene.town.events(trip.id) if "resolved" in e.type]
    assert [each.reason for each in ruled] == ["asked the supplier"]

    await scene.standin.relent()
    await scene.standin.until(lambda books: len(books.standing) == 3)
    await scene.operator.reconcile()
    await scene.standin.until(lambda books: len(books.standing) == 2)
    assert await scene.bought() == ["inn", "museum"]


async def test_a_hold_that_lapses_at_the_till_is_taken_again_under_the_same_approval(stage):
    scene = await stage()
    await scene.standin.script(Fault.EXPIRE_HOLD, on="confirm", offer=LARK.id)
    trip = await scene.book()
    assert (trip.status, trip.version, trip.total) == ("booked", 2, usd(520))
    assert (await scene.types(trip)).count("trip_approved") == 1


async def test_a_replacement_is_held_and_asked_about(stage):
    scene = await stage("quotes")
    await scene.standin.script(Fault.SELL_OUT, on="confirm", offer=LARK.id)
    trip = await scene.book()
    assert (trip.status, trip.total, trip.spending.paid) == ("held", usd(570), usd(420))
    assert [(i.name, i.state) for i in trip.items if i.kind == "stay"] == [(HERON.name, "held")]
    assert (await scene.confirm(trip)).status == "booked"
    assert await scene.bought() == ["heron", "museum"]


@pytest.mark.parametrize("fault", [Fault.SELL_OUT, Fault.PEND_THEN_REJECT])
async def test_with_no_replacement_all_is_undone_within_the_worst_case(stage, fault):
    scene = await stage("quotes")
    lasting = {"seconds": 0.3} if fault == Fault.PEND_THEN_REJECT else {}
    await scene.standin.script(fault, on="confirm", offer=LARK.id, times=None, **lasting)
    trip = await scene.book(budget=usd(520))
    assert (trip.status, trip.spending.paid, trip.spending.fees) == ("failed", usd(0), usd(20))
    assert "already bought" in trip.failure
    assert {item.state for item in trip.dropped} == {"cancelled"}
    assert await scene.bought() == []


async def test_an_overcharge_is_recorded_and_stops_the_trip_until_it_is_accepted(stage):
    scene = await stage()
    await scene.standin.script(Fault.OVERCHARGE, offer=KITES.id, percent=50)
    trip = await scene.book()
    assert (trip.status, trip.spending.paid) == ("needs_attention", usd(30))
    assert (await scene.resolve("accepted")).concern == "overcharged"
    assert (await scene.client.wait(trip.id)).spending.paid == usd(530)


async def test_an_overcharge_past_the_budget_lets_nothing_more_be_bought(stage):
    scene = await stage()
    await scene.standin.script(Fault.OVERCHARGE, offer=KITES.id, percent=50)
    trip = await scene.book(budget=usd(520))
    await scene.resolve("accepted")
    assert "more than the budget" in (await scene.client.wait(trip.id)).failure
    assert (await scene.sent(), await scene.bought()) == (0, [])


async def test_the_stop_switch_halts_a_trip_between_two_purchases(stage):
    scene = await stage()
    await scene.standin.script(Fault.PEND_THEN_CONFIRM, offer=KITES.id)
    trip = await scene.confirm(await scene.plan(), wait=False)
    await scene.standin.until(lambda books: books.purchases)
    await scene.operator.stop_spending("drill")
    await scene.standin.relent()
    await scene.standin.until(lambda books: books.calls[-1].answer.found == "confirmed")
    await scene.rests(trip)
    halted = await scene.client.wait(trip.id)
    assert (halted.status, halted.spending.paid) == ("confirming", usd(20))
    assert "stopped all spending" in halted.waiting
    await scene.operator.start_spending()
    assert (await scene.client.wait(trip.id)).status == "booked"
    decisions = (await scene.operator.spending()).decisions
    assert [(each.decision, each.reason) for each in decisions[:2]] == [
        ("started spending", ""),
        ("stopped spending", "drill"),
    ]


async def test_a_ruling_cannot_overtake_a_purchase_that_is_still_being_resent(stage):
    scene = await stage("quotes", patience_seconds=0.3, reply_seconds=0.5)
    await scene.standin.script(Fault.DELAY_REQUEST, on="confirm", offer=LARK.id, times=None)
    trip = await scene.book()
    await scene.resolve("not-bought")
    await scene.standin.until(lambda books: books.received("release"))
    assert (await scene.client.trip(trip.id)).spending.in_doubt == usd(100)
    await scene.standin.calm()
    assert (await scene.until(trip, "booked")).version == 1
    assert await scene.bought() == ["inn", "museum"]


async def test_a_ruling_on_one_case_does_not_settle_a_later_one(stage):
    scene = await stage("careless-quotes", patience_seconds=0.2, reply_seconds=0.5)
    await scene.standin.script(Fault.DELAY_REQUEST, on="confirm", offer=LARK.id)
    await scene.book()
    (doubt,) = await scene.operator.attention()
    await scene.standin.script(Fault.OVERCHARGE, offer=LARK.id)
    await scene.standin.relent()

    async def overcharged():
        return [c for c in await scene.operator.attention() if c.concern == "overcharged"]

    await eventually(overcharged)
    with pytest.raises(BadRuling, match="has changed"):
        await scene.operator.resolve(doubt.id, Ruling(finding="bought", reason="they said so"))


async def test_a_fee_for_a_purchase_that_was_ruled_out_is_reported_and_counted(stage):
    scene = await stage("careless-quotes", patience_seconds=0.2, reply_seconds=0.5)
    await scene.standin.script(Fault.DELAY_REQUEST, on="confirm", offer=LARK.id)
    trip = await scene.book(budget=usd(570))
    await scene.standin.script(Fault.SELL_OUT, on="hold", offer=LARK.id)
    await scene.resolve("not-bought")
    await scene.until(trip, "held")
    await scene.standin.relent(Fault.SELL_OUT)
    await scene.standin.relent()
    await scene.landed()
    await scene.operator.reconcile()
    await scene.until(trip, "needs_attention")
    case = await scene.resolve("accepted")
    assert (case.concern, case.at_risk) == ("unexpected_fee", usd(100))
    # The hotel that replaced the inn no longer fits the budget.
    await scene.until(trip, "failed")
