"""Streams the flights, of which the whole database has 3.8 million."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from wayhold.inventory.errors import Faults, quoted
from wayhold.inventory.report import OnProgress, Progress
from wayhold.inventory.rows import digest, escaped
from wayhold.inventory.stock import TRAVELPLANNER, Stream
from wayhold.inventory.travelplanner import cells
from wayhold.trips.clock import DAY
from wayhold.trips.offers import Kind, Mode

LINES_TO_A_CHUNK = 2_000
MAX_NUMBER = 40

_HEADINGS = (
    *("Flight Number", "Price", "DepTime", "ArrTime", "ActualElapsedTime", "FlightDate"),
    *("OriginCityName", "DestCityName"),
)
_COLUMNS = (
    *("id", "name", "price", "departs", "arrives", "minutes", "first_day", "last_day"),
    *("city", "to_city", "source", "kind", "mode", "currency", "serves"),
)
_ALIKE = f"{TRAVELPLANNER}\t{Kind.TRANSPORT}\t{Mode.FLIGHT}\tUSD\t1\n"

# Every column but the flight number has few values, so each is checked and converted once.
_remembered = lru_cache(maxsize=2**15)
_elapsed = _remembered(cells.minutes)


@_remembered
def _cents(text: str) -> str:
    return str(cells.dollars(text).minor)


@_remembered
def _clock(text: str) -> int:
    found = re.fullmatch(r"(\d\d?):([0-5]\d)", text)
    if not found or (minute := 60 * int(found[1]) + int(found[2])) > DAY:
        raise ValueError(f"{quoted(text)} is not a time from 00:00 to 24:00")
    return minute


@_remembered
def _day(text: str) -> tuple[str, str]:
    """The date's part of an id, and its two fields."""
    try:
        date = dt.date.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{quoted(text)} is not a date such as 2022-03-28") from None
    return f"{date:%y%m%d}", f"{date}\t{date}"


def landing(departs: int, clock: int, elapsed: int) -> int:
    """The arrival, counted from the departure date's midnight.

    It is on the day that leaves the two airports' clocks under 12 hours apart. The flights are
    domestic, so that is surer than the time zones of cities that the benchmark puts abroad.
    """
    return clock + DAY * ((departs + elapsed - clock + DAY // 2) // DAY)


def flights(path: Path, cities: Mapping[str, str], progress: OnProgress) -> Stream:
    """`cities` gives the catalogue's spelling of each of the benchmark's."""
    size = path.stat().st_size

    def on_bytes(done: int) -> None:
        progress(Progress(stage=f"reading {path.name}", done=done, total=size))

    @lru_cache(maxsize=2**17)
    def route(origin: str, destination: str) -> tuple[str, str] | None:
        if origin not in cities or destination not in cities:
            return None
        fields = f"{escaped(cities[origin])}\t{escaped(cities[destination])}\t{_ALIKE}"
        return digest(origin, destination)[:5], fields

    def chunks(skipped: Counter[str]) -> Iterator[bytes]:
        faults = Faults()
        lines: list[str] = []
        for line, row, whole in cells.rows(path, _HEADINGS, faults, on_bytes):
            number, price, leaves, lands, takes, date, origin, destination = row
            if not whole:
                skipped["flights: have an empty cell"] += 1
                continue
            if not (way := route(origin, destination)):
                skipped["flights: city not in the list of cities"] += 1
                continue
            try:
                cents, departs, elapsed = _cents(price), _clock(leaves), _elapsed(takes)
                arrives, (tag, days) = landing(departs, _clock(lands), elapsed), _day(date)
                if elapsed > 2 * DAY:
                    raise ValueError(f"{quoted(takes)} is longer than two days")
                if len(number) > MAX_NUMBER:
                    raise ValueError(f"{quoted(number)} is too long for a flight number")
            except ValueError as cause:
                faults.add(f"{path.name}, line {line}", cause)
                continue
            if not elapsed or origin == destination:
                skipped["flights: go nowhere"] += 1
                continue
            if not number.isalnum():
                number = escaped(number)
            lines.append(
                f"{number}-{tag}{way[0]}\t{number}\t{cents}\t{departs}\t{arrives}\t{elapsed}"
                f"\t{days}\t{way[1]}"
            )
            if len(lines) == LINES_TO_A_CHUNK:
                yield "".join(lines).encode()
                lines.clear()
        faults.refuse_any()
        yield "".join(lines).encode()
        on_bytes(size)

    return Stream(_COLUMNS, chunks)
