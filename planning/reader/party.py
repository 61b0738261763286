"""How many travel, and whether any of them is a child under ten."""

from wayhold.planning.reader.draft import Claim, Draft
from wayhold.planning.reader.lodging import ALLOW, ANY_STAY, is_only_absent
from wayhold.planning.reader.negation import Stance, Verdict
from wayhold.planning.reader.people import BRINGS, JOINS, SPEAKER, UNITS, People
from wayhold.planning.reader.tokens import Token, use
from wayhold.trips.offers import HouseRule
from wayhold.trips.request import MAX_TRAVELLERS

YOUNG = 10
ADDS = "and|plus|+"
SEVERAL = "group|people|couples|honeymoon"
UNCOUNTED = "a party of more than one, as no number goes with"
"""Opens the entry in `unmet` of a trip that is planned for one, though the request says `we`."""
TEENS = ("teen", "teens", "teenager", "teenagers")


def read_party(draft: Draft, verdicts: dict[Token, Verdict]) -> int:
    """A stated total, or else the people named, or else one. It means nothing after a question."""
    members = members_of(draft, verdicts)
    totals = []
    for token in draft.text.every("TOTAL"):
        use(token)
        if vague := _vague(token):
            return _ask(draft, draft.quote(*vague))
        totals.append(Claim(token.value + _added_to(token), token, token))
    if total := draft.settle(totals, "the number of travellers"):
        if members and head_count(members) > total.value:
            return _ask(draft, f"{draft.quote(total.first)} and {draft.quote(members[-1])}")
        return int(total.value)
    if name := next(filter(_may_be_a_companion, draft.text.every("UNKNOWN")), None):
        return _ask(draft, draft.quote(name.prev, name))
    if count := next(filter(_may_count_people, draft.text.every("NUM")), None):
        return _ask(draft, draft.quote(count, count.next))
    if members and is_complete(members):
        return head_count(members)
    if members and not _only_bring_their_rule(draft, members):
        return _ask(draft, draft.quote(members[0], members[-1]))
    hints = draft.text.every(f"we|us|our|ourselves|{SEVERAL}|CHILD")
    hints += [
        wish.first
        for wish in draft.wishes
        if (wish.subject, wish.key) == ("house_rule", HouseRule.CHILDREN)
    ]
    hints = [token for token in hints if not token.prev.among("let|can|could|shall|the")]
    if group := next((token for token in hints if token.among(SEVERAL)), None):
        return _ask(draft, draft.quote(group))
    if hints:
        draft.unmet.append(f"{UNCOUNTED} {draft.quote(hints[0])}")
    return 1


def _only_bring_their_rule(draft: Draft, members: list[Token]) -> bool:
    """`Lodging must allow kids, as we travel with children` is about stays, and counts nobody."""
    uncounted = all(token.tag == "CHILD" and not token.value.count for token in members)
    return uncounted and any(token.among(f"{ALLOW}|{ANY_STAY}") for token in draft.text)


def _may_be_a_companion(word: Token) -> bool:
    """`With Jake`, `me and Sarah` or `Tom and I`. A name is too weak a sign to count."""
    beside = word.before(JOINS).among("me|PERSON|CHILD") and word.prev.among(JOINS)
    brought = word.prev.among("with") and not word.prev.prev.among(f"{ANY_STAY}|ROOM|MODE")
    leads = word.next.among(ADDS) and word.next.next.among("me|myself")
    leads |= word.next.among(ADDS) and word.next.next.among("i") and word.prev.among("MARK|EDGE")
    stands_alone = not word.next.among("UNKNOWN|food|cuisine")
    return (word.capital and stands_alone and (beside or brought)) or leads


def _may_count_people(number: Token) -> bool:
    """`Two teachers` opens its clause. Planning for one instead would be a guess."""
    noun = number.next
    opens = number.before("for|are").among("MARK|EDGE|we") or number.prev.among("for")
    plural = noun.word.endswith("s") or noun.next.among("MARK|EDGE")
    return (
        opens
        and plural
        and noun.tag == "UNKNOWN"
        and not noun.among(UNITS)
        and bool(number.value > 1)
    )


def _ask(draft: Draft, said: str) -> int:
    draft.asked.append(f"How many people are travelling in all? The request says {said}.")
    return 1


def _vague(total: Token) -> tuple[Token, Token] | None:
    """The words of `3 or 4 people`, `at least 4 people` or `not alone`."""
    before = total.before("to|or|-|travel|traveling|travelling|going|be")
    ranged = before.tag == "NUM" and not before.used and before is not total.prev
    if ranged or before.among("NOT|MORE"):
        use(before)
        return before, total
    if total.next.among("or|to|-") and total.next.next.tag == "NUM":
        use(total.next.next)
        return total, total.next.next
    return (total, total) if total.value is None else None


def _added_to(total: Token) -> int:
    """`Me and 3 people` is four, and `2 people and a baby` is three."""
    link, other = total.prev, total.next.next
    besides = link.among("with") and link.prev.among("travel|traveling|travelling|going|me")
    speaker = (link.among(ADDS) and link.prev.among(SPEAKER)) or (
        besides and total.word.endswith(("people", "person"))
    )
    more = total.next.among(ADDS) and other.among("PERSON|CHILD") and other.used
    return speaker + (other.value.count or 0 if more else 0)


def members_of(draft: Draft, verdicts: dict[Token, Verdict]) -> list[Token]:
    """The people who are said to come. Children who come, or may, bring their house rule."""
    members = []
    aged = [token.value for token in draft.text.every("CHILD") if token.value.ages]
    for token in draft.text.every("PERSON|CHILD"):
        verdict = verdicts[token]
        absent = verdict.stance == Stance.REFUSE and not token.next.among("restrictions")
        unwelcome = absent and token.tag == "CHILD" and not is_only_absent(token, verdict)
        if unwelcome or token.next.among("club|menu|pool|activities|museum|seat|seats"):
            continue
        use(token)
        verdict.use()
        if absent:
            if token.tag == "CHILD":
                draft.wish("absent", Stance.REFUSE, token, key=HouseRule.CHILDREN)
        elif not _is_elsewhere(token):
            if token.tag == "CHILD" and is_young(token.value, aged[:MAX_TRAVELLERS]):
                draft.wish("house_rule", Stance.WANT, token, key=HouseRule.CHILDREN)
            if not token.before("for|to|of|with|the|presence").among(ALLOW):
                members.append(token)
    return members


def _is_elsewhere(token: Token) -> bool:
    visited = token.prev.among("visit|visiting|see|seeing|meet|meeting|from|surprise")
    spoken_of = token.next.among("lives|live|who|recommended|said|says|told")
    return visited or (spoken_of and not token.prev.among(f"{BRINGS}|{JOINS}"))


def is_young(people: People, aged: list[People]) -> bool:
    """Whether any of them is under ten, or may be. Their ages can stand in another sentence."""
    same = (other.ages for other in aged if other.noun in (people.noun, "children"))
    ages = people.ages or next(same, [])
    return not people.grown and (len(ages) < (people.count or 1) or min(ages) < YOUNG)


def _counts(members: list[Token], tag: str) -> dict[str, int]:
    """By noun, with 0 where no mention gives a number."""
    counts: dict[str, int] = {}
    for people in (token.value for token in members if token.tag == tag):
        counts[people.noun] = people.count or counts.get(people.noun, 0)
    return counts


def head_count(members: list[Token]) -> int:
    """The fewest people that the words allow."""
    children, grown = _counts(members, "CHILD"), _counts(members, "PERSON")
    # `2 kids, a boy and a girl` names the same two again. `2 kids and a baby` adds one.
    unnamed, adults = children.pop("children", 0), grown.pop("adults", 0)
    apart = _joins(members, "CHILD", "children")
    young = unnamed + sum(children.values()) if apart else max(unnamed, sum(children.values()))
    young += sum(grown.pop(noun, 0) for noun in TEENS)
    named = sum(grown.values())
    if not adults:
        return young + named + speaker_comes(members)
    mentions = [token for token in members if token.value.noun == "adults"]
    if any(map(_is_with_speaker, mentions)) or any("other" in token.word for token in mentions):
        return young + named + adults + speaker_comes(members)
    if _joins(members, "PERSON", "adults"):
        return young + named + adults + any(map(_is_with_speaker, members))
    return young + max(adults, named)


def _joins(members: list[Token], tag: str, noun: str) -> bool:
    """Whether `and` adds other people of this tag to those with this noun."""
    for token in members:
        other = token.prev.prev
        if token.tag == tag and token.prev.among(f"{ADDS}|with") and other.among("PERSON|CHILD"):
            nouns = (token.value.noun, other.value.noun)
            if nouns.count(noun) == 1 and other.tag == tag:
                return True
            if noun == "adults" and noun not in nouns and other.tag == "CHILD":
                return True
    return False


def is_complete(members: list[Token]) -> bool:
    """Whether everyone named has a number, and it is clear who else comes."""
    children, grown = _counts(members, "CHILD"), _counts(members, "PERSON")
    uncounted = {noun for noun, count in (children | grown).items() if not count}
    if any(children.values()):
        uncounted.discard("children")
    if any(grown.values()) and not any(token.prev.among(ADDS) for token in _of(members, "family")):
        uncounted.discard("family")  # `a family trip for my wife, my son and me`
    if uncounted or grown.get("adults"):
        return not uncounted
    if any(map(_is_with_speaker, members)):
        return True
    if any(map(_is_brought_by_several, members)):
        return False
    first = members[0]
    stated = first.prev.among("for|are|of") or not first.word.startswith(("my", "our", "the", "a "))
    return speaker_comes(members) or (stated and any(grown.values()) and first.next.word != "'s")


def _of(members: list[Token], noun: str) -> list[Token]:
    return [token for token in members if token.value.noun == noun]


def _is_with_speaker(token: Token) -> bool:
    """`Me and my wife`, `me, my wife` or `my wife and I`."""
    before = token.before(JOINS)
    is_subject = token.prev.among(",") and token.next.among("is|does|has|hates|wants")
    if before.among(SPEAKER) and before is not token.prev and not is_subject:
        return True
    listed = token.next.among(ADDS) or (
        token.next.among(",") and token.next.next.among(ADDS) and token.prev.among(",")
    )
    return listed and token.after(JOINS).among(SPEAKER)


def speaker_comes(members: list[Token]) -> bool:
    return any(
        _is_with_speaker(token)
        or (token.before("along").among(BRINGS) and not token.prev.prev.among("TOTAL|PERSON"))
        or token.after("is|are|will|be|also").among("coming|joining|come|join|tagging")
        for token in members
    )


def _is_brought_by_several(token: Token) -> bool:
    """`We are bringing two kids` doesn't say how many `we` are."""
    subject = next((other for other in token.behind() if other.among("i|we")), token)
    joins_us = token.after("is|are|will|be|coming|with|joining").among("us")
    brought = subject.among("we") and token.prev.among(BRINGS)
    return brought or joins_us or token.word.startswith("our")
