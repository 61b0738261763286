"""What the database itself refuses once money can move, whatever its caller believes."""

from asyncio import gather

import pytest

from tests.ledger.desk import item, usd
from tests.ledger.till import CAREFUL, CARELESS, Till
from wayhold.ledger import events, quoting
from wayhold.ledger.controls import Controls
from wayhold.ledger.notes import Notes
from wayhold.trips.booking import Call, Found
from wayhold.trips.offers import Cancellation
from wayhold.trips.refusals import Fenced, OfferChanged


@pytest.fixture
async def till(shop):
    terms = Cancellation(free_hours=24, fee_percent=50)
    return await Till.holding(shop, item(await shop.meal(40, cancellation=terms)))


async def test_nothing_is_bought_without_an_approval(till):
    assert (await till.standing()).status == "held"
    assert await till.intend(Call.CONFIRM) is None
    assert await till.approve() is None
    assert await till.intend(Call.CONFIRM)


async def test_of_many_workers_with_one_intent_only_one_may_call(till):
    await till.approve()
    seen = await till.first()
    granted = await gather(*(till.intend(Call.CONFIRM, CAREFUL, seen) for _ in range(8)))
    assert sum(map(bool, granted)) == 1


@pytest.mark.parametrize(
    ("first", "second", "again"),
    [(CAREFUL, CAREFUL, True), (CARELESS, CAREFUL, False), (CAREFUL, CARELESS, False)],
)
async def test_a_purchase_is_sent_again_only_under_a_promise_to_deduplicate(
    till, first, second, again
):
    await till.approve()
    await till.intend(Call.CONFIRM, first)
    await till.hear(Call.LOOK_UP, Found.ABSENT)
    assert bool(await till.intend(Call.CONFIRM, second)) == again
    assert await till.trip.set_aside() == usd(40)


async def test_what_is_bought_is_not_bought_again_or_cancelled_unasked(till):
    await till.approve()
    await till.intend(Call.CONFIRM, CAREFUL)
    await till.hear(Call.CONFIRM, Found.CONFIRMED, price=usd(40))
    for call in (Call.CONFIRM, Call.CANCEL, Call.RELEASE, Call.HOLD):
        assert await till.intend(call, CAREFUL) is None


async def test_the_stop_switch_and_a_cancellation_each_refuse_the_intent(till):
    await till.approve()
    seen, controls = await till.first(), Controls(till.shop.pool)
    await controls.stop(True, "test", "")
    assert await till.intend(Call.CONFIRM) is None
    await controls.stop(False, "test", "")
    await till.desk.cancel(quoting.cancel_quote(await till.standing()))
    assert await till.intend(Call.CONFIRM, seen=seen) is None
    assert await till.intend(Call.CONFIRM) is None


async def test_a_cancellation_is_refused_if_it_did_not_show_a_purchase(till):
    free = quoting.cancel_quote(await till.standing())
    await till.approve()
    await till.intend(Call.CONFIRM)
    assert isinstance(await till.desk.cancel(free), Fenced)


@pytest.mark.parametrize(
    ("price", "terms", "reopens"),
    [
        (40, Cancellation(free_hours=24, fee_percent=50), False),
        (39, Cancellation(free_hours=12, fee_percent=10), False),
        (40, Cancellation(fee_percent=0), False),
        (41, Cancellation(fee_percent=0), True),
        (40, Cancellation(free_hours=25, fee_percent=50), True),
        (30, Cancellation(free_hours=24, fee_percent=51), True),
        (40, Cancellation(fee_percent=10), True),
        (40, None, True),
    ],
)
async def test_a_turn_for_the_worse_reopens_the_trip_in_the_same_transaction(
    till, price, terms, reopens
):
    shown = await till.standing()
    await till.hear(Call.EXTEND, Found.HELD, price=usd(price), cancellation=terms)
    now = await till.standing()
    assert (now.status, now.version) == (("planning", 2) if reopens else ("held", 1))
    assert isinstance(await till.approve(shown), Fenced) == reopens


async def test_an_overcharge_is_recorded_past_the_budget(till):
    await till.approve()
    await till.intend(Call.CONFIRM)
    await till.hear(Call.CONFIRM, Found.CONFIRMED, price=usd(60))
    now = await till.standing()
    assert (now.status, now.over_budget, await till.trip.set_aside()) == (
        "needs_attention",
        True,
        usd(60),
    )


async def test_a_refund_counts_only_once_it_has_arrived(till):
    await till.approve()
    await till.intend(Call.CONFIRM)
    await till.desk.cancel(quoting.cancel_quote(await till.standing()))
    assert ((await till.standing()).status, await till.trip.set_aside()) == ("cancelling", usd(40))
    for back in (0, 5, 30):
        figures = {"price": usd(40), "fee": usd(10), "refunded": usd(back)}
        await till.hear(Call.LOOK_UP, Found.CANCELLED, **figures)
        assert await till.trip.set_aside() == usd(40 - back)


async def test_an_outside_offer_must_be_on_the_trips_notepad(shop):
    trip, meal = await shop.open(), await shop.meal(10)
    invented = meal.model_copy(update={"supplier": "acme"})
    assert isinstance(await trip.reserve(item(invented)), OfferChanged)
    await Notes(shop.pool).write(trip.id, "acme", invented, [invented])
    cheaper = invented.model_copy(update={"price": usd(9)})
    assert isinstance(await trip.reserve(item(cheaper)), OfferChanged)
    (made,) = (await trip.reserve(item(invented))).reservations
    unheld = events.TripHeld(reservations=[made.id], total=usd(10), proven=True)
    assert (await trip.round.settle(unheld)).reason == "holdings_changed"
