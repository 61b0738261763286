import pytest

from tests.booking.scene import KITES, LARK
from tests.standin import shop
from tests.standin.faults import Fault
from tests.standin.wares import usd
from wayhold.service import BadRuling, QuoteChanged


async def test_fees_are_shown_first_and_stay_spent(stage):
    scene = await stage()
    await scene.reimport(seats=1)
    trip = await scene.book()
    quote = await scene.client.cancel_quote(trip.id)
    assert (quote.fees, quote.refund) == (usd(120), usd(400))
    for accepted in (None, usd(119)):
        with pytest.raises(QuoteChanged, match=r"\$120"):
            await scene.client.cancel(trip.id, accept_fees=accepted)
    assert (await scene.plan()).status == "infeasible"

    end = await scene.cancel(trip)
    assert (end.status, end.spending.paid, end.spending.fees) == ("cancelled", usd(0), usd(120))
    assert (await scene.standin.books()).spent() == usd(100)
    assert await scene.client.cancel(trip.id) == end
    assert (await scene.plan()).status == "held"


async def test_a_trip_is_cancelled_while_it_waits_for_a_hold(stage):
    scene = await stage(reply_seconds=0.5)
    await scene.standin.script(Fault.DELAY_REQUEST, on="hold", offer=LARK.id)
    trip = await scene.plan(wait=False)
    await scene.standin.until(lambda books: len(books.received("hold")) == 2)
    assert (await scene.client.cancel(trip.id)).status == "cancelled"
    await scene.standin.relent()
    await scene.landed()
    await scene.operator.reconcile()
    await scene.standin.until(lambda books: not books.live_holds)
    assert "trip_held" not in await scene.types(trip)


@pytest.mark.parametrize("personality", ["holds", "careless-quotes"])
async def test_a_trip_is_cancelled_while_a_purchase_is_in_doubt(stage, personality):
    scene = await stage(personality, reply_seconds=0.5)
    await scene.standin.script(Fault.DELAY_REQUEST, on="confirm", offer=KITES.id, times=None)
    trip = await scene.confirm(await scene.plan(), wait=False)
    await scene.standin.until(lambda books: books.received("confirm"))
    assert (await scene.cancel(trip, wait=False)).status == "cancelling"
    if personality == "holds":
        await scene.until(trip, "cancelled")  # Closing the key settles it.
    await scene.standin.relent()
    assert (await scene.client.wait(trip.id)).status == "cancelled"
    books = await scene.landed()
    assert (books.standing, books.live_holds, await scene.sent()) == ([], [], 0)


@pytest.mark.parametrize("stop", ["cancel", "terminate"])
async def test_cleanup_survives_the_end_of_the_workflow(stage, stop):
    scene = await stage()
    trip = await scene.book()
    await scene.standin.script(Fault.DROP_REQUEST, on="cancel", times=None)
    await scene.cancel(trip, wait=False)
    await scene.standin.until(lambda books: books.received("cancel"))
    await getattr(scene.town.workflow(trip), stop)()
    await scene.standin.calm()
    while (await scene.client.trip(trip.id)).status != "cancelled":
        await scene.town.sweep()
    assert await scene.bought() == []


async def test_a_refund_that_fails_stays_visible_as_owed_until_it_arrives(stage):
    scene = await stage(patience_seconds=0.3)
    trip = await scene.book()
    await scene.standin.script(Fault.WITHHOLD_REFUND, offer=KITES.id)
    await scene.cancel(trip)
    assert (await scene.until(trip, "needs_attention")).spending.owed == usd(20)
    (case,) = await scene.operator.attention()
    assert (case.concern, case.at_risk) == ("refund_owed", usd(20))
    await scene.standin.relent()
    assert (await scene.until(trip, "cancelled")).spending.owed == usd(0)


async def test_an_operator_settles_a_cancellation_that_the_supplier_refuses(stage):
    scene = await stage(patience_seconds=0.3)
    trip = await scene.book()
    await scene.standin.script(Fault.REFUSE_CANCEL, offer=KITES.id, times=None)
    assert (await scene.cancel(trip)).status == "needs_attention"
    for amount in (None, usd(21)):
        with pytest.raises(BadRuling, match=r"from 0 to \$20"):
            await scene.resolve("cancelled", amount)
    assert (await scene.resolve("cancelled", usd(5))).concern == "not_cancelled"
    await scene.operator.reconcile()
    end = await scene.client.wait(trip.id)
    assert (end.status, end.spending.fees) == ("cancelled", usd(125))


async def test_an_open_case_does_not_hold_up_a_cancellation(stage):
    scene = await stage()
    await scene.standin.script(Fault.OVERCHARGE, offer=KITES.id)
    await scene.cancel(await scene.book())
    await scene.standin.until(lambda books: not books.standing)


async def test_a_fee_above_the_terms_is_reported(stage, monkeypatch):
    scene = await stage()
    trip = await scene.book()
    monkeypatch.setattr(shop, "_fee", lambda purchase: purchase.amount)
    assert (await scene.cancel(trip)).status == "needs_attention"
    assert (await scene.resolve("accepted")).name == KITES.name
    assert (await scene.client.wait(trip.id)).spending.fees == usd(140)


async def test_what_is_neither_refundable_nor_cancellable_stands_and_needs_nobody(stage):
    scene = await stage()
    trip = await scene.book()
    await scene.standin.script(Fault.REFUSE_CANCEL, offer=LARK.id, times=None)
    end = await scene.cancel(trip)
    assert (end.status, end.spending.paid, end.spending.fees) == ("cancelled", usd(100), usd(20))
    assert (await scene.bought(), await scene.operator.attention()) == (["inn"], [])
