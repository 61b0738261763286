"""JSON Lines as people save them, and the one text of each value that is hashed."""

import codecs
import io
import json
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any, BinaryIO, NoReturn, TextIO

from wayhold.ledger.audit.report import Broken

LONGEST_LINE = 8 * 2**20
"""Characters."""
_USUAL_LINE = 2**17
_BLANK = "\ufeff \t\n"


def documents(source: BinaryIO) -> Iterator[tuple[int, str]]:
    """Each with the number of its first line. One that is too long is cut just past the limit."""
    start = source.read(2)
    wide = start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    whole = io.BufferedReader(_Resumed(start, source), 2**16)
    with io.TextIOWrapper(whole, "utf-16" if wide else "utf-8", errors="replace") as text:
        lines = _lines(text)
        for number, line in lines:
            document = line.strip(_BLANK) if len(line) <= LONGEST_LINE else line
            if document == "{":
                document = _indented(lines)
            if document:
                yield number, document


class _Resumed(io.RawIOBase):
    """A pipe can't give back the bytes that told its encoding."""

    def __init__(self, start: bytes, rest: BinaryIO) -> None:
        self._start, self._rest = start, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._start = self._start or self._rest.read(len(buffer)), b""
        buffer[: len(data)] = data
        return len(data)


def _lines(text: TextIO) -> Iterator[tuple[int, str]]:
    read = partial(text.readline, LONGEST_LINE + 1)
    for number, line in enumerate(iter(read, ""), start=1):
        yield number, line
        while line and not line.endswith("\n"):
            line = read()


def _indented(lines: Iterator[tuple[int, str]]) -> str:
    """As `jq .` writes an object: it ends with a brace in the first column."""
    document = io.StringIO()
    size = document.write("{")
    for _, line in lines:
        if size <= LONGEST_LINE:
            size += document.write(line)
        if line.startswith("}"):
            break
    return document.getvalue()


def parse(document: str) -> dict[str, Any]:
    """With each object's keys in Postgres's order."""
    if len(document) > LONGEST_LINE:
        raise Broken(f"the line is longer than {LONGEST_LINE:,} characters")
    if len(document) > _USUAL_LINE:
        _order.cache_clear()  # It would otherwise fill with a forged file's huge keys.
    try:
        value = _decode(document)
    except RecursionError:
        raise Broken("the line is nested too deeply") from None
    except json.JSONDecodeError as error:
        raise Broken(f"the line is cut short or is not JSON: {error.msg}") from None
    except ValueError:
        raise Broken("the line has a number or a key that the ledger can't hold") from None
    if not isinstance(value, dict):
        raise Broken("the line is not a JSON object")
    return value


def as_hashed(value: dict[str, Any]) -> bytes:
    """What Postgres writes for a parsed value."""
    try:
        return _encode(value).encode()
    except (UnicodeEncodeError, RecursionError):
        raise Broken("the line has text or nesting that the ledger can't hold") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise Broken("the line has a key twice in one object, so readers could disagree on it")
    order = _order(tuple(members))
    return members if order is None else {key: members[key] for key in order}


@lru_cache(maxsize=128)
def _order(keys: tuple[str, ...]) -> tuple[str, ...] | None:
    """None where they are in it."""
    ordered = tuple(sorted(keys, key=lambda key: (len(key.encode()), key.encode())))
    return None if ordered == keys else ordered


def _refuse_fraction(number: str) -> NoReturn:
    raise Broken(f"the line has the number {number[:30]}, and events have only whole ones")


_decode = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=_refuse_fraction, parse_constant=_refuse_fraction
).decode
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
