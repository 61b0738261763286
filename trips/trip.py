"""A trip as its users see it."""

import datetime as dt
from enum import StrEnum
from typing import Annotated
from uuid import UUID

from pydantic import PlainSerializer

from wayhold.trips.bargain import Preference
from wayhold.trips.clock import Slot
from wayhold.trips.money import Money
from wayhold.trips.offers import Kind, Offer
from wayhold.trips.places import City
from wayhold.trips.request import Objective, Request
from wayhold.trips.reservations import Reservation, State
from wayhold.trips.value import Value
from wayhold.trips.why_not import WhyNot

LocalTime = Annotated[
    dt.datetime, PlainSerializer(lambda time: time.isoformat(timespec="minutes"), when_used="json")
]


class Status(StrEnum):
    PLANNING = "planning"
    HELD = "held"
    CONFIRMING = "confirming"
    BOOKED = "booked"
    COMPLETED = "completed"
    INFEASIBLE = "infeasible"
    FAILED = "failed"
    EXPIRED = "expired"
    CANCELLING = "cancelling"
    CANCELLED = "cancelled"
    NEEDS_ATTENTION = "needs_attention"


class TripItem(Value):
    kind: Kind
    name: str
    city: str
    """For a leg, where it departs."""
    starts: LocalTime
    ends: LocalTime
    price: Money
    """For the whole party, and for all of a stay's nights."""
    state: State
    slot: Slot
    units: int
    nights: int | None
    reservation: UUID
    offer: Offer
    """The terms as they were when it was reserved."""

    @classmethod
    def of(cls, reservation: Reservation) -> "TripItem":
        item = reservation.item
        return cls(
            kind=item.offer.kind,
            name=item.offer.name,
            city=item.offer.city,
            starts=item.starts,
            ends=item.ends,
            price=item.price,
            state=reservation.state,
            slot=item.slot,
            units=item.units,
            nights=item.nights if item.slot == Slot.STAY else None,
            reservation=reservation.id,
            offer=item.offer,
        )


class Day(Value):
    date: dt.date
    items: tuple[TripItem, ...]


class Summary(Value):
    """A trip in a list."""

    id: str
    version: int
    status: Status
    opened: dt.datetime
    request: Request
    total: Money


class Trip(Summary):
    objective: Objective
    proven: bool = False
    """No valid trip does better on the objective."""
    rounds: int
    breakdown: dict[Kind, Money]
    days: tuple[Day, ...]
    """Empty where planning ended without a trip."""
    cities: tuple[City, ...] = ()
    preferences: tuple[Preference, ...] = ()
    unmet: tuple[str, ...] = ()
    """Wishes that could not be applied, in the travellers' words."""
    why_not: WhyNot | None = None
    failure: str | None = None

    @property
    def items(self) -> list[TripItem]:
        return [item for day in self.days for item in day.items]
