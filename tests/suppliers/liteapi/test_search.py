import datetime as dt
from dataclasses import replace
from decimal import Decimal

import pytest

from tests.suppliers.liteapi.stand_in import Trap
from tests.suppliers.liteapi.stock import Room, Sale, hotels_in
from tests.suppliers.liteapi.trip import AUSTIN, START, order_for, query_for, usd
from wayhold.suppliers.liteapi.towns import locate
from wayhold.suppliers.supplier import NotSent, SupplierError
from wayhold.trips import offers
from wayhold.trips.booking import Found
from wayhold.trips.money import Money
from wayhold.trips.places import City


async def test_a_stay_is_priced_for_one_room_and_night_rounded_up(supplier, server, hotel):
    hotel.rooms = [Room(weekend="100.01")]
    (stay,) = await supplier.search(query_for(travellers=3))
    assert server.asked("rates")[0]["occupancies"] == [{"adults": 2}, {"adults": 1}]
    assert (stay.price, stay.serves, stay.capacity) == (usd("100.01"), 2, None)
    assert (stay.first_day, stay.last_day) == (START, START + dt.timedelta(2))
    assert stay.name == "Stand-in Hotel 0 of Austin TX: Queen Room, Room Only"
    assert (stay.city, stay.rating, stay.room) == ("Austin", Decimal("4.3"), offers.Room.PRIVATE)
    assert stay.cancellation == offers.Cancellation(free_hours=48 + 15 + 6)


@pytest.mark.parametrize(
    ("nightly", "currency", "minor"),
    [("1.10", "USD", 110), ("58.990000000000005", "USD", 5899), ("9800.4", "JPY", 9801)],
)
async def test_amounts_are_exact_in_the_currencys_own_unit(
    supplier, hotel, nightly, currency, minor
):
    hotel.rooms = [Room(nightly=nightly)]
    (stay,) = await supplier.search(query_for(nights=1, currency=currency))
    assert stay.price == Money(minor=minor, currency=currency)


async def test_fees_due_at_the_hotel_are_part_of_the_price(supplier, hotel):
    hotel.rooms = [Room(at_hotel="12.50")]
    assert [stay.price for stay in await supplier.search(query_for())] == [usd("112.50")]


@pytest.mark.parametrize(
    "room", [Room(at_hotel="3", at_hotel_in="EUR"), Room(payment="PROPERTY_PAY"), Room(nightly="0")]
)
async def test_a_rate_whose_cost_cannot_be_counted_is_left_out(supplier, hotel, room):
    hotel.rooms = [room]
    assert await supplier.search(query_for()) == []


async def test_no_house_rule_is_assumed_to_allow_and_a_dormitory_is_shared(supplier, hotel):
    hotel.rooms = [Room("Bed in 6-Bed Dormitory")]
    (stay,) = await supplier.search(query_for())
    assert (stay.room, set(stay.forbids)) == (offers.Room.SHARED, set(offers.HouseRule))


async def test_an_id_names_room_board_and_refundability_but_not_price(supplier, hotel):
    hotel.rooms = [Room(), Room("King Room"), Room(board="BI"), Room(tiers=None)]
    before = {stay.id for stay in await supplier.search(query_for())}
    hotel.rooms = [replace(room, nightly=price) for price in ("91", "90") for room in hotel.rooms]
    stays = await supplier.search(query_for(travellers=4, nights=1))
    assert len(before) == len(stays) == 4
    assert {stay.id: stay.price for stay in stays} == dict.fromkeys(before, usd(90))


async def test_a_hotels_own_text_is_only_text(supplier, hotel):
    hotel.id, hotel.name = "a:b/../%3A", "Inn\x00\non two lines"
    (stay,) = await supplier.search(query_for())
    assert stay.name.startswith("Inn on two lines: ")
    assert (await supplier.hold(order_for(stay))).found is Found.HELD


async def test_each_portland_gets_its_own_hotels(supplier, server):
    server.hotels = hotels_in("Portland", "OR", count=1) + hotels_in("Portland", "ME", count=1)
    maine = City(name="Portland, ME", region="Maine", timezone="America/New_York")
    oregon = City(name="Portland", region="Oregon", timezone="America/Los_Angeles")
    stays = await supplier.search(query_for(maine, oregon))
    assert {(stay.city, stay.name.split(":")[0][-2:]) for stay in stays} == {
        ("Portland, ME", "ME"),
        ("Portland", "OR"),
    }


@pytest.mark.parametrize(
    ("name", "region", "zone", "place"),
    [
        ("Portland", "Maine", "America/New_York", ("US", 43)),
        ("Portland", None, "America/New_York", ("US", 43)),
        ("Portland Maine", "Maine", "America/New_York", ("US", 43)),
        ("Springfield (MA)", None, "America/New_York", ("US", 42)),
        ("Springfield", None, "America/Chicago", None),
        ("Paris", "Texas", "America/Chicago", ("US", 33)),
        ("Paris", None, "Europe/Paris", ("FR", 48)),
        ("Perth", "WA", "Australia/Perth", ("AU", -31)),
        ("Tbilisi", "Georgia", "Asia/Tbilisi", ("GE", 41)),
        ("Hyderabad", "Telangana", "Asia/Kolkata", ("IN", 17)),
        ("Detroit", "Michigan", "America/New_York", ("US", 42)),
    ],
)
def test_a_city_is_placed_by_its_region_and_zone_or_not_at_all(name, region, zone, place):
    town = locate(City(name=name, region=region, timezone=zone))
    assert (town and (town.country, int(town.latitude))) == place


async def test_a_city_that_cannot_be_placed_is_not_guessed(supplier, server, caplog):
    unsure = City(name="Springfield", timezone="America/Chicago")
    assert {stay.city for stay in await supplier.search(query_for(unsure, AUSTIN))} == {"Austin"}
    assert len(server.asked("rates")) == 1
    assert "Springfield" in caplog.text


@pytest.mark.parametrize(
    ("most", "pages", "found"),
    [(230, [(0, 100), (100, 100), (200, 30)], 30), (1000, [(n * 100, 100) for n in range(4)], 50)],
)
async def test_paging_passes_sold_out_pages_and_ends_at_the_bound_or_the_last_hotel(
    configured, server, most, pages, found
):
    server.hotels = hotels_in("Austin", "TX", count=250)
    for hotel in server.hotels[:200]:
        hotel.rooms = []
    stays = await configured(hotels_per_city=str(most), rates_per_hotel="1").search(query_for())
    assert [(body["offset"], body["limit"]) for body in server.asked("rates")] == pages
    assert len(stays) == found


async def test_one_malformed_hotel_or_rate_does_not_lose_the_others(
    supplier, server, hotel, referee
):
    good = Sale(hotel, Room(), START, START + dt.timedelta(3), (2,), "USD").rates()
    bad = [good[0] | {"retailRate": {"total": [{"amount": "NaN", "currency": "USD"}]}}]
    offered = [{"offerId": "bad", "rates": bad}, {"offerId": "good", "rates": good}]
    page = {
        "data": [{"hotelId": "broken"}, {"hotelId": "whole", "roomTypes": offered}],
        "hotels": [{"id": "broken"}, {"id": "whole", "name": "Whole", "rating": 86}],
    }
    referee.excused = {
        f"POST /hotels/rates reply 200: $.{fault}"
        for fault in (
            "data[].roomTypes required",
            "data[].roomTypes[].rates[].retailRate.total[].amount type",
            "hotels[].name required",
        )
    }
    server.next("rates", Trap(200, body=page))
    (stay,) = await supplier.search(query_for())
    assert (stay.name[:6], stay.price, stay.rating) == ("Whole:", usd(100), 0)


async def test_a_failed_search_is_an_error_and_not_an_empty_city(supplier, server):
    server.next("rates", Trap(400, 4000))
    with pytest.raises(SupplierError, match="error 4000"):
        await supplier.search(query_for())


async def test_a_search_waits_out_a_short_429_and_keeps_away_during_a_long_one(
    supplier, server, referee
):
    referee.excused = {"POST /hotels/rates reply 429: status"}
    server.next("rates", Trap(429), None, Trap(429, retry_after=600))
    assert len(await supplier.search(query_for())) == 1
    for _ in range(2):
        with pytest.raises(NotSent, match="rate limit"):
            await supplier.search(query_for())
    assert len(server.asked("rates")) == 3
