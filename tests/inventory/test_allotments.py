"""However a later import words it, the ledger sells a room or a seat once."""

import asyncio
import datetime as dt

import pytest

from tests.inventory.files import offers, search
from tests.ledger import desk
from wayhold.inventory import store
from wayhold.inventory.errors import BadInventory
from wayhold.inventory.importing import Counts
from wayhold.trips.offers import Kind

# Imports pass over what trips had in the past, so the trips start on a Monday next year.
MONDAY = dt.date.fromisocalendar(dt.datetime.now(dt.UTC).year + 1, 20, 1)
FRIDAY = 5


def on(days):
    return MONDAY + dt.timedelta(days)


def inn(first=-90, last=90, *, id="", price=80, capacity=1, room="double", sleeps=2, gone=""):
    return f"{id},Inn,Porto,{room},{sleeps},{price},USD,{capacity},{on(first)},{on(last)},{gone}"


def bus(departs="9:00", days="daily", *, id="", price=30, gone=""):
    return f"{id},Owl,Madrid,Porto,{departs},7h,{price},USD,1,{days},{gone}"


HEADERS = {
    "stays": "id,name,city,room,sleeps,price,currency,capacity,valid_from,valid_to,withdrawn",
    "buses": "id,name,from,to,departs,duration,price,currency,capacity,days,withdrawn",
}


class Market:
    def __init__(self, pool, load):
        self._pool, self._load = pool, load

    async def load(self, *rows, **options):
        table = "stays" if ",Inn," in rows[0] else "buses"
        return await self._load(**{table: "\n".join((HEADERS[table], *rows))}, **options)

    async def on_sale(self):
        return offers(await search(self._pool, start=str(MONDAY), currency="USD"))

    async def sell(self, offer, day=1, or_else="sold_out"):
        trip = await desk.Shop(self._pool).open()
        outcome = await trip.reserve(desk.item(offer, day))
        if held := bool(await trip.reservations()):
            return held
        assert outcome.reason == or_else
        return False

    async def sell_out(self, days=(1, FRIDAY)):
        """How many units the ledger still gives on those days."""
        sold = 0
        for offer in await self.on_sale():
            for day in days:
                while offer.runs_on(on(day - 1)) and await self.sell(offer, day):
                    sold += 1
        return sold


@pytest.fixture
def market(pool, load, monkeypatch):
    monkeypatch.setattr(desk, "START", MONDAY)
    return Market(pool, load)


HISTORIES = {
    "a rolling window": [[inn()], [inn(-89, 91)], [inn(-88, 92)]],
    "a season split and joined": [[inn()], [inn(last=1), inn(2, price=99)], [inn(-80)]],
    "seasons joined": [[inn(last=1), inn(2)], [inn()]],
    "a season split under one id": [[inn(id=1)], [inn(last=1, id=1), inn(2, id=2)]],
    "seasons with ids joined": [[inn(last=1, id=1), inn(2, id=2)], [inn(id=2)]],
    "a special rate beside the usual": [[inn()], [inn(), inn(0, 0, price=50)]],
    "a week split": [[bus()], [bus(days="Mon-Thu"), bus(days="Fri-Sun", price=40)]],
    "retimed, then split": [[bus()], [bus("9:30")], [bus("9:30", "Mon"), bus("9:45", "Fri")]],
    "two timetables joined": [[bus("9:00", "Mon-Thu"), bus("9:20", "Fri-Sun")], [bus("9:10")]],
    "two departures retimed": [[bus(), bus("15:00")], [bus("9:10"), bus("15:10")]],
    "resized and rolled": [[inn()], [inn(-89, 91, sleeps=3)]],
    "withdrawn and back": [[inn()], [inn(gone="yes")], [inn()]],
    "withdrawn and back retimed": [[bus()], [bus(gone="yes")], [bus("9:30")], [bus()]],
    "ids added, changed and dropped": [[inn()], [inn(id=1)], [inn(-89, id=2)], [inn(-88)]],
    "two ids changed": [[inn(id=1), inn(id=2)], [inn(id=7), inn(id=8)]],
    "two departures lose ids": [[bus(id=1), bus("15:00", id=2)], [bus(), bus("15:00")]],
    "one row becomes two rooms": [[inn(capacity=2)], [inn(id=1), inn(id=2)]],
}


@pytest.mark.parametrize(
    ("first", "later"), [(h[0], h[1:]) for h in HISTORIES.values()], ids=HISTORIES
)
@pytest.mark.parametrize("withdraw_missing", [False, True])
async def test_what_is_sold_stays_sold_and_only_the_latest_rows_are_on_sale(
    market, first, later, withdraw_missing
):
    await market.load(*first)
    assert await market.sell_out() >= 2
    for rows in later:
        await market.load(*rows, withdraw_missing=withdraw_missing)
        assert await market.sell_out() == 0
        assert len(await market.on_sale()) == sum(not row.endswith("yes") for row in rows)
    assert (await market.load(*rows)).offers.popitem()[1] == Counts(unchanged=len(rows))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (bus(), bus("15:00")),
        (inn(), inn(room="twin")),
        (inn(), inn(sleeps=3)),
        (inn(id=1), inn(id=2)),
    ],
)
@pytest.mark.parametrize("together", [False, True])
async def test_separate_things_are_each_sold(market, first, second, together):
    await market.load(first, *[second] * together)
    sold = await market.sell_out([1])
    await market.load(first, second)
    assert sold + await market.sell_out([1]) == 2


async def test_departures_that_come_to_run_on_the_same_days_are_each_sold(market):
    await market.load(bus("9:00", "Mon-Thu"), bus("15:00", "Fri-Sun"))
    await market.load(bus("9:00"), bus("15:00"))
    assert await market.sell_out() == 4


async def test_they_share_instead_where_trips_have_seats_on_both(market):
    await market.load(bus("9:00", "Mon-Thu"), bus("15:00", "Fri-Sun"))
    await market.sell_out()
    report = await market.load(bus("9:05"), bus("15:05"))
    assert await market.sell_out() == 0
    assert report.notes[-1].startswith("Rows share one count of units")


async def test_a_retimed_departure_keeps_its_own_seats_and_not_its_neighbours(market):
    await market.load(bus("9:00"), bus("15:00"))
    assert await market.sell((await market.on_sale())[1])
    await market.load(bus("9:30"), bus("14:30"))
    assert [await market.sell(leg) for leg in await market.on_sale()] == [True, False]


async def test_a_rolling_window_is_an_update(market):
    await market.load(inn())
    (before,) = await market.on_sale()
    assert (await market.load(inn(-89, 91))).offers == {Kind.STAY: Counts(updated=1)}
    assert [(stay.id, stay.revision) for stay in await market.on_sale()] == [(before.id, 2)]


async def test_a_row_that_is_replaced_in_part_goes_off_sale_and_is_named(market):
    await market.load(inn())
    report = await market.load(inn(0, 9, price=120))
    assert [stay.price for stay in await market.on_sale()] == [desk.usd(120)]
    assert report.notes == (
        "Now on sale on fewer days, as new rows replace old ones whole: Inn in Porto.",
    )


async def test_two_rooms_become_one_row_unless_trips_have_both(market):
    await market.load(inn(id=1), inn(id=2), inn(id=3, room="twin"), inn(id=4, room="twin"))
    rooms = await market.on_sale()
    assert await market.sell(rooms[0])
    await market.load(inn(capacity=2), inn(id=3, room="twin"), inn(id=4, room="twin"))
    assert await market.sell_out([1]) == 3
    with pytest.raises(BadInventory, match="Inn in Porto: one row replaces several offers"):
        await market.load(inn(capacity=2, room="twin"))


async def test_a_capacity_below_what_trips_have_is_named_with_its_dates(market):
    await market.load(inn(capacity=2))
    assert await market.sell_out([1, 2, FRIDAY]) == 6
    assert (await market.load(inn(capacity=2))).notes == ()
    report = await market.load(inn(-89, 91))
    assert report.notes[-1] == (
        "Overbooked: Inn in Porto has a capacity of 1, "
        f"but trips have up to 2 on {on(0)} to {on(1)}, {on(4)}."
    )


async def test_what_was_sold_with_no_limit_counts_against_a_new_one(market):
    await market.load(inn(capacity=""))
    assert await market.sell((await market.on_sale())[0])
    report = await market.load(inn(last=1, capacity=0), inn(2, capacity=0))
    assert report.notes == (
        f"Overbooked: Inn in Porto has a capacity of 0, but trips have 1 on {MONDAY}.",
    )


async def test_a_room_reserved_during_an_import_that_merges_it_is_not_sold_twice(
    market, pool, monkeypatch
):
    await market.load(inn(id=1), inn(id=2))
    rooms, late = await market.on_sale(), []
    overbooked = store.overbooked

    async def sell_meanwhile(db):
        late.extend(asyncio.create_task(market.sell(room, 1, "offer_changed")) for room in rooms)
        waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
        while sum(sale.done() for sale in late) + await pool.fetchval(waiting) < len(rooms):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return await overbooked(db)

    monkeypatch.setattr(store, "overbooked", sell_meanwhile)
    await market.load(inn(capacity=2))
    assert sum(await asyncio.gather(*late)) + await market.sell_out([1]) == 2
