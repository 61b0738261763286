"""Trips that stand, and a short way to write what a later turn should change."""

import datetime as dt
from decimal import Decimal

from tests.reader.shelf import NOW, Shelf, summary
from wayhold.planning.reader.turns.read import read_turn
from wayhold.trips.clock import SITTINGS, Slot, at
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.offers import Attraction, Leg, Mode, Restaurant, Stay
from wayhold.trips.reading import Unclear
from wayhold.trips.request import Request


def usd(amount):
    return Money.of(amount, "USD")


def may(day):
    return dt.date(2027, 5, day)


def request(**fields):
    """By default from Denver to Austin, Monday 3 to Friday 7 May 2027."""
    trip = {"origin": "Denver", "destination": "Austin", "start": may(3), "end": may(7)}
    return Request(**trip | {"currency": "USD"} | fields)


def _item(day, slot, offer, minute, nights=1):
    starts = at(may(day), minute)
    ends = starts + dt.timedelta(hours=2)
    return Item(
        date=may(day), slot=slot, offer=offer, units=1, nights=nights, starts=starts, ends=ends
    )


def _terms(name, city, price, rating="4.0"):
    return {"id": name, "name": name, "city": city, "price": usd(price), "rating": Decimal(rating)}


def flight(day, city, to, hour):
    terms = _terms(f"Flight {day}", city, 200)
    leg = Leg(**terms, mode=Mode.FLIGHT, to=to, minutes=120, departs=hour * 60)
    return _item(day, Slot.TRANSPORT, leg, hour * 60)


def stay(day, nights, *terms):
    return _item(day, Slot.STAY, Stay(**_terms(*terms)), 15 * 60, nights)


def visit(day, slot, name, city, cuisine=None):
    terms = _terms(name, city, 25) | {"venue": name}
    offer = Restaurant(**terms, cuisines=(cuisine,)) if cuisine else Attraction(**terms)
    return _item(day, slot, offer, SITTINGS[slot].usual)


IN_AUSTIN = [
    flight(3, "Denver", "Austin", 9),
    visit(3, Slot.DINNER, "Juniper & Rye", "Austin", "American"),
    visit(4, Slot.MORNING, "Museum of Kites", "Austin"),
    visit(4, Slot.LUNCH, "Casa Verde", "Austin", "Mexican"),
    visit(4, Slot.DINNER, "Lola's Café", "Austin", "French"),
]
ONE_CITY = [
    *IN_AUSTIN,
    stay(3, 4, "Lark Inn", "Austin", 120, "4.2"),
    visit(5, Slot.AFTERNOON, "Texas Capitol", "Austin"),
    visit(6, Slot.DINNER, "Bangkok Garden", "Austin", "Thai"),
    flight(7, "Austin", "Denver", 16),
]
TWO_CITIES = [
    *IN_AUSTIN,
    stay(3, 2, "Lark Inn", "Austin", 120, "4.2"),
    flight(5, "Austin", "Houston", 12),
    stay(5, 2, "Bayou House", "Houston", 150, "3.8"),
    visit(6, Slot.MORNING, "Houston Zoo", "Houston"),
    flight(7, "Houston", "Denver", 16),
]
TRIPS = {
    "solo": (request(), []),
    "plain": (request(travellers=2, budget=usd(2000)), ONE_CITY),
    "fussy": (
        request(
            travellers=4,
            budget=usd(3000),
            caps={"meal": usd(500)},
            nightly_cap=usd(150),
            house_rules=["pets", "smoking"],
            room_type="private",
            cuisines=["Mexican"],
            avoid_cuisines=["Seafood"],
            banned_modes=["flight"],
            include=["Texas Capitol"],
            avoid=["Four Oaks Inn"],
            windows=[{"legs": "return", "event": "arrives", "latest": "20:00"}],
            longest_drive_minutes=300,
            min_rating={"stay": 4},
            if_possible={"cuisines": [{"name": "French", "times": 2}]},
        ),
        [item for item in ONE_CITY if item.slot != Slot.TRANSPORT],
    ),
    "two": (request(destination=["Austin", "Houston"], travellers=3), TWO_CITIES),
    "fixed": (
        request(
            destination=["Austin", "Houston"],
            city_order=["Austin", "Houston"],
            city_nights={"Austin": 2, "Houston": 2},
            required_modes=["flight"],
            room_type="not shared",
        ),
        TWO_CITIES,
    ),
    "region": (request(destination={"region": "Texas", "cities": 2}), TWO_CITIES),
}
"""The `Lark Inn`, `Bayou House`, `Casa Verde` and Thai food are in no catalogue."""


async def changed(text, trip="plain", now=NOW, shelf=None):
    """The fields that differ, with None for those that went, and any `unmet`; or the questions."""
    old, items = TRIPS[trip] if isinstance(trip, str) else trip
    answer = await read_turn(text, old, items, shelf or Shelf(), now)
    if isinstance(answer, Unclear):
        return " ".join(answer.questions)
    before, after = summary(old), summary(answer.request)
    differs = {
        name: after.get(name) for name in before | after if before.get(name) != after.get(name)
    }
    return differs | ({"unmet": list(answer.unmet)} if answer.unmet else {})
