"""Finds the items that a turn points at: `the hotel in Austin`, `dinner on day 2`."""

import datetime as dt
from collections.abc import Iterator

from wayhold.planning.reader.dates import Written
from wayhold.planning.reader.food import SITTINGS
from wayhold.planning.reader.lodging import ANY_STAY
from wayhold.planning.reader.names import key
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.period import ordered
from wayhold.planning.reader.tokens import Text, Token
from wayhold.planning.reader.turns.standing import places_of
from wayhold.planning.reader.turns.turn import Turn
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item
from wayhold.trips.offers import Kind, Leg

SLOTS = "breakfast|lunch|dinner|morning|afternoon"
STAYS = "|".join(sorted(set(ANY_STAY.split("|")) - {"place", "places", "home"}))
NOUNS = {
    Kind.MEAL: f"restaurant|restaurants|meal|meals|food|eat|dine|{SITTINGS}",
    Kind.ATTRACTION: "attraction|attractions|sight|sights|activity|activities",
    Kind.STAY: f"{STAYS}|stay|sleep|inn|hostel",
    Kind.TRANSPORT: "MODE|transport|transportation|departure|return",
}
NOUN = "|".join(NOUNS.values())
HOMEWARD = "home|back|return|returning|inbound"
OUTWARD = "out|outbound|there|outward|departure|departing"


def tag_own_names(turn: Turn) -> None:
    """A name that the trip has, written out exactly, is that name whatever is in it."""
    text, taken = turn.text, turn.draft.names
    named = {*places_of(turn.request)}
    own = ({item.offer.name for item in turn.items} | named) & turn.landmarks.keys()
    for name in sorted(own, key=len, reverse=True):
        start = text.source.find(name)
        words = (
            [word for word in text if start <= word.start < start + len(name)] if start >= 0 else []
        )
        if not words or words[-1].end > start + len(name) or words[0].start != start:
            continue
        plain = key(name) in taken.cuisines or key(name) in taken.cities or len(words) < 3
        if (name in named or not plain) and not any(word.tag == "LANDMARK" for word in words):
            text.merge(words[0], words[-1], "LANDMARK", name)


def tag_days(text: Text) -> None:
    """A DAY counts from 1, or from -1 at the end."""
    for found in find(text, "day|night n=NUM", "n=ORD|first|second day|night|evening"):
        number = found["n"]
        if found.first.prev.among("NUM|a|per|an"):
            continue
        text.merge(
            found.first,
            found.last,
            "DAY",
            {"first": 1, "second": 2}.get(number.word) or whole(number) or 0,
        )
    for found in find(text, "last|final day|night|evening"):
        text.merge(found.first, found.last, "DAY", -1 if found.last.among("day") else -2)


def kind_of(noun: Token) -> Kind:
    return next(kind for kind, nouns in NOUNS.items() if noun.among(nouns))


def of_kind(turn: Turn, kind: Kind) -> list[Item]:
    return [item for item in turn.ahead if item.offer.kind == kind]


def narrow(turn: Turn, items: list[Item], words: list[Token]) -> list[Item]:
    """The items that every place, day and meal among the words fits. It uses those words."""
    for word in words:
        if word.among("PLACE|DATE|DAY|MODE|CUISINE|first|last|second") or word.among(
            f"{SLOTS}|{HOMEWARD}|{OUTWARD}"
        ):
            items = list(_fitting(turn, items, word))
            word.used = True
    return items


def _fitting(turn: Turn, items: list[Item], word: Token) -> Iterator[Item]:
    if word.among("first|second|last"):
        yield from {"first": items[:1], "second": items[1:2], "last": items[-1:]}[word.word]
        return
    for item in items:
        if _fits(turn, item, word):
            yield item


def _fits(turn: Turn, item: Item, word: Token) -> bool:
    offer, request = item.offer, turn.request
    if word.tag == "PLACE":
        there = offer.to if isinstance(offer, Leg) and not word.prev.among("from") else offer.city
        return any(city.name == there for city in word.value.cities)
    if word.tag == "DAY":
        day = request.nights + 2 + word.value if word.value < 0 else word.value
        return day in map(request.day_of, item.dates)
    if word.tag == "DATE":
        return any(_is_date(word.value, date, turn.today) for date in item.dates)
    if word.tag == "CUISINE":
        return offer.kind == Kind.MEAL and word.value in offer.cuisines
    if not isinstance(offer, Leg):
        at_breakfast = word.among("morning") and item.slot == Slot.BREAKFAST
        return not word.among(SLOTS) or item.slot == word.word or at_breakfast
    if word.tag == "MODE":
        return bool(offer.mode == word.value)
    return word.among(SLOTS) or request.origin == (offer.to if word.among(HOMEWARD) else offer.city)


def _is_date(written: Written, date: dt.date, today: dt.date) -> bool:
    if written.from_today is not None:
        return (date - today).days == written.from_today
    return any(
        one.day in (None, date.day) and one.month in (None, date.month)
        for one in (written, ordered(written, day_first=True))
    ) and written.weekday in (None, date.weekday())


def called(turn: Turn, word: Token) -> list[Item]:
    """The items with this word in their name: `the museum`."""
    forms = {word.word, word.word.removesuffix("s"), f"{word.word}s"}
    return [
        item
        for item in turn.ahead
        if item.offer.kind != Kind.TRANSPORT and not forms.isdisjoint(key(item.offer.name).split())
    ]
