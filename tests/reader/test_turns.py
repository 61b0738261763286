"""Later turns, with exactly what each should change.

The tables in `sentences/` are model-written and model-labelled. `trip` names one of `TRIPS`,
`changes` holds the fields that differ afterwards, and `asks` some words of the question.
"""

import datetime as dt

import pytest

from tests.reader.shelf import NOW, Asks, Shelf, understood
from tests.reader.standing import ONE_CITY, TRIPS, TWO_CITIES, changed, may, request, usd
from tests.reader.test_read import as_json, rows, table
from wayhold.planning.reader.turns.read import read_turn, resolve_turn
from wayhold.trips.reading import Understood
from wayhold.trips.request import MAX_TEXT, Request

ON_DAY_THREE = dt.datetime(2027, 5, 5, 23, tzinfo=dt.UTC)


@pytest.mark.parametrize("row", rows("turns", "withheld"))
async def test_a_turn_changes_exactly_what_it_says_or_gets_a_question(row):
    expected = Asks(row["asks"]) if "asks" in row else row["changes"]
    assert as_json(await changed(row["text"], row["trip"])) == expected


def test_the_tables_change_every_field_that_can_change():
    reached = {field for row in table("turns") for field in row.get("changes", ())}
    assert reached - {"unmet"} == set(Request.model_fields) - {"currency"}


@pytest.mark.parametrize(
    ("text", "asks"), [(" ?! ", "The change is empty"), ("x" * (MAX_TEXT + 1), "limit is 10,000")]
)
async def test_an_empty_or_overlong_turn_is_refused_before_the_inventory_is_asked(text, asks):
    assert await changed(text, shelf=object()) == Asks(asks)


async def test_a_turn_at_the_limit_is_read():
    assert await changed(("no flights. " * MAX_TEXT)[:9996]) == {"banned_modes": {"flight"}}


async def test_a_turn_that_restates_the_request_gives_the_very_same_one():
    old, items = TRIPS["fussy"]
    text = "4 of us, Denver to Austin May 3-7, $3,000, private room, Mexican, no flights, the dog"
    assert await read_turn(text, old, items, Shelf(), NOW) == Understood(request=old)


async def test_landmarks_are_fetched_only_for_a_name_that_the_trip_lacks():
    shelf = Shelf()
    await changed("Make it $2,400, and not the Lark Inn", shelf=shelf)
    assert shelf.asked_for == []
    await changed("Add the Barton Springs Pool", shelf=shelf)
    assert shelf.asked_for == [["Austin"]]


async def test_names_that_no_catalogue_knows_stay_in_the_request():
    old = request(avoid=["Bayou House"], cuisines=["Thai"], if_possible={"include": ["Casa Verde"]})
    assert await changed("make it $900", (old, [])) == {"budget": 900}
    assert await changed("Bayou House is fine", (old, [])) == {"avoid": None}


async def test_a_dollar_is_the_trips_own():
    old = request(destination="Toronto", currency="CAD")
    answer = await read_turn("make it $900", old, [], Shelf(), NOW)
    assert (answer.request.budget.minor, answer.request.budget.currency) == (90000, "CAD")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("make it $2,400", {"budget": 2400}),
        ("stay one more night", {"end": "2027-05-08"}),
        ("leave a day early", {"end": "2027-05-06"}),
        ("come home tomorrow", {"end": "2027-05-06"}),
        ("May 3 to 9", {"end": "2027-05-09"}),
        ("somewhere else for dinner", {"avoid": {"Bangkok Garden"}}),
        ("a week later", Asks("left Denver on 2027-05-03")),
        ("one day later", Asks("left Denver on 2027-05-03")),
        ("start from Durango", Asks("left Denver on 2027-05-03")),
        ("come home on May 4", Asks("in the past")),
    ],
)
async def test_a_trip_under_way_can_change_only_what_is_still_to_come(text, expected):
    assert await changed(text, now=ON_DAY_THREE) == expected


async def test_the_hotel_of_a_trip_under_way_is_the_one_that_is_not_over():
    trip, now = (TRIPS["two"][0], TWO_CITIES), ON_DAY_THREE + dt.timedelta(1)
    assert await changed("a different hotel", trip, now) == {"avoid": {"Bayou House"}}


async def test_a_trip_can_not_move_into_the_past():
    assert await changed("20 weeks earlier") == Asks("in the past")


@pytest.mark.parametrize(
    ("start", "text", "expected"),
    [
        ("2022-03-16", "move it to June 3", "2022-06-03"),
        ("2022-03-16", "move it to the 20th", "2022-03-20"),
        ("2028-05-03", "move it to June 3", "2028-06-03"),
        ("2027-12-28", "move it to January 3", "2028-01-03"),
        ("2027-05-30", "move it to the 2nd", "2027-06-02"),
        ("2027-05-03", "move it to December 3", "2027-12-03"),
    ],
)
async def test_the_year_and_month_of_a_date_come_from_the_trip(start, text, expected):
    first = dt.date.fromisoformat(start)
    old = request(start=first, end=first + dt.timedelta(4))
    answer = await changed(text, (old, []), shelf=Shelf(historical=True))
    assert answer["start"] == expected


async def test_a_new_request_is_resolved_against_the_trip():
    old = request(avoid=["Bayou House"])
    asked = request(
        destination="austin",
        currency=None,
        budget=usd(900),
        cuisines=["mexican", "Korean"],
        avoid=["Bayou House", "Lark Inn", "lolas cafe"],
    )
    answer = await resolve_turn(asked, old, Shelf(), ON_DAY_THREE, ONE_CITY)
    assert answer.unmet == ("Korean food",)
    assert answer.request == request(
        budget=usd(900), cuisines=["Mexican"], avoid=["Bayou House", "Lark Inn", "Lola's Café"]
    )


@pytest.mark.parametrize(
    ("fields", "asks"),
    [
        ({"currency": "EUR"}, "currency can't change"),
        ({"currency": None, "budget": {"amount": "9", "currency": "EUR"}}, "currency can't change"),
        ({"start": may(6)}, "left Denver on 2027-05-03"),
        ({"destination": "Austn"}, "Did you mean Austin"),
    ],
)
async def test_a_new_request_that_the_trip_can_not_take_gets_a_question(fields, asks):
    answer = await resolve_turn(request(**fields), request(), Shelf(), ON_DAY_THREE)
    assert " ".join(answer.questions) == Asks(asks)


@pytest.mark.parametrize(
    ("words", "hint"), [("We require entire rooms.", "We"), ("Our budget is $900.", "Our")]
)
async def test_a_first_request_that_withholds_its_party_is_planned_for_one_and_says_so(words, hint):
    answer = await understood(f"Denver to Austin, May 3 to 7. {words}")
    assert "travellers" not in answer
    assert answer["unmet"] == [f'a party of more than one, as no number goes with "{hint}"']
