"""Reads the benchmark's `database` folder."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from wayhold.inventory import gazetteer
from wayhold.inventory.csvfile import records
from wayhold.inventory.errors import BadInventory, Faults, namesake, quoted
from wayhold.inventory.report import OnProgress, Progress
from wayhold.inventory.rows import AnyOffer, digest, to_line, venue_of
from wayhold.inventory.stock import TRAVELPLANNER, Stock
from wayhold.inventory.travelplanner import cells
from wayhold.inventory.travelplanner.flights import flights
from wayhold.trips.money import Money
from wayhold.trips.offers import Attraction, HouseRule, Leg, Mode, Restaurant, Room, Stay
from wayhold.trips.places import City, fold

CITIES = "background/citySet_with_states.txt"
STAYS = "accommodations/clean_accommodations_2022.csv"
RESTAURANTS = "restaurants/clean_restaurant_2022.csv"
ATTRACTIONS = "attractions/attractions.csv"
ROADS = "googleDistanceMatrix/distance.csv"
FLIGHTS = "flights/clean_Flights_2022.csv"

_ROOMS = {"Entire home/apt": Room.ENTIRE, "Private room": Room.PRIVATE, "Shared room": Room.SHARED}


def find_database(path: Path) -> Path | None:
    for folder in (path, path / "database"):
        if any((folder / file).is_file() for file in (CITIES, STAYS, ROADS, FLIGHTS)):
            return folder
    return None


def read_database(folder: Path, known: Mapping[str, City], progress: OnProgress) -> Stock:
    files = (CITIES, STAYS, RESTAURANTS, ATTRACTIONS, ROADS, FLIGHTS)
    if lacking := [file for file in files if not (folder / file).is_file()]:
        raise BadInventory(f"{folder}: this TravelPlanner database lacks {', '.join(lacking)}")
    return _Database(folder, progress).read(known)


def _stay(
    terms: dict[str, Any], price: str, room: str, nights: str, rating: str, rules: str, sleeps: str
) -> Stay:
    if room not in _ROOMS:
        raise ValueError(f"the room type {quoted(room)} is none of {', '.join(_ROOMS)}")
    return Stay(
        **terms,
        price=cells.dollars(price),
        room=_ROOMS[room],
        min_nights=max(1, int(cells.number(nights, "minimum nights"))),
        rating=cells.number(rating, "the rating", most=5),
        forbids=tuple(rule for rule in HouseRule if f"No {rule}" in rules),
        serves=int(cells.number(sleeps, "maximum occupancy", least=1)),
    )


def _restaurant(terms: dict[str, Any], price: str, cuisines: str, rating: str) -> Restaurant:
    return Restaurant(
        **terms,
        venue=venue_of(terms["name"], terms["city"]),
        price=cells.dollars(price),
        cuisines=tuple(filter(None, map(str.strip, cuisines.split(",")))),
        rating=cells.number(rating, "the rating", most=5),
    )


def _attraction(terms: dict[str, Any]) -> Attraction:
    return Attraction(
        **terms, venue=venue_of(terms["name"], terms["city"]), price=cells.dollars("0")
    )


class _Database:
    def __init__(self, folder: Path, progress: OnProgress) -> None:
        self._folder, self._progress = folder, progress
        self._stock, self._faults = Stock(TRAVELPLANNER), Faults()
        self._spelling: dict[str, str] = {}

    def read(self, known: Mapping[str, City]) -> Stock:
        self._cities(known)
        self._faults.refuse_any()
        stay = ("price", "room type", "minimum nights", "review rate number", "house_rules")
        self._places("stays", STAYS, ("NAME", "city", *stay, "maximum occupancy"), _stay)
        meal = ("Average Cost", "Cuisines", "Aggregate Rating")
        self._places("restaurants", RESTAURANTS, ("Name", "City", *meal), _restaurant)
        self._places("attractions", ATTRACTIONS, ("Name", "City"), _attraction)
        self._roads()
        self._faults.refuse_any()
        self._stock.stream = flights(self._folder / FLIGHTS, self._spelling, self._progress)
        return self._stock

    def _rows(
        self, file: str, columns: Sequence[str]
    ) -> Iterator[tuple[str, tuple[str, ...], bool]]:
        path = self._folder / file
        self._progress(Progress(stage=f"reading {path.name}"))
        for line, row, whole in cells.rows(path, columns, self._faults):
            yield f"{path.name}, line {line}", row, whole

    def _cities(self, known: Mapping[str, City]) -> None:
        sights = defaultdict(list)
        for where, (name, *point), whole in self._rows(
            ATTRACTIONS, ("City", "Latitude", "Longitude")
        ):
            with self._faults.at(where):
                if whole:
                    sights[name].append(_point(*point))
        self._progress(Progress(stage="finding time zones"))
        listed = set()
        by_sights = []
        for line, row in records(self._folder / CITIES, "\t"):
            with self._faults.at(f"{Path(CITIES).name}, line {line}"):
                if not row:
                    continue
                if len(row) != 2 or not all(row) or fold(row[0]) in listed:
                    raise ValueError("each line needs a city of its own, a tab and a state")
                name, state = row
                listed.add(fold(name))
                # An earlier import's word stands, which is also how to correct a time zone.
                if city := known.get(fold(name)):
                    moved = city.region not in (None, state)
                    if moved and _zone_in_state(name, state) not in (None, city.timezone):
                        raise namesake(city)
                elif zone := _zone_in_state(name, state):
                    city = City(name=name, timezone=zone)
                else:
                    city = City(name=name, timezone=_zone_of_sights(name, state, sights[name]))
                    by_sights.append(f"{name} ({city.timezone})")
                self._spelling[name] = city.name
                declared = {"region": city.region or state, "full_days": True}
                self._stock.cities.append(city.model_copy(update=declared))
        if by_sights:
            self._stock.notes.append(
                "These cities were not found in a US state of the name given, and take the time "
                f"zone of their attractions: {', '.join(sorted(by_sights))}."
            )

    def _places(
        self, what: str, file: str, columns: Sequence[str], build: Callable[..., AnyOffer]
    ) -> None:
        earlier: defaultdict[str, list[str]] = defaultdict(list)
        for where, (name, city, *rest), whole in self._rows(file, columns):
            if not whole:
                self._stock.skipped[f"{what}: have an empty cell"] += 1
                continue
            # The benchmark finds a place as the first in its city whose name contains the text.
            shadowed = any(name in other for other in earlier[city])
            earlier[city].append(name)
            if shadowed:
                self._stock.skipped[f"{what}: name is part of an earlier one"] += 1
            elif city not in self._spelling:
                self._stock.skipped[f"{what}: city not in the list of cities"] += 1
            else:
                terms = {"id": digest(TRAVELPLANNER, what, city, name), "source": TRAVELPLANNER}
                terms |= {"name": name, "city": self._spelling[city]}
                with self._faults.at(where):
                    self._stock.lines.append(to_line(build(terms, *rest)))

    def _roads(self) -> None:
        seen = set()
        columns = ("origin", "destination", "duration", "distance")
        for where, (origin, to, duration, distance), _ in self._rows(ROADS, columns):
            if (origin, to) in seen:
                self._stock.skipped["roads: repeat an earlier row"] += 1
            elif duration in cells.EMPTY or distance in cells.EMPTY:
                self._stock.skipped["roads: have an empty cell"] += 1
            elif "day" in duration:
                self._stock.skipped["roads: take a day or more"] += 1
            elif origin not in self._spelling or to not in self._spelling:
                self._stock.skipped["roads: city not in the list of cities"] += 1
            else:
                with self._faults.at(where):
                    self._road(origin, to, cells.minutes(duration), distance)
            seen.add((origin, to))

    def _road(self, origin: str, to: str, minutes: int, distance: str) -> None:
        if not minutes or origin == to:
            self._stock.skipped["roads: go nowhere"] += 1
            return
        # In floating point, as the benchmark has it, so that every fare rounds the same way.
        km = float(cells.number(distance.removesuffix(" km").replace(",", ""), "the distance"))
        for mode, name, serves, dollars in (
            (Mode.CAR, "Self-driving", 5, int(km * 0.05)),
            (Mode.TAXI, "Taxi", 4, int(km)),
        ):
            leg = Leg(
                id=digest(TRAVELPLANNER, mode, origin, to),
                source=TRAVELPLANNER,
                name=name,
                mode=mode,
                city=self._spelling[origin],
                to=self._spelling[to],
                price=Money(minor=100 * dollars, currency="USD"),
                serves=serves,
                minutes=minutes,
                km=int(km),
            )
            self._stock.lines.append(to_line(leg))


def _point(latitude: str, longitude: str) -> tuple[float, float]:
    with suppress(ValueError):
        if abs(float(latitude)) <= 90 and abs(float(longitude)) <= 180:
            return float(latitude), float(longitude)
    raise ValueError(f"{quoted(latitude)} and {quoted(longitude)} are not a latitude and longitude")


def _zone_in_state(name: str, state: str) -> str | None:
    code = gazetteer.state_code(state)
    towns = gazetteer.towns_named(name, state=code) if code else ()
    return towns[0].timezone if towns else None


def _zone_of_sights(name: str, state: str, sights: Sequence[tuple[float, float]]) -> str:
    if sights and (zone := gazetteer.zone_at(*map(statistics.median, zip(*sights, strict=True)))):
        return zone
    raise ValueError(
        f"the time zone of {quoted(name)} in {quoted(state)} is not known. "
        "First import a cities.csv with its name and timezone"
    )
