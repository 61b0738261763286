"""Several names as one phrase."""

from collections.abc import Iterable


def listing(names: Iterable[object], word: str = "or") -> str:
    *others, last = map(str, names)
    return f"{', '.join(others)} {word} {last}" if others else last
