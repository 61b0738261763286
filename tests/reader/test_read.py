"""Requests in English, with exactly what each should give.

The tables in `sentences/` are model-written and model-labelled. `reads` holds what differs from
`trip()`, and `asks` some words of the question.
"""

import datetime as dt
import json
from pathlib import Path

import pytest

from tests.reader.shelf import Asks, Shelf, trip, understood
from wayhold.trips.request import MAX_TEXT, Request

TRIP = "Denver to Austin May 3-7"


def table(name):
    lines = (Path(__file__).parent / "sentences" / f"{name}.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def rows(*names):
    return [
        pytest.param(row, id=f"{name}:{line}")
        for name in names
        for line, row in enumerate(table(name), 1)
    ]


def as_json(value):
    return json.loads(json.dumps(value, default=sorted))


@pytest.mark.parametrize("row", rows("formal", "informal"))
async def test_a_clear_request_is_read_exactly(row):
    assert as_json(await understood(row["text"])) == trip(**row["reads"])


@pytest.mark.parametrize("row", rows("unclear"))
async def test_an_unclear_request_gets_a_question(row):
    assert await understood(row["text"]) == Asks(row["asks"])


def test_the_tables_reach_every_field_of_a_request():
    reached = {field for row in table("informal") for field in row["reads"]}
    assert reached - {"unmet"} == set(Request.model_fields)


REFUSALS = [
    "no {}",
    "anything but {}",
    "I'd prefer to avoid {}",
    "scrap {}",
    "I don't think I could face {}",
    "I can't stand {}",
    "I abhor {}",
    "{} is not for me",
    "{} is out",
    "{} would be a nightmare",
    "{}? Absolutely not.",
    "{}, no thanks",
    "I'm not a big fan of {}",
    "please, never {} again",
    "I have zero interest in {}",
    "I'm over {}",
    "forget {}",
    "hard no on {}",
    "without {}",
]


@pytest.mark.parametrize("refusal", REFUSALS)
@pytest.mark.parametrize("thing", ["flying", "Italian food", "a shared room", "the Texas Capitol"])
async def test_a_refusal_is_applied_or_reported_and_never_turned_into_a_wish(refusal, thing):
    answer = await understood(f"{TRIP}. {refusal.format(thing)}")
    assert answer.keys().isdisjoint({"required_modes", "cuisines", "include"})
    assert answer.get("room_type") != "shared"
    assert answer != trip()


async def test_text_over_the_limit_is_refused_before_the_inventory_is_asked():
    assert await understood("x" * (MAX_TEXT + 1), shelf=object()) == Asks("the limit is 10,000")


async def test_text_at_the_limit_is_read():
    text = f"{TRIP}. {'Thanks! ' * MAX_TEXT}"[: MAX_TEXT - 20].rpartition(" ")[0]
    assert await understood(f"{text} No flights.".ljust(MAX_TEXT)) == trip(banned_modes={"flight"})


@pytest.mark.parametrize("text", ["", " \n", "\0\0", "?!"])
async def test_empty_text_gets_an_example(text):
    assert await understood(text) == Asks("Describe a trip, such as")


async def test_landmarks_are_fetched_only_when_one_seems_to_be_named():
    shelf = Shelf()
    await understood(f"{TRIP}, two of us, no flights, Italian food. Thanks!", shelf)
    assert shelf.asked_for == []
    await understood(f"{TRIP}, must see the Texas Capitol", shelf)
    assert shelf.asked_for == [["Austin"]]


async def test_tomorrow_is_counted_from_the_date_at_the_origin():
    evening_in_denver = dt.datetime(2027, 1, 14, 3, tzinfo=dt.UTC)
    answer = await understood("Denver to Austin tomorrow for 2 nights", now=evening_in_denver)
    assert answer == trip(start="01-14", end="01-16")


async def test_next_friday_is_asked_about_only_while_this_weeks_is_still_to_come():
    text = "Denver to Austin next Friday for 2 nights"
    saturday = dt.datetime(2027, 1, 16, 18, tzinfo=dt.UTC)
    assert await understood(text) == Asks("2027-01-15 or 2027-01-22")
    assert await understood(text, now=saturday) == trip(start="01-22", end="01-24")
