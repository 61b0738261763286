"""Dates, clock times, durations and weekdays, as people write them."""

import datetime as dt
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Literal, NamedTuple

from dateutil import parser

from wayhold.inventory.errors import quoted
from wayhold.inventory.tables.sheets import Exact, remembered
from wayhold.trips.clock import DAY

Order = Literal["day first", "month first"]
FIRST_YEAR, LAST_YEAR = 1970, 2200

_WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS: dict[str, tuple[int, ...]] = {
    **{f"{name}s"[:letters]: (day,) for day, name in enumerate(_WEEK) for letters in range(2, 11)},
    **dict.fromkeys(("daily", "everyday", "all"), tuple(range(7))),
    **dict.fromkeys(("weekday", "weekdays"), tuple(range(5))),
    **dict.fromkeys(("weekend", "weekends"), (5, 6)),
    "weds": (2,),
}
DAY_WORD = rf"\b(?:{'|'.join(sorted(_DAYS, key=len, reverse=True))})(?![a-z])"
CLOCK = r"(?:noon|midday|midnight|\d{1,2}(?:[:.h]?[0-5]\d(?::00)?|h)?(?: ?[ap]m?\b)?)"

_NUMERIC_DATE = re.compile(r"(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d\d|\d{4})")
_ISO_DATE = re.compile(r"(\d{4})([-/.]?)(\d\d?)\2(\d\d?)")
_MIDNIGHT = re.compile(r"[ T](0?0:00(:00(\.0+)?)?Z?|12:00(:00)? ?AM)$", re.IGNORECASE)


def plain(text: str) -> str:
    """In lower case, with one way to write a range and `am`."""
    text = re.sub(r"\b([ap])\.m\b\.?|(?<=\d)([ap])\.m\b\.?", r"\1\2m", text.lower())
    text = re.sub(r" ?(?:[-‐-―−~]|\b(?:to|until|till|through|thru)\b) ?", "-", text)
    return re.sub(r"\b(every|all) ?days?\b(?<!all day)|\b7 days( a week)?", "daily", text)


def date_order(text: str) -> Order | None:
    """The order that a cell proves its writer to use."""
    if found := _NUMERIC_DATE.match(text):
        first, second = int(found[1]), int(found[3])
        if (first > 12) != (second > 12):
            return "day first" if first > 12 else "month first"
    return None


def date(text: str, usual_order: Callable[[], Order | None]) -> dt.date:
    """`usual_order` is asked only about such as `01/02/2027`."""
    bare = _MIDNIGHT.sub("", text)
    if found := _NUMERIC_DATE.fullmatch(bare):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        order = "day first" if first == second else date_order(bare) or usual_order()
        # Nobody who writes dates with dots puts the month first.
        if not order and found[2] != "." and min(first, second) <= 12:
            raise ValueError(
                f"{quoted(text)} is ambiguous: the day or the month could come first. "
                "Write dates as year-month-day"
            )
        day, month = (second, first) if order == "month first" else (first, second)
        bare = f"{year + 2000 * (year < 100)}-{month}-{day}"
    if not (known := _date(bare)):
        raise ValueError(f"{quoted(text)} is not a date with a year, such as 2027-05-03")
    if not FIRST_YEAR <= known.year <= LAST_YEAR:
        raise ValueError(f"{quoted(text)} is not in the years {FIRST_YEAR} to {LAST_YEAR}")
    return known


@remembered
def _date(text: str) -> dt.date | None:
    try:
        if (found := _ISO_DATE.fullmatch(text)) and (found[2] or len(text) == 8):
            return dt.date(int(found[1]), int(found[3]), int(found[4]))
        if len(text) > 40 or not re.search(r"[A-Za-z]{3}", text):
            return None
        # dateutil fills whatever is lacking from a default, so two defaults show a gap.
        one, other = (
            parser.parse(text, default=default, ignoretz=True)
            for default in (dt.datetime(2000, 1, 1), dt.datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        return None
    return one.date() if one == other and one.time() == dt.time() else None


@remembered
def clock(text: str) -> int:
    """Minutes after midnight, from `09:30`, `9.30`, `0930`, `9h30`, `9:30 pm`, `9pm` or `noon`."""
    given = plain(text)
    if given in ("noon", "midday", "midnight"):
        return 0 if given == "midnight" else DAY // 2
    found = re.fullmatch(r"(\d{1,2}?)(?:[:.h]?([0-5]\d)(?::00)?|h)?(?: ?([ap])m?)?", given)
    # In a workbook, 0.25 is as likely a time that lost its format.
    if found and not (isinstance(text, Exact) and "." in text):
        hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
        if half and 1 <= hour <= 12:
            return 60 * (hour % 12 + 12 * (half == "p")) + minute
        if not half and 60 * hour + minute <= DAY:
            return 60 * hour + minute
    raise ValueError(f"{quoted(text)} is not a time such as 09:30 or 9:30 pm")


class Moment(NamedTuple):
    minute: int
    date: dt.date | None = None
    days_later: int | None = None


def moment(text: str, usual_order: Callable[[], Order | None]) -> Moment:
    """A local time, alone, after its date, or before such as `+1`."""
    if text.replace(":", "").isdigit():
        return Moment(clock(text))
    if found := re.fullmatch(r"(.+?) ?\(?(?:([+-]\d) ?(?:d|days?)?|next day)\)?", text, re.I):
        return Moment(clock(found[1]), days_later=int(found[2] or 1))
    if found := re.fullmatch(r"(.{6,}?),?[ T](\d\d?:\d\d(?::00)?(?: ?[apm.]+)?)", text, re.I):
        return Moment(clock(found[2]), date=date(found[1], usual_order))
    if re.search(r"\d(Z|[+-]\d\d:?\d\d| ?UTC| ?GMT)$", text):
        raise ValueError(f"{quoted(text)} has a time zone: give the time on the city's own clock")
    return Moment(clock(text))


@remembered
def duration(text: str) -> int:
    """Minutes, from `2:05`, `2h05`, `2 h 5 min`, `125 min` or `1.5 hours`."""
    given = text.lower()
    if found := re.fullmatch(r"(\d{1,3})[:h]([0-5]\d)(?::00)?", given):
        return 60 * int(found[1]) + int(found[2])
    found = re.fullmatch(
        r"(?:pt?)?(?:(\d{1,2}) ?d(?:ays?)?,? ?)?"
        r"(?:(\d{1,3}(?:[.,]\d\d?)?) ?h(?:ours?|rs?)?\.?,? ?)?"
        r"(?:(\d{1,5}) ?m(?:in(?:ute)?s?)?\.?)?",
        given,
    )
    if not found or not any(found.groups()):
        raise ValueError(f"{quoted(text)} is not a duration with its unit, such as 2h05 or 125 min")
    days, hours, minutes = (Decimal(part.replace(",", ".")) for part in found.groups("0"))
    return round(DAY * days + 60 * hours + minutes)


@remembered
def weekdays(text: str) -> tuple[int, ...]:
    """From `Mon-Fri`, `Sat & Sun`, `Fri-Mon`, `weekends` or `daily except Tue`. Monday is 0."""
    halves = re.split(r"\b(?:except|not)\b", plain(text), maxsplit=1)
    days = _days(halves[0], text) if halves[0].strip() else set(range(7))
    if len(halves) == 2:
        days -= _days(halves[1], text)
    if not days:
        raise ValueError(f"{quoted(text)} leaves no day of the week")
    return tuple(sorted(days))


def _days(part: str, text: str) -> set[int]:
    days: set[int] = set()
    for item in re.findall(r"[^\s,;/&+|:]+", part.replace(".", "")):
        ends = [_DAYS.get(name, ()) for name in item.split("-")]
        if len(ends) == 2 and all(len(end) == 1 for end in ends):
            (first,), (last,) = ends
            days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
        elif all(ends):
            days.update(*ends)
        elif item not in ("and", "on", "every", "only"):
            raise ValueError(f"{quoted(text)} is not days such as Mon-Fri, 'Sat, Sun' or daily")
    return days
