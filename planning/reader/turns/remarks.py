"""Words around a change: old values, the budget, and changes that no rule could read."""

from wayhold.planning.reader.lodging import ANY_STAY
from wayhold.planning.reader.negation import MENTIONS, Stance, Verdict, negator_of
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.tokens import CLAUSE_ENDS, SEGMENT_ENDS, Token, use
from wayhold.planning.reader.turns.cues import CHANGES
from wayhold.planning.reader.turns.turn import Turn, beside, segment

VAGUE = f"{CHANGES}|add|different|another|other|MORE|LESS|more|better|keep|up|down|again|short"


def skip_old_values(turn: Turn) -> None:
    """`5 nights instead of 4` and `from $2,000 to $2,400` also name what stood before."""
    values = "NUM|MONEY|DATE|TOTAL|CITIES|RATING|TIME"
    for found in find(turn.text, f"NOT the? old={values} night|nights|day|days?"):
        earlier = any(word.among(f"{values}|twice|once") for word in found.first.behind())
        if found.first.among("instead of|rather than|not") and (
            earlier or found.first.word != "not"
        ):
            found.use()
    for found in find(
        turn.text,
        "from old=DATE|NUM|TOTAL|RATING night|nights|day|days? to DATE|NUM|TOTAL|CITIES|RATING",
    ):
        old, request = found["old"], turn.request
        ends = (request.start, request.end)
        stood = old.tag != "DATE" or any(old.value.day == date.day for date in ends)
        verb = beside(old, "move|change|push|shift|postpone|reschedule|switch")
        if stood and (old.tag != "DATE" or (verb and not beside(old, "dates"))):
            turn.text.rename(found.first, found.last.prev, "to")
    for found in find(
        turn.text, f"budget|it|we was|were {values} ,|but|and* now", "TOTAL ,|but|and* now"
    ):
        if beside(found.first, "was|were") or " were " in found.first.word:
            use(found.first, found.last.prev)
    turn.understood |= all(word.among("KEPT|MARK|please") for word in turn.text)


def skip_the_budget(turn: Turn) -> None:
    """`Without going over the budget` asks for what holds anyway."""
    for token in turn.text.every("budget"):
        words = segment(token, f"{SEGMENT_ENDS}|SOFT|if|as")
        bound = token.before("the|our|my|same|current|original|existing|total")
        plain = all(word.among("PLAIN|NOT|LESS|MORE|first") for word in words)
        bounded = bound.among("LESS|in|fits|fit|on|to") or (
            bound.tag == "MORE" and beside(bound, "NOT")
        )
        if bounded and not beside(token, "MONEY"):
            use(bound, token)
            use(negator_of(bound) or token if bound.tag == "MORE" else token)
        elif plain and beside(token, "first|priority") and not beside(token, "NOT"):
            use(words[0], words[-1])


def read_refused_rules(turn: Turn, verdicts: dict[Token, Verdict]) -> None:
    """`No smoking` takes back a wish to smoke. A stay that forbids it still can't be asked for."""
    for token in turn.text.every("RULE"):
        if verdicts[token].stance == Stance.REFUSE and turn.held("house_rules", token.value):
            turn.lift("house_rules", token.value)
            if not beside(token, f"{ANY_STAY}|free"):
                verdicts[token].use()
                use(token)


def expose_changes(turn: Turn) -> None:
    """`And extend the trip` has only harmless words, yet it asks for something."""
    for person in turn.mentioned:
        clause = segment(person, f"{CLAUSE_ENDS}|,")
        rest = [word for word in segment(person) if word.used and word not in turn.mentioned]
        speaks = person.next.among("and") and any(
            word.among(MENTIONS) and word not in turn.mentioned for word in clause
        )
        if person.tag == "PERSON" and not (rest or speaks):
            person.used = False
    for token in turn.text.every(VAGUE):
        varied = token.next.among("cuisines|foods|dishes|kinds|types")
        if not varied and not any(word.used or word.tag == "UNKNOWN" for word in segment(token)):
            token.tag = "UNKNOWN"
