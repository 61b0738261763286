"""Amounts: the budget, caps on a kind of spending, and the price of a night."""

import re
from dataclasses import dataclass
from decimal import Decimal

from babel.core import get_global
from pydantic import ValidationError

from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.lodging import ROOMS, STAYS
from wayhold.planning.reader.negation import negator_of
from wayhold.planning.reader.party import UNITS
from wayhold.planning.reader.patterns import find, match_at
from wayhold.planning.reader.tokens import SEGMENT_ENDS, Text, Token, use
from wayhold.planning.reader.wording import questions
from wayhold.trips.money import Money
from wayhold.trips.offers import Kind

DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN")
SIGNS = {"$": "$", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "₩": "KRW", "฿": "THB"}
WORDS = {
    **dict.fromkeys(("dollar", "dollars", "bucks"), "$"),
    **dict.fromkeys(("euro", "euros"), "EUR"),
    **dict.fromkeys(("pound", "pounds", "quid", "sterling"), "GBP"),
    **{"yen": "JPY", "rupees": "INR", "francs": "CHF", "yuan": "CNY", "baht": "THB"},
    **{"pesos": "MXN", "zloty": "PLN", "rand": "ZAR", "reais": "BRL", "dirhams": "AED"},
}
NATIONS = {
    **{"us": "USD", "american": "USD", "canadian": "CAD", "c": "CAD", "ca": "CAD", "a": "AUD"},
    **{"australian": "AUD", "au": "AUD", "nz": "NZD", "hk": "HKD", "singapore": "SGD"},
    **{"mexican": "MXN", "swiss": "CHF", "japanese": "JPY", "indian": "INR", "british": "GBP"},
}
KINDS = {
    Kind.MEAL: "food|meals|meal|dining|restaurants|eating",
    Kind.STAY: f"{STAYS}|{ROOMS}|ROOM",
    Kind.TRANSPORT: "transport|transportation|transit|MODE",
    Kind.ATTRACTION: "attractions|activities|sightseeing|sights|entertainment",
}
KIND = "|".join(KINDS.values())
SPENDING = "budget|budgeted|spend|spending|cost|costs|afford|pay|cap|limit|allowance|funds"
LINKS = (
    f"{SPENDING}|LESS|MORE|NOT|of|is|are|at|to|be|should|must|can|will|would|stay|kept|capped"
    "|limited|set|about|around|approximately|roughly|a|total|expenses|:|~|only|that|go|come|for"
)
HEDGES = "a|the|our|my|of|about|around|budget|total|is|limit|set|allocated"
HEAD = "person|head|traveler|traveller|pax|individual|guest"
PER = f"{HEAD}|adult|night|day|room|way|meal|ticket|MODE|week|city"


@dataclass(frozen=True)
class Amount:
    number: Decimal
    currency: str | None
    """`$` is some dollar, and None is whatever the trip is paid in."""


def tag_amounts(text: Text) -> None:
    """Tags the numbers that carry a currency, or `k`."""
    for found in find(text, "n=NUM thousands=NUM"):
        spaced = re.fullmatch(r"\d{1,3} \d00", text.written(found.first, found.last))
        if spaced and (found.first.prev.word in SIGNS or _code(text, found.last.next)):
            text.merge(found.first, found.last, "NUM", found["n"].value * 1000 + found.last.value)
    for number in text.every("NUM"):
        first = last = number
        value, currency = number.value, None
        if scaled := last.next.among("k|grand"):
            value, last = value * 1000, last.next
        if (sign := number.before("-")).tag != "MONEY" and not number.opens_line:
            glued = sign.end == sign.next.start or sign.prev.tag != "NUM"
            if (sign.word in SIGNS and glued) or (len(sign.word) == 3 and _code(text, sign)):
                first, currency = sign, _code(text, sign)
                nation = sign.prev
                if nation.end == sign.start and nation.word in NATIONS:
                    first, currency = nation, NATIONS[nation.word]
        unit = last.next.next if last.next.word in NATIONS else last.next
        leads_next = unit.word in SIGNS and unit.next.tag == "NUM" and unit.end == unit.next.start
        leads_next |= unit.word in SIGNS and unit.start > last.end and unit.next.tag == "NUM"
        if (code := _code(text, unit)) and not leads_next and (currency in (None, "$", code)):
            last, currency = unit, NATIONS.get(unit.prev.word, code)
        if currency or scaled:
            text.merge(first, last, "MONEY", Amount(_signed(first, number, value), currency))


def _code(text: Text, token: Token) -> str | None:
    if token.word in SIGNS or token.word in WORDS:
        return SIGNS.get(token.word) or WORDS[token.word]
    if len(token.word) != 3 or token.tag != "UNKNOWN":
        return None
    code = token.word.upper()
    everyday = code in (*DOLLARS, *SIGNS.values(), *WORDS.values())
    known = everyday or (text.written(token) == code and code in get_global("all_currencies"))
    return code if known else None


def _signed(first: Token, number: Token, value: Decimal) -> Decimal:
    dash = number.prev if number.prev.among("-") else first.prev
    minus = dash.among("-") and dash.end == dash.next.start and not dash.prev.among("NUM|MONEY")
    minus &= dash.prev.end < dash.start or dash.prev.among("MARK|EDGE")
    return -value if minus or first.prev.among("minus|negative") else value


def tag_bare_amounts(text: Text) -> None:
    """Tags the numbers that only the words around them make money: `budget 2000`."""
    for token in text.every("NUM"):
        if token.next.among(f"{UNITS}|%|of|UNKNOWN") and not token.next.among("pp|apiece"):
            if not (token.value >= 100 and token.next.tag == "UNKNOWN"):
                continue
        lead = next(
            (t for t in token.behind() if not t.among("PLAIN|-|:|~|=") or t.among(SPENDING)), token
        )
        cued = lead.among(SPENDING) and (token.value >= 50 or not token.prev.among("for|are|be"))
        cued |= lead.among("LESS|MORE|FIX") and token.value >= 50
        follows = match_at(
            token.next,
            "budget|total|LESS|each|pp|apiece",
            "per|a|/ person|night|day|head",
            f"to spend",
            f"on|for {KIND}",
        )
        if cued or (follows and token.value >= 20):
            text.merge(token, token, "MONEY", Amount(_signed(token, token, token.value), None))
    for found in find(text, "low=MONEY|NUM to|-|and high=MONEY|NUM"):
        low, high = found["low"], found["high"]
        ranged = not low.next.among("and") or low.prev.among("between")
        if ranged and "MONEY" in (low.tag, high.tag) and not high.next.among(UNITS):
            ends = [t.value if t.tag == "MONEY" else Amount(t.value, None) for t in (low, high)]
            if ends[0].number <= ends[1].number and not low.prev.prev.among(
                "raised|increased|changed"
            ):
                amount = Amount(ends[1].number, ends[1].currency or ends[0].currency)
                text.merge(low, high, "MONEY", amount)


def take_negators(text: Text) -> None:
    """Ties the `not` of `not more than $500` to its bound, before a mention can claim it."""
    for token in text.every("MONEY"):
        bound = token.before(HEDGES)
        if bound.tag == "MORE" and (negator := negator_of(bound, f"PLAIN|{KIND}")):
            bound.value = negator
            use(negator)


@dataclass(frozen=True)
class Trip:
    """What an amount may be multiplied by, and the currencies that could be meant."""

    travellers: int
    nights: int
    currencies: list[str]
    at_origin: list[str]


def read_amounts(draft: Draft, trip: Trip) -> None:
    amounts = draft.text.every("MONEY")
    stated = [token.value.currency for token in amounts if token.value.currency]
    for token in amounts:
        currency = _currency(token.value.currency or next(iter(stated), None), trip)
        if token.value.number < 0:
            draft.ask("An amount can't be negative, and {} has a minus. What is the amount?", token)
        elif currency is None:
            draft.ask("Which currency is {} in?", token)
        elif re.search(r"\.\d{3}\b", token.word) and currency not in ("KWD", "BHD", "JOD", "OMR"):
            draft.ask("Is the point in {} for thousands or decimals? Write it without.", token)
        else:
            _read_amount(draft, token, currency, trip)
    for token in draft.text.every("UNLIMITED"):
        draft.wish("budget", None, token)
    if not amounts and not any(wish.subject == "budget" for wish in draft.wishes):
        for token in draft.text.every("budget")[:1]:
            if not token.next.among(f"{KIND}|friendly|airline|airlines"):
                draft.ask("What is the {}? Give an amount, or say that there is no limit.", token)


def _currency(written: str | None, trip: Trip) -> str | None:
    only = trip.currencies[0] if len(trip.currencies) == 1 else None
    if written == "$":
        return only if only in DOLLARS and "USD" not in trip.at_origin else "USD"
    return written or only or (None if trip.currencies else "USD")


def _read_amount(draft: Draft, token: Token, currency: str, trip: Trip) -> None:
    last, per = _units(token)
    kinds, named = _kinds(token, last)
    if named and named[0].start > token.start:
        last, more = _units(named[-1])
        per |= more
    bound = token.before(HEDGES)
    negator = bound.value if bound.tag == "MORE" else None
    if (
        (bound.tag == "MORE" and not negator)
        or last.next.among("+")
        and last.next.next.tag != "PLAIN"
    ):
        return  # A floor is not something that a request can hold.
    if "item" in per or (
        negator
        and any(
            t.tag == "MODE" and t.start > negator.start and t.start < token.start for t in named
        )
    ):
        for word in filter(None, (*named, negator)):
            word.tag, word.used = "UNKNOWN", False
        return
    if outside := match_at(
        last.after(",|("), f"NOT|plus|+|before including|counting|for? the? {KIND}"
    ):
        if not outside.first.among("no|without|avoid|avoiding|skip|never") and (
            outside.first.next is not outside.last or not outside.first.among("not")
        ):
            draft.ask(
                "A budget covers the whole trip. What is the total, given {}?", token, outside.last
            )
            return
    if len(kinds) == 2:
        draft.ask("Is {} for the whole trip? Otherwise give each kind its own amount.", token, last)
        return
    for word in (*named, negator):
        if word and word.tag != "ROOM":
            use(word)
    kind = kinds[0] if len(kinds) == 1 else None
    if "night" in per and kind is None:
        kind = Kind.STAY
    times = trip.travellers if "person" in per else 1
    if "couple" in per:
        times = max(trip.travellers // 2, 1)
    nightly = kind == Kind.STAY and per in ({"night"}, {"day"})
    if not nightly and per & {"night", "day"}:
        times *= trip.nights + ("day" in per and kind != Kind.STAY)
    try:
        money = Money.of(token.value.number * times, currency)
    except ValidationError as error:
        use(token)
        draft.asked += questions(error).questions
        return
    subject = "nightly_cap" if nightly else "caps" if kind else "budget"
    draft.wish(subject, money, token, key=kind if subject == "caps" else None)
    for word in token.through(last):
        if word.tag != "ROOM":
            use(word)


def _units(token: Token) -> tuple[Token, set[str]]:
    """What the amount is for each of, and the last word that says so."""
    per: set[str] = set()
    last = token
    while len(per) < 4:
        here = last.after("LESS|budget|total")
        unit = match_at(
            here,
            "per|a|an|/|each|every unit=PLAIN|UNKNOWN|MODE|PERSON|CHILD",
            "for each unit=PLAIN",
        )
        if unit and (unit["unit"].among(PER) or unit.first.among("per|/")):
            word = unit["unit"]
            per.add(
                "person"
                if word.among(HEAD)
                else word.word
                if word.among("night|day|room|couple")
                else "item"
            )
            last = word
        elif short := match_at(here, "for? each of us", "each|pp|apiece|nightly|daily|pppn"):
            per.add({"nightly": "night", "daily": "day"}.get(short.last.word, "person"))
            last = short.last
        else:
            break
        if last.among("room") and "night" not in per and not last.next.among("per|a|/"):
            per.add("item")
    for earlier in list(token.behind(f"{SEGMENT_ENDS}|MONEY|DATE|PLACE"))[:7]:
        if not earlier.used and token.tag == "MONEY":
            if earlier.among("daily|nightly"):
                per.add("day" if earlier.among("daily") else "night")
            elif earlier.prev.among("per|each") and earlier.among(f"{HEAD}|night|day"):
                per.add("person" if earlier.among(HEAD) else earlier.word)
            elif (
                earlier.among("each")
                and earlier.before("can|will|of|us").among("we|can|will")
                or (earlier.among("each") and earlier.next.among("of"))
            ):
                per.add("person")
    return last, per - {"room"}


def _kinds(token: Token, last: Token) -> tuple[list[Kind], list[Token]]:
    """The kinds of spending that the amount is for, and the words that name them."""
    named = []
    if after := match_at(
        last.after("LESS|total|budget"),
        f"to? spend? on|for|towards|in the|our|my|all|a* kind={KIND}",
        f"kind={KIND} budget|cap|limit",
    ):
        word = after["kind"]
        while word.among(KIND) and len(named) < len(KINDS):
            named.append(word)
            if not word.next.among(",|and"):
                break
            word = word.after(",|and|the")
            if word.after(LINKS).tag == "MONEY" or (
                word.prev.among(",") and not word.next.among(",|and")
            ):
                break
        if named[0].tag == "ROOM" and last.among("MONEY") and token.prev.among("of|is|at"):
            named = []
    else:
        word = token.before(f"{LINKS}|per|night|day|person|nightly|daily|rate|price")
        links = [link for link in word.next.through(token)][:-1]
        if (
            word.among(KIND)
            and not word.used
            and not any(link.opens_line for link in (*links, token))
        ):
            refused = word.prev.tag == "NOT" and not any(link.tag == "MORE" for link in links)
            wished = (
                word.among("MODE|ROOM")
                and not word.word.endswith(("s", "room", "fare"))
                and not links[:1] == []
            )
            opens = word.prev.among(f"{SEGMENT_ENDS}|MONEY") or word.opens_line
            whole_trip = any(link.among("a|total|for") for link in links) and any(
                link.among("budget") for link in links
            )
            typed = word.tag == "ROOM" or word.prev.among("RULE|allow|star") or word.prev.used
            if (
                typed
                and word.prev.tag != "MONEY"
                and not any(link.among("LESS|MORE") for link in links[:2])
            ):
                return [], []
            if not (refused or wished or whole_trip) and (links or opens):
                named.append(word)
    kinds = [kind for word in named for kind, nouns in KINDS.items() if word.among(nouns)]
    return list(dict.fromkeys(kinds)), named
