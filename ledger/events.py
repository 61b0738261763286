"""The events of a trip's stream. A stored shape never changes: a new shape is a new schema."""

import datetime as dt
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import ConfigDict, Field, PlainSerializer, TypeAdapter

from wayhold.trips.bargain import Goals, Preference, Violation
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.refusals import Refusal
from wayhold.trips.request import Objective, Request
from wayhold.trips.value import Value
from wayhold.trips.why_not import WhyNot

SCHEMA = 1


class TripOpened(Value):
    type: Literal["trip_opened"] = "trip_opened"
    request: Request
    objective: Objective
    words: str
    """The salted digest of what was asked, which is kept apart so that it can be erased."""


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


class CheckFailed(Value):
    type: Literal["check_failed"] = "check_failed"
    violations: tuple[Violation, ...]


class TripHeld(Value):
    type: Literal["trip_held"] = "trip_held"
    reservations: tuple[UUID, ...]
    total: Money
    proven: bool
    preferences: tuple[Preference, ...] = ()


class TripInfeasible(Releasing):
    type: Literal["trip_infeasible"] = "trip_infeasible"
    why_not: WhyNot


class TripFailed(Releasing):
    type: Literal["trip_failed"] = "trip_failed"
    reason: str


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
    | Outcome,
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
