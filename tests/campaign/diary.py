"""A traveller's own record of what they asked for, agreed to and saw."""

import datetime as dt
from dataclasses import dataclass, field
from uuid import UUID

from tests.standin.books import now
from wayhold.service import CancelQuote, Money, Party, Quote, Request, Status, Traveller

_OUTCOMES = (Status.BOOKED, Status.INFEASIBLE, Status.FAILED, Status.EXPIRED, Status.CANCELLED)


def has_ended(trip):
    """A failed trip has not, while it keeps anything to be resumed with."""
    return trip.status in _OUTCOMES and not trip.deadline


def all_of(trip):
    return [*trip.items, *trip.dropped, *(trip.fallback.left if trip.fallback else ())]


def is_unrepaired(trip):
    """It is booked, has lost an item, and has nothing else wrong with it."""
    return trip.status == Status.NEEDS_ATTENTION and not any(i.concern for i in all_of(trip))


def is_booked(trip):
    return trip.status == Status.BOOKED or is_unrepaired(trip)


@dataclass
class Approval:
    at: dt.datetime
    quote: Quote
    budget: Money
    """Of the version, as it was shown."""
    acknowledged: bool = False


@dataclass
class Cancelling:
    """Of the trip, or of a change to it."""

    at: dt.datetime
    """From before the quote was asked for."""
    quote: CancelQuote


@dataclass
class Diary:
    email: str
    request: Request
    trip: str | None = None
    later_budgets: list[Money] = field(default_factory=list)
    approvals: list[Approval] = field(default_factory=list)
    cancellings: list[Cancelling] = field(default_factory=list)
    outcomes: list[dt.datetime] = field(default_factory=list)
    """When the trip was seen with an outcome and nothing in doubt. Earlier approvals are spent."""
    booked: set[UUID] = field(default_factory=set)
    """The keys that were ever shown as a booked version's."""
    errors: list[str] = field(default_factory=list)
    """What the client raised that it does not document."""

    def has_stated(self, budget):
        return budget in (self.request.budget, *self.later_budgets)

    def in_force(self, time):
        """An approval replaces earlier ones. One with no acknowledgement may or may not have."""
        given = [each for each in self.approvals if each.at < time]
        latest = max((n for n, each in enumerate(given) if each.acknowledged), default=0)
        return given[latest:]

    async def approve(self, client, quote, request=None):
        request = request or self.request
        self.approvals.append(approval := Approval(now(), quote, request.budget))
        self.booked |= {line.item.reservation for line in quote.exits}
        names = (Traveller(first_name="Sample", last_name="Traveller"),) * request.travellers
        party = Party(travellers=names, email=self.email)
        await client.confirm(self.trip, quote, party=party, wait=False)
        approval.acknowledged = True

    async def cancel(self, client, change_only=False):
        asked, quote = now(), await client.cancel_quote(self.trip, change_only=change_only)
        self.cancellings.append(Cancelling(asked, quote))
        await client.cancel(self.trip, accept_fees=quote.fees, change_only=change_only, wait=False)

    async def wait(self, client):
        trip = await client.wait(self.trip)
        if trip.status in _OUTCOMES and not trip.spending.in_doubt.minor:
            self.outcomes.append(now())
        if is_booked(trip):
            self.booked |= {item.reservation for item in trip.items}
        return trip
