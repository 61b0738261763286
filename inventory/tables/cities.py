"""The cities that an import names, each with its time zone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from string import capwords
from typing import Any

from wayhold.inventory import gazetteer
from wayhold.inventory.errors import namesake, quoted
from wayhold.inventory.gazetteer import Town
from wayhold.inventory.tables.policies import flag
from wayhold.inventory.tables.table import Row
from wayhold.trips.places import City, fold

MAX_CITIES = 5_000
FAR_LARGER = 15
"""So many times the population makes a town the one that its bare name means."""
WELL_KNOWN = 100_000


class Unplaced(Exception):
    """The row's city has no time zone, which an earlier row's fault has already said."""


def proper(name: str) -> str:
    """`NEW YORK` and `new york` are `New York`. Mixed case and initials stay as they are."""
    return capwords(name) if name.islower() or (name.isupper() and len(name) > 3) else name


@cache
def _zones() -> dict[str, str]:
    names = (files("tzdata") / "zones").read_text(encoding="utf-8").split()
    # Such as EST and CET are left out: their writers mean summer time too, and EST has none.
    return {name.lower(): name for name in names if "/" in name or name == "UTC"}


def _zone(text: str) -> str:
    if not (zone := _zones().get(text.lower().replace(" ", "_"))):
        raise ValueError(f"{quoted(text)} is not a time zone such as Europe/Lisbon")
    return zone


def _country(text: str) -> str:
    if not (code := gazetteer.country_code(text)):
        raise ValueError(f"{quoted(text)} is not a country's English name or ISO code")
    return code


class Cities:
    def __init__(self, known: Mapping[str, City]) -> None:
        self._known = known
        self._said: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        self._placed: dict[str, City | None] = {}
        self.looked_up: list[City] = []

    def describe(self, row: Row) -> None:
        """Takes in what a row says about its city. Every such row comes before any `place`."""
        name = row.need("city", str)
        said = self._said[fold(name)]
        said.setdefault("name", name)
        for column, parse in (
            ("region", proper),
            ("country", _country),
            ("timezone", _zone),
            ("full_days", flag),
        ):
            value = row.read(column, parse)
            if value is not None and fold(str(said.setdefault(column, value))) != fold(str(value)):
                raise ValueError(
                    f"{column}: an earlier row gives {name} {said[column]}, and this one {value}. "
                    "Two cities need two names"
                )

    def place(self, name: str, currency: str | None) -> City:
        key = fold(name)
        if key not in self._placed:
            if len(self._placed) == MAX_CITIES:
                raise ValueError(f"an import names at most {MAX_CITIES:,} cities")
            self._placed[key] = None
            self._placed[key] = self._city(name, self._said[key], currency)
        if not (city := self._placed[key]):
            raise Unplaced
        return city

    def all(self) -> list[City]:
        return [city for city in self._placed.values() if city]

    def _city(self, name: str, said: dict[str, Any], currency: str | None) -> City:
        name = proper(said.get("name", name))
        region, country, zone = said.get("region"), said.get("country"), said.get("timezone")
        # TX is Texas, but WA may be Western Australia, and Georgia a country.
        state = gazetteer.state_code(region) if region and country in (None, "US") else None
        if state and (not zone or zone in gazetteer.zones_of("US")):
            region = gazetteer.states()[state]
        if before := self._known.get(fold(name)):
            moved = region and before.region and fold(region) != fold(before.region)
            if zone:
                elsewhere = bool(moved) and zone != before.timezone
            else:
                towns = _towns(name, region, country, state) if moved or country else ()
                elsewhere = bool(towns) and all(t.timezone != before.timezone for t in towns)
            if elsewhere:
                raise namesake(before)
            return City(
                name=before.name,
                region=region or before.region,
                timezone=said.get("timezone", before.timezone),
                full_days=said.get("full_days", before.full_days),
            )
        full_days = said.get("full_days", False)
        if zone:
            region = region or (country and gazetteer.country_name(country))
            return City(name=name, region=region, timezone=zone, full_days=full_days)
        if not (towns := _towns(name, region, country, state)):
            raise ValueError(
                f"no town named {quoted(name)} is known{f' in {region}' if region else ''}. "
                "Check the spelling, or give its timezone in a table of cities"
            )
        town = _likeliest(towns, region, country, state, currency)
        region = region or gazetteer.region_of(town)
        city = City(name=name, region=region, timezone=town.timezone, full_days=full_days)
        self.looked_up.append(city)
        return city


def _towns(name: str, region: str | None, country: str | None, state: str | None) -> Sequence[Town]:
    if state and (towns := gazetteer.towns_named(name, state=state)):
        return towns
    country = country or (gazetteer.country_code(region) if region else None)
    return gazetteer.towns_named(name, country) if country or not state else ()


def _likeliest(
    towns: Sequence[Town],
    region: str | None,
    country: str | None,
    state: str | None,
    currency: str | None,
) -> Town:
    """The largest, unless a namesake in another time zone could as well be meant."""
    largest = towns[0]
    # A region that the gazetteer can't check may be there to say "not the famous one".
    unchecked = region and not (country or state or gazetteer.country_code(region))

    def could_be_meant(town: Town) -> bool:
        pays, largest_pays = (gazetteer.currency_of(t) == currency for t in (town, largest))
        if largest_pays and not pays and not unchecked:
            return False
        # Prices are quoted in US dollars everywhere, so those don't point to a small US town.
        if pays and not largest_pays and currency != "USD":
            return True
        return bool(unchecked) or town.population * FAR_LARGER > largest.population

    rivals = [town for town in towns if town.timezone != largest.timezone and could_be_meant(town)]
    # The name of an island or a resort is often also that of a small town far away.
    foreign = currency not in (None, gazetteer.currency_of(largest))
    if foreign and largest.population < WELL_KNOWN and (unchecked or not (region or country)):
        raise ValueError(
            f"is {quoted(largest.name)} the town in {gazetteer.region_of(largest)}? "
            "Give its country or timezone in a table of cities"
        )
    if rivals:
        options = " or ".join(
            f"{gazetteer.region_of(town)} ({town.timezone})" for town in (largest, *rivals[:2])
        )
        raise ValueError(
            f"{quoted(largest.name)} is ambiguous: it could be in {options}. "
            "Give its country, US state or timezone in a table of cities"
        )
    return largest
