"""The activities as workflows see them: a name, an argument and a result."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from wayhold.activities.messages import (
    Assignment,
    DayRef,
    DayReport,
    Duty,
    Failure,
    Review,
    Rollback,
    RoundRef,
    Swept,
)

Argument = TypeVar("Argument")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Step(Generic[Argument, Result]):
    """Every step is safe to run again: after a crash, even finished ones do."""

    name: str
    result: type[Result]
    lane: str = ""
    """Added to the task queue's name, for a step that must not keep the others waiting."""
    hours: float = 0.25
    """The longest that one try may take."""


READ_DUTY = Step[str, Duty]("read_duty", Duty)
COORDINATE = Step[RoundRef, Assignment]("coordinate", Assignment)
ROLL_BACK = Step[Rollback, None]("roll_back", type(None))
CARRY_OVER = Step[RoundRef, None]("carry_over", type(None))
PLAN_DAY = Step[DayRef, DayReport]("plan_day", DayReport)
CHECKPOINT = Step[RoundRef, None]("checkpoint", type(None))
CHECK = Step[RoundRef, Review]("check", Review)
EXPLAIN = Step[RoundRef, bool]("explain", bool, lane="-explain")
GIVE_UP = Step[Failure, None]("give_up", type(None))
SWEEP = Step[float, Swept]("sweep", Swept)

SUPPLIERS_LANE = "-suppliers"
SEARCH = Step[str, None]("search", type(None), SUPPLIERS_LANE)
SEARCH_FURTHER = Step[str, None]("search_further", type(None), SUPPLIERS_LANE)
TEND = Step[str, None]("tend", type(None), SUPPLIERS_LANE)
RECONCILE = Step[bool, bool]("reconcile", bool, SUPPLIERS_LANE, hours=24)

TRIP_WORKFLOW = "TripWorkflow"
RECONCILE_WORKFLOW = "ReconcileWorkflow"
WAKE_SIGNAL = "wake"
TASK_SECONDS = 3
"""How long a worker may be silent on a task or a heartbeat before another takes over."""
