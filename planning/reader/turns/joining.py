"""People who join the party or drop out of it."""

from wayhold.planning.reader import party
from wayhold.planning.reader.lodging import ALLOW, ANY_STAY
from wayhold.planning.reader.negation import Stance
from wayhold.planning.reader.patterns import match_at
from wayhold.planning.reader.people import People
from wayhold.planning.reader.phrases import BE
from wayhold.planning.reader.tokens import SEGMENT_ENDS, STOPS, Token, use
from wayhold.planning.reader.turns.company import AUX, COMES, HOW_MANY
from wayhold.planning.reader.turns.cues import Drop
from wayhold.planning.reader.turns.turn import Turn, beside
from wayhold.trips.offers import HouseRule
from wayhold.trips.request import MAX_TRAVELLERS

JOINS = (
    f"{AUX}|wants|want|like|decided|going* {COMES} along|with? us|me|in? too?",
    f"{BE} in too? MARK|EDGE",
)
LEAVES = (
    f"{AUX}* NOT|DROP be? able|going? to? {COMES}|go|going|travel|traveling|travelling",
    f"{AUX}* NOT be? able? to? make|making it",
    f"{AUX}* NOT be? able? to? FIX",
    f"{AUX}* dropped|drop|drops|dropping|backed|backing|pulled|pulling|bowed out",
    f"{AUX}* cancelled|canceled|bailed|cancel",
    f"{AUX}* stay|stays|staying at? home|behind",
    f"{BE} out",
)
WHO = "PERSON|CHILD|RULE|one of us|TOTAL|someone|somebody"
PLAINLY = "join|joins|joining|joined|too|along|us|me|NOT|out|home|behind"
"""An unknown word is taken for a name only beside these: `Rain is coming` adds nobody."""
OWNERS = "the|our|my|her|his|their"


def read_joining(turn: Turn) -> int:
    """Reads `X is joining` and `X can't come`, and gives the change in the party."""
    change = 0
    for token in turn.text.every("HEADS"):
        gone = match_at(token.next, *LEAVES)
        found = gone or match_at(token.next, *JOINS)
        use(token, found.last if found else token)
        change += -abs(token.value or 0) if gone else token.value or 0
        if not token.value or (beside(token, "NOT") and not gone):
            turn.draft.ask(HOW_MANY, token)
        turn.understood = True
    for token in turn.text:
        if _is_someone(token) and not _is_someone(token.next):
            change += _read_group(turn, _group_ending(token))
    return change


def _read_group(turn: Turn, group: list[Token]) -> int:
    last, lead = group[-1], group[0].before(f"along|also|{OWNERS}")
    verb = owned.last.next if (owned := match_at(last.next, "of mine|ours")) else last.next
    gone = match_at(verb, *LEAVES)
    found = gone or match_at(verb, *JOINS)
    if found is None:
        told = lead.among("add|adding|bring|bringing|take|taking|count|include|plus|+|DROP|without")
        plain = (
            lead.value != Drop.WAIVE and not beside(last, "NOT|ROOM") and not last.next.among("to")
        )
        if not (told and plain and last.among("PERSON|CHILD")):
            return 0
        use(lead)
        leaves = lead.among("DROP|without") or last.next.among("out|off")
        return _count(turn, group, -1 if leaves else 1, lead)
    verbs = list(found.first.through(found.last))
    with_speaker = lead.among("and") and lead.prev.among("me|i|myself")
    span = found.last.after("only|just")
    for_a_while = span.among("for|at|later") and not span.after("the|this|whole").among("trip")
    if with_speaker or (_is_a_total(last) and not gone and not _adds(turn, verbs)):
        return 0
    unsure = last.tag == "UNKNOWN" and not any(verb.among(PLAINLY) for verb in verbs)
    # `He isn't coming, he just recommended it` may be about someone who was never counted.
    explained = match_at(found.last.after("with|us|,|-|."), "he|she|they was|were? just|only|never")
    if unsure or explained or for_a_while or lead.among("only|just|if|unless|maybe"):
        turn.draft.ask(HOW_MANY, group[0], found.last)
        return 0
    found.use()
    return _count(turn, group, -1 if gone else 1, found.last)


def _is_a_total(token: Token) -> bool:
    return token.tag == "TOTAL" or (token.tag == "PERSON" and token.value.noun == "adults")


def _adds(turn: Turn, verbs: list[Token]) -> bool:
    """`Two people are joining us`, unlike `four people are coming` or `joining the trip`."""
    joins = any(word.among("join|joining|joined|too") for word in verbs)
    return joins and not (turn.request.travellers == 1 and verbs[-1].next.among("the|this|on"))


def _is_someone(token: Token) -> bool:
    opens = token.capital or token.prev.among(f"{STOPS}|,|and")
    return not token.used and (token.among(WHO) or (token.tag == "UNKNOWN" and opens))


def _group_ending(last: Token) -> list[Token]:
    """All of `Tom, Ann and my sister`."""
    group = [last]
    while len(group) < MAX_TRAVELLERS:
        link = group[0].before(OWNERS)
        other = link.before(",") if link.among("and") else link.prev
        listed = link.among("and") or (link.among(",") and len(group) > 1)
        if not (
            listed and _is_someone(other) and other.before(OWNERS).among(f"{SEGMENT_ENDS}|add|FIX")
        ):
            break
        group.insert(0, other)
    return group


def _count(turn: Turn, group: list[Token], sign: int, verb: Token) -> int:
    """Pets and children bring or take their house rule. What has no number is a question."""
    draft, count = turn.draft, 0
    for token in group:
        people = token.value if isinstance(token.value, People) else None
        if token.tag == "RULE":
            if sign < 0:
                draft.wish("absent", Stance.REFUSE, token, key=token.value)
            continue
        use(token)
        turn.understood = True
        if token.tag == "CHILD" and people:
            _change_rule(turn, token, people, sign)
            if sign > 0 and _is_about_the_rule(token, people, verb):
                continue
        heads = people.count if people else token.value if token.tag == "TOTAL" else 1
        has_pets = turn.held("house_rules", HouseRule.PETS)
        if not heads or (token.tag == "UNKNOWN" and sign < 0 and has_pets):
            draft.ask(HOW_MANY, token, max(token, verb, key=lambda word: word.start))
        count += sign * (heads or 0)
    return count


def _change_rule(turn: Turn, child: Token, people: People, sign: int) -> None:
    """Where only some of the children stay behind, the rule stands."""
    all_of_them = child.word.split()[0] in OWNERS.split("|") and child.word.endswith(
        ("kids", "children")
    )
    if sign > 0 and party.is_young(people, []):
        turn.draft.wish("house_rule", Stance.WANT, child, key=HouseRule.CHILDREN)
    elif sign < 0 and all_of_them:
        turn.draft.wish("absent", Stance.REFUSE, child, key=HouseRule.CHILDREN)


def _is_about_the_rule(child: Token, people: People, verb: Token) -> bool:
    """`Children under 10 are coming, so the stay must allow them` doesn't recount the party."""
    of_stays = "under" in child.word or beside(child, f"{ANY_STAY}|{ALLOW}", STOPS) is not None
    vague = people.count is None or child.word.startswith("a ")
    return (of_stays and vague) or (
        people.count is None and verb.among("bring|bringing|take|taking|include")
    )
