"""Finds dates as they are written. `period` puts them on the calendar."""

import re
from dataclasses import dataclass, replace

from dateutil.parser import parserinfo

from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.patterns import find, match_at
from wayhold.planning.reader.people import UNITS
from wayhold.planning.reader.tokens import Text, Token

MONTHS = {name.lower(): n for n, names in enumerate(parserinfo.MONTHS, 1) for name in names}
WEEKDAYS = {name.lower(): n for n, names in enumerate(parserinfo.WEEKDAYS) for name in names}
WEEKDAYS |= {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
MONTH, WEEKDAY = "|".join(MONTHS), "|".join(WEEKDAYS)
RANGE = "to|-|through|until|and"
FEASTS = {
    "christmas eve": (12, 24),
    "christmas day?": (12, 25),
    "new year|years 's? eve": (12, 31),
    "new year|years 's? day": (1, 1),
    "valentine|valentines 's? day": (2, 14),
    "halloween": (10, 31),
}
YEARS_AHEAD = 20


@dataclass(frozen=True)
class Written:
    """A date with the parts that the text gives."""

    day: int | None = None
    month: int | None = None
    year: int | None = None
    weekday: int | None = None
    either_order: bool = False
    """In digits, so that the day may come first."""
    from_today: int | None = None
    lead: str = ""
    """`this` or `next`, before a weekday."""


def tag_dates(draft: Draft) -> None:
    text = draft.text
    for token in text.every("NUMERIC"):
        if not token.next.among("star|stars|rating|rated") and token.word != "24/7":
            text.merge(token, token, "DATE", _from_digits(token.word))
    _tag_months(text)
    for pattern, (month, day) in FEASTS.items():
        for found in find(text, pattern):
            if found.first.prev.among(f"on|from|{RANGE}|leaving|back") or found.last.next.among(
                RANGE
            ):
                text.merge(found.first, found.last, "DATE", Written(day, month))
    _tag_bare_days(text)
    _tag_years(draft)
    _tag_relative(text)


def _from_digits(written: str) -> Written:
    first, second, *rest = parts = re.split(r"[-/.]", written)
    if len(first) == 4:
        return Written(*map(int, reversed(parts)))  # type: ignore[arg-type]
    year = int(rest[0]) + 2000 * (len(rest[0]) == 2) if rest else None
    return Written(int(second), int(first), year, either_order=True)


def _is_day(token: Token) -> bool:
    if token.used or not token.among("NUM|ORD") or token.value != int(token.value):
        return False
    counts = token.tag == "NUM" and token.next.among(f"{UNITS}|{CITY_WORDS}")
    of_us = token.next.among("of") and token.next.next.among("us|them|my|our")
    return bool(token.value < 100) and not (counts and not token.next.opens_line) and not of_us


CITY_WORDS = "different|distinct|separate|unique|full"


def _tag_months(text: Text) -> None:
    for token in text.every(MONTH):
        month, after, before = MONTHS[token.word], token.after("the"), token.before("of|day")
        leads = _is_day(before) and not before.prev.among("for|of|are")
        leads |= _is_day(before) and (before.tag == "ORD" or not _is_day(after))
        if token.among("may") and token.next.among("be|have|want|need|not|also"):
            continue
        if _is_day(after) and not after.opens_line and not (leads and token.prev.among("of")):
            text.merge(token, after, "DATE", Written(int(after.value), month))
        elif leads:
            text.merge(before, token, "DATE", Written(int(before.value), month))
        elif not token.among("may|mar") or token.capital or token.prev.among("in|of"):
            text.merge(token, token, "MONTH", Written(month=month))


def _tag_bare_days(text: Text) -> None:
    """The 7 of `May 3-7`, the 3 of `3 to 7 May`, and `the 9th`."""
    for token in text.every("DATE"):
        day = token
        while (later := day.after(f"{RANGE}|,|the|or|{WEEKDAY}")) is not day.next and _is_day(
            later
        ):
            listed = later.value == (day.value.day or 0) + 1 and later.next.among(",|and")
            plain = day.next.among(",") and not day.next.next.among(RANGE)
            if (plain and later.tag == "NUM" and not listed) or (
                day is not token and later.tag == "NUM" and later.value != day.value.day + 1
            ):
                break
            day = text.merge(later, later, "DATE", Written(int(later.value)))
        day = token
        while (earlier := day.before(f"{RANGE}|,|the|or|{WEEKDAY}")) is not day.prev and _is_day(
            earlier
        ):
            day_first = token.word[0].isdigit() or earlier.tag == "ORD"
            if not day_first or token.value.either_order or earlier.prev.among("for|of"):
                break
            if earlier.tag == "NUM" and day.prev.among(",") and earlier.value != day.value.day - 1:
                break
            day = text.merge(earlier, earlier, "DATE", Written(int(earlier.value)))
    for token in text.every("ORD"):
        in_digits = token.word[0].isdigit() and token.prev.among(f"the|on|from|{RANGE}|{WEEKDAY}")
        in_words = token.prev.among("the") and token.prev.prev.among(f"on|from|{RANGE}")
        dated = token.next.among(f"MARK|EDGE|{RANGE}|for|with|at|by|NUM|before|after|TIME")
        if (in_digits and not token.next.among("UNKNOWN|day|night|time|anniversary|birthday")) or (
            in_words and dated
        ):
            text.merge(token, token, "DATE", Written(token.value))
    for found in find(text, "MONTH ,? from|between a=NUM to|-|through|and|until b=NUM"):
        for token in (found["a"], found["b"]):
            text.merge(token, token, "DATE", Written(int(token.value)))


def _tag_years(draft: Draft) -> None:
    text, this_year = draft.text, draft.now.year
    for found in find(text, "date=DATE|MONTH ,|of|in|(? the? year? n=NUM", "in|year n=NUM"):
        number = found["n"]
        spends = number.next.among("budget|total|each|per|LESS|pp") and not any(
            token.among("NUM|MONEY") for token in list(number.ahead())[:5]
        )
        if not (
            re.fullmatch(r"\d{4}", number.word) and 1970 <= number.value <= this_year + YEARS_AHEAD
        ):
            continue
        if spends and number.value % 50 == 0:
            continue
        if date := found.named.get("date"):
            if date.value.year is None:
                text.merge(date, number, date.tag, replace(date.value, year=int(number.value)))
        else:
            text.merge(number, number, "MONTH", Written(year=int(number.value)))
    for found in find(text, "date=DATE|MONTH ,|of? lead=this|next year"):
        date, year = found["date"], this_year + found["lead"].among("next")
        text.merge(date, found.last, date.tag, replace(date.value, year=year))
    for found in find(text, "date=DATE ' n=NUM"):
        year = 2000 + int(found["n"].value)
        text.merge(found.first, found.last, "DATE", replace(found.first.value, year=year))


def _tag_relative(text: Text) -> None:
    for found in find(text, f"day={WEEKDAY} ,|(? the? date=DATE", f"date=DATE ( day={WEEKDAY} )"):
        dated = replace(found["date"].value, weekday=WEEKDAYS[found["day"].word])
        text.merge(found.first, found.last, "DATE", dated)
    for found in find(text, f"lead=this|next|coming|following? coming? day={WEEKDAY}|weekend"):
        day, lead = found["day"], found.named.get("lead")
        cued = lead or day.prev.among(f"on|from|{RANGE}|back|leaving") or day.next.among(RANGE)
        if (
            day.tag == "DATE"
            or (len(day.word) < 6 and not cued)
            or (day.among("weekend") and not lead)
        ):
            continue
        later = match_at(day.next, "of? next week")
        word = "next week" if later else lead.word if lead else ""
        written = Written(weekday=WEEKDAYS.get(day.word, 5), lead=word)
        text.merge(found.first, later.last if later else day, "DATE", written)
    for pattern, days in (
        ("the? day after tomorrow", 2),
        ("tomorrow|tmrw", 1),
        ("today|tonight", 0),
        ("yesterday", -1),
    ):
        for found in find(text, pattern):
            if found.last.tag != "DATE":
                text.merge(found.first, found.last, "DATE", Written(from_today=days))
    for found in find(
        text,
        "n=NUM|a unit=day|days|week|weeks from now",
        "leave|leaving|starting|start|departing|depart in n=NUM|a unit=day|days|week|weeks",
    ):
        days = int(found["n"].value or 1) * (7 if found["unit"].among("week|weeks") else 1)
        first = found["n"] if found.last.among("now") else found["n"].prev
        text.merge(first, found.last, "DATE", Written(from_today=min(days, 10**4)))
