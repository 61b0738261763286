"""What passes through workflow history: ids and small verdicts, never offers or people's words."""

from enum import StrEnum

from wayhold.trips.money import Money
from wayhold.trips.value import Value


class Duty(Value):
    """What the ledger says a trip needs."""

    planning: bool
    last_round: int
    max_rounds: int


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
    SETTLED = "settled"
    """Planning has ended, or belongs to a later round."""


class Assignment(Value):
    """The Coordinator's answer: days to plan, or a verdict that leaves none."""

    verdict: Verdict | None = None
    rerun: tuple[int, ...] = ()
    undo: tuple[int, ...] = ()


class DayReport(Value):
    day: int
    infeasible: str | None = None
    """The type of the refusal that the day could not get around, such as `sold_out`."""
    deficit: Money | None = None


class Review(Value):
    verdict: Verdict
    days: tuple[int, ...] = ()
    """Those that break a rule."""


class Rollback(Value):
    round: RoundRef
    days: tuple[int, ...]
    why: str


class Failure(Value):
    trip: str
    reason: str
