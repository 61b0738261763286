import asyncpg
import pytest

from tests.ledger.chain import assert_chained
from tests.ledger.desk import item, usd
from wayhold.ledger import queries


async def test_the_chain_can_be_checked_from_the_exported_lines_alone(shop, monkeypatch):
    monkeypatch.setattr(queries, "PAGE", 2)
    trip = await shop.open(budget=usd(50))
    await trip.reserve(
        item(await shop.meal(10, name='"Ça" \\ 寿司 🍣\n\t\x1b\x7f\u2028', rating="4.0"))
    )
    await trip.reserve(item(await shop.stay(90)))
    await trip.round.rollback([1], "test")
    events = await trip.events()
    assert [event.type for event in events] == [
        *("trip_opened", "round_started", "day_reserved", "reservation_refused", "rolled_back")
    ]
    assert_chained(event.model_dump_json() for event in events)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE wayhold.events SET actor = 'x'",
        "DELETE FROM wayhold.events",
        "TRUNCATE wayhold.events",
    ],
)
async def test_the_database_refuses_to_rewrite_history(shop, statement):
    with pytest.raises(asyncpg.InsufficientPrivilegeError, match="append-only"):
        await shop.pool.execute(statement)


async def test_an_event_inserted_by_hand_meets_the_same_invariants(shop):
    rich, poor = await shop.open(), await shop.open(budget=usd(1))
    await rich.reserve(item(await shop.meal(10)))
    copy = """INSERT INTO wayhold.events (trip, type, schema, actor, cause, key, payload)
        SELECT $2, type, schema, actor, cause, key, payload FROM wayhold.events
        WHERE trip = $1 AND type = 'day_reserved'"""
    async with shop.pool.acquire() as connection:
        with pytest.raises(asyncpg.InvalidTransactionStateError, match="SERIALIZABLE"):
            await connection.execute(copy, rich.id, poor.id)
        with pytest.raises(asyncpg.PostgresError, match="over_budget"):
            async with connection.transaction(isolation="serializable"):
                await connection.execute(copy, rich.id, poor.id)


async def test_what_a_person_wrote_is_in_no_event_and_can_be_erased(shop):
    trip = await shop.open()
    assert (await shop.queries.standing(trip.id)).words.asked == "a secret"
    digest = await shop.pool.fetchval(
        """DELETE FROM wayhold.private WHERE trip = $1
        RETURNING encode(sha256(salt || convert_to(content, 'UTF8')), 'hex')""",
        trip.id,
    )
    events = await trip.events()
    assert events[0].body.words == digest
    assert not any("secret" in event.model_dump_json() for event in events)
    assert (await shop.queries.standing(trip.id)).words is None


async def test_trips_are_listed_newest_first_across_pages(shop, monkeypatch):
    monkeypatch.setattr(queries, "PAGE", 2)
    opened = [(await shop.open()).id for _ in range(5)]
    listed = [trip.id async for trip in shop.queries.trips("planning")]
    assert listed[:5] == opened[::-1]
    assert len(listed) == len(set(listed))
