"""Whether the travellers want a thing that they mention, refuse it, or don't mind.

Where the grammar leaves a doubt, the answer is UNSURE: the words are then reported as unmet,
because a wish that is applied backwards is worse than one that is handed back.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile

from wayhold.planning.reader.phrases import BE, LIMITS
from wayhold.planning.reader.tokens import (
    CLAUSE_ENDS,
    REACH,
    SEGMENT_ENDS,
    SUBJECTS,
    Text,
    Token,
    use,
)
from wayhold.trips.request import RoomWish

MENTIONS = "MODE|CUISINE|ROOM|RULE|CHILD|PERSON|PLACE|LANDMARK|PACE"
LINKS = ",|and|or|nor|/|a|an|the|any|some|both|also|either"
AUXILIARIES = f"{BE}|will|would|should|must|can|could|do|does|shall|has|have|seems|sounds"
FINE = "fine|ok|okay|alright|acceptable|works|possible|option"
OWN_VERDICT = f"{AUXILIARIES}|{FINE}|please|only|instead|preferred|allowed|SOFT"
SPEAKERS = f"{SUBJECTS}|PERSON|CHILD"
PRAISE = (
    "cheap|affordable|fancy|upscale|luxury|spicy|fresh|healthy|decent|quiet|clean|spacious|cozy"
    "|cosy|modern|vegan|vegetarian|halal|kosher"
)
AWAY = "staying|stays|stay|left|remain|remaining"
INTRODUCES = "include|includes|including|such as"
REASONS = "because|since|as|due"


class Stance(Enum):
    WANT = auto()
    REFUSE = auto()
    EASY = auto()
    UNSURE = auto()


@dataclass(frozen=True)
class Verdict:
    stance: Stance
    cues: tuple[Token, ...] = ()
    """The negators and the like that decided it."""

    def use(self) -> None:
        for cue in self.cues:
            use(cue)


def judge(text: Text) -> dict[Token, Verdict]:
    """A verdict on each mention. The items of a list share one."""
    verdicts: dict[Token, Verdict] = {}
    for token in text.every(MENTIONS):
        if token not in verdicts:
            group = _list_from(token)
            behind = _look_behind(token, verdicts)
            if len(group) > 1 and _last_stands_alone(group, behind):
                group.pop()
            if behind.stance == Stance.REFUSE and _is_topic(group[-1], behind):
                behind = Verdict(Stance.EASY, behind.cues)
            verdicts |= dict.fromkeys(group, _combine(behind, _look_ahead(group[-1])))
            if behind.stance == Stance.REFUSE and len(group) == 2 and group[1].prev.among(","):
                verdicts[group[1]] = Verdict(Stance.UNSURE)  # `no flights, train`
    return verdicts


def _is_topic(mention: Token, behind: Verdict) -> bool:
    """`No flight preferences` refuses nothing, unlike `a no-flight preference`."""
    if mention.tag == "RULE" or not behind.cues or behind.cues[0].prev.among("a|our|my|the"):
        return False
    return mention.next.among(f"preference|preferences|{LIMITS}")


def _list_from(first: Token) -> list[Token]:
    group = [first]
    while (item := group[-1].after(LINKS)).tag == first.tag and not item.used:
        bare = item.prev is group[-1] and first.tag != "CUISINE"
        if bare or item.opens_line or first.among("PERSON|CHILD"):
            break
        group.append(item)
    return group


def _last_stands_alone(group: list[Token], behind: Verdict) -> bool:
    """As in `no flights, trains are fine`, or `we love Thai and French is out`."""
    link = {token.word for token in group[-2].through(group[-1])}
    tail = group[-1].next
    if link & {"or", "nor"}:
        return False
    if behind.stance != Stance.WANT:
        counted = tail.after("MORE|NUM").among("times|once|twice")
        return counted or (tail.among(OWN_VERDICT) and not tail.among("SOFT"))
    return _look_ahead(group[-1]).stance != Stance.WANT and ("and" not in link or tail.among("is"))


def _combine(behind: Verdict, ahead: Verdict) -> Verdict:
    cues = behind.cues + ahead.cues
    if behind.stance == ahead.stance == Stance.REFUSE and not ahead.cues:
        return Verdict(Stance.WANT, cues)  # `we can't leave the dog behind`
    if Stance.WANT in (behind.stance, ahead.stance) or behind.stance == ahead.stance:
        return Verdict(ahead.stance if behind.stance == Stance.WANT else behind.stance, cues)
    # `no flights is fine` refuses flights.
    return Verdict(behind.stance if ahead.stance == Stance.EASY else Stance.UNSURE, cues)


def _look_behind(mention: Token, verdicts: dict[Token, Verdict]) -> Verdict:
    cues: list[Token] = []
    passed: list[Token] = []
    for token in mention.behind(CLAUSE_ENDS):
        if token in verdicts:
            if not cues and (shared := _carried_over(token, passed, mention, verdicts[token])):
                return shared
            if not token.among("PERSON|CHILD") or cues:
                break
        elif token.among("NOT|EASY") and not token.used:
            if token.among("nor") or (cues and cues[-1].among("non")):
                cues = cues or [token]
                break
            if _has_own_object(passed):
                return Verdict(Stance.UNSURE) if token.tag == "NOT" else Verdict(Stance.WANT)
            cues.append(token)
        elif token.used or _ends_scope(token):
            if not cues and token.among("and") and token.prev in verdicts:
                return _coordinated(mention, passed, verdicts[token.prev])
            break
        passed.append(token)
    if cues and cues[0].tag == "EASY":
        unhappy = cues[-1].tag == "NOT"  # `not open to`
        return Verdict(Stance.REFUSE if unhappy else Stance.EASY, tuple(cues))
    refusals = sum(cue.tag == "NOT" for cue in cues)
    if refusals == 2 and cues[0].prev is cues[1] and not cues[1].among("not|never"):
        refusals = 1  # `no never`
    return Verdict(Stance.REFUSE if refusals % 2 else Stance.WANT, tuple(cues))


def _coordinated(mention: Token, passed: list[Token], earlier: Verdict) -> Verdict:
    """The flights of `avoid shared rooms and any flights` have no verb of their own."""
    bare = all(token.among("any|all|the|form|forms|kind|sort|type|of|taking") for token in passed)
    if earlier.stance != Stance.REFUSE or not bare or mention.next.among(OWN_VERDICT):
        return Verdict(Stance.WANT)
    governs = any(not cue.among("no|not|non") for cue in earlier.cues)
    governs |= any(token.among("any") for token in passed)
    if mention.tag == "MODE" or mention.value == RoomWish.SHARED:
        return Verdict(Stance.REFUSE if governs else Stance.UNSURE)
    return Verdict(Stance.UNSURE if governs and mention.among("CUISINE|LANDMARK") else Stance.WANT)


def _ends_scope(token: Token) -> bool:
    if token.among(SUBJECTS):
        inverted = token.prev.among(AUXILIARIES) and token.prev.prev.among("nor|neither|never")
        doubts = token.before("that").among("think|believe|way|feel|suppose|chance")
        return not (inverted or doubts)
    if token.among(":"):
        return not token.prev.among("NOT")
    return token.among(
        f"{SEGMENT_ENDS}|as|just|only|please|SOFT|FIX|UNLIMITED|DATE|MONEY"
    ) and not (token.among("please|just|only") and token.prev.among("NOT"))


def _has_own_object(passed: list[Token]) -> bool:
    """In `no overnight flights` and `no stairs Thai food`, the `no` is about something else."""
    for token in passed:
        if token.among("or|nor|/"):
            return False
        if token.among("UNKNOWN|NUM|long|short|overnight|night|many|much|multiple|big|small"):
            return True
    return False


def _carried_over(
    earlier: Token, passed: list[Token], mention: Token, verdict: Verdict
) -> Verdict | None:
    """What an earlier mention settles about this one."""
    words = [token.word for token in reversed(passed)]
    if earlier.tag == mention.tag and words[:1] in (["over"], ["to"]) and len(words) <= 3:
        prefers = any(token.among("prefer|prefers|choose|take") for token in earlier.behind())
        if prefers and not earlier.among("PLACE|LANDMARK"):
            return Verdict(Stance.REFUSE)
    if verdict.stance not in (Stance.REFUSE, Stance.UNSURE) or earlier.among("PERSON"):
        return None
    if "or" in words:
        return Verdict(Stance.REFUSE if verdict.stance == Stance.REFUSE else Stance.UNSURE)
    return None


def _look_ahead(mention: Token) -> Verdict:
    if mention.tag != "PLACE" and (
        mention.next.among("free") or (mention.next.among("less") and mention.next.joined)
    ):
        return Verdict(Stance.REFUSE, (mention.next,))
    verb = False
    for token in mention.ahead(f"{SEGMENT_ENDS}|{SUBJECTS}|or|that|which|where|with|as"):
        if token.tag == "EASY" or (token.among(FINE) and not token.prev.among("only|preferred")):
            mine = verb or token.before("both|all|either|also") is mention
            if mine and not any(later.among(MENTIONS) for later in _rest(token)[:2]):
                return Verdict(Stance.EASY, (token,))
        elif token.tag == "NOT" and not token.used:
            return _verdict_of_predicate(mention, token, verb)
        elif token.among(AWAY) and (home := token.after("at|back")).among("home|behind"):
            return Verdict(Stance.REFUSE, (token, home))
        elif token.among(AWAY) and token.next.among("with") and token.next.next.tag == "PERSON":
            return Verdict(Stance.REFUSE, (token, token.next.next))
        elif token.used or not token.among("PLAIN|:"):
            break
        verb |= token.among(AUXILIARIES)
    leaves = mention.before("the|our|my").among("leave|leaving|left")
    if leaves and mention.among("CHILD|RULE|PERSON") and mention.next.among("at|home|behind|with"):
        return Verdict(Stance.REFUSE)
    return Verdict(Stance.WANT)


def _rest(token: Token) -> list[Token]:
    return list(token.ahead(f"{SEGMENT_ENDS}|{SUBJECTS}|{REASONS}"))


def _verdict_of_predicate(mention: Token, negator: Token, verb: bool) -> Verdict:
    """`flying is not an option`, but not `Thai food no flights` or `my wife won't fly`."""
    if not verb and mention.after(":") is not negator:
        return Verdict(Stance.WANT)
    rest = _rest(negator)
    if mention.among("PERSON|CHILD"):
        absent = negator.after("be|to").among("coming|come|joining|join|going|allowed|invited")
        return Verdict(Stance.REFUSE, (negator,)) if absent else Verdict(Stance.WANT)
    other = next((token for token in rest if token.used or token.tag != "PLAIN"), None)
    if other is not None and other.tag == "NOT" and other.prev is negator:
        return Verdict(Stance.WANT, (negator, other))  # `smoking is not prohibited`
    if negator.after("be|a").among("required|needed|necessary|requirement|important|priority"):
        return Verdict(Stance.REFUSE if mention.tag == "MODE" else Stance.EASY, (negator,))
    said = negator.next.among("allowed|permitted|wanted|preferred|desired|possible|thanks|an")
    if said or (other is None and (verb or not rest)):
        return Verdict(Stance.REFUSE, (negator,))
    if verb and other and not other.among(MENTIONS) and negator.prev.among(BE):
        return Verdict(Stance.UNSURE)
    return Verdict(Stance.WANT)


def negator_of(token: Token, passing: str = "PLAIN") -> Token | None:
    """The `not` of `not spend more than`, given `more than`."""
    for earlier in token.behind(SEGMENT_ENDS):
        if earlier.tag == "NOT" and not earlier.used:
            return earlier
        if earlier.used or _ends_scope(earlier) or not earlier.among(passing):
            break
    return None


def is_clouded(mention: Token, strictly: bool = False) -> bool:
    """Whether an unknown word may be a verdict on it: `we abhor X`, or `X terrifies me`.

    Unless `strictly`, an adjective before it or a phrase like `with a view` is no verdict.
    """
    # A verdict before a list is on all of its items.
    first = mention
    for _ in range(REACH):
        if (earlier := first.before(LINKS)).tag != mention.tag or earlier is first.prev:
            break
        first = earlier
    for token in _unread(first.behind(f"{SEGMENT_ENDS}|{REASONS}")):
        if token.among(INTRODUCES) and mention.tag == "CUISINE":
            break
        if token.among("the|a|an|my|our|her|his") and mention.tag == "RULE":
            break
        if token.among("NOT|or|breakfast|lunch|dinner"):
            break
        if token.among("limit|limited|few") and token.next is mention:
            return True
        if token.tag == "UNKNOWN":
            subject = token.before(f"{AUXILIARIES}|really|absolutely|just|all|both|totally")
            is_verb = subject.among(f"{SPEAKERS}|{SEGMENT_ENDS}|to|please")
            describes = token.after("UNKNOWN") is first and (token.among(PRAISE) or not is_verb)
            return not describes or (
                strictly and not (token.among(PRAISE) and mention.tag == "ROOM")
            )
    phrases = "" if strictly else "|with|in|near|that|for|at|on"
    for token in _unread(mention.ahead(f"{SEGMENT_ENDS}|{SUBJECTS}|{REASONS}{phrases}")):
        if token.tag == "UNKNOWN" and not token.among("once|twice|thrice"):
            return mention.next.among(f"{AUXILIARIES}|makes|gives") or token.next.among("me|us")
    return False


def _unread(tokens: Iterator[Token]) -> Iterator[Token]:
    return takewhile(lambda token: not token.used and not token.among(MENTIONS), tokens)
