"""Later turns on trips that are not booked."""

import io
import json
from asyncio import gather

import pytest

from tests.audit.verdict import assert_ledger_verifies
from tests.standin.wares import usd
from tests.town import START, request, write_inventory
from wayhold.activities import choosing, retries
from wayhold.service import KeyConflict, Refused
from wayhold.service.batch import plan_batch


@pytest.fixture
async def client(town, tmp_path):
    await town.client.import_inventory(
        write_inventory(tmp_path, ["Lark Inn,100,1", "Heron Hotel,150,"])
    )
    yield town.client
    await assert_ledger_verifies(town.pool)


def plan(client, **wishes):
    return client.plan(request(**wishes), objective="cheapest")


def ids(trip):
    return {item.reservation for item in trip.items}


def stays(trip):
    return [item.name for item in trip.items if item.kind == "stay"]


async def days_run(town, trip):
    events = await town.events(trip.id)
    return sorted(e.cause.day for e in events if e.type == "day_reserved" and e.version > 1)


async def test_a_turn_that_the_trip_satisfies_changes_nothing(town, client):
    trip = await plan(client)
    revised = await client.revise(trip.id, "make it $2,400")
    assert (revised.status, revised.version, revised.applied) == ("held", 2, True)
    assert (ids(revised), revised.difference.swaps) == (ids(trip), ())
    assert revised.difference.newly_asked == ("a budget of $2,400",)
    assert await days_run(town, trip) == []


async def test_only_the_affected_day_runs_again_and_what_it_replaces_is_released(town, client):
    trip = await plan(client)
    revised = await client.revise(trip.id, "a different hotel in Austin")
    (swap,) = revised.difference.swaps
    assert (swap.change, swap.old.name, swap.new.name) == ("replaced", "Lark Inn", "Heron Hotel")
    assert (revised.total, revised.fallback) == (usd(910), None)
    assert await days_run(town, trip) == [1]
    assert stays(await plan(client)) == ["Lark Inn"]


async def test_an_impossible_turn_explains_itself_and_leaves_the_trip_standing(client):
    trip = await plan(client)
    refused = await client.revise(trip.id, "make it $500")
    assert (refused.applied, refused.why_not.minimum_budget) == (False, usd(760))
    now = await client.trip(trip.id)
    assert now.model_dump(exclude={"setback", "rounds"}) == trip.model_dump(
        exclude={"setback", "rounds"}
    )
    assert (now.setback.outcome, now.setback.request.budget) == ("infeasible", usd(500))
    assert stays(await plan(client)) == ["Heron Hotel"]
    booked = await client.confirm(trip.id, await client.quote(trip.id))
    assert (booked.status, ids(booked)) == ("booked", ids(trip))


async def test_a_turn_that_meets_a_bug_leaves_the_trip_standing(client, monkeypatch):
    trip = await plan(client)
    monkeypatch.setattr(retries, "TRIES_FOR_A_FAULT", 1)
    with monkeypatch.context() as patch:
        patch.setattr("wayhold.planning.checker.violations", lambda *_: 1 / 0)
        failed = await client.revise(trip.id, "a different hotel in Austin")
    assert (failed.status, failed.version, ids(failed)) == ("held", 1, ids(trip))
    assert "ZeroDivisionError" in failed.failure
    again = await client.revise(trip.id, "a different hotel in Austin")
    assert (again.version, stays(again), again.setback) == (3, ["Heron Hotel"], None)


async def test_the_last_room_can_move_by_a_day_and_is_never_anyone_elses_meanwhile(client):
    trip = await plan(client)
    revised = await client.revise(trip.id, "one day later")
    assert ((revised.request.start - START).days, stays(revised)) == (1, ["Lark Inn"])
    assert stays(await plan(client, nights=1)) == ["Lark Inn"]
    assert "Heron Hotel" in stays(await plan(client, nights=2))


async def test_a_larger_party_gets_the_same_trip_with_more_of_it(client):
    trip = await plan(client)
    revised = await client.revise(trip.id, "we're 2 now")
    assert [item.name for item in revised.items] == [item.name for item in trip.items]
    assert {swap.change for swap in revised.difference.swaps} == {"altered"}
    assert (revised.total, revised.difference.kept) == (usd(1220), 1)


async def test_turns_add_up_on_an_infeasible_trip_until_it_is_held(client):
    trip = await plan(client, budget=usd(500), banned_modes=["flight"])
    still = await client.revise(trip.id, "flights are fine after all")
    assert (still.status, still.why_not.minimum_budget) == ("infeasible", usd(760))
    held = await client.revise(trip.id, "make it $760")
    assert (held.status, held.version, held.proven, held.why_not) == ("held", 3, True, None)


async def test_under_cheapest_a_lifted_wish_lowers_the_price(client):
    trip = await plan(client, cuisines=["Mexican"])
    revised = await client.revise(trip.id, "never mind the Mexican food")
    assert (trip.total, revised.total, len(revised.difference.swaps)) == (usd(775), usd(760), 1)


async def test_a_preference_yields_and_says_how_far_it_is_met(client):
    trip = await plan(client, budget=usd(800))
    revised = await client.revise(trip.id, "Mexican at least four times if possible")
    (preference,) = revised.preferences
    assert (preference.met, preference.extent, revised.total) == (False, "1 of 4 times", usd(775))


async def test_a_turn_that_counts_the_party_answers_that_it_was_not_counted(client):
    end = request().end
    trip = await client.plan(f"We go from Denver to Austin, {START} to {end}")
    assert trip.unmet
    assert (await client.revise(trip.id, "make it $5,000")).unmet == trip.unmet
    assert (await client.revise(trip.id, "There are 2 of us.")).unmet == ()


async def test_a_key_applies_a_turn_once(client):
    trip = await client.plan(request(), key="trip")
    first, second = await gather(
        *(client.revise(trip.id, "one day later", key="k") for _ in range(2))
    )
    assert first == second == await client.revise(trip.id, "one day later", key="k")
    assert ((first.request.start - START).days, first.version) == (1, 2)
    assert (await client.plan(request(), key="trip")).version == 2
    with pytest.raises(KeyConflict):
        await client.revise(trip.id, "one day earlier", key="k")


async def test_turns_sent_together_all_apply(client):
    trip = await client.plan(request(), wait=False)
    turns = ["one day later", "one day later", "we're 2 now", "make it $5,000"]
    assert all(each.applied for each in await gather(*(client.revise(trip.id, t) for t in turns)))
    asked = (await client.trip(trip.id)).request
    assert ((asked.start - START).days, asked.travellers, asked.budget) == (2, 2, usd(5000))


async def test_an_unclear_turn_records_nothing_and_an_ended_trip_takes_none(town, client):
    trip = await plan(client)
    before = await town.events(trip.id)
    assert (await client.revise(trip.id, "purple monkey dishwasher")).status == "unclear"
    assert await town.events(trip.id) == before
    await client.cancel(trip.id)
    with pytest.raises(Refused, match="cancelled"):
        await client.revise(trip.id, "we're 2 now")


async def test_an_old_quote_does_not_approve_the_revised_trip(client):
    trip = await plan(client)
    quote = await client.quote(trip.id)
    await client.revise(trip.id, "a different hotel in Austin")
    with pytest.raises(Refused, match="not a current quote"):
        await client.confirm(trip.id, quote)


async def test_a_batch_applies_turns_in_order_and_says_which_were_not_met(client, monkeypatch):
    asked = request().model_dump(mode="json")
    turns = [["we're 2 now", "one day later"], ["make it $100", "we're 2 now"], ["hmm"]]
    lines = "\n".join(json.dumps({"request": asked, "then": then}) for then in turns).encode()

    async def run():
        return [answer async for answer in plan_batch(client, io.BytesIO(lines), key="nightly")]

    met, missed, unclear = await run()
    assert (met.result.version, met.result.request.travellers, met.not_applied) == (3, 2, ())
    assert (missed.result.request.budget, missed.result.request.travellers) == (None, 2)
    assert missed.not_applied[0].startswith("Turn 1: No trip meets a budget of $100")
    assert "turn 1" in unclear.result.questions[0]
    monkeypatch.setattr(choosing, "choose", None)
    assert await run() == [met, missed, unclear]


async def test_a_batch_lets_a_later_turn_answer_what_the_query_leaves_open(client):
    query = f"Denver to Austin for our group, {START} to {request().end}"
    line = json.dumps({"query": query, "then": ["make it $5,000", "There are 2 of us."]}).encode()
    for _ in range(2):
        (answer,) = [each async for each in plan_batch(client, io.BytesIO(line), key="k")]
        trip = answer.result
        assert (trip.version, trip.request.travellers, trip.request.budget) == (2, 2, usd(5000))
