import json
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wayhold.research.flex.details import DatedQuery, Detail, read_dated_queries
from wayhold.research.flex.episodes import derive, episodes_of
from wayhold.research.travelplanner.score import BadScoreInput

FIELDS = {
    "query": "Words that no episode may use",
    "org": "Ashby",
    "dest": "South",
    "days": 5,
    "visiting_city_number": 2,
    "date": "['2022-03-10', '2022-03-11', '2022-03-12', '2022-03-13', '2022-03-14']",
    "people_number": 7,
    "budget": 9_800,
    "local_constraint": {
        "house rule": "pets",
        "room type": "private room",
        "cuisine": ["Thai", "Greek"],
        "transportation": "no flight",
    },
}
QUERY = DatedQuery(**FIELDS, idx=1, start="2022-03-10", end="2022-03-14")
MENTIONS = {
    Detail.BUDGET: r"9,?800",
    Detail.PARTY: r"(?i)\b(7|seven)\b",
    Detail.HOUSE_RULE: "pets",
    Detail.ROOM_TYPE: "private room",
    Detail.CUISINE: "Thai and Greek",
}


@pytest.fixture
def file(tmp_path):
    def write(*lines):
        (tmp_path / "queries.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return tmp_path / "queries.jsonl"

    return write


def mentioned(text):
    return {detail for detail, pattern in MENTIONS.items() if re.search(pattern, text)}


def withholding(seed):
    return [each for each in episodes_of(QUERY, seed) if each.scenario != "priority"]


def test_every_local_and_global_detail_is_withheld_alone_and_in_both_orders():
    orders = {tuple(turn.tells for turn in each.turns[1:]) for each in withholding(0)}
    assert len(orders) == 17
    assert Counter(each.scenario for each in episodes_of(QUERY, 0)) == {
        "local_add": 3,
        "global_add": 2,
        "local_then_global": 6,
        "global_then_local": 6,
        "priority": 2,
    }


def test_a_lone_traveller_with_no_wishes_has_only_a_budget_to_withhold(file):
    episodes = derive(file(FIELDS | {"people_number": 1, "local_constraint": {}}))
    assert [each.scenario for each in episodes] == ["global_add", "priority", "priority"]
    assert episodes[0].turns[1].tells == "budget"


@given(st.integers())
def test_each_detail_is_told_in_its_own_turn_and_nowhere_before(seed):
    for episode in withholding(seed):
        first, *later = episode.turns
        told = set(Detail) - {turn.tells for turn in later}
        assert mentioned(first.text) == told == set(first.so_far.details)
        assert re.search("fl(y|ights)", first.text)
        assert Detail.PARTY in told or not re.search(r"(?i)\b(we|us|our)\b", first.text)
        for turn in later:
            told.add(turn.tells)
            assert (mentioned(turn.text), turn.text.count(".")) == ({turn.tells}, 1)
            assert mentioned(turn.afresh) == told == set(turn.so_far.details)
        assert episode.query == QUERY


def test_the_seed_chooses_the_wording_and_an_amount_may_lack_its_sign():
    assert withholding(1) == withholding(1) != withholding(2)
    turns = [turn for seed in range(20) for each in withholding(seed) for turn in each.turns]
    budgets = {turn.text for turn in turns if turn.tells == "budget"}
    assert len(budgets) > 50
    assert any("$" not in text and "dollars" not in text for text in budgets)


def test_the_priority_task_adds_a_preference_to_the_whole_query():
    for episode in [*episodes_of(QUERY, 0)][-2:]:
        first, wish = episode.turns
        assert mentioned(first.text) == set(Detail)
        assert "if possible" in wish.text.lower()
        assert (wish.tells.cuisine or str(wish.tells.rating)) in wish.text
        assert mentioned(episode.unbudgeted) == set(Detail) - {Detail.BUDGET}


def test_a_limit_takes_a_seeded_sample_in_the_order_of_the_file(file):
    queries = file(FIELDS, FIELDS, FIELDS)
    everything, sample = derive(queries, 3), derive(queries, 3, limit=10)
    assert [each for each in everything if each in sample] == sample == derive(queries, 3, 10)
    assert (len(sample), {each.query.idx for each in sample}) == (10, {1, 2, 3})
    assert derive(queries, 3, limit=1000) == everything


@pytest.mark.parametrize(
    ("date", "cause"),
    [
        (None, 'needs "date"'),
        ([], 'needs "date"'),
        (["soon"], 'needs "date"'),
        (["2022-03-10", "2022-03-12"], '"date" spans 3 days, and "days" is 5'),
    ],
)
def test_a_query_without_its_dates_is_refused_by_its_line(file, date, cause):
    with pytest.raises(BadScoreInput, match=f"line 2: {cause}"):
        read_dated_queries(file(FIELDS, FIELDS | {"date": date}))


def test_the_training_queries_give_315_episodes_and_90_of_the_priority_task(travelplanner):
    turns = Counter(
        "priority" if each.scenario == "priority" else len(each.turns)
        for each in derive(travelplanner / "train.jsonl")
    )
    assert turns == {2: 123, 3: 192, "priority": 90}
