"""Mends slips of the keyboard in the few words that carry a change, and spells out `'s`."""

import re
from collections.abc import Iterable, Iterator

from wayhold.planning.reader.filler import is_filler

KEYWORDS = "budget private people nights entire smoking children visitors cheaper different"
SHORTEST = 6


def mended(text: str, cuisines: Iterable[str]) -> str:
    """A word with a capital may be a name, so it stays as it is."""
    words = {*KEYWORDS.split(), *(name for name in cuisines if len(name) >= SHORTEST)}
    meant = {slip: word for word in sorted(words) for slip in _slips(word) if slip not in words}

    def mend(found: re.Match[str]) -> str:
        word = found.group()
        return word if is_filler(word) else meant.get(word, word)

    # `Houston's out` has no owner in it, and a name is looked up with its `'s`.
    text = re.sub(r"['’]s(?= (?:out|fine|ok|okay)\b)", " is", text)
    return re.sub(r"\b[a-z]{5,20}\b", mend, text)


def _slips(word: str) -> Iterator[str]:
    """An inner letter left out, doubled, or swapped with the next."""
    for at in range(1, len(word) - 1):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield from (head + tail, head + letter * 2 + tail, head + tail[0] + letter + tail[1:])
