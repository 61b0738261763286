import datetime as dt

import pytest

from tests.suppliers.octo.books import now
from tests.suppliers.octo.outing import DATE, QUERY, TOWN, query, sight, usd
from tests.suppliers.octo.stand_in import Fault
from wayhold.suppliers.octo.adapter import Octo
from wayhold.suppliers.supplier import NotSent, SupplierError
from wayhold.trips.money import Money
from wayhold.trips.offers import Attraction, Cancellation
from wayhold.trips.places import City

ONE_DAY = query(end=DATE)
WEEKDAY = DATE.weekday()


def products(offers):
    return {offer.id.split("/")[0] for offer in offers}


async def test_a_museum_is_one_offer_a_day_from_one_request(connect):
    octo, server = await connect()
    first, second = await octo.search(QUERY)
    assert first == Attraction(
        id=f"museum/standard/{DATE}",
        source="octo",
        name="Stand-in museum",
        venue="stand in museum, austin",
        city="Austin",
        price=usd(20),
        first_day=DATE,
        last_day=DATE,
        hours=((WEEKDAY, 540, 1020),),
        cancellation=Cancellation(free_hours=24),
    )
    assert (second.first_day, second.last_day) == (QUERY.end, QUERY.end)
    assert server.calls == ["products", "availability"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"starts": ("10:15", "15:00"), "minutes": 90}, [(90, [(615, 705)]), (90, [(900, 990)])]),
        ({"starts": ("10:30",), "minutes": 20}, [(60, [(630, 690)])]),
        ({"starts": ("08:00", "11:00", "14:30"), "minutes": 200}, [(200, [(870, 1070)])]),
        ({"hours": (("09:00", "12:00"), ("16:00", "02:00"))}, [(60, [(540, 720), (960, 1440)])]),
        ({"hours": (("00:00", "24:00"),), "minutes": 150}, [(150, [(0, 1440)])]),
        ({"hours": ()}, [(60, None)]),
        ({"hours": (("19:00", "23:00"),)}, []),
    ],
)
async def test_times_are_the_suppliers_and_must_fit_a_day(connect, fields, expected):
    octo, _ = await connect(sight(**fields))
    assert [
        (offer.minutes, offer.hours and [opening[1:] for opening in offer.hours])
        for offer in await octo.search(ONE_DAY)
    ] == expected


@pytest.mark.parametrize(
    ("fields", "price", "serves"),
    [
        ({"net": None}, usd(25), 1),
        ({"net": 0}, usd(0), 1),
        ({"net": 20001, "precision": 3}, usd("20.01"), 1),
        ({"net": 20, "precision": 0}, usd(20), 1),
        ({"net": 150000, "currency": "JPY"}, Money.of(1500, "JPY"), 1),
        ({"net": 9001, "per": "BOOKING"}, usd("90.01"), 2),
    ],
)
async def test_the_price_is_what_the_account_pays(connect, fields, price, serves):
    octo, _ = await connect(sight(**fields))
    [offer] = await octo.search(query(end=DATE, currency=price.currency))
    assert (offer.price, offer.serves) == (price, serves)


async def test_a_charge_on_the_whole_booking_is_shared_out_and_rounded_up(connect):
    octo, server = await connect()
    server.rewrite["availability"] = lambda periods: periods[0]["pricing"].update(net=4101)
    assert [offer.price for offer in await octo.search(ONE_DAY)] == [usd("20.51")]


@pytest.mark.parametrize(
    ("cutoff", "hours"), [((0, "hour"), 0), ((61, "minute"), 2), ((3, "day"), 72)]
)
async def test_the_cut_off_is_rounded_against_the_traveller(connect, cutoff, hours):
    octo, _ = await connect(sight(cutoff=cutoff))
    [offer] = await octo.search(ONE_DAY)
    assert offer.cancellation == Cancellation(free_hours=hours, fee_percent=100)


@pytest.mark.parametrize(
    "fields",
    [
        {"capacity": 0},
        {"capacity": 1},
        {"most_at_once": 1},
        {"party": (3, None)},
        {"party": (None, 1)},
        {"adult": {"minQuantity": 3}},
        {"adult": {"maxQuantity": 1}},
        {"adult": {"paxCount": 4}},
        {"adult": {"accompaniedBy": ["child"]}},
        {"contact": ("firstName", "postalCode")},
        {"ticket_contact": ("country",)},
        {"currency": "EUR"},
        {"sales_end": now() - dt.timedelta(minutes=1)},
        {"city": "Dallas"},
        {"city": None},
        {"timezone": "Australia/Perth"},
    ],
)
async def test_what_the_party_cannot_have_is_not_offered(connect, fields):
    exactly = {"capacity": 2, "party": (2, 2), "most_at_once": 2}
    octo, _ = await connect(sight("barred", **fields), sight("fits", **exactly))
    assert products(await octo.search(QUERY)) == {"fits"}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"here"}),
        ({"products": "suburb=Austin; here = Dallas"}, {"suburb"}),
        ({"city": "austin", "products": "here=Dallas"}, {"suburb", "nowhere"}),
    ],
)
async def test_the_operator_can_say_where_products_are(connect, options, expected):
    sights = sight("here", city="AUSTIN"), sight("suburb", city="Buda"), sight("nowhere", city=None)
    octo, _ = await connect(*sights, options=options)
    offers = await octo.search(QUERY)
    assert products(offers) == expected
    assert {offer.city for offer in offers} == {"Austin"}


async def test_a_products_options_are_one_venue_with_clean_names(connect):
    octo, _ = await connect(sight(name="Tower\x00\n Tour", options=("day", "guided")))
    offers = await octo.search(ONE_DAY)
    assert [offer.name for offer in offers] == ["Tower Tour (day)", "Tower Tour (guided)"]
    assert {offer.venue for offer in offers} == {"tower tour, austin"}


async def test_a_limited_search_spreads_its_requests_over_cities_and_products(connect):
    many = [sight(id, options=("one", "two")) for id in "abc"]
    octo, server = await connect(*many, sight("z", city="Waco"), options={"search_limit": "3"})
    cities = (TOWN, City(name="Waco", timezone=TOWN.timezone))
    assert products(await octo.search(query(destinations=cities))) == {"a", "b", "z"}
    assert server.calls.count("availability") == 3


async def test_nothing_is_sold_later_than_the_listing_reaches(connect):
    octo, server = await connect(options={"days_ahead": "10"})
    assert await octo.search(QUERY) == []
    assert server.calls == []


async def test_a_malformed_product_option_or_day_loses_only_itself(connect):
    octo, server = await connect(sight("broken"), sight(options=("bad", "good")))

    def spoil(listed):
        listed[0]["options"] = None
        listed[1]["options"][0]["cancellationCutoffUnit"] = "fortnight"

    server.rewrite["products"] = spoil
    server.rewrite["availability"] = lambda periods: periods[0]["pricing"].update(currency="?")
    server.referee.excused |= {
        "GET /products/ reply 200: $[].options type",
        "GET /products/ reply 200: $[].options[].cancellationCutoffUnit enum",
    }
    assert [offer.id for offer in await octo.search(QUERY)] == [f"museum/good/{QUERY.end}"]


async def test_a_search_fails_only_if_every_request_does(connect):
    octo, server = await connect(sight("a"), sight("b"))
    server.fail("availability", Fault.CRASH_BEFORE)
    assert len(products(await octo.search(QUERY))) == 1
    server.fail("availability", Fault.CRASH_BEFORE, Fault.LOSE_REPLY)
    with pytest.raises(SupplierError):
        await octo.search(QUERY)


async def test_a_wrong_key_is_an_error_and_not_an_empty_search(connect):
    octo, _ = await connect(options={"key": "another"})
    with pytest.raises(NotSent, match="refused the credentials"):
        await octo.search(QUERY)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("url", None),
        ("key", None),
        ("url", "http://example.com/secret"),
        ("key", "secret\nline"),
        ("products", "secret"),
        ("per_second", "secret"),
        ("per_second", "0"),
        ("per_second", "nan"),
        ("hold_minutes", "-1"),
        ("citty", "secret"),
    ],
)
def test_a_bad_option_is_named_without_its_value(option, value):
    options = {"url": "https://example.com/octo", "key": "secret"} | {option: value}
    with pytest.raises(ValueError, match=option) as raised:
        Octo({name: text for name, text in options.items() if text})
    assert "secret" not in str(raised.value)
