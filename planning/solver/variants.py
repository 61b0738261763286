"""Changes to the trip itself: its cities, dates and party. Each kind comes smallest first."""

import datetime as dt
from collections.abc import Iterator
from itertools import chain, combinations
from typing import Any, NamedTuple

from pydantic import ValidationError

from wayhold.planning.listing import listing
from wayhold.trips import clock
from wayhold.trips.notepad import Notepad
from wayhold.trips.request import Region, Request

MARGIN_DAYS = 3
"""How far other dates are looked for. An explanation's notepad must reach that far either side."""


class Variant(NamedTuple):
    advice: str
    request: Request


def day(date: dt.date) -> str:
    return f"{date:%B} {date.day}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def _variant(request: Request, advice: str, **changes: Any) -> Iterator[Variant]:
    try:
        changed = Request.model_validate({**dict(request), **changes})
    except ValidationError:
        return
    yield Variant(advice, changed)


def fewer_cities(request: Request) -> Iterator[Variant]:
    where = request.destination
    for count in range(request.city_count - 1, 0, -1):
        if isinstance(where, Region):
            advice = f"visit {counted(count, 'city', 'cities')} instead of {where.cities}"
            smaller = Region(region=where.region, cities=count)
            yield from _variant(request, advice, destination=smaller)
            continue
        for gone in combinations(where, len(where) - count):
            yield from _variant(
                request,
                f"skip {listing(gone, 'and')}",
                destination=tuple(city for city in where if city not in gone),
                city_order=tuple(city for city in request.city_order if city not in gone),
                include=tuple(place for place in request.include if place not in gone),
                city_nights={
                    city: nights for city, nights in request.city_nights.items() if city not in gone
                },
            )


def other_dates(request: Request, earliest: dt.date | None) -> Iterator[Variant]:
    """The same number of nights, earlier or later."""
    for step in _steps():
        start, end = request.start + step, request.end + step
        if earliest is None or start >= earliest:
            yield from _variant(
                request, f"go from {day(start)} to {day(end)}", start=start, end=end
            )


def other_length(
    request: Request, earliest: dt.date | None, *, moves_start: bool
) -> Iterator[Variant]:
    for step in _steps():
        start, end = request.start + step, request.end - step
        nights = counted(request.nights - step.days, "night")
        if earliest is None or request.start >= earliest:
            yield from _variant(request, f"come home on {day(end)} ({nights})", end=end)
        if moves_start and (earliest is None or start >= earliest):
            yield from _variant(request, f"set out on {day(start)} ({nights})", start=start)


def smaller_party(request: Request) -> Iterator[Variant]:
    for party in range(request.travellers - 1, 0, -1):
        yield from _variant(request, f"go as a party of {party}", travellers=party)


def _steps() -> list[dt.timedelta]:
    return [dt.timedelta(days * sign) for days in range(1, MARGIN_DAYS + 1) for sign in (1, -1)]


def clock_matters(request: Request, notepad: Notepad) -> bool:
    first = clock.at(request.start, 0)
    return any(notepad.present.time_in(city) > first for city in notepad.cities)


def dates_matter(request: Request, notepad: Notepad) -> bool:
    venues = (*notepad.restaurants, *notepad.attractions)
    return (
        bool(notepad.taken or notepad.closed)
        or clock_matters(request, notepad)
        or any(venue.hours for venue in venues)
        or any(
            offer.first_day or offer.last_day or offer.weekdays
            for offer in chain(notepad.legs, notepad.stays, venues)
        )
    )
