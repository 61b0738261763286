"""Asking for another item: `a different hotel`, `a cheaper one`, `a later flight out`."""

from wayhold.planning.listing import listing
from wayhold.planning.reader.negation import MENTIONS, Stance
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.phrases import DEMANDS
from wayhold.planning.reader.tokens import SEGMENT_ENDS, Token, use
from wayhold.planning.reader.turns import substitutes
from wayhold.planning.reader.turns.pointing import NOUN, SLOTS, called, kind_of, narrow, of_kind
from wayhold.planning.reader.turns.turn import Turn, beside, segment
from wayhold.planning.reader.wording import printable
from wayhold.trips.itinerary import Item
from wayhold.trips.offers import Kind

WAYS = {
    "other": "different|another|other|new|else|elsewhere|change|swap|switch|replace|NOT",
    "cheaper": "cheaper",
    "better": "better|nicer|fancier|upgrade",
    "later": "later",
    "earlier": "earlier",
    "same": "keep|same",
}
CUES = "|".join(WAYS.values())
SAYINGS = {
    "cheaper": ("less expensive|pricey|costly", "more affordable", "too expensive|pricey"),
    "later": ("too early",),
    "earlier": ("too late",),
    "better": ("higher rated",),
}
BETWEEN = (
    "the|our|my|that|this|PLACE|DAY|DATE|'s|place|places|spot|to|for|first|second|last|outbound"
    "|return|like|want|rated|CUISINE|same|both|all"
)
TRAILING = "in|on|is|are|home|out|back|somewhere|something"
TOPICS = f"{DEMANDS}|type|budget|cap|limit|rule|rules|date|city|day|time|rating|price"
MAX_SHOWN = 6


def read_exchanges(turn: Turn) -> None:
    text = turn.text
    for word, patterns in SAYINGS.items():
        for found in find(text, *patterns):
            text.rename(found.first, found.last, word)
    for found in find(text, "replace|swap|change|DROP it|that", "something|somewhere else"):
        # `We know Casa Verde, so replace it`
        named = [word for word in found.first.behind() if word.among(f"{MENTIONS}|{NOUN}")]
        ends = found.last.after("please|out").among(f"{SEGMENT_ENDS}|EDGE")
        if ends and [word.tag for word in named] == ["LANDMARK"] and not beside(found.first, "NOT"):
            turn.imply("place", Stance.REFUSE, named[0], key=named[0].value)
            found.use()
    for found in find(
        text,
        f"cue={CUES} {BETWEEN}* noun={NOUN}",
        f"noun={NOUN} {BETWEEN}|{TRAILING}* cue=else|elsewhere|cheaper|nicer|better|later|earlier",
    ):
        cue, noun = found["cue"], found["noun"]
        way = next(way for way, words in WAYS.items() if cue.among(words))
        if _is_about_an_item(way, cue, noun):
            _exchange(turn, way, noun, [word for word in segment(cue) if not word.used])
            use(cue)
            use(noun)
    for found in find(
        text,
        "NOT|DROP|replace|swap|change to|go|see|visit|want|like* the|that?"
        " UNKNOWN? noun=UNKNOWN|attraction|sight|restaurant",
    ):
        noun = found["noun"]
        items = called(turn, noun) if noun.tag == "UNKNOWN" else of_kind(turn, kind_of(noun))
        if noun.prev.tag == "UNKNOWN" and noun.prev is not found.first:
            items = [item for item in called(turn, noun.prev) if item in items]
        if items and noun.next.among(f"{SEGMENT_ENDS}|PLAIN") and not noun.next.among(TOPICS):
            words = [noun, *noun.ahead(SEGMENT_ENDS)]
            substitutes.avoid(turn, _meant(turn, narrow(turn, items, words[1:]), noun, words), noun)
            found.use()


def _is_about_an_item(way: str, cue: Token, noun: Token) -> bool:
    """Unlike `a new hotel budget`, `change the room to private` and `no flights`."""
    limited = beside(cue, "MONEY|RATING|TIME|SHIFT|LANDMARK") is not None
    aimed = noun.next.among("to") and noun.next.after("a|an|the").among("ROOM|DATE|CUISINE|MODE")
    described = any(word.among("RULE|ROOM|CUISINE|CHILD") for word in noun.ahead(SEGMENT_ENDS))
    negated = any(word.among("NOT") for word in cue.behind(SEGMENT_ENDS))
    if noun.next.among(TOPICS) or aimed or negated or noun.after("is|are").among("must|should|:"):
        return False
    if limited:
        return cue.among("different|another") and kind_of(noun) == Kind.STAY
    if way == "same":
        return kind_of(noun) == Kind.STAY and not described and not noun.among("stay|room|rooms")
    if described and cue.among("change|switch|new|other|NOT"):
        return False
    if cue.tag == "NOT":
        pointed = any(word.among("the|that|this|our") for word in cue.through(noun))
        dislikes = cue.among("hate|dislike|not") and noun.next.among(f"{SEGMENT_ENDS}|in|on")
        return pointed and dislikes and not noun.among(f"MODE|food|{SLOTS}")
    if way == "other" and noun.tag == "MODE":
        return not noun.prev.among("to|for")
    return way != "other" or not noun.among("departure|return|transport|transportation|food")


def _exchange(turn: Turn, way: str, noun: Token, words: list[Token]) -> None:
    kind = kind_of(noun)
    # In `another dinner, French this time`, the cuisine is a wish and not the item's.
    words = [word for word in words if not (word.tag == "CUISINE" and word.start > noun.start)]
    items = narrow(turn, of_kind(turn, kind), words)
    if way in ("later", "earlier") and kind != Kind.TRANSPORT:
        question = "Only the way out and the way home can be given times. What else could {} mean?"
        turn.draft.ask(question, words[0], words[-1])
    elif way == "cheaper" and kind != Kind.STAY and items:
        substitutes.spend_less(turn, items, noun)
    elif way == "same" and items:
        for item in items:
            turn.imply("place", Stance.WANT, noun, key=item.offer.name)
    elif meant := _meant(turn, items, noun, words):
        if kind == Kind.TRANSPORT:
            substitutes.retime(turn, way, meant, noun)
        else:
            substitutes.WAYS[way](turn, meant, noun)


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
