"""Which words a `drop`, `never mind` or `instead of` governs."""

from wayhold.planning.reader.negation import LINKS, MENTIONS, OWN_VERDICT
from wayhold.planning.reader.tokens import CLAUSE_ENDS, SEGMENT_ENDS, SUBJECTS, Token
from wayhold.planning.reader.turns.cues import RULES, Drop
from wayhold.planning.reader.turns.turn import Turn


def mark_dropped(turn: Turn) -> None:
    times = (turn.held("windows", key) for key in turn.keys_of("windows"))
    held = {f"{time:%H:%M}": time for time in times}
    for cue in turn.text.every("DROP|DROPPED"):
        words = _ahead(cue) if cue.tag == "DROP" else _behind(cue)
        cue.used = bool(words)
        for word in words:
            turn.draft.dropped[word] = cue
            if word.tag == "TIME" and word.value is None:
                word.value = held.get(word.word)  # `11:15` is the one that the request has.


def _ahead(cue: Token) -> list[Token]:
    words: list[Token] = []
    for token in cue.ahead(f"{CLAUSE_ENDS}|DROP|FIX"):
        if token.among(SEGMENT_ENDS) and not (words and _goes_on(token)):
            break
        words.append(token)
        if cue.value == Drop.SWAP and token.among(MENTIONS) and not token.next.among("and|or"):
            break
    return words


def _goes_on(link: Token) -> bool:
    """Whether another item of the same list follows, and not a clause of its own."""
    if link.prev.tag == "TIME" and link.next.among("by|before|BEFORE"):
        return True
    item = link.after(f"{LINKS}|our|my")
    rest = [item, *item.ahead(SEGMENT_ENDS)]
    listed = link.among("and") or (link.among(",") and rest[-1].next.among(",|and"))
    listed |= link.among(",") and link.next.among("and")
    own = any(word.among(f"{OWN_VERDICT}|{SUBJECTS}|MONEY|EASY") for word in rest)
    return listed and not own and (item.prev.among("the") or item.tag == link.before(",").tag)


def _behind(cue: Token) -> list[Token]:
    words: list[Token] = []
    for token in cue.behind(CLAUSE_ENDS):
        listed = token.among("and") and token.prev.tag == token.next.tag != "PLAIN"
        if token.among(SEGMENT_ENDS) and not listed:
            break
        words.append(token)
    return words[::-1]


def excuse(words: list[Token]) -> None:
    """The `ban` of `drop the flight ban` is no wish of its own."""
    for word in words:
        word.used |= word.among(RULES)


def report_undropped(turn: Turn) -> None:
    """A word that drops nothing that a rule has read is handed back."""
    dropped = turn.draft.dropped
    effective = {cue for word, cue in dropped.items() if word.used}
    excuse([word for word, cue in dropped.items() if cue in effective])
    for cue in set(dropped.values()) - effective:
        cue.tag, cue.used = "UNKNOWN", False
