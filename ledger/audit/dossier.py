"""What the checks remember of a trip's past, which its state has no use for."""

import datetime as dt
from dataclasses import dataclass, field
from uuid import UUID

from wayhold.ledger import events
from wayhold.ledger.replay.state import Holding, TripState
from wayhold.trips import fees
from wayhold.trips.itinerary import Item


@dataclass(slots=True)
class Trail:
    """Of one reservation."""

    made: dt.datetime
    items: list[Item]
    """On all the terms that it has had."""
    was_called_off: bool = False
    was_sent: bool = False
    unanswered: int = 0
    """Purchase requests that may yet take effect."""


@dataclass(slots=True)
class Dossier:
    keys: set[str] = field(default_factory=set)
    trails: dict[UUID, Trail] = field(default_factory=dict)
    latest_version: int = 1
    held: dict[int, dt.datetime] = field(default_factory=dict)
    """When each version was first held."""
    last_deed: int = 0
    """The seq of the latest event that did more than start or drop an attempt."""
    owes_reopening: bool = False
    """The latest event must be followed by `trip_reopened`, in its own transaction."""

    def note(self, event: events.Event, body: events.Body) -> None:
        self.keys.add(event.key)
        self.latest_version = max(self.latest_version, event.version)
        if event.type not in ("round_started", "trip_resumed", "change_dropped"):
            self.last_deed = event.seq
        if body.type == "day_reserved":
            self.trails |= {each.id: Trail(event.time, [each.item]) for each in body.reservations}
        elif body.type == "trip_held":
            self.held.setdefault(event.version, event.time)

    def least_fee(self, t: TripState, r: Holding, since: dt.datetime | None = None) -> int:
        """No reader could have seen a lower one since then, whatever has raced with it."""
        trail, zone = self.trails[r.id], t.zones[r.item.offer.city]
        if trail.was_called_off:
            return 0
        at = since or trail.made
        return min(fees.fee(item, fees.begins(item, zone), at).minor for item in trail.items)
