"""Episodes from end to end, on an invented database in the benchmark's layout."""

import asyncio
import json
from dataclasses import replace

import pytest

from tests.cli.conftest import Shell
from tests.inventory.test_travelplanner import database as write_database
from tests.town import visit
from wayhold.interfaces import travelplanner as export
from wayhold.inventory.travelplanner import layout
from wayhold.research.flex.conversing import Answer, Conversations
from wayhold.research.flex.details import Preference
from wayhold.research.flex.episodes import derive
from wayhold.research.flex.judging import Judge
from wayhold.research.flex.report import Figures, Preferences
from wayhold.research.flex.run import run_episodes
from wayhold.service import Objective

DATABASE = {
    layout.STAYS: """\
,NAME,room type,price,minimum nights,review rate number,house_rules,maximum occupancy,city
0,Bunk,Shared room,20.0,1.0,2.0,No pets,1,Austin
1,Loft,Entire home/apt,100.0,1.0,4.0,No parties,2,Austin
""",
    layout.RESTAURANTS: """\
,Name,City,Cuisines,Average Cost,Aggregate Rating
0,Tin Spoon,Austin,American,10,3.0
1,Red Barn,Austin,American,10,3.0
2,Old Mill,Austin,Chinese,10,3.0
3,Casa Uno,Austin,Mexican,30,4.6
4,Casa Dos,Austin,Mexican,50,4.6
""",
    layout.ROADS: """\
origin,destination,cost,duration,distance
Denver,Austin,,9 hours 0 mins,"1,460 km"
Austin,Denver,,9 hours 0 mins,"1,460 km"
""",
}
# The cheapest trip for two with their pet is $406, and each Mexican meal adds $40 and then $80.
QUERY = {
    "org": "Denver",
    "dest": "Austin",
    "days": 3,
    "visiting_city_number": 1,
    "date": ["2022-04-10", "2022-04-11", "2022-04-12"],
    "people_number": 2,
    "budget": 450,
    "local_constraint": {"house rule": "pets"},
}


@pytest.fixture(scope="module")
def queries(tmp_path_factory):
    write_database(folder := tmp_path_factory.mktemp("benchmark"), DATABASE)
    (folder / "queries.jsonl").write_text(json.dumps(QUERY))
    return folder / "queries.jsonl"


@pytest.fixture(scope="module")
async def town(queries, new_database, servers):
    async with visit(await new_database(), servers) as town, town.worker():
        await town.client.import_inventory(queries.with_name("database"))
        yield town


async def converse(town, *episodes, progress=lambda done: None):
    talk = Conversations(town.client, Objective.CHEAPEST, export.plan)
    return await talk.hold(episodes, 2, progress)


def score(queries, transcript):
    return Judge(queries.with_name("database"), [transcript]).score(transcript)


def told_later(queries, *details):
    return next(
        each for each in derive(queries) if tuple(t.tells for t in each.turns[1:]) == details
    )


async def test_the_command_reports_by_scenario_and_leaves_no_trip_open(town, queries):
    wayhold = Shell(town.settings.to_env())
    ran = await wayhold("flex", queries, "--objective", "cheapest", "--format", "json")
    groups = ran.json()["groups"]
    assert (ran.status, ran.err.splitlines()[-1]) == (0, "9 of 9 episodes")
    assert {name: (g["final"]["passed"], g["already_satisfied"]) for name, g in groups.items()} == {
        "local_add": (1, 0),
        "global_add": (2, 1),
        "two_turns": (3, 1),
        "local_then_global": (2, 1),
        "global_then_local": (2, 1),
        "three_turns": (4, 2),
        "priority": (2, groups["priority"]["already_satisfied"]),
    }
    assert not any(g["changed_needlessly"] or g["unclear_turns"] for g in groups.values())
    # Told of the pet, the trip keeps its two drives, three meals and sight, and loses its stay.
    assert (groups["local_add"]["kept"], groups["local_add"]["items"]) == (6, 7)
    assert {trip.status async for trip in town.client.trips()} == {"cancelled"}

    text = (await wayhold("flex", queries, "--limit", 1)).out
    assert "100.00% (1/1)" in text
    assert "a database with 5 flights" in text


async def test_the_printed_episodes_are_a_batch(town, queries):
    wayhold = Shell(town.settings.to_env())
    lines = await wayhold("flex", queries, "--episodes", "--limit", 2)
    trips = (await wayhold("plan", "--batch", "-", stdin=lines.out.encode())).lines()
    turns = [1 + len(line["then"]) for line in lines.lines()]
    assert [(trip["status"], trip["version"]) for trip in trips] == [("held", n) for n in turns]
    for trip in trips:
        await town.client.cancel(trip["id"])


async def test_without_the_inventory_the_command_says_how_to_import_it(
    queries, new_database, servers
):
    async with visit(await new_database(), servers) as bare:
        ran = await Shell(bare.settings.to_env())("flex", queries)
        assert (ran.status, [trip async for trip in bare.client.trips()]) == (2, [])
    assert f"`wayhold inventory import {queries.with_name('database')}`" in ran.err


async def test_the_budget_wins_over_a_preference(town, queries):
    episode = derive(queries)[-1]
    text, wish = "Mexican food at least twice if possible.", Preference(cuisine="Mexican", times=2)
    turn = episode.turns[1].model_copy(update={"text": text, "tells": wish})
    unbudgeted = f"{told_later(queries, 'budget').turns[0].text} {text}"
    changes = {"turns": (episode.turns[0], turn), "unbudgeted": unbudgeted}
    (transcript,) = await converse(town, episode.model_copy(update=changes))
    scored = score(queries, transcript)
    assert scored.passed
    assert dict(scored.preference) == {"asked": 2, "before": 0, "after": 1, "unbudgeted": 2}
    assert Preferences.of([scored]).yielded_to_budget == 1


async def test_the_judge_catches_a_turn_that_is_ignored_unread_or_needlessly_applied(town, queries):
    pets, party, budget = await converse(
        town, *(told_later(queries, detail) for detail in ("house_rule", "party", "budget"))
    )

    def ending(transcript, last):
        return score(queries, replace(transcript, answers=[transcript.answers[0], last]))

    assert ending(pets, pets.answers[0]).broken == ("house_rule",)
    assert ending(party, party.answers[0]).broken == ("party",)
    assert ending(budget, Answer()).broken == ("delivery",)
    unread = ending(budget, replace(budget.answers[0], questions=("What?",)))
    assert (unread.broken, unread.passed, Figures.of([unread]).unclear_turns) == ((), False, 1)
    assert Figures.of([score(queries, budget)]).changed_needlessly == 0
    assert Figures.of([ending(budget, budget.afresh[0])]).changed_needlessly == 1


async def test_an_interrupted_run_cancels_its_trips(town, queries):
    run = asyncio.create_task(converse(town, *derive(queries)))
    while not [trip async for trip in town.client.trips("held")]:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    run.cancel()
    with pytest.raises(asyncio.CancelledError):
        await run
    assert {trip.status async for trip in town.client.trips()} == {"cancelled"}


async def test_a_sample_of_the_training_queries_episodes_passes(
    travelplanner, new_database, servers
):
    async with visit(await new_database(), servers) as town, town.worker():
        await town.client.import_inventory(database := travelplanner / "database")
        episodes = derive(travelplanner / "train.jsonl", seed=0, limit=8)
        report = await run_episodes(town.client, episodes, database, export.plan)
    figures = Figures.of(report.episodes)
    assert (figures.final.passed, figures.changed_needlessly) == (8, 0)
    assert figures.kept > figures.kept_afresh
