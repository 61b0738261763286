"""A flight that is cancelled or a place that is closed, and what that does to a reservation."""

import datetime as dt
from typing import NamedTuple
from uuid import UUID

from pydantic import AwareDatetime

from wayhold.trips import clock
from wayhold.trips.itinerary import Item
from wayhold.trips.offers import Kind, Leg, Offer, Stay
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


def strike(r: Reservation, by: Disruption, now: dt.datetime, *, booked: bool) -> Reservation | None:
    """Where the disruption leaves the reservation. None if it changes nothing, or not yet.

    `now` is on the item's clock. A booked trip's purchase is only marked: it is cancelled once the
    travellers approve a repair, so a mistaken report loses nothing.
    """
    item = r.item
    if r.state == State.CONFIRMING:
        return None
    if r.state == State.CONFIRMED:
        # A flight is often called off after the time at which it should have left.
        ahead = [
            date for date in item.dates if max(by.first_day, now.date()) <= date <= by.last_day
        ]
        if not ahead or (item.offer.kind in (Kind.MEAL, Kind.ATTRACTION) and item.ends <= now):
            return None
        if isinstance(item.offer, Stay) and item.starts <= now and item.date < ahead[0]:
            return r.moved(item=_cut(item, item.offer, (ahead[0] - item.date).days))
        if booked:
            return r.moved(disruption=by.id)
    return calm(r.moved(disruption=by.id, loss=Loss.DISRUPTED))


def _cut(item: Item, stay: Stay, nights: int) -> Item:
    """The nights before the closure. Its price stays as paid, since no refund has come."""
    offer = stay.model_copy(update={"min_nights": min(stay.min_nights, nights)})
    ends = clock.at(item.date, nights * clock.DAY + clock.CHECK_OUT)
    return item.model_copy(
        update={"offer": offer, "nights": nights, "ends": ends, "quoted": item.price}
    )
