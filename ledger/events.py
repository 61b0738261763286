"""The events of a trip's stream. A stored shape never changes: a new shape is a new schema."""

import datetime as dt
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import ConfigDict, Field, PlainSerializer, TypeAdapter

from wayhold.trips.attention import Ruling
from wayhold.trips.bargain import Goals, Preference, Violation
from wayhold.trips.booking import Booking, Call
from wayhold.trips.disruptions import Disruption
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.refusals import Refusal
from wayhold.trips.request import Objective, Request
from wayhold.trips.reservations import Progress, State
from wayhold.trips.steps import Silence
from wayhold.trips.value import Value
from wayhold.trips.why_not import WhyNot

SCHEMA = 1


class Asking(Value):
    request: Request
    objective: Objective
    words: str
    """The salted digest of what was asked, which is kept apart so that it can be erased."""
    unmet: int = 0
    """How many wishes could not be applied. Their words are kept apart too."""
    approval_seconds: int
    """How long the held trip waits for approval."""


class TripOpened(Asking):
    type: Literal["trip_opened"] = "trip_opened"


class TripRevised(Asking):
    """A later turn, as the whole request that it leads to. It starts the next version."""

    type: Literal["trip_revised"] = "trip_revised"
    of: int
    """The version that it was said of."""


class RoundStarted(Value):
    type: Literal["round_started"] = "round_started"


class GoalsSet(Value):
    type: Literal["goals_set"] = "goals_set"
    goals: Goals


class NewReservation(Value):
    id: UUID
    item: Item


class DayReserved(Value):
    type: Literal["day_reserved"] = "day_reserved"
    reservations: tuple[NewReservation, ...]


class ReservationRefused(Value):
    type: Literal["reservation_refused"] = "reservation_refused"
    refusal: Refusal


class DayInfeasible(Value):
    """A day's answer to the Coordinator: it has no way to meet its goal."""

    type: Literal["day_infeasible"] = "day_infeasible"
    refusal: Refusal


class Checkpoint(Value):
    type: Literal["checkpoint"] = "checkpoint"
    days: tuple[int, ...] = ()
    """The days that have reservations. The ledger fills this in."""


class Releasing(Value):
    released: tuple[UUID, ...] = ()
    """The ledger fills this in."""


class RolledBack(Releasing):
    type: Literal["rolled_back"] = "rolled_back"
    days: tuple[int, ...]
    to: int = 0
    """The seq of a checkpoint. What was reserved before it stays."""
    keep: tuple[UUID, ...] = ()
    """These stay too, as does whatever is bought."""


class ItemsCarried(Value):
    """A change has all of its fallback's reservations but these."""

    type: Literal["items_carried"] = "items_carried"
    left: dict[UUID, Money | None]
    """With the fee for cancelling each purchase."""


class CheckFailed(Value):
    type: Literal["check_failed"] = "check_failed"
    violations: tuple[Violation, ...]


class TripHeld(Releasing):
    """A change to a held trip takes over with this, and releases what it leaves out."""

    type: Literal["trip_held"] = "trip_held"
    reservations: tuple[UUID, ...]
    total: Money
    proven: bool
    preferences: tuple[Preference, ...] = ()
    becomes: Literal["held", "confirming", "booked"] = "held"
    """The ledger fills this in: a standing approval may cover it, or it may need no purchase."""


class TripInfeasible(Releasing):
    type: Literal["trip_infeasible"] = "trip_infeasible"
    why_not: WhyNot


class TripFailed(Releasing):
    type: Literal["trip_failed"] = "trip_failed"
    reason: str
    undoes: bool = False
    """No later try could use what the trip has. Otherwise it keeps that, to be resumed."""


class ChangeDropped(Releasing):
    """A change ends without taking over. A round sends this, or else it has an `after`."""

    type: Literal["change_dropped"] = "change_dropped"
    outcome: Literal["infeasible", "failed", "expired", "withdrawn"]
    why_not: WhyNot | None = None
    failure: str | None = None
    after: int | None = None
    back_to: int = 0
    becomes: Literal["held", "booked"] = "held"
    """The ledger fills in the version that stands again, and its phase."""


class TripApproved(Value):
    type: Literal["trip_approved"] = "trip_approved"
    version: int
    items: tuple[Item, ...]
    """With the prices and terms that were shown."""
    total: Money
    worst_case_loss: Money
    exit_fees: dict[UUID, Money]
    """For the purchases that a change cancels."""
    peak_outlay: Money
    accepts_unmet: bool
    party: str
    """The salted digest of the travellers' details."""


class TripCancelled(Releasing):
    type: Literal["trip_cancelled"] = "trip_cancelled"
    fees: Money
    """As they were shown."""
    shown: tuple[UUID, ...]
    """The reservations whose fees those are."""
    keep: tuple[UUID, ...] = ()
    """Purchases that have already begun."""


class DetailsErased(Value):
    type: Literal["details_erased"] = "details_erased"


class Move(Value):
    """Follows from the trip as it stood after the seq `after`, and is refused any later."""

    after: int


class TripReopened(Move):
    """The trip is no longer the one that was checked, so its next version is planned."""

    type: Literal["trip_reopened"] = "trip_reopened"


class TripResumed(Move):
    type: Literal["trip_resumed"] = "trip_resumed"
    interrupted: str | None = None
    """What stopped the workflow, where the trip itself had not failed."""


class ApprovalLapsed(Move):
    """A failure halfway has come to cost more than was approved, or a stray has been found."""

    type: Literal["approval_lapsed"] = "approval_lapsed"
    worst_case_loss: Money


class TripExpired(Move, Releasing):
    type: Literal["trip_expired"] = "trip_expired"
    keep: tuple[UUID, ...] = ()
    """Purchases that have already begun."""


class HoldsExpired(Move, Releasing):
    """A failed trip has waited too long to keep what it had. It can still be resumed."""

    type: Literal["holds_expired"] = "holds_expired"
    keep: tuple[UUID, ...] = ()
    """Purchases that have already begun."""


class TripBooked(Move, Releasing):
    """A change to a booked trip takes over with this, and releases what it leaves out."""

    type: Literal["trip_booked"] = "trip_booked"
    total: Money


class TripCompleted(Move):
    type: Literal["trip_completed"] = "trip_completed"


class Step(Value):
    """One reservation's next step, and where that leaves it."""

    reservation: UUID
    name: str
    step: int
    state: State
    progress: Progress
    item: Item | None = None
    """Given where its price or terms have changed."""
    ticket: UUID
    """By this a sender tells its own step from another's. A call and its answer share one."""


class SupplierCalled(Step):
    """An intent. Only the sender who chose the ticket may make the call, and only once."""

    type: Literal["supplier_called"] = "supplier_called"
    call: Call


class SupplierAnswered(Step):
    type: Literal["supplier_answered"] = "supplier_answered"
    call: Call
    said: Booking | Silence
    late: bool
    """Other steps came between the call and its answer."""


class OperatorResolved(Step):
    type: Literal["operator_resolved"] = "operator_resolved"
    ruling: Ruling


class ItemDisrupted(Step):
    type: Literal["item_disrupted"] = "item_disrupted"
    disruption: Disruption


class ItemRestored(Step):
    """The disruption that had called it off is lifted."""

    type: Literal["item_restored"] = "item_restored"


AnyStep = SupplierCalled | SupplierAnswered | OperatorResolved | ItemDisrupted | ItemRestored
Turn = (
    TripReopened
    | TripResumed
    | ChangeDropped
    | ApprovalLapsed
    | TripExpired
    | HoldsExpired
    | TripBooked
    | TripCompleted
)
Outcome = TripHeld | TripInfeasible | TripFailed
Body = Annotated[
    TripOpened
    | TripRevised
    | RoundStarted
    | GoalsSet
    | DayReserved
    | ReservationRefused
    | DayInfeasible
    | Checkpoint
    | RolledBack
    | ItemsCarried
    | CheckFailed
    | Outcome
    | TripApproved
    | TripCancelled
    | DetailsErased
    | Turn
    | AnyStep,
    Field(discriminator="type"),
]
_BODY: TypeAdapter[Body] = TypeAdapter(Body, config=ConfigDict(defer_build=True))


class Cause(Value):
    """What led to an event. Its round is what the fence checks."""

    workflow: str | None = None
    run: str | None = None
    round: int | None = None
    day: int | None = None
    trace: str | None = None


class Event(Value):
    """As stored. Dumped to JSON, its fields other than `hash` are exactly what was hashed."""

    model_config = ConfigDict(serialize_by_alias=True)

    trip: str
    seq: int
    version: int
    type: str
    schema_version: int = Field(alias="schema")
    time: Annotated[
        dt.datetime,
        PlainSerializer(lambda time: f"{time:%Y-%m-%dT%H:%M:%S.%fZ}", when_used="json"),
    ]
    actor: str
    cause: Cause
    key: str
    payload: dict[str, Any]
    previous: str | None
    hash: str

    @property
    def body(self) -> Body:
        """The payload, typed."""
        return _BODY.validate_python({**self.payload, "type": self.type})
