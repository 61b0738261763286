"""What every ledger that a test leaves behind must pass."""

from wayhold.ledger.audit.live import verify_ledger
from wayhold.ledger.queries import Queries
from wayhold.ledger.replay.past import standing_at

NO_EVENTS = {"now", "bar", "reconciled", "once_behind", "strays", "outdated", "closures"}


async def assert_replays_as_it_stands(pool):
    queries = Queries(pool)
    for (trip,) in await pool.fetch("SELECT id FROM wayhold.trips"):
        live = await queries.standing(trip)
        replayed = await standing_at(queries, trip, live.seq)
        assert replayed.model_dump(exclude=NO_EVENTS) == live.model_dump(exclude=NO_EVENTS)


async def assert_ledger_verifies(pool):
    report = await verify_ledger(pool)
    assert report.ok, "\n".join(map(str, report.flaws))
    await assert_replays_as_it_stands(pool)
