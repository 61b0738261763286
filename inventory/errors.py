"""What an inventory refuses."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from wayhold.trips.places import City

MAX_FAULTS = 20


class BadInventory(Exception):
    """Nothing was imported. The message has a line for each fault."""


class UnknownCity(LookupError):
    """A request names a city that the catalogue doesn't hold, or no longer does."""


def quoted(text: str) -> str:
    """Someone's text, short and with nothing in it that a terminal would obey."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def namesake(stored: City) -> ValueError:
    return ValueError(
        f"the catalogue's {stored.name} is in {stored.region or stored.timezone}. Give another "
        "city of that name a name of its own, or to correct this one, first import it with only "
        "its timezone"
    )


class Faults:
    """Gathers faults, so that one run shows a person what to mend, and stops at MAX_FAULTS."""

    def __init__(self) -> None:
        self._found: list[str] = []

    def add(self, where: str, cause: object) -> None:
        self.include(f"{where}: {cause}")

    def include(self, fault: object) -> None:
        """One that already says where it is. A second reading of a row adds nothing."""
        if str(fault) in self._found:
            return
        if len(self._found) == MAX_FAULTS:
            self._found.append(f"and more: only the first {MAX_FAULTS} are shown")
            self.refuse_any()
        self._found.append(str(fault))

    @contextmanager
    def at(self, where: str) -> Iterator[None]:
        """Records a ValueError as a fault at that place, and carries on."""
        try:
            yield
        except ValidationError as invalid:
            self.add(where, invalid.errors()[0]["msg"].removeprefix("Value error, "))
        except ValueError as cause:
            self.add(where, cause)

    @contextmanager
    def of_file(self) -> Iterator[None]:
        """Records a fault that ends the reading of one file, and carries on with the next."""
        try:
            yield
        except BadInventory as refusal:
            if len(self._found) > MAX_FAULTS:
                raise
            self.include(refusal)

    def refuse_any(self) -> None:
        if self._found:
            raise BadInventory("\n".join(self._found))
