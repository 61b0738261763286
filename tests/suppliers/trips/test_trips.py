"""Whole trips through both adapters, on real Postgres and Temporal."""

import uuid
from dataclasses import replace

import pytest

from tests.suppliers.liteapi.stand_in import Trap
from tests.suppliers.liteapi.stock import Room
from tests.suppliers.octo.books import Refusal
from tests.suppliers.octo.outing import usd
from tests.suppliers.octo.stand_in import Fault
from tests.suppliers.trips.market import PARTY, sold_by
from wayhold.service import Finding, Incomplete, QuoteChanged, Refused, Ruling, Status
from wayhold.trips.booking import Call

IMPATIENT = pytest.mark.parametrize("patience", [0.1], ids=["impatient"])


async def test_a_trip_is_bought_once_allowed_and_cancelled_with_charges(closed_market):
    market, client = closed_market, closed_market.client
    market.hotel.rooms = [Room(tiers=((24 * 365, 25),), at_hotel="10")]
    trip = await market.plan()
    assert market.statuses() == {"ON_HOLD"}
    assert {item.reservation.version for item in trip.items} == {4}

    quote = await client.quote(trip.id)
    for name in ("hotels", "sights"):
        with pytest.raises(Refused, match=name):
            await market.buy(trip)
        await client.operator.allow(name)
    with pytest.raises(Incomplete, match="phone"):
        await client.confirm(trip.id, quote, party=PARTY.model_copy(update={"phone": None}))
    assert not market.hotels.purchases + market.sights.books.purchases

    market.assert_books_match(trip := await market.buy(trip))
    assert sold_by(trip, "hotels")[0].price == usd(330)

    shown = await client.cancel_quote(trip.id)
    with pytest.raises(QuoteChanged):
        await client.cancel(trip.id)
    trip = await client.cancel(trip.id, accept_fees=shown.fees)
    (purchase,) = market.hotels.purchases
    assert (trip.status, purchase.status) == (Status.CANCELLED, "CANCELLED_WITH_CHARGES")
    assert market.statuses() == {"CANCELLED"}
    outside = [item for item in (*trip.items, *trip.dropped) if item.offer.supplier != "inventory"]
    assert sum(item.fee.minor for item in outside) == 100 * purchase.fee == 7500
    assert trip.spending.fees <= shown.fees
    assert trip.spending.owed == usd(0)
    assert (await client.operator.reconcile()).obstacle is None
    assert not await client.operator.attention()


async def test_a_total_that_does_not_divide_by_nights_is_kept_to_the_cent(market):
    market.hotel.rooms = [Room(at_hotel="0.003333")]
    market.assert_books_match(trip := await market.buy(await market.plan()))
    (stay,) = sold_by(trip, "hotels")
    assert (stay.nights, stay.price, stay.concern) == (3, usd("300.01"), None)
    assert trip.total.minor == sum(item.price.minor for item in trip.items)


async def test_a_price_that_rises_at_prebook_is_shown_and_needs_its_own_approval(market):
    market.hotels.at_prebook = {"nightly": "110"}
    trip = await market.plan()
    assert sold_by(trip, "hotels")[0].price == usd(330)

    market.hotels.at_prebook = {"nightly": "120"}
    again = await market.buy(trip)
    assert (again.status, again.total) == (Status.HELD, trip.total + usd(30))
    assert not market.hotels.purchases + market.sights.books.purchases

    market.assert_books_match(await market.buy(again))
    assert market.hotels.purchases[0].sale.price == 360


async def test_a_lost_reply_to_each_kind_of_call_buys_and_cancels_once(market):
    hotels, sights = market.hotels, market.sights
    for operation in ("rates", "prebook", "book", "cancel"):
        hotels.next(operation, Trap(commits=True))
    for call in ("products", "hold", "extend", "confirm", "cancel"):
        sights.fail(call, Fault.LOSE_REPLY)
    trip = await market.plan()
    # The reads that would have settled the two purchases at once are lost too.
    hotels.next("find", None, Trap())
    sights.before["confirm"] = lambda _: sights.fail("read", Fault.LOSE_REPLY)
    market.assert_books_match(await market.buy(trip))
    assert len(hotels.asked("book")) == 1

    fees = (await market.client.cancel_quote(trip.id)).fees
    assert (await market.client.cancel(trip.id, accept_fees=fees)).status == Status.CANCELLED
    assert (market.statuses(), hotels.purchases[0].status) == ({"CANCELLED"}, "CANCELLED")
    assert len(hotels.asked("cancel")) == 1


@pytest.mark.parametrize("code", [2013, 2014])
async def test_a_failure_with_a_booking_behind_it_books_the_trip(market, code):
    market.hotels.next("book", Trap(400, code, commits=True))
    market.assert_books_match(await market.buy(await market.plan()))
    assert len(market.hotels.asked("book")) == 1


@pytest.mark.parametrize("code", [2013, 2014])
@IMPATIENT
async def test_a_failure_with_no_booking_waits_for_an_operator(market, code):
    market.hotels.next("book", Trap(400, code))
    trip = await market.buy(await market.plan())
    (case,) = await market.client.operator.attention()
    assert (trip.status, trip.spending.in_doubt) == (Status.NEEDS_ATTENTION, usd(300))
    assert (case.concern, case.supplier, case.at_risk) == ("in_doubt", "hotels", usd(300))
    assert (len(market.hotels.asked("book")), market.hotels.purchases) == (1, [])

    ruling = Ruling(finding=Finding.NOT_BOUGHT, reason="the supplier has no such booking")
    await market.client.operator.resolve(case.id, ruling)
    market.assert_books_match(await market.until(trip, Status.BOOKED))
    assert market.hotels.purchases[0].key != str(case.key)


@IMPATIENT
async def test_a_confirmation_that_lands_on_an_expired_hold_is_not_bought_again(market):
    trip, sights = await market.plan(), market.sights
    delayed = []

    def delay(body):
        delayed.append(body)
        sights.books.expire(body["resellerReference"])
        raise Refusal("INTERNAL_SERVER_ERROR")

    sights.before["confirm"] = delay
    await market.buy(trip)
    await market.until_answered(trip, Call.RELEASE)
    (case,) = await market.client.operator.attention()
    assert (case.concern, str(case.key)) == ("in_doubt", delayed[0]["resellerReference"])
    assert not sights.books.purchases

    sights.books.confirm(delayed[0]["resellerReference"], delayed[0])
    market.assert_books_match(await market.until(trip, Status.BOOKED))


async def test_the_reconciler_finds_purchases_of_this_installation_only(market):
    operator, purchases = market.client.operator, market.hotels.purchases
    market.assert_books_match(trip := await market.buy(await market.plan()))
    theirs = purchases[0].request | {"clientReference": str(uuid.uuid4())}
    purchases.append(replace(purchases[0], number=2, request=theirs))
    assert (await operator.reconcile()).obstacle is None

    purchases.append(replace(purchases[0], number=3))
    await operator.reconcile()
    (case,) = await operator.attention()
    assert (case.concern, case.reference, case.at_risk) == ("stray", "bk-3", usd(300))
    assert (await market.client.trip(trip.id)).status == Status.BOOKED


@IMPATIENT
async def test_the_reconciler_finds_a_purchase_that_turns_up_after_it_was_ruled_out(market):
    operator, hotels = market.client.operator, market.hotels
    hotels.next("book", Trap(400, 2014))
    trip = await market.buy(await market.plan())
    (case,) = await operator.attention()
    await operator.resolve(case.id, Ruling(finding=Finding.NOT_BOUGHT, reason="none in sight"))
    await market.until(trip, Status.BOOKED)

    hotels.book(hotels.asked("book")[0])
    await operator.reconcile()
    await market.until_answered(trip, Call.CANCEL)
    trip = await market.until(trip, Status.BOOKED)
    assert [purchase.status for purchase in hotels.purchases] == ["CONFIRMED", "CANCELLED"]
    assert trip.spending.paid == trip.total
