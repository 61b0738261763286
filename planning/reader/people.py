"""Finds people in text: totals (`party of 4`), companions (`my wife`) and children."""

from dataclasses import dataclass, field

from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import Match, find, match_at, tag
from wayhold.planning.reader.tokens import Text, Token
from wayhold.trips.request import MAX_TRAVELLERS

HEADS = (
    "people|person|persons|travelers|travellers|traveler|traveller|individuals|individual|pax"
    "|passengers|passenger|guests|guest|members|member|tourists|participants|folks|heads|souls"
    "|adventurers|explorers|attendees|tourist|humans|dudes|vacationers|occupants|backpackers"
)
GROUPS = "group|party|family|team|crew|total|household|gang|bunch|company|size|headcount|club|band"
ADULTS = "adult|adults|grownups|seniors|senior|men|women|students|ladies|guys|girls|retirees"
ONE = (
    "wife|husband|partner|spouse|girlfriend|boyfriend|gf|bf|hubby|fiance|fiancee|friend|buddy|mate"
    "|colleague|coworker|roommate|companion|mother|mom|mum|father|dad|sister|brother|cousin|aunt"
    "|uncle|grandma|grandmother|grandpa|grandfather|boss|teenager|teen|nanny|bestie|sibling"
    "|inlaw"
)
TWO = "parents|grandparents|inlaws"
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
    "|minutes|mins|hrs|miles|km|couples|dogs|cats|pets|friend|baby|infant|toddler"
    "|min|meal|restaurant|restaurants|attraction|attractions|sight|sights"
)
"""What a number can count, so that it is no age, day or amount."""


SIZES = {
    1: (
        "solo|lone|solitary|single visitor|guest|adult|tourist|explorer|adventurer",
        "solo|alone|lone|solitary|unaccompanied|independently",
        *("by myself", "on my own", "an individual"),
    ),
    2: (
        "both of us",
        "us both",
        "duo|twosome",
        "a pair of? travelers|travellers|people|friends|us?",
    ),
    3: ("trio|threesome",),
    4: ("quartet|foursome",),
}


@dataclass
class People:
    noun: str
    """Two mentions with the same noun are the same people."""
    count: int | None
    ages: list[int] = field(default_factory=list)
    """For a range or a bound, its youngest."""
    grown: bool = False


def tag_people(text: Text) -> None:
    _tag_children(text)
    _tag_totals(text)
    _tag_companions(text)
    for found in find(text, "for|are|be|were just|only? n=NUM"):
        number, subject = found["n"], found.first.before("will|would|also|actually")
        counts_us = found.first.among("for") or subject.among("we|there")
        if counts_us and not number.next.among(f"{UNITS}|%") and number.value < 100:
            text.merge(number, number, "TOTAL", whole(number))


def _tag_companions(text: Text) -> None:
    for found in find(text, "n=NUM|a|another married|young? couple|couples"):
        if not found.last.next.among(f"of|{UNITS}") and (couples := whole(found["n"])):
            text.merge(found.first, found.last, "PERSON", People("adults", 2 * couples))
    for found in find(
        text,
        f"n=NUM of {OWNERS} {TRAITS}* noun={MANY}",
        f"{OWNERS}? n=NUM|a|an|another? {TRAITS}* noun={ADULTS}|{ONE}|{TWO}|{MANY}",
    ):
        noun = found["noun"]
        listed = noun.prev.among(f"{BRINGS}|{JOINS}|some|few|of") or (
            noun.among(f"{ONE}|family") and noun.next.among("and|trip|vacation|holiday")
        )
        listed |= noun.next.among(",") and noun.next.after(OWNERS).among(f"{ONE}|{TWO}|me")
        if noun.next.among("only|friendly|members") or (found.first is noun and not listed):
            continue
        count = 1 if noun.among(ONE) else 2 if noun.among(TWO) else None
        if "n" in found.named and not noun.among("family|families"):
            count = whole(found["n"])
        people = People("adults" if noun.among(ADULTS) else noun.word, count)
        named = noun.among(ONE) and noun.next.capital and noun.next.among("UNKNOWN|PLACE")
        text.merge(found.first, noun.next if named else noun, "PERSON", people)


def _tag_children(text: Text) -> None:
    nouns = f"{CHILD}|{CHILDREN}|{NAMED_CHILD}|{NAMED_CHILDREN}"
    for found in find(text, "little|young ones|one"):
        text.rename(found.first, found.last, "kids" if found.last.among("ones") else "kid")
    for found in find(text, "our|my|the youngest|eldest|oldest is"):
        text.rename(found.first, found.last.prev, "child")
    for found in find(text, "PLAIN is LESS NUM"):
        if found.first.word.startswith("one of") and _is_age(found.last):
            text.rename(found.first, found.first, "child")
    for found in find(text, "kids|children are all|both? teens|teenagers|grown"):
        text.merge(found.first, found.last, "CHILD", People("children", None, grown=True))
    for found in find(text, "they are aged? NUM ,|and NUM"):
        if not found.last.next.among(UNITS) or found.last.next.among(YEARS):
            text.rename(found.first, found.first, "kids")
    for found in find(
        text,
        f"{OWNERS}? n=NUM|a|an? age=NUM unit={YEARS}|month old? noun={nouns}|girls",
        f"{OWNERS}? n=NUM|a|an? age=NUM unit={YEARS}|month noun=old|olds",
        f"{OWNERS}? n=NUM|a|an? age=NUM noun=yo",
        f"n=NUM of {OWNERS} noun={nouns}",
        f"{OWNERS}? n=NUM|a|an? {TRAITS}* noun={nouns}",
        "under age=NUM noun=s",
    ):
        # In `kids under 10 years old`, the age belongs to the noun before it.
        bare_age = found["noun"].among("old|yo") and found.first is found.named["age"]
        if found["noun"].tag != "CHILD" and not bare_age:
            people = _children(found)
            text.merge(found.first, _read_ages(found.last, people), "CHILD", people)


def _children(found: Match) -> People:
    noun, age = found["noun"], found.named.get("age")
    count = 1 if noun.among(f"{CHILD}|{NAMED_CHILD}|old|yo") else 2 if noun.among("twins") else None
    people = People("children" if noun.among(f"{CHILD}|{CHILDREN}|s") else noun.word, count)
    if "n" in found.named:
        people.count = whole(found["n"])
    if age:
        infant = found.first.among("under") or age.next.among("month")
        people.noun += f" of {age.word}"
        _all_aged(people, 0 if infant else int(age.value))
    words = found.first.through(found.last)
    people.grown = any(word.among("teenage|teenaged|adult|grown|college") for word in words)
    return people


def _all_aged(people: People, age: int) -> None:
    people.ages = [age] * min(people.count or 1, MAX_TRAVELLERS)


def _read_ages(noun: Token, people: People) -> Token:
    """Reads `aged 5 and 8`, `(12, 15)` or `under the age of ten`, and gives its last token."""
    lead = "who|that|are|is|,|(|-|:|both|all|aged|age|ages|of|the"
    years = (f"{YEARS} of age", f"{YEARS}|months old?", "s")
    bound = match_at(noun.next, f"{lead}* side=LESS|MORE the? age|ages? of? n=NUM")
    if bound and _is_age(bound["n"]):
        _all_aged(people, 0 if bound["side"].tag == "LESS" else int(bound["n"].value))
        return (match_at(bound.last.next, *years) or bound).last
    listed = match_at(noun.next, f"{lead}* n=NUM")
    # After a bare comma, only two or more numbers are ages: `our two kids, 4 and 7`.
    several = listed and match_at(listed.last.next, ",|and NUM MARK|EDGE|and")
    if not listed or (noun.next.among(",") and noun.next.next is listed.last and not several):
        return noun
    last, number = noun, listed["n"]
    ages: list[int] = []
    while _is_age(number) and len(ages) < min(people.count or MAX_TRAVELLERS, MAX_TRAVELLERS):
        ages.append(0 if number.next.among("months") else int(number.value))
        unit = match_at(number.next, *years)
        last = unit.last if unit else number
        number = last.after(",|and|to|-|a")
    if ages and last.next.word.startswith(("and ", "or ")):  # `10 and under`
        last = last.next
        _all_aged(people, 0 if last.tag == "LESS" else ages[0])
    elif ages:
        last = last.next if noun.next.among("(") and last.next.among(")") else last
        people.count = people.count or (len(ages) if len(ages) > 1 else None)
        people.ages = ages
    return last


def _is_age(number: Token) -> bool:
    counts = number.next.among(f"{UNITS}|of") and not number.next.among(f"{YEARS}|months")
    return number.tag == "NUM" and number.value < 100 and not counts


def _tag_totals(text: Text) -> None:
    amounts_to = "of|is|:|size|consists|consisting|comprises|comprising|includes|has|total"
    for found in find(
        text,
        "n=NUM of us|them",
        f"{GROUPS} {amounts_to}* n=NUM {HEADS}|{MANY}?",
        f"n=NUM|single family|adult? {HEADS}",
        f"{HEADS}|count : n=NUM",
        f"{HEADS} _? number|count is|: n=NUM",
        "number of people|travelers|travellers|guests is|: n=NUM",
    ):
        bare = found.last is found["n"]
        counts_else = bare and (found.first.among("total") or found.last.next.among(UNITS))
        if not counts_else and not (found.last.among(MANY) and found.last.next.among("and")):
            text.merge(found.first, found.last, "TOTAL", whole(found["n"]))
    for found in find(text, "we n=NUM are|will|would|want|need|have|plan", "us n=NUM MARK"):
        text.merge(found.first, found["n"], "TOTAL", whole(found["n"]))
    for found in find(text, "me|myself +|plus n=NUM"):
        if found.last.next.among("MARK|EDGE") and (others := whole(found.last)):
            text.merge(found.first, found.last, "TOTAL", others + 1)
    for found in find(text, "x n=NUM"):
        if found.first.prev.among("MARK|DATE") and found.last.next.among("MARK|EDGE"):
            text.merge(found.first, found.last, "TOTAL", whole(found["n"]))
    for token in text.every("couple"):
        if token.prev.among("MARK|EDGE") and token.next.among("MARK|EDGE|trip|getaway"):
            text.merge(token, token, "TOTAL", 2)
    for size, patterns in SIZES.items():
        tag(text, "TOTAL", *patterns, value=size)
    for found in find(text, "just|only for? me|myself"):
        if not found.last.after(f"{JOINS}|with").among(f"{OWNERS}|NUM|a|CHILD|{ONE}"):
            text.merge(found.first, found.last, "TOTAL", 1)
