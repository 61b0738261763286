"""`kill -9` in mid-plan, on a local stack of this module's own."""

import asyncio
import os
import shutil
import signal

import pytest

from tests.ledger.chain import assert_chained
from tests.town import assert_nothing_twice_or_dangling, request, write_inventory
from wayhold.ledger.database import connect
from wayhold.service import Settings, Wayhold
from wayhold.service.stack.local import LocalStack

TRIPS = 8


@pytest.fixture(scope="module")
async def settings(no_settings_of_the_user, tmp_path_factory):
    settings = Settings.from_env(
        {**os.environ, "WAYHOLD_HOME": str(tmp_path_factory.mktemp("home"))}
    )
    try:
        async with Wayhold.connect(settings) as client:
            folder = write_inventory(tmp_path_factory.mktemp("offers"), ["Lark Inn,100,1000"])
            await client.import_inventory(folder)
        yield settings
    finally:
        await LocalStack(settings).down()


@pytest.mark.parametrize("victim", ["worker", "postgres", "temporal", "temporal and its data"])
async def test_trips_finish_with_nothing_twice_or_dangling(settings, victim):
    stack = LocalStack(settings)
    async with Wayhold.connect(settings) as client, asyncio.timeout(120):
        pid = getattr(await stack.status(), victim.split()[0]).pid
        opened = await asyncio.gather(
            *(
                client.plan(request(nights=6), objective="cheapest", wait=False)
                for _ in range(TRIPS)
            )
        )
        while not any(
            trip.status == "planning" and trip.total.minor
            for trip in await asyncio.gather(*(client.trip(trip.id) for trip in opened))
        ):
            assert [trip async for trip in client.trips("planning")], "too quick to interrupt"
        os.kill(pid, signal.SIGKILL)
        if victim.endswith("data"):
            shutil.rmtree(settings.home / "temporal")

        trips = await asyncio.gather(*(client.wait(trip.id) for trip in opened))
        assert [(trip.status, str(trip.total)) for trip in trips] == [("held", "$1,150")] * TRIPS
        for trip in trips:
            events = [event async for event in client.history(trip.id)]
            assert_chained(event.model_dump_json() for event in events)
            made = [
                each for e in events if e.type == "day_reserved" for each in e.body.reservations
            ]
            assert len(made) == len(trip.items)
    async with await connect((await stack.up()).database_url) as pool:
        await assert_nothing_twice_or_dangling(pool)
