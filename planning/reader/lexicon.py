"""What the reader asks of an inventory."""

from collections.abc import Sequence
from typing import Protocol

from wayhold.trips.reading import Landmark, Vocabulary


class Lexicon(Protocol):
    async def vocabulary(self) -> Vocabulary: ...

    async def landmarks(self, cities: Sequence[str]) -> Sequence[Landmark]:
        """Asked only when a request seems to name one, as there can be thousands."""
        ...
