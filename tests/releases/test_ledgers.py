"""Every later release must open whole a ledger that an earlier one wrote."""

import datetime as dt
import io
import json
from asyncio import gather
from contextlib import suppress

import pytest
from pydantic import TypeAdapter

from tests.booking.scene import Scene, eventually
from tests.releases.dumps import restore
from tests.town import assert_projections_add_up, visit
from wayhold.ledger import events
from wayhold.service import Settings, Status, migrate, verify_export


@pytest.fixture
async def town(release, database_url, servers):
    await restore(release.dump, database_url)
    await migrate(Settings(database_url=database_url, temporal_address=servers.temporal_address))
    async with visit(database_url, servers, patience_seconds=0.1) as town:
        yield town


def as_far_as(recorded, present):
    """The present value, without the fields that have been added since."""
    if isinstance(recorded, dict) and isinstance(present, dict):
        return {key: as_far_as(recorded[key], present[key]) for key in recorded if key in present}
    if isinstance(recorded, list) and isinstance(present, list) and len(recorded) == len(present):
        return list(map(as_far_as, recorded, present))
    return present


async def test_trips_keep_their_values_and_histories_their_hashes(release, town):
    await town.client.operator.vouch("Until then, a restored ledger shows purchases as waiting")
    assert {trip.id async for trip in town.client.trips()} == set(release.trips)
    for id, recorded in release.trips.items():
        shown = (await town.client.trip(id)).model_dump(mode="json")
        assert as_far_as(recorded.shown, shown) == recorded.shown
        told = await town.client.records.history(id)
        assert [entry.event.hash for entry in told] == recorded.hashes
    fed = [entry.event.hash async for entry in town.client.records.feed()]
    assert sorted(fed) == sorted(hash for trip in release.trips.values() for hash in trip.hashes)


async def test_the_ledger_and_its_export_pass_an_audit_against_the_seal(release, town):
    export = io.BytesIO("\n".join([*release.export, ""]).encode())
    count = sum(len(trip.hashes) for trip in release.trips.values())
    for report in (
        verify_export(export, seal=release.seal),
        await town.client.audit.verify(seal=release.seal),
    ):
        assert (report.flaws, report.events, report.seal) == ((), count, release.seal)
    rebuilt = await town.client.records.rebuild()
    assert (rebuilt.events, rebuilt.repairs) == (count, ())


async def test_a_worker_carries_the_open_trips_on_and_they_take_commands(release, town):
    if dt.datetime.now(dt.UTC) < release.recorded:
        pytest.skip("this machine's clock is behind the recording, so nothing is due")
    scene, client = Scene(town, None, None), town.client
    fates = {id: trip.becomes for id, trip in release.trips.items()}

    async def statuses():
        return {trip.id: trip.status async for trip in client.trips()}

    async def swept():
        await town.sweep()
        return await statuses() == fates

    async def book(id):
        return (await scene.confirm(await client.resume(id))).status

    async with town.worker():
        with suppress(TimeoutError):
            await eventually(swept, seconds=60)
        assert await statuses() == fates
        waiting = [id for id, status in fates.items() if status in ("held", "failed")]
        assert set(await gather(*map(book, waiting))) == {"booked"}
    await assert_projections_add_up(town.pool)
    assert (await client.audit.verify(seal=release.seal)).flaws == ()


def test_the_newest_set_has_every_event_type_and_every_status(newest):
    types = TypeAdapter(events.Body).json_schema()["discriminator"]["mapping"]
    assert {json.loads(line).get("type") for line in newest.export} >= set(types)
    assert {trip.shown["status"] for trip in newest.trips.values()} == set(Status)
