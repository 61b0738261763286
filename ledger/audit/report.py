"""What an audit finds."""

from wayhold.trips.value import Value

MOST_FLAWS = 20


class Unreadable(ValueError):
    """What was given is no export or no seal, so nothing was audited."""


class Broken(Exception):
    """An event is not as the ledger would have recorded it. The message says why."""


def require(holds: object, why: str) -> None:
    if not holds:
        raise Broken(why)


class Flaw(Value):
    """Each place is given where it is known."""

    trip: str | None = None
    seq: int | None = None
    type: str | None = None
    line: int | None = None
    why: str

    def __str__(self) -> str:
        event = self.seq is not None and f"event {self.seq}" + f" ({self.type})" * bool(self.type)
        places = (self.trip and f"trip {self.trip}", event, self.line and f"line {self.line}")
        where = ", ".join(place for place in places if place)
        return f"{where}: {self.why}" if where else self.why


class AuditReport(Value):
    ok: bool
    events: int
    trips: int
    bad_trips: int
    first: Flaw | None
    flaws: tuple[Flaw, ...]
    """The first of each bad trip and those of no one trip, up to `MOST_FLAWS`."""
    seal: str | None
    """The seal that it matches."""
    not_checked: tuple[str, ...]
