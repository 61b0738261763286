"""Asking for another item: `a different hotel`, `a cheaper one`, `a later flight out`."""

import datetime as dt
from decimal import Decimal

from wayhold.planning.listing import listing
from wayhold.planning.reader.draft import Wish
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.phrases import DEMANDS
from wayhold.planning.reader.tokens import SEGMENT_ENDS, Token, use
from wayhold.planning.reader.turns.pointing import NOUN, SLOTS, called, kind_of, narrow
from wayhold.planning.reader.turns.turn import Turn, beside, segment
from wayhold.planning.reader.wording import printable
from wayhold.trips.clock import MINUTE
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.offers import Kind, Leg

WAYS = {
    "other": "different|another|other|new|else|elsewhere|change|swap|switch|replace|NOT",
    "cheaper": "cheaper",
    "better": "better|nicer|fancier|upgrade",
    "later": "later",
    "earlier": "earlier",
}
CUES = "|".join(WAYS.values())
BETWEEN = "the|our|my|that|this|PLACE|DAY|DATE|'s|place|places|spot|to|for|first|second|last|outbound|return|like|want|rated|CUISINE"
RATING_STEP = Decimal("0.1")
MAX_SHOWN = 6


def read_exchanges(turn: Turn) -> None:
    text = turn.text
    for found in find(
        text, "LESS|less expensive|pricey|costly", "more affordable", "too expensive|pricey"
    ):
        text.rename(found.first, found.last, "cheaper")
    for found in find(text, "too early"):
        text.rename(found.first, found.last, "later")
    for found in find(text, "too late"):
        text.rename(found.first, found.last, "earlier")
    for found in find(text, "higher rated"):
        text.rename(found.first, found.last, "better")
    for found in find(
        text,
        f"cue={CUES} {BETWEEN}* noun={NOUN}",
        f"noun={NOUN} {BETWEEN}|in|on|is|are|home|out|back|somewhere|something* cue=else|elsewhere|cheaper|nicer|better|later|earlier",
    ):
        cue, noun = found["cue"], found["noun"]
        if _is_about_an_item(cue, noun):
            way = next(way for way, words in WAYS.items() if cue.among(words))
            words = [word for word in segment(cue) if not word.used]
            _exchange(turn, way, noun, words)
            use(cue)
            use(noun)
    for found in find(
        text,
        "cue=NOT|DROP|replace|swap|change to|go|see|visit|want|like* the|that noun=UNKNOWN|attraction|sight|restaurant",
    ):
        noun = found["noun"]
        by_kind = noun.tag != "UNKNOWN"
        items = (
            [i for i in turn.items if i.offer.kind == kind_of(noun)]
            if by_kind
            else called(turn, noun)
        )
        if items and noun.next.among(f"{SEGMENT_ENDS}|EDGE|PLAIN") and not noun.next.among(DEMANDS):
            words = list(noun.ahead(SEGMENT_ENDS))
            if meant := _meant(turn, narrow(turn, items, words), noun, [noun, *words]):
                _avoid(turn, meant, noun)
            found.use()


def _is_about_an_item(cue: Token, noun: Token) -> bool:
    """Unlike `a new hotel budget`, `change the room to private` and `no flights`."""
    if noun.next.among(
        f"{DEMANDS}|type|budget|cap|limit|rule|rules|date|city|day|time|rating|price"
    ):
        return False
    if beside(cue, "MONEY|RATING|TIME|SHIFT|LANDMARK") or (
        noun.next.among("to") and noun.next.after("a|an|the").among("ROOM|DATE|CUISINE|MODE")
    ):
        return False
    if cue.tag == "NOT":
        pointed = any(word.among("the|that|this|our") for word in cue.through(noun))
        dislikes = cue.among("hate|dislike") or cue.next.among("like|want|that|this|the")
        alone = noun.next.among(f"{SEGMENT_ENDS}|EDGE|in|on")
        return (
            pointed
            and dislikes
            and alone
            and not noun.among(f"MODE|food|{SLOTS}")
            and not cue.among("skip")
        )
    if noun.tag == "MODE" and cue.among(WAYS["other"]):
        return not noun.prev.among("to|for")
    if noun.among("departure|return|transport|transportation|food") and cue.among(WAYS["other"]):
        return False
    return not (cue.among("new|other") and noun.after("is|are").among("must|should|:"))


def _exchange(turn: Turn, way: str, noun: Token, words: list[Token]) -> None:
    kind = kind_of(noun)
    words = [word for word in words if not (word.tag == "CUISINE" and word.start > noun.start)]
    first, last = words[0], words[-1]
    items = narrow(turn, [item for item in turn.items if item.offer.kind == kind], words)
    if way in ("later", "earlier") and kind != Kind.TRANSPORT:
        turn.draft.ask(
            "Wayhold sets the times of meals and sights itself. What else could {} mean?",
            first,
            last,
        )
    elif way == "cheaper" and kind != Kind.STAY and items:
        _cap(turn, kind, noun)
        if len(items) == 1 and kind != Kind.TRANSPORT:
            _avoid(turn, items, noun)
    elif meant := _meant(turn, items, noun, words):
        if kind == Kind.TRANSPORT:
            _retime(turn, way, meant, first, last)
        elif way == "other":
            _avoid(turn, meant, noun)
        elif way == "cheaper":
            _cheaper_stay(turn, meant, noun)
        else:
            _better(turn, meant, noun)


def _meant(turn: Turn, items: list[Item], noun: Token, words: list[Token]) -> list[Item]:
    """The one item, or all of them for a plural. Otherwise a question, and none."""
    names = list(dict.fromkeys(printable(item.offer.name) for item in items))
    plural = noun.word.endswith("s") and noun.word != "bus"
    one_stop = len({item.offer.city for item in items}) == 1 and items[0].offer.kind == Kind.STAY
    if not items:
        has = "nothing that fits" if turn.items else "no items yet, so nothing fits"
        turn.draft.ask(f"The trip has {has} {{}}. What should change?", words[0], words[-1])
    elif len(items) > 1 and not plural and not one_stop:
        options = listing(names) if 1 < len(names) <= MAX_SHOWN else "give its city or its day"
        turn.draft.ask(f"Which one is {{}}: {options}?", words[0], words[-1])
    else:
        return items
    return []


def _avoid(turn: Turn, items: list[Item], noun: Token) -> None:
    use(noun)
    for item in items:
        turn.lift("include", item.offer.name)
        turn.hard.put("avoid", item.offer.name)


def _just_under(amount: Money) -> Money:
    return Money(minor=max(amount.minor - 1, 0), currency=amount.currency)


def _cap(turn: Turn, kind: Kind, noun: Token) -> None:
    turn.draft.wish("caps", _just_under(turn.cost(kind)), noun, key=kind)


def _others(turn: Turn, items: list[Item]) -> list[Item]:
    return [one for one in turn.items if one.offer.kind == items[0].offer.kind and one not in items]


def _cheaper_stay(turn: Turn, items: list[Item], noun: Token) -> None:
    """A nightly cap binds every stay, so it serves only where the others are cheaper already."""
    limit = _just_under(min(item.offer.price for item in items))
    for item in items:
        turn.lift("include", item.offer.name)
    if len(items) == 1 and all(other.offer.price <= limit for other in _others(turn, items)):
        turn.draft.wish("nightly_cap", limit, noun)
    else:
        _avoid(turn, items, noun)
        _cap(turn, Kind.STAY, noun)


def _better(turn: Turn, items: list[Item], noun: Token) -> None:
    least = max(item.offer.rating for item in items) + RATING_STEP
    if len(items) > 1:
        least = min(item.offer.rating for item in items) + RATING_STEP
    if not RATING_STEP < least <= 5 or any(
        other.offer.rating < least for other in _others(turn, items)
    ):
        now = f"rated {least - RATING_STEP}" if least > RATING_STEP else "unrated"
        turn.draft.ask(
            f"A lowest rating binds the whole trip, and {{}} is {now}."
            ' Give that rating, or ask for "a different" one.',
            noun,
        )
        return
    for item in items:
        turn.lift("include", item.offer.name)
    turn.draft.wish("min_rating", least, noun, key=items[0].offer.kind)


def _retime(turn: Turn, way: str, items: list[Item], first: Token, last: Token) -> None:
    """A request can't name a leg, only the times at which the way out and the way home go."""
    origin = turn.request.origin
    for item in items:
        leg = item.offer
        limit: dt.datetime = item.starts + (MINUTE if way == "later" else -MINUTE)
        timed = isinstance(leg, Leg) and leg.departs is not None and origin in (leg.city, leg.to)
        if way not in ("later", "earlier") or not timed or limit.date() != item.starts.date():
            turn.draft.ask(
                f"The leg in {{}} leaves at {item.starts:%H:%M}. When should the way out or the way"
                ' home leave? Say "a later flight home" or "leave after 2pm", or name another mode.',
                first,
                last,
            )
            return
        legs = "outbound" if leg.city == origin else "return"
        side = "earliest" if way == "later" else "latest"
        turn.draft.wishes.append(Wish(limit.time(), first, last, "window", (legs, "departs", side)))
