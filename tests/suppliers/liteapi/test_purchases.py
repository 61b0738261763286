import traceback
from dataclasses import replace

import pytest

from tests.suppliers.liteapi.stand_in import KEY, Trap
from tests.suppliers.liteapi.stock import Room
from tests.suppliers.liteapi.trip import PARTY, bought, held, unknown, usd
from wayhold.suppliers.supplier import NotSent
from wayhold.trips.booking import Found
from wayhold.trips.offers import Cancellation

DOUBTFUL = [Trap(400, code) for code in (2013, 2014, 2010, 5000, 9999)] + [Trap()]


async def test_a_purchase_carries_the_key_and_a_guest_for_each_room(configured, server):
    supplier = configured(payment="WALLET", nationality="DE")
    order = await held(supplier, travellers=3)
    answer = await supplier.confirm(order, PARTY)
    (body,) = server.asked("book")
    assert (answer.found, answer.reference, answer.price) == (Found.CONFIRMED, "bk-1", usd(600))
    assert (body["clientReference"], body["payment"]) == (str(order.key), {"method": "WALLET"})
    assert [guest["firstName"] for guest in body["guests"]] == ["Sample1", "Sample3"]
    assert {body["guestNationality"] for body in server.asked("rates")} == {"DE"}


async def test_fees_due_at_the_hotel_stay_counted_for_any_later_reader(configured, server, hotel):
    hotel.rooms = [Room(at_hotel="12.50")]
    order = await bought(configured())
    assert server.purchases[0].sale.price == 300
    assert order.item.price == (await configured().look_up(order)).price == usd("337.50")


@pytest.mark.parametrize(
    ("price", "terms"),
    [
        ("337.49", Cancellation()),
        ("337.50", Cancellation(free_hours=24)),
        ("337.50", Cancellation(fee_percent=50)),
    ],
)
async def test_nothing_is_bought_beyond_the_price_or_terms_agreed(
    supplier, server, hotel, price, terms
):
    hotel.rooms = [Room(at_hotel="12.50")]
    order = await held(supplier)
    order = order.model_copy(update={"item": order.item.requoted(usd(price), terms)})
    assert (await supplier.confirm(order, PARTY)).found is Found.REFUSED
    assert not server.asked("book")


@pytest.mark.parametrize("reference", [None, "prebook:gone", "prebook:..", "prebook:../bookings?a"])
async def test_nothing_is_bought_without_its_prebook(supplier, server, reference):
    order = (await held(supplier)).model_copy(update={"reference": reference})
    assert (await supplier.confirm(order, PARTY)).found is Found.REFUSED
    assert not server.asked("book")


@pytest.mark.parametrize("lacking", [{"travellers": ()}, {"email": None}, {"phone": None}])
async def test_nothing_is_bought_without_the_details_needed(supplier, server, lacking):
    answer = await supplier.confirm(await held(supplier), PARTY.model_copy(update=lacking))
    assert (answer.found, server.asked("book")) == (Found.REFUSED, [])


@pytest.mark.parametrize("code", [4000, 4002, 4010])
async def test_a_request_that_liteapi_turns_down_is_refused(supplier, server, code):
    server.next("book", Trap(400, code))
    assert (await supplier.confirm(await held(supplier), PARTY)).found is Found.REFUSED


@pytest.mark.parametrize("trap", DOUBTFUL)
async def test_a_failure_with_a_booking_behind_it_is_a_purchase(supplier, server, trap):
    server.next("book", replace(trap, commits=True))
    answer = await supplier.confirm(await held(supplier), PARTY)
    assert (answer.found, answer.reference, answer.price) == (Found.CONFIRMED, "bk-1", usd(300))
    assert len(server.asked("book")) == 1


@pytest.mark.parametrize("trap", [*DOUBTFUL, Trap(400, 4005), Trap(200, body={})])
async def test_a_failure_with_no_booking_in_sight_is_unknown(supplier, server, trap):
    server.next("book", trap)
    await unknown(supplier.confirm(await held(supplier), PARTY))
    assert len(server.asked("book")) == 1


@pytest.mark.parametrize("reading", [Trap(401), Trap()])
async def test_a_failed_read_after_a_purchase_is_never_not_sent(supplier, server, reading):
    order = await held(supplier)
    server.next("book", Trap(400, 2014, commits=True))
    server.next("find", None, reading)
    await unknown(supplier.confirm(order, PARTY))
    assert (await supplier.look_up(order)).found is Found.CONFIRMED


@pytest.mark.parametrize(
    ("operation", "trap"),
    [("find", Trap()), ("show_prebook", Trap(400, 5000)), ("book", Trap(401))],
)
async def test_a_failure_before_the_purchase_is_not_sent(supplier, server, operation, trap):
    order = await held(supplier)
    server.next(operation, trap)
    with pytest.raises(NotSent):
        await supplier.confirm(order, PARTY)
    assert not server.purchases


async def test_a_purchase_turned_away_with_429_is_made_once(supplier, server, referee):
    referee.excused = {"POST /rates/book reply 429: status"}
    server.next("book", Trap(429))
    await bought(supplier)
    assert (len(server.asked("book")), len(server.purchases)) == (2, 1)


@pytest.mark.parametrize(("listed", "sent"), [(None, 1), (Trap(200, body={"data": []}), 2)])
async def test_a_repeated_confirm_finds_the_first_purchase_before_or_after_4005(
    supplier, server, listed, sent
):
    order = await held(supplier)
    first = await supplier.confirm(order, PARTY)
    server.next("find", listed)
    assert await supplier.confirm(order, PARTY) == first
    assert (len(server.asked("book")), len(server.purchases)) == (sent, 1)


async def test_an_overcharge_is_reported_as_charged(supplier, server):
    order = await bought(supplier)
    purchase = server.purchases[0]
    purchase.sale = replace(purchase.sale, room=Room(nightly="101"))
    assert (await supplier.look_up(order)).price == usd(303)


async def test_a_status_that_the_spec_does_not_list_is_pending(supplier, server):
    order = await bought(supplier)
    server.purchases[0].status = "ON_REQUEST"
    assert (await supplier.look_up(order)).found is Found.PENDING


async def test_someone_elses_booking_is_never_taken_for_ours(supplier, server):
    theirs, ours = await bought(supplier), await held(supplier)
    ours = ours.model_copy(update={"reference": theirs.reference})
    server.next("find", Trap(200, body={"data": [server.purchases[0].receipt()]}))
    assert (await supplier.cancel(ours)).found is Found.ABSENT
    assert not server.asked("cancel")


async def test_a_listed_booking_that_cannot_be_shown_is_not_absent(supplier, server):
    order = await held(supplier)
    await supplier.confirm(order, PARTY)
    server.next("show", Trap(204))
    await unknown(supplier.look_up(order))


async def test_two_bookings_under_one_key_are_an_error(supplier, server):
    order = await held(supplier)
    await supplier.confirm(order, PARTY)
    server.purchases.append(replace(server.purchases[0], number=2))
    assert "2 bookings" in str(await unknown(supplier.look_up(order)))


@pytest.mark.parametrize("status", [200, 400])
async def test_an_error_quotes_neither_the_key_nor_a_traveller(supplier, server, referee, status):
    echo = f"{KEY} {PARTY.email} Placeholder"
    referee.excused = {"POST /rates/book reply 200: $.data type"}
    body = {"data": echo} if status == 200 else {"error": {"code": 2013, "message": echo}}
    server.next("book", Trap(status, body=body))
    error = await unknown(supplier.confirm(await held(supplier), PARTY))
    shown = "".join(traceback.format_exception(error))
    assert not [secret for secret in echo.split() if secret in shown]
