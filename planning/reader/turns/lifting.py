"""Takes back the wishes that a turn names only by their topic or their bound."""

from typing import Any

from wayhold.planning.reader import amounts, quality
from wayhold.planning.reader.lodging import ANY_STAY
from wayhold.planning.reader.negation import FINE, MENTIONS, Stance, Verdict
from wayhold.planning.reader.patterns import find, match_at
from wayhold.planning.reader.phrases import DEMANDS, LIMITS
from wayhold.planning.reader.tokens import SEGMENT_ENDS, Token, use
from wayhold.planning.reader.turns.cues import BARS
from wayhold.planning.reader.turns.dropping import excuse
from wayhold.planning.reader.turns.turn import Turn, beside, segment
from wayhold.trips.offers import Kind
from wayhold.trips.request import RoomWish, Wishes

VALUES = f"{MENTIONS}|RATING|MONEY|TIME"
MEALS = amounts.KINDS[Kind.MEAL]
TOPICS = {
    "nightly_cap": (
        f"nightly price|rate|room? {BARS}|budget|rate|price|maximum",
        f"per night price? {BARS}|budget",
        f"{BARS}|budget|price per|a night",
    ),
    "longest_drive_minutes": (
        "drive|driving time|length|distance? limit|limits|cap",
        "limit|limits|cap on drives|driving time?",
        "longest|long|longer drive|drives",
    ),
    "caps": (
        f"kind={amounts.KIND} spending|price? budget|cap|limit",
        f"budget|cap|limit on|for the? kind={amounts.KIND}",
        "caps",
    ),
    "min_rating": (f"MORE|star? {quality.RATED}|stars|star",),
    "budget": ("total|overall? budget|spending|price|cost limit|cap?",),
    "room_type": (
        "room|accommodation type|types",
        "type|kind|sort of room|accommodation",
        f"room {DEMANDS}|{LIMITS}",
    ),
    "house_rules": ("house rule|rules",),
    "food": (f"{MEALS}|dietary {DEMANDS}|{LIMITS}|wishes", "cuisine|cuisines"),
    "modes": (f"transport|transportation|travel {DEMANDS}|{LIMITS}|mode",),
    "windows": (
        f"time|timing|departure|arrival {BARS}|{DEMANDS}|window|windows|time|times",
        "times|timing",
    ),
    "city_order": ("city? order",),
    "if_possible": ("preferences",),
}
ANYTHING = {
    "room_type": (f"any|whatever|whichever {ANY_STAY} type?",),
    "food": (f"any|whatever {MEALS}",),
    "modes": ("any|whatever mode|means|kind|form? of? transport|transportation",),
    "windows": ("any|whatever time",),
}
FIELDS = {
    "food": ("cuisines", "avoid_cuisines"),
    "modes": ("banned_modes", "required_modes"),
    "min_rating": ("min_rating", "rated"),
    "if_possible": tuple(Wishes.model_fields),
}
FIRM = "must|essential|required|mandatory|firm|hard|strict|non negotiable"


def read_topics(turn: Turn) -> None:
    """`Drop the rating`, `any room will do`, `no cap on food`, `the budget is optional`."""
    for token in turn.text.every("EASY"):
        _read_indifference(turn, token)
    for topics in (TOPICS, ANYTHING):
        for topic, patterns in topics.items():
            for found in find(turn.text, *patterns):
                first, last = found.first, found.last
                words = segment(first, f"{SEGMENT_ENDS}|DROP")
                own = list(first.through(last))
                has_value = any(word.among(f"{VALUES}|NUM") for word in words if word not in own)
                if has_value or _is_introduction(words):
                    continue
                cue = turn.draft.dropped.get(first) or _waiver(first, last)
                marker = None if cue else beside(first, f"SOFT|{FIRM}")
                entries = _entries(turn, topic, words)
                if cue and (entries or not cue.among("NOT") or topic != "longest_drive_minutes"):
                    _lift(turn, topic, entries)
                elif marker and entries and not beside(first, "NOT"):
                    _move(turn, entries, soften=marker.tag == "SOFT")
                else:
                    continue
                found.use()
                use(cue or marker or first)
                excuse(words)


def _is_introduction(words: list[Token]) -> bool:
    """`As for the room type, …` and `the room type must be:` lead up to a value."""
    return words[0].among("as|regarding|for|in terms of|when it comes to") or words[-1].among("be")


def _waiver(first: Token, last: Token) -> Token | None:
    """The word that waives a topic without dropping it: `any`, `no`, `is fine`."""
    lead = first.before("a|the|specific|particular|MORE|about|limit|limits|cap|on")
    if first.among("any|whatever|whichever") or lead.among("any|whatever|whichever"):
        ends = last.after(f"{FINE}|is|are|will|would|do|be|good|goes|now|for|us|me|after all")
        return first if ends.among(f"{SEGMENT_ENDS}|EDGE") and not beside(first, "NOT") else None
    if first.among("longest|long|longer"):
        return beside(first, f"{FINE}|EASY") if not beside(first, "NOT") else None
    return lead if lead.among("no|without|EASY") and not lead.used else None


def _read_indifference(turn: Turn, easy: Token) -> None:
    """`No dietary restrictions` is one token by now."""
    words = set(easy.word.split())
    for topic, nouns in (
        ("food", f"{MEALS}|cuisine|dietary|culinary"),
        ("modes", "transport|transportation"),
        ("room_type", "room"),
        ("house_rules", "house"),
        ("windows", "time|timing"),
        ("budget", "budget"),
    ):
        if not words.isdisjoint(nouns.split("|")):
            entries = _entries(turn, topic, [])
            if easy.value:  # Restrictions, unlike preferences, are only what is refused.
                entries = [entry for entry in entries if entry[0] != "cuisines"]
            _lift(turn, topic, entries)
            use(easy)


def _entries(turn: Turn, topic: str, words: list[Token]) -> list[tuple[str, Any]]:
    entries = [(field, key) for field in FIELDS.get(topic, (topic,)) for key in turn.keys_of(field)]
    nouns = {"caps": amounts.KINDS, "min_rating": quality.KINDS}.get(topic, {})
    kinds = {kind for kind, some in nouns.items() if any(word.among(some) for word in words)}
    if topic == "caps" and kinds == {Kind.STAY} and not turn.held("caps", Kind.STAY):
        return _entries(turn, "nightly_cap", words)
    if topic == "food" and any(word.among(LIMITS) for word in words):
        return [entry for entry in entries if entry[0] == "avoid_cuisines"] or entries
    return [
        (field, key)
        for field, key in entries
        if not kinds or (key[0] if field == "rated" else key) in kinds
    ]


def _lift(turn: Turn, topic: str, entries: list[tuple[str, Any]]) -> None:
    turn.understood = True
    for field, key in entries:
        (turn.soft.drop if topic == "if_possible" else turn.lift)(field, key)


def _move(turn: Turn, entries: list[tuple[str, Any]], soften: bool) -> None:
    turn.understood = True
    source, target = (turn.hard, turn.soft) if soften else (turn.soft, turn.hard)
    for field, key in entries:
        if value := source.get(field, key):
            source.drop(field, key)
            target.put(field, key, value)


def lift_refusals_in_lists(turn: Turn, verdicts: dict[Token, Verdict]) -> None:
    """In `seafood and flights are fine`, one verdict is on all that the request refuses."""
    refused = {
        *turn.keys_of("banned_modes"),
        *turn.keys_of("avoid_cuisines"),
        *turn.keys_of("avoid"),
    }
    unshared = turn.held("room_type") not in (None, RoomWish.SHARED)
    for token in turn.text.every("MODE|CUISINE|LANDMARK|ROOM"):
        barred = token.value in refused or (token.value == RoomWish.SHARED and unshared)
        later, earlier = token.after("and|,|the"), token.before("and|,|the")
        for other, far_side in ((later, token.before("the")), (earlier, token.next)):
            easy = other in verdicts and verdicts[other].stance == Stance.EASY
            bare = far_side.among(f"{SEGMENT_ENDS}|EDGE") and verdicts[token].stance == Stance.WANT
            if barred and easy and bare:
                verdicts[token] = verdicts[other]


def read_allowances(turn: Turn) -> None:
    """`Allow` with a bound that the request has: `allow drives over 5 h`."""
    for verb in turn.text.every("allow|accept|permit"):
        if any(word.among("NOT") for word in verb.behind(SEGMENT_ENDS)):
            continue
        if found := match_at(verb.next, f"{ANY_STAY} MORE MONEY a|per night"):
            turn.lift("nightly_cap")
        elif found := match_at(verb.next, "MODE MORE NUM h|hours|hour|min|minutes NUM? min?"):
            turn.lift("longest_drive_minutes")
        elif found := match_at(verb.next.after("rated"), "LESS RATING"):
            entries = _entries(turn, "min_rating", [verb.next])
            _lift(turn, "min_rating", [entry for entry in entries if entry[0] != "rated"])
        elif found := match_at(verb.next, "another|any number of nights in PLACE"):
            for city in found.last.value.cities:
                turn.lift("city_nights", city.name)
        elif found := match_at(verb.next, "days without NUM meals and a sight"):
            turn.trip["full_days"] = False
        if found:
            use(verb, found.last)
