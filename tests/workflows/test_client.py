import asyncio
import io
import json
import os
from dataclasses import replace

import asyncpg
import pytest

from tests.town import START, request, write_inventory
from wayhold.activities.retries import TRIES_FOR_A_FAULT
from wayhold.activities.waking import is_awake
from wayhold.ledger.commands import Ledger
from wayhold.ledger.words import Words
from wayhold.service import KeyConflict, Money, Unavailable, Wayhold, servers, sweep
from wayhold.service.batch import plan_batch

TEXT = f"Denver to Austin for 2 nights from {START}"


async def test_the_same_key_gives_the_same_trip_even_in_a_race(town):
    trips = await asyncio.gather(*(town.client.plan(TEXT, key="order 7") for _ in range(5)))
    assert trips[0].status == "held"
    assert all(trip == trips[0] for trip in trips)
    assert len([trip async for trip in town.client.trips()]) == 1


async def test_a_key_with_another_request_or_objective_is_refused(town):
    trip = await town.client.plan(TEXT, key="order 7")
    for asked, objective in ((f"{TEXT}, 2 people", "best"), (TEXT, "cheapest")):
        with pytest.raises(KeyConflict, match=trip.id):
            await town.client.plan(asked, objective=objective, key="order 7")


async def test_the_same_request_gives_the_same_itinerary(town):
    first, second = [await town.client.plan(TEXT) for _ in range(2)]
    assert first.id != second.id
    assert [(i.name, i.starts) for i in first.items] == [(i.name, i.starts) for i in second.items]


async def test_watching_shows_the_trip_until_it_is_held(idle_town):
    trip = await idle_town.client.plan(TEXT, wait=False)
    seen = idle_town.client.watch(trip.id)
    assert (await anext(seen)).status == "planning"
    async with idle_town.worker():
        assert [each async for each in seen][-1].status == "held"


async def test_the_sweep_finds_a_trip_whose_client_died_before_waking_it(town):
    understood = await town.client.read(TEXT)
    await Ledger(town.pool).open(
        "orphan", understood.request, "best", Words(asked=TEXT), "test", 72
    )
    keeper = asyncio.create_task(sweep.keep_scheduled(town.temporal, town.settings.task_queue, 1))
    try:
        async with asyncio.timeout(60):
            while (trip := await town.client.trip("orphan")).status == "planning":  # noqa: ASYNC110
                await asyncio.sleep(0.1)
    finally:
        keeper.cancel()
        await town.temporal.get_schedule_handle(f"{town.settings.task_queue}-sweep").delete()
    assert trip.status == "held"


@pytest.mark.parametrize("stop", ["terminate", "cancel"])
async def test_stopping_the_workflow_does_not_lose_the_trip(town, gap, stop):
    trip = await town.client.plan(TEXT, wait=False)
    async with gap:
        await getattr(town.workflow(trip), stop)()
    assert (await town.client.wait(trip.id)).status == "held"


async def test_a_wrong_temporal_address_opens_no_trip(idle_town, unused_tcp_port):
    settings = replace(idle_town.settings, temporal_address=f"127.0.0.1:{unused_tcp_port}")
    async with Wayhold.connect(settings) as client:
        with pytest.raises(Unavailable, match="can't reach Temporal"):
            await client.plan(TEXT)
        assert [trip async for trip in client.trips()] == []


async def test_a_batch_answers_every_line_in_order_and_loses_none_to_a_bad_one(town, tmp_path):
    await town.client.import_inventory(write_inventory(tmp_path))
    lines = [
        b"\xef\xbb\xbf" + json.dumps({"query": TEXT, "idx": "a", "plan": "ignored"}).encode(),
        b'{"query": "cut off',
        b"  ",
        json.dumps({"query": "x" * 10_000_000}).encode(),
        b'{"query": "\xff"}',
        b"[" * 100_000,
        b"[1]",
        b"{}",
        json.dumps({"query": TEXT, "then": ["make it 4 people", 7]}).encode(),
        json.dumps({"request": {"origin": "Denver"}}).encode(),
        json.dumps({"query": f"{TEXT}, budget $10"}).encode(),
        b'{"request": %s}' % request().model_dump_json().encode(),
    ]

    async def run():
        source = io.BytesIO(b"\r\n".join(lines))
        return [answer async for answer in plan_batch(town.client, source, key="nightly")]

    answers = await run()
    assert [a.result.status for a in answers] == ["held", *["unclear"] * 8, "infeasible", "held"]
    assert [a.idx for a in answers] == ["a", *range(2, 12)]
    assert "Line 2 is not a JSON object" in answers[1].result.questions[0]
    assert "Line 4 is over the limit" in answers[2].result.questions[0]
    assert await run() == answers


async def test_a_batch_answers_a_line_before_the_next_one_comes(town):
    read_end, write_end = os.pipe()
    with os.fdopen(read_end, "rb") as lines, os.fdopen(write_end, "wb", buffering=0) as pipe:
        answers = plan_batch(town.client, lines)
        pipe.write(json.dumps({"query": TEXT}).encode() + b"\n")
        assert (await asyncio.wait_for(anext(answers), 60)).result.status == "held"
        pipe.close()
        assert [answer async for answer in answers] == []


async def test_equal_requests_share_a_key_whatever_their_order(town):
    caps = [("meal", Money.of(900, "USD")), ("stay", Money.of(900, "USD"))]
    first, second = [
        await town.client.plan(request(caps=dict(c)), key="k") for c in (caps, caps[::-1])
    ]
    assert first.id == second.id


async def test_a_trip_sent_to_a_queue_with_no_worker_is_planned_from_another(town):
    async with Wayhold.connect(replace(town.settings, task_queue="typo")) as mistaken:
        trip = await mistaken.plan(TEXT, wait=False)
    assert (await town.client.wait(trip.id)).status == "held"


async def test_a_wrong_namespace_opens_no_trip(idle_town, monkeypatch):
    monkeypatch.setenv("TEMPORAL_NAMESPACE", "nope")
    with pytest.raises(Unavailable, match="nope"):
        await idle_town.client.plan(TEXT)
    assert [trip async for trip in idle_town.client.trips()] == []


async def test_a_database_that_is_read_only_for_a_while_fails_no_trip(idle_town):
    trip = await idle_town.client.plan(TEXT, wait=False)
    admin = await asyncpg.connect(idle_town.settings.database_url)
    database = await admin.fetchval("SELECT current_database()")
    await admin.execute(f"ALTER DATABASE {database} SET default_transaction_read_only = on")
    await idle_town.pool.expire_connections()
    async with idle_town.worker():
        attempts = 0
        while attempts <= TRIES_FOR_A_FAULT:
            await asyncio.sleep(0.1)
            described = (await idle_town.workflow(trip).describe()).raw_description
            attempts = max((each.attempt for each in described.pending_activities), default=0)
        await admin.execute(f"ALTER DATABASE {database} RESET default_transaction_read_only")
        await admin.close()
        assert (await idle_town.client.wait(trip.id)).status == "held"


async def test_a_call_that_gets_no_answer_is_given_up(idle_town, monkeypatch):
    trip = await idle_town.client.plan(TEXT, wait=False)
    monkeypatch.setattr(servers, "SILENCE_SECONDS", 0.2)
    monkeypatch.setattr(servers, "PATIENCE_SECONDS", 0.5)
    async with idle_town.pool.acquire() as blocker, blocker.transaction():
        await blocker.execute("LOCK wayhold.trips")
        with pytest.raises(Unavailable, match="silent"):
            await idle_town.client.trip(trip.id)


async def test_a_run_that_only_waits_for_a_worker_gets_no_more_signals(idle_town):
    trip = await idle_town.client.plan(TEXT, wait=False)
    queue = idle_town.settings.task_queue
    assert await is_awake(idle_town.temporal, queue, trip.id)
    await idle_town.workflow(trip).terminate()
    assert not await is_awake(idle_town.temporal, queue, trip.id)
    assert not await is_awake(idle_town.temporal, queue, "no-such-trip")
