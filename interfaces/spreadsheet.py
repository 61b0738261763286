"""CSV that a spreadsheet opens with its text as text, and its amounts as numbers."""

import calendar
import re
from collections.abc import Iterable
from decimal import Decimal

BYTE_ORDER_MARK = "\ufeff"
"""Without it, Excel reads UTF-8 in the system's own encoding."""

_MONTHS = "|".join((*calendar.month_name[1:], "sept", *calendar.month_abbr[1:]))
_MISREAD = re.compile(
    rf"""[\t\r\n']                      # An apostrophe too, so that the guard can be taken off.
    | \s* [-+=@\#＋－＝＠]               # A formula or an error.
    | \s* (?:true|false) \s* \Z
    | (?=\D*\d) (?:                     # A number, an amount, a date or a time.
        [\W\d] | (?<=[\d.])e(?=[-+]?\d) | (?<=\d)t(?=\d)
        | (?<![a-z]) (?: {_MONTHS} | [ap]m?\b ) (?![a-z])
    )*+ \Z""",
    re.VERBOSE | re.IGNORECASE,
)
# Where the list separator is a semicolon, a cell starts after each, whatever the quotes.
_INNER_FORMULA = re.compile(r"(?<=[;\t\r\n])(?=[-+=@])")


def row(cells: Iterable[str | int | Decimal | None]) -> str:
    return ",".join(map(_cell, cells)) + "\r\n"


def _cell(value: str | int | Decimal | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{Decimal(value):f}"
    guarded = "'" * bool(_MISREAD.match(value)) + _INNER_FORMULA.sub("'", value)
    return '"' + guarded.replace('"', '""') + '"'
