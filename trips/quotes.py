"""What the travellers are shown before they approve or cancel."""

import datetime as dt
import hashlib

from pydantic import computed_field

from wayhold.trips.booking import Detail
from wayhold.trips.money import Money
from wayhold.trips.trip import TripItem
from wayhold.trips.value import Value


class Line(Value):
    item: TripItem
    fee: Money
    """For cancelling it."""
    free_until: dt.datetime | None
    """None where cancelling is never free, or no terms are stated."""


class Quote(Value):
    trip: str
    version: int
    total: Money
    lines: tuple[Line, ...]
    """In the order in which they are bought."""
    spent: Money
    """Already gone on purchases that the trip no longer has."""
    worst_case_loss: Money
    """What stays spent if the last purchase fails, nothing can replace it and all are cancelled."""
    deadline: dt.datetime | None
    needs: tuple[Detail, ...]
    """What the suppliers must be told about the travellers."""
    has_details: bool
    """An earlier approval's details are still stored, and are used unless others are given."""
    unmet: tuple[str, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def id(self) -> str:
        """Changes with the version, total and worst case. Worse terms make a new version."""
        shown = f"{self.trip} {self.version} {self.total.minor} {self.worst_case_loss.minor}"
        return hashlib.sha256(shown.encode()).hexdigest()[:12]


class CancelQuote(Value):
    trip: str
    lines: tuple[Line, ...]
    """What is bought, or is about to be."""
    fees: Money
    refund: Money
    begun: tuple[TripItem, ...]
    """Purchases that it is too late to cancel. They stand."""
