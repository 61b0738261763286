"""A flight that is cancelled or a place that is closed, and what that does to a reservation."""

import datetime as dt
from collections.abc import Collection, Sequence
from typing import NamedTuple
from uuid import UUID

from pydantic import AwareDatetime

from wayhold.trips import clock
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item
from wayhold.trips.offers import Kind, Leg, Offer
from wayhold.trips.present import NIGHT_ENDS
from wayhold.trips.reservations import Loss, Reservation, State
from wayhold.trips.trouble import calm
from wayhold.trips.value import Value


class Subject(NamedTuple):
    """What is disrupted: every offer of it, whichever room, fare or supplier."""

    kind: Kind
    name: str
    city: str
    to: str | None

    @classmethod
    def of(cls, offer: Offer) -> "Subject":
        return cls(offer.kind, offer.name, offer.city, offer.to if isinstance(offer, Leg) else None)

    @property
    def key(self) -> "Subject":
        """Suppliers differ in letter case."""
        return self._replace(name=self.name.strip().lower())

    def __str__(self) -> str:
        where = f"from {self.city} to {self.to}" if self.to else f"in {self.city}"
        return f"{self.name.strip()} {where}"


class Disruption(Value):
    id: UUID
    kind: Kind
    name: str
    city: str
    to: str | None
    first_day: dt.date
    last_day: dt.date
    """Of a stay, these are nights."""
    reason: str
    actor: str
    reported: AwareDatetime
    lifted: bool

    @property
    def subject(self) -> Subject:
        return Subject(self.kind, self.name, self.city, self.to)


def strike(
    r: Reservation,
    closures: Sequence[Disruption],
    now: dt.datetime,
    *,
    booked: bool,
    rehoused: Collection[dt.date] = (),
) -> Reservation:
    """Where the disruptions in force leave the reservation, which may be where it is.

    `now` is on the item's clock, and `rehoused` has the nights for which another stay is bought. A
    booked trip's purchase is only marked: it is cancelled once the travellers approve a repair, so
    a mistaken report loses nothing.
    """
    item, p = r.item, r.progress
    if r.state == State.CONFIRMING:
        return r
    covered = {d for d in item.dates if any(c.first_day <= d <= c.last_day for c in closures)}
    over = {d for d in item.dates if r.state == State.CONFIRMED and _end(item, d) <= now}
    lost = covered if p.disruption else covered - over
    if item.slot == Slot.STAY and r.state == State.CONFIRMED and item.starts <= now:
        closed = lost | {night for night in p.closed if night in over or night in rehoused}
        if item.date not in closed:
            return r.moved(closed=tuple(sorted(closed)), disruption=None)
    if not lost:
        return r.moved(disruption=None)
    if booked and r.state == State.CONFIRMED:
        return r.moved(disruption=p.disruption or closures[0].id)
    return given_up(r, closures[0])


def given_up(r: Reservation, by: Disruption) -> Reservation:
    return calm(r.moved(disruption=by.id, loss=Loss.DISRUPTED))


def _end(item: Item, date: dt.date) -> dt.datetime:
    if item.slot == Slot.STAY:
        return clock.at(date, NIGHT_ENDS)
    # A flight is often called off after the time at which it should have left.
    return max(item.ends, clock.at(date, clock.DAY)) if item.slot == Slot.TRANSPORT else item.ends
