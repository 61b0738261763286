"""Clock time on a trip. All times are local, and count minutes from a date's midnight."""

import datetime as dt
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo

from wayhold.trips.offers import Kind, Leg, Mode, Venue
from wayhold.trips.places import City

DAY = 24 * 60
MINUTE = dt.timedelta(minutes=1)


class Slot(StrEnum):
    """A day has at most one item in each slot."""

    TRANSPORT = "transport"
    BREAKFAST = "breakfast"
    MORNING = "morning"
    LUNCH = "lunch"
    AFTERNOON = "afternoon"
    DINNER = "dinner"
    STAY = "stay"


class Sitting(NamedTuple):
    """A visit lies wholly between `opens` and `closes`, and starts at `usual` where it can."""

    kind: Kind
    opens: int
    closes: int
    usual: int


# The windows don't overlap, so visits in different slots never clash.
SITTINGS = {
    Slot.BREAKFAST: Sitting(Kind.MEAL, 6 * 60 + 30, 10 * 60, 8 * 60),
    Slot.MORNING: Sitting(Kind.ATTRACTION, 10 * 60, 12 * 60, 10 * 60),
    Slot.LUNCH: Sitting(Kind.MEAL, 12 * 60, 14 * 60 + 30, 12 * 60 + 30),
    Slot.AFTERNOON: Sitting(Kind.ATTRACTION, 14 * 60 + 30, 18 * 60, 15 * 60 + 30),
    Slot.DINNER: Sitting(Kind.MEAL, 18 * 60, 22 * 60, 19 * 60),
}
MEALS = (Slot.BREAKFAST, Slot.LUNCH, Slot.DINNER)
SIGHTS = (Slot.MORNING, Slot.AFTERNOON)
SHORTEST_VISIT = 60
"""No venue's `minutes` are fewer."""
CHECK_IN, CHECK_OUT = 15 * 60, 11 * 60

LEAD = {Mode.FLIGHT: 90, Mode.TRAIN: 30, Mode.BUS: 30, Mode.CAR: 0, Mode.TAXI: 0}
"""Minutes kept free before a departure, to reach the terminal."""
TRAIL = {Mode.FLIGHT: 30, Mode.TRAIN: 15, Mode.BUS: 15, Mode.CAR: 0, Mode.TAXI: 0}
"""Minutes kept free after an arrival."""
DEPARTURE_STEP = 15
"""A leg with no timetable starts on any quarter of an hour."""


def at(date: dt.date, minute: int) -> dt.datetime:
    return dt.datetime.combine(date, dt.time()) + minute * MINUTE


def minute_of(date: dt.date, moment: dt.datetime) -> int:
    """The inverse of `at`: negative before the date, and 1440 or more after it."""
    return (moment - at(date, 0)) // MINUTE


def departures(leg: Leg, date: dt.date, cities: Mapping[str, City]) -> Sequence[int]:
    """When the leg can leave on that date. An hour that daylight saving skips is left out."""
    if leg.departs is not None:
        return (leg.departs,)
    zone = ZoneInfo(cities[leg.city].timezone)
    quarters = range(0, DAY, DEPARTURE_STEP)
    if zone.utcoffset(at(date, 0)) == zone.utcoffset(at(date, DAY).replace(fold=1)):
        return quarters
    return [
        minute
        for minute in quarters
        if _on_clock(at(date, minute), zone, zone, 0) == at(date, minute)
    ]


def arrival(leg: Leg, date: dt.date, departs: int, cities: Mapping[str, City]) -> int:
    """When the leg arrives, on the destination's clock, counted from the departure date."""
    if leg.arrives is not None:
        return leg.arrives
    here, there = ZoneInfo(cities[leg.city].timezone), ZoneInfo(cities[leg.to].timezone)
    return minute_of(date, _on_clock(at(date, departs), here, there, leg.minutes))


def _on_clock(start: dt.datetime, here: ZoneInfo, there: ZoneInfo, minutes: int) -> dt.datetime:
    instant = start.replace(tzinfo=here).astimezone(dt.UTC) + minutes * MINUTE
    return instant.astimezone(there).replace(tzinfo=None)


def visit_starts(
    venue: Venue, slot: Slot, date: dt.date, free_from: int = 0, free_until: int = DAY
) -> list[tuple[int, int]]:
    """Each stretch, as first and last start, in which a visit fits the slot and opening hours."""
    sitting = SITTINGS[slot]
    first, last = max(sitting.opens, free_from), min(sitting.closes, free_until)
    hours = (
        [(0, DAY)]
        if venue.hours is None
        else [(opens, closes) for day, opens, closes in venue.hours if day == date.weekday()]
    )
    stretches = [(max(first, opens), min(last, closes) - venue.minutes) for opens, closes in hours]
    return sorted((early, late) for early, late in stretches if early <= late)


def visit_start(
    venue: Venue, slot: Slot, date: dt.date, free_from: int = 0, free_until: int = DAY
) -> int | None:
    """The start nearest the slot's usual time, or None where no visit fits."""
    usual = SITTINGS[slot].usual
    stretches = visit_starts(venue, slot, date, free_from, free_until)
    starts = (min(max(usual, early), late) for early, late in stretches)
    return min(starts, key=lambda start: abs(start - usual), default=None)


def span(minutes: int) -> str:
    """`14 h 2 min`."""
    hours, rest = divmod(minutes, 60)
    return " ".join(part for part in (hours and f"{hours} h", rest and f"{rest} min") if part)
