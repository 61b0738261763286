"""Words that name a thing and don't ask for it: memories, complaints and news of who is where.

To the other rules, whatever is named and not refused is wanted. So these lose their tags, and
come back in `unmet` or in a question.
"""

from wayhold.planning.reader.negation import AUXILIARIES, AWAY, MENTIONS
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.tokens import SEGMENT_ENDS, SUBJECTS, Text, Token
from wayhold.planning.reader.turns.company import TRAVELS
from wayhold.planning.reader.turns.turn import beside, segment

VALUES = f"{MENTIONS}|MONEY|TOTAL|DATE|RATING"
PAST = (
    "last|previous time|trip|year|month|visit",
    "ago|yesterday",
    "i|we|he|she|they|PERSON used to",
    "was|were supposed|meant to",
    "PERSON|CHILD|RULE|he|she|they was|were going|planning to",
)
REMARKS = (
    "not sure|certain|decided",
    "undecided|unsure",
    "only PERSON|CHILD eats|likes|wants",
    "only has|have|gets RATING",
    "is|are|has only RATING",
)
THINGS = "MODE|CUISINE|LANDMARK|PLACE|ROOM"
REPORTS = (
    f"{SUBJECTS}|PERSON have|has|had|already|just|never|all|both*"
    " did|done|went|gone|got|seen|saw|took|taken|ate|eaten|tried|visited|stayed|flew|drove",
    f"enough of? {THINGS}",
)
"""What has happened says nothing sure of whether it should happen again."""
ASKS = "want|wants|need|needs|like|love|must|should|please|DROP"
ASKING = "craving|wanting|hoping|asking|insisting|looking|bringing|taking|coming|joining|going"
EXCESS = "too much|many|long|short|small|big|high|low|little|few|hard|UNKNOWN"
WHEREABOUTS = f"who=RULE|CHILD|PERSON {AUXILIARIES}|going|staying* where=at|in|with|to|on"
OF_THE_TRIP = "us|me|trip|journey|tow|board|room|ROOM|hotel|accommodation|accommodations|lodging"


def hand_back_asides(text: Text) -> None:
    for found in find(text, *PAST, *REMARKS):
        if not beside(found.first, "same|like|as|than|DROP"):
            _hand_back(segment(found.first))
    for found in find(text, *REPORTS):
        if not (found.last.next.among("to|with") or beside(found.first, ASKS)):
            _hand_back([word for word in segment(found.first) if word.among(THINGS)])
    for found in find(text, "PERSON is|are|'s|will be? PLAIN|UNKNOWN|MODE"):
        # `My sister is watching the kids`, unlike `my sister is bringing the kids`.
        verb = found.last
        apart = verb.after("in").among("from") or not verb.among(f"{ASKING}|{TRAVELS}|{AWAY}")
        if verb.word.endswith("ing") and apart and not found.first.before("and").among("me|i"):
            _hand_back([verb, *verb.ahead(SEGMENT_ENDS)])
    for found in find(text, "the|this|that|these|those MODE look|looks|was|were|seem|seems"):
        _hand_back([found.first.next])
    for found in find(text, WHEREABOUTS):
        verbs = list(found["who"].through(found["where"]))
        place = found["where"].after("the|a|our|my|this|all")
        away = any(verb.among("is|are|be|'s") for verb in verbs) and not place.among(OF_THE_TRIP)
        # `Staying with my mother` is known to take a wish back.
        known = found["where"].prev.among("staying") and place.among("PERSON|home")
        if away and not known and not place.among(f"{SEGMENT_ENDS}|EDGE|be|come|too|PLACE"):
            _hand_back([found["who"], place])


def hand_back_complaints(text: Text) -> None:
    """`Too much Mexican`. Those about an item that can be exchanged are read by now."""
    for found in find(text, EXCESS):
        if not beside(found.first, "NOT|DROP|PERSON|CHILD"):
            _hand_back(segment(found.first))


def _hand_back(words: list[Token]) -> None:
    for word in words:
        if word.among(VALUES) and not word.used:
            word.tag = "UNKNOWN"
