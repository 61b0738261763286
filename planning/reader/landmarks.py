"""Stays, restaurants and sights that the request names."""

from collections.abc import Sequence

from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.names import key, landmark_called, landmark_key
from wayhold.planning.reader.naming import spans_named
from wayhold.planning.reader.negation import Stance, Verdict, is_clouded
from wayhold.planning.reader.tokens import Text, Token
from wayhold.trips.reading import Landmark

CUES = "see|seeing|visit|visiting|at|include|including|to|skip|avoid|try|tour|miss|except|NOT"
LONGEST_PART = 6


def may_name_one(text: Text) -> bool:
    """Whether any words that no rule explained look like a name."""
    for token in text:
        if not token.used and not token.among("MARK|LESS|MORE|EASY"):
            cued = token.before("the|PLACE|CUISINE|PLAIN").among(CUES) or any(
                other.among(CUES) for other in list(token.behind(",|.|;"))[:4]
            )
            if token.capital or (token.tag != "PLAIN" and (cued or token.prev.among("the"))):
                return True
    return False


def tag_landmarks(draft: Draft, landmarks: Sequence[Landmark]) -> None:
    text, names = draft.text, draft.names
    index = {landmark_key(landmark.name): landmark.name for landmark in landmarks}
    for taken in (*names.cities, *names.regions, *names.cuisines):
        index.pop(taken, None)
    for first, last, name in spans_named(text, index):
        words = list(first.through(last))
        # A stay called `Private Room` must not swallow the wish for one.
        cued = first.before("the").among("see|visit|at|skip|avoid|include")
        proper = all(word.capital or word.tag != "UNKNOWN" for word in words) and first.capital
        if (
            cued
            or (proper and len(words) > 1 and not _is_wish(words))
            or (
                first.prev.among("the|and")
                and any(w.tag == "UNKNOWN" for w in words)
                and not _is_wish(words)
            )
        ):
            text.merge(first, last, "LANDMARK", name)
    tried = 0
    for token in text.every("UNKNOWN"):
        if token.prev.next is not token or not token.before("the").among(CUES) or tried == 20:
            continue
        run = [token]
        while len(run) < LONGEST_PART and (run[-1].next.tag == "UNKNOWN" or run[-1].next.capital):
            run.append(run[-1].next)
        written = text.written(token, run[-1])
        known = (
            key(written) in names.cities
            or key(written) in names.regions
            or key(written) in names.cuisines
        )
        if (
            (token.capital or token.prev.among("the"))
            and not known
            and token.prev.among("the|at|see|visit")
        ):
            tried += 1
            if name := landmark_called(written, landmarks):
                text.merge(token, run[-1], "LANDMARK", name)


def _is_wish(words: list[Token]) -> bool:
    return any(word.among("private|entire|shared|friendly") for word in words)


def read_landmarks(draft: Draft, verdicts: dict[Token, Verdict]) -> None:
    for token in draft.text.every("LANDMARK"):
        verdict, lead = verdicts[token], token.before("the|to|of|from")
        stance = verdict.stance
        # `A hotel near the Alamo` is not a visit to it.
        if (
            stance != Stance.UNSURE
            and lead.tag != "UNKNOWN"
            and not lead.among("next|by|around")
            and not is_clouded(token)
        ):
            verdict.use()
            draft.wish("place", stance, token, key=token.value)
