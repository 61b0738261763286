"""What a trip's events add up to. The names are those of the projections' columns."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from wayhold.ledger import events
from wayhold.trips.bargain import Goals
from wayhold.trips.itinerary import Item
from wayhold.trips.offers import Kind, Venue
from wayhold.trips.request import Request
from wayhold.trips.reservations import BOUGHT, UNBOUGHT_ENDS, Part, Progress, State
from wayhold.trips.trip import Status

ENDED = UNBOUGHT_ENDS | {State.CANCELLED}
OVER = frozenset({Status.COMPLETED, Status.EXPIRED, Status.CANCELLED})
_UNSOLD = frozenset({State.RESERVED, State.HOLDING, State.HELD})
_GIVEN_UP = frozenset({Status.FAILED, Status.EXPIRED, Status.CANCELLED})
_NONE_YET = Progress()


class Night(NamedTuple):
    """One date of the rooms or seats that trips share."""

    allotment: str
    date: dt.date


def price(item: Item) -> int:
    return item.quoted.minor if item.quoted else item.offer.price.minor * item.units * item.nights


@dataclass(slots=True, eq=False)
class Holding:
    """A reservation."""

    id: UUID
    seq: int
    travellers: int
    item: Item
    amount: int
    counted: bool
    allotment: str
    item_as_stored: dict[str, Any]
    progress_as_stored: dict[str, Any]
    """Empty until its first step."""
    progress: Progress = _NONE_YET
    state: State = State.RESERVED
    wanted: bool = True
    step: int = 0
    part: Part = Part.OWN
    exit_fee: int | None = None

    @property
    def is_had(self) -> bool:
        """The trip's latest version has it."""
        return self.wanted and self.part != Part.LEFT

    @property
    def is_only_quoted(self) -> bool:
        return self.state in _UNSOLD and not self.progress.promises.holds

    @property
    def outlay(self) -> int:
        """What it takes from the budget."""
        if self.state == State.CANCELLED:
            fee, refunded = self.progress.fee, self.progress.refunded
            lost = max(0, self.amount - refunded.minor) if refunded else 0
            return min(lost, fee.minor) if fee and self.exit_fee is not None else lost
        if self.progress.forfeited:
            return self.amount
        if self.state in BOUGHT:
            return self.amount if self.exit_fee is None else self.exit_fee
        return self.amount if self.is_had and self.state not in ENDED else 0

    @property
    def claims(self) -> list[str]:
        """What no other reservation of a version may have."""
        item, offer, closed = self.item, self.item.offer, self.progress.closed
        slots = [f"slot {date} {item.slot}" for date in item.dates if date not in closed]
        return [*slots, f"{offer.kind} {offer.venue}"] if isinstance(offer, Venue) else slots


@dataclass(slots=True)
class Version:
    number: int
    asked: int
    asked_of: int
    """The version that was first planned for this request."""
    asking: events.Asking
    planned: int | None = None
    goals: Goals | None = None
    settled: int | None = None
    outcome: events.Outcome | None = None


@dataclass(slots=True)
class TripState:
    id: str
    opened: dt.datetime
    updated: dt.datetime
    version: Version
    versions: dict[int, Version]
    attempt: events.Event
    seq: int = 0
    hash: str = ""
    phase: Status = Status.PLANNING
    spoilt: bool = False
    fallback: int | None = None
    fallback_phase: Status | None = None
    proposal: int | None = None
    setback: events.Event | None = None
    round: int = 0
    open_round: events.Event | None = None
    """The start of the round that may still act."""
    approved: int | None = None
    approval: events.TripApproved | None = None
    waiting_since: dt.datetime | None = None
    zones: dict[str, str] = field(default_factory=dict)
    reservations: dict[UUID, Holding] = field(default_factory=dict)
    wanted: dict[UUID, Holding] = field(default_factory=dict)
    """Kept apart, so that a step doesn't cost more for each reservation that is long gone."""
    spent: int = 0
    """The outlay of all the others."""
    outlays: dict[Kind | None, int] = field(default_factory=lambda: dict.fromkeys((*Kind, None), 0))
    """By kind, and under None the fees: what purchases that the version lacks still take."""
    claims: dict[str, UUID] = field(default_factory=dict)
    finite: dict[UUID, Holding] = field(default_factory=dict)
    """Those that take shared capacity."""
    private: dict[int, events.Event] = field(default_factory=dict)
    """By seq, the events whose words or details have not been erased."""

    @property
    def request(self) -> Request:
        return self.version.asking.request

    @property
    def holdings(self) -> list[Holding]:
        return [each for each in self.wanted.values() if each.part != Part.LEFT]

    @property
    def flagged(self) -> int:
        return sum(each.progress.concern is not None for each in self.reservations.values())

    @property
    def undoing(self) -> int:
        return sum(
            not (each.wanted or each.state in ENDED or each.progress.forfeited)
            for each in self.reservations.values()
        )

    @property
    def status(self) -> Status:
        if self.flagged or (self.spoilt and self.phase == Status.BOOKED):
            return Status.NEEDS_ATTENTION
        return Status.CANCELLING if self.phase in _GIVEN_UP and self.undoing else self.phase

    def excesses(self) -> Iterator[tuple[Kind | None, int]]:
        """By how much it is over the budget, under None, and over each cap."""
        request, sums = self.request, self.outlays
        if request.budget and (over := sum(sums.values()) - request.budget.minor) > 0:
            yield None, over
        for kind, cap in request.caps.items():
            if sums[kind] > cap.minor:
                yield kind, sums[kind] - cap.minor

    def shares(self) -> Counter[Night]:
        """The travellers use either what a change leaves out or what replaces it."""
        going, left = Counter[Night](), Counter[Night]()
        for each in self.finite.values():
            for date in each.item.dates:
                night = Night(each.allotment, date)
                if each.part == Part.LEFT:
                    left[night] = max(left[night], each.item.units)
                else:
                    going[night] += each.item.units
        return going | left if left else going
