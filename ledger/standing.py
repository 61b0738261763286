"""A trip as the ledger has it at one moment."""

import datetime as dt
from collections.abc import Iterable
from typing import Annotated, Literal
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import Field

from wayhold.ledger.events import Asking, Outcome
from wayhold.ledger.words import Words
from wayhold.trips import clock, fees
from wayhold.trips.disruptions import Disruption
from wayhold.trips.money import Money
from wayhold.trips.offers import Leg
from wayhold.trips.places import City
from wayhold.trips.quotes import Stray
from wayhold.trips.refusals import Bar
from wayhold.trips.request import Request
from wayhold.trips.reservations import BOUGHT, DECISIONS, Part, Reservation, State
from wayhold.trips.trip import Setback, Status
from wayhold.trips.value import Value

HORIZON = dt.timedelta(hours=2)
"""A quote's worst-case loss counts the fees that will be due this far ahead."""
PURCHASE_HORIZON = dt.timedelta(minutes=90)
"""So does the check before each purchase, which leaves half an hour for buying to start."""
CANCEL_MARGIN = dt.timedelta(hours=1)
"""A half-bought trip expires this long before a purchase stops being free to cancel."""
NOTICE = dt.timedelta(minutes=30)
"""Planning adds or changes nothing that starts sooner, which leaves time to approve."""


class Attempt(Value):
    """Planning, since it was last asked for or resumed."""

    seq: int
    time: dt.datetime
    type: Literal["trip_opened", "trip_revised", "trip_resumed", "trip_reopened"]
    in_round: bool
    run: str | None
    """The workflow run that started the round that is open."""


class Earlier(Value):
    """The version that stands while a change to it is under way."""

    version: int
    phase: Status
    request: Request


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
    asked: Asking
    is_repair: bool
    """This version has the request of an earlier one."""
    attempt: Attempt
    fallback: Earlier | None
    spoilt: bool
    """The booked version, or the fallback, has lost an item or its terms."""
    setback: Setback | None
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
    """What purchases that are no longer wanted take from the budget."""
    over_budget: bool
    reservations: tuple[Reservation, ...]
    """Those on the trip's days."""
    left: tuple[Reservation, ...]
    """The fallback's that are not."""
    dropped: tuple[Reservation, ...]
    """Others that a supplier has been asked about."""
    outdated: frozenset[UUID]
    """Holds whose offer an import has changed."""
    closures: tuple[tuple[UUID, Disruption], ...]
    """Wanted reservations, with the disruptions of their offers on their dates."""

    @property
    def everything(self) -> tuple[Reservation, ...]:
        return self.reservations + self.left + self.dropped

    @property
    def wanted(self) -> list[Reservation]:
        return [each for each in self.reservations if each.wanted]

    @property
    def own(self) -> list[Reservation]:
        """What a failure of this version would undo."""
        return [each for each in self.wanted if each.part == Part.OWN]

    @property
    def inherited(self) -> list[Reservation]:
        """What the fallback has."""
        return [*(each for each in self.wanted if each.part == Part.KEPT), *self.left]

    @property
    def has_booking(self) -> bool:
        return (self.fallback.phase if self.fallback else self.phase) == Status.BOOKED

    @property
    def is_historical(self) -> bool:
        """Only an inventory that describes the past lets a trip start before it was asked for."""
        return self.asked.request.start < self.opened.date() - dt.timedelta(1)

    @property
    def approved(self) -> bool:
        return self.approved_loss is not None or self.phase in (Status.BOOKED, Status.COMPLETED)

    @property
    def waits(self) -> bool:
        """For an approval, or for its purchases."""
        return self.phase in (Status.HELD, Status.CONFIRMING)

    @property
    def is_all_but_booked(self) -> bool:
        """Its last purchase has been sent."""
        return self.phase == Status.CONFIRMING and all(r.state in BOUGHT for r in self.wanted)

    @property
    def awaits_operator(self) -> bool:
        return any(each.progress.concern in DECISIONS for each in self.everything)

    def reservation(self, id: UUID) -> Reservation:
        return next(each for each in self.everything if each.id == id)

    def sum(self, amounts: Iterable[Money]) -> Money:
        return Money.sum(amounts, self.spent.currency)

    def local_time(self, r: Reservation) -> dt.datetime:
        return self.now.astimezone(ZoneInfo(self.zones[r.item.offer.city])).replace(tzinfo=None)

    def begins(self, r: Reservation) -> dt.datetime:
        return fees.begins(r.item, self.zones[r.item.offer.city])

    def starts(self, r: Reservation) -> dt.datetime | None:
        """None where a historical inventory has sold what was over before it was asked for."""
        starts = r.item.starts.replace(tzinfo=ZoneInfo(self.zones[r.item.offer.city]))
        return starts.astimezone(dt.UTC) if starts > self.opened else None

    @property
    def usable(self) -> list[Reservation]:
        """The fallback's purchases, less what is called off or lies beyond a leg that is."""
        going = [r for r in self.inherited if r.state in BOUGHT and not r.progress.disruption]
        cities = [self.fallback.request.origin] if self.fallback else []
        for r in sorted(going, key=lambda r: r.item.date):
            if isinstance(r.item.offer, Leg) and r.item.offer.city == cities[-1]:
                cities.append(r.item.offer.to)
        return [r for r in going if r.item.offer.city in cities]

    def starts_by(self, r: Reservation, time: dt.datetime) -> bool:
        return (starts := self.starts(r)) is not None and starts <= time

    @property
    def begun(self) -> list[Reservation]:
        """Purchases that it is too late to cancel."""
        bought = (r for r in self.everything if r.wanted and r.state == State.CONFIRMED)
        return [r for r in bought if self.starts_by(r, self.now) and not r.progress.disruption]

    def bought(self, r: Reservation) -> dt.datetime:
        """Now, for what is yet to be bought."""
        return (r.progress.checked if r.state == State.CONFIRMED else None) or self.now

    def fee(self, r: Reservation, at: dt.datetime) -> Money:
        return fees.fee(r.item, self.begins(r), at) * (r.progress.disruption is None)

    def free_until(self, r: Reservation) -> dt.datetime | None:
        return fees.free_until(r.item, self.begins(r))

    @property
    def fees_hold_until(self) -> dt.datetime | None:
        """When an exit fee is about to be more than was counted, which calls for a new version."""
        marks = []
        for r in self.left:
            if r.exit_fee and r.exit_fee < self.fee(r, self.begins(r) + HORIZON):
                free = self.free_until(r)
                marks.append(free - PURCHASE_HORIZON if free else self.now)
        return min(marks, default=None)

    @property
    def patience_ends(self) -> dt.datetime | None:
        """When the wait for an approval, for its purchases or for `resume` has lasted too long."""
        failed = self.phase == Status.FAILED and self.wanted != self.begun
        if not ((self.waits or failed) and self.waiting_since) or self.once_behind:
            return None
        limits = [self.waiting_since + dt.timedelta(seconds=self.asked.approval_seconds)]
        for each in self.own:
            free = self.free_until(each) if each.state in BOUGHT else None
            if free and free >= self.bought(each) + PURCHASE_HORIZON:
                limits.append(free - CANCEL_MARGIN)
        return min(limits)

    @property
    def deadline(self) -> dt.datetime | None:
        """That, or sooner if something starts that is yet to be bought or cancelled."""
        if not (latest := self.patience_ends):
            return None
        pending = [r for r in self.own if r.state not in BOUGHT]
        pending += (r for r in self.usable if r.part == Part.LEFT)
        return min([latest, *filter(None, map(self.starts, pending))])

    @property
    def ends(self) -> dt.datetime:
        """The midnight after the last day, at home, or a later arrival there."""
        request = self.asked.request
        last = max([clock.at(request.end, clock.DAY), *(r.item.ends for r in self.reservations)])
        return last.replace(tzinfo=ZoneInfo(self.zones[request.origin]))
