"""The phrases with which a turn changes what stands: dropping, swapping and keeping."""

from enum import Enum, auto
from itertools import dropwhile

from wayhold.planning.reader.negation import MENTIONS
from wayhold.planning.reader.patterns import Match, find, tag
from wayhold.planning.reader.phrases import BE, CORRECTIONS, DEMANDS, LIMITS
from wayhold.planning.reader.tokens import SEGMENT_ENDS, Text, Token, use
from wayhold.planning.reader.turns.turn import beside

NEEDED = "needed|required|necessary|important|essential|wanted|requirement|must|priority|concern"
BARS = f"{LIMITS}|limit|limits|cap|caps|ceiling"
RULES = f"{BARS}|{DEMANDS}|rule|rules|wish|wishes|request|thing|part|bit|minimum|filter|idea"
REMOVES = (
    "drop|dropping|forget|remove|removing|scrap|scratch|cancel|ditch|nix|delete|lose|axe|cut|kill"
    "|skip"
)
SWAPS = "change|switch|swap|replace|trade|exchange|move"
SWAPPED = "CUISINE|PLACE|MODE|ROOM|LANDMARK"
CHANGES = (
    "change|changed|changes|changing|switch|switched|switching|swap|swapped|replace|raise|raised"
    "|increase|increased|bump|bumped|boost|lower|lowered|reduce|reduced|decrease|decreased|cut"
    "|drop|dropped|trim|shrink|shrunk|grown|grew|risen|upped|settle|push|pushed|shift|reschedule"
    "|postpone|delay|extend|shorten|tighten|loosen|relax|upgrade|downgrade|move|adjust|moved"
    "|slide"
)
"""Verbs that say nothing more where a new value stands beside them."""
KEPT = (
    "budget|dates|date|party|route|cities|destination|rest|else|everything|length|plan|trip|nights"
    "|total"
)


class Drop(Enum):
    """What becomes of a thing that is dropped, beyond the wish for it."""

    WAIVE = auto()
    """Nothing: `never mind the Alamo`."""
    SWAP = auto()
    """It is refused if it was never asked for: `Thai instead of Mexican`."""
    REMOVE = auto()
    """It is also refused if the trip has it: `drop the Alamo`."""


WAIVERS = (
    "never mind about?",
    "nevermind about?",
    "no longer need|needs|require|requires|have|has|care|insist about|on|to|for?",
    "do|does|will not really? need|require|care|worry|insist|bother about|on|to|for|with?",
    "do|does not have to",
    "no need for|to",
    "never|not said|say|asked|ask|insisted for|on?",
    "need not",
    "do not think i|we|you will? need|require",
    "ignore|disregard|waive|lift",
    "give|gave|given up on?",
    "quit|stopped",
    "stop worrying|caring about",
    "take|took back",
    "allow|accept|permit other than",
    "accept stays|hotels|places|accommodations that forbid|ban|prohibit",
)
WAIVED = (
    f"{BE} no longer a? {NEEDED}",
    f"{BE} not a? {NEEDED}",
    f"no longer {NEEDED}|matters|matter|applies|apply",
    "do|does not really? matter|apply",
    "not needed|required|necessary",
    "can go",
)


def tag_cues(text: Text) -> None:
    """Runs before the first request's phrases, to which `forget` and `no longer` are refusals."""
    tag(
        text,
        "PLAIN",
        "after all",
        "as it turns out",
        "turns out",
        "good|bad news",
        "unforeseen|unexpected circumstances|events",
        "adjust|change|modify the|our|my? plan|itinerary|trip accordingly",
        "whatever else? changes|happens",
        "no matter what",
        "one more thing",
        "one|a|another more|last|small|quick|other? change|thing|update|request|requirement :|,|-",
        "i|we? forgot to mention|say|add",
    )
    for found in find(text, "any more|longer MARK|EDGE"):
        text.rename(found.first, found.last.prev, "anymore")
    for found in find(text, "no more PLAIN|UNKNOWN"):
        if not found.last.among("than"):
            text.rename(found.first, found.last.prev, "no")
    for found in find(text, "no longer optional", "not optional"):
        text.rename(found.first, found.last, "essential")
    _tag_kept(text)
    for found in find(text, f"{BE} no longer a|an problem|issue"):
        text.rename(found.first.next, found.last, "fine")
    for found in find(text, *WAIVED):
        if found.last.among("go") and not found.first.prev.among(RULES):
            continue
        if found.last.after("anymore|now|after all|to|for|us|me").among(f"{SEGMENT_ENDS}|EDGE"):
            _tag_drop(text, found, "DROPPED", Drop.WAIVE)
    for found in find(text, *WAIVERS):
        if not (found.last.next.among(f"{SEGMENT_ENDS}|EDGE") or _is_negated(found.first)):
            _tag_drop(text, found, "DROP", Drop.WAIVE)
    for found in find(text, "do|live|go|manage without"):
        if not _is_negated(found.first):
            _tag_drop(text, found, "DROP", Drop.SWAP)
    tag(text, "FIX", *CORRECTIONS[:-2], "forget|cancel that|it ,|-")
    for found in find(
        text,
        f"{REMOVES} about|out?",
        "get rid of",
        "leave|take out|off",
        "have? already been|seen|visited|done|did|saw|tried to|at?",
        "no longer want|wants",
    ):
        sets_value = any(
            word.among("to|by|than") and word.after("a|an|the|just|only|about").among("NUM|MONEY")
            for word in found.last.ahead(SEGMENT_ENDS)
        )
        other_sense = found.last.next.among("than|out|by|over|off|us|me|MONEY|in|back|down|for")
        if not (sets_value or other_sense or _is_negated(found.first)):
            _tag_drop(text, found, "DROP", Drop.REMOVE)
    tag(text, "NOT", "no longer")


def _tag_drop(text: Text, found: Match, name: str, how: Drop) -> None:
    # The mark keeps later taggers from knowing a lone `forget` or `drop` by its word.
    text.merge(found.first, found.last, name, how).word += " …"


def _is_negated(token: Token) -> bool:
    return token.before("to|want|can|ever").among("not|never")


def _tag_kept(text: Text) -> None:
    """`Keep the same dates` asks for what a turn does anyway."""
    for found in find(
        text,
        f"keep|keeping|leave the|our|my? everything? {KEPT} the same",
        f"keep|keeping|leave the|our|my? everything? {KEPT} as it|they? is|are",
        f"keep|keeping|leave the|our|my? everything? {KEPT} unchanged|alone",
        f"the|our|my? everything? {KEPT} is|are|stays|stay|remains|remain? the? same|unchanged",
        f"do not change|touch the|our|my|anything {KEPT}",
        f"same {KEPT}",
        f"keep the|our|my|everything {KEPT} MARK|EDGE|but|and",
    ):
        last = found.last.prev if found.last.among("MARK|EDGE|but|and") else found.last
        if not beside(last, "MONEY"):
            use(text.merge(found.first, last, "KEPT"))


def tag_swaps(text: Text) -> None:
    """`Swap Austin for Dallas` and `Dallas instead of Austin` drop one thing and want another."""
    for found in find(
        text,
        f"{SWAPS} out|from|the|our|my* old={SWAPPED} out? link=to|for|with a|an|the? {SWAPPED}",
        f"from a|an|the? old={SWAPPED} link=to a|an|the? {SWAPPED}",
    ):
        old = found["old"]
        alike = old.tag == found.last.tag
        if alike and (found.first.among(SWAPS) or beside(old, CHANGES)):
            text.merge(found.first, old.prev, "DROP", Drop.SWAP)
            text.rename(found["link"], found["link"], ",")
            text.present.add(",")
    for found in find(text, "change|swap|switch|replace out? the? LANDMARK"):
        if not found.last.next.among("to"):
            text.merge(found.first, found.last.prev, "DROP", Drop.REMOVE)
    for found in find(text, f"no {MENTIONS} requirement|requirements", f"no MODE|CUISINE {LIMITS}"):
        # Unlike `we have a no-flight requirement`.
        if not found.first.prev.among("a|an|our|my|the|strict"):
            text.merge(found.first, found.first, "DROP", Drop.WAIVE)
    for found in find(text, f"not old={SWAPPED} , new={SWAPPED} instead|please? MARK|EDGE"):
        if found["old"].tag == found["new"].tag and not found.last.among(","):
            text.merge(found.first, found.first, "DROP", Drop.SWAP)
    for found in find(text, "in place of", "in lieu of"):
        _tag_drop(text, found, "DROP", Drop.SWAP)
    for token in text.every("NOT"):
        old = token.after("a|an|the|by|taking|going|to|visiting|from|in|at|of")
        if token.among("instead of|rather than") and old.among(SWAPPED):
            text.merge(token, token, "DROP", Drop.SWAP)


def tag_permissions(text: Text) -> None:
    """`Allow flights` lifts a ban, where `allow pets` makes a wish."""
    for found in find(text, f"that|which NOT rule=RULE|CHILD {BE} NOT acceptable|ok|suitable?"):
        text.rename(found.first, found["rule"].prev, "allow")
        text.rename(found["rule"].next, found.last, "please")
    for found in find(text, f"allow|accept|permit|unban a|an|the? {SWAPPED}"):
        text.merge(found.first, found.first, "EASY")
    for found in find(text, f"{SWAPPED} {BE}|should|can|now|also* word=allowed|permitted"):
        if not beside(found.first, "RULE|CHILD|NOT|only"):
            text.rename(found["word"], found["word"], "fine")


def excuse_verbs(text: Text) -> None:
    """`Lower` and `switch` are explained by the value that follows."""
    for verb in text.every(CHANGES):
        rest = list(verb.ahead(SEGMENT_ENDS))
        aimed = dropwhile(lambda word: not word.among("to|into|so|for"), rest)
        read = any(word.used and word.tag != "KEPT" for word in rest)
        if read or any(word.among(f"{MENTIONS}|MONEY|RATING") for word in aimed):
            verb.tag = "PLAIN"
