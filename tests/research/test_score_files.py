import json

import pytest

from tests.research.specimens import QUERY, plan
from wayhold.research.travelplanner.score import BadScoreInput, find_database

QUERIES = [QUERY | {"query": text} for text in ("first", "second", "third")]


def test_micro_rates_count_rules_and_macro_rates_count_plans(score):
    picky = QUERY | {"local_constraint": {"house rule": "smoking"}}
    repeats = plan((1, "dinner", "Grill, Birch(South)"))
    hungry = plan((2, "lunch", "-"))
    report = score(
        [{"plan": each} for each in (plan(), plan(), repeats, hungry, None)],
        [QUERY, picky, QUERY, picky, QUERY, QUERY],
    )
    assert {name: str(tally) for name, tally in report if hasattr(tally, "rate")} == {
        "delivery": "66.67% (4/6)",
        "commonsense_micro": "62.50% (30/48)",
        "commonsense_macro": "33.33% (2/6)",
        "hard_micro": "37.50% (3/8)",
        "hard_macro": "33.33% (2/6)",
        "final": "16.67% (1/6)",
    }
    assert str(report.rules["house_rule"]) == "0.00% (0/2)"
    assert "cuisine" not in report.rules
    assert [each.line for each in report.plans] == [1, 2, 3, 4, 5, None]
    assert report.notes == ("1 of the queries have no plan",)
    assert report.flights == 2


@pytest.mark.parametrize(
    ("lines", "answered"),
    [
        pytest.param([{}, {}], [1, 2], id="line order"),
        pytest.param([{"idx": 3}, {"idx": "1"}, {"idx": 3.0}], [3, 1, 3], id="idx"),
        pytest.param([{"idx": 2}, {"idx": 0}], [3, 1], id="an idx of 0"),
        pytest.param([{"idx": 1, "query": "second"}, {"idx": 2}], [2, 3], id="from 0 by the text"),
        pytest.param([{"idx": None, "query": " third\n"}], [3], id="text alone"),
    ],
)
def test_each_plan_finds_its_query(score, lines, answered):
    report = score([line | {"plan": plan()} for line in lines], QUERIES)
    assert [each.idx for each in report.plans if each.passed] == answered


def test_queries_with_an_idx_of_their_own_are_found_by_it(score):
    queries = [QUERY | {"idx": 40, "budget": 0}, QUERY | {"idx": 1}]
    report = score([{"idx": 1, "plan": plan()}, {"idx": 40, "plan": plan()}], queries)
    assert [(each.idx, each.passed) for each in report.plans] == [(1, True), (40, False)]


def test_plans_for_other_queries_are_pointed_out(score):
    [note] = score([{"idx": 1, "query": "something else", "plan": plan()}]).notes
    assert "check that it is the right file" in note


@pytest.mark.parametrize("spelling", [repr, json.dumps])
def test_fields_may_be_python_or_json_in_a_string(score, spelling):
    wishes = {"house rule": None, "cuisine": ["French"]}
    report = score([{"plan": spelling(plan())}], [QUERY | {"local_constraint": spelling(wishes)}])
    assert report.plans[0].passed
    assert report.plans[0].verdicts["cuisine"]


def test_a_file_saved_on_windows_scores_the_same(score):
    line = json.dumps({"plan": plan()})
    assert score([f"\ufeff{line}\r", "\r"]) == score([line])


def test_prose_for_a_plan_is_delivered_and_passes_nothing(score):
    report = score([{"plan": "Day 1: fly to Birch."}])
    assert (report.delivery.passed, report.commonsense_micro.passed) == (1, 0)


@pytest.mark.parametrize(
    ("second_line", "cause"),
    [
        ('{"plan": [', "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="deep"),
        pytest.param(" " * 3_000_000, "longer than 2,000,000 characters", id="long"),
        ('{"query": "caf\udce9"}', "not UTF-8"),
        ("[]", "each line must be one JSON object"),
        ({"idx": 4}, r"no query has idx 4 \(1 to 3 exist\)"),
        ({"idx": -1}, "idx must be a whole number"),
        ({"idx": True}, "idx must be a whole number"),
        ({"idx": 3, "query": "first"}, "idx 3 and the text in `query` belong to different queries"),
    ],
    ids=ascii,
)
def test_a_broken_line_of_plans_is_named(score, second_line, cause):
    with pytest.raises(BadScoreInput, match=rf"plans\.jsonl, line 2: {cause}"):
        score([{"plan": plan()}, second_line], QUERIES)


@pytest.mark.parametrize(
    ("plans", "queries", "message"),
    [
        ([], [QUERY], r'plans\.jsonl: no line has a "plan"'),
        ([{"plan": None}] * 2, [QUERY], r"plans\.jsonl, line 2: a plan with no idx"),
        ([{"plan": None}], [], r"queries\.jsonl: has no queries"),
        ([{"plan": None}], [QUERY, {"query": "only text"}], r"queries\.jsonl, line 2: .*org"),
        ([{"plan": None}], [QUERY | {"local_constraint": "{'house rule': 'x'}"}], "line 1.*house"),
        ([{"plan": None}], [QUERY | {"idx": 1}] * 2, "line 2: a second query has idx 1"),
    ],
)
def test_files_that_do_not_go_together_are_refused(score, plans, queries, message):
    with pytest.raises(BadScoreInput, match=message):
        score(plans, queries)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, ": No such file"),
        ("Name,City\n", ", line 1: no column 'Average Cost'"),
        ("Name,City,Cuisines,Average Cost\nGrill,Birch\n", ", line 2: 2 cells, not 4"),
        ("Name,City,Cuisines,Average Cost\nGrill,Birch,BBQ,nan\n", ", line 2: 'nan' is not a"),
    ],
)
def test_a_fault_in_the_database_is_named(score, database, text, message):
    file = database / "restaurants" / "clean_restaurant_2022.csv"
    file.unlink()
    if text:
        file.write_text(text)
    with pytest.raises(BadScoreInput, match=file.name + message):
        score([{"plan": plan()}])


def test_the_database_is_found_beside_the_queries(database):
    assert find_database(database.parent / "queries.jsonl") == database
    assert find_database(database / "queries.jsonl") is None
