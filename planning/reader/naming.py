"""Finds an inventory's names in text."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import TypeVar

from wayhold.planning.reader.names import key
from wayhold.planning.reader.tokens import Text, Token

Named = TypeVar("Named")
WORDS = "PLAIN|UNKNOWN|NUM|ORD|NOT|LESS|MORE|FIX|SOFT"
INSIDE_NAMES = f"{WORDS}|-|,|(|)|:|/|!|."


def spans_named(text: Text, index: Mapping[str, Named]) -> Iterator[tuple[Token, Token, Named]]:
    """The longest name at each place, from an index by `key`. The caller may merge each."""
    starts: set[str] = set()
    for name in index:
        words = name.split()
        starts.update(" ".join(words[:count]) for count in range(1, len(words) + 1))
    token = text.head.next
    while token.tag != "EDGE":
        longest = None
        if token.among(WORDS) and not token.used and not token.among("and|'s"):
            written = ""
            for last in chain([token], token.ahead(until="EDGE")):
                shorter, written = written, key(text.written(token, last))
                if last.used or not last.among(INSIDE_NAMES):
                    break
                if written in index and written != shorter:
                    longest = last, index[written]
                elif written not in starts and not last.next.among("'s"):
                    break
        if longest:
            first, token = token, longest[0].next
            yield first, longest[0], longest[1]
        else:
            token = token.next
