import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.research.specimens import QUERY, plan
from wayhold.research.travelplanner.score import find_database, score_files

DRIVE_OUT = (1, "transportation", "Self-driving, from Ashby to Birch")
DRIVE_BACK = (3, "transportation", "Self-driving, from Birch to Ashby")


def stay(entry):
    return (1, "accommodation", entry), (2, "accommodation", entry)


def broken_rules(score, days, /, **query):
    [scored] = score([{"plan": days}], [QUERY | query]).plans
    return {rule for rule, passed in scored.verdicts.items() if not passed}


def test_every_verdict_is_that_of_the_official_evaluator(travelplanner):
    plans, queries = travelplanner / "scored_plans.jsonl", travelplanner / "train.jsonl"
    official = [json.loads(line) for line in plans.read_bytes().splitlines()]
    report = score_files(plans, queries, find_database(queries))
    assert len(official) == 180
    assert [(each.idx, each.verdicts) for each in report.plans] == [
        (each["idx"], each["verdicts"]) for each in official
    ]


@pytest.mark.parametrize(
    ("changes", "broken"),
    [
        ([], set()),
        ([(1, "dinner", "Grill, Birch(South)")], {"restaurants"}),
        ([(3, "attraction", "Old Mill, Birch;")], {"attractions"}),
        ([(2, "accommodation", "Bunk, Birch")], {"min_nights"}),
        ([DRIVE_BACK], {"modes"}),
        ([(1, "attraction", "Fort, Crook;")], {"in_city"}),
        ([(1, "dinner", "No Menu, Birch")], {"in_sandbox"}),
        ([(1, "dinner", "Grill")], {"in_city", "in_sandbox"}),
        ([(1, "transportation", "Flight Number: F2, from Ashby to Birch")], {"in_sandbox"}),
        ([(1, "transportation", "Flight Number: F3, from Ashby to Birch")], {"in_sandbox"}),
        ([(1, "transportation", "Taxi, from Ashby to Crook")], {"in_city", "in_sandbox"}),
        ([(2, "lunch", "-")], {"complete"}),
        ([(3, "current_city", "Birch")], {"route", "complete"}),
        ([(1, "current_city", "from Ashby")], {"route", "in_city", "complete"}),
        ([(2, "attraction", ["Old Mill, Birch"])], {"complete"}),
    ],
)
def test_a_fault_breaks_its_own_rules_and_no_others(score, changes, broken):
    assert broken_rules(score, plan(*changes)) == broken


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param([(2, "attraction", "Nowhere, Crook")], id="no closing semicolon"),
        pytest.param([(2, "attraction", "Fort, Crook;")], id="a letter of the day's city"),
        pytest.param([(1, "dinner", "Grill, Birch")], id="a repeat in another spelling"),
        pytest.param([(1, "transportation", "Bus, from Ashby to Birch")], id="an unknown mode"),
        pytest.param(stay("Cabin, Birch"), id="the minimum of an ambiguous stay"),
        pytest.param(stay("Two\nlines , Birch"), id="a line break in a name"),
    ],
)
def test_what_the_official_evaluator_lets_through_passes(score, changes):
    assert broken_rules(score, [*plan(*changes), {}, "a day too many"]) == set()


@pytest.mark.parametrize(
    ("changes", "party", "cost"),
    [
        ([], 3, 3 * 500 + 3 * 60 + 2 * 2 * 100),
        ([DRIVE_OUT, DRIVE_BACK], 6, 2 * 2 * 50 + 6 * 60 + 2 * 3 * 100),
        ([(1, "transportation", "Taxi, from Ashby to Birch")], 5, 2 * 1019 + 5 * 360 + 2 * 300),
        ([(2, "breakfast", "Cafe, Birch")], 1, 500 + 60 + 200),  # Priced as Corner Cafe.
    ],
)
def test_a_budget_of_exactly_the_cost_is_met(score, changes, party, cost):
    days = plan(*changes)
    assert broken_rules(score, days, people_number=party, budget=cost) == set()
    assert broken_rules(score, days, people_number=party, budget=cost - 1) == {"budget"}


@pytest.mark.parametrize(
    ("wish", "changes", "broken"),
    [
        ({"house rule": "pets"}, [], set()),
        ({"house rule": "parties"}, [], {"house_rule"}),
        ({"room type": "entire room"}, [], set()),
        ({"room type": "private room"}, [], {"room_type"}),
        ({"room type": "not shared room"}, [], set()),
        ({"room type": "not shared room"}, stay("Bunk, Birch"), {"room_type"}),
        ({"transportation": "no flight"}, [], {"transport"}),
        ({"transportation": "no flight"}, [DRIVE_OUT, DRIVE_BACK], set()),
        ({"transportation": "no self-driving"}, [DRIVE_OUT, DRIVE_BACK], {"transport"}),
        ({"cuisine": ["French", "Chinese"]}, [(1, "dinner", "Noodles, Birch")], set()),
        ({"cuisine": ["Mexican"]}, [(1, "lunch", "Home Diner, Ashby")], {"cuisine"}),
        (
            {"cuisine": ["Chinese"]},
            [(1, "lunch", "Home Diner, Ashby"), (1, "dinner", "Noodles, Birch")],
            {"cuisine"},
        ),
    ],
)
def test_a_wish_is_judged_as_the_benchmark_judges_it(score, wish, changes, broken):
    assert broken_rules(score, plan(*changes), local_constraint=wish) == broken


@pytest.mark.parametrize(
    ("places", "passes"),
    [
        ("from Ashby to Birch|Birch|from Birch to Crook|from Crook to Ashby", True),
        ("from Ashby to Birch|from Birch to Crook|from Crook to Birch|from Birch to Ashby", False),
        ("from Ashby to Birch|Birch|from Birch to Dunn|from Dunn to Ashby", False),
        ("from Ashby to Birch|Crook|Crook|from Crook to Ashby", False),
        ("from Ashby to Birch|Birch|from Birch to Ashby|Ashby", False),
        ("from Crook to Birch|Birch|Birch|from Birch to Crook", False),
    ],
)
def test_a_longer_route_is_one_loop_within_the_state(score, places, passes):
    days = [{"current_city": place} for place in places.split("|")]
    assert ("route" not in broken_rules(score, days, days=4, dest="South")) == passes


WORDS = ["from ", " to ", "Ashby", "Birch", "Loft", ", ", ";", "(", ")", "\n", "-", "Taxi"]
TEXT = st.lists(st.sampled_from([*WORDS, "Flight Number: ", "flight number", "F1"])).map("".join)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(list(plan()[0])), inner),
    max_leaves=8,
)
DAMAGE = st.tuples(st.integers(1, 3), st.sampled_from(list(plan()[0])), TEXT | JUNK)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(JUNK | st.lists(DAMAGE, max_size=4).map(lambda changes: plan(*changes)))
def test_any_plan_at_all_gets_a_score(score, days):
    wishes = {"house rule": "pets", "cuisine": ["Tea"], "room type": "entire room"}
    report = score([{"plan": days}], [QUERY | {"local_constraint": wishes}])
    assert (report.commonsense_micro.of, report.hard_micro.of) == (8, 4)
    assert report.final.passed <= report.hard_macro.passed <= report.delivery.passed
