"""What the travellers are shown before they approve or cancel."""

import datetime as dt
import hashlib
import re

from pydantic import computed_field

from wayhold.trips.booking import Booking, Detail
from wayhold.trips.money import Money
from wayhold.trips.trip import TripItem
from wayhold.trips.value import Value


class Line(Value):
    item: TripItem
    fee: Money
    """For cancelling it."""
    free_until: dt.datetime | None
    """None where cancelling is never free, or no terms are stated."""


class Stray(Value):
    """A purchase that was made for a trip, and that is none of its items."""

    supplier: str
    booking: Booking
    found: dt.datetime


class Quote(Value):
    trip: str
    version: int
    total: Money
    lines: tuple[Line, ...]
    """In the order in which they are bought."""
    spent: Money
    """Already gone on purchases that the trip no longer has."""
    worst_case_loss: Money
    """What stays spent if the last purchase fails, nothing can replace it and all are cancelled.

    A change that fails undoes only its own purchases.
    """
    replaces: int | None
    """The booked version that this one is a change to."""
    exits: tuple[Line, ...]
    """That version's purchases that are cancelled, once all the new ones are made."""
    exit_fees: Money
    peak_outlay: Money
    """The most that is paid at one time, before the refunds arrive. It may exceed the budget."""
    deadline: dt.datetime | None
    needs: tuple[Detail, ...]
    """What the suppliers must be told about the travellers."""
    has_details: bool
    """An earlier approval's details are still stored, and are used unless others are given."""
    unmet: tuple[str, ...]
    strays: tuple[Stray, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def id(self) -> str:
        return self._id(self.worst_case_loss.minor)

    def is_within(self, id: str) -> bool:
        """Whether agreeing to that quote agrees to this. Anything dearer is a new version."""
        _, loss = figures_of(id)
        return self.worst_case_loss.minor <= loss and id == self._id(loss)

    def _id(self, loss: int) -> str:
        shown = f"{self.trip} {self.version} {loss} {len(self.strays)}"
        return f"v{self.version}-{loss}-{hashlib.sha256(shown.encode()).hexdigest()[:8]}"


def figures_of(id: str) -> tuple[int, int]:
    """The version and the worst-case loss that a quote's id states. Zeros for any other text."""
    stated = re.fullmatch(r"v([0-9]{1,9})-([0-9]{1,20})-\w+", id)
    return (int(stated[1]), int(stated[2])) if stated else (0, 0)


class CancelQuote(Value):
    trip: str
    lines: tuple[Line, ...]
    """What is bought, or is about to be."""
    fees: Money
    refund: Money
    begun: tuple[TripItem, ...]
    """Purchases that it is too late to cancel. They stand."""
    spares: int | None = None
    """The version that stands afterwards, where only a change to it is cancelled."""
