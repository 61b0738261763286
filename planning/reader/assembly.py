"""Turns the wishes that were read into the fields of a request."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import pairwise
from typing import Any

from wayhold.planning.reader.draft import Draft, Wish, corrects, replaces
from wayhold.planning.reader.negation import Stance

LISTS = {
    ("mode", Stance.WANT): "required_modes",
    ("mode", Stance.REFUSE): "banned_modes",
    ("cuisine", Stance.WANT): "cuisines",
    ("cuisine", Stance.REFUSE): "avoid_cuisines",
    ("place", Stance.WANT): "include",
    ("place", Stance.REFUSE): "avoid",
    ("house_rule", Stance.WANT): "house_rules",
}
TABLES = ("caps", "min_rating", "city_nights")
SINGLE = ("budget", "nightly_cap", "room_type", "longest_drive_minutes", "city_order", "full_days")
ASIDES = ("absent", "room")
"""What is not brought, and rooms that would do or aren't needed. Only later turns act on them."""
TOPICS = {
    "budget": "the budget",
    "nightly_cap": "the price of a night",
    "room_type": "the room type",
    "longest_drive_minutes": "the longest drive",
    "caps": "a cap",
    "min_rating": "the lowest rating",
    "rated": "a number of rated places",
    "window": "a time",
}


def assemble(draft: Draft) -> dict[str, Any]:
    wishes = uncorrected(draft.wishes)
    for wish in wishes:
        if wish.subject == "stop" and wish.soft:
            draft.ask(
                "Is {} on the trip or not? A named destination can't be optional.", wish.first
            )
    stops = {wish.key for wish in wishes if wish.subject == "stop"}
    for wish in wishes:
        if wish.subject == "place" and wish.key in stops and wish.value == Stance.REFUSE:
            draft.ask("The request both visits and avoids {}. Which holds?", wish.first)
    if stops:
        # Named destinations leave out every other city already.
        cities = draft.names.by_name
        wishes = [wish for wish in wishes if wish.subject != "place" or wish.key not in cities]
    hard = _fields(draft, [wish for wish in wishes if not wish.soft or wish.subject == "full_days"])
    soft = _fields(draft, [wish for wish in wishes if wish.soft and wish.subject != "full_days"])
    return hard | {"if_possible": soft}


def uncorrected(wishes: list[Wish]) -> list[Wish]:
    """Drops the Thai of `Thai, sorry, French`, and the dog of `my dog. Actually, no pets`."""
    wishes = sorted(wishes, key=lambda wish: wish.first.start)
    dropped = set()
    for earlier, later in pairwise(wishes):
        alike = (earlier.subject, earlier.value) == (later.subject, later.value)
        adjoins = earlier.last.after("MARK").tag == "FIX"
        if alike and adjoins and replaces(later, earlier) and earlier.subject != "stop":
            dropped.add(earlier)
    absent = {wish.key: wish for wish in wishes if wish.subject == "absent"}
    for wish in wishes:
        if wish.subject == "house_rule" and wish.key in absent and corrects(absent[wish.key], wish):
            dropped.add(wish)
    return [wish for wish in wishes if wish not in dropped]


def settle_all(draft: Draft, wishes: list[Wish]) -> dict[str, dict[Any, Any]]:
    """The value that stands, by subject and key."""
    grouped: dict[tuple[str, Hashable], list[Wish]] = defaultdict(list)
    for wish in wishes:
        grouped[wish.subject, wish.key].append(wish)
    settled: dict[str, dict[Any, Any]] = defaultdict(dict)
    for (subject, key), claims in grouped.items():
        # Not minding a thing contradicts nothing, though it can take a wish back.
        if not corrects(claims[-1], claims[0]):
            claims = [claim for claim in claims if claim.value != Stance.EASY]
        if subject in ASIDES:
            continue
        if claim := draft.settle(claims, TOPICS.get(subject, "a wish")):
            settled[subject][key] = claim.value
    return settled


def _fields(draft: Draft, wishes: list[Wish]) -> dict[str, Any]:
    settled = settle_all(draft, wishes)
    fields: dict[str, Any] = {}
    for (subject, stance), name in LISTS.items():
        fields[name] = [key for key, value in settled[subject].items() if value == stance]
    meals = {name: settled["times"].get(name, 1) for name in fields["cuisines"]}
    fields |= {"cuisines": _cuisines(meals), "rated": _rated(settled["rated"])}
    fields["windows"] = _windows(settled["window"])
    fields["include"] = [name for name in fields["include"] if name not in settled["city_nights"]]
    fields |= {name: settled[name] for name in TABLES}
    return fields | {name: settled[name][None] for name in SINGLE if settled[name]}


def _cuisines(meals: dict[Any, Any]) -> list[dict[str, Any]]:
    return [{"name": name, "times": times} for name, times in meals.items()]


def _rated(counts: dict[Any, Any]) -> list[dict[str, Any]]:
    return [
        {"kind": kind, "rating": rating, "times": times} for (kind, rating), times in counts.items()
    ]


def _windows(limits: dict[Any, Any]) -> list[dict[str, Any]]:
    windows: dict[tuple[str, str], dict[str, Any]] = {}
    for (legs, event, side), time in limits.items():
        windows.setdefault((legs, event), {"legs": legs, "event": event})[side] = time
    return list(windows.values())


LISTED = {"cuisines": _cuisines, "rated": _rated, "windows": _windows}
"""The fields that list objects, each made from its values by key."""
