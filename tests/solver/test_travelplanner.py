"""The training queries, from their structured fields, on the benchmark's own database."""

import ast
import json

from tests.solver.checks import solved
from wayhold.inventory.catalogue import Catalogue
from wayhold.inventory.importing import import_inventory
from wayhold.trips.money import Money
from wayhold.trips.request import Objective, Region, Request

BANS = {None: [], "no flight": ["flight"], "no self-driving": ["car"]}


def request_of(query):
    dates, wishes = ast.literal_eval(query["date"]), ast.literal_eval(query["local_constraint"])
    region = Region(region=query["dest"], cities=query["visiting_city_number"])
    return Request(
        origin=query["org"],
        destination=query["dest"] if query["days"] == 3 else region,
        start=dates[0],
        end=dates[-1],
        travellers=query["people_number"],
        currency="USD",
        budget=Money.of(query["budget"], "USD"),
        house_rules=[wishes["house rule"]] if wishes["house rule"] else [],
        cuisines=wishes["cuisine"] or [],
        room_type=wishes["room type"] and wishes["room type"].removesuffix(" room"),
        banned_modes=BANS[wishes["transportation"]],
    )


async def test_every_training_query_has_a_proven_trip_under_both_objectives(travelplanner, pool):
    await import_inventory(pool, travelplanner / "database")
    catalogue = Catalogue(pool)
    lines = (travelplanner / "train.jsonl").read_text(encoding="utf-8").splitlines()
    assert len(lines) == 45
    for request in map(request_of, map(json.loads, lines)):
        notepad = await catalogue.search(request)
        best, cheapest = (solved(request, notepad, objective) for objective in Objective)
        assert best.proven
        assert cheapest.proven
