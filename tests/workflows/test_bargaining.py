from asyncio import gather
from collections import Counter

import pytest
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer

from tests.ledger.chain import assert_chained
from tests.town import assert_nothing_twice_or_dangling, request, visit, write_inventory
from wayhold.activities import bargaining, choosing, retries
from wayhold.inventory.catalogue import Catalogue
from wayhold.ledger.commands import Ledger
from wayhold.ledger.events import TripFailed, TripHeld
from wayhold.ledger.words import Words
from wayhold.planning import coordinator
from wayhold.service import Money, narrate, worker
from wayhold.trips.clock import at
from wayhold.trips.itinerary import Item

LAST_ROOM = ("Lark Inn,100,1", "Heron Hotel,150,")


def usd(amount):
    return Money.of(amount, "USD")


def stays(trip):
    return [item.name for item in trip.items if item.kind == "stay"]


def steps(events, type):
    return sorted((e.cause.round, e.cause.day) for e in events if e.type == type)


async def cheapest(town, asked=None, wait=True):
    return await town.client.plan(asked or request(), objective="cheapest", wait=wait)


async def test_each_day_reserves_in_a_child_workflow_of_its_own(town, tmp_path):
    await town.client.import_inventory(write_inventory(tmp_path))
    trip = await cheapest(town)
    assert (trip.status, trip.proven, trip.rounds) == ("held", True, 1)
    assert trip.total == usd(2 * 200 + 3 * 100 + 6 * 10)
    assert {item.state for item in trip.items} == {"held"}
    events = await town.events(trip.id)
    assert {e.cause.workflow for e in events if e.type == "day_reserved"} == {
        f"{town.settings.task_queue}-{trip.id}-round-1-day-{day}" for day in (1, 2, 3, 4)
    }
    assert_chained(event.model_dump_json() for event in events)


async def test_a_room_that_sells_out_is_reported_and_only_its_day_is_redone(town, gap, tmp_path):
    await town.client.import_inventory(write_inventory(tmp_path, LAST_ROOM))
    slow = await cheapest(town, wait=False)
    async with gap:
        assert stays(await cheapest(town)) == ["Lark Inn"]
    trip = await town.client.wait(slow.id)
    assert (trip.status, trip.rounds, stays(trip)) == ("held", 2, ["Heron Hotel"])
    events = await town.events(trip.id)
    (report,) = (event for event in events if event.type == "day_infeasible")
    assert "Lark Inn is sold out" in narrate(report)
    assert steps(events, "day_reserved") == [(1, 2), (1, 3), (1, 4), (2, 1)]

    handle = town.workflow(trip)
    history = await handle.fetch_history()
    replayer = Replayer(
        workflows=worker.WORKFLOWS,
        workflow_runner=worker.SANDBOX,
        data_converter=pydantic_data_converter,
    )
    await replayer.replay_workflow(history)
    recorded = b"".join(event.SerializeToString() for event in history.events)
    assert b"sold_out" in recorded
    assert not any(word in recorded for word in (b"Lark", b"Austin"))


async def test_a_day_whose_goal_changes_is_rolled_back_and_the_others_stand(town, gap, tmp_path):
    await town.client.import_inventory(write_inventory(tmp_path, LAST_ROOM))
    with (tmp_path / "transport.csv").open("a") as transport:
        transport.write("flight,WH 4,Austin,Denver,daily,20:00,21:15,300,USD\n")
    slow = await cheapest(town, wait=False)
    async with gap:
        await cheapest(town)
        table = tmp_path / "transport.csv"
        table.write_text(table.read_text().replace("21:15,300", "21:15,100"))
        await town.client.import_inventory(tmp_path)
    trip = await town.client.wait(slow.id)
    events = await town.events(trip.id)
    assert [event.body.days for event in events if event.type == "rolled_back"] == [(4,)]
    assert steps(events, "day_reserved") == [(1, 2), (1, 3), (1, 4), (2, 1), (2, 4)]
    assert trip.total == usd(200 + 100 + 3 * 150 + 6 * 10)


async def test_a_price_that_rises_past_the_budget_ends_in_an_explanation(town, gap, tmp_path):
    await town.client.import_inventory(write_inventory(tmp_path))
    slow = await cheapest(town, request(budget=usd(800)), wait=False)
    async with gap:
        await town.client.import_inventory(write_inventory(tmp_path, ["Lark Inn,120,"]))
    trip = await town.client.wait(slow.id)
    assert (trip.status, trip.why_not.minimum_budget, trip.total) == (
        "infeasible",
        usd(820),
        usd(0),
    )
    assert any("now costs $120" in narrate(event) for event in await town.events(trip.id))
    await assert_nothing_twice_or_dangling(town.pool)


async def test_a_day_swaps_a_full_restaurant_without_another_round(town, gap, tmp_path):
    await town.client.import_inventory(write_inventory(tmp_path))
    asked = request(nights=2)
    slow = await cheapest(town, asked, wait=False)
    async with gap:
        first = next(item.offer for item in gap.found.itinerary.items if item.slot == "lunch")
        table = tmp_path / "restaurants.csv"
        table.write_text(table.read_text().replace(f"{first.name},10,", f"{first.name},10,0"))
        await town.client.import_inventory(tmp_path)
    trip = await town.client.wait(slow.id)
    assert (trip.status, trip.rounds, trip.proven) == ("held", 1, False)
    assert first.name not in [item.name for item in trip.items]
    assert trip.total == usd(2 * 200 + 2 * 100 + 3 * 10)


async def test_fifty_trips_race_for_the_last_ten_rooms(town, tmp_path):
    await town.client.import_inventory(
        write_inventory(tmp_path, ["Lark Inn,100,10", "Heron Hotel,150,15"])
    )
    trips = await gather(*(cheapest(town, request(nights=1)) for _ in range(50)))
    assert Counter((trip.status, *stays(trip)) for trip in trips) == {
        ("held", "Lark Inn"): 10,
        ("held", "Heron Hotel"): 15,
        ("infeasible",): 25,
    }
    assert all("sold out" in trip.why_not.summary for trip in trips if trip.why_not)
    await assert_nothing_twice_or_dangling(town.pool)


async def test_the_least_budget_is_met_and_a_dollar_less_is_refused(town, tmp_path):
    await town.client.import_inventory(write_inventory(tmp_path))
    held = await town.client.plan(request(budget=usd(775), cuisines=["Mexican"]))
    assert (held.status, held.total) == ("held", usd(775))
    refused = await town.client.plan(request(budget=usd(774), cuisines=["Mexican"]))
    assert (refused.status, refused.why_not.minimum_budget) == ("infeasible", usd(775))
    for change in refused.why_not.changes:
        assert (await cheapest(town, change.request)).total == change.total


async def test_running_out_of_rounds_is_failed_and_not_infeasible(
    new_database, servers, gap, tmp_path
):
    async with visit(await new_database(), servers, max_rounds=1) as town, town.worker():
        await town.client.import_inventory(write_inventory(tmp_path, LAST_ROOM))
        slow = await cheapest(town, wait=False)
        async with gap:
            await cheapest(town)
        trip = await town.client.wait(slow.id)
        assert (trip.status, trip.why_not) == ("failed", None)
        assert "rounds" in trip.failure
        assert (await town.client.resume(trip.id)).status == "held"
        await assert_nothing_twice_or_dangling(town.pool)


async def test_the_checker_stops_a_wrong_plan_from_being_held(town, tmp_path, monkeypatch):
    await town.client.import_inventory(write_inventory(tmp_path))
    honest = coordinator.goals_for

    def forgetful(trip, *rest):
        monkeypatch.setattr(coordinator, "goals_for", honest)
        items = [
            item
            for item in trip.items
            if trip.request.day_of(item.date) != 2 or item.slot != "lunch"
        ]
        return honest(trip.of(trip.request, trip.cities, items), *rest)

    monkeypatch.setattr(coordinator, "goals_for", forgetful)
    trip = await cheapest(town)
    events = await town.events(trip.id)
    (failed,) = (event.body for event in events if event.type == "check_failed")
    assert [(v.rule, v.day) for v in failed.violations] == [("full_days", 2)]
    assert [event.body.days for event in events if event.type == "rolled_back"] == [(2,)]
    assert (trip.status, trip.rounds, trip.total) == ("held", 2, usd(760))


@pytest.mark.parametrize("step", [(choosing, "solve"), (bargaining.day_planner, "plan_day")])
async def test_a_bug_fails_the_trip_and_keeps_its_details_out(town, tmp_path, monkeypatch, step):
    await town.client.import_inventory(write_inventory(tmp_path))

    def broken(*_):
        raise ZeroDivisionError("something personal")

    monkeypatch.setattr(*step, broken)
    monkeypatch.setattr(retries, "TRIES_FOR_A_FAULT", 1)
    trip = await cheapest(town)
    assert trip.status == "failed"
    assert "ZeroDivisionError" in trip.failure
    assert "personal" not in trip.failure
    await assert_nothing_twice_or_dangling(town.pool)


async def test_a_trip_whose_city_leaves_the_inventory_fails_and_names_it(idle_town, tmp_path):
    on_the_sample = request().model_copy(update={"origin": "Seattle"})
    trip = await cheapest(idle_town, on_the_sample, wait=False)
    await idle_town.client.import_inventory(write_inventory(tmp_path))
    async with idle_town.worker():
        trip = await idle_town.client.wait(trip.id)
    assert trip.status == "failed"
    assert "Seattle" in trip.failure


@pytest.mark.parametrize(("rival_ends", "status"), [("failed", "held"), ("held", "infeasible")])
async def test_a_room_that_a_rival_has_only_reserved_makes_no_trip_infeasible(
    town, tmp_path, rival_ends, status
):
    await town.client.import_inventory(write_inventory(tmp_path, ["Lark Inn,100,1"]))
    asked = (await town.client.read(request())).request
    (room,) = (await Catalogue(town.pool).search(asked)).stays
    ledger = Ledger(town.pool)
    await ledger.open("rival", asked, "best", Words(asked=""), "test", 72)
    rival = ledger.round("rival", 1, "test")
    await rival.start()
    noon = at(asked.start, 720)
    night = Item(date=asked.start, slot="stay", offer=room, units=1, starts=noon, ends=noon)
    (made,) = (await rival.reserve(1, [night])).reservations

    trip = await cheapest(town, wait=False)
    async for seen in town.client.watch(trip.id):
        assert seen.status == "planning"
        if seen.rounds > 1:
            break
    held = TripHeld(reservations=[made.id], total=night.price, proven=True)
    await rival.settle(held if rival_ends == "held" else TripFailed(reason="test", undoes=True))
    assert (await town.client.wait(trip.id)).status == status


async def test_two_trips_never_split_the_last_seats_between_them(town, tmp_path):
    table = write_inventory(tmp_path) / "transport.csv"
    header, *flights = table.read_text().splitlines()
    table.write_text("\n".join([f"{header},capacity", *(f"{row},1" for row in flights)]))
    await town.client.import_inventory(tmp_path)
    trips = await gather(*(cheapest(town, request(nights=1)) for _ in range(5)))
    assert Counter(trip.status for trip in trips) == {"held": 1, "infeasible": 4}
    await assert_nothing_twice_or_dangling(town.pool)
