"""Finds amounts of money in text. `money` works out what each is for."""

import re
from dataclasses import dataclass
from decimal import Decimal

from babel.core import get_global

from wayhold.planning.reader.lodging import ROOMS, STAYS
from wayhold.planning.reader.patterns import find, match_at
from wayhold.planning.reader.people import UNITS
from wayhold.planning.reader.tokens import Text, Token
from wayhold.trips.offers import Kind

DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN")
SIGNS = "$|€|£|¥|₹|₩|฿"
NAMES = {
    "$": "$|dollar|dollars|bucks",
    "EUR": "€|euro|euros",
    "GBP": "£|pound|pounds|quid|sterling",
    "JPY": "¥|yen",
    "INR": "₹|rupees",
    "KRW": "₩",
    "THB": "฿|baht",
    "CHF": "francs",
    "CNY": "yuan",
    "MXN": "pesos",
    "PLN": "zloty",
    "ZAR": "rand",
    "BRL": "reais",
}
NATIONS = {
    "USD": "us|american",
    "CAD": "c|ca|canadian",
    "AUD": "a|au|australian",
    "NZD": "nz",
    "HKD": "hk",
    "SGD": "singapore",
    "MXN": "mx|mexican",
    "CHF": "swiss",
    "JPY": "japanese",
    "INR": "indian",
    "GBP": "british",
}
KINDS = {
    Kind.MEAL: "food|meals|meal|dining|restaurants|eating",
    Kind.STAY: f"{STAYS}|{ROOMS}|ROOM",
    Kind.TRANSPORT: "transport|transportation|transit|MODE",
    Kind.ATTRACTION: "attractions|activities|sightseeing|sights|entertainment",
}
KIND = "|".join(KINDS.values())
SPENDING = "budget|budgeted|spend|spending|cost|costs|afford|pay|cap|limit|allowance|funds"
SMALL = 20
"""A smaller bare number is more likely a count than money."""


@dataclass(frozen=True)
class Amount:
    number: Decimal
    currency: str | None
    """`$` is some dollar, and None is whatever the trip is paid in."""


def tag_amounts(text: Text) -> None:
    """Tags the numbers that carry a currency, or `k`."""
    for found in find(text, "NUM NUM"):
        spaced = re.fullmatch(r"\d{1,3} \d00", text.written(found.first, found.last))
        if spaced and (found.first.prev.among(SIGNS) or _currency(text, found.last.next)):
            text.merge(found.first, found.last, "NUM", found.first.value * 1000 + found.last.value)
    for number in text.every("NUM"):
        last = number.next if number.next.among("k|grand") else number
        value = number.value * (1 if last is number else 1000)
        first, currency = _prefix(text, number)
        unit = last.next.next if _nation(last.next) else last.next
        opens_next = unit.among(SIGNS) and unit.next.tag == "NUM" and unit.start > last.end
        if (code := _currency(text, unit)) and not opens_next and currency in (None, "$", code):
            last, currency = unit, _nation(unit.prev) or code
        if currency or last is not number:
            text.merge(first, last, "MONEY", Amount(_signed(first, number, value), currency))


def _prefix(text: Text, number: Token) -> tuple[Token, str | None]:
    """The `$`, `CA$` or `EUR` before a number."""
    sign = number.before("-")
    currency = _currency(text, sign) if sign.among(SIGNS) or len(sign.word) == 3 else None
    if currency is None or number.opens_line:
        return number, None
    if sign.prev.end == sign.start and (national := _nation(sign.prev)):
        return sign.prev, national
    return sign, currency


def _nation(token: Token) -> str | None:
    return next((code for code, words in NATIONS.items() if token.among(words)), None)


def _currency(text: Text, token: Token) -> str | None:
    if named := next((code for code, words in NAMES.items() if token.among(words)), None):
        return named
    code = token.word.upper()
    if len(code) != 3 or token.tag != "UNKNOWN":
        return None
    # In lower case, many codes are ordinary words.
    shouted = text.written(token) == code and code in get_global("all_currencies")
    return code if shouted or code in DOLLARS or code in NAMES else None


def _signed(first: Token, number: Token, value: Decimal) -> Decimal:
    """`-$500` and `$-500` are negative, unlike `budget - $500` and `$400-$500`."""
    dash = number.prev if number.prev.among("-") else first.prev
    minus = dash.among("-") and dash.end == dash.next.start and not dash.prev.among("NUM|MONEY")
    minus &= dash.prev.end < dash.start or dash.prev.among("MARK|EDGE")
    return -value if minus or first.prev.among("minus|negative") else value


def tag_bare_amounts(text: Text) -> None:
    """Tags the numbers that only the words around make money, and joins ranges."""
    for token in text.every("NUM"):
        if _is_money(token):
            text.merge(token, token, "MONEY", Amount(_signed(token, token, token.value), None))
    for found in find(text, "MONEY|NUM link=to|-|and MONEY|NUM"):
        ends = (found.first, found.last)
        low, high = (end.value if end.tag == "MONEY" else Amount(end.value, None) for end in ends)
        ranged = not found["link"].among("and") or found.first.prev.among("between")
        ranged &= any(end.tag == "MONEY" for end in ends) and not found.last.next.among(UNITS)
        # Also `lowered from $900 to $800`: either way, the second is the limit.
        if ranged and (low.number <= high.number or found.first.prev.among("from")):
            text.merge(*ends, "MONEY", Amount(high.number, high.currency or low.currency))


def _is_money(number: Token) -> bool:
    counts = number.next.among(f"{UNITS}|%|of")
    if counts or (number.next.tag == "UNKNOWN" and number.value < SMALL):
        return False
    leads = (t for t in number.behind() if t.among(SPENDING) or not t.among("PLAIN|-|:|~|="))
    lead = next(leads, number)
    if number.value < SMALL:
        return lead.among("budget") and not number.prev.among("for|are|be")
    follows = match_at(
        number.next,
        "budget|total|LESS|each|pp|apiece",
        "per|a|/ person|night|day|head",
        "to spend",
        "all in",
        f"on|for {KIND}",
    )
    return bool(follows) or lead.among(f"{SPENDING}|LESS|MORE|FIX")
