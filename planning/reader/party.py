"""Who travels: a stated total, or the people named, and whether any child is under ten."""

from dataclasses import dataclass, field

from wayhold.planning.reader.draft import Claim, Draft
from wayhold.planning.reader.lodging import ALLOW, is_only_absent
from wayhold.planning.reader.negation import Stance, Verdict
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import find, match_at
from wayhold.planning.reader.tokens import SEGMENT_ENDS, Text, Token, choices, use
from wayhold.trips.offers import HouseRule
from wayhold.trips.request import MAX_TRAVELLERS

YOUNG = 10
HEADS = (
    "people|person|persons|travelers|travellers|traveler|traveller|individuals|individual|pax"
    "|passengers|passenger|guests|guest|members|member|tourists|participants|folks|heads|souls"
    "|adventurers|explorers|attendees"
)
GROUPS = "group|party|family|team|crew|total|household|gang|bunch|company|size|headcount"
ADULTS = "adult|adults|grownups|seniors|senior|men|women|students|ladies|guys|girls|retirees"
ONE = (
    "wife|husband|partner|spouse|girlfriend|boyfriend|gf|bf|hubby|fiance|fiancee|friend|buddy|mate"
    "|colleague|coworker|roommate|companion|mother|mom|mum|father|dad|sister|brother|cousin|aunt"
    "|uncle|grandma|grandmother|grandpa|grandfather|boss|teenager|teen|nanny|bestie|sibling"
)
TWO = "parents|grandparents"
MANY = (
    "friends|buddies|mates|pals|colleagues|coworkers|roommates|companions|sisters|brothers|cousins"
    "|siblings|teenagers|teens|others|relatives|girlfriends|family|classmates|families"
)
CHILD = "child|kid|kiddo|minor|grandchild|grandkid"
CHILDREN = "children|kids|kiddos|minors|youngsters|grandchildren|grandkids"
NAMED_CHILD = (
    "son|daughter|boy|girl|niece|nephew|grandson|granddaughter|baby|infant|toddler|newborn"
)
NAMED_CHILDREN = "sons|daughters|boys|nieces|nephews|babies|infants|toddlers|twins"
OWNERS = "my|our|his|her|their|the"
TRAITS = (
    "best|good|close|old|older|elderly|little|young|younger|small|lovely|other|more|college|work"
    "|teenage|teenaged|adult|grown|up|whole|entire|travel|dear|big|additional|twin"
)
YEARS = "years|year|yrs|yr|yo"
SPEAKER = "me|i|myself"
JOINS = "and|plus|+|,"
BRINGS = "with|bring|bringing|take|taking|plus|+|by|alongside"
UNITS = (
    "day|days|night|nights|week|weeks|month|months|hours|hour|cities|city|star|stars|times|meals"
    f"|rooms|room|bedrooms|beds|{YEARS}|{HEADS}|{ADULTS}|{MANY}|{CHILD}|{CHILDREN}|{NAMED_CHILDREN}"
    "|couples|dogs|cats|pets|friend|baby|infant|toddler"
)
"""What a number can count, so that it is no age, day or amount."""


@dataclass
class People:
    noun: str
    count: int | None
    ages: list[int] = field(default_factory=list)
    """For a range or a bound, its youngest."""
    grown: bool = False


def tag_people(text: Text) -> None:
    _tag_children(text)
    _tag_totals(text)
    for found in find(text, "n=NUM|a|another married|young? noun=couple|couples"):
        if not found.last.next.among(f"of|{UNITS}"):
            text.merge(found.first, found.last, "PERSON", People("adults", 2 * _count(found["n"])))
    for found in find(
        text,
        f"n=NUM of {OWNERS} {TRAITS}* noun={MANY}",
        f"{OWNERS}? n=NUM|a|an|another? {TRAITS}* noun={ADULTS}|{ONE}|{TWO}|{MANY}",
    ):
        noun = found["noun"]
        if noun.among("PERSON|RULE|CHILD") or noun.next.among("only|friendly|members"):
            continue
        if found.first is noun and not noun.prev.among(f"{BRINGS}|{JOINS}|some|few|of"):
            if not (noun.next.among("and|trip|vacation|holiday") and noun.among(f"{ONE}|family")):
                continue
        count = 1 if noun.among(ONE) else 2 if noun.among(TWO) else None
        if "n" in found.named and not noun.among("family|families"):
            count = whole(found["n"])
        name = "adults" if noun.among(ADULTS) else noun.word
        named = noun.next.capital and noun.next.among("UNKNOWN|PLACE") and noun.among(ONE)
        text.merge(found.first, noun.next if named else noun, "PERSON", People(name, count))


def _count(token: Token) -> int:
    return whole(token) or 0


def _tag_children(text: Text) -> None:
    nouns = f"{CHILD}|{CHILDREN}|{NAMED_CHILD}|{NAMED_CHILDREN}"
    for found in find(text, "they are aged? NUM ,|and NUM"):
        if not found.last.next.among(UNITS) or found.last.next.among(YEARS):
            found.first.word = "kids"
            text.present.add("kids")
    for found in find(text, "little|young ones|one"):
        text.present |= {"kid", "kids"}
        text.merge(found.first, found.last, "PLAIN").word = (
            "kids" if found.last.among("ones") else "kid"
        )
    for found in find(
        text,
        f"{OWNERS}? n=NUM|a|an? age=NUM unit={YEARS}|month old|olds? noun={nouns}|girls?",
        f"{OWNERS}? n=NUM|a|an? trait={TRAITS}* noun={nouns}",
        "under age=NUM s",
    ):
        noun, age = found.named.get("noun"), found.named.get("age")
        aged = found.last.among("old|olds|yo|s") or noun
        if not aged or (noun and noun.among("CHILD|RULE")) or found.first.prev.among("LESS|MORE"):
            if not (noun and noun.tag not in ("CHILD", "RULE") and not age):
                continue
        if (
            age
            and not noun
            and not found.first.among(f"{OWNERS}|a|an|under")
            and "n" not in found.named
        ):
            continue
        single = noun.among(f"{CHILD}|{NAMED_CHILD}") if noun else found.last.among("old|yo")
        count = 1 if single else 2 if noun and noun.among("twins") else None
        people = People(noun.word if noun else f"child of {age and age.word}", count)
        if "n" in found.named:
            people.count = whole(found["n"])
        if age:
            infant = found.first.among("under") or found["unit"].among("month")
            people.ages = [0 if infant else int(age.value)] * (people.count or 1)
        people.grown = any(
            word.among("teenage|teenaged|adult|grown") for word in found.first.through(found.last)
        )
        last = _read_ages(found.last, people)
        text.merge(found.first, last, "CHILD", people)


def _read_ages(noun: Token, people: People) -> Token:
    """Reads `aged 5 and 8`, `(12, 15)` or `under the age of ten`, and gives its last token."""
    lead = "who|that|are|is|,|(|-|:|both|all|aged|age|ages|of|the"
    tail = f"{YEARS}? old? of? age?"
    if bound := match_at(noun.next, f"{lead}* b=LESS|MORE the? age|ages? of? n=NUM"):
        number = bound["n"]
        if not number.next.among(UNITS) or number.next.among(YEARS):
            youngest = 0 if bound["b"].tag == "LESS" else int(number.value)
            people.ages = [youngest] * (people.count or 1)
            rest = match_at(number.next, f"{YEARS} of age", f"{YEARS} old?", "s")
            return rest.last if rest else number
    listed = match_at(noun.next, f"{lead}* n=NUM")
    if not listed or (noun.next.among(",") and noun.next.next is listed.last):
        return noun
    last, number, ages = noun, listed["n"], []
    while number.tag == "NUM" and number.value < 100 and len(ages) < (people.count or YOUNG):
        if number.next.among(f"{UNITS}|of") and not number.next.among(f"{YEARS}|months"):
            break
        ages.append(0 if number.next.among("months") else int(number.value))
        rest = match_at(number.next, f"{YEARS}|months {tail}")
        last = rest.last if rest else number
        number = last.after(",|and|to|-|a")
    if ages and last.next.among("LESS|MORE") and " " in last.next.word:
        ages, last = [0 if last.next.tag == "LESS" else ages[0]], last.next
    if ages:
        people.count = people.count or (len(ages) if len(ages) > 1 else None)
        people.ages = ages
    return last


def _tag_totals(text: Text) -> None:
    for found in find(text, f"n=NUM of us|them"):
        text.merge(found.first, found.last, "TOTAL", whole(found["n"]))
    for found in find(
        text,
        f"{GROUPS} of|is|:|size|consists|consisting|comprises|comprising|includes|has|total* n=NUM"
        f" {HEADS}?",
        f"n=NUM|single family|adult? {HEADS}",
        f"{HEADS}|count : n=NUM",
        "number of people|travelers|travellers|guests is|: n=NUM",
    ):
        follows = found.last.next
        if found.last.tag == "NUM" and follows.among(UNITS):
            if not (follows.among(f"{MANY}|{ADULTS}") and not found.first.among("total")):
                continue
            if follows.among(ADULTS) or follows.next.among("and"):
                continue
            found = type(found)(found.first, follows, found.named)
        if found.first.among("total") and found.last.tag == "NUM":
            continue
        text.merge(found.first, found.last, "TOTAL", whole(found["n"]))
    sizes = {
        1: (
            "solo|alone|lone|solitary|unaccompanied",
            "by myself",
            "on my own",
            "just|only for? me|myself",
            "an individual",
        ),
        2: ("both of us", "duo|twosome", "a pair of? travelers|travellers|people|friends|us?"),
        3: ("trio|threesome",),
        4: ("quartet|foursome",),
    }
    for size, patterns in sizes.items():
        for found in find(text, *patterns):
            more = found.last.among(SPEAKER) and found.last.next.among(f"{JOINS}|with")
            if not (
                more and found.last.after(f"{JOINS}|with").among(f"{OWNERS}|NUM|a|CHILD|{ONE}")
            ):
                text.merge(found.first, found.last, "TOTAL", size)


def read_party(draft: Draft, verdicts: dict[Token, Verdict]) -> int | None:
    text = draft.text
    for found in find(text, "for|are|be|were just|only? n=NUM"):
        number = found["n"]
        subject = found.first.before("will|would|also|actually")
        counts_us = found.first.among("for") or subject.among("we|there")
        if counts_us and not number.next.among(f"{UNITS}|%") and number.value < 100:
            text.merge(number, number, "TOTAL", whole(number))
    members = _members(draft, verdicts)
    totals = []
    for token in text.every("TOTAL"):
        use(token)
        doubt = token.before("to|or|-|travel|traveling|travelling|going|be")
        if doubt.among("NOT|MORE") or (
            doubt.tag == "NUM" and not doubt.used and doubt.next is not token
        ):
            return _how_many(draft, doubt, token)
        if token.value is None or token.after("or|to|-").tag == "NUM" and token.next.among("or"):
            return _how_many(draft, token, token.next.next if token.value else token)
        totals.append(Claim(token.value + _added_to(token, members), token, token))
    if total := draft.settle(totals, "the number of travellers"):
        named = _head_count(members, certain=False) if members else 0
        if named and named > total.value:
            return _how_many(draft, total.first, total.last, members[-1])
        return int(total.value)
    if members:
        return _head_count(members, certain=True) or _how_many(draft, members[0], members[-1])
    for token in text.every("we|us|our|ourselves|group|people|couples|honeymoon|CHILD"):
        if not token.prev.among("let|can|could|shall|the"):
            return _how_many(draft, token, token)
    for wish in draft.wishes:
        if wish.key == HouseRule.CHILDREN and wish.subject == "house_rule":
            return _how_many(draft, wish.first, wish.last)
    return 1


def _how_many(draft: Draft, first: Token, last: Token, also: Token | None = None) -> None:
    use(first)
    said = draft.quote(first, last) + (f" and {draft.quote(also)}" if also else "")
    draft.asked.append(f"How many people are travelling in all? The request says {said}.")


def _members(draft: Draft, verdicts: dict[Token, Verdict]) -> list[Token]:
    """The people who are said to come. Children who come, or may, bring their house rule."""
    members = []
    aged = [token.value for token in draft.text.every("CHILD") if token.value.ages][:MAX_TRAVELLERS]
    for token in draft.text.every("PERSON|CHILD"):
        verdict, people = verdicts[token], token.value
        absent = verdict.stance == Stance.REFUSE and not token.next.among("restrictions")
        if token.tag == "CHILD" and absent and not is_only_absent(token, verdict):
            continue
        if token.next.among("club|menu|pool|activities|museum|seat|seats"):
            continue
        use(token)
        if verdict.stance != Stance.UNSURE:
            verdict.use()
        hosts = token.prev.among("visit|visiting|see|seeing|meet|meeting|from|surprise")
        if absent or hosts or token.next.among("lives|live|who|recommended|said|says|told"):
            if absent or hosts or not token.prev.among(f"{BRINGS}|{JOINS}"):
                continue
        if token.tag == "CHILD":
            if _is_young(people, aged):
                draft.wish("house_rule", Stance.WANT, token, key=HouseRule.CHILDREN)
            if token.before("for|to|of|with|the|presence").among(ALLOW):
                continue
        members.append(token)
    return members


def _is_young(people: People, everyone: list[People]) -> bool:
    """Whether any of them is under ten, or may be. Their ages can stand in another sentence."""
    kin = [
        other for other in everyone if other.noun == people.noun or other.noun in choices(CHILDREN)
    ]
    ages = people.ages or next((other.ages for other in kin if other.ages), [])
    unstated = len(ages) < (people.count or 1)
    return not people.grown and (unstated or min(ages) < YOUNG)


def _added_to(total: Token, members: list[Token]) -> int:
    """`Me and 3 people` is four, and `2 people and a baby` is three."""
    link = total.prev
    extra = int(link.among("and|plus|+") and link.prev.among(SPEAKER))
    if link.among("with") and link.prev.among("travel|traveling|travelling|going|me"):
        extra = int(total.word.endswith(("people", "person")))
    other = total.next.next
    if total.next.among("and|plus|+") and other.among("PERSON|CHILD") and other.used:
        extra += other.value.count or 0
    return extra


def _head_count(members: list[Token], certain: bool) -> int | None:
    """None where it can't be known. If not `certain`, the fewest that the words allow."""
    counts: dict[str, int | None] = {}
    children = set()
    for token in members:
        noun = token.value.noun
        if token.tag == "CHILD":
            noun = "children" if noun in f"{CHILD}|{CHILDREN}".split("|") else noun
            children.add(noun)
        counts[noun] = token.value.count or counts.get(noun)
    young = sum(counts[noun] or 0 for noun in children - {"children"})
    generic = counts.get("children") or 0
    listed = any(
        t.tag == "CHILD" and t.prev.among("and") and t.prev.prev.tag == "CHILD" for t in members
    )
    apart = listed and not any(token.prev.among("(|:|-") for token in members)
    young = young + generic if apart and len(children) == 2 else max(young, generic)
    named = sum(count or 0 for noun, count in counts.items() if noun not in (*children, "adults"))
    unknown = {noun for noun, count in counts.items() if count is None}
    if young:
        unknown -= {"children"}
    if named or counts.get("adults"):
        unknown -= {"family"} if len(counts) > 1 else set()
    if certain and unknown:
        return None
    if adults := counts.get("adults"):
        token = next(token for token in reversed(members) if token.value.noun == "adults")
        beside = (
            token.prev.among("and|plus|+|with") and token.prev.prev.among(f"{SPEAKER}|PERSON")
        ) or ("other" in token.word)
        if beside:
            return adults + named + young + int(_speaker_comes(members))
        extra = any(
            t.prev.among("and|plus|+")
            and t.tag == "PERSON"
            and t.start > token.start
            and t.prev.prev.among("PERSON|CHILD")
            for t in members
        )
        teens = sum(counts.get(noun) or 0 for noun in ("teen", "teens", "teenager", "teenagers"))
        return (adults + named if extra else max(adults, named - teens) + teens) + young
    if not certain:
        return named + young + int(any(map(_is_with_speaker, members)) and bool(named))
    if any(_is_brought_by_several(token) for token in members) and not any(
        map(_is_with_speaker, members)
    ):
        return None
    if _speaker_comes(members):
        return 1 + named + young
    stated = members[0].prev.among("for|are|of") or members[0].word[0].isdigit()
    possessive = members[0].next.among("'s")
    return (
        named + young
        if named
        and (stated or not members[0].word.startswith(("my", "our", "the", "a ")))
        and not possessive
        else None
    )


def _is_with_speaker(token: Token) -> bool:
    before, after = token.before(JOINS), token.after(JOINS)
    if before.among("me|myself") and before is not token.prev:
        return not (token.prev.among(",") and token.next.among("is|does|has|hates|wants"))
    return (
        (before.among(SPEAKER) and token.prev.among("and|plus|+"))
        or before.among("me")
        or (after.among(SPEAKER) and token.next.among("and|plus|+"))
    )


def _speaker_comes(members: list[Token]) -> bool:
    return any(
        _is_with_speaker(token)
        or token.before("along").among(BRINGS)
        or token.after("is|are|will|be|also").among("coming|joining|come|join|tagging")
        for token in members
    )


def _is_brought_by_several(token: Token) -> bool:
    """`We are bringing two kids` doesn't say how many `we` are."""
    subject = next((other for other in token.behind() if other.among("i|we")), None)
    if token.word.startswith("our") or token.after("is|are|will|be|coming|with|joining").among(
        "us"
    ):
        return True
    return subject is not None and subject.among("we") and token.prev.among(BRINGS)
