"""The ledger in place: real histories, and a superuser who tampers with them."""

import asyncio

import pytest

from tests.audit.forging import find, rechained, replace_events, unguarded, verify
from tests.audit.verdict import assert_ledger_verifies
from tests.ledger.desk import Shop, item
from wayhold.ledger.audit import stored
from wayhold.ledger.audit.live import verify_ledger
from wayhold.ledger.queries import Queries
from wayhold.ledger.replay.past import UnknownEvent, standing_at
from wayhold.ledger.showing import as_trip
from wayhold.service import UnknownTrip

PROJECTIONS = {"trips": "id", "versions": "trip", "reservations": "trip", "claims": "trip"}
ANOTHER = {
    "text": "coalesce({0}, '') || 'x'",
    "integer": "coalesce({0}, 0) + 100",
    "bigint": "coalesce({0}, 0) + 100",
    "boolean": "NOT {0}",
    "date": "{0} + 100",
    "timestamp with time zone": "coalesce({0}, now()) + interval '1 microsecond'",
    "jsonb": """{0} || '{{"x": 1}}'""",
    "uuid": "gen_random_uuid()",
    "bytea": "sha256({0})",
}


async def test_real_histories_raise_no_alarm(histories, copy):
    await assert_ledger_verifies(copy)
    report = await verify_ledger(copy, seal=histories.seal)
    assert (report.ok, report.events, report.trips) == (True, len(histories.lines), 6)
    assert (report.seal, report.not_checked) == (histories.seal, ())
    lived = {event["type"] for event in histories.events()}
    assert {"change_dropped", "item_restored", "trip_resumed", "details_erased"} <= lived


async def test_a_trip_can_be_shown_after_any_of_its_events(histories, copy):
    queries, id = Queries(copy), histories.ids["changed"]
    events = histories.events("changed")

    async def after(type, nth=0):
        trip = as_trip(await standing_at(queries, id, find(events, type, nth)["seq"]))
        return trip.version, trip.status, trip.total.amount, trip.fallback is not None

    assert await after("trip_opened") == (1, "planning", 0, False)
    assert await after("trip_booked") == (1, "booked", 520, False)
    assert await after("trip_held", 1) == (2, "held", 570, True)
    last = await standing_at(queries, id, len(events))
    assert as_trip(last) == as_trip(await queries.standing(id))
    with pytest.raises(UnknownEvent, match=f"events 1 to {len(events)}"):
        await standing_at(queries, id, len(events) + 1)
    assert (await standing_at(queries, histories.ids["cancelled"], 1)).words is None


async def columns(pool, table):
    return await pool.fetch(
        """SELECT column_name, data_type FROM information_schema.columns
        WHERE (table_schema, table_name) = ('wayhold', $1)""",
        table,
    )


async def unconstrain(pool, table):
    for (name,) in await pool.fetch(
        "SELECT conname FROM pg_constraint WHERE conrelid = $1::text::regclass AND contype = 'c'",
        f"wayhold.{table}",
    ):
        await pool.execute(f"ALTER TABLE wayhold.{table} DROP CONSTRAINT {name}")


async def test_a_change_to_any_column_of_any_table_is_caught(histories, copy):
    id, unnoticed = histories.ids["changed"], []
    for column in ("status", "outlay"):
        await copy.execute(f"ALTER TABLE wayhold.trips ALTER {column} DROP EXPRESSION")
    for table, trip in (
        PROJECTIONS | {"private": "trip", "events": "trip", "capacity": ""}
    ).items():
        await unconstrain(copy, table)
        await copy.execute(f"CREATE TABLE public.{table} AS TABLE wayhold.{table}")
        where = f"{trip} = '{id}'" if trip else "taken > 0"
        row = f"ctid = (SELECT max(ctid) FROM wayhold.{table} WHERE {where})"
        for column, type in await columns(copy, table):
            if type in ANOTHER:
                value = ANOTHER[type].format(column)
                await unguarded(copy, f"UPDATE wayhold.{table} SET {column} = {value} WHERE {row}")
                if (await verify_ledger(copy, trip=id if trip else None)).ok:
                    unnoticed.append(f"{table}.{column}")
                await unguarded(copy, f"DELETE FROM wayhold.{table}")
                await unguarded(copy, f"INSERT INTO wayhold.{table} TABLE public.{table}")
            else:
                unnoticed.append(f"{table}.{column}")
        assert (await verify_ledger(copy)).ok
    assert sorted(unnoticed) == ["events.xact", "trips.due"]


@pytest.mark.parametrize("table", [*PROJECTIONS, "private", "capacity"])
async def test_rows_that_are_missing_or_have_no_events_are_caught(copy, table):
    key = PROJECTIONS.get(table, "allotment" if table == "capacity" else "trip")
    await copy.execute(f"UPDATE wayhold.{table} SET {key} = 'x' || {key}")
    whys = [flaw.why for flaw in (await verify_ledger(copy)).flaws]
    assert all(f"wayhold.{table}" in why for why in whys)
    ends = ("events give 1", "events give 0") if table == "capacity" else ("missing", "no events")
    assert all(any(why.endswith(end) for why in whys) for end in ends)


async def test_details_that_were_said_to_be_erased_must_be_gone(histories, copy):
    id = histories.ids["cancelled"]
    await copy.execute("INSERT INTO wayhold.private VALUES ($1, 1, '', '{}')", id)
    assert "private with seq 1 is there" in (await verify_ledger(copy)).first.why


@pytest.mark.parametrize(
    ("statement", "seq"),
    [
        ("UPDATE wayhold.events SET actor = 'x' WHERE trip = $1 AND seq = 5", 5),
        ("DELETE FROM wayhold.events WHERE trip = $1 AND seq = 5", 6),
        ("UPDATE wayhold.events SET seq = 1000 - seq WHERE trip = $1 AND seq > 4", None),
        (
            """INSERT INTO wayhold.events SELECT trip, 0, version, type, schema, time, actor, cause,
            'x', payload, previous, hash FROM wayhold.events WHERE trip = $1 AND seq = 5""",
            0,
        ),
        (
            """UPDATE wayhold.events SET payload = (repeat('[', 900) || repeat(']', 900))::jsonb,
            time = 'infinity' WHERE trip = $1 AND seq = 5""",
            5,
        ),
        ("DELETE FROM wayhold.events WHERE trip = $1 AND seq > 5", None),
        ("DELETE FROM wayhold.events WHERE trip = $1", None),
    ],
    ids=["edit", "delete", "reorder", "insert", "nonsense", "cut the tail", "remove the events"],
)
async def test_tampering_with_events_names_the_trip(histories, copy, statement, seq):
    id = histories.ids["changed"]
    await unguarded(copy, statement, id)
    report = await verify_ledger(copy)
    assert (report.ok, report.bad_trips, report.first.trip) == (False, 1, id)
    assert seq in (None, report.first.seq)


async def test_the_databases_own_functions_are_not_believed(histories, copy):
    events = histories.events("changed")
    events[0]["payload"]["request"]["budget"]["minor"] = 1
    await replace_events(copy, rechained(events))
    for (routine,) in await copy.fetch(
        "SELECT oid::regprocedure::text FROM pg_proc WHERE pronamespace = 'wayhold'::regnamespace"
    ):
        await copy.execute(f"DROP ROUTINE IF EXISTS {routine} CASCADE")
    report = await verify_ledger(copy)
    assert (report.bad_trips, report.first.type) == (1, "day_reserved")
    assert "over its budget" in report.first.why


async def test_the_last_room_may_pass_between_trips_but_not_be_sold_twice(pool):
    shop = Shop(pool)
    room = item(await shop.stay(10, capacity=1))
    first, second, third = [await shop.open() for _ in range(3)]
    await first.reserve(room)
    await first.round.rollback([1], "test")
    await second.reserve(room)
    assert (await verify_ledger(pool)).ok

    await pool.execute("UPDATE wayhold.capacity SET taken = taken - 1")
    await third.reserve(room)
    await third.round.rollback([1], "test")
    await pool.execute("UPDATE wayhold.capacity SET taken = taken + 1")
    (flaw,) = (await verify_ledger(pool)).flaws
    assert (flaw.trip, flaw.seq) == (third.id, 3)
    assert flaw.why.endswith("2 taken of 1")


async def test_trips_that_race_on_during_an_audit_raise_no_alarm(pool):
    shop = Shop(pool)
    room = item(await shop.stay(10, capacity=2))

    async def race():
        trip = await shop.open()
        for turn in range(8):
            await trip.reserve(room)
            await trip.elsewhere().rollback([1], str(turn))

    racing, sizes = asyncio.gather(*(race() for _ in range(4))), set()
    while not racing.done():
        report = await verify_ledger(pool)
        assert report.flaws == ()
        sizes.add(report.events)
    await racing
    assert len(sizes) > 1


@pytest.mark.parametrize("id", ["nobody", "\x00"])
async def test_an_unknown_trip_is_not_verified(pool, id):
    assert (await verify_ledger(pool)).ok
    with pytest.raises(UnknownTrip):
        await verify_ledger(pool, trip=id)


async def test_a_cut_tail_is_named_and_its_export_fails_too(histories, copy):
    id, first = histories.ids["changed"], len(histories.events("changed")) - 1
    await unguarded(copy, "DELETE FROM wayhold.events WHERE trip = $1 AND seq >= $2", id, first)
    for only in (None, id):
        flaw = (await verify_ledger(copy, trip=only)).first
        assert f"event {first}: the events from {first} on are gone" in str(flaw)
        flaw = verify([line async for line in stored.export(copy, only)]).first
        assert (flaw.trip, flaw.seq) == (id, first)


async def test_the_feed_tells_of_a_trip_whose_rows_are_all_gone_and_of_its_own_gap(histories, copy):
    id = histories.ids["infeasible"]
    await copy.execute("CALL wayhold.number_events()")
    assert (await verify_ledger(copy)).ok
    for table, column in (PROJECTIONS | {"private": "trip", "events": "trip"}).items():
        await unguarded(copy, f"DELETE FROM wayhold.{table} WHERE {column} = $1", id)
    await copy.execute("DELETE FROM wayhold.feed WHERE position = 9")
    gone, gap = (await verify_ledger(copy)).flaws
    assert (gone.trip, gone.seq, "wayhold.feed" in gone.why) == (id, 1, True)
    assert gap.why == "position 9 has been removed from wayhold.feed"


async def test_an_event_that_is_dated_in_the_future_is_a_flaw(histories, copy):
    events = histories.events("infeasible")
    events[-1]["time"] = "2999-01-01" + events[-1]["time"][10:]
    await replace_events(copy, rechained(events))
    flaw = (await verify_ledger(copy)).first
    assert (flaw.seq, flaw.why.endswith("in the future")) == (len(events), True)
