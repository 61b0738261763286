"""A request's wishes, hard or preferred, as they are edited one at a time."""

import datetime as dt
from collections.abc import Hashable
from typing import Any

from wayhold.planning.reader.assembly import LISTED, TABLES
from wayhold.trips.request import Window, Wishes

NAMES = ("house_rules", "avoid_cuisines", "banned_modes", "required_modes", "include", "avoid")
SIDES = ("earliest", "latest")


class Terms:
    """Each wish has a field, a key and a value. A field that is never edited stays as it was.

    | Field                     | Key                 | Value         |
    | a single wish             | None                | the wish      |
    | a table or list of names  | its key or name     | its own, True |
    | `cuisines`                | the name            | times         |
    | `rated`                   | kind and rating     | times         |
    | `windows`                 | legs, event, side   | the time      |
    """

    def __init__(self, wishes: Wishes) -> None:
        self._given = {name: getattr(wishes, name) for name in Wishes.model_fields}
        self._entries = {name: _entries(name, value) for name, value in self._given.items()}
        self._edited: set[str] = set()

    def get(self, field: str, key: Hashable = None) -> Any:
        return self._entries[field].get(key)

    def keys_of(self, field: str) -> list[Any]:
        return list(self._entries[field])

    def put(self, field: str, key: Hashable, value: Any = True) -> None:
        if self.get(field, key) != value:
            if field in ("cuisines", "rated"):
                self.drop(field, key)  # Last in the list, where an explanation's advice has it.
            self._entries[field][key] = value
            self._edited.add(field)

    def drop(self, field: str, key: Hashable = None) -> bool:
        """Whether there was such a wish."""
        held = self._entries[field].pop(key, None) is not None
        if held:
            self._edited.add(field)
        return held

    def fields(self) -> dict[str, Any]:
        return self._given | {name: _field(name, self._entries[name]) for name in self._edited}


def _entries(field: str, value: Any) -> dict[Any, Any]:
    if field in NAMES:
        return dict.fromkeys(value, True)
    if field in TABLES:
        return dict(value)
    if field == "cuisines":
        return {cuisine.name: cuisine.times for cuisine in value}
    if field == "rated":
        return {(rated.kind, rated.rating): rated.times for rated in value}
    if field == "windows":
        return _limits(value)
    return {None: value} if value else {}


def _limits(windows: tuple[Window, ...]) -> dict[tuple[str, str, str], dt.time]:
    """Of two limits on the same moment, the tighter."""
    limits: dict[tuple[str, str, str], dt.time] = {}
    for window in windows:
        for side, tighter in zip(SIDES, (max, min), strict=True):
            if (time := getattr(window, side)) is not None:
                key = (window.legs, window.event, side)
                limits[key] = tighter(time, limits.get(key, time))
    return limits


def _field(field: str, entries: dict[Any, Any]) -> Any:
    if field in NAMES:
        return list(entries)
    if field in TABLES:
        return entries
    if field in LISTED:
        return LISTED[field](entries)
    return entries.get(None, () if field == "city_order" else None)
