"""Cuisines to eat or to avoid."""

from wayhold.planning.reader.draft import Claim, Draft
from wayhold.planning.reader.naming import spans_named
from wayhold.planning.reader.negation import Stance, Verdict, is_clouded
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import match_at
from wayhold.planning.reader.tokens import CLAUSE_ENDS, Token, use

FOOD = (
    "food|foods|cuisine|cuisines|restaurant|restaurants|meal|meals|dish|dishes|fare|place|places"
    "|cooking|dining|eateries|joint|joints|spot|spots|flavors|flavours"
)
SITTINGS = "breakfast|breakfasts|lunch|lunches|dinner|dinners"
TIMES = {"once": 1, "twice": 2, "thrice": 3}


def tag_cuisines(draft: Draft) -> None:
    cuisines = draft.names.cuisines
    for first, last, cuisine in spans_named(draft.text, cuisines):
        head = match_at(last.next, f"style|inspired? {FOOD}")
        after = last.next
        # Not `French Quarter`, `Latin American` or `we speak Italian`.
        in_name = after.tag == "UNKNOWN" and (after.capital or after.joined)
        other_sense = (
            (in_name and after.word not in cuisines)
            or after.among("speaking|quarter|airlines|history|art|culture|citizens")
            or first.prev.among("speak|speaks|speaking")
            or (first.prev.among("am|are") and first.prev.prev.among("i|we|you|PERSON"))
        )
        if (head or not other_sense) and not first.prev.among("latin|south|native|central|north"):
            draft.text.merge(first, head.last if head else last, "CUISINE", cuisine)


def read_cuisines(draft: Draft, verdicts: dict[Token, Verdict]) -> None:
    for token in draft.text.every("CUISINE"):
        verdict, often = verdicts[token], _how_often(token)
        stance = verdict.stance
        # `We are open to Thai and French` is how people ask for them.
        if stance == Stance.EASY and verdict.cues[0].word == "open to":
            stance = Stance.WANT
        # A request can't hold `at most twice`, or `not for breakfast`.
        capped = often is not None and (stance != Stance.WANT or often.value is None)
        partly = match_at(token.next, f"for|every|on|at|in {SITTINGS}|day|night|DATE|PLACE")
        if stance == Stance.UNSURE or capped or (partly and stance == Stance.REFUSE):
            continue
        if not is_clouded(token):
            verdict.use()
            last = often.last if often and often.last.start > token.start else token
            draft.wish("cuisine", stance, token, last, key=token.value)
            if often:
                use(often.first, often.last)
                draft.wish("times", often.value, token, last, key=token.value)


def times_from(token: Token) -> Claim | None:
    """Reads `at least twice`. Its value is None where the words give a most."""
    found = match_at(
        token,
        "for|on|in? bound=MORE|LESS? of? n=NUM times|time|meals|occasions|x end=MORE|LESS?",
        "bound=MORE|LESS? n=once|twice|thrice end=MORE|LESS?",
        "n=NUM MORE times",
    )
    if found is None:
        return None
    capped = any(token.tag == "LESS" for token in found.named.values())
    times = TIMES.get(found["n"].word) or whole(found["n"])
    return Claim(None if capped else times, found.first, found.last)


def times_after(token: Token) -> Claim | None:
    """Also across harmless words: `we love Thai. Try to include it at least twice`."""
    same_clause = True
    for word in token.ahead(until="EDGE"):
        if same_clause and (often := times_from(word)):
            return often
        if word.used or not word.among("PLAIN|MARK|SOFT|MORE"):
            break
        same_clause &= not word.among(f"{CLAUSE_ENDS}|and")
        same_clause |= word.among("it|them|this|these|those|such|there")
    return None


def _how_often(cuisine: Token) -> Claim | None:
    """The least number of meals. Its value is None where the words give a most."""
    if often := times_after(cuisine):
        return often
    count = cuisine.before("different|good|meals|meal|of|at|our|my|the|should|must|to|be|are")
    counts_meals = cuisine.word.endswith(("s", "meal", "restaurant")) or (
        cuisine.next.among(SITTINGS) or count.after("of|our|my|the").among("meals|meal")
    )
    if count.tag == "NUM" and counts_meals and not count.used:
        return Claim(None if count.prev.tag == "LESS" else whole(count), count, count)
    return None
