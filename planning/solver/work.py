"""Limits on the solver's work. They count steps and never read a clock, so results repeat."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

TO_IMPROVE = 1_500_000
"""A search that has a trip stops here."""
TO_FIND = 15_000_000
"""A search that has none stops here."""


@dataclass
class Work:
    """Each step is charged a fixed number of units, about what it takes in microseconds."""

    to_improve: int = TO_IMPROVE
    to_find: int = TO_FIND
    spent: int = 0

    def charge(self, units: float) -> None:
        self.spent += int(units)

    @contextmanager
    def share(self, to_improve: int, to_find: int) -> Iterator["Work"]:
        """Limits for one of several searches, whose work is then charged here."""
        left = self.left(has_trip=False)
        part = Work(min(to_improve, left), min(to_find, left))
        yield part
        self.spent += part.spent

    def left(self, has_trip: bool) -> int:
        return (self.to_improve if has_trip else self.to_find) - self.spent
