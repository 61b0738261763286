import asyncio
import subprocess
from contextlib import aclosing

import pytest

from tests.ledger.desk import Shop
from tests.town import visit
from wayhold.ledger.records import feed as paging
from wayhold.service import BadQuery, Settings
from wayhold.service.stack.home import Home
from wayhold.service.stack.postgres import Postgres
from wayhold.service.stack.programs import Programs

CHECKPOINT = """INSERT INTO wayhold.events (trip, type, schema, actor, cause, key, payload)
    VALUES ($1, 'checkpoint', 1, 'late', '{"round": 1}', 'late', '{}')"""


async def read(town, after=None):
    return [entry async for entry in town.client.records.feed(after)]


def places(entries):
    return [(entry.event.trip, entry.event.seq) for entry in entries]


async def test_it_has_every_event_unchanged_and_goes_on_from_any_cursor(copy, monkeypatch):
    monkeypatch.setattr(paging, "PAGE", 7)
    entries = await read(copy.town)
    for trip in (copy.id, copy.rival):
        assert [e.event for e in entries if e.event.trip == trip] == await copy.town.events(trip)
    for place in (0, 6, 50, len(entries) - 1):
        assert await read(copy.town, entries[place].cursor) == entries[place + 1 :]
    assert await read(copy.town, "now") == []


async def test_a_late_commit_is_not_skipped_and_holds_nothing_up(town):
    shop = Shop(town.pool)
    slow = await shop.open()
    cursor = (await read(town))[-1].cursor
    async with town.pool.acquire() as db, db.transaction(isolation="serializable"):
        await db.execute(CHECKPOINT, slow.id)
        for _ in range(2):
            quick = await shop.open()
            meanwhile = await read(town, cursor)
            assert places(meanwhile) == [(quick.id, 1), (quick.id, 2)]
            cursor = meanwhile[-1].cursor
    assert places(await read(town, cursor)) == [(slow.id, 3)]


async def test_followers_of_many_writers_see_each_event_once_in_one_order(town):
    shop, rounds, writers = Shop(town.pool), 15, 6
    wanted = writers * (rounds + 2)

    async def write():
        trip = await shop.open()
        for _ in range(rounds):
            await trip.next_round()

    async def follow():
        seen = []
        async with aclosing(town.client.records.feed(follow=True)) as entries:
            while len(seen) < wanted:
                seen.append(await anext(entries))
        return seen

    async def poll():
        seen = []
        while len(seen) < wanted:
            seen += await read(town, seen[-1].cursor if seen else None)
        return seen

    async with asyncio.timeout(60):
        first, *others = await asyncio.gather(
            follow(), poll(), poll(), *(write() for _ in range(6))
        )
    assert others[:2] == [first, first]
    for trip in {trip for trip, _ in places(first)}:
        assert [seq for of, seq in places(first) if of == trip] == list(range(1, rounds + 3))


async def test_a_reader_with_nothing_new_writes_nothing(copy):
    look = "SELECT xmin::text FROM wayhold.numbered"
    await read(copy.town, "now")
    before = await copy.town.pool.fetchval(look)
    await read(copy.town, "now")
    assert await copy.town.pool.fetchval(look) == before


async def test_a_cursor_that_is_not_this_ledgers_is_an_error(copy, town):
    cursor = (await read(copy.town))[3].cursor
    await town.pool.execute("UPDATE wayhold.controls SET mark = 'ffffffff'")
    with pytest.raises(BadQuery, match="from another ledger"):
        await read(town, cursor)
    for malformed in ("", "4", cursor[:-1], cursor + "0", cursor.replace("-4-", f"-{'9' * 30}-")):
        with pytest.raises(BadQuery, match="is not a cursor"):
            await read(copy.town, malformed)
    for place in (0, 5, 99_999):
        with pytest.raises(BadQuery, match="does not have the events"):
            await read(copy.town, cursor.replace("-4-", f"-{place}-"))


@pytest.fixture
async def another_cluster(tmp_path):
    programs = Programs(Settings.from_env().cache)
    home = Home(tmp_path)
    postgres = Postgres(home, programs)
    async with home.locked():
        postgres.link_socket()
        await postgres.start()
    yield programs.prefix / "bin", postgres.url
    await postgres.daemon.stop()
    postgres.unlink_socket()


async def test_it_carries_on_in_a_cluster_whose_transaction_ids_are_lower(
    town, another_cluster, servers
):
    bin, url = another_cluster
    await town.pool.execute(
        """DO $$ BEGIN FOR n IN 1..5000 LOOP
        PERFORM pg_current_xact_id(); ROLLBACK; END LOOP; END $$"""
    )
    shop = Shop(town.pool)
    trip = await shop.open()
    handled = (await read(town))[-1].cursor
    await trip.next_round()
    dump = await asyncio.to_thread(
        subprocess.check_output, [bin / "pg_dump", town.settings.database_url]
    )
    saved = (await read(town, handled))[-1].cursor
    await trip.next_round()
    lost = (await read(town, saved))[-1].cursor
    restore = [bin / "psql", "-q1", "-v", "ON_ERROR_STOP=1", url]
    await asyncio.to_thread(subprocess.check_output, restore, input=dump)

    async with visit(url, servers) as restored:
        other = await Shop(restored.pool).open()
        lower = "SELECT max(xact) FILTER (WHERE trip = $1) < min(xact) FILTER (WHERE trip <> $1)"
        assert await restored.pool.fetchval(f"{lower} FROM wayhold.events", other.id)
        new = [(other.id, 1), (other.id, 2)]
        assert places(await read(restored, handled)) == [(trip.id, 3), *new]
        entries = await read(restored, saved)
        assert places(entries) == new
        with pytest.raises(BadQuery, match="restored from a backup"):
            await read(restored, lost)

        # Past the old events' ids, none of which may come round again.
        await restored.pool.execute(
            """DO $$ BEGIN WHILE pg_current_xact_id() <= (SELECT max(xact) FROM wayhold.events)
            LOOP ROLLBACK; END LOOP; END $$"""
        )
        await other.next_round()
        assert places(await read(restored, entries[-1].cursor)) == [(other.id, 3)]


@pytest.mark.parametrize("position", [1, 8, 10])
async def test_a_gap_in_the_positions_is_an_error(copy, monkeypatch, position):
    monkeypatch.setattr(paging, "PAGE", 7)
    await read(copy.town, "now")
    await copy.town.pool.execute("DELETE FROM wayhold.feed WHERE position = $1", position)
    with pytest.raises(BadQuery, match=f"position {position} has been removed"):
        await read(copy.town)
