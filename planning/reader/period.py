"""The trip's first and last day, from its dates and its length."""

import datetime as dt
from dataclasses import replace
from itertools import pairwise

from wayhold.planning.listing import listing
from wayhold.planning.reader.almanac import Doubt, span
from wayhold.planning.reader.dates import RANGE, Written
from wayhold.planning.reader.draft import Claim, Draft, corrects
from wayhold.planning.reader.lengths import read_lengths
from wayhold.planning.reader.places import LEAVES, RETURNS, STARTS
from wayhold.planning.reader.resolve import local_time
from wayhold.planning.reader.route import Route
from wayhold.planning.reader.tokens import Token, use
from wayhold.trips.request import MAX_NIGHTS

OPENS = f"{LEAVES}|{STARTS}"
CLOSES = (
    f"{RETURNS}|end|ends|ending|conclude|concludes|concluding|finish|finishes|finishing|until"
    "|wrap|wraps|wrapping|culminate|culminates|culminating|terminate|terminates|checkout"
)
Period = tuple[dt.date, dt.date]


def read_period(draft: Draft, route: Route) -> Period | None:
    asked = len(draft.asked)
    lengths = read_lengths(draft, route)
    starts, ends = sort_dates(dates_in(draft))
    start = last_word(draft, starts, "the departure date")
    end = last_word(draft, ends, "the return date")
    given = [date for date in (start, end) if date]
    if len(draft.asked) > asked:
        return None
    if not given:
        draft.asked.append("On which dates does the trip start and end?")
        return None
    today = local_time(draft.names, route.origin, draft.now).date()
    try:
        return _choose(draft, _readings(start, end, lengths, today), lengths, today)
    except Doubt as doubt:
        said = listing((draft.quote(date.first) for date in given), "to")
        draft.asked.append(str(doubt).replace("{}", said, 1))
        return None


def dates_in(draft: Draft) -> list[Claim]:
    """Each date, completed by a month or year that stands apart: `in May, from the 3rd`."""
    tokens, context = draft.text.every("DATE"), draft.text.every("MONTH")
    month = next((token.value.month for token in context if token.value.month), None)
    year = next((token.value.year for token in context if token.value.year), None)
    months = {token.value.month for token in tokens if not token.value.either_order}
    for token in context:
        token.used = not months or not months.isdisjoint({token.value.month, None})
        token.used |= token.value.month is None
    has_days = any(token.value.day for token in tokens)
    dates: list[Claim] = []
    for token in tokens:
        date: Written = token.value
        if date.day and not (date.month and year is None):
            ranged = token.next.among(RANGE) or token.prev.among(RANGE)
            borrowed = None if ranged and any(months) else month
            date = replace(date, month=date.month or borrowed, year=date.year or year)
        lead = token.before("the|on")
        if has_days and date.from_today == 0 and not _is_cued(token):
            use(token)  # `Today` is often just a manner of speaking.
        elif lead.among("or") and dates:
            draft.ask("Which date is it: {}?", dates[-1].first, token)
        elif lead.among("after|before|around|NOT") and not lead.used:
            draft.ask("Exactly which date is {}?", lead, token)
        else:
            dates.append(Claim(date, token, token))
    return dates


def _is_cued(token: Token) -> bool:
    return token.prev.among(f"from|{OPENS}") or token.next.among(RANGE)


def sort_dates(dates: list[Claim]) -> tuple[list[Claim], list[Claim]]:
    """Those that open the trip and those that close it. Others stay unused, to be reported."""
    starts: list[Claim] = []
    ends: list[Claim] = []
    for index, date in enumerate(dates):
        token, previous = date.first, dates[index - 1] if index else None
        cue = next((t for t in token.behind("DATE|.|;") if t.among(f"{OPENS}|{CLOSES}|from")), None)
        # `Ending in Austin from May 3` is about the place.
        closes = cue is not None and cue.among(CLOSES) and bool(starts or not cue.next.among("in"))
        linked = previous is not None and token.before(f"{RANGE}|,|the|on|up to") is previous.first
        leads = token.after(f"{RANGE}|the|,").tag == "DATE" and not linked
        if linked and previous in ends[-1:] and _is_next_day(ends[-1], date):
            ends[-1] = date  # `the 13th, 14th and 15th`
        elif linked and previous in starts[-1:]:
            ends.append(date)
        elif leads and not (closes and starts):
            starts.append(date)
        elif closes or (starts and not ends and token.prev.among(RANGE)):
            ends.append(date)
        elif previous and not cue and corrects(date, previous):
            (ends if previous in ends[-1:] else starts).append(date)
        elif not starts or (cue and cue.among(OPENS) and (ends or corrects(date, starts[-1]))):
            starts.append(date)
        elif not ends and (cue or token.before("on|the").among("MARK|MODE")):
            ends.append(date)
        else:
            continue
        use(token)
    return starts, ends


def _is_next_day(earlier: Claim, later: Claim) -> bool:
    return bool(earlier.value.day and later.value.day in (earlier.value.day + 1, 1))


def last_word(draft: Draft, dates: list[Claim], what: str) -> Claim | None:
    """Two mentions of one date share the month and year that either leaves out."""
    for earlier, later in pairwise(dates):
        for one, other in ((later, earlier), (earlier, later)):
            if one.value.day and other.value.day:
                month, year = (
                    one.value.month or other.value.month,
                    one.value.year or other.value.year,
                )
                one.value = replace(one.value, month=month, year=year)
    return draft.settle(dates, what)


def _readings(
    start: Claim | None, end: Claim | None, lengths: list[Claim], today: dt.date
) -> list[Period]:
    """One, or two where dates in digits can have the month or the day first."""
    given = [date for date in (start, end) if date]
    weekend = given[0].first.word.endswith("weekend")
    if len(given) == 1 and not lengths and not weekend:
        missing = "end" if start else "start"
        raise Doubt(f"When does the trip {missing}, or how many nights is it? It gives only {{}}.")
    nights = min((length.value for length in lengths), key=len, default=(1,))[0]
    readings = []
    doubt = Doubt("There is no such date in {}. What are the dates?")
    for day_first in (False, True) if any(date.value.either_order for date in given) else (False,):
        first, last = (ordered(date.value, day_first) if date else None for date in (start, end))
        try:
            readings.append(span(first, last, nights, today))
        except (ValueError, OverflowError):
            continue
        except Doubt as other:
            doubt = other
    if not readings:
        raise doubt
    return list(dict.fromkeys(readings))


def ordered(date: Written, day_first: bool) -> Written:
    swap = day_first and date.either_order
    return replace(date, day=date.month, month=date.day) if swap else date


def _choose(draft: Draft, readings: list[Period], lengths: list[Claim], today: dt.date) -> Period:
    """The only reading that makes a trip, or else the nearest, for the request to refuse."""

    def contradicted(nights: int) -> Claim | None:
        return next((length for length in lengths if nights not in length.value), None)

    def faults(period: Period) -> tuple[bool, ...]:
        nights = (period[1] - period[0]).days
        past = period[0] < today and not draft.names.vocabulary.historical
        return not 1 <= nights <= MAX_NIGHTS, contradicted(nights) is not None, past

    if len(readings) > 1 and not any(any(faults(period)) for period in readings):
        options = listing(f"{one:%B} {one.day} to {two:%B} {two.day}" for one, two in readings)
        raise Doubt(f"Does {{}} mean {options}? Write the month as a word.")
    start, end = min(readings, key=faults)
    nights = (end - start).days
    if nights > 0 and (length := contradicted(nights)):
        raise Doubt(
            f"{{}} is {nights + 1} days and {nights} night{'s' * (nights > 1)}, but the request"
            f" says {draft.quote(length.first, length.last)}. Which holds?"
        )
    return start, end
