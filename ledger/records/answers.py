"""What the records are asked, and what they answer. Every command loads this."""

import datetime as dt
from decimal import Decimal
from typing import Any, Literal, NamedTuple
from uuid import UUID

from pydantic import PositiveInt

from wayhold.ledger.events import Event
from wayhold.trips.clock import Slot
from wayhold.trips.difference import Difference
from wayhold.trips.money import Money
from wayhold.trips.reservations import State
from wayhold.trips.trip import Status, Trip
from wayhold.trips.value import Value

When = int | dt.datetime | dt.date | str
"""A seq or a time, or either as text. A time with no zone is in UTC."""
Routine = Literal["held", "renewed", "bought", "released", "cancelled"]


class BadQuery(ValueError):
    """The records can't answer that, and the message says what they could."""


class BrokenChain(Exception):
    """A trip's events have been tampered with, so nothing is built on them."""


class HistoryFilter(Value):
    """An event must pass every field that is given."""

    types: tuple[str, ...] = ()
    actors: tuple[str, ...] = ()
    """`user` stands for every `user:LOGIN`."""
    round: PositiveInt | None = None
    day: PositiveInt | None = None
    version: PositiveInt | None = None
    item: str | None = None
    """Part of a name, the start or end of a reservation's id, or a booking reference."""
    since: When | None = None
    until: When | None = None
    limit: PositiveInt | None = None
    """Only the latest so many."""


class Mention(Value):
    """An item, as it was at the event that mentions it."""

    name: str
    day: int | None
    """By the dates of the event's own version. None for a date outside them."""
    date: dt.date
    slot: Slot
    price: Money
    reservation: UUID | None
    """None for one that was only proposed."""

    @property
    def when(self) -> str:
        return f"day {self.day}" if self.day else str(self.date)


class Entry(Value):
    """An event, told with what the events before it show."""

    event: Event
    when: str
    """Its time, with enough digits to tell it from its neighbours."""
    round: int | None
    """The round of planning that it fell in."""
    days: tuple[int, ...]
    items: tuple[Mention, ...]
    summary: str
    details: tuple[str, ...] = ()
    words: str | None = None
    """What the travellers wrote, for a request or a later turn, unless it is erased."""
    routine: Routine | None = None
    """For a supplier call that went as it should, and its answer."""


class Passage(Value):
    """One event, or a run of routine supplier calls."""

    entries: tuple[Entry, ...]
    summary: str
    details: tuple[str, ...]

    @classmethod
    def of(cls, entry: Entry) -> "Passage":
        return cls(entries=(entry,), summary=entry.summary, details=entry.details)


class Past(Value):
    """A trip just after one of its events."""

    trip: Trip
    seq: int
    when: str
    latest: int
    """The seq of the trip's latest event."""
    dropped: bool = False
    """This version was a change that the event ended. Its status says how."""


class Comparison(Difference):
    """Where either version has no itinerary, only the requests are compared."""

    old_status: Status
    new_status: Status
    has_itineraries: bool
    notes: tuple[str, ...]
    """What became of a version that did not work out, or has yet to take over."""


class Link(Value):
    """One event behind an item."""

    role: Literal[
        "asked", "replaces", "proposed", "refused", "reserved", "checked", "approved", "called",
        "answered", "ruled", "disrupted", "restored", "dropped", "kept", "replaced",
    ]  # fmt: skip
    seq: int
    when: str
    hash: str
    actor: str
    text: str


class Decision(Value):
    turn: int
    """The seq of the request or later turn that was being planned for."""
    version: int
    round: int
    by: Literal["coordinator", "day-planner"]
    seq: int
    """Of the Coordinator's goals, or of the day's reservation of a substitute."""
    refusals: tuple[int, ...]
    """The seqs of those that led to a substitute."""
    replaces: tuple[Mention, ...]


class Approval(Value):
    seq: int
    actor: str
    time: dt.datetime
    price: Money
    """Of the item, as it was shown."""


class Provenance(Value):
    """Why a trip has an item, or once had it."""

    trip: str
    item: Mention
    supplier: str
    reference: str | None
    state: State | None
    """None for one that was proposed and never reserved."""
    on_trip: bool
    decision: Decision
    wishes: tuple[str, ...]
    """Those of the request that it serves."""
    approval: Approval | None
    """The one under which it was bought, or else the latest that showed it."""
    links: tuple[Link, ...]
    """Oldest first."""
    namesakes: tuple[Mention, ...]
    """Others that the trip has dropped, under the same name."""


class Repair(Value):
    """A row that was not what the events make."""

    trip: str | None
    """None for capacity, which trips share."""
    table: str
    key: str
    fault: Literal["changed", "missing", "invented"]
    columns: dict[str, tuple[Any, Any]]
    """Each as it was, and as it is now."""


class Rebuilt(Value):
    trips: int
    events: int
    rows: int
    """How many were repaired."""
    repairs: tuple[Repair, ...]
    """The first thousand of them."""


class Movement(Value):
    time: dt.datetime
    trip: str
    version: int
    seq: int
    kind: Literal["purchase", "overcharge", "fee", "offset", "refund"]
    """A fee is kept back from what was paid, so an `offset` takes that part off the purchase."""
    item: str
    supplier: str
    reference: str | None
    approver: str | None
    """Of the purchase. None where the ledger never asked for it."""
    amount: Decimal
    """Above zero for what the trip pays, and below for what it gets back."""
    currency: str
    reservation: UUID
    note: str | None = None


class FeedEntry(NamedTuple):
    cursor: str
    """Where to carry on once this event is handled."""
    json: str
    """The event as it is exported, for a reader that only passes it on."""

    @property
    def event(self) -> Event:
        return Event.model_validate_json(self.json)
