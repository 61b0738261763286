"""Stays, restaurants and sights that the request names."""

from collections.abc import Sequence
from itertools import takewhile

from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.names import key, landmark_called, landmark_key
from wayhold.planning.reader.naming import spans_named
from wayhold.planning.reader.negation import Stance, Verdict, is_clouded
from wayhold.planning.reader.tokens import Text, Token
from wayhold.trips.reading import Landmark
from wayhold.trips.request import MAX_LISTED

NAMES_NEXT = "see|visit|at|skip|avoid|include|not|drop|remove|replace|swap|add|keep"
CUES = f"{NAMES_NEXT}|seeing|visiting|including|to|try|tour|miss|NOT"
LONGEST_PART = 6


def may_name_one(text: Text) -> bool:
    """Whether any words that no rule explained look like a name."""
    for token in text:
        if not token.used and not token.among("MARK|LESS|MORE|EASY"):
            cued = any(other.among(f"{CUES}|the") for other in list(token.behind(",|.|;"))[:4])
            if token.capital or (token.tag != "PLAIN" and cued):
                return True
    return False


def tag_landmarks(draft: Draft, landmarks: Sequence[Landmark]) -> None:
    if not landmarks:
        return
    text, names = draft.text, draft.names
    taken = {*names.cities, *names.regions, *names.cuisines}
    index = {landmark_key(landmark.name): landmark.name for landmark in landmarks}
    for first, last, name in spans_named(text, {k: v for k, v in index.items() if k not in taken}):
        if _is_a_name(list(first.through(last))):
            text.merge(first, last, "LANDMARK", name)
    # Part of a name will do after a plain cue: `see the Needle`.
    parts = [t for t in text.every("UNKNOWN") if t.prev.among("the") or t.capital]
    for first in [
        t for t in parts if t.before("the").among(CUES) or (t.capital and t.prev.among("the"))
    ][:MAX_LISTED]:
        rest = takewhile(lambda t: t.tag == "UNKNOWN" or t.capital, first.ahead())
        last = [first, *rest][:LONGEST_PART][-1]
        written = text.written(first, last)
        is_place = any(key(word.word) in taken for word in first.through(last))
        if first.is_merged_away or is_place or first.prev.among("to"):
            continue
        if whole_name := landmark_called(written, landmarks):
            text.merge(first, last, "LANDMARK", whole_name)


def _is_a_name(words: list[Token]) -> bool:
    """A stay called `Private Room` must not swallow the wish for one."""
    if words[0].before("the").among(NAMES_NEXT):
        return True
    if any(word.among("private|entire|shared|friendly") for word in words):
        return False
    distinctive = any(word.tag == "UNKNOWN" for word in words)
    return (words[0].capital and len(words) > 1) or (distinctive and words[0].prev.among("the|and"))


def read_landmarks(draft: Draft, verdicts: dict[Token, Verdict]) -> None:
    for token in draft.text.every("LANDMARK"):
        verdict = verdicts[token]
        # `A hotel near the Alamo` is not a visit to it.
        beside = token.before("the|to|of|from").among("UNKNOWN|next|by|around|been|seen|went")
        if verdict.stance != Stance.UNSURE and not beside and not is_clouded(token):
            verdict.use()
            draft.wish("place", verdict.stance, token, key=token.value)
