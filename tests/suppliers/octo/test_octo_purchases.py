import datetime as dt
import traceback
import uuid

import pytest

from tests.suppliers.octo.books import now
from tests.suppliers.octo.outing import PARTY, order_for, query, sight, usd
from tests.suppliers.octo.stand_in import KEY, Fault
from wayhold.suppliers.supplier import NotSent, SupplierError
from wayhold.trips.booking import Found


async def unknown(call):
    with pytest.raises(SupplierError) as raised:
        await call
    assert not isinstance(raised.value, NotSent)
    return "".join(traceback.format_exception(raised.value))


async def listed(octo, since):
    return {booking.key: booking.found async for booking in octo.bookings(since)}


async def test_a_purchase_names_only_the_lead_unless_tickets_need_names(held):
    for fields, names in (((), []), (("firstName",), [{"firstName": "A"}, {"firstName": "B"}])):
        octo, server, order = await held(sight(ticket_contact=fields))
        entry = server.books.entries[str(order.key)]
        tickets = [ticket["uuid"] for ticket in entry.tickets]
        bought = await octo.confirm(order, PARTY)
        assert (bought.found, bought.price) == (Found.CONFIRMED, usd(40))
        assert entry.contact["fullName"] == "A Placeholder"
        assert [ticket["uuid"] for ticket in entry.tickets] == tickets
        assert [ticket["contact"] for ticket in entry.tickets if "contact" in ticket] == names


@pytest.mark.parametrize("lacking", [{"email": None}, {"travellers": PARTY.travellers[:1]}])
async def test_a_party_without_a_required_detail_buys_nothing(held, lacking):
    octo, server, order = await held(sight(ticket_contact=("lastName",)))
    assert (await octo.confirm(order, PARTY.model_copy(update=lacking))).found is Found.REFUSED
    assert server.calls == ["read"]


@pytest.mark.parametrize(
    "worsen",
    [
        lambda entry: entry.pricing.update(net=4001),
        lambda entry: entry.pricing.update(currency="GBP"),
        lambda entry: entry.tickets.pop(),
        lambda entry: setattr(entry.sight, "cutoff", (25, "hour")),
        lambda entry: setattr(entry.sight, "cancellable", False),
        lambda entry: setattr(entry.sight, "sales_end", now()),
    ],
)
async def test_a_hold_that_is_worse_than_approved_is_not_bought(held, worsen):
    octo, server, order = await held()
    worsen(server.books.entries[str(order.key)])
    assert (await octo.confirm(order, PARTY)).found is Found.REFUSED
    assert server.calls == ["read"]


async def test_a_price_that_rises_during_the_purchase_is_reported_as_charged(held):
    octo, server, order = await held()
    entry = server.books.entries[str(order.key)]
    server.before["confirm"] = lambda _: entry.pricing.update(net=4500)
    assert (await octo.confirm(order, PARTY)).price == usd(45)


@pytest.mark.parametrize("fault", [Fault.LOSE_REPLY, Fault.CRASH_AFTER])
async def test_a_purchase_whose_reply_fails_is_read_back_and_not_resent(held, fault):
    octo, server, order = await held()
    server.fail("confirm", fault)
    assert (await octo.confirm(order, PARTY)).found is Found.CONFIRMED
    assert server.calls == ["read", "confirm", "read"]


@pytest.mark.parametrize("fault", [Fault.LOSE_REQUEST, Fault.CRASH_BEFORE])
async def test_a_purchase_that_may_still_arrive_is_unknown_and_tells_no_secrets(held, fault):
    octo, server, order = await held()
    server.fail("confirm", fault)
    text = await unknown(octo.confirm(order, PARTY))
    assert not [secret for secret in (KEY, "Placeholder", "Words of the") if secret in text]
    assert (await octo.confirm(order, PARTY)).found is Found.CONFIRMED
    assert server.books.purchases == [str(order.key)]


@pytest.mark.parametrize("fault", [Fault.FORBID, Fault.LOSE_REPLY])
async def test_a_purchase_that_cannot_be_read_back_is_unknown(held, fault):
    octo, server, order = await held()
    server.fail("confirm", Fault.LOSE_REPLY)
    server.fail("read", Fault.NONE, fault)
    await unknown(octo.confirm(order, PARTY))
    assert (await octo.look_up(order)).found is Found.CONFIRMED


async def test_an_expiry_does_not_settle_a_purchase_that_was_lost(held):
    octo, server, order = await held(expired_hold="revived")
    server.fail("confirm", Fault.LOSE_REQUEST)
    server.rewrite["read"] = lambda _: server.books.expire(order.key)
    await unknown(octo.confirm(order, PARTY))


@pytest.mark.parametrize(("call", "fault"), [("read", Fault.LOSE_REPLY), ("confirm", Fault.FORBID)])
async def test_a_purchase_that_surely_did_nothing_says_so(held, call, fault):
    octo, server, order = await held()
    server.fail(call, fault)
    with pytest.raises(NotSent):
        await octo.confirm(order, PARTY)
    assert not server.books.purchases


@pytest.mark.parametrize("second_confirm", ["same", "error"])
async def test_a_purchase_that_races_with_its_repeat_is_confirmed(held, second_confirm):
    octo, server, order = await held(second_confirm=second_confirm)
    server.before["confirm"] = lambda body: server.books.confirm(str(order.key), body)
    assert (await octo.confirm(order, PARTY)).found is Found.CONFIRMED
    assert len(server.books.purchases) == 1


@pytest.mark.parametrize(
    ("habit", "found"),
    [("error", Found.REFUSED), ("forgotten", Found.REFUSED), ("revived", Found.CONFIRMED)],
)
async def test_a_hold_that_expires_under_a_purchase_ends_as_the_books_say(held, habit, found):
    octo, server, order = await held(expired_hold=habit)
    server.before["confirm"] = lambda _: server.books.expire(order.key)
    assert (await octo.confirm(order, PARTY)).found is found
    assert bool(server.books.purchases) == (found is Found.CONFIRMED)


@pytest.mark.parametrize(
    ("decision", "found"), [("CONFIRMED", Found.CONFIRMED), ("REJECTED", Found.CLOSED)]
)
async def test_a_pending_purchase_is_decided_later(held, decision, found):
    octo, server, order = await held(pending_reads=1, decision=decision)
    assert [(await octo.confirm(order, PARTY)).found for _ in range(2)] == [Found.PENDING] * 2
    assert (await octo.look_up(order)).found is found
    assert server.calls.count("confirm") == 1


@pytest.mark.parametrize(
    "spoil",
    [
        lambda record: record.update(status="ON_HOLD"),
        lambda record: record.pop("pricing"),
    ],
)
async def test_a_purchase_with_a_senseless_reply_is_unknown(held, spoil):
    octo, server, order = await held()
    server.rewrite["confirm"] = spoil
    await unknown(octo.confirm(order, PARTY))


async def test_a_purchase_keeps_its_reference_when_the_suppliers_own_comes_later(held):
    octo, server, order = await held()
    server.rewrite["confirm"] = lambda record: record.update(supplierReference=None)
    answers = [
        await octo.confirm(order, PARTY),
        await octo.look_up(order),
        await octo.cancel(order),
    ]
    answers += [booking async for booking in octo.bookings(now() - dt.timedelta(1))]
    assert [answer.reference for answer in answers] == ["booking-0"] * 4
    assert [answer.code for answer in answers[:2]] == [None, "S00000"]


async def test_a_reply_about_another_booking_is_not_believed(held):
    octo, server, order = await held()
    server.rewrite["read"] = lambda record: record.update(uuid=str(uuid.uuid4()))
    assert "another booking" in await unknown(octo.look_up(order))


@pytest.mark.parametrize("zeroes", [False, True])
@pytest.mark.parametrize(("refund", "fee"), [("FULL", 0), ("PARTIAL", 40), ("NONE", 40)])
async def test_only_a_full_refund_is_counted_on(held, refund, fee, zeroes):
    octo, _, order = await held(sight(refund=refund), zeroes_cancelled_price=zeroes)
    await octo.confirm(order, PARTY)
    ended = await octo.cancel(order)
    assert (ended.price, ended.fee, ended.refunded) == (usd(40), usd(fee), usd(40 - fee))


async def test_a_purchase_past_its_cut_off_stands(held):
    octo, server, order = await held(museum := sight())
    await octo.confirm(order, PARTY)
    server.before["cancel"] = lambda _: setattr(museum, "cutoff", (60, "day"))
    assert [(await octo.cancel(order)).found for _ in range(2)] == [Found.REFUSED] * 2
    assert server.calls.count("cancel") == 1
    assert (await octo.look_up(order)).found is Found.CONFIRMED


async def test_a_cancellation_that_may_still_arrive_is_unknown(held):
    octo, server, order = await held()
    await octo.confirm(order, PARTY)
    server.fail("cancel", Fault.LOSE_REQUEST)
    await unknown(octo.cancel(order))


async def test_the_listing_reaches_far_ahead_and_keeps_to_what_changed(connect):
    octo, server = await connect()
    since, long_ago = now(), now() - dt.timedelta(3)
    keys = []
    for days in (2, 400, 729, 50, 60):
        date = since.date() + dt.timedelta(days)
        [offer] = await octo.search(query(start=date, end=date))
        keys.append((await octo.hold(order_for(offer))).key)
    *fresh, stale, lapsed = keys
    for key in (stale, lapsed):
        vars(server.books.entries[str(key)]).update(created=long_ago, updated=long_ago)
    server.books.expire(lapsed)
    assert await listed(octo, since) == dict.fromkeys(fresh, Found.HELD) | {lapsed: Found.CLOSED}
    assert (await listed(octo, dt.datetime.min.replace(tzinfo=dt.UTC))).keys() == set(keys)
    assert server.calls.count("listing") == 24


async def test_the_listing_skips_other_keys_but_never_hides_an_unreadable_row(held):
    octo, server, order = await held()

    def add(rows):
        changes = ({"uuid": "7"}, {"status": "?"}, {"status": "?", "resellerReference": "by hand"})
        rows[:0] = [row | change for row in rows for change in changes]

    server.rewrite["listing"] = add
    server.referee.excused |= {
        "GET /bookings/ reply 200: $[].uuid format",
        "GET /bookings/ reply 200: $[].status enum",
    }
    rows = octo.bookings(now() - dt.timedelta(1))
    assert (await anext(rows)).key == order.key
    assert "1 of the bookings can't be read" in await unknown(anext(rows))
