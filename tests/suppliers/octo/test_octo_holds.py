import datetime as dt
from contextlib import suppress

import pytest

from tests.suppliers.octo.books import Refusal, now
from tests.suppliers.octo.outing import PARTY, QUERY, order_for, sight, usd
from tests.suppliers.octo.stand_in import Fault
from wayhold.suppliers.supplier import NotSent, SupplierError
from wayhold.trips.booking import Found
from wayhold.trips.offers import Cancellation

TOUR = {"starts": ("10:15", "15:00"), "minutes": 90}


def minutes_left(booking):
    return round((booking.expires - now()) / dt.timedelta(minutes=1))


async def test_each_offer_holds_its_own_date_time_and_adult_tickets(connect):
    octo, server = await connect(sight(**TOUR))
    orders = [order_for(offer) for offer in await octo.search(QUERY)]
    assert len({order.starts for order in orders}) == 4
    for order in orders:
        assert (await octo.hold(order)).price == usd(40)
        entry = server.books.entries[str(order.key)]
        assert entry.start == order.starts
        assert [ticket["unitId"] for ticket in entry.tickets] == ["adult", "adult"]


@pytest.mark.parametrize("id", ["a/b?c#d", "50% é", "..", "x:y"])
async def test_a_products_id_stays_text(held, id):
    _, server, order = await held(sight(id, options=("o/1",)))
    assert server.books.entries[str(order.key)].sight.id == id


@pytest.mark.parametrize(("fields", "minute"), [(TOUR, 620), (TOUR, 900), ({}, 990)])
async def test_a_time_that_the_offer_does_not_cover_is_refused(ordered, fields, minute):
    octo, server, order = await ordered(sight(**fields))
    assert (await octo.hold(order_for(order.item.offer, minute))).found is Found.REFUSED
    assert not server.books.entries


@pytest.mark.parametrize(
    "change",
    [{"capacity": 1}, {"starts": ("10:30",)}, {"minutes": 100}, {"options": ("new",)}],
)
async def test_an_offer_that_has_gone_or_moved_is_refused(ordered, change):
    octo, server, order = await ordered(tour := sight(**TOUR))
    vars(tour).update(change)
    assert (await octo.hold(order)).found is Found.REFUSED
    assert not server.books.entries


async def test_selling_out_at_the_last_moment_is_a_refusal(ordered):
    octo, server, order = await ordered(museum := sight())
    server.before["hold"] = lambda _: setattr(museum, "capacity", 1)
    assert (await octo.hold(order)).found is Found.REFUSED
    assert server.calls[-2:] == ["hold", "read"]


@pytest.mark.parametrize("repeats_option", [True, False])
async def test_a_hold_states_todays_price_and_terms(ordered, repeats_option):
    octo, _, order = await ordered(museum := sight(), repeats_option=repeats_option)
    museum.net, museum.cutoff = 2150, (2, "day")
    hold = await octo.hold(order)
    assert (hold.price, hold.cancellation) == (usd(43), Cancellation(free_hours=48))
    museum.cancellable = False
    assert (await octo.look_up(order)).cancellation == Cancellation(fee_percent=100)


async def test_a_hold_lasts_as_long_as_the_supplier_says(ordered):
    octo, server, order = await ordered(museum := sight(), longest_hold=15)
    assert minutes_left(await octo.hold(order)) == 15
    server.books.habits.longest_hold = None
    assert minutes_left(await octo.extend(order)) == 7 * 24 * 60
    museum.sales_end = now() + dt.timedelta(minutes=45)
    assert minutes_left(await octo.look_up(order)) == 45


@pytest.mark.parametrize("repeated_uuid", ["same", "error"])
async def test_a_hold_that_races_with_its_repeat_is_made_once(ordered, repeated_uuid):
    octo, server, order = await ordered(repeated_uuid=repeated_uuid)
    server.before["hold"] = server.books.hold
    first = await octo.hold(order)
    assert first.found is Found.HELD
    assert await octo.hold(order) == first
    assert server.calls.count("hold") == 1


@pytest.mark.parametrize("fault", [Fault.LOSE_REQUEST, Fault.CRASH_BEFORE])
async def test_a_hold_that_may_still_arrive_is_unknown(ordered, fault):
    octo, server, order = await ordered()
    server.fail("hold", fault)
    with pytest.raises(SupplierError) as raised:
        await octo.hold(order)
    assert not isinstance(raised.value, NotSent)


async def test_a_failure_after_the_hold_was_made_is_never_called_not_sent(ordered):
    octo, server, order = await ordered(repeats_option=False)
    server.fail("product", Fault.NONE, Fault.FORBID)
    with pytest.raises(SupplierError) as raised:
        await octo.hold(order)
    assert not isinstance(raised.value, NotSent)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda record: record["pricing"].update(currency="EUR"),
        lambda record: record.pop("pricing"),
        lambda record: record["unitItems"].pop(),
        lambda record: record["availability"].update(localDateTimeStart="2001-01-01T00:00:00Z"),
    ],
)
async def test_a_hold_of_something_else_is_given_back(ordered, spoil):
    octo, server, order = await ordered()
    server.rewrite["hold"] = spoil
    assert (await octo.hold(order)).found is Found.CLOSED
    assert server.books.entries[str(order.key)].status == "CANCELLED"


@pytest.mark.parametrize(
    ("habit", "extended"), [("error", Found.CLOSED), ("forgotten", Found.REFUSED)]
)
async def test_an_expired_hold_is_gone(held, habit, extended):
    octo, server, order = await held(expired_hold=habit)
    server.before["extend"] = lambda _: server.books.expire(order.key)
    assert (await octo.extend(order)).found is extended
    assert (await octo.release(order.key, None)).found is Found.ABSENT


@pytest.mark.parametrize(
    ("habits", "expired", "released"),
    [
        ({}, False, Found.CLOSED),
        ({"released_hold": "EXPIRED"}, False, Found.ABSENT),
        ({}, True, Found.ABSENT),
        ({"cancels_expired": True}, True, Found.CLOSED),
    ],
)
async def test_a_release_says_closed_only_where_a_late_confirmation_cannot_buy(
    held, habits, expired, released
):
    octo, server, order = await held(sight(contact=()), expired_hold="revived", **habits)
    if expired:
        server.books.expire(order.key)
    assert (await octo.release(order.key, None)).found is released
    resent = await octo.confirm(order, PARTY)
    assert resent.found is (Found.CLOSED if released is Found.CLOSED else Found.REFUSED)
    with suppress(Refusal):
        server.books.confirm(str(order.key), {"contact": {}})
    assert bool(server.books.purchases) == (released is not Found.CLOSED)


@pytest.mark.parametrize(("reads", "found"), [(None, Found.CONFIRMED), (9, Found.PENDING)])
async def test_release_and_extend_leave_a_purchase_alone(held, reads, found):
    octo, server, order = await held(pending_reads=reads)
    await octo.confirm(order, PARTY)
    assert (await octo.release(order.key, order.reference)).found is found
    assert (await octo.extend(order)).found is found
    assert not {"cancel", "extend"} & set(server.calls)


async def test_a_release_that_cannot_read_sends_nothing(held):
    octo, server, order = await held()
    server.fail("read", Fault.CRASH_BEFORE)
    with pytest.raises(NotSent):
        await octo.release(order.key, None)
    assert server.calls == ["read"]


async def test_a_purchase_that_slips_in_before_a_release_is_reported_as_cancelled(held):
    octo, server, order = await held(sight(contact=()))
    server.before["cancel"] = lambda _: server.books.confirm(str(order.key), {"contact": {}})
    released = await octo.release(order.key, None)
    assert (released.found, released.refunded) == (Found.CANCELLED, usd(40))


async def test_a_hold_that_the_supplier_will_not_release_is_still_held(held):
    octo, _, order = await held(sight(cancellable=False), longest_hold=15)
    kept = await octo.release(order.key, None)
    assert (kept.found, minutes_left(kept)) == (Found.HELD, 15)
