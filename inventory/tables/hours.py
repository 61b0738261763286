"""Opening hours, as people write them."""

import re
from collections.abc import Iterable

from wayhold.inventory.errors import quoted
from wayhold.inventory.tables.sheets import remembered
from wayhold.inventory.tables.times import CLOCK, DAY_WORD, clock, plain, weekdays
from wayhold.trips.clock import DAY
from wayhold.trips.offers import Opening

_TOKEN = re.compile(
    rf"(?P<days>{DAY_WORD}(?:(?:[-,/&+. ]|\band\b|\bexcept\b)+{DAY_WORD})*)"
    r"|(?P<always>24/7|24 ?(?:hours|hrs|h)(?![-\d])|all day|always)"
    rf"|(?P<times>(?P<opens>{CLOCK})-(?P<closes>{CLOCK})(?!\d))"
    r"|(?P<closed>\b(?:closed|off|except)\b)"
    r"|(?P<stop>[;|])"
    r"|[\s,:./&()]+|\b(?:open|and|on|from)\b"
)
_Stretch = tuple[int, int]


@remembered
def opening_hours(text: str) -> tuple[Opening, ...]:
    """`Mon-Fri 9:00-17:00; Sat 10am-2pm`. Days that are not named are closed."""
    rules = _rules(text)
    week: dict[int, list[_Stretch]] = {}
    named: dict[int, set[int]] = {}
    # A rule for some of another's days is its exception, wherever it stands.
    for days, stretches in sorted(rules, key=lambda rule: (not rule[1], -len(rule[0]))):
        for day in days:
            usual = week.get(day, [])
            # But "Daily 12-15; Sat 18-22" adds an evening, and replaces nothing.
            clashes = any(_overlap(one, other) for one in stretches for other in usual)
            replaces = not stretches or (clashes and days < named[day])
            week[day], named[day] = stretches if replaces else usual + stretches, days
    if not any(stretches for _, stretches in rules) and len(week) < 7:
        raise ValueError(f"{quoted(text)} doesn't say when it opens, as '9:00-17:00' would")
    return _merged((day, *stretch) for day, stretches in week.items() for stretch in stretches)


def _overlap(one: _Stretch, other: _Stretch) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _rules(text: str) -> list[tuple[set[int], list[_Stretch]]]:
    """Days, each with their stretches: none where they are closed."""
    given = plain(text)
    tokens = list(_TOKEN.finditer(given))
    wrong = ValueError(f"{quoted(text)} is not hours such as 'Mon-Fri 9:00-17:00; Sat 10am-2pm'")
    if sum(len(token[0]) for token in tokens) < len(given):
        raise wrong
    letters = {"days": "D", "always": "T", "times": "T", "closed": "C", "stop": ";"}
    tokens = [token for token in tokens if token.lastgroup]
    shape = "".join(letters[token.lastgroup or ""] for token in tokens)
    # Days stand before their times throughout, or after them throughout.
    for rule in (r"DT+(?:;T+(?=;|$))*|DC|CD|^T+(?:;T+)*(?=[;C]|DC|$)|^C$|;", r"T+D|CD|DC|;"):
        parts = list(re.finditer(rule, shape))
        if sum(len(part[0]) for part in parts) == len(shape) and shape.strip(";"):
            break
    else:
        raise wrong
    rules = []
    for part in parts:
        if part[0] != ";":
            own = tokens[part.start() : part.end()]
            days = next((weekdays(token[0]) for token in own if token["days"]), range(7))
            rules.append((set(days), [_stretch(t) for t in own if t["times"] or t["always"]]))
    return rules


def _stretch(token: re.Match[str]) -> _Stretch:
    """It ends after 24:00 where it runs past midnight."""
    if token["always"]:
        return 0, DAY
    opens, closes = clock(token["opens"]), clock(token["closes"])
    open_sure, close_sure = _is_sure(token["opens"]), _is_sure(token["closes"])
    half = DAY // 2
    if not open_sure and _has_half(token["closes"]):
        # "5-10pm" and "11-2pm": the latest such hour before closing.
        opens = (closes - ((closes - opens) % half or half)) % DAY
    elif not close_sure and _has_half(token["opens"]):
        closes = (opens + ((closes - opens) % half or half)) % DAY
    elif not open_sure and not close_sure and closes <= opens:
        raise ValueError(f"{quoted(token[0])} is ambiguous: add am and pm, or write as 09:00-17:00")
    opens %= DAY
    return opens, closes if closes > opens else closes + DAY


def _has_half(time: str) -> bool:
    return time[0].isalpha() or time[-1] in "apm"


def _is_sure(time: str) -> bool:
    """Whether it can't be on a 12-hour clock with am or pm left out."""
    return _has_half(time) or time.startswith("0") or "h" in time or clock(time) >= 13 * 60


def _merged(stretches: Iterable[tuple[int, int, int]]) -> tuple[Opening, ...]:
    pieces = []
    for day, opens, closes in stretches:
        pieces.append(Opening(day, opens, min(closes, DAY)))
        if closes > DAY:
            pieces.append(Opening((day + 1) % 7, 0, closes - DAY))
    merged: list[Opening] = []
    for piece in sorted(pieces):
        if merged and merged[-1].weekday == piece.weekday and piece.opens <= merged[-1].closes:
            merged[-1] = merged[-1]._replace(closes=max(merged[-1].closes, piece.closes))
        else:
            merged.append(piece)
    return tuple(merged)
