"""Minimum ratings, and how full the days should be."""

import re
from decimal import Decimal

from wayhold.planning.reader.draft import Claim, Draft
from wayhold.planning.reader.food import SITTINGS, times_after, times_from
from wayhold.planning.reader.lodging import HOMES, ROOMS, STAYS
from wayhold.planning.reader.negation import Stance, Verdict, negator_of
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import find, match_at, tag
from wayhold.planning.reader.tokens import CLAUSE_ENDS, SEGMENT_ENDS, Text, Token, use
from wayhold.trips.clock import MEALS
from wayhold.trips.offers import Kind

RATED = "rated|rating|ratings|reviews|score"
KINDS = {
    Kind.STAY: f"{STAYS}|{ROOMS}|{HOMES.replace('place|places|', '')}|stay|ROOM|resort|resorts",
    Kind.MEAL: "restaurant|restaurants|meal|meals|dining|food|eateries|eat",
    Kind.ATTRACTION: "attraction|attractions|sight|sights|activities",
    Kind.TRANSPORT: "transport|transportation",
}
KIND = "|".join(KINDS.values())
VENUES = f"{KINDS[Kind.MEAL]}|{KINDS[Kind.ATTRACTION]}|places|{SITTINGS}"
FULL_DAYS = (
    "fill|pack every|each|the|our|my day|days",
    "days full|packed|busy",
    "every|all meal|meals planned|booked",
    "plan every|all meal|meals",
)
FREE_DAYS = (
    "gaps|free time? is|are fine|ok|okay",
    "leave the|our|my? days free|open",
    f"just|only the? transport|transportation|travel and a|the? {STAYS}",
)


def tag_ratings(text: Text) -> None:
    for found in find(text, "n=NUMERIC"):
        if re.fullmatch(r"\d/5", found.first.word) and (
            found.first.before("MORE|of|a").among(RATED)
            or found.first.next.among(f"star|stars|{RATED}")
        ):
            text.merge(found.first, found.first, "NUM", Decimal(found.first.word[0]))
    for found in find(
        text,
        f"n=NUM +|plus|MORE? star|stars {RATED}?",
        f"word={RATED} of|is|be|should|must|to|:* bound=MORE|LESS? a? n=NUM +?",
        f"n=NUM +|MORE? {RATED}",
    ):
        if found["n"].value <= 10 and not found["n"].next.among("times|meals"):
            scale = match_at(found.last.next, "out of NUM", "/ NUM")
            bound = found.named.get("bound")
            first = bound.next if bound and bound.tag == "LESS" else found.first
            if first is not found.first:
                use(found.first)
            text.merge(first, scale.last if scale else found.last, "RATING", found["n"].value)

    for found in find(text, f"highly|top|well|high {RATED} {KIND} ( n=NUM +|MORE|star|stars* )"):
        text.rename(found.first, found.first.next, "the")
        text.merge(found["n"].prev, found.last, "RATING", found["n"].value)
    for found in find(text, f"{KINDS[Kind.MEAL]}|hotels|stays n=NUM +"):
        if 1 <= found["n"].value <= 5:
            text.merge(found["n"], found.last, "RATING", found["n"].value)


def read_ratings(draft: Draft) -> None:
    for token in draft.text.every("RATING"):
        bound = token.before(f"a|an|of|{RATED}|with")
        below = bound.tag == "LESS"
        negator = negator_of(bound, f"PLAIN|{RATED}") if below else None
        if below and not negator:
            negator = next((t for t in list(bound.behind(CLAUSE_ENDS))[:4] if t.tag == "NOT"), None)
        if below != bool(negator) or bound.tag == "NOT" or token.next.tag == "LESS":
            continue
        if token.value > 5:
            draft.ask("Ratings run from 0 to 5. What is the lowest rating, given {}?", token)
            continue
        kinds, often = _rated(token), _how_many(token)
        if often and not _can_be_counted(token, kinds, often):
            continue
        for word in (negator, *(t for t in token.behind(CLAUSE_ENDS) if t.among(RATED))):
            use(word or token)
        if often:
            use(often.first, often.last)
            last = max(token, often.last, key=lambda word: word.start)
            key = (kinds[0] if kinds else Kind.MEAL, token.value)
            draft.wish("rated", often.value, token, last, key=key)
        for kind in () if often else kinds or (Kind.STAY, Kind.MEAL):
            draft.wish("min_rating", token.value, token, key=kind)


def _how_many(rating: Token) -> Claim | None:
    """The count of `3 restaurants rated 4`, `two 5-star sights` or `rated 4 at least twice`."""
    if often := times_after(rating):
        return often
    rest = rating.after(f"MORE|+|,|{VENUES}")
    if found := match_at(rest, f"for|in|at|on bound=MORE|LESS? n=NUM of? the|our|my? {VENUES}"):
        return Claim(None if found["n"].prev.tag == "LESS" else whole(found["n"]), rest, found.last)
    for word in rating.behind(f"{CLAUSE_ENDS}|and|RATING|MONEY|DATE"):
        if word.among("NUM|once|twice|thrice") and not word.used:
            if any(other.tag == "CUISINE" for other in word.behind(SEGMENT_ENDS)):
                break  # The count is that cuisine's.
            noun = word.after("of|the|our|my|different|good|top|highly|rated|RATING|MORE|+|CUISINE")
            if noun.among(VENUES) and word.tag == "NUM":
                return Claim(None if word.prev.tag == "LESS" else whole(word), word, word)
            return times_from(word.prev) or times_from(word)
    return None


def _can_be_counted(rating: Token, kinds: list[Kind], often: Claim) -> bool:
    """A request counts meals or sights at a rating, and not those of one cuisine."""
    near = (*rating.behind(SEGMENT_ENDS), *rating.ahead(SEGMENT_ENDS))
    plain = not any(word.tag == "CUISINE" for word in near)
    return bool(often.value) and plain and kinds in ([], [Kind.MEAL], [Kind.ATTRACTION])


def _rated(rating: Token) -> list[Kind]:
    """The kinds in the list right after the rating, or else in the one before it."""
    after = rating.after("MORE|+|for|on|all|the|RULE|CUISINE|only|to")
    if after.among(KIND) and after.after(f"{RATED}|MORE").tag != "RATING":
        words = [after]
        if (other := after.after("and|or")).among(KIND) and other.after(
            f"{RATED}|MORE|with|a"
        ).tag != "RATING":
            words.append(other)
    else:
        words = []
        opener = (
            rating.prev if rating.prev.among(",") and rating.prev.prev.tag == "ROOM" else rating
        )
        for token in opener.behind(f"{CLAUSE_ENDS}|,|RATING"):
            if token.among(f"{KIND}|CUISINE|place"):
                words.append(token)
            elif words and not token.among("and|or"):
                break
        if words[1:] and words[-1].prev.tag == "RATING":
            words.pop()
        # `3 stars is enough for the hotel`
        words = words or [t for t in rating.ahead(SEGMENT_ENDS) if t.among(KIND) and _is_for(t)][:1]
    if [word.word for word in words] == ["place"]:
        return [Kind.STAY]  # `A place to eat` has its own noun.
    return [
        kind
        for kind, nouns in KINDS.items()
        if any(word.among(nouns) or (word.tag, kind) == ("CUISINE", Kind.MEAL) for word in words)
    ]


def _is_for(noun: Token) -> bool:
    return noun.before("the|our|my|a|all").among("for|on")


def tag_pace(text: Text) -> None:
    for found in find(text, "full|packed|busy|filled days", "packed|busy schedule|itinerary"):
        if found.first.prev.tag != "NUM":
            text.merge(found.first, found.last, "PACE", True)
    for found in find(text, "NUM meals and? a? sight? a|per|each|every day"):
        if found.first.value == len(MEALS):
            text.merge(found.first, found.last, "PACE", True)
    tag(text, "PACE", *FULL_DAYS, value=True)
    tag(text, "PACE", *FREE_DAYS, value=False)


def read_pace(draft: Draft, verdicts: dict[Token, Verdict]) -> None:
    for token in draft.text.every("PACE"):
        verdict = verdicts[token]
        if verdict.stance != Stance.UNSURE:
            verdict.use()
            draft.wish("full_days", token.value and verdict.stance == Stance.WANT, token)
