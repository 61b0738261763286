"""Cuisines to eat or to avoid."""

from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.naming import spans_named
from wayhold.planning.reader.negation import Stance, Verdict, is_clouded
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import match_at
from wayhold.planning.reader.tokens import Token, use

FOOD = (
    "food|foods|cuisine|cuisines|restaurant|restaurants|meal|meals|dish|dishes|fare|place|places"
    "|cooking|dining|eateries|joint|joints|spot|spots|flavors|flavours"
)
SITTINGS = "breakfast|breakfasts|lunch|lunches|dinner|dinners"
TIMES = {"once": 1, "twice": 2, "thrice": 3}


def tag_cuisines(draft: Draft) -> None:
    for first, last, cuisine in spans_named(draft.text, draft.names.cuisines):
        head = match_at(last.next, f"style|inspired? {FOOD}")
        # Not `French Quarter`, `Latin American` or `we speak Italian`.
        longer = last.next.tag == "UNKNOWN" and (last.next.capital or last.next.joined)
        if not head and (
            (
                longer
                and last.after("UNKNOWN").tag != "CUISINE"
                and not _is_cuisine(draft, last.next)
            )
            or last.next.among("speaking|quarter|airlines|history|art|culture|citizens")
            or first.prev.among("speak|speaks|speaking|am|are")
        ):
            continue
        if not first.prev.among("latin|south|native|central|north"):
            draft.text.merge(first, head.last if head else last, "CUISINE", cuisine)


def _is_cuisine(draft: Draft, token: Token) -> bool:
    return token.word in draft.names.cuisines


def read_cuisines(draft: Draft, verdicts: dict[Token, Verdict]) -> None:
    for token in draft.text.every("CUISINE"):
        verdict = verdicts[token]
        stance = verdict.stance
        # `We are open to Thai and French` is how people ask for them.
        if stance == Stance.EASY and verdict.cues and verdict.cues[0].word.startswith("open"):
            stance = Stance.WANT
        if stance == Stance.UNSURE or is_clouded(token):
            continue
        counted = _times(token)
        if counted and (stance != Stance.WANT or counted[0] is None):
            continue  # `not more than twice` is a limit that a request can't hold.
        if stance == Stance.REFUSE and token.next.among("for|every|on|at|in"):
            if token.next.next.among(f"{SITTINGS}|day|night|DATE|PLACE"):
                continue
        verdict.use()
        draft.wish("cuisine", stance, token, key=token.value)
        if counted:
            times, first, last = counted
            use(first, last)
            draft.wish("times", times, token, key=token.value)


def _times(cuisine: Token) -> tuple[int | None, Token, Token] | None:
    """How often, or None for an upper limit, with the words that say so."""
    following = match_at(
        cuisine.next,
        f"for|on? bound=MORE|LESS? of? n=NUM times|time|meals|occasions|x|{SITTINGS} end=MORE|LESS?",
        "bound=MORE|LESS? n=once|twice|thrice end=MORE|LESS?",
    )
    if following:
        bounds = [following.named.get(name) for name in ("bound", "end")]
        times = TIMES.get(following["n"].word) or whole(following["n"])
        capped = any(bound and bound.tag == "LESS" for bound in bounds)
        last = following.last.prev if following.last.among(SITTINGS) else following.last
        return None if capped else times, following.first, last
    count = cuisine.before("different|good|meals|meal|of|at")
    if count.tag == "NUM" and not count.used and not count.prev.among("for|of"):
        if cuisine.word.endswith(("s", "meal", "restaurant")) or cuisine.next.among(SITTINGS):
            return None if count.prev.tag == "LESS" else whole(count), count, count
        if count.next.among("meals|meal"):
            return None if count.prev.tag == "LESS" else whole(count), count, count
    return None
