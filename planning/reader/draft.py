"""What has been read so far."""

import datetime as dt
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from wayhold.planning.reader.names import Gazetteer
from wayhold.planning.reader.tokens import Text, Token, use
from wayhold.planning.reader.wording import MAX_QUESTIONS, quote


@dataclass(eq=False)
class Claim:
    """A value, and the words that state it."""

    value: Any
    first: Token
    last: Token


@dataclass(eq=False)
class Wish(Claim):
    """Wishes with the same subject and key must agree, unless the later corrects the earlier."""

    subject: str
    key: Hashable = None
    soft: bool = False


@dataclass
class Draft:
    text: Text
    names: Gazetteer
    now: dt.datetime
    wishes: list[Wish] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    unmet: list[str] = field(default_factory=list)
    dropped: dict[Token, Token] = field(default_factory=dict)
    """In a later turn, the words under a `drop` or the like, each with that word."""

    def wish(
        self,
        subject: str,
        value: Any,
        first: Token,
        last: Token | None = None,
        key: Hashable = None,
    ) -> None:
        for token in first.through(last or first):
            token.used |= token.tag != "SOFT"  # `Thai, if possible at least twice`
        self.wishes.append(Wish(value, first, last or first, subject, key))

    def quote(self, first: Token, last: Token | None = None) -> str:
        return quote(self.text.written(first, last))

    def ask(self, question: str, first: Token, last: Token | None = None) -> None:
        """Asks about some words, which stand for `{}` in the question."""
        use(first, last)
        self.asked.append(question.replace("{}", self.quote(first, last), 1))

    def ask_lazily(self, question: Callable[[], str]) -> None:
        """For questions that are slow to word. Those that would never be shown are skipped."""
        if len(self.asked) <= MAX_QUESTIONS:
            self.asked.append(question())

    def settle(self, claims: Sequence[Claim], what: str) -> Claim | None:
        """The claim that stands after corrections. A plain contradiction becomes a question."""
        standing = None
        for claim in sorted(claims, key=lambda claim: claim.first.start):
            if standing and standing.value != claim.value and not corrects(claim, standing):
                self.asked.append(
                    f"The request gives {what} in two ways, {self._in_context(standing)} and"
                    f" {self._in_context(claim)}. Which holds?"
                )
                break
            standing = claim
        return standing

    def _in_context(self, claim: Claim) -> str:
        negator = claim.first.prev
        return self.quote(negator if negator.tag == "NOT" else claim.first, claim.last)


def corrects(later: Claim, earlier: Claim) -> bool:
    """Whether `actually`, `make that` or the like stands between the two, or `instead` follows."""
    if later.last.after("MARK").among("instead"):
        return True
    near = later.first.behind(until="EDGE")
    return any(token.tag == "FIX" and token.start >= earlier.last.end for token in near)


def replaces(later: Claim, earlier: Claim) -> bool:
    """Whether one item of a list corrects another, unlike `actually, Dallas too`."""
    around = (*later.first.behind(until=f"FIX|{earlier.last.tag}"), later.last.next)
    return corrects(later, earlier) and not any(t.among("also|add|and|too|then") for t in around)
