"""A trip as the ledger has it at one moment."""

import datetime as dt
from collections.abc import Iterable
from typing import Annotated, Any
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import Field

from wayhold.ledger.events import Outcome, TripFailed, TripHeld, TripInfeasible, TripOpened
from wayhold.ledger.words import Words
from wayhold.trips import clock, fees, timetable
from wayhold.trips.itinerary import Itinerary, Stop, as_they_happen
from wayhold.trips.money import Money
from wayhold.trips.offers import Kind, Stay
from wayhold.trips.places import City
from wayhold.trips.quotes import Stray
from wayhold.trips.refusals import Bar
from wayhold.trips.reservations import BOUGHT, DECISIONS, UNBOUGHT_ENDS, Reservation, State
from wayhold.trips.trip import Day, Spending, Status, Trip, TripItem
from wayhold.trips.value import Value

HORIZON = dt.timedelta(hours=2)
"""A quote's worst-case loss counts the fees that will be due this far ahead."""
PURCHASE_HORIZON = dt.timedelta(minutes=90)
"""So does the check before each purchase, which leaves half an hour for buying to start."""
CANCEL_MARGIN = dt.timedelta(hours=1)
"""A half-bought trip expires this long before a purchase stops being free to cancel."""


class Standing(Value):
    id: str
    version: int
    status: Status
    phase: Status
    """The status, but for `needs_attention` and `cancelling`, which only lie over it."""
    round: int
    seq: int
    now: dt.datetime
    """By the database's clock."""
    opened: dt.datetime
    waiting_since: dt.datetime | None
    asked: TripOpened
    words: Words | None
    """None once erased."""
    cities: tuple[City, ...]
    zones: dict[str, str]
    outcome: Annotated[Outcome, Field(discriminator="type")] | None
    approved_loss: Money | None
    """The worst case that a standing approval accepts. None without one."""
    has_details: bool
    bar: Annotated[Bar, Field(discriminator="reason")] | None
    reconciled: bool
    once_behind: bool
    """It has a purchase that the ledger had lost. Only a person may then have it undone."""
    strays: tuple[Stray, ...]
    spent: Money
    """On purchases that are no longer wanted, until it comes back."""
    over_budget: bool
    reservations: tuple[Reservation, ...]
    """Those on the trip's days."""
    dropped: tuple[Reservation, ...]
    """Others that a supplier has been asked about."""
    outdated: frozenset[UUID]
    """Holds whose offer an import has changed."""

    @property
    def everything(self) -> tuple[Reservation, ...]:
        return self.reservations + self.dropped

    @property
    def wanted(self) -> list[Reservation]:
        return [each for each in self.reservations if each.wanted]

    @property
    def approved(self) -> bool:
        return self.approved_loss is not None or self.phase in (Status.BOOKED, Status.COMPLETED)

    @property
    def waits(self) -> bool:
        """For an approval, or for its purchases."""
        return self.phase in (Status.HELD, Status.CONFIRMING)

    @property
    def awaits_operator(self) -> bool:
        return any(each.progress.concern in DECISIONS for each in self.everything)

    def reservation(self, id: UUID) -> Reservation:
        return next(each for each in self.everything if each.id == id)

    def sum(self, amounts: Iterable[Money]) -> Money:
        return Money.sum(amounts, self.spent.currency)

    def begins(self, r: Reservation) -> dt.datetime:
        return fees.begins(r.item, self.zones[r.item.offer.city])

    def starts(self, r: Reservation) -> dt.datetime | None:
        """None where a historical inventory has sold what was over before it was asked for."""
        starts = r.item.starts.replace(tzinfo=ZoneInfo(self.zones[r.item.offer.city]))
        return starts.astimezone(dt.UTC) if starts > self.opened else None

    @property
    def begun(self) -> list[Reservation]:
        """Purchases that it is too late to cancel."""
        bought = (r for r in self.wanted if r.state == State.CONFIRMED)
        return [r for r in bought if (starts := self.starts(r)) and starts <= self.now]

    def bought(self, r: Reservation) -> dt.datetime:
        """Now, for what is yet to be bought."""
        return (r.progress.checked if r.state == State.CONFIRMED else None) or self.now

    def fee(self, r: Reservation, at: dt.datetime) -> Money:
        return fees.fee(r.item, self.begins(r), at)

    def free_until(self, r: Reservation) -> dt.datetime | None:
        return fees.free_until(r.item, self.begins(r))

    @property
    def deadline(self) -> dt.datetime | None:
        """When the wait for an approval, or for its purchases, is over."""
        if not (self.waits and self.waiting_since) or self.once_behind:
            return None
        limits = [self.waiting_since + dt.timedelta(seconds=self.asked.approval_seconds)]
        for each in self.wanted:
            if each.state not in BOUGHT:
                limits += filter(None, [self.starts(each)])
            elif (free := self.free_until(each)) and free >= self.bought(each) + PURCHASE_HORIZON:
                limits.append(free - CANCEL_MARGIN)
        return min(limits)

    @property
    def ends(self) -> dt.datetime:
        """The midnight after the last day, at home, or a later arrival there."""
        request = self.asked.request
        last = max(clock.at(request.end, clock.DAY), *(r.item.ends for r in self.reservations))
        return last.replace(tzinfo=ZoneInfo(self.zones[request.origin]))

    def as_trip(self) -> Trip:
        request = self.asked.request
        made = self._in_order()
        breakdown = {
            kind: self.sum(r.item.price for r in made if r.wanted and r.item.offer.kind == kind)
            for kind in Kind
        }
        days = tuple(
            Day(date=date, items=tuple(TripItem.of(r) for r in made if r.item.date == date))
            for date in request.dates
        )
        ending: dict[str, Any] = {"days": days}
        match self.outcome:
            case TripHeld(proven=proven, preferences=preferences):
                ending |= {"proven": proven, "preferences": preferences}
            case TripInfeasible(why_not=why_not):
                ending = {"days": (), "why_not": why_not}
            case TripFailed(reason=reason):
                ending = {"days": (), "failure": reason}
        erased = ("(erased)",) * self.asked.unmet
        return Trip(
            id=self.id,
            version=self.version,
            status=self.status,
            opened=self.opened,
            request=request,
            objective=self.asked.objective,
            rounds=self.round,
            total=self.sum(breakdown.values()),
            breakdown=breakdown,
            cities=self.cities,
            unmet=self.words.unmet if self.words else erased,
            approved=self.approved,
            deadline=self.deadline,
            waiting=str(self.bar) if self.bar and self.phase == Status.CONFIRMING else None,
            spending=self._spending(),
            dropped=tuple(TripItem.of(r) for r in self.dropped if r.state not in UNBOUGHT_ENDS),
            **ending,
        )

    def _in_order(self) -> list[Reservation]:
        stops = Itinerary.of(self.asked.request, {}, (r.item for r in self.reservations)).stops
        made = [_retimed(each, stops) for each in self.reservations]
        order = as_they_happen([each.item for each in made])
        return sorted(made, key=lambda each: order(each.item))

    def _spending(self) -> Spending:
        def price(*states: State) -> Money:
            return self.sum(r.item.price for r in self.everything if r.state in states)

        return Spending(
            paid=price(State.CONFIRMED),
            in_doubt=price(State.CONFIRMING, State.CANCELLING),
            fees=self.sum(r.progress.fee for r in self.everything if r.progress.fee),
            owed=self.sum(r.owed for r in self.everything if r.state == State.CANCELLED),
        )


def _retimed(r: Reservation, stops: Iterable[Stop]) -> Reservation:
    """A stay that was kept while its legs changed takes its hours from the new ones."""
    item = r.item
    if isinstance(item.offer, Stay):
        for stop in stops:
            if stop.city == item.offer.city and stop.first <= item.date < stop.last:
                timed = timetable.lodge(item.offer, item.date, item.nights, 1, stop)
                hours = {"starts": timed.starts, "ends": timed.ends}
                return r.moved(item=item.model_copy(update=hours))
    return r
