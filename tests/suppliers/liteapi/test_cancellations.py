import datetime as dt
from dataclasses import replace

import pytest

from tests.suppliers.liteapi.stand_in import Trap
from tests.suppliers.liteapi.stock import Room
from tests.suppliers.liteapi.trip import START, bought, held, unknown, usd
from wayhold.suppliers.supplier import SupplierError
from wayhold.trips.booking import Found

MIDNIGHT = dt.datetime.combine(START, dt.time(), dt.UTC)
TIERS = ((168, 25), (24, 60))


def figures(booking):
    assert booking.found is Found.CANCELLED
    return booking.price, booking.fee, booking.refunded


@pytest.mark.parametrize(
    ("room", "hours_before", "expected"),
    [
        (Room(tiers=TIERS), 169, (300, 0, 300)),
        (Room(tiers=TIERS), 100, (300, 75, 225)),
        (Room(tiers=TIERS), 1, (300, 180, 120)),
        (Room(tiers=None), 500, (300, 300, 0)),
        (Room(tiers=TIERS, at_hotel="10"), 100, (330, 75, 255)),
    ],
)
async def test_a_cancellation_states_one_fee_and_refund_however_often_it_is_asked(
    supplier, server, hotel, room, hours_before, expected
):
    hotel.rooms = [room]
    order = await bought(supplier)
    server.now = lambda: MIDNIGHT - dt.timedelta(hours=hours_before)
    for call in (supplier.cancel, supplier.cancel, supplier.look_up):
        assert figures(await call(order)) == tuple(map(usd, expected))
    assert len(server.asked("cancel")) == 1


@pytest.mark.parametrize(("hours_before", "fee"), [(169, 0), (100, 75)])
async def test_a_refund_counts_only_once_it_is_in_the_books(
    supplier, server, hotel, hours_before, fee
):
    hotel.rooms = [Room(tiers=TIERS)]
    order = await bought(supplier)
    server.now, server.pays_refunds = lambda: MIDNIGHT - dt.timedelta(hours=hours_before), False
    for call in (supplier.cancel, supplier.look_up):
        assert figures(await call(order)) == (usd(300), usd(fee), usd(0))
    for paid in (100, 300 - fee):
        server.purchases[0].refunded = paid
        assert figures(await supplier.look_up(order)) == (usd(300), usd(fee), usd(paid))


async def test_the_fee_that_liteapi_states_outranks_the_terms(supplier, server):
    order = await bought(supplier)
    answer = {"bookingId": "bk-1", "status": "CANCELLED", "currency": "USD", "cancellation_fee": 9}
    server.next("cancel", Trap(200, body={"data": answer}))
    assert figures(await supplier.cancel(order)) == (usd(300), usd(9), usd(0))


async def test_a_failed_cancellation_leaves_the_purchase_standing(supplier, server):
    order = await bought(supplier)
    server.next("cancel", Trap(304))
    assert (await supplier.cancel(order)).found is Found.REFUSED
    assert (await supplier.look_up(order)).found is Found.CONFIRMED
    assert (await supplier.cancel(order)).found is Found.CANCELLED


async def test_304_because_another_call_came_first_is_a_cancellation(supplier, server):
    order = await bought(supplier)
    server.next("cancel", Trap(304, commits=True))
    assert figures(await supplier.cancel(order)) == (usd(300), usd(0), usd(300))


@pytest.mark.parametrize(
    ("operation", "traps", "then"),
    [
        ("cancel", [Trap(commits=True)], Found.CANCELLED),
        ("cancel", [Trap(204)], Found.CONFIRMED),
        ("show", [None, Trap(401)], Found.CANCELLED),
    ],
)
async def test_a_cancellation_without_a_clear_answer_is_unknown(
    supplier, server, operation, traps, then
):
    order = await bought(supplier)
    server.next(operation, *traps)
    await unknown(supplier.cancel(order))
    assert (await supplier.look_up(order)).found is then


async def test_a_quote_has_nothing_to_cancel(supplier):
    assert (await supplier.cancel(await held(supplier))).found is Found.ABSENT


async def test_bookings_lists_what_was_made_or_changed_under_our_keys(supplier, server):
    since = server.now()
    server.now = lambda: since - dt.timedelta(days=30)
    _, changed = await bought(supplier), await bought(supplier)
    server.now = lambda: since
    await supplier.cancel(changed)
    new = await bought(supplier)
    last = server.purchases[-1]
    server.purchases.append(
        replace(last, number=9, request=last.request | {"clientReference": "by-hand"})
    )
    listed = [(booking.key, booking.found) async for booking in supplier.bookings(since)]
    assert listed == [(changed.key, Found.CANCELLED), (new.key, Found.CONFIRMED)]


async def test_a_list_that_comes_short_is_fetched_in_parts(supplier, server, referee):
    since, server.longest_list = server.now(), 2
    orders = [await bought(supplier, date=START + dt.timedelta(3 * n)) for n in range(5)]
    referee.excused = {"GET /bookings/ reply 429: status"}
    server.next("list_all", None, Trap(429))
    listed = [booking.key async for booking in supplier.bookings(since)]
    assert listed == [order.key for order in orders]
    server.longest_list = 1
    with pytest.raises(SupplierError, match="only some"):
        await anext(supplier.bookings(since))


async def test_an_unreadable_booking_is_an_error_after_the_others(supplier, server):
    since = server.now()
    _, second = await bought(supplier), await bought(supplier)
    server.next("show", Trap(200, body={}))
    listed = supplier.bookings(since)
    assert (await anext(listed)).key == second.key
    await unknown(anext(listed))
