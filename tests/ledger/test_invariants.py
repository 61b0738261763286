import datetime as dt
from asyncio import gather
from collections import Counter

import pytest

from tests.ledger.desk import START, item, usd
from wayhold.trips import refusals as no
from wayhold.trips.clock import Slot
from wayhold.trips.reservations import Reserved


async def test_parallel_days_cannot_spend_the_same_dollar(shop):
    trip = await shop.open(budget=usd(100))
    meals = [await shop.meal(70) for _ in range(7)]
    outcomes = await gather(*(trip.reserve(item(m, day)) for day, m in enumerate(meals, 1)))
    assert Counter(map(type, outcomes)) == {Reserved: 1, no.OverBudget: 6}
    assert no.OverBudget(deficit=usd(40)) in outcomes
    assert await trip.set_aside() == usd(70)


async def test_the_budget_can_be_spent_to_the_cent_and_no_further(shop):
    trip = await shop.open(budget=usd("100.00"))
    assert isinstance(await trip.reserve(item(await shop.meal("100.00"))), Reserved)
    assert isinstance(await trip.reserve(item(await shop.sight(0))), Reserved)
    refusal = await trip.reserve(item(await shop.meal("0.01"), day=2))
    assert refusal == no.OverBudget(deficit=usd("0.01"))


async def test_a_stay_costs_its_rooms_times_its_nights(shop):
    trip = await shop.open(travellers=5)
    await trip.reserve(item(await shop.stay(100, serves=2), nights=4, travellers=5))
    assert await trip.set_aside() == usd(1200)


async def test_a_cap_binds_only_its_own_kind(shop):
    trip = await shop.open(caps={"meal": usd(50)})
    assert isinstance(await trip.reserve(item(await shop.stay(500))), Reserved)
    refusal = await trip.reserve(item(await shop.meal(60)))
    assert refusal == no.OverCap(kind="meal", deficit=usd(10))


async def test_a_venue_is_the_same_venue_under_another_spelling(shop):
    trip = await shop.open()
    first = await shop.meal(10, name="Joe's Café", venue="joes")
    second = await shop.meal(12, name="JOES CAFE", venue="joes")
    await trip.reserve(item(first))
    assert await trip.reserve(item(second, day=2)) == no.VenueTwice(
        offer=second.id, name=second.name
    )


@pytest.mark.parametrize(
    ("out", "back", "mixes"),
    [
        ("car", "car", True),
        ("flight", "taxi", True),
        ("car", "flight", False),
        ("taxi", "car", False),
        ("train", "car", False),
    ],
)
async def test_an_own_car_mixes_with_no_other_mode(shop, out, back, mixes):
    trip = await shop.open()
    await trip.reserve(item(await shop.leg(50, out)))
    outcome = await trip.reserve(item(await shop.leg(50, back), day=7))
    assert type(outcome) is (Reserved if mixes else no.MixedModes)


async def test_a_stay_needs_its_minimum_nights(shop):
    trip, stay = await shop.open(), await shop.stay(80, min_nights=3)
    assert (await trip.reserve(item(stay, nights=2))).minimum == 3
    assert isinstance(await trip.reserve(item(stay, nights=3)), Reserved)


async def test_a_night_inside_another_stay_is_taken(shop):
    trip = await shop.open()
    await trip.reserve(item(await shop.stay(80), nights=3))
    other = await shop.stay(90)
    assert isinstance(await trip.reserve(item(other, day=3)), no.SlotTaken)
    assert isinstance(await trip.reserve(item(other, day=4)), Reserved)


async def test_a_day_reserves_all_of_its_items_or_none(shop):
    trip, room = await shop.open(budget=usd(100)), await shop.stay(80, capacity=1)
    meal = await shop.meal(30)
    assert isinstance(await trip.reserve(item(room), item(meal)), no.OverBudget)
    assert await trip.reservations() == ()
    assert isinstance(await trip.reserve(item(meal)), Reserved)
    assert isinstance(await (await shop.open()).reserve(item(room)), Reserved)


async def test_fifty_trips_get_exactly_the_last_ten_rooms(shop):
    hotel = await shop.stay(80, capacity=10)
    trips = [await shop.open() for _ in range(50)]
    outcomes = await gather(*(trip.reserve(item(hotel, nights=3)) for trip in trips))
    assert Counter(map(type, outcomes)) == {Reserved: 10, no.SoldOut: 40}


async def test_capacity_is_counted_for_each_night_and_returned_by_a_rollback(shop):
    hotel = await shop.stay(80, capacity=3)
    first, second = await shop.open(travellers=2), await shop.open(travellers=2)
    await first.reserve(item(hotel, day=3, travellers=2))
    wanted = item(hotel, day=1, nights=4, travellers=2)
    third_night = START + dt.timedelta(2)
    assert await second.reserve(wanted) == no.SoldOut(
        offer=hotel.id, name=hotel.name, date=third_night, wanted=2, left=1
    )
    week = ([hotel.id], START, START + dt.timedelta(6))
    assert await shop.queries.taken_by_others(second.id, *week) == {(hotel.id, third_night): 2}
    assert await shop.queries.taken_by_others(first.id, *week) == {(hotel.id, third_night): 0}
    await first.round.rollback([3], "test")
    assert isinstance(await second.reserve(wanted), Reserved)


async def test_rooms_reserved_while_unlimited_count_once_the_offer_gets_a_capacity(shop):
    hotel, early = await shop.stay(80), await shop.open()
    await early.reserve(item(hotel))
    await shop.pool.execute("UPDATE wayhold.offers SET capacity = 1 WHERE id = $1", hotel.id)
    finite, late = hotel.model_copy(update={"capacity": 1}), await shop.open()
    assert isinstance(await late.reserve(item(finite)), no.SoldOut)
    await early.round.rollback([1], "test")
    assert isinstance(await late.reserve(item(finite)), Reserved)


@pytest.mark.parametrize(
    "lie",
    [{"price": usd(1)}, {"capacity": None}, {"min_nights": 1}, {"serves": 9}, {"revision": 0}],
)
async def test_terms_other_than_the_catalogues_are_refused(shop, lie):
    trip, stay = await shop.open(), await shop.stay(80, capacity=1, min_nights=2)
    refusal = await trip.reserve(item(stay.model_copy(update=lie), nights=2))
    assert refusal == no.OfferChanged(offer=stay.id, name=stay.name, price=usd(80))


async def test_an_invented_offer_is_refused(shop):
    trip, meal = await shop.open(), await shop.meal(10)
    refusal = await trip.reserve(item(meal.model_copy(update={"id": "invented"})))
    assert refusal == no.OfferChanged(offer="invented", name=meal.name, price=None)


async def test_currencies_never_mix(shop):
    trip = await shop.open()
    assert (await trip.reserve(item(await shop.meal(10, currency="EUR")))).currency == "EUR"


async def test_an_item_must_fit_the_trip_the_day_the_slot_and_the_party(shop):
    trip, stay, meal = await shop.open(travellers=2), await shop.stay(80), await shop.meal(10)
    for misfit in (
        item(meal, travellers=1),
        item(meal, day=8, travellers=2),
        item(meal, day=0, travellers=2),
        item(meal, slot=Slot.MORNING, travellers=2),
        item(meal, nights=2, travellers=2),
        item(stay, day=6, nights=2, travellers=2),
    ):
        assert isinstance(await trip.reserve(misfit), no.Misfit), misfit
    assert isinstance(await trip.round.reserve(1, [item(meal, day=2, travellers=2)]), no.Misfit)


async def test_offers_of_one_allotment_share_its_capacity(shop):
    old, new = [await shop.stay(80, capacity=1, allotment="the attic") for _ in range(2)]
    await (await shop.open()).reserve(item(old))
    late = await shop.open()
    assert isinstance(await late.reserve(item(new)), no.SoldOut)
    assert isinstance(await late.reserve(item(new, day=2)), Reserved)
