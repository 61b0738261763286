"""What each amount limits: the budget, a kind of spending, or the price of a night."""

import re
from dataclasses import dataclass

from pydantic import ValidationError

from wayhold.planning.reader.amounts import DOLLARS, KIND, KINDS, SPENDING
from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.negation import PRAISE, negator_of
from wayhold.planning.reader.patterns import find, match_at
from wayhold.planning.reader.tokens import SEGMENT_ENDS, Text, Token, use
from wayhold.planning.reader.wording import questions
from wayhold.trips.money import Money
from wayhold.trips.offers import Kind

LINKS = (
    f"{SPENDING}|LESS|MORE|NOT|of|is|are|at|to|be|should|must|can|will|would|stay|kept|capped"
    "|limited|set|about|around|approximately|roughly|a|total|expenses|:|~|only|that|go|come|for"
    "|per|night|day|person|nightly|daily|rate|price"
)
HEDGES = "a|the|our|my|of|about|around|budget|total|is|limit|set|allocated"
RATES = {
    "person": "person|head|traveler|traveller|pax|individual|guest|each|pp|apiece|us",
    "night": "night|nightly",
    "day": "day|daily",
    "room": "room",
    "couple": "couple",
}
OTHER_RATES = "adult|way|leg|meal|ticket|MODE|week|city"


@dataclass(frozen=True)
class Trip:
    """What an amount may be multiplied by, and the currencies that could be meant."""

    travellers: int
    nights: int
    currencies: list[str]
    at_origin: list[str]


def take_negators(text: Text) -> None:
    """Ties the `not` of `not more than $500` to its bound, before a mention can claim it."""
    for token in text.every("MONEY"):
        bound = token.before(HEDGES)
        if bound.tag == "MORE" and (negator := negator_of(bound, f"PLAIN|{KIND}")):
            bound.value = negator
            use(negator)


def read_amounts(draft: Draft, trip: Trip) -> None:
    amounts = draft.text.every("MONEY")
    stated = next((token.value.currency for token in amounts if token.value.currency), None)
    for token in amounts:
        currency = _currency(token.value.currency or stated, trip)
        if token.value.number < 0:
            draft.ask("An amount can't be negative, and {} has a minus. What is the amount?", token)
        elif currency is None:
            draft.ask("Which currency is {} in?", token)
        elif re.search(r"(?<![\d.])\d{1,3}\.\d{3}(?![\d.,]| k)", token.word):
            draft.ask("Is the point in {} for thousands or decimals? Write it without.", token)
        else:
            _read_amount(draft, token, currency, trip)
    for found in find(draft.text, "that|this|which|it is per|each|apiece|pp") if amounts else ():
        # The rate stands too far from its amount to be sure of, and it would multiply the limit.
        draft.ask(
            "Which amount does {} go with? Write it as $800 per person.", found.first, found.last
        )
    unlimited = draft.text.every("UNLIMITED")
    for token in unlimited:
        # `A flexible budget of $900` is still a budget of $900.
        if not (amounts and "flexible" in token.word):
            draft.wish("budget", None, token)
        use(token)
    for token in () if amounts or unlimited else draft.text.every("budget")[:1]:
        if not token.next.among(f"{KIND}|friendly|airline|airlines"):
            draft.ask("What is the {}? Give an amount, or say that there is no limit.", token)


def _currency(written: str | None, trip: Trip) -> str | None:
    only = trip.currencies[0] if len(trip.currencies) == 1 else None
    if written == "$":
        return only if only in DOLLARS and "USD" not in trip.at_origin else "USD"
    return written or only


def _read_amount(draft: Draft, token: Token, currency: str, trip: Trip) -> None:
    last, per = _rates_after(token)
    named = _kinds_after(last)
    if named:
        last, more = _rates_after(named[-1])
        per |= more
    else:
        named = _kind_before(token)
    per |= _rates_before(token)
    kinds = {kind for kind, nouns in KINDS.items() for word in named if word.among(nouns)}
    bound = token.before(HEDGES)
    negator: Token | None = bound.value if bound.tag == "MORE" else None
    is_floor = (bound.tag == "MORE" and not negator) or token.next.word == "or more"
    # `No flights over $300` and `$20 a meal` limit single items, which a request can't do.
    one_leg = negator is not None and negator.next.tag == "MODE"
    elsewhere = not named and _is_for_something_else(token, last)
    if is_floor or one_leg or elsewhere or "other" in per or ("room" in per and "night" not in per):
        for word in filter(None, (*named, negator)):
            word.tag, word.used = "UNKNOWN", False
    elif outside := _excluded(last):
        draft.ask("A budget covers the whole trip. What is the total, given {}?", token, outside)
    elif len(kinds) == 2:
        draft.ask("Is {} for the whole trip? Otherwise give each kind its own amount.", token, last)
    else:
        for word in (*named, *token.through(last)):
            word.used = word.tag != "ROOM"
        kind = kinds.pop() if len(kinds) == 1 else Kind.STAY if "night" in per else None
        _limit(draft, token, currency, kind, per - {"room"}, trip)


def _is_for_something_else(amount: Token, last: Token) -> bool:
    """`Parking max $20` and `$100 for souvenirs` are not the trip's budget."""
    subject = amount.before("LESS|is|should|must|be|:")
    heads = subject.prev.among(f"{SEGMENT_ENDS}|EDGE") or subject.opens_line
    purpose = match_at(last.next, f"on|for UNKNOWN {SEGMENT_ENDS}|EDGE")
    if subject.tag == "UNKNOWN" and heads and amount.prev.tag == "LESS":
        return not subject.among(PRAISE)
    return purpose is not None and not purpose.first.next.capital


def _limit(
    draft: Draft, token: Token, currency: str, kind: Kind | None, per: set[str], trip: Trip
) -> None:
    nightly = kind == Kind.STAY and per in ({"night"}, {"day"})
    times = trip.travellers if "person" in per else 1
    if "couple" in per:
        times = max(trip.travellers // 2, 1)
    if not nightly and per & {"night", "day"}:
        times *= trip.nights + ("day" in per and kind != Kind.STAY)
    try:
        limit = Money.of(token.value.number * times, currency)
    except ValidationError as error:
        draft.asked += questions(error).questions
        return
    if nightly:
        draft.wish("nightly_cap", limit, token)
    else:
        draft.wish("caps" if kind else "budget", limit, token, key=kind)


def _excluded(last: Token) -> Token | None:
    """The last word of `not including flights` or `plus food`."""
    outside = match_at(
        last.after(",|("),
        f"not including|counting|for the? {KIND}",
        f"excluding|except|plus|+|before for? the? {KIND}",
    )
    return outside.last if outside else None


def _rate(word: Token) -> str:
    return next((rate for rate, words in RATES.items() if word.among(words)), "other")


def _rates_after(token: Token) -> tuple[Token, set[str]]:
    """The last word of `per person per night`, and its rates."""
    per: set[str] = set()
    for _ in RATES:
        found = match_at(
            token.after("LESS|budget|total|cap|limit"),
            f"on|for any|each|every single? {OTHER_RATES}",
            "for? each of us",
            f"a|an|each|every {'|'.join(RATES.values())}|{OTHER_RATES}",
            "per|/ PLAIN|UNKNOWN|MODE|PERSON|CHILD",
            "for each person|traveler|traveller|night|day|room",
            "each|pp|apiece|nightly|daily",
        )
        if found is None:
            break
        token = found.last
        per.add(_rate(token))
    return token, per


def _rates_before(token: Token) -> set[str]:
    """As in `a daily budget of`, `the price per night is` and `we can each spend`."""
    per = set()
    for word in list(token.behind(f"{SEGMENT_ENDS}|MONEY|DATE|PLACE"))[:7]:
        each_of_us = word.among("each") and (
            word.prev.among("we|can|will") or word.next.among("of")
        )
        rated = word.prev.among("per|each") and _rate(word) != "other"
        rated |= word.among("leg|ticket|meal") and word.before("travel|single").among(
            "each|per|any"
        )
        if not word.used and (each_of_us or rated or word.among("daily|nightly")):
            per.add(_rate(word))
    return per


def _kinds_after(last: Token) -> list[Token]:
    """As in `on food`, `for flights and hotels` and `hotel budget`."""
    found = match_at(
        last.after("LESS|total|budget"),
        f"to? spend? on|for|towards|in the|our|my|all|a* kind={KIND}",
        f"kind={KIND} budget|cap|limit",
    )
    named = [found["kind"]] if found else []
    while named and len(named) < len(KINDS):
        word = named[-1].after(",|and|the")
        stands_alone = word.after(LINKS).tag == "MONEY" or word.next.among("is|are|instead")
        list_goes_on = word.prev.among("and|the") or word.next.among(",|and")
        if word is named[-1].next or not word.among(KIND) or stands_alone or not list_goes_on:
            break
        named.append(word)
    return named


def _kind_before(token: Token) -> list[Token]:
    """As in `hotels under`, but not `private room budget` or `a hotel for a budget of`."""
    word = token.before(LINKS)
    *links, _ = word.next.through(token)
    if not word.among(KIND) or word.used or any(link.opens_line for link in (*links, token)):
        return []
    is_wish = (
        word.tag == "ROOM"
        or word.next.among("only")
        or word.prev.among("RULE|RATING|NOT|allow")
        or (word.tag == "MODE" and not word.word.endswith(("s", "fare")))
    )
    if is_wish:
        bounded = any(link.among("LESS|MORE") for link in links[:2])
        return [word] if (bounded and not word.prev.among("NOT")) or _is_barred(links) else []
    if listed := _listed_before(word):
        return listed
    words = {link.word for link in links}
    whole_trip = "budget" in words and not words.isdisjoint({"a", "total", "for"})
    heads_item = word.prev.among(f"{SEGMENT_ENDS}|MONEY") or word.opens_line
    return [word] if not whole_trip and (links or heads_item) else []


def _listed_before(last: Token) -> list[Token]:
    """All the kinds of `the budget for hotels, meals and transport is`."""
    listed = [last]
    while len(listed) < len(KINDS) and (word := listed[-1].before(",|and|the")).among(KIND):
        listed.append(word)
    lead = listed[-1].before("the|our|my|all|both")
    about_money = lead.before(",|which|should|must|to|is|that").among(SPENDING)
    return listed if len(listed) > 1 and about_money else []


def _is_barred(links: list[Token]) -> bool:
    """As in `no hotels over`."""
    return bool(links) and links[0].tag == "MORE"
