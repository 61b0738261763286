"""Why a request has no valid trip."""

from collections.abc import Iterable

from wayhold.trips.money import Money
from wayhold.trips.request import Request
from wayhold.trips.value import Value


class Change(Value):
    """A smallest change that works. The changed request has been solved."""

    description: str
    """As in "raise the budget to $1,934" or "allow shared rooms"."""
    request: Request
    total: Money
    """What the cheapest trip for the changed request costs."""


class WhyNot(Value):
    summary: str
    conflicts: tuple[str, ...]
    """Constraints that can't all hold, none of them needless."""
    changes: tuple[Change, ...] = ()
    """Alternatives: any one is enough."""
    minimum_budget: Money | None = None
    """Set where more money alone is one of the changes."""


def summary(reason: str, changes: Iterable[Change]) -> str:
    advice = ", or ".join(change.description for change in changes)
    return f"{reason} {advice[0].upper()}{advice[1:]}." if advice else reason
