"""What a reader hands to the store."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wayhold.trips.places import City

OPERATOR, SAMPLE, TRAVELPLANNER = "catalogue", "sample", "travelplanner"


class Stream(NamedTuple):
    """Dated legs that are too many to hold. The first with each id counts."""

    columns: Sequence[str]
    chunks: Callable[[Counter[str]], Iterator[bytes]]
    """Reads them from the start in COPY's text format, and counts skipped rows by reason."""


@dataclass
class Stock:
    source: str
    cities: list[City] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """From `rows.to_line`, no two with one id."""
    stream: Stream | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
