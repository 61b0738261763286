"""Structured requests, checked against an inventory."""

import datetime as dt
import json
import subprocess
import sys

import pytest
from pydantic import ValidationError

from tests.reader.shelf import NOW, Asks, Shelf, summary, trip
from wayhold.planning.reader.resolve import questions, resolve
from wayhold.trips.reading import Unclear
from wayhold.trips.request import Request

PLAIN = {"origin": "Denver", "destination": "Austin", "start": "2027-05-03", "end": "2027-05-07"}
TODAY = {"start": "2027-01-13", "end": "2027-01-15"}


def money(amount, currency):
    return {"amount": amount, "currency": currency}


async def resolved(shelf=None, now=NOW, **fields):
    answer = await resolve(Request.model_validate(PLAIN | fields), shelf or Shelf(), now)
    if isinstance(answer, Unclear):
        return " ".join(answer.questions)
    return summary(answer.request) | ({"unmet": list(answer.unmet)} if answer.unmet else {})


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"origin": "saint louis", "destination": "AUSTIN, tx"}, trip(origin="St. Louis")),
        ({"destination": ["nyc", "Washington D.C."]}, trip("New York + Washington")),
        ({"destination": "springfield, illinois"}, trip("Springfield, IL")),
        ({"destination": "Paris, France"}, trip("Paris", currency="EUR")),
        ({"destination": "montreal"}, trip("Montréal", currency="CAD")),
        ({"destination": {"region": "tx", "cities": 2}}, trip("2 in Texas")),
        ({"destination": "Geneva", "currency": "chf"}, trip("Geneva", currency="CHF")),
        (
            {"destination": "Geneva", "if_possible": {"budget": money(900, "EUR")}},
            trip("Geneva", currency="EUR", if_possible={"budget": 900}),
        ),
        (
            {"cuisines": ["barbecue", {"name": "bbq", "times": 2}, "Thai"]},
            trip(cuisines={"BBQ x2"}, unmet=["Thai food"]),
        ),
        (
            {"include": ["lolas cafe", "Capitol", "Museum", "The Alamo"], "avoid": ["Huston"]},
            trip(
                include={"Lola's Café", "Texas Capitol"},
                unmet=["include Museum", "include The Alamo", "avoid Huston"],
            ),
        ),
        (
            {"destination": ["austin", "dallas"], "city_order": ["dallas", "austin"]},
            trip("Austin + Dallas", city_order=["Dallas", "Austin"]),
        ),
        (
            {"if_possible": {"city_nights": {"austin": 4}, "avoid_cuisines": ["pizza"]}},
            trip(if_possible={"city_nights": {"Austin": 4}, "avoid_cuisines": {"Pizza"}}),
        ),
        ({"origin": "Denvr"}, Asks("Did you mean Denver (Colorado)?")),
        ({"destination": "Springfield"}, Asks("Springfield, IL (Illinois) or Springfield, MA")),
        ({"destination": "Portland, Maine"}, Asks("Did you mean Portland (Oregon)?")),
        ({"destination": "Texas"}, Asks("Texas is a region, not a city")),
        ({"destination": {"region": "Texsa"}}, Asks("Did you mean Texas?")),
        ({"destination": {"region": "Colorado", "cities": 3}}, Asks("only Colorado Springs and")),
        ({"origin": "NYC", "destination": "New York"}, Asks("must all be different")),
        ({"destination": "Geneva"}, Asks("CHF or EUR")),
        ({"destination": ["Paris", "London"]}, Asks("EUR or GBP")),
        ({"budget": money(900, "EUR")}, Asks("sold in USD")),
        ({"start": "2027-01-12", "end": "2027-01-15"}, Asks("in the past")),
    ],
)
async def test_a_request_gets_the_inventorys_names_or_a_question(fields, expected):
    assert await resolved(**fields) == expected


async def test_a_historical_inventory_takes_past_dates():
    dates = {"start": "2022-03-03", "end": "2022-03-05"}
    assert await resolved(Shelf(historical=True), **dates) == trip(**dates)


async def test_today_is_the_date_at_the_origin():
    late = dt.datetime(2027, 1, 14, 4, 45, tzinfo=dt.UTC)
    assert await resolved(now=late, **TODAY) == trip(**TODAY)


async def test_an_unknown_city_in_the_sample_gets_the_samples_cities():
    shelf = Shelf(sample=True, cities=Shelf().known.cities[:4])
    question = await resolved(shelf, destination="Oslo")
    assert "Only the sample inventory is loaded, with Austin (Texas), Colorado Springs" in question


async def test_landmarks_are_fetched_only_for_a_name_that_is_no_city():
    shelf = Shelf()
    await resolved(shelf, avoid=["Dallas"])
    assert shelf.asked_for == []
    await resolved(shelf, include=["Texas Capitol"])
    assert shelf.asked_for == [["Austin"]]


def asked_about(text):
    with pytest.raises(ValidationError) as caught:
        Request.model_validate_json(text)
    return list(questions(caught.value).questions)


@pytest.mark.parametrize(
    ("fields", "question"),
    [
        ({"end": "2027-05-01"}, "The return, 2027-05-01, is before the departure, 2027-05-03."),
        ({"start": "May 3"}, "start: should be a real date, written as 2027-05-03."),
        ({"budgte": 5}, "budgte: there is no such field; check its spelling."),
        ({"travellers": 0}, "travellers: should be greater than or equal to 1."),
        ({"budget": 900}, 'budget: write money as {"amount": "1200.00", "currency": "USD"}.'),
        ({"destination": []}, "destination: needs at least 1."),
        ({"destination": 7}, "destination: should be a list."),
        ({"destination": [7]}, "destination[0]: should be a valid string."),
        ({"destination": {"cities": 2}}, "destination.region: this field is required."),
        ({"origin": "Den\0ver"}, "origin: can't hold a NUL character."),
        ({"min_rating": {"stay": 9}}, "min_rating.stay: should be less than or equal to 5."),
        ({"if_possible": {"cuisines": "Thai"}}, "if_possible.cuisines: should be a list."),
    ],
)
def test_a_bad_field_is_named_once_in_plain_words(fields, question):
    assert asked_about(json.dumps(PLAIN | fields)) == [question]


def test_broken_json_is_located():
    [question] = asked_about('{"origin": ')
    assert "line 1 column 11" in question


def test_questions_stay_few_and_short_whatever_the_input():
    asked = asked_about(json.dumps({f"\x1b{n}" * 500: 1 for n in range(200)}))
    assert len(asked) == 10
    assert all(len(question) < 300 and question.isprintable() for question in asked)


def test_resolving_loads_no_text_parsing_library():
    code = "import sys, wayhold.planning.reader.resolve; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "wayhold.planning.reader.resolve" in loaded.stdout.split()
    assert {"dateutil", "text_to_num", "us"}.isdisjoint(loaded.stdout.split())


async def test_avoiding_the_origin_is_a_question():
    assert await resolved(avoid=["denver"]) == Asks("both starts from Denver and avoids it")


async def test_a_destination_with_no_stays_is_named_as_the_cause():
    shelf = Shelf(currencies={"Paris": ("EUR",), "Dallas": ("USD",)})
    assert await resolved(shelf) == Asks("no stays")
