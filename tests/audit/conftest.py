"""One ledger of real histories, which each test copies before it tampers."""

import json
from dataclasses import dataclass

import pytest

from tests.booking.scene import HERON, KITES, LARK, Scene, write_flights
from tests.standin.adapter import register
from tests.standin.control import running
from tests.standin.wares import usd
from tests.town import visit
from wayhold.activities import retries
from wayhold.ledger.audit import stored
from wayhold.ledger.database import connect
from wayhold.planning import checker
from wayhold.service import SupplierSettings

HOTEL = "a different hotel in Austin"


@dataclass
class Histories:
    database: str
    ids: dict
    lines: list
    """The export of all trips."""
    seal: str
    full_seal: str

    def events(self, name=None):
        found = map(json.loads, self.lines)
        return [each for each in found if name is None or each["trip"] == self.ids[name]]


async def live_them(scene):
    client, trips = scene.client, {}
    await scene.standin.script("drop_reply", on="confirm", offer=LARK.id)
    trips["changed"] = await scene.book(budget=usd(700), caps={"stay": usd(200)})
    await client.revise(trips["changed"].id, HOTEL)
    await scene.confirm(trips["changed"])

    await scene.standin.script("overcharge", offer=KITES.id, percent=50)
    trips["cancelled"] = await scene.book(days_later=2)
    await scene.resolve("accepted")
    await scene.until(trips["cancelled"], "booked")
    await scene.cancel(trips["cancelled"])
    await client.erase(trips["cancelled"].id)

    await scene.standin.script("sell_out", on="hold", offer=LARK.id)
    trips["revised"] = await scene.plan(days_later=4)
    await client.revise(trips["revised"].id, "make it $50")
    await client.revise(trips["revised"].id, "one day later")

    trips["disrupted"] = await scene.book(days_later=8)
    start = trips["disrupted"].request.start
    reported = await client.disruptions.report(LARK.name, start, reason="flooded")
    await scene.until(trips["disrupted"], "held", version=2)
    await client.disruptions.lift(reported.disruption.id, "dry again")
    await scene.until(trips["disrupted"], "booked")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(retries, "TRIES_FOR_A_FAULT", 1)
        patch.setattr(checker, "violations", lambda *_: 1 / 0)
        trips["resumed"] = await scene.plan(days_later=12)
    await client.resume(trips["resumed"].id)

    trips["infeasible"] = await scene.plan(budget=usd(10))
    for trip in trips.values():
        await scene.rests(trip)
    return {name: trip.id for name, trip in trips.items()}


@pytest.fixture(scope="package")
async def histories(new_database, servers, databases, tmp_path_factory):
    folder, url = tmp_path_factory.mktemp("histories"), await new_database()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(register(folder / "entry-point")[0])
        async with running("holds") as standin:
            await standin.stock(LARK, HERON, KITES, hold_seconds=600)
            options = standin.options(timeout=10, needs="names,email")
            suppliers = {"acme": SupplierSettings("standin", options)}
            async with visit(url, servers, suppliers=suppliers) as town:
                await town.client.import_inventory(write_flights(folder, seats="9"))
                await town.client.operator.allow("acme")
                async with town.worker():
                    ids = await live_them(Scene(town, standin, folder))
                name = await town.pool.fetchval("SELECT current_database()")
                seal = await town.client.audit.seal()
                heads = [head.model_dump_json() async for head in town.client.audit.heads(seal)]
                lines = [line async for line in stored.export(town.pool, None)]
    await databases.run(
        f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
    )
    return Histories(name, ids, lines, str(seal), "\n".join([str(seal), *heads]))


@pytest.fixture
async def copy_url(histories, databases):
    url = await databases.create(histories.database)
    yield url
    await databases.drop(url)


@pytest.fixture
async def copy(copy_url):
    """A pool on a copy of the histories."""
    async with await connect(copy_url) as pool:
        yield pool
