"""A trip as its users see it."""

import datetime as dt
from enum import StrEnum
from typing import Annotated, Literal
from uuid import UUID

from pydantic import PlainSerializer

from wayhold.trips.bargain import Preference
from wayhold.trips.clock import Slot
from wayhold.trips.money import Money
from wayhold.trips.offers import Kind, Offer
from wayhold.trips.places import City
from wayhold.trips.request import Objective, Request
from wayhold.trips.reservations import Concern, Reservation, State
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
    """On the terms that its supplier last gave."""
    reference: str | None = None
    """The supplier's name for the purchase."""
    code: str | None = None
    """What to quote at the door, where that isn't the reference."""
    expires: dt.datetime | None = None
    """When its hold lapses, unless it is renewed first."""
    fee: Money | None = None
    """What cancelling it cost."""
    owed: Money | None = None
    """What has yet to be refunded."""
    concern: Concern | None = None
    disrupted: bool = False
    """It has been reported cancelled or closed."""
    exit_fee: Money | None = None
    """What a change that leaves it out counts for cancelling it."""

    @classmethod
    def of(cls, reservation: Reservation) -> "TripItem":
        item, progress, state = reservation.item, reservation.progress, reservation.state
        return cls(
            kind=item.offer.kind,
            name=item.offer.name,
            city=item.offer.city,
            starts=item.starts,
            ends=item.ends,
            price=item.price,
            state=state,
            slot=item.slot,
            units=item.units,
            nights=item.nights if item.slot == Slot.STAY else None,
            reservation=reservation.id,
            offer=item.offer,
            reference=progress.purchase,
            code=progress.code,
            expires=progress.expires if state == State.HELD else None,
            fee=progress.fee,
            owed=reservation.owed if reservation.owed.minor else None,
            concern=progress.concern,
            disrupted=progress.disruption is not None,
            exit_fee=reservation.exit_fee if reservation.wanted else None,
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


class Spending(Value):
    """Where the trip's money is. No amount is in two of these."""

    paid: Money
    """For purchases that stand."""
    in_doubt: Money
    """For purchases and cancellations whose outcome is not known."""
    fees: Money
    owed: Money
    """Refunds that have not arrived."""


class Fallback(Value):
    """The version that stands until a change takes over, and again if the change is dropped."""

    version: int
    status: Status
    """`held` or `booked`."""
    request: Request
    whole: bool
    """False once it has lost an item."""
    left: tuple[TripItem, ...]
    """Its items that the change leaves out. They stand too."""


class Setback(Value):
    """A change that was dropped."""

    version: int
    request: Request
    outcome: Literal["infeasible", "failed", "expired", "withdrawn"]
    why_not: WhyNot | None = None
    failure: str | None = None

    @property
    def reason(self) -> str:
        if self.why_not:
            return self.why_not.summary
        return f"It failed: {self.failure}" if self.failure else f"It was {self.outcome}."


class Trip(Summary):
    objective: Objective
    proven: bool = False
    """No valid trip does better on the objective."""
    rounds: int
    breakdown: dict[Kind, Money]
    days: tuple[Day, ...]
    """Empty for an infeasible trip. A failed one has the items that it had reserved."""
    cities: tuple[City, ...] = ()
    zones: dict[str, str] = {}
    """The time zone of each city that any version has had."""
    preferences: tuple[Preference, ...] = ()
    unmet: tuple[str, ...] = ()
    """Wishes that could not be applied, in the travellers' words."""
    why_not: WhyNot | None = None
    failure: str | None = None
    approved: bool = False
    """It is booked, or is being bought."""
    deadline: dt.datetime | None = None
    """When a trip or change that is still not booked expires, or a failed trip's holds do."""
    waiting: str | None = None
    """What keeps an approved trip from being bought."""
    spending: Spending
    dropped: tuple[TripItem, ...] = ()
    """No longer on any day, but bought at some time or still held."""
    fallback: Fallback | None = None
    """Set while this version is a change that has not taken over."""
    setback: Setback | None = None
    """The latest change, if it was dropped."""

    @property
    def fees(self) -> Money:
        """What cancellations have cost, and what this version's will."""
        coming = (item.exit_fee for item in self.fallback.left) if self.fallback else ()
        return self.spending.fees + Money.sum(filter(None, coming), self.total.currency)

    @property
    def items(self) -> list[TripItem]:
        return [item for day in self.days for item in day.items]
