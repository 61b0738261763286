"""What passes through workflow history: ids and small verdicts, never offers or people's words."""

from enum import StrEnum
from uuid import UUID

from wayhold.trips.money import Money
from wayhold.trips.value import Value


class Task(StrEnum):
    PLAN = "plan"
    TEND = "tend"
    REST = "rest"
    NOTHING = "nothing"
    """Until a command or an operator gives it more."""


class Duty(Value):
    """What the ledger says a trip needs."""

    task: Task
    attempt: int = 0
    last_round: int = 0
    max_rounds: int = 0
    search: bool = False
    """There are outside suppliers to ask for offers."""
    seconds: float = 0
    """Of rest."""
    reconcile: bool = False
    """It is waiting for the ledger to be compared with the suppliers' books."""


class Swept(Value):
    woken: int
    reconcile: bool


class RoundRef(Value):
    trip: str
    number: int


class DayRef(Value):
    round: RoundRef
    day: int


class Verdict(StrEnum):
    VALID = "valid"
    """And held."""
    INVALID = "invalid"
    UNSAT = "unsat"
    """The offers found can't make a valid trip."""
    UNHELD = "unheld"
    """Suppliers have yet to hold some of it."""
    SETTLED = "settled"
    """Planning has ended, or belongs to a later round."""


class Assignment(Value):
    """The Coordinator's answer: days to plan, or a verdict that leaves none."""

    verdict: Verdict | None = None
    rerun: tuple[int, ...] = ()
    undo: tuple[int, ...] = ()
    keep: tuple[UUID, ...] = ()
    carries: bool = False
    """The version is a change, which doesn't simply keep all of the one that stands."""


class DayReport(Value):
    day: int
    infeasible: str | None = None
    """The type of the refusal that the day could not get around, such as `sold_out`."""
    deficit: Money | None = None


class Review(Value):
    verdict: Verdict
    days: tuple[int, ...] = ()
    """Those that break a rule."""
    pause: float = 0
    """Seconds until a supplier that hasn't answered is asked again."""


class Rollback(Value):
    round: RoundRef
    days: tuple[int, ...]
    why: str
    keep: tuple[UUID, ...] = ()


class Failure(Value):
    trip: str
    attempt: int
    reason: str
