"""Whatever no rule used and is not harmless, handed back in the travellers' words."""

from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.lodging import ANY_STAY
from wayhold.planning.reader.negation import MENTIONS, REASONS, Stance, Verdict
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.phrases import PLANS
from wayhold.planning.reader.tokens import (
    CLAUSE_ENDS,
    SEGMENT_ENDS,
    STOPS,
    SUBJECTS,
    Text,
    Token,
    use,
)

HARMLESS = "PLAIN|MARK|LESS|MORE|EASY|FIX|SOFT|BEFORE|AFTER|one|first|second"
OFFERS = f"{ANY_STAY.replace('|place|places', '')}|restaurant|restaurants|bed|beds|seats|class"
TELLING = (
    f"nice|good|great|best|top|big|large|small|new|same|different|one|first|simple|standard"
    f"|budget {OFFERS}",
    f"{OFFERS} each",
    f"{OFFERS} per person|couple",
    f"{OFFERS} for each",
    "own room|rooms",
    "adult|adults only",
    "family room|rooms",
    "place|somewhere to work",
    "room service",
    "house|home cooking",
    "meal|meals included",
    "rest|work day|days|space",
    "time to relax|rest|unwind|work",
    "local|tour|travel guide",
    "meeting room|rooms|space",
    "live music|show",
    "a show",
    "LESS|few|fewer stops",
)
OPENERS = (
    f"{SUBJECTS}|also|would|will|like|love|want|wants|need|needs|prefer|require|please|to|and|have"
    "|am|are|is|it|really|looking|for|with|oh|plus|then|can|could|find|get|book|me|us|MARK|FIX|hope"
)
CLOSERS = "MARK|and|or|with|for|from|to|in|on|at|of|the|a|an|please|thanks|that|we|i|is|are|too|by"
DESIRES = "want|wants|need|needs|require|prefer|like|love|must|should|keep|only"
SERVICE = (
    "plan|plans|planning|planned|itinerary|trip|journey|schedule|vacation|holiday|getaway|help"
    "|assistance|advice|suggestions|recommendations|your|you|budget|cover|include|details|break"
)
"""A wish for one of these is the request itself."""
NEEDS = (
    "need|needs|require|requires|must|want|wants|use|uses|allergic|allergy|allergies|wheelchair"
    "|disabled|disability|blind|deaf|crutches|stairs|vegan|vegans|vegetarian|vegetarians|celiac"
    "|kosher|halal|diabetic|asthma"
)
"""A reason with one of these words may hold a wish of its own."""
PASTIMES = (
    "cycling|biking|hiking|walking|sailing|cruising|camping|backpacking|skiing|boating|trekking"
    "|hitchhiking|motorcycling|riding|rafting|kayaking|surfing|shopping|fishing|golfing|hunting"
    "|cycle|bike|hike|walk|sail|cruise|camp|backpack|ski|ride"
)


def withdraw_doubted(draft: Draft, verdicts: dict[Token, Verdict]) -> None:
    """A negator that nothing explains may belong to a wish that was read as wanted."""
    doubted = set()
    for negator in draft.text.every("NOT"):
        rest = list(negator.ahead(SEGMENT_ENDS))
        if any(token.tag == "UNKNOWN" or token.among(OFFERS) for token in rest):
            continue
        ahead = next((token for token in rest if token in verdicts), None)
        behind = next(
            (t for t in negator.behind("EDGE" if not rest else ".") if t in verdicts), None
        )
        nearest = ahead or behind
        if nearest and verdicts[nearest].stance == Stance.REFUSE:
            negator.used = nearest.used
        elif _gives_reason(negator):
            use(negator)
        elif nearest and not nearest.among("PLACE|PERSON|CHILD"):
            doubted.add(nearest)
    for token in doubted:
        token.used = False
    draft.wishes = [wish for wish in draft.wishes if wish.first not in doubted]


def _gives_reason(token: Token) -> bool:
    """`No flights, because they make me nervous` explains a wish and adds none."""
    clause_ends = ",|.|;|!|?|but|and|so"
    if any(word.among(f"{NEEDS}|{OFFERS}") for word in (token, *token.ahead(clause_ends))):
        return False
    for earlier in token.behind(clause_ends):
        if earlier.among(f"{NEEDS}|{OFFERS}"):
            return False
        if earlier.among(REASONS) and earlier.next.among(f"{SUBJECTS}|it|of|to|some|one of us"):
            sentence = (*earlier.behind(), *token.ahead())
            return any(other.used and other.among("MODE|ROOM|RULE|CHILD") for other in sentence)
    return False


def leftovers(draft: Draft) -> list[str]:
    text = draft.text
    _excuse(text)
    _expose(draft)
    for found in find(text, "one way"):
        question = "Wayhold plans round trips, and the request says {}. When is the return?"
        draft.ask(question, found.first, found.last)
    reports = []
    for stretch in _stretches(text):
        telling = [t for t in stretch if t.tag == "UNKNOWN" or not t.among(HARMLESS)]
        if len(telling) == 1 and _is_bare_number(telling[0]):
            draft.ask("What does {} stand for? Say what it counts, or its currency.", telling[0])
        elif telling:
            reports.append(text.written(*_trimmed(stretch, telling)))
    return reports + draft.unmet


def _is_bare_number(token: Token) -> bool:
    counts_something = token.next.among("PLAIN|%") and not token.next.among(CLOSERS)
    return token.tag == "NUM" and not counts_something


def _expose(draft: Draft) -> None:
    """Harmless words that make a wish where they stand."""
    for found in find(draft.text, *TELLING):
        found.first.tag = "UNKNOWN"
    for sentence in _untouched_sentences(draft.text):
        # `We want to stay with locals` has only everyday words, yet it asks for something.
        cue = next((token for token in sentence if token.among(DESIRES)), None)
        wanted = [token for token in cue.ahead() if token.tag != "MARK"] if cue else []
        if wanted and not any(token.among(SERVICE) for token in wanted[:6]):
            wanted[-1].tag = "UNKNOWN"
    if not any(wish.subject == "room_type" for wish in draft.wishes):
        for token in draft.text.every("privacy"):
            token.tag = "UNKNOWN"
    for found in find(draft.text, f"{OFFERS} with|by|beside|next"):
        rest = list(found.last.ahead(SEGMENT_ENDS))
        if rest and all(token.tag == "PLAIN" and not token.among("us|me|them") for token in rest):
            rest[-1].tag = "UNKNOWN"


def _untouched_sentences(text: Text) -> list[list[Token]]:
    """Those of harmless words only, of which no rule has used any."""
    sentences: list[list[Token]] = [[]]
    for token in text:
        if token.opens_line or token.prev.among(STOPS):
            sentences.append([])
        sentences[-1].append(token)
    return [
        sentence
        for sentence in sentences
        if all(token.among("PLAIN|MARK") and not token.used for token in sentence)
    ]


def _excuse(text: Text) -> None:
    """Unknown words whose place in the sentence shows that they ask for nothing."""
    for found in find(
        text,
        f"you|please|me|us|to|in|with word=UNKNOWN up|out|together? me|us? a|an|the|our|my {PLANS}",
        "my name is word=UNKNOWN UNKNOWN?",
        "you are a|an|the|so? word=UNKNOWN",
        "work|life|year|month|week is|has been? so|really|very? word=UNKNOWN",
    ):
        use(found["word"], found.last if found.first.next.among("name") else None)
    for closing in text.every("thanks|regards|cheers|sincerely|best"):
        signature = list(closing.after(",|-|!").through(text.tail))[:-1]
        names = (text.written(word)[0].isupper() or word.among(".") for word in signature)
        if len(signature) <= 3 and (len(signature) == 1 or all(names)):
            for word in signature:
                word.used |= word.tag == "UNKNOWN" and closing.next is not word
    for found in find(text, "NUM? among|of the NUM MARK|EDGE|are|is"):
        use(found.first, found.last.prev)  # `Two of the six`
    for token in text.every("UNKNOWN"):
        if _only_joins(token) or _gives_reason(token):
            use(token)
    for found in find(text, "ORD wedding? anniversary|birthday|time|trip|visit|vacation"):
        found.use()
    for token in text.every("NUM"):
        if token.next.among(".|)") and (token.opens_line or token.prev.tag == "EDGE"):
            use(token)  # The number of an item in a list.


def _only_joins(word: Token) -> bool:
    """A verb that only ties the trip to a place, date or amount: `jetting to Austin`."""
    if word.among(PASTIMES) or word.capital:
        return False
    target = word.after("to|from|toward|towards|into|through|off|out|between|at|within|a|the|of|on")
    if target.tag == "CITIES" and word.next is target:
        return word.prev.among("to|will|and") or word.word.endswith("ing")
    if word.among("running"):
        return target.tag == "DATE" or word.after("from|for").among("DATE|NUM")
    if word.among("safe"):
        return word.after("for").tag == "CHILD"
    if word.next.among("budget"):
        return word.next.after("PLAIN|LESS").tag == "MONEY"
    verb = word.word.endswith("ing") or word.prev.among("and|that|which|will|then")
    if verb and word.next.among("to|from|toward|towards|into|through|off|out"):
        return target.used and target.among("PLACE|CITIES|DATE")
    passive = word.word.endswith("ed") and word.prev.among("is|are|be|been")
    return passive and target is not word.next and target.among("DATE|MONEY|budget")


def _stretches(text: Text) -> list[list[Token]]:
    """Runs of unused tokens within one clause or list item."""
    stretches: list[list[Token]] = [[]]
    for token in text:
        breaks = token.used or token.among(f"{CLAUSE_ENDS}|,|and|(|)")
        if (breaks or token.opens_line) and stretches[-1]:
            stretches.append([])
        if not breaks:
            stretches[-1].append(token)
    return stretches


def _trimmed(stretch: list[Token], telling: list[Token]) -> tuple[Token, Token]:
    first = next(t for t in stretch if t is telling[0] or not t.among(OPENERS))
    last = next(t for t in reversed(stretch) if t is telling[-1] or not t.among(CLOSERS))
    # `Cheap` and `or sushi` mean little without the wish that they lean on.
    if (
        last is telling[-1]
        and last.next.used
        and last.next.among("CUISINE|MODE|ROOM")
        and not last.next.opens_line
    ):
        last = last.next
    if first.prev.tag == "NOT" and not first.opens_line:
        first = first.prev
    lean = first.before("or|nor|and|,")
    if lean.used and lean.among(MENTIONS) and not first.opens_line:
        negator = next((t for t in lean.behind(SEGMENT_ENDS) if t.tag == "NOT"), None)
        if (
            negator
            and (first.among("or|nor") or lean.tag == "CUISINE")
            and not any(t.tag == "NOT" for t in stretch)
        ):
            first = negator
    return first, last
