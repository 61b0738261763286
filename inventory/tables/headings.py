"""The kinds of table, and the headings that each takes."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from wayhold.inventory.tables.amounts import currencies_of
from wayhold.trips.offers import Mode
from wayhold.trips.places import fold


class TableKind(StrEnum):
    CITIES = "cities"
    STAYS = "stays"
    RESTAURANTS = "restaurants"
    ATTRACTIONS = "attractions"
    TRANSPORT = "transport"


class Heading(NamedTuple):
    column: str
    currency: str | None = None
    """As in `Price (EUR)`."""


REMARKS = "remarks"
"""The column of whatever can carry no term, and is passed over."""

_WHERE = {
    "region": "state, province",
    "country": "country code",
    "timezone": "tz, zone",
    "currency": "currency code, ccy",
}
_OFFER = {
    "id": "offer id, sku, ref, reference",
    "price": "cost, amount",
    "currency": _WHERE["currency"],
    "capacity": "units, allotment, quantity",
    "rating": "stars, star rating",
    "date": "",
    "valid_from": "first day, start date, from date, available from",
    "valid_to": "last day, end date, to date, available to, valid until, available until",
    "days": "weekdays, days of week",
    "cancellation": "cancellation terms, cancellation policy",
    "free_cancellation_hours": "free cancellation",
    "cancellation_fee": "cancellation fee percent",
    "withdrawn": "",
}
_VENUE = _OFFER | _WHERE | {"city": "town", "venue": "venue id", "hours": "opening hours, open"}

# Each column's name, and its other spellings. Case, spaces and punctuation never count.
COLUMNS: dict[TableKind, dict[str, str]] = {
    TableKind.CITIES: _WHERE | {"city": "name, city name, town", "full_days": ""},
    TableKind.STAYS: _OFFER
    | _WHERE
    | {
        "name": "hotel, hotel name, stay, property",
        "city": "town",
        "price": "cost, amount, rate, price per night, nightly rate, nightly price",
        "capacity": "units, allotment, quantity, rooms, rooms available",
        "room": "room type",
        "sleeps": "serves, guests, max guests, occupancy, max occupancy, maximum occupancy",
        "min_nights": "minimum nights, min stay, minimum stay",
        "house_rules": "rules",
        "forbids": "",
        "smoking": "smoking allowed",
        "parties": "parties allowed",
        "children": "children allowed",
        "visitors": "visitors allowed",
        "pets": "pets allowed",
    },
    TableKind.RESTAURANTS: _VENUE
    | {
        "name": "restaurant, restaurant name",
        "price": "cost, amount, price per person, average cost",
        "capacity": "units, allotment, quantity, seats, covers",
        "cuisines": "cuisine",
    },
    TableKind.ATTRACTIONS: _VENUE
    | {
        "name": "attraction, attraction name, sight",
        "price": "cost, amount, price per person, ticket price, admission",
        "capacity": "units, allotment, quantity, tickets",
    },
    TableKind.TRANSPORT: _OFFER
    | {
        "mode": "type",
        "name": "number, service, flight, flight number, flight no, train, train number",
        "from": "origin, from city",
        "to": "destination, to city",
        "price": "cost, amount, fare",
        "capacity": "units, allotment, quantity",
        "seats": "seats available",
        "serves": "passengers",
        "date": "departure date, flight date",
        "departs": "departure, departure time, depart, dep, dep time",
        "arrives": "arrival, arrival time, arrive, arr, arr time",
        "duration": "travel time",
        "minutes": "duration minutes, duration min, duration mins",
        "km": "distance km",
        "miles": "distance miles, distance mi",
    },
}
REQUIRED = {
    TableKind.CITIES: ("city",),
    TableKind.STAYS: ("name", "city", "price"),
    TableKind.RESTAURANTS: ("name", "city", "price"),
    TableKind.ATTRACTIONS: ("name", "city", "price"),
    TableKind.TRANSPORT: ("from", "to", "price"),
}
_REMARKS = (
    "note notes comment comments remark remarks description address phone email website url "
    "image photo latitude longitude lat lon lng"
)

MODES = {
    word: mode
    for mode, words in {
        Mode.FLIGHT: "flight flights plane air",
        Mode.TRAIN: "train trains rail",
        Mode.BUS: "bus buses coach coaches",
        Mode.CAR: "car cars drive drives driving owncar selfdriving selfdrive",
        Mode.TAXI: "taxi taxis cab cabs",
    }.items()
    for word in words.split()
}
_KIND_WORDS = {
    TableKind.STAYS: "stays stay hotels hotel accommodation accommodations lodging rooms",
    TableKind.RESTAURANTS: "restaurants restaurant meals dining",
    TableKind.ATTRACTIONS: "attractions attraction sights activities",
    TableKind.TRANSPORT: f"transport transportation legs routes {' '.join(MODES)}",
}


def squeezed(text: str) -> str:
    return fold(text).replace(" ", "")


_SPELLINGS = {
    kind: dict.fromkeys(_REMARKS.split(), REMARKS)
    | {
        squeezed(spelling): column
        for column, others in columns.items()
        for spelling in (column, *others.split(", "))
        if spelling
    }
    for kind, columns in COLUMNS.items()
}


@lru_cache(maxsize=4096)
def heading(text: str, kind: TableKind) -> Heading | None:
    text = " ".join(text.split())
    if len(text) > 80:
        return None
    if text.startswith("#"):
        return Heading(REMARKS)
    spellings = _SPELLINGS[kind]
    priced = re.fullmatch(r"(.+?)[ _,(\[]+(?:in )?([^ _()\[\]]+)[)\]]?", text, re.IGNORECASE)
    if priced and spellings.get(squeezed(priced[1])) == "price" and currencies_of(priced[2]):
        return Heading("price", priced[2])
    return Heading(spellings[squeezed(text)]) if squeezed(text) in spellings else None


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", fold(name)))


def kind_named(name: str) -> TableKind | None:
    """What a file or sheet of this name holds."""
    words = _words(name)
    kinds = [kind for kind, known in _KIND_WORDS.items() if words & set(known.split())]
    if not kinds and words & {"cities", "city"}:
        return TableKind.CITIES
    return kinds[0] if len(kinds) == 1 else None


def mode_named(name: str) -> Mode | None:
    modes = {MODES[word] for word in _words(name) if word in MODES}
    return modes.pop() if len(modes) == 1 else None


def is_prose(name: str) -> bool:
    return squeezed(name) in ("readme", "notes", "instructions", "about", "help")
