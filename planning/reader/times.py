"""Times of day at which legs may leave or arrive."""

import datetime as dt
from typing import Literal

from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.negation import negator_of
from wayhold.planning.reader.patterns import find, match_at
from wayhold.planning.reader.places import LEAVES, Place, origin_of
from wayhold.planning.reader.tokens import Text, Token, use

ARRIVES = "arrive|arrives|arriving|arrival|arrivals|land|lands|landing|get|be|reach|there"
HOME = "home|back|return|returning|returns"
DEPARTS = (
    f"{LEAVES}|departures|MODE|travel|traveling|travelling|start|head|go|legs|set off|take off"
)
EVERY = "departures|arrivals|legs|never|always|every|all|any|travel|traveling|travelling|nothing"
BOUNDS = "before|by|after|past|until|BEFORE|AFTER|between"
HALVES = {"am": 0, "morning": 0, "pm": 12, "afternoon": 12, "evening": 12, "night": 12}


def tag_times(text: Text) -> None:
    """A TIME's value is None where it could be morning or evening, or is no time at all."""
    for found in find(
        text,
        "n=NUM|CLOCK oclock? half=am|pm",
        "n=NUM|CLOCK oclock? in|at the? half=morning|afternoon|evening|night",
        "n=CLOCK h|hrs?",
        "n=NUM oclock",
    ):
        half = found.named.get("half")
        text.merge(found.first, found.last, "TIME", _time(found["n"], half and HALVES[half.word]))
    for found in find(text, "NUM? noon|midday", "midnight"):
        time = dt.time(23, 59) if found.last.among("midnight") else dt.time(12)
        first = found.first if found.first.value == 12 else found.last
        text.merge(first, found.last, "TIME", time)
    for found in find(text, "between n=NUM and end=TIME"):
        start, end = found["n"], found["end"].value
        options = [time for half in (0, 12) if (time := _time(start, half)) and end and time < end]
        text.merge(start, start, "TIME", max(options, default=None))


def _time(token: Token, half: int | None) -> dt.time | None:
    digits = token.word if token.word[0].isdigit() else str(token.value)
    hours, _, minutes = digits.replace(".", ":").partition(":")
    if not (hours.isdecimal() and len(minutes) in (0, 2) and (minutes or "0").isdecimal()):
        return None
    hour, minute = int(hours), int(minutes or 0)
    if half is not None and 1 <= hour <= 12:
        hour = hour % 12 + half
    elif half is None and 1 <= hour < 12 and not hours.startswith("0"):
        return None
    return dt.time(hour, minute) if hour < 24 and minute < 60 else None


def read_windows(draft: Draft) -> None:
    origin = origin_of(draft.text)
    for found in find(
        draft.text,
        f"bound={BOUNDS} about|around? time=TIME|NUM",
        "time=TIME at the? bound=latest|earliest",
        "time=TIME or bound=later|earlier",
    ):
        bound, time = found["bound"], found["time"]
        context = _context(found.first)
        verbs = [
            token
            for token in context
            if token.among(f"{ARRIVES}|{HOME}|{DEPARTS}")
            or token.word in ("set off", "take off", "set out")
        ]
        if not verbs or (
            time.tag == "NUM" and (time.value > 24 or time.next.among("day|days|night|nights"))
        ):
            continue
        if any(
            token.tag == "UNKNOWN" and not token.used
            for token in context
            if token.start > verbs[-1].start
        ):
            continue
        moment = time.value if time.tag == "TIME" else _time(time, None)
        if moment is None:
            draft.ask("Which time of day is {}? Write it as 9am, 9pm or 21:00.", time)
            continue
        negator = negator_of(found.first, "PLAIN|MODE|PLACE|DATE")
        is_latest = bound.among("before|by|until|BEFORE|latest|earlier") != bool(negator)
        limits = {"latest" if is_latest else "earliest": moment}
        last = found.last
        if bound.among("between"):
            end = match_at(time.next, "and|to|- end=TIME")
            if negator or not end or end["end"].value is None:
                continue
            limits, last = {"earliest": moment, "latest": end["end"].value}, end.last
        if tail := match_at(last.next, "at the latest|earliest"):
            last = tail.last
        tail_words = list(last.ahead(",|and|but|.|;|TIME"))[:5]
        if not (tail_words and tail_words[0].among("on|for|each|every|any")):
            tail_words = []
        legs, event = _which(context + tail_words, verbs, origin)
        for token in (
            *verbs,
            negator,
            *(t for t in context + tail_words if t.among("outbound|inbound|first")),
        ):
            if token and not (
                token.tag == "MODE" and not negator and token.word.startswith(("fly", "driv"))
            ):
                use(token)
        for side, limit in limits.items():
            draft.wish("window", limit, found.first, last, key=(legs, event, side))


def _context(bound: Token) -> list[Token]:
    """The words that lead up to a time, nearest first. `After 9 and before 11` share theirs."""
    start = bound
    if bound.prev.among("and|but") and bound.prev.prev.tag == "TIME":
        start = bound.prev.prev.prev
    context = []
    for token in start.behind(",|and|but|.|;|!|?|TIME|MONEY|CUISINE|ROOM|RULE|TOTAL"):
        context.append(token)
        if token.among(f"{LEAVES}|arrive|arriving|NOT|i|we") and not token.prev.among(
            "NOT|to|return"
        ):
            break
    return context[:9]


def _which(
    context: list[Token], verbs: list[Token], origin: Place | None
) -> tuple[Literal["every", "outbound", "return"], Literal["departs", "arrives"]]:
    leaves = any(
        verb.among(f"{LEAVES}|departures|head|start") or " " in verb.word for verb in verbs
    )
    arrives = any(verb.among(ARRIVES) for verb in verbs)
    moves = leaves or (any(verb.among(DEPARTS) for verb in verbs) and not arrives)
    event: Literal["departs", "arrives"] = "departs" if moves else "arrives"
    places = [token for token in context if token.tag == "PLACE"]
    at_origin = any(place.value == origin for place in places)
    homeward = any(
        t.among(f"{HOME}|last|inbound") and not t.prev.among(f"{LEAVES}|from") for t in context
    )
    if homeward or (
        len(places) == 1
        and at_origin != moves
        and (not moves or places[0].prev.among(f"{LEAVES}|from"))
    ):
        return "return", event
    general = any(
        t.among(EVERY) or (t.tag == "MODE" and t.word.endswith(("s", "ing"))) for t in context
    )
    return "every" if general and not any(
        t.among("outbound|first") for t in context
    ) else "outbound", event
