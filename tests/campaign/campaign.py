"""One campaign from start to end: servers, storm, calm and evidence."""

import asyncio
import os
import re
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace

from tests.campaign import market
from tests.campaign.breaches import Violation
from tests.campaign.crew import PlantedBug, crewed
from tests.campaign.diary import all_of, has_ended, is_booked, is_unrepaired
from tests.campaign.disruptor import TRIPS_A_DISRUPTION, Disruptor, misjudged
from tests.campaign.evidence import KEEP_TIME_OF_SALE, Evidence, gather
from tests.campaign.judge import judge
from tests.campaign.operator import Operator
from tests.campaign.storm import (
    PATIENCE_SECONDS,
    TIMEOUT_SECONDS,
    Storm,
    to_the_end,
    trouble_suppliers,
)
from tests.campaign.travellers import Clients, journeys, nudge
from tests.stack.rig import rigged
from tests.standin.adapter import register
from tests.standin.control import running
from wayhold.ledger.database import connect
from wayhold.service import SupplierSettings, Wayhold, narrate
from wayhold.trips.offers import Cancellation

AT_ONCE = 24
"""Travellers who are waiting on a trip that moves."""
TURN_SECONDS = 120
"""After this long a traveller makes room for the next, and waits on."""
SETTLE_SECONDS = 180
APPROVAL_SECONDS, HASTY_SECONDS = 90, 8


@dataclass(frozen=True)
class Result:
    evidence: Evidence
    violations: list[Violation]
    blows: Counter
    rulings: Counter


async def run(trips, seed, workers, keep, home, say):
    """Everything that it starts has ended when it returns or raises. The logs are in `home`."""
    async with AsyncExitStack() as opened:
        enter = opened.enter_async_context
        rig = await enter(rigged(home))
        servers = await to_the_end(rig.stack.up(worker=False))
        standins = {
            name: await enter(running(personality, own_process=True))
            for name, personality in market.STAND_INS.items()
        }
        settings = replace(
            rig.settings,
            database_url=servers.database_url,
            temporal_address=servers.temporal_address,
            approval_hours=APPROVAL_SECONDS / 3600,
            patience_seconds=PATIENCE_SECONDS,
            reconcile_seconds=20,
            sweep_seconds=3,
            suppliers={
                name: SupplierSettings("standin", standin.options(timeout=TIMEOUT_SECONDS))
                for name, standin in standins.items()
            },
        )
        hasty = replace(settings, approval_hours=HASTY_SECONDS / 3600)
        clients = Clients(*[await enter(Wayhold.connect(s)) for s in (settings, settings, hasty)])
        client = await enter(Wayhold.connect(settings, actor="stand-in operator"))
        await rig.sql(KEEP_TIME_OF_SALE)
        listed, travellers = market.listings(seed), journeys(trips, seed, clients)
        paths = {"PYTHONPATH": os.pathsep.join(register(home / "adapters"))}
        async with crewed(workers, os.environ | settings.to_env() | paths, home / "logs") as crew:
            await market.open_market(listed, client, standins, home / "catalogue")
            await trouble_suppliers(standins, seed)
            await asyncio.gather(*(worker.ready() for worker in crew))
            say("The storm begins")
            storm = Storm(rig.stack, crew, standins, seed)
            operator = Operator(client, standins, crew, seed)
            disruptor = Disruptor(client, standins, listed, seed)
            async with asyncio.TaskGroup() as tasks:
                people = [*map(tasks.create_task, (operator.attend(), nudge(travellers, client)))]

                def start(journey):
                    people.append(tasks.create_task(journey.travel()))

                await _weather(storm, disruptor, travellers, start, say)
                say("The storm is over")
                for journey in travellers:
                    journey.wind_down()
                for standin in standins.values():
                    await standin.calm()
                if not await _settle(client, travellers, operator, disruptor):
                    say(f"Not all has settled in {SETTLE_SECONDS} s")
                for person in people:
                    person.cancel()

        async with await connect(servers.database_url) as pool:
            diaries = [each.diary for each in travellers]
            evidence = await gather(client, pool, standins, listed, diaries)
        evidence.overcharges_known = operator.overcharges_known
        evidence.closed = disruptor.closed
        evidence.errors = [error for worker in crew for error in _errors_of(worker)]
        violations = judge(evidence)
        if violations or keep:
            await _keep_records(client, standins, evidence, home / "logs")
        return Result(evidence, violations, storm.dealt, operator.rulings)


async def _weather(storm, disruptor, travellers, start, say):
    """Returns once every blow and disruption has fallen, and every traveller has had a turn."""
    room = asyncio.Semaphore(AT_ONCE)
    planned, turns = asyncio.Semaphore(0), Counter()

    async def take_turn(journey, disrupted):
        async with room:
            start(journey)
            began = time.monotonic()
            with suppress(TimeoutError):
                await asyncio.wait_for(journey.planned.wait(), TURN_SECONDS)
            planned.release()
            if disrupted:
                tasks.create_task(disruptor.strike(journey))
            try:
                left = began + TURN_SECONDS - time.monotonic()
                await asyncio.wait_for(journey.at_rest.wait(), max(left, 0.1))
                turns["late in a row"] = 0
            except TimeoutError:
                turns["late in a row"] += 1
                journey.at_rest.set()
        if turns["late in a row"] == AT_ONCE:
            errors = "".join(journey.diary.errors[:1])
            raise RuntimeError(f"{AT_ONCE} trips in a row got nowhere: see the logs\n{errors}")
        turns["had"] += 1
        if turns["had"] % 50 == 0:
            say(f"{turns['had']} trips")

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(storm.rage(len(travellers), planned.acquire))
        for number, journey in enumerate(travellers):
            tasks.create_task(take_turn(journey, number % TRIPS_A_DISRUPTION == 0))


async def _settle(client, travellers, operator, disruptor):
    """False if the time runs out. What is unsettled then is the judge's to weigh."""

    async def is_busy(id):
        trip = await client.trip(id)
        if any(map(_may_be_forfeit, trip.dropped)):
            trip = await client.wait(id)
        unheard = is_booked(trip) and misjudged(trip, disruptor.closed)
        return unheard or _is_busy(trip, operator.left_open)

    async def all_is_quiet():
        while any(journey.reopening for journey in travellers):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        busy = {trip.id async for trip in client.trips()}
        while busy := {id for id in busy if await is_busy(id)}:  # noqa: ASYNC110
            await asyncio.sleep(0.5)

    with suppress(TimeoutError):
        async with asyncio.timeout(SETTLE_SECONDS):
            await all_is_quiet()
            # A hold that landed after its trip had ended is found only by comparing the books.
            await client.operator.reconcile()
            await all_is_quiet()
            return True
    return False


def _is_busy(trip, left_open):
    """A trip that has ended may still be letting go of something, or waiting for a refund."""
    items = all_of(trip)
    undoing = {item.reservation for item in trip.dropped if item.state != "cancelled"}
    undoing -= {item.reservation for item in trip.dropped if _may_be_forfeit(item)}
    undoing |= {item.reservation for item in items if item.owed}
    waits_for_good = any(item.concern and item.reservation in left_open for item in items)
    return bool(undoing - left_open) or not (
        has_ended(trip) or is_unrepaired(trip) or waits_for_good
    )


def _may_be_forfeit(item):
    """It may stand for good, so only `wait` tells whether Wayhold is still trying to cancel it."""
    return item.state == "confirmed" and item.offer.cancellation == Cancellation()


def _errors_of(worker):
    yield from (f"a worker ended with status {code}: see {worker.log}" for code in worker.exits)
    failures = re.findall(r"ApplicationError: (\w+ in \w+): see the", worker.log.read_text())
    for failure, count in Counter(failures).items():
        if not failure.startswith(PlantedBug.__name__):
            yield f"{failure} ({count}): see {worker.log}"


async def _keep_records(client, standins, evidence, folder):
    for name, standin in standins.items():
        (folder / f"books-{name}.json").write_text((await standin.books()).model_dump_json())
    with (folder / "histories.txt").open("w") as file:
        for trip in evidence.trips:
            async for event in client.history(trip):
                key = event.payload.get("reservation", "")
                print(trip, event.seq, event.time.time(), narrate(event), key, file=file)
