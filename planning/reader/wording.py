"""How questions are put: short, plain, and safe to print."""

from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import ValidationError

from wayhold.trips.reading import Unclear
from wayhold.trips.request import MAX_TEXT

MAX_QUESTIONS = 10
MAX_QUOTE = 80
MAX_CAUSE = 200


def printable(text: str) -> str:
    """On one line, with nothing that a terminal would obey or a database refuse."""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def _shorten(text: str, limit: int) -> str:
    return printable(text[:limit]) + "…" * (len(text) > limit)


def quote(text: str) -> str:
    return f'"{_shorten(text, MAX_QUOTE)}"'


def unclear(asked: Iterable[str]) -> Unclear:
    distinct = list(dict.fromkeys(asked))
    if len(distinct) > MAX_QUESTIONS:
        kept = MAX_QUESTIONS - 1
        distinct[kept:] = ["There are more problems after these."]
    return Unclear(questions=tuple(distinct))


def unreadable(text: str, what: str, example: str) -> Unclear | None:
    """The answer to a text that is too long or empty."""
    if len(text) > MAX_TEXT:
        limit = f"The {what} has {len(text):,} characters, and the limit is {MAX_TEXT:,}."
        return unclear([f"{limit} Shorten it."])
    return None if any(map(str.isalnum, text)) else unclear([f"The {what} is empty. {example}"])


def questions(error: ValidationError) -> Unclear:
    """Says what is wrong with a request, field by field."""
    faults = error.errors(include_url=False)
    places = [_field(fault["loc"]) for fault in faults]
    # A list whose only item is wrong is also reported as too short.
    parents = {place.rpartition("[")[0] for place in places}
    asked = []
    for fault, place in zip(faults, places, strict=True):
        if _is_other_branch(fault["loc"], fault["type"], fault["input"]):
            continue
        if fault["type"] == "too_short" and place in parents:
            continue
        cause = _cause(fault["type"], fault["msg"], fault.get("ctx", {}))
        asked.append(f"{place}: {cause}." if place else f"{cause[0].upper()}{cause[1:]}.")
    return unclear(asked)


def _is_branch(location: Sequence[int | str], depth: int) -> bool:
    """Pydantic names the member of a union as if it were a field."""
    return depth == 1 and location[0] == "destination"


def _is_other_branch(location: Sequence[int | str], kind: str, given: object) -> bool:
    """A destination is a list or a region, and only the form that was written is at fault."""
    if len(location) != 2 or not _is_branch(location, 1):
        return False
    return kind == "model_type" or (kind == "tuple_type" and isinstance(given, dict))


def _field(location: Sequence[int | str]) -> str:
    path = "".join(
        f"[{part}]" if isinstance(part, int) else f".{part}"
        for depth, part in enumerate(location)
        if part != "[key]" and not _is_branch(location, depth)
    )
    return _shorten(path.removeprefix("."), MAX_QUOTE)


def _cause(kind: str, message: str, limits: dict[str, Any]) -> str:
    match kind:
        case "missing":
            return "this field is required"
        case "extra_forbidden":
            return "there is no such field; check its spelling"
        case "tuple_type":
            return "should be a list"
        case "model_type" | "dict_type":
            return "should be a JSON object"
        case "too_short":
            return f"needs at least {limits['min_length']}"
        case "too_long":
            return f"takes at most {limits['max_length']}, not {limits['actual_length'] or 'more'}"
        case "string_pattern_mismatch":
            return "can't hold a NUL character"
    if kind.startswith("date_"):
        return "should be a real date, written as 2027-05-03"
    if kind.startswith("time_"):
        return "should be a time, written as 09:30"
    for preamble in ("Value error, ", "Input ", "String "):
        message = message.removeprefix(preamble)
    return _shorten(message, MAX_CAUSE)
