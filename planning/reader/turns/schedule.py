"""The trip's dates after a turn. What it leaves out comes from the trip, and not from today."""

import datetime as dt
from dataclasses import replace

from dateutil.relativedelta import relativedelta

from wayhold.planning.reader.almanac import SHORT_TRIP, Doubt, span
from wayhold.planning.reader.dates import RANGE, Written
from wayhold.planning.reader.draft import Claim
from wayhold.planning.reader.food import SITTINGS
from wayhold.planning.reader.lengths import read_lengths
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.period import CLOSES, OPENS, dates_in, last_word, ordered, sort_dates
from wayhold.planning.reader.route import Route
from wayhold.planning.reader.tokens import SEGMENT_ENDS, Token
from wayhold.planning.reader.turns.shifts import use_own_mode
from wayhold.planning.reader.turns.turn import Turn, beside, segment, set_aside
from wayhold.trips.request import MAX_NIGHTS

MOVES = "move|moved|shift|push|pushed|postpone|reschedule|delay|trip|whole|everything|it|make it"
SETS_OFF = f"{OPENS}|set out|set off|arrive|arriving|arrival|out|MODE|head|go|going"
OCCASIONS = (
    f"CUISINE|LANDMARK|RULE|PERSON|{SITTINGS}|table|birthday|anniversary|wedding|meeting|conference"
    "|busy|work|working|away|appointment|exam|class|plans"
)
NEAR = dt.timedelta(120)
"""A date this close to the trip is meant even where it lies in another year."""


def read_schedule(turn: Turn, route: Route) -> None:
    draft = turn.draft
    for found in find(turn.text, f"NOT be? able? to? {OPENS}|go until|before"):
        turn.text.rename(found.first, found.last, "depart")
    lengths = read_lengths(draft, route, has_length=True)
    occasions = [token for token in turn.text.every("DATE") if _is_an_occasion(token)]
    with set_aside(occasions):
        starts, ends = sort_dates(dates_in(draft))
    for claim in (*lengths, *starts, *ends):
        negated = any(w.tag == "NOT" and not w.used for w in claim.first.behind(SEGMENT_ENDS))
        if negated or (claim in lengths and claim.first.prev.among("by")):
            draft.ask(
                "What should the dates be, given {}? Say when it starts and ends.", *_around(claim)
            )
    for date in (*starts, *ends):
        use_own_mode(turn, date.first)
        if (stop := _stop_beside(turn, date.first)) and len(turn.cities) > 1:
            draft.ask("A stop takes a number of nights, not dates. How many nights in {}?", stop)
    first = last_word(draft, starts, "the departure date")
    last = last_word(draft, ends, "the return date")
    if first and not last and _closes(turn, first.first):
        first, last = None, first
    given = [date for date in (first, last) if date]
    if draft.asked or not (given or lengths):
        return
    said = draft.quote(given[0].first, given[-1].last) if given else ""
    try:
        start, end = _period(turn, first, last, lengths)
    except Doubt as doubt:
        draft.asked.append(str(doubt).replace("{}", said, 1))
    except (ValueError, OverflowError):
        draft.asked.append(f"There is no such date in {said or 'the turn'}. What are the dates?")
    else:
        turn.trip |= {"start": start, "end": end}


def _around(claim: Claim) -> tuple[Token, Token]:
    words = segment(claim.first)
    return words[0], words[-1]


def _is_an_occasion(date: Token) -> bool:
    """`Thai on Tuesday` and `the wedding is on May 5` don't move the trip. They are handed back."""
    moves = beside(date, f"{OPENS}|{CLOSES}|move|shift|postpone|reschedule") or date.next.among(
        RANGE
    )
    lead = segment(date)[0]
    if lead.among("my|our|his|her|the") and lead.next.tag == "UNKNOWN" and not lead.next.used:
        return True  # `My exam ends May 4`
    return not moves and date.prev.among("on|is") and beside(date, OCCASIONS) is not None


def _stop_beside(turn: Turn, date: Token) -> Token | None:
    stops = (word for word in segment(date) if word.tag == "PLACE" and not word.prev.among("to"))
    return next(
        (w for w in stops if any(city.name in turn.cities for city in w.value.cities)), None
    )


def _closes(turn: Turn, date: Token) -> bool:
    """`Extend it to May 9`, `leave Austin on May 6`, and any leaving once the trip has started."""
    lasts = beside(date, "extend|extended|shorten|stay|staying|through|last")
    leaves = beside(date, "leave|leaving") and (turn.under_way or _stop_beside(turn, date))
    return bool((lasts and not beside(date, f"{OPENS}|from")) or leaves)


def _period(
    turn: Turn, first: Claim | None, last: Claim | None, lengths: list[Claim]
) -> tuple[dt.date, dt.date]:
    start, end = turn.now_has("start"), turn.now_has("end")
    nights = dt.timedelta(lengths[-1].value[0] if lengths else turn.nights)
    if first and last:
        written = replace(first.value, month=first.value.month or _month_before(first, last))
        start = _nearest(turn, written, start)
        end = _nearest(turn, last.value, start + nights, after=start)
    elif first:
        moved = _nearest(turn, first.value, start)
        sets_off = beside(first.first, SETS_OFF) or not beside(first.first, MOVES)
        keeps_length = beside(first.first, "KEPT", ".") or first.first.word.endswith("weekend")
        if lengths and (end - moved).days in lengths[-1].value:
            start = moved
        elif (
            lengths
            or keeps_length
            or not sets_off
            or moved >= end
            or end - moved > dt.timedelta(MAX_NIGHTS)
        ):
            start, end = moved, moved + nights
        elif start - moved > max(nights, dt.timedelta(3)) or not beside(first.first, SETS_OFF):
            raise Doubt(
                f"Does the whole trip move to {{}}, or does it still end on {end}? Give both dates."
            )
        else:
            start = moved
    elif last:
        end = _nearest(turn, last.value, end, after=start)
        if lengths and (end - start).days not in lengths[-1].value:
            start = end - nights
    elif (end - start).days not in lengths[-1].value:
        end = start + nights
    if any((end - start).days not in length.value for length in lengths):
        raise Doubt(
            f"The turn gives the trip's length in two ways. Is it {(end - start).days} nights?"
        )
    return start, end


def _month_before(first: Claim, last: Claim) -> int | None:
    """The month of the 30 in `30 to 3 June`."""
    one, other = first.value, last.value
    if not (one.day and other.day and other.month):
        return None
    return int((other.month - 1 - (one.day > other.day)) % 12 + 1)


def _nearest(turn: Turn, written: Written, old: dt.date, after: dt.date | None = None) -> dt.date:
    """The date, of those that fit what is written, that is nearest to the one it replaces."""
    if written.day is None:
        by_trip = written.from_today is None and not written.lead
        since = max(old - dt.timedelta(3), after + dt.timedelta(1) if after else dt.date.min)
        return span(written, None, 0, since if by_trip else turn.today)[0]
    readings = []
    for day_first in (False, True):
        try:
            readings.append(_complete(turn, ordered(written, day_first), old, after))
        except ValueError:
            continue
    near = [date for date in readings if abs(date - old) <= SHORT_TRIP] or readings
    if len(set(near)) > 1:
        raise Doubt(f"Does {{}} mean {near[0]} or {near[1]}? Write the month as a word.")
    date = min(near)
    return span(replace(written, year=date.year, month=date.month, day=date.day), None, 0, old)[0]


def _complete(turn: Turn, written: Written, old: dt.date, after: dt.date | None) -> dt.date:
    day = written.day or 1
    if written.month is None:
        months = [old + relativedelta(months=step, day=1) for step in (0, 1, -1)]
        dates = [
            one.replace(day=day) for one in months if (one + relativedelta(day=day)).day == day
        ]
        later = [date for date in dates if after is None or date > after]
        close = [date for date in later if abs(date - old).days <= 7]
        return min(close or later[:1])
    if written.year:
        return dt.date(written.year, written.month, day)
    date = dt.date(old.year, written.month, day)
    for other in (date - relativedelta(years=1), date + relativedelta(years=1)):
        if abs(other - old) <= NEAR:
            return other
    gone = date < turn.today and abs(date - old) > NEAR
    return date + relativedelta(years=gone and not turn.draft.names.vocabulary.historical)
