"""How many travel after a turn: a new total, or people who join or drop out."""

from wayhold.planning.reader import party
from wayhold.planning.reader.lodging import ALLOW, ANY_STAY
from wayhold.planning.reader.negation import Stance, Verdict
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import find, match_at, tag
from wayhold.planning.reader.people import GROUPS, HEADS, People
from wayhold.planning.reader.phrases import BE
from wayhold.planning.reader.tokens import SEGMENT_ENDS, STOPS, Text, Token, use
from wayhold.planning.reader.turns.turn import Turn, beside, segment
from wayhold.trips.offers import HouseRule

AUX = f"{BE}|will|would|has|have|had|can|do|does|also|now|just|all|both|actually|unfortunately|to"
COMES = "come|comes|coming|join|joins|joining|joined|tagging|tag"
JOINS = (
    f"{AUX}|wants|want|like|decided|going* {COMES} along|with? us|me|in? too?",
    f"{BE} in MARK|EDGE",
)
LEAVES = (
    f"{AUX}* NOT|DROP be? able|going? to? {COMES}|go|going|travel|traveling|travelling",
    f"{AUX}* NOT be? able? to? make|making it",
    f"{AUX}* dropped|drop|drops|dropping|backed|backing|pulled|pulling|bowed out",
    f"{AUX}* cancelled|canceled|bailed|cancel",
    f"{AUX}* stay|stays|staying at? home|behind",
    f"{BE} out",
)
WHO = "PERSON|CHILD|RULE|one of us|TOTAL|someone|somebody"
TRAVELS = f"{COMES}|go|going|travel|traveling|travelling|trip"


def tag_company(text: Text) -> None:
    """Differences come first, as `2 more people` holds no total."""
    heads = f"{HEADS}|adult|adults"
    for found in find(
        text,
        f"n=NUM|a|an more|extra|additional {heads}",
        f"another n=NUM? {heads}",
        f"add|adding|plus|+ n=NUM|a|an {heads}",
        "plus|+ n=NUM MARK|EDGE",
    ):
        if not found.first.prev.among("me|myself") and not (
            found.last.among("MARK|EDGE") and found["n"].value > 9
        ):
            last = found.last.prev if found.last.among("MARK|EDGE") else found.last
            text.merge(found.first, last, "HEADS", whole(found.named.get("n", found.first)))
    for found in find(
        text,
        f"n=NUM less|fewer {heads}",
        f"n=NUM {heads} less|fewer|down|short",
        f"drop|remove|minus|lose|lost|down n=NUM|a|an {heads}",
    ):
        text.merge(found.first, found.last, "HEADS", -(whole(found["n"]) or 0))
    sized = f"{GROUPS}|{HEADS}|count"
    for found in find(
        text,
        f"{sized} {AUX}|size|count|changed|grown|grew|increased|decreased|reduced|shrunk|gone|up|down|:|from|should|is|in|the|our|party|group|trip|on|for|this|total|going|traveling|travelling* old=NUM to n=NUM {HEADS}?",
        f"number of {HEADS} {AUX}|changed|increased|decreased|reduced|:|should|in|the|our|party|group|trip|on|for|this|total|going|traveling|travelling* n=NUM",
        f"{GROUPS}|count {AUX}|size|changed|grown|grew|increased|decreased|reduced|shrunk|gone|up|down|should|:* n=NUM {HEADS}?",
        f"we {AUX}|only|going|up|down* n=NUM",
    ):
        number = found["n"]
        ends = found.last.after("now|in|total|all|again|instead").among(f"{SEGMENT_ENDS}|EDGE")
        has = found.first.among("we") and not any(w.among(BE) for w in found.first.through(number))
        if ends and number.value < 100 and not has and not found.first.among("total"):
            text.merge(found.first, found.last, "TOTAL", whole(number))
    tag(text, "TOTAL", "only i am|will be? going|traveling|travelling|coming", value=1)


def read_moves(turn: Turn) -> int:
    """Reads `X is joining` and `X can't come`, and gives the change in the party."""
    change = 0
    for token in turn.text.every("HEADS"):
        use(token)
        gone = match_at(token.next, *LEAVES)
        if found := gone or match_at(token.next, *JOINS):
            found.use()
        change += -abs(token.value or 0) if gone else token.value or 0
        if not token.value or beside(token, "NOT") not in (None, gone and beside(token, "NOT")):
            turn.draft.ask("How many people are travelling in all? The turn says {}.", token)
        turn.understood = True
    for token in turn.text:
        if token.used or not _is_someone(token) or _is_someone(token.next):
            continue
        gone = match_at(token.next, *LEAVES)
        found = gone or match_at(token.next, *JOINS)
        group = _group_ending(token)
        lead = group[0].before("along|the|our|my|also")
        if not found and lead.among("add|adding|bring|bringing|plus|+|DROP|without"):
            if token.among("PERSON|CHILD") and not beside(token, "NOT|ROOM"):
                sign = -1 if lead.among("DROP|without") else 1
                change += _count(turn, group, sign, lead)
        elif found and not (token.tag == "TOTAL" and not gone and not _adds(token, found.last)):
            change += _count(turn, group, -1 if gone else 1, found.last)
            use(token.next, found.last)
    return change


def _adds(total: Token, verb: Token) -> bool:
    """`Two people are joining us`, unlike `four people are coming`."""
    return any(word.among("join|joining|joined|too") for word in total.through(verb))


def _is_someone(token: Token) -> bool:
    named = token.tag == "UNKNOWN" and token.after(AUX).among(
        f"{COMES}|NOT|wants|decided|dropped|backed|pulled|cancelled|canceled|bailed|staying|and|out"
    )
    opens = token.capital or token.prev.among(f"{STOPS}|,|EDGE|and")
    return (token.among(WHO) and not token.used) or (named and opens)


def _group_ending(last: Token) -> list[Token]:
    group = [last]
    while len(group) < 10 and (link := group[0].before("the|our|my|her|his|their")).among("and|,"):
        other = link.prev
        if other.used or not (other.among(WHO) or (other.tag == "UNKNOWN" and _is_someone(other))):
            break
        if link.among(","):
            break
        group.insert(0, other)
    return group


def _count(turn: Turn, group: list[Token], sign: int, verb: Token) -> int:
    """Pets and children bring or take their house rule. What has no number is a question."""
    draft, count = turn.draft, 0
    for token in group:
        if token.tag == "RULE":
            if sign < 0:
                draft.wish("absent", Stance.REFUSE, token, key=token.value)
            continue
        people = token.value if isinstance(token.value, People) else None
        if token.tag == "CHILD" and people and sign > 0:
            if party.is_young(people, []):
                draft.wish("house_rule", Stance.WANT, token, key=HouseRule.CHILDREN)
            if _is_about_the_rule(turn, token, people, verb):
                use(token)
                continue
        heads = people.count if people else token.value if token.tag == "TOTAL" else 1
        may_be_a_pet = (
            token.tag == "UNKNOWN" and sign < 0 and turn.held("house_rules", HouseRule.PETS)
        )
        if not heads or may_be_a_pet:
            draft.ask(
                "How many people are travelling in all? The turn says {}.",
                token,
                verb if verb.start > token.start else token,
            )
        elif (
            token.tag == "CHILD"
            and sign < 0
            and token.word.startswith(("the", "our", "my", "both"))
            and token.word.endswith(("kids", "children"))
        ):
            draft.wish("absent", Stance.REFUSE, token, key=HouseRule.CHILDREN)
        use(token)
        count += sign * (heads or 0)
        turn.understood = True
    use(verb)
    return count


def _is_about_the_rule(turn: Turn, child: Token, people: People, verb: Token) -> bool:
    """`Children under 10 are coming, so the stay must allow them` doesn't recount the party."""
    of_stays = "under" in child.word or any(word.among(f"{ANY_STAY}|{ALLOW}") for word in turn.text)
    vague = people.count is None or child.word.startswith("a ")
    return (of_stays and vague) or (people.count is None and verb.among("bring|bringing"))


def read_company(turn: Turn, verdicts: dict[Token, Verdict], change: int) -> None:
    """A stated total holds over any difference: `Tom can't come, so we're 3`."""
    draft, old = turn.draft, turn.request.travellers
    for token in turn.text.every("TOTAL"):
        if _is_part(token, old):
            token.tag = "UNKNOWN"
    if turn.text.every("TOTAL"):
        draft.asked = [ask for ask in draft.asked if not ask.startswith("How many people")]
        turn.trip["travellers"] = party.read_party(draft, verdicts)
        return
    members = party.members_of(draft, verdicts)
    if change:
        turn.trip["travellers"] = old + change
    elif members and _lists_the_party(members, old):
        if party.is_complete(members):
            turn.trip["travellers"] = party.head_count(members)
        elif any(member.tag == "PERSON" for member in members):
            draft.ask(
                "How many people are travelling in all? The turn says {}.", members[0], members[-1]
            )
    if turn.now_has("travellers") < 1:
        draft.asked.append(f"The party is {old}, so that leaves nobody. How many are travelling?")


def _is_part(total: Token, party_size: int) -> bool:
    """`Two of us eat fish` and `a table for two` don't give the size of the party."""
    verb = total.after(f"{AUX}|only")
    some = (total.word.endswith("of us") and verb is not total.next) or total.next.among(
        "want|need|like|love|prefer|hate|RULE|NOT|eat"
    )
    smaller = (total.value or 0) < party_size and not verb.among(f"{TRAVELS}|{SEGMENT_ENDS}|EDGE")
    return (some and smaller and total.word.endswith("of us")) or total.prev.prev.among(
        "table|dinner|lunch|breakfast|tickets"
    )


def _lists_the_party(members: list[Token], old: int) -> bool:
    """`Just me and my wife`, unlike `my wife and I want Thai` in a party of four."""
    words = segment(members[0], f"{STOPS}|,|but|so|because")
    counted = any(member.value.noun == "adults" for member in members)
    together = party.speaker_comes(members) or counted
    whole_party = any(word.among("just|only|now|FIX") for word in words) or counted
    travels = any(word.among(TRAVELS) for word in words)
    bare = all(word.among(f"PERSON|CHILD|me|myself|i|it|{AUX}|and|plus") for word in words)
    return together and (
        whole_party or bare or (old == 1 and travels) or party.head_count(members) > old
    )
