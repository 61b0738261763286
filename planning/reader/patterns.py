"""Patterns over tokens.

`no|without any? n=NUM star*` is four slots. A slot lists words and tags; `?` makes it optional,
`*` repeats it a few times, and `n=` names it. Regular expressions would do the same job, but
compiling a few hundred of them would take longer than everything else that the reader does.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from wayhold.planning.reader.tokens import Text, Token, choices, use

REPEATS = 6


class Slot(NamedTuple):
    name: str
    allowed: frozenset[str]
    least: int
    most: int


@dataclass(frozen=True)
class Match:
    first: Token
    last: Token
    named: dict[str, Token]

    def __getitem__(self, name: str) -> Token:
        return self.named[name]

    def use(self) -> None:
        use(self.first, self.last)


@cache
def _slots(pattern: str) -> tuple[Slot, ...]:
    slots = []
    for written in pattern.split():
        name, _, allowed = written.rpartition("=")
        least, most = {"?": (0, 1), "*": (0, REPEATS)}.get(allowed[-1], (1, 1))
        slots.append(Slot(name, choices(allowed if least else allowed[:-1]), least, most))
    return tuple(slots)


def _match(slots: tuple[Slot, ...], token: Token, named: dict[str, Token]) -> Token | None:
    """The token after the match. Slots are greedy, and give back what later ones need."""
    if not slots:
        return token
    name, allowed, least, most = slots[0]
    run = [token]
    while len(run) <= most and not token.used and (token.word in allowed or token.tag in allowed):
        token = token.next
        run.append(token)
    for taken in range(len(run) - 1, least - 1, -1):
        if (end := _match(slots[1:], run[taken], named)) is not None:
            if name and taken:
                named[name] = run[0]
            return end
    return None


def match_at(token: Token, *patterns: str) -> Match | None:
    """The first of the patterns to match unused tokens from here on."""
    for pattern in patterns:
        named: dict[str, Token] = {}
        end = _match(_slots(pattern), token, named)
        if end is not None and end is not token:
            return Match(token, end.prev, named)
    return None


def find(text: Text, *patterns: str) -> Iterator[Match]:
    """Matches of each pattern in turn, from left to right. The caller may merge or use them."""
    for pattern in patterns:
        slots = _slots(pattern)
        if any(slot.least and slot.allowed.isdisjoint(text.present) for slot in slots):
            continue
        leading = next(index for index, slot in enumerate(slots) if slot.least) + 1
        openers = frozenset().union(*(slot.allowed for slot in slots[:leading]))
        token = text.head.next
        while token.tag != "EDGE":
            if (token.word in openers or token.tag in openers) and (
                found := match_at(token, pattern)
            ):
                token = found.last.next
                yield found
            else:
                token = token.next


def tag(text: Text, name: str, *patterns: str, value: object = None) -> None:
    """Merges each match into one token."""
    for found in find(text, *patterns):
        text.merge(found.first, found.last, name, value)
