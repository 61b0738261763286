"""The events of a trip's stream. A stored shape never changes: a new shape is a new schema."""

import datetime as dt
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import ConfigDict, Field, PlainSerializer, TypeAdapter

from wayhold.trips.attention import Ruling
from wayhold.trips.bargain import Goals, Preference, Violation
from wayhold.trips.booking import Booking, Call
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.refusals import Refusal
from wayhold.trips.request import Objective, Request
from wayhold.trips.reservations import Progress, State
from wayhold.trips.steps import Silence
from wayhold.trips.value import Value
from wayhold.trips.why_not import WhyNot

SCHEMA = 1


class TripOpened(Value):
    type: Literal["trip_opened"] = "trip_opened"
    request: Request
    objective: Objective
    words: str
    """The salted digest of what was asked, which is kept apart so that it can be erased."""
    unmet: int = 0
    """How many wishes could not be applied. Their words are kept apart too."""
    approval_seconds: int
    """How long the held trip waits for approval."""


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


class CheckFailed(Value):
    type: Literal["check_failed"] = "check_failed"
    violations: tuple[Violation, ...]


class TripHeld(Value):
    type: Literal["trip_held"] = "trip_held"
    reservations: tuple[UUID, ...]
    total: Money
    proven: bool
    preferences: tuple[Preference, ...] = ()
    approved: bool = False
    """A standing approval covers this version, so buying goes on. The ledger fills this in."""


class TripInfeasible(Releasing):
    type: Literal["trip_infeasible"] = "trip_infeasible"
    why_not: WhyNot


class TripFailed(Releasing):
    type: Literal["trip_failed"] = "trip_failed"
    reason: str


class TripApproved(Value):
    type: Literal["trip_approved"] = "trip_approved"
    version: int
    items: tuple[Item, ...]
    """With the prices and terms that were shown."""
    total: Money
    worst_case_loss: Money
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


class ApprovalLapsed(Move):
    """A failure halfway has come to cost more than was approved, or a stray has been found."""

    type: Literal["approval_lapsed"] = "approval_lapsed"
    worst_case_loss: Money


class TripExpired(Move, Releasing):
    type: Literal["trip_expired"] = "trip_expired"
    keep: tuple[UUID, ...] = ()
    """Purchases that have already begun."""


class TripBooked(Move):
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


Turn = TripReopened | ApprovalLapsed | TripExpired | TripBooked | TripCompleted
Outcome = TripHeld | TripInfeasible | TripFailed
Body = Annotated[
    TripOpened
    | RoundStarted
    | GoalsSet
    | DayReserved
    | ReservationRefused
    | DayInfeasible
    | Checkpoint
    | RolledBack
    | CheckFailed
    | Outcome
    | TripApproved
    | TripCancelled
    | DetailsErased
    | Turn
    | SupplierCalled
    | SupplierAnswered
    | OperatorResolved,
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
