import asyncio
import datetime as dt

import pytest

from tests.ledger.desk import Shop, item, usd
from tests.ledger.till import Till
from wayhold.service import BrokenChain, UnknownTrip
from wayhold.trips.booking import Call, Found
from wayhold.trips.reservations import Reserved

TABLES = ("trips", "versions", "reservations", "claims", "capacity")
DAMAGE = {
    "UPDATE wayhold.trips SET stay = 1, phase = 'expired'": ("trips", "changed"),
    "UPDATE wayhold.trips SET seq = seq + 5": ("trips", "changed"),
    "UPDATE wayhold.trips SET due = NULL": ("trips", "changed"),
    "DELETE FROM wayhold.trips": ("trips", "missing"),
    "INSERT INTO wayhold.trips VALUES ('ghost', now(), now())": ("trips", "invented"),
    "UPDATE wayhold.versions SET budget = 7 WHERE version = 3": ("versions", "changed"),
    "UPDATE wayhold.reservations SET units = 3 WHERE counted": ("reservations", "changed"),
    "DELETE FROM wayhold.reservations WHERE kind = 'stay'": ("reservations", "missing"),
    "INSERT INTO wayhold.claims VALUES ('', 'slot', gen_random_uuid())": ("claims", "invented"),
    "UPDATE wayhold.capacity SET taken = 4 WHERE taken > 0": ("capacity", "changed"),
    "DELETE FROM wayhold.capacity": ("capacity", "missing"),
    "INSERT INTO wayhold.capacity VALUES ('nowhere', '2030-01-01', 2)": ("capacity", "invented"),
}


async def projections(pool):
    rows = """SELECT to_jsonb(t) - 'due' FROM wayhold.{} t
        WHERE to_jsonb(t)->>'taken' IS DISTINCT FROM '0'"""
    return {
        table: sorted(row[0] for row in await pool.fetch(rows.format(table))) for table in TABLES
    }


async def test_a_sound_ledger_is_not_touched(copy):
    look = "SELECT xmin::text, due, wayhold.incarnation() FROM wayhold.trips ORDER BY id"
    before = await copy.town.pool.fetch(look)
    rebuilt = await copy.records.rebuild()
    events = await copy.town.pool.fetchval("SELECT count(*) FROM wayhold.events")
    assert (rebuilt.trips, rebuilt.events, rebuilt.rows) == (2, events, 0)
    assert await copy.town.pool.fetch(look) == before


async def test_each_kind_of_damage_is_repaired_and_reported(copy):
    pool = copy.town.pool
    sound, incarnation = (
        await projections(pool),
        await pool.fetchval("SELECT wayhold.incarnation()"),
    )
    for damage, reported in DAMAGE.items():
        await pool.execute(damage)
        rebuilt = await copy.records.rebuild()
        assert {(each.table, each.fault) for each in rebuilt.repairs} == {reported}, damage
        assert await projections(pool) == sound, damage
        assert await pool.fetchval("SELECT bool_and(due IS NOT NULL) FROM wayhold.trips"), damage
    assert await pool.fetchval("SELECT wayhold.incarnation()") == incarnation


async def test_from_nothing_it_wakes_only_the_trips_that_have_something_to_do(copy):
    client, pool = copy.town.client, copy.town.pool
    async with copy.town.worker():
        await client.cancel(copy.rival, accept_fees=usd(1000))
        await client.plan("Denver to Austin tomorrow for 3 nights, for $5")
    sound = await projections(pool)
    await pool.execute(f"TRUNCATE {', '.join(f'wayhold.{table}' for table in TABLES)}")
    await copy.records.rebuild()
    assert await projections(pool) == sound
    due = await pool.fetch("SELECT status, due < now() FROM wayhold.trips")
    assert dict(due) == {"booked": True, "cancelled": None, "infeasible": None}


async def test_one_trip_is_rebuilt_alone(copy):
    await copy.town.pool.execute("UPDATE wayhold.trips SET meal = 1")
    (repair,) = (await copy.records.rebuild(copy.id)).repairs
    assert (repair.trip, repair.columns["meal"]) == (copy.id, (1, 7500))
    assert [each.trip for each in (await copy.records.rebuild()).repairs] == [copy.rival]
    with pytest.raises(UnknownTrip):
        await copy.records.rebuild("no\0ne")


async def test_one_trips_rebuild_does_not_free_a_room_that_anothers_rows_have_lost(town):
    shop = Shop(town.pool)
    room = await shop.stay(10, capacity=2)
    mine, theirs = await shop.open(), await shop.open()
    for trip in (mine, theirs):
        await trip.reserve(item(room))
    sound = await projections(town.pool)
    await town.pool.execute("DELETE FROM wayhold.reservations WHERE trip = $1", theirs.id)
    await town.client.records.rebuild(mine.id)
    assert await projections(town.pool) == sound


@pytest.mark.parametrize(
    ("tampering", "cause"),
    [
        ("UPDATE wayhold.events SET actor = 'eve' WHERE seq = 9 AND {}", "breaks at event 9"),
        ("DELETE FROM wayhold.events WHERE seq = 4 AND {}", "breaks at event 4"),
        ("DELETE FROM wayhold.events WHERE seq > 72 AND {}", "events from 73 on are gone"),
        ("DELETE FROM wayhold.events WHERE {}", "events from 1 on are gone"),
    ],
)
async def test_nothing_is_built_on_events_that_were_tampered_with(copy, tampering, cause):
    pool = copy.town.pool
    await pool.execute("ALTER TABLE wayhold.events DISABLE TRIGGER append_only")
    await pool.execute(tampering.format(f"trip = '{copy.id}'"))
    await pool.execute("UPDATE wayhold.trips SET meal = 1")
    damaged = await projections(pool)
    with pytest.raises(BrokenChain, match=f"{copy.id}: .*{cause}"):
        await copy.records.rebuild()
    assert await projections(pool) == damaged


async def test_a_trip_longer_than_one_stretch_comes_out_the_same(town):
    shop = Shop(town.pool)
    till = await Till.holding(shop, item(await shop.stay(10, capacity=3)))
    r = await till.first()
    for _ in range(210):
        r = (await till.desk.answer(r, r, Call.EXTEND, "no_reply", r.id, late=True)).reservation
    await till.hear(Call.LOOK_UP, Found.CONFIRMED, price=usd(12))
    rebuilt = await town.client.records.rebuild()
    assert (rebuilt.events, rebuilt.rows) == (216, 0)


async def test_rebuilds_among_reservations_lose_none_and_oversell_nothing(town):
    shop = Shop(town.pool)
    rooms = [await shop.stay(1, capacity=8) for _ in range(2)]
    trips, done = [await shop.open() for _ in range(12)], asyncio.Event()

    async def book(trip, order):
        outcomes = []
        for day in (1, 2, 3):
            outcomes.append(await trip.reserve(item(rooms[(day + order) % 2], day)))
            outcomes.append(await trip.reserve(item(rooms[0], day + 3)))
        return sum(isinstance(outcome, Reserved) for outcome in outcomes)

    async def keep_rebuilding():
        repaired = 0
        while not (done.is_set() and repaired):
            # What the invariants don't read, so that only the rebuild could make them go wrong.
            await town.pool.execute(
                "UPDATE wayhold.trips SET opened = opened - $1::interval WHERE id = $2",
                *(dt.timedelta(1), trips[repaired % len(trips)].id),
            )
            rebuilt = await town.client.records.rebuild()
            assert {tuple(each.columns) for each in rebuilt.repairs} <= {("opened",)}
            repaired += 1

    rebuilds = asyncio.gather(keep_rebuilding(), keep_rebuilding())
    made = await asyncio.gather(*(book(trip, order) for order, trip in enumerate(trips)))
    done.set()
    await rebuilds
    taken = await town.pool.fetchrow("SELECT sum(taken), max(taken) FROM wayhold.capacity")
    assert (sum(made), *taken) == (3 * 12 + 3 * 8, 60, 8)
    assert (await town.client.records.rebuild()).rows == 0
