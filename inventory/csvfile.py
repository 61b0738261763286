"""Reads the records of a CSV file, each with the line on which it starts."""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO

from wayhold.inventory.errors import BadInventory

MAX_LINE = 100_000


def records(
    path: Path,
    separator: str = ",",
    *,
    padded: bool = False,
    on_bytes: Callable[[int], None] | None = None,
) -> Iterator[tuple[int, list[str]]]:
    """`padded` allows spaces before a quoted cell. `on_bytes` hears now and then how far it is."""
    line = 1
    # Undecodable bytes are let through as surrogates, so that their line can be named.
    with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        lines = _lines(file, path.name, on_bytes)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise BadInventory(
                f"{path.name}, line {line}: check the quotation marks from here on ({error})"
            ) from None


def _lines(file: TextIO, name: str, on_bytes: Callable[[int], None] | None) -> Iterator[str]:
    number = 0
    while text := file.readline(MAX_LINE + 1):
        number += 1
        if not (text.isascii() or _is_utf8(text)):
            raise BadInventory(
                f'{name}, line {number}: the encoding is not UTF-8. Save the file as "CSV UTF-8"'
            )
        if "\0" in text:
            raise BadInventory(
                f'{name}, line {number}: holds a NUL byte. Save the file as "CSV UTF-8"'
            )
        if len(text) > MAX_LINE:
            raise BadInventory(f"{name}, line {number}: longer than {MAX_LINE:,} characters")
        if on_bytes and not number % 10_000:
            on_bytes(file.buffer.tell())
        yield text


def _is_utf8(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
