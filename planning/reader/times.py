"""Times of day at which legs may leave or arrive."""

import datetime as dt

from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.lodging import ANY_STAY
from wayhold.planning.reader.negation import negator_of
from wayhold.planning.reader.patterns import Match, find, match_at
from wayhold.planning.reader.people import UNITS
from wayhold.planning.reader.places import LEAVES, Place, is_setting_off, origin_of
from wayhold.planning.reader.tokens import SEGMENT_ENDS, Text, Token

ARRIVES = "arrive|arrives|arriving|arrival|arrivals|land|lands|landing|get|be|reach|there"
HOME = "home|back|return|returning|returns"
DEPARTS = f"{LEAVES}|departures|MODE|travel|traveling|travelling|start|head|go|legs"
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
        text.merge(
            found.first, found.last, "TIME", _time(found["n"], HALVES[half.word] if half else None)
        )
    for found in find(text, "NUM? noon|midday", "midnight"):
        time = dt.time(23, 59) if found.last.among("midnight") else dt.time(12)
        first = found.first if found.first.value == 12 else found.last
        text.merge(first, found.last, "TIME", time)
    for found in find(text, "between n=NUM and end=TIME"):
        start, end = found["n"], found["end"].value
        readings = filter(None, (_time(start, hours) for hours in (0, 12)))
        options = [reading for reading in readings if end and reading < end]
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
        time, context = found["time"], _context(found.first)
        verbs = [t for t in context if t.among(f"{ARRIVES}|{HOME}|{DEPARTS}") or is_setting_off(t)]
        is_count = time.tag == "NUM" and (time.value > 24 or time.next.among(UNITS))
        # `Back at the pool by 5pm` is not about a leg.
        strange = [
            t for t in context if t.among(f"UNKNOWN|{ANY_STAY}") and not (t.used or t in verbs)
        ]
        if not verbs or is_count or (strange and strange[0].start > verbs[-1].start):
            continue
        negator = negator_of(found.first, "PLAIN|MODE|PLACE|DATE")
        limits, last = _limits(found, negated=negator is not None)
        if None in limits.values():
            draft.ask("Which time of day is {}? Write it as 9am, 9pm or 21:00.", time, last)
            continue
        if last.next.among("on|for|each|every|any"):
            context += list(last.ahead(f"{SEGMENT_ENDS}|TIME"))[:5]
        legs, event = _which(context, verbs, origin)
        for side, limit in limits.items():
            draft.wish("window", limit, found.first, last, key=(legs, event, side))
        # `Fly after 9` still asks to fly, where `no flights before 9` asks for no mode.
        keeps_mode = [] if negator else [t for t in verbs if t.word.startswith(("fly", "driv"))]
        for token in (*context, negator) if limits else ():
            if token and (token in verbs or token.among("NOT|outbound|inbound")):
                token.used = token not in keeps_mode


def _limits(found: Match, negated: bool) -> tuple[dict[str, dt.time | None], Token]:
    """The earliest and latest times that the words give, and the last of those words."""
    bound, time = found["bound"], found["time"]
    moment = time.value if time.tag == "TIME" else _time(time, None)
    if bound.among("between"):
        end = match_at(time.next, "and|to|- TIME")
        if negated or not end:
            return {}, time
        return {"earliest": moment, "latest": end.last.value}, end.last
    is_latest = bound.among("before|by|until|BEFORE|latest|earlier") != negated
    tail = match_at(found.last.next, "at the latest|earliest") or found
    return {"latest" if is_latest else "earliest": moment}, tail.last


def _context(bound: Token) -> list[Token]:
    """The words that lead up to a time, nearest first. `After 9 and before 11` share theirs."""
    if bound.prev.among("and|but") and bound.prev.prev.tag == "TIME":
        bound = bound.prev.prev.prev
    context = []
    for token in list(bound.behind(f"{SEGMENT_ENDS}|TIME|MONEY|CUISINE|ROOM|RULE|TOTAL"))[:9]:
        context.append(token)
        opens = token.among(f"{LEAVES}|arrive|arriving|NOT|i|we")
        if opens and not token.prev.among("NOT|to|return|MODE|home|back|leg"):
            break
    return context


def _which(context: list[Token], verbs: list[Token], origin: Place | None) -> tuple[str, str]:
    """A window's legs and event."""
    leaves = any(verb.among(f"{LEAVES}|departures|head") or is_setting_off(verb) for verb in verbs)
    moves = any(verb.among(DEPARTS) for verb in verbs)
    departs = leaves or (moves and not any(verb.among(ARRIVES) for verb in verbs))
    event = "departs" if departs else "arrives"
    homeward = any(
        token.among(f"{HOME}|last|inbound") and not token.prev.among(f"{LEAVES}|from")
        for token in context
    )
    places = [token for token in context if token.tag == "PLACE"]
    if len(places) == 1 and departs:
        homeward |= places[0].value != origin and places[0].prev.among(f"{LEAVES}|from")
    elif len(places) == 1:
        homeward |= places[0].value == origin
    if homeward:
        return "return", event
    plural = any(
        t.among(EVERY) or (t.tag == "MODE" and t.word.endswith(("s", "ing"))) for t in context
    )
    general = plural and not any(token.among("outbound|first") for token in context)
    return "every" if general else "outbound", event
