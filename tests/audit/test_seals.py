"""What only a seal shows, in the database and in an export."""

import asyncio
import hashlib

import pytest

from tests.audit.forging import rechained, remarked, replace_events, unguarded, verify
from tests.ledger.desk import Shop
from wayhold.ledger.audit import stored
from wayhold.ledger.audit.live import verify_ledger
from wayhold.ledger.commands import Ledger
from wayhold.ledger.controls import Controls
from wayhold.ledger.database import connect
from wayhold.ledger.queries import Queries
from wayhold.service import Seal, Settings, Unreadable
from wayhold.service.stack.programs import Programs


async def both(pool, seal):
    """The reports on the ledger and on its export."""
    exported = [line async for line in stored.export(pool, None)]
    return await verify_ledger(pool, seal=seal), verify(exported, seal=seal)


async def rewrite(pool, events):
    events[2]["actor"] = "someone else"
    await replace_events(pool, rechained(events))


async def cut(pool, events):
    await replace_events(pool, events[:1])
    await pool.execute(
        """UPDATE wayhold.trips SET phase = 'planning', round = 0 WHERE phase = 'infeasible';
        UPDATE wayhold.versions SET settled = NULL
        WHERE trip IN (SELECT id FROM wayhold.trips WHERE phase = 'planning')"""
    )


async def remove(pool, events):
    for table in (
        "events WHERE trip",
        "trips WHERE id",
        "versions WHERE trip",
        "private WHERE trip",
    ):
        await unguarded(pool, f"DELETE FROM wayhold.{table} = $1", events[0]["trip"])


@pytest.mark.parametrize(("tamper", "seq"), [(rewrite, 3), (cut, 2), (remove, None)])
async def test_a_seal_exposes_what_breaks_no_invariant(histories, copy, tamper, seq):
    id = histories.ids["infeasible"]
    own = await stored.seal_trip(copy, id)
    await tamper(copy, histories.events("infeasible"))
    await Shop(copy).open()
    assert [report.ok for report in await both(copy, None)] == [True, True]
    for report in await both(copy, histories.seal):
        assert "don't match the seal" in report.first.why
    for report in await both(copy, histories.full_seal):
        assert [(flaw.trip, flaw.seq) for flaw in report.flaws] == [(id, seq)]
    for report in await both(copy, own):
        assert report.first.trip == id


def test_a_trip_that_is_dated_back_is_exposed(histories):
    added = [each | {"trip": "late"} for each in histories.events("infeasible")]
    events = rechained(histories.events() + added)
    assert (verify(events).ok, verify(events, seal=histories.seal).ok) == (True, False)
    assert verify(events, seal=histories.full_seal).first.trip == "late"


async def test_a_seal_holds_while_the_ledger_grows(histories, copy):
    assert str(await stored.seal_ledger(copy)) == histories.seal
    id = histories.ids["resumed"]
    own = await stored.seal_trip(copy, id)
    await Ledger(copy).desk(id, "test").erase(await Queries(copy).standing(id))
    await Shop(copy).open()
    await Controls(copy).vouch("test", "a later decision")
    for seal in (histories.seal, histories.full_seal, own):
        assert [report.flaws for report in await both(copy, seal)] == [(), ()]


async def test_the_seal_of_an_empty_ledger_holds_too(pool):
    seal = await stored.seal_ledger(pool)
    await Shop(pool).open()
    assert (seal.events, (await verify_ledger(pool, seal=seal)).ok) == (0, True)


async def test_a_seal_waits_for_an_earlier_event_that_commits_later(pool):
    shop = Shop(pool)
    slow = await shop.open()
    async with pool.acquire() as db, db.transaction(isolation="serializable"):
        await db.execute("SET LOCAL enable_seqscan = off")
        await db.execute(
            """INSERT INTO wayhold.events (trip, type, schema, actor, cause, key, payload)
            VALUES ($1, 'details_erased', 1, 'test', '{}', 'slow', '{}')""",
            slow.id,
        )
        await shop.open()
        sealing = asyncio.create_task(stored.seal_ledger(pool))
        assert not (await asyncio.wait([sealing], timeout=0.2))[0]
    seal = await sealing
    assert (seal.events, (await verify_ledger(pool, seal=seal)).flaws) == (5, ())


async def test_a_seal_holds_after_a_dump_and_a_restore(histories, copy_url, database_url, tmp_path):
    programs, dump = Programs(Settings.from_env().cache).prefix / "bin", tmp_path / "dump"
    for command in (
        (programs / "pg_dump", "-Fc", "-f", dump, copy_url),
        (programs / "pg_restore", "-1", "-d", database_url, dump),
    ):
        assert await (await asyncio.create_subprocess_exec(*command)).wait() == 0
    async with await connect(database_url) as restored:
        await Shop(restored).open()
        assert (await verify_ledger(restored, seal=histories.seal)).flaws == ()


@pytest.mark.parametrize(
    "statement", ["UPDATE wayhold.decisions SET actor = 'x'", "DELETE FROM wayhold.decisions"]
)
async def test_a_seal_covers_operators_decisions(histories, copy, statement):
    await unguarded(copy, statement)
    assert "wayhold.decisions" in (await verify_ledger(copy, seal=histories.seal)).first.why


def test_one_trips_export_takes_a_seal_that_lists_the_trip(histories):
    id, events = histories.ids["changed"], remarked(histories.events("changed"))
    assert verify(events, seal=histories.full_seal, trip=id).ok
    assert verify(events, seal=histories.full_seal).bad_trips == 5
    for seal in (histories.full_seal, histories.seal):
        assert f"add `--trip {id}`" in verify(events, seal=seal).first.why
    with pytest.raises(Unreadable, match="--full"):
        verify(events, seal=histories.seal, trip=id)


def test_the_digest_is_the_documented_one(histories):
    heads = {event["trip"]: event["hash"] for event in histories.events()}
    text = "".join(f"{heads[trip]}\n" for trip in sorted(heads))
    assert Seal.of(histories.seal).digest == hashlib.sha256(text.encode()).hexdigest()


def test_a_damaged_seal_is_unreadable_and_accuses_nobody(histories):
    full, month = histories.full_seal, histories.seal.split("/")[2][:7]
    impossible = histories.seal.replace(month, month[:5] + "13")
    for seal in ("", histories.seal[:-1], impossible, full[:-9], full.rpartition("\n")[0], "{}"):
        with pytest.raises(Unreadable, match="seal"):
            verify(histories.lines, seal=seal)
