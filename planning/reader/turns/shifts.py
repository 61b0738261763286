"""Dates that are stated as a difference: `a week earlier`, `one more night in Austin`."""

import datetime as dt
from dataclasses import dataclass

from dateutil.relativedelta import relativedelta

from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import Match, find
from wayhold.planning.reader.period import CLOSES, OPENS
from wayhold.planning.reader.tokens import SEGMENT_ENDS, Text, Token, use
from wayhold.planning.reader.turns.turn import Turn, beside, segment
from wayhold.trips.offers import Leg

UNIT = "unit=day|days|night|nights|week|weeks|fortnight|month|months"
COUNT = "n=NUM|a|an|another"
OBJECT = "it|the|our|my|whole|entire|trip|everything|dates|stay|vacation|holiday|things|all"
LENGTHENS = (
    f"{COUNT} more|extra|additional {UNIT}",
    f"{COUNT} {UNIT} more|longer|extra",
    f"extend|lengthen|prolong {OBJECT}* by|for? {COUNT} {UNIT}",
    f"add|adding|tack on? {COUNT} {UNIT}",
    f"another n=NUM? {UNIT}",
)
SHORTENS = (
    f"{COUNT} less|fewer {UNIT}",
    f"{COUNT} {UNIT} less|fewer|shorter",
    f"shorten|cut|reduce|trim {OBJECT}|short* by {COUNT} {UNIT}",
    f"cut|drop|remove|lose|trim|skip {COUNT} {UNIT}",
)
WEEK_AFTER = ("the following week", "the week after")
WEEK_BEFORE = ("the previous week", "the week before")
LATER = "later|late|back|postpone|delay|defer|postponed|delayed|push|pushed|out"
EARLIER = "earlier|early|sooner|up|advance"
MAX_SHIFT = 366
MAX_DAYS = 10 * 366
STEPS = {
    "day": relativedelta(days=1),
    "night": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
}


@dataclass(frozen=True)
class Shift:
    days: int
    stretches: bool
    """It changes the trip's length, and not its place in the calendar."""


def tag_shifts(text: Text, start: dt.date) -> None:
    for days, sayings in ((7, WEEK_AFTER), (-7, WEEK_BEFORE)):
        for found in find(text, *sayings):
            if found.last.after("instead").among(SEGMENT_ENDS):
                text.merge(found.first, found.last, "SHIFT", Shift(days, stretches=False))
    for sign, patterns in ((1, LENGTHENS), (-1, SHORTENS)):
        for found in find(text, *patterns):
            _merge(text, found, start, sign, stretches=True)
    for found in find(text, f"{COUNT} {UNIT} way=later|late|earlier|early|sooner"):
        _merge(text, found, start, 1 if found["way"].among(LATER) else -1, stretches=False)
    for found in find(
        text,
        f"way=back|up|out|forward|ahead|earlier|later by? {COUNT} {UNIT}",
        f"{COUNT} {UNIT} way=back|up|forward|ahead",
        f"way=postpone|delay|defer|advance {OBJECT}|departure|return* by|for? {COUNT} {UNIT}",
        f"way=push {OBJECT}* by {COUNT} {UNIT}",
    ):
        way = found["way"]
        verb = beside(way, "push|move|shift|bring|pull|put|bump|postpone|delay|defer|advance")
        if verb is None:
            continue
        # `Move it forward` and `move it back` each mean both things, to different people.
        sign = 1 if way.among(LATER) else -1 if way.among(EARLIER) else 0
        if way.among("forward") and verb.among("bring|pull"):
            sign = -1
        if way.among("back") and not verb.among("push|put|bump"):
            sign = 0
        _merge(text, found, start, sign, stretches=False)
    for found in find(text, f"push|move|put|shift|bump {OBJECT}|start|departure* back"):
        text.rename(found.last, found.last, "along")  # Not the way back.


def _merge(text: Text, found: Match, start: dt.date, sign: int, stretches: bool) -> None:
    if found["unit"].next.among("in") and found["unit"].next.next.among("advance"):
        return
    count = whole(found.named.get("n", found.first)) or 0
    step = STEPS[found["unit"].word.removesuffix("s")]
    days = (start + step * (sign * count * (count <= MAX_SHIFT)) - start).days
    text.merge(found.first, found.last, "SHIFT", Shift(days, stretches))


def read_shifts(turn: Turn) -> None:
    for token in turn.text.every("SHIFT"):
        shift: Shift = token.value
        if beside(token, "NOT|or|CUISINE|ROOM|LANDMARK|MONEY"):
            continue
        use(token)
        use_own_mode(turn, token)
        city = _city(turn, token)
        if not shift.days:
            turn.draft.ask(
                'Is {} earlier or later, and by how many days? Say "2 days later".', token
            )
        elif city and len(turn.cities) > 1 and not shift.stretches:
            turn.draft.ask(f"How many nights in {city} does {{}} leave?", token)
        else:
            _move(turn, token, shift, at_destination=city is not None)
            if city and shift.stretches and turn.request.city_count > 1:
                _stretch_stop(turn, token, city)


def use_own_mode(turn: Turn, date: Token) -> None:
    """`Fly home a day later` asks for no mode where the trip flies already."""
    word = beside(date, "MODE")
    modes = {item.offer.mode for item in turn.items if isinstance(item.offer, Leg)}
    if word and word.value in modes and not beside(date, "NOT"):
        use(word)


def _city(turn: Turn, token: Token) -> str | None:
    place = beside(token, "PLACE")
    names = [city.name for city in place.value.cities] if place else []
    city = next((name for name in names if name in turn.cities), None)
    if place and city:
        use(place)
    return city


def _move(turn: Turn, token: Token, shift: Shift, at_destination: bool) -> None:
    words = {part for word in segment(token) if word is not token for part in word.word.split()}
    words |= {"departure", "return"} & set(token.word.split())
    leaves = not words.isdisjoint({"leave", "leaving"})
    closes = not words.isdisjoint(CLOSES.split("|")) and not (
        leaves and token.prev.among("home") and token.prev.prev.among("leave")
    )
    closes |= leaves and (turn.under_way or at_destination)
    opens = not words.isdisjoint(f"{OPENS}|arrive|arriving|out|off|front|before".split("|"))
    # In `go a day earlier and come back a day later`, each end has its own.
    opens |= (
        not shift.stretches
        and "go" in words
        and any(other.tag == "SHIFT" for other in token.ahead())
    )
    days = dt.timedelta(shift.days)
    start, end = turn.now_has("start"), turn.now_has("end")
    if shift.stretches:
        start, end = (start - days, end) if opens and not closes else (start, end + days)
    elif closes:
        end += days
    elif opens and start + days < end and abs(shift.days) < 7 and "whole" not in words:
        start += days
    else:
        start, end = start + days, end + days
    if abs((start - turn.request.start).days) + abs((end - turn.request.end).days) > MAX_DAYS:
        turn.draft.ask("{} moves the trip too far. What are its dates?", token)
    else:
        turn.trip |= {"start": start, "end": end}


def _stretch_stop(turn: Turn, token: Token, city: str) -> None:
    nights = turn.held("city_nights", city) or turn.stops.get(city)
    if nights is None or nights + token.value.days < 1:
        turn.draft.ask(f"How many nights in {city} does {{}} make?", token)
    else:
        turn.draft.wish("city_nights", nights + token.value.days, token, key=city)


def fit_nights(turn: Turn) -> None:
    """Nights by city must still add up. With one city there is nothing to ask."""
    where = turn.now_has("destination")
    count = len(where) if isinstance(where, tuple) else where.cities
    stated = {wish.key for wish in turn.draft.wishes if wish.subject == "city_nights"}
    fixed = {city: turn.hard.get("city_nights", city) for city in turn.hard.keys_of("city_nights")}
    spare, free = turn.nights - sum(fixed.values()), count - len(fixed)
    changed = stated or (turn.nights, count) != (turn.request.nights, turn.request.city_count)
    if not changed or not fixed or turn.nights < count or (spare >= free > 0) or spare == free == 0:
        return
    others = [city for city in fixed if city not in stated]
    if len(others) == 1 and (count == 1 or stated):
        turn.hard.drop("city_nights", others[0])
        if turn.nights - sum(fixed.values()) + fixed[others[0]] > free:
            return
    so_far = ", ".join(f"{nights} in {city}" for city, nights in fixed.items())
    turn.draft.asked.append(
        f"The trip would have {turn.nights} nights, which doesn't fit {so_far}."
        " How many nights go to each city?"
    )
