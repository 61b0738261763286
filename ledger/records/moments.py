"""Times as people type them, and as the history prints them."""

import datetime as dt
import re
from collections.abc import Sequence
from typing import NamedTuple

from wayhold.ledger.events import Event
from wayhold.ledger.records.answers import BadQuery, When

TICK = dt.timedelta(microseconds=1)
_TIME = re.compile(
    r"""(?P<date>\d{4}-\d\d-\d\d)
    (?: [T ]+ (?P<hour>\d\d?) : (?P<minute>\d\d)
        (?: : (?P<second>\d\d) (?: [.,] (?P<part>\d+) )? )? )?
    \ * (?: Z | UTC | GMT | (?P<offset>[+-]\d\d(?::?\d\d)?) )?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


class Span(NamedTuple):
    """All that a time stands for: a date is a whole day, and `14:30` a whole minute."""

    first: dt.datetime
    last: dt.datetime


def read(when: When) -> int | Span:
    if isinstance(when, int):
        return when
    text = when.strip() if isinstance(when, str) else when.isoformat()
    if re.fullmatch(r"-?[0-9]{1,18}", text):
        return int(text)
    if not (found := _TIME.fullmatch(text)):
        raise BadQuery(
            f"{text[:80]!r} is not a time such as 2027-05-03, 2027-05-03T14:30 or"
            " 2027-05-03T14:30:15+02:00 (UTC if it has no zone), nor an event's number"
        )
    date, hour, minute, second, part, offset = found.groups("")
    if isinstance(when, dt.datetime):
        length = TICK
    elif part:
        length = TICK * 10 ** max(0, 6 - len(part))
    else:
        length = dt.timedelta(seconds=1 if second else 60 if hour else 86_400)
    try:
        exact = f"{date}T{hour:0>2}:{minute:0>2}:{second:0>2}.{part or 0}{offset or 'Z'}"
        first = dt.datetime.fromisoformat(exact).astimezone(dt.UTC)
        return Span(first, first + (length - TICK))
    except (ValueError, OverflowError) as error:
        raise BadQuery(f"there is no such time as {text[:80]!r}: {error}") from None


def span(when: When) -> Span:
    if isinstance(found := read(when), int):
        raise BadQuery(f"give a time such as 2027-05-03 or 2027-05-03T14:30, not {found}")
    return found


def stamps(events: Sequence[Event]) -> list[str]:
    """Milliseconds will do, but for events that share one."""
    exact = [f"{event.time:%Y-%m-%dT%H:%M:%S.%f}" for event in events]
    beside = ["", *(time[:-3] for time in exact), ""]
    return [
        (time if time[:-3] in (beside[n], beside[n + 2]) else time[:-3]) + "Z"
        for n, time in enumerate(exact)
    ]


def seq_at(events: Sequence[Event], when: When, now: dt.datetime) -> int:
    """The trip's latest event by the end of that time."""
    at, trip = read(when), events[0].trip
    if isinstance(at, int):
        if not 1 <= at <= len(events):
            raise BadQuery(f"trip {trip} has events 1 to {len(events)}, and no event {at}")
        return at
    zone = "A time with no zone is in UTC"
    if at.last < events[0].time:
        raise BadQuery(f"trip {trip} was not opened until {stamps(events[:2])[0]}. {zone}")
    if at.first > max(now, events[-1].time):
        raise BadQuery(f"{when} is in the future: it is {now:%Y-%m-%dT%H:%M:%SZ} now. {zone}")
    return sum(event.time <= at.last for event in events)
