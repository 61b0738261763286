import datetime as dt
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.suppliers.liteapi.stand_in import Trap
from tests.suppliers.liteapi.stock import Hotel, Room, Sale
from tests.suppliers.liteapi.trip import START, held, offered, usd
from wayhold.suppliers.liteapi import terms
from wayhold.suppliers.liteapi.replies import Rate
from wayhold.suppliers.supplier import SupplierError
from wayhold.trips.booking import Found
from wayhold.trips.offers import Cancellation

CHECK_IN = dt.datetime.combine(START, dt.time(21), dt.UTC)


async def test_a_hold_gives_the_true_total_of_the_nights_taken(supplier, hotel):
    hotel.rooms = [Room(weekend="160.01", at_hotel="5")]
    order = await offered(supplier, travellers=3, date=START + dt.timedelta(2), nights=1)
    hold = await supplier.hold(order)
    assert order.item.price == usd("250.02")
    assert (hold.found, hold.price, hold.expires) == (Found.HELD, usd("330.02"), None)


async def test_a_price_and_terms_that_change_at_prebook_are_reported(supplier, server):
    order = await offered(supplier)
    server.at_prebook = {"nightly": "100.40", "tiers": None}
    hold = await supplier.hold(order)
    assert (hold.found, hold.price, hold.cancellation) == (Found.HELD, usd("301.2"), Cancellation())


@pytest.mark.parametrize("change", [{"name": "Queen Room, No Window"}, {"board": "BI"}])
async def test_a_prebook_of_another_room_is_refused(supplier, server, change):
    order = await offered(supplier)
    server.at_prebook = change
    assert (await supplier.hold(order)).found is Found.REFUSED


@pytest.mark.parametrize("left", [[], [Room("King Room"), Room(board="BI"), Room(tiers=None)]])
async def test_a_room_that_has_sold_out_is_not_replaced(supplier, server, hotel, left):
    order = await held(supplier)
    hotel.rooms = left
    assert (await supplier.extend(order)).found is Found.REFUSED
    assert len(server.asked("prebook")) == 1


async def test_an_extension_quotes_afresh(supplier, hotel):
    order = await held(supplier)
    hotel.rooms = [Room(nightly="120")]
    again = await supplier.extend(order)
    assert again.price == usd(360)
    assert again.reference != order.reference


@pytest.mark.parametrize(("stale", "found"), [(1, Found.HELD), (2, Found.REFUSED)])
async def test_a_stale_offer_is_fetched_once_more(supplier, server, stale, found):
    order = await offered(supplier)
    server.next("prebook", *[Trap(408, 4040)] * stale)
    assert (await supplier.hold(order)).found is found
    assert len({body["offerId"] for body in server.asked("prebook")}) == 2


async def test_a_prebook_that_times_out_does_not_mean_sold_out(supplier, server):
    order = await offered(supplier)
    server.next("prebook", Trap(408, 4016))
    with pytest.raises(SupplierError, match="4016"):
        await supplier.hold(order)


def terms_of(tag, *tiers):
    infos = [{"cancelTime": f"{START} 00:00:00", "currency": "USD"} | tier for tier in tiers]
    rate = {
        "name": "Queen Room",
        "retailRate": {"total": [{"amount": 300, "currency": "USD"}]},
        "cancellationPolicies": {"refundableTag": tag, "cancelPolicyInfos": infos},
    }
    mapped = terms.cancellation([Rate.model_validate(rate)], usd(300), CHECK_IN)
    return mapped.free_hours, mapped.fee_percent


@pytest.mark.parametrize(
    ("tag", "tiers", "expected"),
    [
        ("RFN", [{"amount": 100}], (21, 34)),
        ("RFN", [{"amount": 150}, {"amount": 30, "cancelTime": f"{START} 10:59:59"}], (21, 50)),
        ("RFN", [{"amount": 0}, {"amount": 30, "cancelTime": f"{START} 10:59:59"}], (11, 10)),
        ("RFN", [{"amount": 30, "cancelTime": f"{START} 23:00:00"}], (0, 10)),
        ("RFN", [{"amount": 30, "cancelTime": f"{START}T00:00:00+02:00"}], (23, 10)),
        ("RFN", [{"amount": 30, "timezone": "local"}], (35, 10)),
        ("RFN", [{"amount": 30, "type": "nights"}], (21, 100)),
        ("RFN", [{"amount": 30, "currency": "EUR"}], (21, 100)),
        ("RFN", [{"amount": 0}], (21, 100)),
        ("RFN", [{"amount": 30}, {"amount": 60, "cancelTime": "soon"}], (None, 100)),
        ("RFN", [], (None, 100)),
        ("NRFN", [{"amount": 30}], (None, 100)),
        ("", [{"amount": 30}], (None, 100)),
    ],
)
def test_tiers_become_one_deadline_and_one_fee(tag, tiers, expected):
    assert terms_of(tag, *tiers) == expected


@given(
    rooms=st.lists(
        st.tuples(
            st.integers(1, 10**6),
            st.lists(st.tuples(st.integers(-48, 400), st.integers(0, 100)), max_size=4),
        ),
        min_size=1,
        max_size=3,
    ),
    minutes_before=st.integers(0, 450 * 60),
)
def test_the_terms_are_never_more_generous_than_the_hotels(rooms, minutes_before):
    hotel, checkout = Hotel("id", "name", 0, 0), START + dt.timedelta(1)
    kinds = [Room(nightly=str(Decimal(cents) / 100), tiers=tiers) for cents, tiers in rooms]
    sales = [Sale(hotel, room, START, checkout, (1,), "USD") for room in kinds]
    total = sum(sale.price for sale in sales)
    rates = [Rate.model_validate(sale.rates()[0]) for sale in sales]
    mapped = terms.cancellation(rates, usd(total), CHECK_IN)
    free = mapped.free_hours is not None and minutes_before > mapped.free_hours * 60
    moment = CHECK_IN - dt.timedelta(minutes=minutes_before)
    shown = 0 if free else total * mapped.fee_percent / 100
    assert sum(sale.fee_at(moment) for sale in sales) <= shown
