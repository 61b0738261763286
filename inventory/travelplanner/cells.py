"""The benchmark's files, and the values in them."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from operator import itemgetter
from pathlib import Path

from wayhold.inventory.csvfile import records
from wayhold.inventory.errors import BadInventory, Faults, quoted
from wayhold.trips.money import Money

EMPTY = frozenset(
    {"", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN"}
    | {"<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"}
)
"""What pandas, which the benchmark reads with, takes for an empty cell."""


def rows(
    path: Path,
    columns: Sequence[str],
    faults: Faults,
    on_bytes: Callable[[int], None] | None = None,
) -> Iterator[tuple[int, tuple[str, ...], bool]]:
    """Each row's line, its cells in those columns, and whether no cell at all is empty."""
    found = records(path, on_bytes=on_bytes)
    _, header = next(found, (1, []))
    if lacking := [column for column in columns if column not in header]:
        raise BadInventory(f"{path.name}, line 1: the header lacks {', '.join(lacking)}")
    pick, width = itemgetter(*map(header.index, columns)), len(header)
    for line, cells in found:
        if len(cells) == width:
            yield line, pick(cells), EMPTY.isdisjoint(cells)
        elif len(cells) > width:
            faults.add(f"{path.name}, line {line}", f"{len(cells)} cells under {width} headings")
        elif cells:
            yield line, pick(cells + [""] * width), False


def number(text: str, what: str, least: int = 0, most: int = 10**9) -> Decimal:
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", text.strip()) or not least <= Decimal(text) <= most:
        raise ValueError(f"{what} {quoted(text)} is not a number from {least} to {most:,}")
    return Decimal(text)


def dollars(text: str) -> Money:
    return Money.of(round(number(text, "the price"), 2), "USD")


def minutes(text: str) -> int:
    """`6 hours 3 minutes`, `1 hour 1 min` or `47 mins`."""
    found = re.fullmatch(r"(?:(\d{1,4}) hours?)? ?(?:(\d{1,4}) min(?:ute)?s?)?", text)
    if not found:
        raise ValueError(f"{quoted(text)} is not a duration such as '2 hours 5 minutes'")
    return 60 * int(found[1] or 0) + int(found[2] or 0)
