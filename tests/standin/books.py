"""The stand-in supplier's own record of all that happened, by which Wayhold is judged."""

import datetime as dt
from collections import Counter
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from tests.standin.faults import Fault
from wayhold.trips.booking import Booking, Found
from wayhold.trips.money import Money
from wayhold.trips.offers import Cancellation


def now():
    return dt.datetime.now(dt.UTC)


class Received(BaseModel):
    name: str
    """A `Call`, `search` or `bookings`."""
    key: UUID | None = None
    offer: str | None = None
    at: dt.datetime = Field(default_factory=now)
    faults: list[Fault] = Field(default_factory=list)
    answer: Booking | None = None
    """Whether or not it reached the caller. None while the call has not been carried out."""

    @property
    def may_yet_land(self):
        """Of a call about a key."""
        turned_away = {Fault.DROP_REQUEST, Fault.RATE_LIMIT} & set(self.faults)
        return self.answer is None and not turned_away


class Entry(BaseModel):
    key: UUID
    reference: str
    offer: str
    allotment: str
    date: dt.date
    nights: int
    units: int
    amount: Money
    cancellation: Cancellation | None
    at: dt.datetime = Field(default_factory=now)
    changed: dt.datetime = Field(default_factory=now)

    @property
    def places(self):
        """What its units are counted against."""
        return [(self.allotment, self.date + dt.timedelta(night)) for night in range(self.nights)]

    def become(self, state):
        self.state, self.changed = state, now()

    def _booking(self, found, **figures):
        return Booking(key=self.key, found=found, reference=self.reference, **figures)


class Hold(Entry):
    state: Literal["quoted", "held", "released", "expired", "bought"] = "quoted"
    expires: dt.datetime | None = None

    def booking(self):
        if self.state not in ("quoted", "held"):
            return self._booking(Found.CLOSED)
        terms = {"cancellation": self.cancellation, "expires": self.expires}
        return self._booking(Found.HELD, price=self.amount, **terms)


class Purchase(Entry):
    state: Literal["pending", "confirmed", "rejected", "cancelled"] = "confirmed"
    agreed: Money
    """The order's price. `amount` is what was charged."""
    email: str | None
    starts: dt.datetime
    confirmed_at: dt.datetime | None = None
    cancelled_at: dt.datetime | None = None
    fee: Money | None = None
    refunded: Money | None = None
    refunded_at: dt.datetime | None = None

    def confirm(self):
        self.become("confirmed")
        self.confirmed_at = self.changed

    @property
    def stands(self):
        return self.state in ("pending", "confirmed")

    @property
    def cost(self):
        """What the buyer is out of pocket now, withheld refunds included."""
        nothing = self.amount * 0
        return nothing if self.state == "rejected" else self.amount - (self.refunded or nothing)

    def booking(self):
        if self.state == "rejected":
            return self._booking(Found.CLOSED)
        figures = {"price": self.amount, "fee": self.fee, "refunded": self.refunded}
        return self._booking(Found(self.state), **figures)


class Books(BaseModel):
    """Lists are in order of arrival. A quote shows only as a call's answer."""

    calls: list[Received] = []
    holds: list[Hold] = []
    purchases: list[Purchase] = []
    faults: Counter[Fault] = Counter()

    def under(self, key):
        lists = {name: getattr(self, name) for name in ("calls", "holds", "purchases")}
        return Books(**{name: [one for one in lists[name] if one.key == key] for name in lists})

    def received(self, name):
        return [call for call in self.calls if call.name == name]

    @property
    def live_holds(self):
        return [hold for hold in self.holds if hold.state == "held"]

    @property
    def standing(self):
        return [purchase for purchase in self.purchases if purchase.stands]

    @property
    def bought_twice(self):
        """Keys, even where one of the purchases was cancelled afterwards."""
        keys = Counter(each.key for each in self.purchases if each.state != "rejected")
        return [key for key, count in keys.items() if count > 1]

    def spent(self, email=None, currency="USD"):
        costs = (each.cost for each in self.purchases if email in (None, each.email))
        return Money.sum(costs, currency)
