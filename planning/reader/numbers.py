"""Numbers in digits or in words."""

import re
from decimal import Decimal

from text_to_num import find_numbers  # type: ignore[import-untyped]

from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.tokens import Text, Token

MAX_DIGITS = 20
SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "dozen": 12}


class _Word:
    """A token as text2num wants it."""

    def __init__(self, token: Token) -> None:
        self.token = token

    def text(self) -> str:
        return self.token.word

    def nt_separated(self, previous: "_Word") -> bool:
        return self.token.opens_line

    def not_a_number_part(self) -> bool:
        word = self.token.word
        return not word.isalpha() or word.endswith("s") or word in ("o", "oh")


def tag_numbers(text: Text) -> None:
    """Gives each NUM a Decimal, and each ORD an int."""
    for token in text.every("NUM|ORD"):
        if len(token.word) > MAX_DIGITS:
            token.tag = "UNKNOWN"
        else:
            token.value = int(token.word[:-2]) if token.tag == "ORD" else _digits(token.word)
    for found in find(text, f"n=NUM scale={'|'.join(SCALES)}"):
        text.merge(found.first, found.last, "NUM", found["n"].value * SCALES[found["scale"].word])
    tokens = list(text)
    for number in find_numbers([_Word(token) for token in tokens], "en", 0):
        first, last = tokens[number.start], tokens[number.end - 1]
        if first.among("|".join(SCALES)) and first.prev.among("a"):
            first = first.prev
        if number.is_ordinal:
            text.merge(first, last, "ORD", int(number.value))
        else:
            text.merge(first, last, "NUM", Decimal(f"{number.value:.15g}"))
    for found in find(text, "a couple of? times|days|nights|weeks|more"):
        text.merge(found.first, found.last.prev, "NUM", Decimal(2))
    for found in find(text, "n=NUM and a half", "a dozen"):
        value = found["n"].value + Decimal("0.5") if found.named else Decimal(12)
        text.merge(found.first, found.last, "NUM", value)


def _digits(written: str) -> Decimal:
    """Takes `1,234.50` and `1.234,50`. `1.234` is read as written, with three decimals."""
    if re.search(r",\d\d$", written) or written.count(".") > 1:
        whole, _, fraction = written.rpartition(",") if "," in written else (written, "", "")
        return Decimal(re.sub(r"\D", "", whole) + "." + re.sub(r"\D", "", fraction))
    return Decimal(written.replace(",", ""))


def whole(token: Token) -> int | None:
    """The count that a token gives, with `a` as one."""
    if token.among("a|an|another|single"):
        return 1
    if token.among("NUM|ORD") and token.value == int(token.value):
        return int(token.value)
    return None
