"""Records a set for a release, on a local stack of its own."""

import argparse
import asyncio
import datetime as dt
import logging
import os
import re
import sys
import tempfile
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from tests.booking.scene import HERON, KITES, LARK
from tests.releases import anonymity, dumps, sets, stories
from tests.releases.studio import ACTOR, Studio, write_inventory
from tests.stack.rig import rigged
from tests.standin.adapter import register
from tests.standin.control import running
from tests.town import visit
from wayhold.service import SupplierSettings, Wayhold


@asynccontextmanager
async def studio_in(folder):
    sys.path.insert(0, register(folder / "entry-point")[0])
    (offers := folder / "offers").mkdir()
    async with rigged(folder / "home") as rig, running() as standin:
        servers = await rig.stack.up(worker=False)
        await standin.stock(LARK, HERON, KITES)
        suppliers = {"acme": SupplierSettings("standin", standin.options(needs="names,email"))}
        async with (
            visit(servers.database_url, servers, suppliers=suppliers) as town,
            Wayhold.connect(town.settings, actor=ACTOR) as client,
        ):
            await client.import_inventory(write_inventory(offers))
            yield Studio(replace(town, client=client), standin, offers)


async def histories(temporal):
    await asyncio.sleep(2)  # The list of runs trails behind them.
    runs = sorted([run async for run in temporal.list_workflows()], key=lambda run: run.start_time)
    handles = (temporal.get_workflow_handle(run.id, run_id=run.run_id) for run in runs)
    fetched = [await handle.fetch_history() for handle in handles]
    return [
        sets.History(workflow_id=each.workflow_id, history=anonymity.scrubbed(each.to_json()))
        for each in fetched
    ]


async def recorded_trip(studio, id):
    trip = await studio.client.trip(id)
    assert trip.status != studio.fates.get(id), f"{id} was not stopped in time: record again"
    return sets.RecordedTrip(
        shown=trip.model_dump(mode="json"),
        hashes=[event.hash for event in await studio.town.events(id)],
        becomes=studio.fates.get(id, trip.status),
    )


async def record(folder):
    async with studio_in(folder) as studio:
        await stories.with_a_supplier(studio)
        await stories.on_the_catalogue(studio)
        runs = await histories(studio.town.temporal)
        await stories.with_no_worker(studio)
        client = studio.client
        async for _ in client.records.feed():  # Reading the feed fills its tables.
            pass
        return sets.Release(
            recorded=dt.datetime.now(dt.UTC),
            histories=runs,
            trips={trip.id: await recorded_trip(studio, trip.id) async for trip in client.trips()},
            export=[line async for line in client.audit.export()],
            seal=str(await client.audit.seal()),
            dump=await dumps.dump(studio.town.pool),
        )


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.releases.record", description=__doc__)
    parser.add_argument("name", metavar="NAME", help="the release's version, such as 0.1.0")
    parser.add_argument("--replace", action="store_true", help="only if it is not yet released")
    args = parser.parse_args()
    if not re.fullmatch(r"\w[\w.-]{0,50}", args.name):
        parser.error("a name has up to 51 letters, digits, dots and hyphens")
    if sets.path_of(args.name).exists() and not args.replace:
        parser.error(f"{args.name} exists. If it is not yet released, add --replace")

    for name in list(os.environ):  # The user's own servers must not be reached.
        if name.startswith(("WAYHOLD_", "TEMPORAL_", "PG")) and name != "WAYHOLD_CACHE":
            del os.environ[name]
    os.environ["TEMPORAL_CONFIG_FILE"] = os.devnull
    logging.disable()  # Some steps are made to fail.
    with tempfile.TemporaryDirectory() as folder:
        release = asyncio.run(record(Path(folder)))
    if traces := anonymity.traces_in(release):
        sys.exit("\n".join(["Nothing was saved, as the set names this machine:", *traces]))
    sets.save(args.name, release)
    path = sets.path_of(args.name)
    print(
        f"{os.path.relpath(path)}: {len(release.trips)} trips and {len(release.histories)}"
        f" histories, in {path.stat().st_size:,} bytes"
    )


if __name__ == "__main__":
    main()
