from contextlib import aclosing, asynccontextmanager
from dataclasses import replace

from tests.booking.scene import LARK
from tests.standin.faults import Fault
from tests.standin.wares import PARTY, QUERY, usd
from tests.town import visit
from wayhold.service import Ruling
from wayhold.suppliers.trial import Trial, item_for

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
async def restored(scene, backup, servers):
    async with (
        visit(backup, servers, suppliers=scene.town.settings.suppliers) as town,
        town.worker(),
    ):
        yield replace(scene, town=town)


async def test_after_a_restore_nothing_is_bought_until_the_books_are_read(
    stage, databases, servers
):
    scene = await stage("careless-quotes")
    trip = await scene.plan()
    await scene.operator.reconcile()
    backup = await back_up(scene, databases)
    assert (await scene.confirm(trip)).status == "booked"

    await scene.standin.script(Fault.DROP_REQUEST, on="bookings", times=None)
    async with restored(scene, backup, servers) as past:
        await past.operator.reconcile()
        assert not (await past.operator.spending()).reconciled
        waiting = await past.confirm(trip)
        assert (waiting.status, {i.state for i in waiting.items if i.kind == "transport"}) == (
            "confirming",
            {"held"},
        )
        assert "the books of acme can't be read" in waiting.waiting

        await scene.standin.calm()
        assert (await past.operator.reconcile()).reconciled
        # With the room found to be bought, a failure now would cost more than was approved.
        assert (await past.client.wait(trip.id)).status == "held"
        assert (await past.client.quote(trip.id)).worst_case_loss == usd(100)
        assert (await past.confirm(trip)).status == "booked"
    assert (await scene.sent(), await scene.bought()) == (1, ["inn", "museum"])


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
        cases = await past.operator.attention()
        assert sorted((case.concern, case.at_risk.minor, case.trip) for case in cases) == [
            ("stray", 2000, None),
            ("stray", 10000, None),
            ("unapproved", 2000, known.id),
            ("unapproved", 10000, known.id),
        ]
        for case in cases:
            await past.operator.resolve(case.id, ACCEPTED)
        assert (await past.operator.reconcile()).reconciled
        assert await past.operator.attention() == []
        assert (await past.confirm(known)).status == "booked"
    assert len((await scene.standin.books()).purchases) == 4


async def test_an_operator_can_vouch_for_the_ledger_while_a_supplier_is_down(stage):
    scene = await stage()
    await scene.operator.allow("retired")
    trip = await scene.book()
    assert "retired is allowed, but" in trip.waiting
    await scene.operator.vouch("no backup was restored")
    assert (await scene.client.wait(trip.id)).status == "booked"


async def test_other_systems_bookings_on_the_account_are_left_alone(stage):
    scene = await stage()
    async with aclosing(scene.standin.adapter()) as supplier:
        theirs = Trial(supplier, QUERY, PARTY, [item_for(LARK, QUERY)], 1)
        await theirs.bought((await theirs.held())[0])
        await theirs.held()
    assert (await scene.operator.reconcile()).reconciled
    assert await scene.operator.attention() == []
    assert len((await scene.standin.books()).live_holds) == 1


async def test_a_second_purchase_under_one_key_and_a_cancellation_are_both_found(stage):
    scene = await stage("careless-quotes")
    trip = await scene.book()
    room, museum = (
        next(i for i in trip.items if i.kind == kind) for kind in ("stay", "attraction")
    )
    async with aclosing(scene.standin.adapter()) as supplier:
        order = Trial(supplier, QUERY, PARTY, [LARK], 1).order(item_for(LARK, QUERY))
        await supplier.confirm(order.model_copy(update={"key": room.reservation}), PARTY)
        await supplier.cancel(order.model_copy(update={"key": museum.reservation}))
    await scene.operator.reconcile()
    cases = await scene.operator.attention()
    assert {(case.concern, case.key) for case in cases} == {
        ("stray", room.reservation),
        ("cancelled_by_supplier", museum.reservation),
    }
    now = await scene.client.trip(trip.id)
    assert (now.status, now.total) == ("needs_attention", usd(500))
    assert [item.name for item in now.items if item.state == "cancelled"] == [museum.name]


async def test_a_trip_that_no_worker_moves_is_listed(stage):
    scene = await stage(worker=False)
    trip = await scene.plan(wait=False)
    assert await scene.operator.attention() == []
    await scene.town.pool.execute(
        "UPDATE wayhold.trips SET due = due - interval '1 h', updated = updated - interval '1 h'"
    )
    assert [(c.concern, c.trip) for c in await scene.operator.attention()] == [("overdue", trip.id)]
