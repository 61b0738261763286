"""A database that is put back to an earlier state, while the suppliers' books go on."""

from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from tests.booking.scene import KITES, LARK, eventually
from tests.standin.faults import Fault
from tests.standin.wares import usd
from tests.town import visit
from wayhold.ledger.database import connect
from wayhold.service import Refused, Ruling

ACCEPTED = Ruling(finding="accepted", reason="bought before the restore")


async def back_up(scene, databases):
    """A copy of the database as it is now. Postgres makes one only while nobody is connected."""
    name = await scene.town.pool.fetchval("SELECT current_database()")
    await scene.town.pool.expire_connections()
    await databases.run(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    try:
        await databases.run(
            f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
        )
        return await databases.create(name)
    finally:
        await databases.run(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


@asynccontextmanager
async def restored(scene, backup, servers, patience_seconds=0.1):
    async with (
        visit(
            backup,
            servers,
            suppliers=scene.town.settings.suppliers,
            patience_seconds=patience_seconds,
        ) as town,
        town.worker(),
    ):
        yield replace(scene, town=town)


async def test_after_a_restore_nothing_is_bought_until_the_books_are_read(
    stage, databases, servers
):
    scene = await stage()
    trip, other = await scene.plan(), await scene.plan()
    await scene.operator.reconcile()
    backup = await back_up(scene, databases)
    await scene.standin.script(Fault.DROP_REQUEST, on="bookings", times=None)
    async with restored(scene, backup, servers) as past:
        waiting = await past.confirm(trip)
        await past.rests(trip)
        assert (waiting.status, await scene.bought()) == ("confirming", [])
        assert "the books of acme can't be read" in waiting.waiting
        assert [case.concern for case in await past.operator.attention()] == ["unreconciled"]
        with pytest.raises(Refused, match="can't be read"):
            await past.confirm(other)

        await scene.standin.calm()
        assert (await past.operator.reconcile()).reconciled
        assert (await past.client.wait(trip.id)).status == "booked"


async def test_what_was_bought_since_the_backup_goes_to_an_operator(stage, databases, servers):
    scene = await stage(stays=[LARK])
    known = await scene.plan()
    backup = await back_up(scene, databases)
    await scene.confirm(known)
    await scene.book()
    await scene.plan()

    async with restored(scene, backup, servers) as past:
        controls = await past.operator.reconcile()
        assert (controls.reconciled, "no trip accounts for" in controls.obstacle) == (False, True)
        books = await scene.standin.books()
        assert (len(books.standing), books.live_holds) == (4, [])
        cases = [case for case in await past.operator.attention() if case.id]
        assert sorted((case.concern, case.at_risk.minor, case.trip) for case in cases) == [
            ("stray", 2000, None),
            ("stray", 10000, None),
            ("unapproved", 2000, known.id),
            ("unapproved", 10000, known.id),
        ]
        for case in cases:
            await past.operator.resolve(case.id, ACCEPTED)
        assert (await past.operator.reconcile()).reconciled
        assert (await past.confirm(known)).status == "booked"
        assert await past.operator.attention() == []
    assert len((await scene.standin.books()).purchases) == 4


async def test_a_trip_that_was_booked_since_the_backup_is_never_undone_unasked(
    stage, databases, servers
):
    scene = await stage(stays=[LARK], audited=False)
    trip = await scene.plan()
    backup = await back_up(scene, databases)
    await scene.confirm(trip)
    async with await connect(backup) as pool:
        await pool.execute("UPDATE wayhold.trips SET waiting_since = now() - interval '9 days'")
    async with restored(scene, backup, servers) as past:
        await past.operator.reconcile()
        for case in await past.operator.attention():
            await past.operator.resolve(case.id, ACCEPTED)
        await past.rests(trip)
        now = await past.client.trip(trip.id)
        assert (now.status, now.deadline) == ("held", None)
        (case,) = await past.operator.attention()
        assert (case.concern, case.trip, case.at_risk) == ("unfinished", trip.id, usd(120))
        assert await scene.bought() == ["inn", "museum"]

        # Nor is it undone when it turns out that the rest can't be had.
        await past.reimport(withdrawn="yes")
        await past.town.sweep()
        await past.until(trip, "cancelling")
        await past.rests(trip)
        assert (await past.client.wait(trip.id)).spending.paid == usd(120)
        assert [case.concern for case in await past.operator.attention()] == ["unfinished"]
        assert (await past.client.cancel_quote(trip.id)).fees == usd(100)
        assert (await past.cancel(trip)).status == "cancelled"
    assert await scene.bought() == []


async def backed_up_halfway(scene, databases):
    await scene.standin.script(Fault.PEND_THEN_CONFIRM, offer=KITES.id)
    trip = await scene.confirm(await scene.plan(), wait=False)
    await scene.standin.until(lambda books: books.purchases)
    return trip, await back_up(scene, databases)


async def test_a_restored_approval_does_not_buy_a_stray_again(stage, databases, servers):
    scene = await stage(stays=[LARK])
    trip, backup = await backed_up_halfway(scene, databases)
    await scene.standin.script(Fault.EXPIRE_HOLD, on="confirm", offer=LARK.id)
    await scene.standin.relent()
    await scene.until(trip, "booked")
    async with restored(scene, backup, servers) as past:
        await past.operator.reconcile()
        (stray,) = (case for case in await past.operator.attention() if case.concern == "stray")
        assert stray.trip == trip.id
        await past.operator.resolve(stray.id, ACCEPTED)
        assert (await past.operator.reconcile()).reconciled
        await past.until(trip, "held")
        (warning,) = (await past.client.quote(trip.id)).strays
        assert warning.booking.reference == stray.reference
    assert await scene.bought() == ["inn", "museum"]


async def test_empty_books_prove_nothing_while_a_lost_intent_may_land(stage, databases, servers):
    scene = await stage("careless-quotes", stays=[LARK])
    trip, backup = await backed_up_halfway(scene, databases)
    await scene.standin.script(Fault.DELAY_REQUEST, on="confirm", offer=LARK.id)
    await scene.standin.relent(Fault.PEND_THEN_CONFIRM)
    await eventually(scene.sent)
    async with restored(scene, backup, servers, patience_seconds=60) as past:
        assert not (await past.operator.reconcile()).reconciled
        await scene.standin.relent()
        await scene.landed()
        await past.town.pool.execute(
            "UPDATE wayhold.controls SET first_tried = first_tried - interval '70 s'"
        )
        assert (await past.operator.reconcile()).reconciled
        assert (await past.client.wait(trip.id)).spending.paid >= usd(120)
    assert await scene.sent() == 1
