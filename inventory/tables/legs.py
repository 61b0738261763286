"""What a row of transport says about its mode and its times."""

import datetime as dt
from typing import Any
from zoneinfo import ZoneInfo

from wayhold.inventory.errors import quoted
from wayhold.inventory.tables import times
from wayhold.inventory.tables.headings import MODES, squeezed
from wayhold.inventory.tables.table import Row
from wayhold.trips import clock
from wayhold.trips.clock import DAY
from wayhold.trips.offers import ROAD_MODES, Leg, Mode
from wayhold.trips.places import City

LONGEST = 7 * DAY
LONGEST_UNMARKED = 20 * 60
"""An arrival "before" the departure that makes a longer journey than this is likelier a slip."""
_SEATS = {Mode.CAR: 5, Mode.TAXI: 4}
# For a leg with no dates. It is fixed, so that importing again in summer changes nothing.
_SOME_DAY = dt.date(2027, 1, 15)


def _mode(text: str) -> Mode:
    if squeezed(text) not in MODES:
        raise ValueError(f"{quoted(text)} is none of {', '.join(Mode)}")
    return MODES[squeezed(text)]


def read_leg(row: Row, terms: dict[str, Any], here: City, there: City) -> Leg:
    if here == there:
        raise ValueError(f"from and to are both {here.name}")
    if not (mode := row.read("mode", _mode) or row.table.mode):
        raise ValueError(f"mode: give one of {', '.join(Mode)}")
    if (seats := row.whole("seats", 0, 10**9)) is not None:
        if mode in ROAD_MODES or terms["capacity"] is not None:
            raise ValueError(
                "seats: write capacity for how many are on sale, and serves for a vehicle's size"
            )
        terms = terms | {"capacity": seats}
    departs, arrives = row.moment("departs"), row.moment("arrives")
    if departs and departs.days_later:
        raise ValueError("departs: a leg's date is the one on which it departs")
    if departs and departs.date:
        if {terms["first_day"], terms["last_day"]} - {None, departs.date}:
            raise ValueError("departs: its date is not the row's date")
        terms = terms | {"first_day": departs.date, "last_day": departs.date}
    minutes = _duration(row)
    if arrives and not departs:
        raise ValueError("departs: is empty, although there is an arrival")
    if not arrives and minutes is None:
        raise ValueError("give a duration, or departs and arrives")
    leg = Leg(
        **terms,
        name=row.text("name") or ("Own car" if mode is Mode.CAR else mode.capitalize()),
        mode=mode,
        to=there.name,
        serves=row.whole("serves", 1, 1000) or _SEATS.get(mode, 1),
        departs=departs.minute if departs else None,
        minutes=minutes or 1,
        km=_km(row),
    )
    return _with_arrival(leg, arrives, minutes, here, there) if arrives else leg


def _duration(row: Row) -> int | None:
    given = {row.read("duration", times.duration), row.whole("minutes", 1, LONGEST, ["min"])}
    lengths = [minutes for minutes in given if minutes is not None]
    if len(lengths) > 1:
        raise ValueError("duration and minutes disagree")
    if lengths and not 0 < lengths[0] <= LONGEST:
        raise ValueError(f"duration: must be from a minute to {LONGEST // DAY} days")
    return lengths[0] if lengths else None


def _km(row: Row) -> int | None:
    km = row.read("km", lambda text: float(row.number("km", text, ["km"])))
    miles = row.read("miles", lambda text: float(row.number("miles", text, ["mi", "miles"])))
    if km is None and miles is not None:
        km = miles * 1.609344
    if km is not None and km > 40_000:
        raise ValueError(f"km: {km:,.0f} is once round the Earth or more")
    return None if km is None else round(km)


def _with_arrival(
    leg: Leg, arrives: times.Moment, minutes: int | None, here: City, there: City
) -> Leg:
    """Works out the day of the published arrival, and how long the leg takes."""
    assert leg.departs is not None
    date = leg.first_day or _SOME_DAY
    leaves = clock.at(date, leg.departs).replace(tzinfo=ZoneInfo(here.timezone))

    def takes(days: int) -> int:
        lands = clock.at(date, days * DAY + arrives.minute).replace(tzinfo=ZoneInfo(there.timezone))
        return (lands.astimezone(dt.UTC) - leaves.astimezone(dt.UTC)) // clock.MINUTE

    if arrives.date:
        if not leg.first_day or leg.first_day != leg.last_day:
            raise ValueError("arrives: has a date, although the departure has none")
        days = (arrives.date - date).days
    elif arrives.days_later is not None:
        days = arrives.days_later
    elif minutes:
        days = min(range(-2, 9), key=lambda days: abs(takes(days) - minutes))
    else:
        days = next(days for days in range(-2, 9) if takes(days) > 0)
        if days and takes(days) > LONGEST_UNMARKED:
            raise ValueError(
                f"arrives: makes a journey of {clock.span(takes(days))}. "
                f"If that is right, write {days:+} after the time"
            )
    if not 0 < takes(days) <= LONGEST:
        raise ValueError(f"arrives: must be after the departure, by at most {LONGEST // DAY} days")
    # Summer time moves two cities' clocks apart by up to two hours over a year.
    leeway = 0 if leg.first_day and leg.first_day == leg.last_day else 120
    if minutes and abs(takes(days) - minutes) > leeway + 5:
        raise ValueError(
            f"duration: is {clock.span(minutes)}, but the times make {clock.span(takes(days))} "
            f"from {here.timezone} to {there.timezone}. Give each time on its city's clock"
        )
    return leg.model_copy(
        update={"arrives": days * DAY + arrives.minute, "minutes": minutes or takes(days)}
    )
