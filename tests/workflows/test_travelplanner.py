"""The 45 training queries, from their text alone, judged by the benchmark's rules."""

import io
import json

import pytest

from tests.town import visit
from wayhold.interfaces import travelplanner as export
from wayhold.research.travelplanner.score import score_files
from wayhold.service import Objective
from wayhold.service.batch import plan_batch


@pytest.fixture(scope="module")
async def loaded(travelplanner, new_database, servers):
    async with visit(await new_database(), servers) as town, town.worker():
        await town.client.import_inventory(travelplanner / "database")
        yield town


@pytest.mark.parametrize("objective", Objective)
async def test_every_training_query_passes(loaded, travelplanner, tmp_path, objective):
    queries = travelplanner / "train.jsonl"
    texts = [{"query": json.loads(line)["query"]} for line in queries.read_text().splitlines()]
    source = io.BytesIO("\n".join(map(json.dumps, texts)).encode())
    trips = [a.result async for a in plan_batch(loaded.client, source, objective=objective)]
    assert [(trip.status, trip.unmet, trip.rounds) for trip in trips] == [("held", (), 1)] * 45

    plans = tmp_path / "plans.jsonl"
    plans.write_text("".join(json.dumps({"plan": export.plan(trip)}) + "\n" for trip in trips))
    assert score_files(plans, queries, travelplanner / "database").final.passed == 45

    # The benchmark ignores clock times, so they are checked here.
    for trip in trips:
        legs = [item for item in trip.items if item.kind == "transport"]
        landed = {leg.offer.to: leg.ends for leg in legs}
        left = {leg.city: leg.starts for leg in legs}
        for item in trip.items:
            if item.kind in ("meal", "attraction"):
                assert landed[item.city] <= item.starts < item.ends <= left[item.city]
