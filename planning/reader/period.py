"""The trip's first and last day, from its dates and its length."""

import datetime as dt
from dataclasses import replace
from itertools import pairwise

from dateutil.relativedelta import relativedelta

from wayhold.planning.reader.dates import RANGE, WEEKDAYS, Written
from wayhold.planning.reader.draft import Claim, Draft, corrects
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.places import LEAVES, STARTS, Route
from wayhold.planning.reader.resolve import local_time
from wayhold.planning.reader.tokens import Token, use
from wayhold.planning.reader.wording import listing
from wayhold.trips.request import MAX_NIGHTS, Region

ENDS = (
    "return|returns|returning|back|home|end|ends|ending|conclude|concludes|concluding|finish"
    "|finishes|finishing|until|wrap|wrapping|checkout"
)
SHORT_TRIP = 14
"""`May 30 to the 2nd` runs into June only if that makes a trip this short."""


class Doubt(Exception):
    """Carries the question to ask."""


def read_lengths(draft: Draft, route: Route) -> list[Claim]:
    """Each stated length, as the numbers of nights that it can mean, the usual one first."""
    lengths, stays = [], {}
    several = isinstance(route.destination, Region) or len(route.destination or ()) > 1
    found_all = list(
        find(
            draft.text,
            "n=NUM|a|an|single full|whole|entire|consecutive|fun|filled|straight|calendar*"
            " unit=day|days|night|nights|week|weeks|fortnight long?",
            "unit=weeklong",
            "unit=week long",
        )
    )
    for found in found_all:
        unit, number = found["unit"], found.named.get("n")
        count = whole(number) if number else 1
        if unit.used or (
            number and number.tag != "NUM" and unit.among("day") and not unit.next.among("trip")
        ):
            continue
        city = _city_of(found.first, found.last, route, len(found_all)) if several else None
        if (
            number
            and number.tag != "NUM"
            and unit.among("night")
            and not (city or unit.next.among("in"))
        ):
            continue
        doubt = found.first.before("or|to|-")
        bounded = doubt.among("MORE|LESS") and not doubt.among("over|within")
        if city and bounded:
            continue
        if (
            count is None
            or bounded
            or (doubt.tag == "NUM" and not doubt.used and doubt is not found.first.prev)
        ):
            draft.ask(
                "Exactly how long is {}?", found.first if count is None else doubt, found.last
            )
        elif city and unit.among("day|days"):
            draft.ask(f"How many nights in {city} is {{}}?", found.first, found.last)
        elif city:
            stays[city] = _nights(count, unit)[0]
            draft.wish("city_nights", stays[city], found.first, found.last, key=city)
        else:
            found.use()
            lengths.append(Claim(_nights(count, unit), found.first, found.last))
    if isinstance(route.destination, tuple) and stays.keys() == set(route.destination):
        spans = [wish for wish in draft.wishes if wish.subject == "city_nights"]
        lengths.append(Claim((sum(stays.values()),), spans[0].first, spans[-1].last))
    return lengths


def _nights(count: int, unit: Token) -> tuple[int, ...]:
    if unit.among("night|nights"):
        return (count,)
    if unit.among("day|days"):
        return (count - 1,)
    days = count * (14 if unit.among("fortnight") else 7)
    return days, days - 1


def _city_of(first: Token, last: Token, route: Route, lengths: int) -> str | None:
    """The city of `2 nights in Austin` or `Austin for 2 nights`, unless it is one of a list."""
    after = last.after("in|at|stay|spent")
    if after in route.stops and after is not last.next:
        listed = after.after(",|and|then") in route.stops and not after.next.among("then")
        return None if listed else route.stops[after]
    before = first.before("for|(|:|-")
    if before in route.stops and before is not first.prev:
        listed = before.before(",|and|then|to") in route.stops
        alone = lengths > 1 or isinstance(route.destination, Region) or first.prev.among("(")
        return route.stops[before] if alone and not (listed and not first.prev.among("(")) else None
    return None


def read_period(draft: Draft, route: Route) -> tuple[dt.date, dt.date] | None:
    asked = len(draft.asked)
    lengths = read_lengths(draft, route)
    standing = [
        length
        for length, later in zip(lengths, [*lengths[1:], None], strict=False)
        if not (later and corrects(later, length))
    ]
    today = local_time(draft.names, route.origin, draft.now).date()
    try:
        start, end = _first_and_last(draft)
        if len(draft.asked) > asked:
            return None
        return _settle(draft, start, end, standing, today)
    except Doubt as doubt:
        draft.asked.append(str(doubt))
        return None


def _first_and_last(draft: Draft) -> tuple[Claim | None, Claim | None]:
    """The dates that open and close the trip. Others stay unused, to be reported."""
    context = draft.text.every("MONTH")
    dates = []
    for token in draft.text.every("DATE"):
        written = token.value
        for part in ("month", "year") if written.day and not written.month else ("year",):
            known = [getattr(other.value, part) for other in context if getattr(other.value, part)]
            if known and written.day and getattr(written, part) is None:
                written = replace(written, **{part: known[0]})
        dates.append(Claim(written, token, token))
    for token in context:
        use(token)
    if any(date.value.day for date in dates):
        # `Today` is often just a manner of speaking.
        for date in [d for d in dates if d.value.from_today == 0 and not _is_cued(d.first)]:
            use(date.first)
            dates.remove(date)
    for earlier, later in pairwise(dates):
        if later.first.before("the|on").among("or"):
            use(earlier.first, later.last)
            raise Doubt(f"Which date is it: {draft.quote(earlier.first, later.last)}?")
    starts, ends = _sort_dates(dates)
    for date in (*starts, *ends):
        use(date.first)
    return _last_word(draft, starts, "the departure date"), _last_word(
        draft, ends, "the return date"
    )


def _is_cued(token: Token) -> bool:
    return token.prev.among(f"from|{LEAVES}|{STARTS}") or token.next.among(RANGE)


def _sort_dates(dates: list[Claim]) -> tuple[list[Claim], list[Claim]]:
    starts: list[Claim] = []
    ends: list[Claim] = []
    previous = None
    for date in dates:
        token = date.first
        cues = [t for t in token.behind("DATE|.|;") if t.among(f"{ENDS}|{LEAVES}|{STARTS}|from")]
        linked = previous is not None and token.before(f"{RANGE}|,|the|on|up to") is previous.first
        opens = token.after(f"{RANGE}|the|,").tag == "DATE" and not linked
        ended = (
            bool(cues) and cues[0].among(ENDS) and not (cues[0].next.among("in|at") and not starts)
        )
        if linked and ends and ends[-1] is previous and _is_next_day(previous, date):
            use(ends.pop().first)  # `the 13th, 14th and 15th`
            ends.append(date)
        elif linked and starts and starts[-1] is previous:
            ends.append(date)
        elif opens and (not starts or corrects(date, starts[-1]) or not ended):
            starts.append(date)
        elif ended or (starts and token.prev.among(f"{RANGE}") and not ends):
            ends.append(date)
        elif previous and corrects(date, previous) and not cues:
            (ends if ends and ends[-1] is previous else starts).append(date)
        elif not starts or (
            cues and cues[0].among(f"{LEAVES}|{STARTS}") and (ends or corrects(date, starts[-1]))
        ):
            starts.append(date)
        elif not ends and (cues or token.before("on|the").among("MARK|MODE")):
            ends.append(date)
        previous = date
    return starts, ends


def _is_next_day(earlier: Claim, later: Claim) -> bool:
    return bool(earlier.value.day and later.value.day in (earlier.value.day + 1, 1))


def _last_word(draft: Draft, dates: list[Claim], what: str) -> Claim | None:
    """A later mention may leave out parts of an earlier one, or correct it."""
    for earlier, later in pairwise(dates):
        if later.value.day and earlier.value.day:
            month = later.value.month or earlier.value.month
            year = later.value.year or earlier.value.year
            later.value = replace(later.value, month=month, year=year)
            if (later.value.day, month) == (earlier.value.day, earlier.value.month or month):
                earlier.value = later.value = (
                    replace(later.value, year=earlier.value.year or year)
                    if earlier.value.year in (None, year)
                    else later.value
                )
    asked = len(draft.asked)
    settled = draft.settle(dates, what)
    if len(draft.asked) > asked:
        raise Doubt(draft.asked.pop())
    return settled


def _settle(
    draft: Draft, start: Claim | None, end: Claim | None, lengths: list[Claim], today: dt.date
) -> tuple[dt.date, dt.date]:
    given = [date for date in (start, end) if date]
    if not given:
        raise Doubt("On which dates does the trip start and end?")
    said = listing([draft.quote(date.first) for date in given], "to")
    if len(given) == 1 and not lengths:
        if not given[0].first.word.endswith("weekend"):
            missing = "end" if start else "start"
            raise Doubt(
                f"When does the trip {missing}, or how many nights is it? It gives only {said}."
            )
        lengths = [Claim((1,), given[0].first, given[0].last)]
    readings: list[tuple[dt.date, dt.date]] = []
    doubts = []
    for swap in (False, True) if any(date.value.either_order for date in given) else (False,):
        first, last = (date and _ordered(date.value, swap) for date in (start, end))
        try:
            readings.append(_on_calendar(first, last, lengths, today, said))
        except (ValueError, OverflowError):
            doubts.append(Doubt(f"There is no such date in {said}. What are the dates?"))
        except Doubt as doubt:
            doubts.insert(0, doubt)
    if not readings:
        raise doubts[0]

    def faults(reading: tuple[dt.date, dt.date]) -> tuple[bool, ...]:
        nights = (reading[1] - reading[0]).days
        past = reading[0] < today and not draft.names.vocabulary.historical
        return not 1 <= nights <= MAX_NIGHTS, _contradicted(lengths, nights) is not None, past

    best = min(readings, key=faults)
    if len(set(readings)) > 1 and not any(map(any, map(faults, readings))):
        options = listing(
            f"{first:%B} {first.day} to {last:%B} {last.day}" for first, last in readings
        )
        raise Doubt(f"Does {said} mean {options}? Write the month as a word.")
    nights = (best[1] - best[0]).days
    if nights > 0 and (length := _contradicted(lengths, nights)):
        raise Doubt(
            f"{best[0]} to {best[1]} is {nights + 1} days and {nights} night{'s' * (nights > 1)},"
            f" but the request says {draft.quote(length.first, length.last)}. Which holds?"
        )
    return best


def _contradicted(lengths: list[Claim], nights: int) -> Claim | None:
    return next((length for length in lengths if nights not in length.value), None)


def _ordered(date: Written, swap: bool) -> Written:
    return replace(date, day=date.month, month=date.day) if swap and date.either_order else date


def _on_calendar(
    first: Written | None, last: Written | None, lengths: list[Claim], today: dt.date, said: str
) -> tuple[dt.date, dt.date]:
    if first and last:
        start, end = _both(first, last, today, said)
    else:
        nights = dt.timedelta(min(lengths, key=lambda length: len(length.value)).value[0])
        start = (
            _next(first, today, said) if first else _next(last or Written(), today, said) - nights
        )
        end = start + nights
    for written, date in ((first, start), (last, end)):
        if written and written.weekday not in (None, date.weekday()):
            name = max((name for name, day in WEEKDAYS.items() if day == date.weekday()), key=len)
            raise Doubt(f"{date} is a {name.title()}, but the request says {said}. Which holds?")
    return start, end


def _both(first: Written, last: Written, today: dt.date, said: str) -> tuple[dt.date, dt.date]:
    if first.day and last.day and last.month and not first.month:
        end = _next(last, today, said)
        start = end.replace(day=1) + relativedelta(months=-(first.day > last.day))
        start = start.replace(day=first.day)
        if (end - start).days > SHORT_TRIP and first.day > last.day:
            start = end.replace(day=first.day)
        if start < today and not last.year:
            return start + relativedelta(years=1), end + relativedelta(years=1)
        return start, end
    wraps = bool(first.month and last.month and first.month - last.month > 6)
    if first.day and not first.year and last.year:
        first = replace(first, year=last.year - (wraps and bool(last.month)))
    start = _next(first, today, said)
    if last.day is None:
        after = start + dt.timedelta(last.from_today is None)
        plain = replace(last, lead="") if last.lead != "next week" else last
        return start, _next(
            plain, after if plain.weekday is not None and not plain.lead else today, said
        )
    if last.month is None:
        month = start + relativedelta(months=last.day < start.day, day=1)
        end = month.replace(day=last.day)
        return start, end if (end - start).days <= SHORT_TRIP else start.replace(day=last.day)
    wraps = start.month - last.month > 6
    return start, dt.date(last.year or start.year + wraps, last.month, last.day)


def _next(date: Written, today: dt.date, said: str) -> dt.date:
    """The first day from today on that fits what is written."""
    if date.from_today is not None:
        return today + dt.timedelta(date.from_today)
    if date.day is None:
        weekday = date.weekday or 0
        if date.lead == "next week":
            return today + dt.timedelta(7 - today.weekday() + weekday)
        coming = today + relativedelta(days=date.lead == "next", weekday=weekday)
        if date.lead == "next" and weekday > today.weekday():
            raise Doubt(f"In {said}, is the day {coming} or {coming + dt.timedelta(7)}?")
        return coming
    if date.month is None:
        raise Doubt(f"Which month is {said} in?")
    if date.year:
        return dt.date(date.year, date.month, date.day)
    year = today.year + ((date.month, date.day) < (today.month, today.day))
    return dt.date(year, date.month, date.day)
