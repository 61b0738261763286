"""A real crash before and after each ledger write and each supplier call of a confirmation."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from tests.booking.doomed_worker import watch_seams
from tests.booking.scene import KITES, LARK
from tests.ledger.chain import assert_chained
from tests.standin.control import running
from tests.standin.faults import Fault
from tests.standin.wares import PARTY, usd
from wayhold.service import Ruling, SupplierSettings

SEAMS = {"booked": 34, "failed": 62}


@asynccontextmanager
async def doomed_worker(settings, paths, seams):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "tests.booking.doomed_worker", json.dumps(seams)),
        env=os.environ | settings.to_env() | {"PYTHONPATH": os.pathsep.join(paths)},
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        yield process.stdout
    finally:
        process.kill()
        await process.wait()


@pytest.mark.parametrize("end", ["booked", "failed"])
async def test_a_crash_at_any_seam_ends_correctly(stage, adapter_paths, monkeypatch, end):
    """The museum has real holds. The inn only quotes, and buys again if it is asked again."""
    scene = await stage(stays=[], worker=False, patience_seconds=0.5)
    async with running("careless-quotes") as inns, asyncio.timeout(240):
        await inns.stock(LARK)
        suppliers = {
            name: SupplierSettings("standin", each.options(timeout=30))
            for name, each in (("acme", scene.standin), ("inns", inns))
        }
        town = replace(scene.town, settings=replace(scene.town.settings, suppliers=suppliers))
        client = town.client
        await client.operator.allow("inns")
        seams = []

        async def note(_, name):
            seams.append(name)

        async with town.worker():
            await client.operator.reconcile()
            sample = await scene.plan(budget=usd(520))
            # Each has a night of its own, so that a room sells out for one trip alone.
            trips = await asyncio.gather(
                *(scene.plan(days_later=n, budget=usd(520)) for n in range(SEAMS[end]))
            )
            if end == "failed":
                await inns.script(Fault.SELL_OUT, on="confirm", times=None, seconds=0)
            with monkeypatch.context() as patch:
                watch_seams(note, patch.setattr)
                assert (await scene.confirm(sample)).status == end
        assert len(seams) == SEAMS[end], seams

        places = {trip.id: place for place, trip in enumerate(trips)}
        async with doomed_worker(town.settings, adapter_paths, places) as lines:
            for trip in trips:
                party = PARTY.model_copy(update={"email": f"{trip.id}@example.com"})
                await client.confirm(trip.id, await client.quote(trip.id), party=party, wait=False)
            frozen = {}
            while len(frozen) < len(trips):
                line = await lines.readline()
                assert line, "the worker ended before every trip had frozen"
                if line.startswith(b'["'):  # Temporal's SDK writes its warnings here too.
                    frozen.update([json.loads(line)])
        assert [frozen[trip.id] for trip in trips] == seams

        async def finish(trip):
            doubts = 0
            while (now := await client.wait(trip.id)).status == "needs_attention":
                (case,) = (c for c in await client.operator.attention() if c.trip == trip.id)
                assert case.key not in {each.key for each in (await inns.books()).purchases}
                ruling = Ruling(finding="not-bought", reason="not in the inn's books")
                await client.operator.resolve(case.id, ruling)
                doubts += 1
            return now, doubts

        async with town.worker():
            ends = await asyncio.gather(*map(finish, trips))

        books = [await each.books() for each in (scene.standin, inns)]
    assert not any(each.bought_twice or each.live_holds for each in books)
    for now, _ in ends:
        mine = [p for each in books for p in each.standing if p.email.startswith(now.id)]
        expected = ([KITES.id, LARK.id], 520, 0) if end == "booked" else ([], 0, 20)
        paid, fees = now.spending.paid.amount, now.spending.fees.amount
        assert (now.status, [p.offer for p in mine], paid, fees) == (end, *expected), frozen[now.id]
        assert_chained(event.model_dump_json() for event in await town.events(now.id))
    sales = await town.pool.fetchval("SELECT count(*) FROM wayhold.sales WHERE price IS NOT NULL")
    assert sales == 2 * (len(trips) + 1)
    # An operator is needed only where the inn may have been asked, and its books show nothing.
    unknowable = {"after supplier_called confirm Lark Inn", "before confirm Lark Inn"}
    if end == "failed":
        unknowable |= {"after confirm Lark Inn", "before supplier_answered confirm Lark Inn"}
    assert {frozen[now.id] for now, doubts in ends if doubts} == unknowable
