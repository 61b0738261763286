"""Reads the records of a CSV file, each with the line on which it starts."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

from wayhold.inventory.errors import BadInventory

MAX_LINE = 100_000
# Shorter than MAX_LINE, so only the line that ends a block can be too long.
_BLOCK = 2**15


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
        lines = chain.from_iterable(_blocks(file, path.name, on_bytes))
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise BadInventory(
                f"{path.name}, line {line}: check the quotation marks from here on ({error})"
            ) from None


def _blocks(file: TextIO, name: str, on_bytes: Callable[[int], None] | None) -> Iterator[list[str]]:
    """Whole lines, checked many at a time."""
    number = 1
    while block := file.read(_BLOCK) + file.readline(MAX_LINE + 1):
        lines = io.StringIO(block, newline="").readlines()
        if _fault(block, longest=len(lines[-1])):
            for offset, text in enumerate(lines):
                if fault := _fault(text, longest=len(text)):
                    raise BadInventory(f"{name}, line {number + offset}: {fault}")
        yield lines
        before, number = number, number + len(lines)
        if on_bytes and before // 10_000 < number // 10_000:
            on_bytes(file.buffer.tell())


def _fault(text: str, longest: int) -> str | None:
    try:
        text.encode()
    except UnicodeEncodeError:
        return 'the encoding is not UTF-8. Save the file as "CSV UTF-8"'
    if "\0" in text:
        return 'holds a NUL byte. Save the file as "CSV UTF-8"'
    return f"longer than {MAX_LINE:,} characters" if longest > MAX_LINE else None
