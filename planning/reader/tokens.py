"""Text as a chain of tokens that rules tag, merge and use up."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

from wayhold.planning.reader.filler import is_filler
from wayhold.trips.places import fold

REACH = 24
"""No rule looks further than this many tokens, which keeps reading linear."""
WRAPPED = 60
"""A line this long was probably wrapped, so its end means nothing."""

STOPS = ".|!|?|;"
CONJUNCTIONS = (
    "but|so|because|since|although|though|however|while|whereas|unless|therefore|hence|thus|yet"
)
CLAUSE_ENDS = f"{STOPS}|{CONJUNCTIONS}"
SEGMENT_ENDS = f"{CLAUSE_ENDS}|,|(|)|-|and|plus"
SUBJECTS = "i|we|you|they|he|she"

PIECES = re.compile(
    r"""(?P<NUMERIC>\d{4}[-/.]\d\d?[-/.]\d\d?(?!\d) | \d\d?/\d\d?(?:/\d{4}|/\d\d)?(?![\d/])
        | \d\d?[-.]\d\d?[-.]\d{4}(?!\d) | \d\d?\.\d\d?\.\d\d(?!\d))
    | (?P<CLOCK>\d\d?:\d\d(?!\d))
    | (?P<ORD>\d\d?(?:st|nd|rd|th)\b)
    | (?P<NUM>\d+(?:[.,]\d{3}(?!\d))*(?:\.\d+|,\d\d(?![\d,/]))?)
    | (?P<initials>[a-z](?:\.[a-z]\b)+\.? | w/o\b | w/)
    | (?P<word>[^\W\d_]+(?:'[^\W\d_]+)?)
    | (?P<MARK>[<>]= | [-=]{0,2}> | \S)""",
    re.IGNORECASE | re.VERBOSE,
)
LOOKALIKES = str.maketrans("‘’`´ʼ‐‑‒–—−…", "'''''------.")
ALWAYS_SHORT = re.compile(r"(?:st|ste|ft|mt|mr|mrs|ms|dr|vs)$")
OFTEN_SHORT = re.compile(
    r"(?:jan|feb|mar|apr|ju[nl]|aug|sept?|oct|nov|dec|mon|tues?|wed|thu|thurs|fri|sat|sun"
    r"|approx|max|min|incl|excl|etc|hrs?|yrs?)$"
)
ENDINGS = {"re": "are", "m": "am", "ve": "have", "ll": "will", "d": "would"}
SPELLINGS = {
    **{f"{verb}nt": f"{verb} not" for verb in ("do", "does", "did", "is", "are", "was", "were")},
    **{f"{verb}nt": f"{verb} not" for verb in ("would", "should", "could", "have", "has", "must")},
    "cant": "can not",
    "cannot": "can not",
    "wont": "will not",
    "aint": "is not",
    "im": "i am",
    "ive": "i have",
    "id": "i would",
    "weve": "we have",
    "lets": "let",
    **{f"{word}s": f"{word} is" for word in ("it", "that", "there", "what", "he", "she", "who")},
    "flightless": "no flights",
    "carless": "no car",
    "nonsmoking": "non smoking",
    "wanna": "want to",
    "gonna": "going to",
    "gotta": "have to",
    "w/": "with",
    "n": "and",
    "w/o": "without",
    "&": "and",
    "ppl": "people",
    "thru": "through",
    "til": "until",
    "till": "until",
    "->": "to",
    "-->": "to",
    "=>": "to",
    ">=": "≥",
    "<=": "≤",
    "→": "to",
    "➔": "to",
    "➡": "to",
    "★": "star",
    "⭐": "star",
    "•": ";",
    "|": ";",
    "frm": "from",
    "nite": "night",
    "nites": "nights",
    "nt": "night",
    "nts": "nights",
    "bc": "because",
    "cuz": "because",
    "coz": "because",
    "b4": "before",
    "w": "with",
    "u": "you",
}


@cache
def choices(written: str) -> frozenset[str]:
    return frozenset(written.split("|"))


class Token:
    """A word, number or mark, or several that a rule has merged.

    Tags are upper case and words lower case, so one list of choices can hold both. A word starts
    as PLAIN (harmless if no rule wants it) or UNKNOWN (reported if no rule wants it).
    """

    def __init__(self, word: str, start: int, end: int, tag: str) -> None:
        self.word, self.start, self.end, self.tag = word, start, end, tag
        self.value: Any = None
        self.used = False
        self.capital = False
        """Capitalised where no sentence starts."""
        self.joined = False
        """Tied to the token before by a hyphen."""
        self.opens_line = False
        self.prev = self.next = self

    @property
    def is_merged_away(self) -> bool:
        return self.tag == "MERGED"

    def among(self, written: str) -> bool:
        allowed = choices(written)
        return self.word in allowed or self.tag in allowed

    def ahead(self, until: str = STOPS) -> Iterator["Token"]:
        token = self.next
        for _ in range(REACH):
            if token.tag == "EDGE" or token.opens_line or token.among(until):
                return
            yield token
            token = token.next

    def behind(self, until: str = STOPS) -> Iterator["Token"]:
        token = self
        for _ in range(REACH):
            if token.opens_line or token.prev.tag == "EDGE" or token.prev.among(until):
                return
            token = token.prev
            yield token

    def after(self, skipping: str) -> "Token":
        """The next token that is none of these."""
        token = self.next
        for _ in range(REACH):
            if not token.among(skipping):
                break
            token = token.next
        return token

    def before(self, skipping: str) -> "Token":
        token = self.prev
        for _ in range(REACH):
            if not token.among(skipping):
                break
            token = token.prev
        return token

    def through(self, last: "Token") -> Iterator["Token"]:
        token = self
        while token is not last and token.next is not token:
            yield token
            token = token.next
        yield token


def use(first: Token, last: Token | None = None) -> None:
    for token in first.through(last or first):
        token.used = True


class Text:
    def __init__(self, source: str) -> None:
        visible = (char for char in source if unicodedata.category(char) != "Cf")
        self.source = unicodedata.normalize(
            "NFC", "".join(char if char.isprintable() or char == "\n" else " " for char in visible)
        )
        self.head = last = Token(".", 0, 0, "EDGE")
        size = len(self.source)
        for token in (*_split(self.source), Token(".", size, size, "EDGE")):
            last.next, token.prev = token, last
            token.capital &= not (last.among(STOPS) or token.opens_line)
            last = token
        self.tail = last
        self.present = {label for token in self for label in (token.word, token.tag)}
        """Every word and tag there has been, so that most patterns need not be tried."""

    def __iter__(self) -> Iterator[Token]:
        token = self.head.next
        while token.tag != "EDGE":
            yield token
            token = token.next

    def every(self, written: str) -> list[Token]:
        """The tokens among these choices that no rule has used."""
        if self.present.isdisjoint(choices(written)):
            return []
        return [token for token in self if not token.used and token.among(written)]

    def merge(self, first: Token, last: Token, tag: str, value: Any = None) -> Token:
        """Makes `first` stand for all the tokens up to `last`."""
        parts = list(first.through(last))
        for part in parts[1:]:
            part.tag = "MERGED"
        first.word = " ".join(part.word for part in parts)
        first.end, first.tag, first.value = last.end, tag, value
        first.next = last.next
        first.next.prev = first
        self.present.add(tag)
        return first

    def rename(self, first: Token, last: Token, word: str) -> None:
        """Makes a phrase count as a plainer word."""
        self.merge(first, last, "PLAIN").word = word
        self.present.add(word)

    def written(self, first: Token, last: Token | None = None) -> str:
        return " ".join(self.source[first.start : (last or first).end].split())


def _split(source: str) -> Iterator[Token]:
    plain = source.translate(LOOKALIKES)
    last = Token(".", 0, 0, "EDGE")
    line_start, joined = 0, False
    for piece in PIECES.finditer(plain):
        start, end = piece.span()
        written, kind = piece.group().lower(), piece.lastgroup or ""
        touches = start == last.end and last.tag not in ("EDGE", "MARK")
        following = plain[end : end + 2]
        if written == "-" and touches and _is_hyphen(last, following[:1]):
            joined = True
            continue
        ends_sentence = following[:1].isspace() and following[1:].isupper()
        if written == "." and touches and _is_abbreviation(last.word, ends_sentence):
            continue
        opens_line = False
        if (newline := plain.rfind("\n", last.end, start)) >= 0:
            opens_line, line_start = last.end - line_start < WRAPPED, newline
            if written in ("-", "*") and following[:1].isspace():
                written = ";"  # A bullet.
        for word in _words(written, kind):
            tag = kind if kind.isupper() else "PLAIN" if is_filler(word) else "UNKNOWN"
            last = Token(word, start, end, "PLAIN" if kind == "MARK" and word.isalpha() else tag)
            last.capital = piece.group().istitle() and word != "i"
            last.joined, last.opens_line = joined, opens_line
            joined = opens_line = False
            yield last
        if kind == "initials" and written.endswith(".") and ends_sentence:
            last = Token(".", end, end, "MARK")
            yield last


def _is_hyphen(before: Token, after: str) -> bool:
    """As in `3-day` and `under-10s`, unlike the dash of `3-7`."""
    return after.isalpha() or (after.isdigit() and before.among("under|over"))


def _is_abbreviation(word: str, ends_sentence: bool) -> bool:
    return bool(ALWAYS_SHORT.match(word) or (OFTEN_SHORT.match(word) and not ends_sentence))


def _words(written: str, kind: str) -> list[str]:
    if kind == "initials":
        written = written.replace(".", "")
    elif kind == "word":
        stem, _, ending = written.partition("'")
        if ending in ENDINGS:
            return [stem, ENDINGS[ending]]
        written = fold(written)
        if ending == "s" and written not in SPELLINGS:
            return [fold(stem), "'s"]
    return SPELLINGS.get(written, written).split()
