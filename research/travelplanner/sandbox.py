"""The benchmark's database, read straight from its own files."""

import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from wayhold.research.travelplanner.files import BadScoreInput, lines, table
from wayhold.research.travelplanner.plans import name_and_city

Details = TypeVar("Details")


@dataclass(frozen=True)
class Restaurant:
    price: float
    cuisines: str


@dataclass(frozen=True)
class Stay:
    price: float
    sleeps: float
    minimum_nights: float
    room_type: str
    house_rules: str


class Venues(Generic[Details]):
    def __init__(self) -> None:
        self._by_city: dict[str, list[tuple[str, Details]]] = defaultdict(list)

    def add(self, name: str, city: str, details: Details) -> None:
        self._by_city[city].append((name, details))

    def matching(self, entry: str) -> list[Details]:
        """Every venue in the entry's city whose name contains the entry's, in the file's order."""
        wanted, city = name_and_city(entry)
        return [details for name, details in self._by_city.get(city, ()) if wanted in name]


class Sandbox:
    def __init__(self, folder: Path, flight_numbers: Collection[str]) -> None:
        """Keeps only the flights named, as the whole file has millions."""
        if not folder.is_dir():
            raise BadScoreInput(folder, None, "not a folder: name the benchmark's database folder")
        self.states: dict[str, str] = {}
        self.attractions: Venues[None] = Venues()
        self.restaurants: Venues[Restaurant] = Venues()
        self.stays: Venues[Stay] = Venues()
        self.roads: dict[tuple[str, str], float | None] = {}
        """Kilometres, or None where the road can't be used."""
        self.fares: dict[str, float] = {}
        self.flights: set[tuple[str, str, str]] = set()
        self.flight_count = 0

        self._read_cities(folder / "background" / "citySet_with_states.txt")
        self._read_attractions(folder / "attractions" / "attractions.csv")
        self._read_restaurants(folder / "restaurants" / "clean_restaurant_2022.csv")
        self._read_stays(folder / "accommodations" / "clean_accommodations_2022.csv")
        self._read_roads(folder / "googleDistanceMatrix" / "distance.csv")
        self._read_flights(folder / "flights" / "clean_Flights_2022.csv", flight_numbers)

    def _read_cities(self, file: Path) -> None:
        for number, line in enumerate(lines(file), 1):
            city, tab, state = line.strip().partition("\t")
            if tab:
                self.states[city] = state
            elif city:
                raise BadScoreInput(file, number, "expected a city, a tab and a state")

    def _read_attractions(self, file: Path) -> None:
        for _, (name, city) in table(file, "Name", "City", whole_rows=True):
            self.attractions.add(name, city, None)

    def _read_restaurants(self, file: Path) -> None:
        columns = ("Name", "City", "Average Cost", "Cuisines")
        for line, (name, city, price, cuisines) in table(file, *columns, whole_rows=True):
            self.restaurants.add(name, city, Restaurant(_number(file, line, price), cuisines))

    def _read_stays(self, file: Path) -> None:
        columns = ("NAME", "city", "room type", "house_rules")
        figures = ("price", "maximum occupancy", "minimum nights")
        for line, row in table(file, *columns, *figures, whole_rows=True):
            name, city, room_type, house_rules, *rest = row
            price, sleeps, minimum_nights = (_number(file, line, cell) for cell in rest)
            if sleeps < 1:
                raise BadScoreInput(file, line, "maximum occupancy must be at least 1")
            self.stays.add(name, city, Stay(price, sleeps, minimum_nights, room_type, house_rules))

    def _read_roads(self, file: Path) -> None:
        columns = ("origin", "destination", "duration", "distance")
        for line, (start, end, duration, distance) in table(file, *columns, whole_rows=False):
            usable = duration and distance and "day" not in duration
            figure = distance.removesuffix("km").replace(",", "")
            self.roads.setdefault((start, end), _number(file, line, figure) if usable else None)

    def _read_flights(self, file: Path, wanted: Collection[str]) -> None:
        columns = ("Flight Number", "OriginCityName", "DestCityName", "Price")
        for line, (number, start, end, price) in table(file, *columns, whole_rows=True):
            self.flight_count += 1
            if number in wanted:
                self.fares.setdefault(number, _number(file, line, price))
                self.flights.add((number, start, end))


def _number(file: Path, line: int, cell: str) -> float:
    try:
        number = float(cell)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise BadScoreInput(file, line, f"{cell!r} is not a number")
    return number
