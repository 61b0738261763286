"""Puts dates, as far as they are written, on the calendar."""

import datetime as dt
from dataclasses import replace

from dateutil.relativedelta import relativedelta

from wayhold.planning.reader.dates import Written

SHORT_TRIP = dt.timedelta(14)
"""`May 30 to the 2nd` runs into June only if that makes a trip this short."""
HALF_YEAR = 6
"""`December to January` crosses a year's end. `May to April` is a mistake."""


class Doubt(Exception):
    """Carries the question to ask, where `{}` stands for the dates as written."""


def span(
    first: Written | None, last: Written | None, nights: int, today: dt.date
) -> tuple[dt.date, dt.date]:
    """`nights` counts only where one end is missing. Raises ValueError for an impossible date."""
    if first and last:
        start, end = _both(first, last, today)
    elif first:
        start = _next(first, today)
        end = start + dt.timedelta(nights)
    else:
        end = _next(last or Written(), today)
        start = end - dt.timedelta(nights)
    for written, date in ((first, start), (last, end)):
        if written and written.weekday not in (None, date.weekday()):
            raise Doubt(f"{date} is a {date:%A}, but the request says {{}}. Which holds?")
    return start, end


def _both(first: Written, last: Written, today: dt.date) -> tuple[dt.date, dt.date]:
    if first.day and last.day and last.month and not first.month:  # `the 3rd to the 7th of May`
        end = _next(last, today)
        start = _same_or_adjacent_month(end, first.day, -(first.day > last.day))
        years = relativedelta(years=start < today and not last.year)
        return start + years, end + years
    if first.day and not first.year and last.year:
        wraps = (first.month or 0) - (last.month or 12) > HALF_YEAR
        first = replace(first, year=last.year - wraps)
    start = _next(first, today)
    if last.day is None:
        from_start = last.weekday is not None and last.lead != "next week"
        if from_start:
            return start, _next(replace(last, lead=""), start + dt.timedelta(1))
        return start, _next(last, today)
    if last.month is None:
        return start, _same_or_adjacent_month(start, last.day, last.day < start.day)
    year = last.year or start.year + (start.month - last.month > HALF_YEAR)
    return start, dt.date(year, last.month, last.day)


def _same_or_adjacent_month(known: dt.date, day: int, months: int) -> dt.date:
    date = (known + relativedelta(months=months, day=1)).replace(day=day)
    return date if abs(date - known) <= SHORT_TRIP else known.replace(day=day)


def _next(date: Written, today: dt.date) -> dt.date:
    """The first day from today on that fits what is written."""
    if date.from_today is not None:
        return today + dt.timedelta(date.from_today)
    if date.day is None:
        return _next_weekday(date.weekday or 0, date.lead, today)
    if date.month is None:
        raise Doubt("Which month is {} in?")
    year = date.year or today.year + ((date.month, date.day) < (today.month, today.day))
    return dt.date(year, date.month, date.day)


def _next_weekday(weekday: int, lead: str, today: dt.date) -> dt.date:
    if lead == "next week":
        return today + dt.timedelta(7 - today.weekday() + weekday)
    coming = today + relativedelta(days=lead == "next", weekday=weekday)
    if lead == "next" and weekday > today.weekday():
        # Said on a Monday, `next Friday` is this week's to some people and next week's to others.
        raise Doubt(f"In {{}}, is the day {coming} or {coming + dt.timedelta(7)}?")
    return coming
