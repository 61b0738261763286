"""TravelPlanner's training queries, against the fields that come with them."""

import ast
import json

from tests.reader.shelf import CUISINES, Shelf, understood
from wayhold.trips.places import City
from wayhold.trips.reading import Vocabulary

BANS = {"no flight": "flight", "no self-driving": "car"}


def shelf_of(folder):
    lines = (folder / "database/background/citySet_with_states.txt").read_text().splitlines()
    pairs = [line.split("\t") for line in lines]
    cities = tuple(City(name=name, region=state, timezone="UTC") for name, state in pairs)
    others = ("Tea", "Seafood", "Cafe", "Desserts", "Pizza", "Fast Food", "Bakery")
    currencies = {city.name: ("USD",) for city in cities}
    return Shelf(
        Vocabulary(
            cities=cities, cuisines=CUISINES + others, currencies=currencies, historical=True
        )
    )


def fields_of(query):
    dates, wishes = ast.literal_eval(query["date"]), ast.literal_eval(query["local_constraint"])
    region = f"{query['visiting_city_number']} in {query['dest']}"
    fields = {
        "origin": query["org"],
        "destination": query["dest"] if query["days"] == 3 else region,
        "start": dates[0],
        "end": dates[-1],
        "travellers": query["people_number"] > 1 and query["people_number"],
        "budget": query["budget"],
        "house_rules": wishes["house rule"] and {wishes["house rule"]},
        "room_type": wishes["room type"] and wishes["room type"].removesuffix(" room"),
        "cuisines": wishes["cuisine"] and set(wishes["cuisine"]),
        "banned_modes": wishes["transportation"] and {BANS[wishes["transportation"]]},
    }
    return {name: value for name, value in fields.items() if value}


async def test_every_training_query_is_read_exactly_with_nothing_unmet(travelplanner):
    shelf = shelf_of(travelplanner)
    queries = map(json.loads, (travelplanner / "train.jsonl").read_text().splitlines())
    expected = {query["query"]: fields_of(query) for query in queries}
    assert len(expected) == 45
    assert {text: await understood(text, shelf) for text in expected} == expected
    assert shelf.asked_for == []


async def test_every_city_is_found_as_an_origin_and_as_a_destination(travelplanner):
    shelf = shelf_of(travelplanner)
    names = [city.name for city in shelf.known.cities]
    for origin, destination in zip(names, names[1:] + names[:1], strict=True):
        read = await understood(f"From {origin} to {destination}, March 3 to 5, 2022", shelf)
        assert read == {
            "origin": origin,
            "destination": destination,
            "start": "2022-03-03",
            "end": "2022-03-05",
        }
