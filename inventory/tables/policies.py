"""Cancellation terms, house rules and room types, as people write them."""

import re

from wayhold.inventory.errors import quoted
from wayhold.trips.offers import Cancellation, HouseRule, Room
from wayhold.trips.places import fold

_FLAGS = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "x", "✓", "✔", "allowed"), True),
    **dict.fromkeys(("no", "n", "false", "f", "0", "not allowed"), False),
}
RULES = {
    **dict.fromkeys(("children under 10", "children", "kids"), HouseRule.CHILDREN),
    **dict.fromkeys(("parties", "party", "events"), HouseRule.PARTIES),
    **dict.fromkeys(("pets", "pet", "animals"), HouseRule.PETS),
    "smoking": HouseRule.SMOKING,
    "visitors": HouseRule.VISITORS,
}
_ROOMS = {
    Room.SHARED: "shared dorm dormitory bunk",
    Room.ENTIRE: "entire whole apartment apt flat house home villa cottage cabin",
    Room.PRIVATE: "private single double twin triple family suite standard deluxe king queen",
}
_NOTICE = r"(\d{1,4}) ?(h|hrs?|hours?|d|days?|weeks?)"
_FREE = (
    r"(?:free(?: cancell?ation)?|(?:fully )?refundable)"
    rf"(?: (?:until |up to |till )?{_NOTICE}"
    r"(?: (?:before|ahead|prior|in advance)(?: to)?(?: (?:arrival|departure|check in|start))?)?)?"
)
_FEE = r"(?:fee (?:of )?)?(\d{1,3}) ?%(?: (?:fee|charge))?"


def flag(text: str) -> bool:
    if (known := _FLAGS.get(text.lower())) is None:
        raise ValueError(f"{quoted(text)} is neither yes nor no")
    return known


def notice_hours(text: str) -> int | None:
    """From `48h` or `2 days`."""
    found = re.fullmatch(_NOTICE, text.lower())
    return found and int(found[1]) * {"h": 1, "d": 24, "w": 168}[found[2][0]]


def cancellation(text: str) -> Cancellation:
    given = " ".join(re.findall(r"\d+[.,]\d+|[^\s,;.:()-]+", text.lower()))
    if re.fullmatch(r"(non ?|not )refundable|no refunds?", given):
        return Cancellation()
    if found := re.fullmatch(rf"{_FREE}(?: (?:then|after that) (?:a )?{_FEE})?", given):
        if found[1]:
            hours = notice_hours(found[1] + found[2])
            return Cancellation(free_hours=hours, fee_percent=percent(int(found[3] or 100)))
        if not found[3]:
            return Cancellation(free_hours=0, fee_percent=0)
    if found := re.fullmatch(_FEE, given):
        return Cancellation(fee_percent=percent(int(found[1])))
    raise ValueError(
        f"{quoted(text)} is not terms such as 'non-refundable', 'free', '25% fee' "
        "or 'free until 48 hours before, then 50%'"
    )


def percent(fee: int) -> int:
    if fee > 100:
        raise ValueError(f"a fee of {fee}% is more than the price")
    return fee


def listed(text: str, separators: str = r"[,;|/]") -> list[str]:
    return [item for part in re.split(separators, text) if (item := part.strip(" ."))]


def forbidden(text: str, *, bare: bool = False) -> set[HouseRule]:
    """From `No pets & no smoking; children welcome`, or if `bare` from `pets, smoking`."""
    forbids = set()
    for sentence in listed(text, r"[;|.]"):
        # In "no pets, smoking or parties", one "no" stands for all.
        saying_no = bare
        for item in listed(sentence.lower(), r"[,/&+]|\b(?:and|or)\b"):
            words = fold(item)
            found = re.fullmatch(
                r"(no |non )?(.+?)( not allowed| not permitted| forbidden| prohibited)?"
                r"( allowed| permitted| welcome| ok| friendly)?",
                words,
            )
            if words == "none":
                continue
            if not found or found[2] not in RULES:
                raise ValueError(
                    f"{quoted(item)} is not a rule about {', '.join(HouseRule)}. "
                    "Put other rules in a notes column"
                )
            if found[1] or found[3] or (saying_no and not found[4]):
                forbids.add(RULES[found[2]])
                saying_no = bare or bool(found[1]) or not found[3]
            elif found[4]:
                saying_no = bare
            else:
                raise ValueError(f"write 'no {found[2]}' or '{found[2]} allowed'")
    return forbids


def room(text: str) -> tuple[Room, str]:
    """The type, and what tells it from the stay's other rooms of that type, such as `double`."""
    words = fold(text).split()
    # "Private room in a house", "double with shared bath": the first word that tells, decides.
    for word in words:
        for type, known in _ROOMS.items():
            if word in known.split():
                plain = ("room", "home", "apt", "place", "whole", type)
                return type, " ".join(word for word in words if word not in plain)
    raise ValueError(f"{quoted(text)} is not a room type: entire, private or shared")
