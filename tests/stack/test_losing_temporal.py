"""The local stack is killed and Temporal's database deleted, with a trip in every state."""

import datetime as dt
import os
import shutil
import struct
import zoneinfo
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from tests.booking.scene import HERON, KITES, LARK, Scene, eventually, write_flights
from tests.cli.conftest import Shell
from tests.stack.rig import SERVICES, rigged
from tests.standin.adapter import register
from tests.standin.control import running
from tests.standin.wares import usd
from tests.town import Town, assert_projections_add_up, request
from wayhold.ledger.database import connect
from wayhold.service import SupplierSettings, Wayhold

SOON = 15
"""Seconds until the timers that are running at the crash are due."""
BORROWED_ZONE = "Pacific/Midway"
HOTEL = "a different hotel in Austin"
BEFORE_AND_AFTER = {
    "planning": ("planning", "held"),
    "held, with holds to renew": ("held", "held"),
    "held, about to expire": ("held", "expired"),
    "purchase on its way": ("confirming", "booked"),
    "purchase made, and its answer lost": ("confirming", "booked"),
    "purchase pending for too long": ("needs_attention", "booked"),
    "booked, about to complete": ("booked", "completed"),
    "change waiting": ("held", "held"),
    "change being bought": ("confirming", "booked"),
    "cancelling": ("cancelling", "cancelled"),
    "failed": ("failed", "failed"),
    "infeasible": ("infeasible", "infeasible"),
}


@pytest.fixture(autouse=True)
def stand_in():
    """Here the stack runs its real worker."""


@pytest.fixture
def zones(tmp_path, monkeypatch):
    """A folder of time zones, for this process and the worker."""
    monkeypatch.setenv("PYTHONTZPATH", os.pathsep.join([str(tmp_path), *zoneinfo.TZPATH]))
    usual = zoneinfo.TZPATH
    zoneinfo.reset_tzpath()
    yield tmp_path
    zoneinfo.reset_tzpath(usual)
    zoneinfo.ZoneInfo.clear_cache(only_keys=[BORROWED_ZONE])


@pytest.fixture
async def standin(tmp_path, monkeypatch):
    paths = register(tmp_path / "entry-point")
    monkeypatch.syspath_prepend(paths[0])
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths), prepend=os.pathsep)
    async with running() as standin:
        await standin.stock(LARK, HERON, KITES)
        yield standin
        await standin.calm()


@pytest.fixture
async def rig(tmp_path, zones, standin):
    suppliers = {"acme": SupplierSettings("standin", standin.options(timeout=120))}
    settings = {"sweep_seconds": 1, "patience_seconds": 1, "max_rounds": 1}
    async with rigged(tmp_path / "home", suppliers=suppliers, **settings) as rig:
        yield rig


@asynccontextmanager
async def on_stage(rig, standin):
    async with (
        Wayhold.connect(rig.settings) as client,
        await connect(rig.stack.endpoints().database_url) as pool,
    ):
        yield Scene(Town(rig.settings, client, pool, None), standin, rig.home.parent)


async def in_flight(scene):
    """Trips that stay as they are for as long as the supplier misbehaves."""

    async def stuck(fault, call, stay, command):
        struck = (await scene.standin.books()).faults[fault]
        await scene.standin.script(fault, on=call, offer=stay.id)
        trip = await command(wait=False)
        await scene.standin.until(lambda books: books.faults[fault] > struck)
        return trip

    def confirming(trip):
        return lambda wait: scene.confirm(trip, wait)

    async def buying(fault):
        return await stuck(fault, "confirm", LARK, confirming(await scene.plan()))

    changed, unwanted = await scene.book(), await scene.book()
    await scene.client.revise(changed.id, HOTEL)
    trips = {
        "purchase pending for too long": await buying("pend_then_confirm"),
        "purchase on its way": await buying("delay_request"),
        "purchase made, and its answer lost": await buying("delay_reply"),
        "change being bought": await stuck("delay_reply", "confirm", HERON, confirming(changed)),
        "cancelling": await stuck(
            "delay_request", "cancel", LARK, lambda wait: scene.cancel(unwanted, wait)
        ),
        "planning": await stuck("delay_reply", "hold", LARK, scene.plan),
        "infeasible": await scene.plan(budget=usd(10)),
    }
    await scene.until(trips["purchase pending for too long"], "needs_attention")
    return trips


async def nearly_over(scene, zones):
    """A trip is over at midnight at home, so this one's home is where midnight comes soon."""
    midnight = dt.datetime.now(dt.UTC) + dt.timedelta(seconds=SOON)
    behind = midnight.hour * 3600 + midnight.minute * 60 + midnight.second
    one_offset = struct.pack(">4s16x6llbb4s", b"TZif", 0, 0, 0, 0, 1, 4, -behind, 0, 0, b"LMT")
    (zones / BORROWED_ZONE).parent.mkdir()
    (zones / BORROWED_ZONE).write_bytes(one_offset)
    zoneinfo.ZoneInfo.clear_cache(only_keys=[BORROWED_ZONE])
    (folder := zones / "aspen").mkdir()
    (folder / "cities.csv").write_text(f"city,timezone,full_days\nAspen,{BORROWED_ZONE},no\n")
    (folder / "transport.csv").write_text(
        "mode,from,to,duration,price,currency\n"
        "car,Aspen,Austin,1 h,10,USD\ncar,Austin,Aspen,1 h,10,USD\n"
    )
    await scene.client.import_inventory(folder)
    start, end = (midnight.date() - dt.timedelta(days) for days in (4, 1))
    dates = {"origin": "Aspen", "start": start, "end": end}
    await scene.town.open("nearly-over", request().model_copy(update=dates))
    return await scene.confirm(await scene.client.wait("nearly-over"))


async def on_timers(scene, rig, zones):
    changed = await scene.book()
    hasty = replace(rig.settings, approval_hours=SOON / 3600)
    servers = vars(rig.stack.endpoints())  # As external ones, or it would replace the worker.
    async with Wayhold.connect(replace(hasty, **servers)) as client:
        hurried = replace(scene, town=replace(scene.town, client=client))
        trips = {"booked, about to complete": await nearly_over(scene, zones)}
        trips["held, about to expire"] = await hurried.plan()
        await scene.standin.script("sell_out", on="hold", offer=LARK.id)
        trips["failed"] = await hurried.plan(days_later=1)
    # A hold is renewed two thirds of the way through.
    await scene.standin.stock(LARK, HERON, KITES, hold_seconds=SOON * 1.3)
    trips["held, with holds to renew"] = await scene.plan()
    trips["change waiting"] = await scene.client.revise(changed.id, HOTEL)
    await scene.standin.stock(LARK, HERON, KITES)
    return trips


def at_acme(trips, state):
    items = (
        item
        for trip in trips.values()
        for item in (*trip.items, *(trip.fallback.left if trip.fallback else ()))
    )
    return {i.reservation for i in items if i.offer.supplier == "acme" and i.state == state}


async def test_every_trip_carries_on_after_up_with_no_command_about_it(rig, standin, zones):
    async def read(scene, trips):
        return {name: await scene.client.trip(trip.id) for name, trip in trips.items()}

    async with on_stage(rig, standin) as scene:
        await scene.client.import_inventory(write_flights(scene.folder))
        await scene.operator.allow("acme")
        trips = await in_flight(scene) | await on_timers(scene, rig, zones)
        await rig.kill("worker", "temporal")
        before = await read(scene, trips)
    await rig.kill(*SERVICES)
    assert {name: trip.status for name, trip in before.items()} == {
        name: was for name, (was, _) in BEFORE_AND_AFTER.items()
    }
    assert at_acme({"failed": before["failed"]}, "held")
    shutil.rmtree(rig.home / "temporal")
    await standin.calm()
    assert (await Shell(rig.settings.to_env())("up")).status == 0

    async with on_stage(rig, standin) as scene:
        for name, (_, becomes) in BEFORE_AND_AFTER.items():
            await scene.until(trips[name], becomes)
        renewed_by = dt.datetime.now(dt.UTC) + dt.timedelta(seconds=2 * SOON)

        async def books_agree():
            now, books = await read(scene, trips), await standin.books()
            return (
                now["failed"].total == usd(0)
                and {hold.key for hold in books.live_holds} == at_acme(now, "held")
                and all(hold.expires > renewed_by for hold in books.live_holds)
                and {each.key for each in books.standing} == at_acme(now, "confirmed")
                and all(now[name].status == to for name, (_, to) in BEFORE_AND_AFTER.items())
                and now
            )

        after = await eventually(books_agree)
        books = await standin.books()
        assert (len(books.live_holds), len(books.standing), books.bought_twice) == (5, 11, [])
        assert await scene.operator.attention() == []
        assert at_acme({"planning": before["planning"]}, "holding") <= at_acme(after, "held")
        assert HERON.name in {item.name for item in after["change being bought"].items}
        history = await scene.town.events(trips["planning"].id)
        resumed = [event.body.interrupted for event in history if event.type == "trip_resumed"]
        assert resumed == ["Temporal lost its workflow"]

        # Those that wait for a person still take their commands.
        assert (await scene.client.resume(trips["failed"].id)).status == "held"
        assert (await scene.confirm(trips["change waiting"])).status == "booked"
        assert (await scene.client.revise(trips["infeasible"].id, "make it $900")).applied
        await assert_projections_add_up(scene.town.pool)
