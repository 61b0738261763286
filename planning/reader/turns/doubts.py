"""Turns that the rules would read wrongly, and that get a question or are handed back instead."""

from wayhold.planning.reader.draft import Wish
from wayhold.planning.reader.negation import AWAY, MENTIONS, Stance
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.tokens import CLAUSE_ENDS, SEGMENT_ENDS, STOPS, SUBJECTS, Token
from wayhold.planning.reader.turns.company import COMES
from wayhold.planning.reader.turns.cues import CHANGES
from wayhold.planning.reader.turns.turn import Turn, beside, segment

ENQUIRES = "is|are|does|do|did|was|what|which|when|where|why|how|who"
PROPOSES = "about|if|possible|not|ok|okay|way|chance|think|mind"
CONDITIONS = "if|unless|provided|assuming|depending|otherwise"
POLITE = "ok|okay|alright|fine|please|so|could|can|may|would|sense|help|helps|trouble"
QUALIFIES = "with|in|near|for|at|on|to|of|from|that|which|where|as|or|during"
WHOLE_TRIP = (
    *("cuisine", "house_rule", "room_type", "mode", "place", "min_rating", "rated"),
    *("budget", "caps", "nightly_cap", "longest_drive_minutes"),
)
"""The wishes that a request can't tie to a city or a day."""
FOR_A_PART = (
    "A wish can't be for one city or day, as in {}. Should it hold for the whole trip? If so, say"
    " it without the city or day."
)


def ask_about_enquiries(turn: Turn) -> None:
    """`Is the hotel pet friendly?` asks about the trip, and for no change to it."""
    for token in turn.text.every(ENQUIRES):
        rest = list(token.ahead())
        inverted = token.among("why|which|who|where") and token.next.among("is|are|do|does|did")
        asks = rest and (inverted or rest[-1].next.among("?"))
        opens = asks and token.prev.among(f"{STOPS}|EDGE")
        if opens and not any(word.among(PROPOSES) for word in rest[:3]):
            question = "Is {} a change to make? If so, say it as one. `wayhold show` has the trip."
            turn.draft.ask(question, token, rest[-1])


def ask_about_wording(turn: Turn) -> None:
    """Runs once the words are tagged, and before any rule acts on them."""
    text, ask = turn.text, turn.draft.ask
    for found in find(
        text, "more|less|fewer|extra CUISINE", "CUISINE once|twice? is|are|will|would be? enough"
    ):
        if not any(word.among("NUM|once|twice") for word in found.last.ahead()):
            ask('How many times is {}? Say "at least 3 times".', found.first, found.last)
    for found in find(text, "first|second|last|final|other NUM nights|days"):
        if beside(found.first, f"{MENTIONS}|RATING|MONEY") and not beside(found.first, "PLACE"):
            ask(FOR_A_PART, found.first, found.last)
    for cue in text.every("DROP|EASY|NOT"):
        # `No need for the dog to stay home` takes back an absence.
        words = [cue, *cue.ahead(SEGMENT_ENDS)]
        who = any(word.among("RULE|PERSON|CHILD") for word in segment(cue))
        away = words[-1].among("home|behind") and any(w.among(f"{AWAY}|leave") for w in words)
        if who and away and not cue.prev.among("can|could"):
            ask('Who comes along, given {}? Say "the dog is coming".', cue, words[-1])


def doubt_wishes(turn: Turn) -> None:
    """Runs once the wishes are read, and before they are written into the request."""
    draft = turn.draft
    for wish in list(draft.wishes):
        if wish in turn.implied or wish.first in draft.dropped:
            continue
        if _is_only_mentioned(wish):
            draft.wishes.remove(wish)
            wish.first.used = False
        elif wish.first.tag == "CHILD" and _only_has_a_taste(wish.first):
            draft.wishes.remove(wish)
        elif wish.subject in WHOLE_TRIP and (part := _part_meant(turn, wish)):
            first, *_, last = sorted((wish.first, wish.last, part), key=lambda word: word.start)
            draft.ask(FOR_A_PART, first, last)
    for word in turn.text.every(CONDITIONS):
        clause = list(word.ahead(f"{CLAUSE_ENDS}|,"))
        plain = all(other.among("PLAIN") and not other.used for other in clause)
        polite = plain and any(other.among(POLITE) for other in clause)
        # `It would be great if we had a private room` has the wish inside its condition.
        outside = any(other.used for other in (*word.behind(), *(clause or [word])[-1].ahead()))
        inside = word.among("if") and word.prev.among("great|nice|good|appreciate|it|love|what")
        if clause and outside and not polite and not (inside and any(w.used for w in clause)):
            question = 'Wayhold can\'t weigh {}. Say the change without it, or with "if possible".'
            draft.ask(question, word, clause[-1])


def _is_only_mentioned(wish: Wish) -> bool:
    """`Car repair` and `the BBQ is overrated` ask for neither, nor does `too early to fly`."""
    if wish.value != Stance.WANT or not wish.first.among(MENTIONS):
        return False
    for word in wish.last.ahead(f"{SEGMENT_ENDS}|{SUBJECTS}|{MENTIONS}|{QUALIFIES}"):
        if word.tag == "UNKNOWN" and not word.used and not word.among(f"{CHANGES}|tonight"):
            return True
    return wish.subject == "mode" and any(
        word.among("TIME|later|earlier|cheaper") and not word.used
        for word in wish.first.behind(SEGMENT_ENDS)
    )


def _only_has_a_taste(child: Token) -> bool:
    """`My kid won't touch Indian` is about food, and says nothing new of the stay."""
    return any(word.tag == "CUISINE" for word in child.ahead(f"{SEGMENT_ENDS}|{SUBJECTS}|{COMES}"))


def _part_meant(turn: Turn, wish: Wish) -> Token | None:
    """The city or day of `Thai in Houston`, `on day 2, no taxis` and `the second hotel`."""
    words = segment(wish.first, f"{STOPS}|,|and|but|so|because|since")
    lead = words[0].prev
    if lead.among(",") and (opening := segment(lead.prev))[0].among("in|on|for|while|during"):
        words += opening
    for word in words:
        if word.among("DAY|DATE") and not word.used:
            return word
        if len(turn.cities) > 1 and wish.subject != "place" and _is_one_stop(turn, word):
            return word
    return None


def _is_one_stop(turn: Turn, word: Token) -> bool:
    if word.among("first|second|last|other"):
        return word.next.among("hotel|stay|city|stop|leg|half|part")
    own = word.tag == "PLACE" and any(city.name in turn.cities for city in word.value.cities)
    counted = word.prev.prev.among("night|nights|day|days|NUM") and word.prev.prev.used
    return own and (not word.used or (word.prev.among("in|for") and not counted))
