"""What a campaign can find wrong."""

from dataclasses import dataclass
from enum import StrEnum


class Breach(StrEnum):
    DOUBLE_PURCHASE = "double purchase"
    UNAPPROVED = "purchase without approval"
    UNASKED_CANCELLATION = "booked item cancelled without approval"
    EARLY_CANCELLATION = "booked item cancelled before its replacements were bought"
    OVERSPEND = "overspend"
    ABOVE_PEAK = "outlay above the approved peak"
    FINAL_SPEND = "final spend over the budget"
    HIDDEN_OVERCHARGE = "overcharge not flagged"
    EXCESS_LOSS = "loss above what was accepted"
    ORPHAN_HOLD = "orphan hold"
    ORPHAN_PURCHASE = "orphan purchase"
    STUCK = "trip stuck unreported"
    NOT_BOOKED = "booked item not in the books"
    MISSED_DISRUPTION = "disruption not followed"
    WRONG_MONEY = "ledger differs from the books"
    OVERSOLD = "built-in offer oversold"
    AUDIT = "audit failed"
    ERROR = "unexpected error"


@dataclass(frozen=True)
class Violation:
    breach: Breach
    trip: str | None
    detail: str

    def __str__(self):
        return f"{self.breach}{f' in trip {self.trip}' if self.trip else ''}: {self.detail}"
