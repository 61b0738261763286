"""Numbers and currencies, as people write them."""

import re
from collections.abc import Callable
from decimal import Decimal

from babel.core import get_global

from wayhold.inventory.errors import quoted
from wayhold.inventory.tables.sheets import Exact, remembered

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU BRL JMD BSD BBD FJD XCD DOP"
_SIGNS = {
    sign: currencies
    for signs, currencies in (
        *(("$ DOLLAR DOLLARS", _DOLLARS), ("€ EURO EUROS", "EUR"), ("£", "GBP"), ("¥", "JPY CNY")),
        *(("US$", "USD"), ("CA$ C$", "CAD"), ("A$ AU$", "AUD"), ("NZ$", "NZD"), ("S$", "SGD")),
        *(("HK$", "HKD"), ("MX$", "MXN"), ("R$", "BRL"), ("₹", "INR"), ("₩", "KRW"), ("₺", "TRY")),
        *(("฿", "THB"), ("₪", "ILS"), ("₫", "VND"), ("₱", "PHP"), ("ZŁ", "PLN"), ("KČ", "CZK")),
        *(("KR", "SEK NOK DKK ISK"), ("FR", "CHF")),
    )
    for sign in signs.split()
}

_SIGN = r"[^\d\s.,+−–()-]+\.?"
_AMOUNT = re.compile(rf"({_SIGN})? ?([.,]?\d[\d.,' ’]*?)(?:[.,][-–])? ?({_SIGN})?")
_GROUPED = r"[1-9]\d{{0,2}}(?:{0}\d{{2}})*(?:{0}\d{{3}})+"
_SPACED = _GROUPED.format("[ ’']")
_WITH_MARK = {
    mark: re.compile(
        rf"(\d*|{_GROUPED.format(re.escape(group))}|{_SPACED})"
        rf"(?:{re.escape(mark)}(\d+))?"
    )
    for mark, group in (".,", ",.")
}


@remembered
def currencies_of(sign: str) -> tuple[str, ...]:
    """Every currency that a code or sign may mean."""
    sign = sign.upper().rstrip(".")
    return (sign,) if sign in get_global("all_currencies") else tuple(_SIGNS.get(sign, "").split())


@remembered
def split_sign(text: str) -> tuple[str, str | None]:
    """`$1,200` is `1,200` and `$`."""
    if scientific := re.fullmatch(r"(\d(?:[.,]\d{1,16})?)[eE]([+-]?\d\d?)", text):
        return Exact(
            f"{Decimal(scientific[1].replace(',', '.')).scaleb(int(scientific[2])):f}"
        ), None
    found = _AMOUNT.fullmatch(text) if len(text) <= 40 else None
    if not found:
        negative = re.match(r"\D*[-−–(]\D*\d", text)
        raise ValueError(f"{quoted(text)} is {'negative' if negative else 'not a number'}")
    before, digits, after = found.groups()
    # `$120 USD` names one currency twice.
    if before and after and not set(currencies_of(before)) & set(currencies_of(after)):
        raise ValueError(f"{quoted(text)} is not a number")
    digits = digits.rstrip()
    return Exact(digits) if isinstance(text, Exact) else digits, after or before


@remembered
def readings(digits: str) -> dict[str, Decimal]:
    """What the digits come to, by each decimal mark with which they make sense."""
    marks = "." if isinstance(digits, Exact) else ".,"
    found = {mark: _WITH_MARK[mark].fullmatch(digits) for mark in marks}
    return {
        mark: Decimal(re.sub(r"\D", "", parts[1]) + (f".{parts[2]}" if parts[2] else ""))
        for mark, parts in found.items()
        if parts
    }


def decimal_mark(text: str) -> str | None:
    """The mark that a cell proves its writer to use."""
    try:
        digits, _ = split_sign(text)
    except ValueError:
        return None
    marks = readings(digits)
    return next(iter(marks)) if len(marks) == 1 and not isinstance(digits, Exact) else None


def number(digits: str, usual_mark: Callable[[], str | None]) -> Decimal:
    """`usual_mark` is asked only about such as `1.234`."""
    values = readings(digits)
    if not values:
        raise ValueError(f"{quoted(digits)} is not a number")
    if len(set(values.values())) == 1:
        return next(iter(values.values()))
    if mark := usual_mark():
        return values[mark]
    small, large = sorted(values.values())
    raise ValueError(
        f"{quoted(digits)} is ambiguous: it could be {large} or {small.normalize():f}. "
        "Write it without a thousands separator, and with at most two decimals"
    )
