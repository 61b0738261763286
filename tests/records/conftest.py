"""One trip to which much has happened, made once by a real worker."""

import asyncio
import datetime as dt
from dataclasses import dataclass, replace

import pytest

from tests.cli.conftest import Shell
from tests.town import START, Town, visit, write_inventory
from wayhold.planning import day_planner
from wayhold.service import Trip

ASKED = (
    f"Denver to Austin from {START} to {START + dt.timedelta(3)}, for $915."
    " Mexican food if possible."
)
STAYS = ("Lark Inn,100,1", "Heron Hotel,150,5", "Crane Lodge,160,5", "Swift House,170,5")


@dataclass
class Saga:
    """Version 1 loses its inn to a rival and a diner to a new price, 2 asks for another hotel
    and is booked, 3 is impossible, and 4 repairs the loss of that hotel and is booked too.
    """

    town: Town
    id: str
    rival: str
    dearer: str
    seen: dict[int, Trip]
    """By seq, as the client was shown it."""
    database: str

    @property
    def records(self):
        return self.town.client.records


@pytest.fixture(scope="package")
async def saga(databases, new_database, servers, tmp_path_factory):
    async with visit(await new_database(), servers) as town:
        client, seen = town.client, {}
        await client.import_inventory(write_inventory(tmp_path_factory.mktemp("offers"), STAYS))
        async with town.worker():
            id, rival, dearer = await _plan_against_the_odds(client, town.pool)

            async def note(_=None):
                seen[len(await town.events(id))] = await client.trip(id)

            await note()
            await note(await client.revise(id, "Raise the budget to $2,000, and avoid Heron Hotel"))
            await note(await client.confirm(id, await client.quote(id)))
            await note(await client.revise(id, "Make it $100"))
            await client.disruptions.report("Crane Lodge", START, reason="flooded")
            await note(await _repaired(client, id))
            await note(await client.confirm(id, await client.quote(id)))
        name = await town.pool.fetchval("SELECT current_database()")
    async with visit(await databases.create(name), servers) as town:
        yield Saga(town, id, rival, dearer, seen, name)


@pytest.fixture
async def copy(saga, databases, servers):
    """The saga in a database that the test may spoil."""
    url = await databases.create(saga.database)
    async with visit(url, servers) as town:
        yield replace(saga, town=town)
    await databases.drop(url)


@pytest.fixture
async def town(new_database, servers):
    """With no trips, and no worker."""
    async with visit(await new_database(), servers) as town:
        yield town


async def _plan_against_the_odds(client, pool):
    plan_day, planned, go = day_planner.plan_day, asyncio.Future(), asyncio.Event()

    async def held_up(request, goals, *rest):
        if request.budget and not go.is_set():
            if not planned.done():
                planned.set_result(goals)
            await go.wait()
        return await plan_day(request, goals, *rest)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(day_planner, "plan_day", held_up)
        trip = await client.plan(ASKED, objective="cheapest", wait=False)
        goals = await asyncio.wait_for(planned, 60)
        rival = await client.plan(ASKED.replace(", for $915", ""), objective="cheapest")
        await client.confirm(rival.id, await client.quote(rival.id))
        dear = next(item.date for item in goals.items if item.offer.name == "Casa Verde")
        dearer = next(
            item
            for item in goals.items
            if item.offer.kind == "meal" and item.date not in (dear, START)
        )
        await pool.execute(
            "UPDATE wayhold.offers SET price = 9900, revision = revision + 1 WHERE id = $1",
            dearer.offer.id,
        )
        await pool.execute("UPDATE wayhold.catalogue SET edition = gen_random_uuid()")
        go.set()
        await client.wait(trip.id)
    return trip.id, rival.id, dearer.offer.name


async def _repaired(client, id):
    async with asyncio.timeout(30):
        while (await client.trip(id)).status != "held":  # noqa: ASYNC110
            await asyncio.sleep(0.02)


@pytest.fixture(scope="package")
def wayhold(saga, tmp_path_factory):
    home = {"WAYHOLD_HOME": str(tmp_path_factory.mktemp("unused"))}
    return Shell(saga.town.settings.to_env() | home)
