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
BETWEEN_DAYS = f"{RANGE}|,|the|or|{WEEKDAY}"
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
    first, second, *rest = re.split(r"[-/.]", written)
    if len(first) == 4:
        return Written(int(rest[0]), int(second), int(first))
    year = int(rest[0]) + 2000 * (len(rest[0]) == 2) if rest else None
    return Written(int(second), int(first), year, either_order=True)


def _is_day(token: Token) -> bool:
    if token.used or not token.among("NUM|ORD") or token.value != int(token.value):
        return False
    counts = token.tag == "NUM" and token.next.among(
        f"{UNITS}|different|distinct|separate|unique|full"
    )
    of_us = token.next.among("of") and token.next.next.among("us|them|my|our")
    return bool(token.value < 100) and not (counts and not token.next.opens_line) and not of_us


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
    for date in text.every("DATE"):
        day = date
        while _goes_on(day, later := day.after(BETWEEN_DAYS), in_list=day is not date):
            day = _as_day(text, later)
        day = date
        while _leads_in(earlier := day.before(BETWEEN_DAYS), day, date):
            day = _as_day(text, earlier)
    for token in text.every("ORD"):
        cue = f"on|from|{RANGE}"
        if token.word[0].isdigit():
            dated = token.prev.among(f"the|{cue}|{WEEKDAY}")
            dated &= not token.next.among("UNKNOWN|day|night|time|anniversary|birthday")
        else:
            dated = token.prev.among("the") and token.prev.prev.among(cue)
            dated &= token.next.among(f"MARK|EDGE|{RANGE}|for|with|at|by|NUM|before|after|TIME")
        if dated:
            _as_day(text, token)
    for found in find(text, f"MONTH ,? from|between start=NUM {RANGE} end=NUM"):
        for token in found.named.values():
            _as_day(text, token)


def _as_day(text: Text, number: Token) -> Token:
    return text.merge(number, number, "DATE", Written(int(number.value)))


def _goes_on(day: Token, later: Token, in_list: bool) -> bool:
    """After a comma, or after a range, a number is a day only as the next one of a list."""
    if later is day.next or not _is_day(later):
        return False
    if later.tag == "ORD" and later.word[0].isdigit():
        return True
    is_next = bool(later.value == (day.value.day or 0) + 1)
    if day.next.among(",") and not day.next.next.among(RANGE):
        return is_next and later.next.among(",|and")
    return is_next or not in_list or later.tag == "ORD"


def _leads_in(earlier: Token, day: Token, date: Token) -> bool:
    if earlier is day.prev or not _is_day(earlier) or earlier.prev.among("for|of"):
        return False
    if earlier.tag == "ORD":
        return True
    day_first = date.word[0].isdigit() and not date.value.either_order
    return day_first and (not day.prev.among(",") or earlier.value + 1 == day.value.day)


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
