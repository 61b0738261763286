"""How many travel after a turn."""

from wayhold.planning.reader import party
from wayhold.planning.reader.negation import Verdict
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import find, tag
from wayhold.planning.reader.people import GROUPS, HEADS
from wayhold.planning.reader.phrases import BE
from wayhold.planning.reader.tokens import SEGMENT_ENDS, STOPS, Text, Token
from wayhold.planning.reader.turns.turn import Turn, beside, segment

AUX = f"{BE}|will|would|has|have|had|can|do|does|also|now|just|all|both|actually|unfortunately|to"
COMES = "come|comes|coming|join|joins|joining|joined|tagging|tag"
HOW_MANY = "How many people are travelling in all? The turn says {}."
BECOMES = (
    f"{AUX}|size|count|should|:|changed|grown|grew|increased|decreased|reduced|shrunk|gone|up|down"
)
ON_THE_TRIP = "in|on|for|the|our|this|party|group|trip|total|going|traveling|travelling"
TRAVELS = f"{COMES}|go|going|travel|traveling|travelling|trip"


def tag_company(text: Text) -> None:
    """Differences come first, as `2 more people` holds no total."""
    heads = f"{HEADS}|adult|adults"
    for found in find(text, f"i {AUX}|{TRAVELS}* with n=NUM other {heads}"):
        if others := whole(found["n"]):
            text.merge(found.first, found.last, "TOTAL", others + 1)
    for found in find(text, f"n=NUM more {AUX}* {COMES}"):
        text.merge(found.first, found.first.next, "HEADS", whole(found["n"]))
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
        "we are n=NUM less|fewer|down|short",
        f"drop|remove|minus|lose|lost|down n=NUM|a|an {heads}",
    ):
        if found.first.among("we") and found.last.next.among("than"):
            continue
        text.merge(found.first, found.last, "HEADS", -(whole(found["n"]) or 0))
    for found in find(
        text,
        f"{GROUPS}|{HEADS}|count {BECOMES}* from NUM to n=NUM {HEADS}?",
        f"number of {HEADS} {ON_THE_TRIP}* {BECOMES}* n=NUM",
        f"{GROUPS}|count {BECOMES}* n=NUM {HEADS}?",
        f"we {AUX}|only|going|up|down* n=NUM",
    ):
        number = found["n"]
        ends = found.last.after("now|in|total|all|again|instead").among(f"{SEGMENT_ENDS}|EDGE")
        has = found.first.among("we") and not any(w.among(BE) for w in found.first.through(number))
        if ends and number.value < 100 and not has and not found.first.among("total"):
            text.merge(found.first, found.last, "TOTAL", whole(number))
    for found in find(text, f"a n=ORD {heads}"):
        text.merge(found.first, found.last, "TOTAL", whole(found["n"]))
    tag(text, "TOTAL", "only i am|will be? going|traveling|travelling|coming", value=1)


def read_company(turn: Turn, verdicts: dict[Token, Verdict], change: int) -> None:
    """A stated total holds over any difference: `Tom can't come, so we're 3`."""
    draft, old = turn.draft, turn.request.travellers
    for token in turn.text.every("TOTAL"):
        if _is_part(token, old):
            token.tag = "UNKNOWN"
        elif beside(token, "if|unless|maybe|might") and not beside(token, "what"):
            draft.ask("Is {} settled? How many people are travelling?", token)
    if turn.text.every("TOTAL"):
        draft.asked = [ask for ask in draft.asked if not ask.startswith("How many people")]
        turn.trip["travellers"] = party.read_party(draft, verdicts)
        return
    members = party.members_of(draft, verdicts)
    turn.mentioned = members
    if change:
        turn.trip["travellers"] = old + change
    elif members and _lists_the_party(members, old):
        if party.is_complete(members):
            turn.trip["travellers"], turn.mentioned = party.head_count(members), []
        elif any(member.tag == "PERSON" for member in members):
            draft.ask(HOW_MANY, members[0], members[-1])
    if turn.now_has("travellers") < 1:
        draft.asked.append(f"The party is {old}, so that leaves nobody. How many are travelling?")


def _is_part(total: Token, party_size: int) -> bool:
    """`Two of us eat fish` and `a table for two` don't give the size of the party."""
    ends = total.after(f"{AUX}|only|left").among(f"{TRAVELS}|{SEGMENT_ENDS}|in|on|FIX|instead")
    some = total.word.endswith("of us") and (total.value or 0) < party_size and not ends
    return some or total.prev.prev.among("table|dinner|lunch|breakfast|tickets")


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
