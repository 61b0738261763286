"""What an import tells its caller."""

from collections.abc import Callable

from wayhold.trips.offers import Kind
from wayhold.trips.value import Value


class Progress(Value):
    stage: str
    """Such as `reading flights.csv`."""
    done: int = 0
    total: int | None = None
    """In the unit of `done`, which differs between stages. None where it isn't known."""


OnProgress = Callable[[Progress], None]


class Counts(Value):
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    withdrawn: int = 0
    missing: int = 0
    """Still on sale, although this import has such offers in their city and leaves them out."""


class ImportReport(Value):
    source: str
    cities: int
    """How many the import names."""
    offers: dict[Kind, Counts]
    skipped: dict[str, int] = {}
    """Rows, by reason."""
    notes: tuple[str, ...] = ()
    """What was worked out or passed over, for a person to check."""
