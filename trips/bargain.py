"""What the roles say to each other while they bargain."""

from wayhold.trips.value import Value


class Violation(Value):
    rule: str
    day: int | None
    """None where the trip as a whole breaks the rule."""
    detail: str
