"""What needs an operator, and what the operator may say about it."""

import datetime as dt
from enum import StrEnum
from typing import Annotated, Literal
from uuid import UUID, uuid5

from pydantic import StringConstraints

from wayhold.trips.booking import Reference
from wayhold.trips.money import Money
from wayhold.trips.reservations import (
    BOUGHT,
    DECISIONS,
    Concern,
    Loss,
    Reservation,
    State,
)
from wayhold.trips.trouble import again
from wayhold.trips.value import Value

Reason = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=1000, pattern=r"^[^\x00]+$")
]


class Finding(StrEnum):
    BOUGHT = "bought"
    NOT_BOUGHT = "not-bought"
    CANCELLED = "cancelled"
    ACCEPTED = "accepted"


class Ruling(Value):
    """What an operator has learnt from the supplier, or has decided."""

    finding: Finding
    reason: Reason
    amount: Money | None = None
    """Of a purchase, what was charged. Of a cancellation, what has not come back and won't."""
    reference: Reference | None = None


class Case(Value):
    id: UUID | None
    """What `resolve` takes. It changes with the concern or the amount, so no ruling is stale.

    None where there is nothing to rule on.
    """
    concern: Concern | Literal["stray", "unfinished", "unrepaired", "unreconciled", "overdue"]
    trip: str | None
    supplier: str | None = None
    name: str | None = None
    key: UUID | None = None
    """The key under which the supplier was called."""
    reference: str | None = None
    at_risk: Money | None = None
    since: dt.datetime
    deadline: dt.datetime | None = None
    """When waiting next costs something: a hold lapses, or cancelling gets dearer."""
    note: str | None = None


EXPLANATIONS: dict[str, str] = {
    Concern.IN_DOUBT: "nobody knows whether the purchase happened",
    Concern.UNREACHABLE: "the supplier can't be reached to buy it",
    Concern.NOT_RELEASED: "the supplier has not released the hold",
    Concern.NOT_CANCELLED: "the supplier has not cancelled the purchase",
    Concern.REFUND_OWED: "the refund has not arrived",
    Concern.OVERCHARGED: "the supplier charged more than was approved, or in another currency",
    Concern.UNAPPROVED: "the supplier has a purchase that the ledger never asked for",
    Concern.CANCELLED_BY_SUPPLIER: "the supplier cancelled the purchase",
    Concern.UNEXPECTED_FEE: "cancelling cost a fee that nobody was shown",
    "unfinished": "the ledger had lost some of its purchases: confirm the trip, or cancel it",
    "unrepaired": "the booked trip has lost an item and has no repair: revise, resume or cancel it",
    "unreconciled": "nothing is bought, expired or undone until the reconciler can finish",
    "stray": "the supplier has a purchase that no trip accounts for",
    "overdue": "no worker has moved the trip: see the workers' logs",
}
FINDINGS: dict[str, tuple[Finding, ...]] = {
    Concern.IN_DOUBT: (Finding.BOUGHT, Finding.NOT_BOUGHT, Finding.CANCELLED),
    Concern.UNREACHABLE: (Finding.NOT_BOUGHT,),
    Concern.NOT_RELEASED: (Finding.NOT_BOUGHT,),
    Concern.NOT_CANCELLED: (Finding.CANCELLED,),
    Concern.REFUND_OWED: (Finding.CANCELLED,),
    Concern.OVERCHARGED: (Finding.ACCEPTED, Finding.BOUGHT, Finding.CANCELLED),
    Concern.UNAPPROVED: (Finding.ACCEPTED, Finding.CANCELLED),
    Concern.CANCELLED_BY_SUPPLIER: (Finding.ACCEPTED,),
    "stray": (Finding.ACCEPTED, Finding.CANCELLED),
    Concern.UNEXPECTED_FEE: (Finding.ACCEPTED, Finding.CANCELLED),
}


class BadRuling(ValueError):
    """The ruling doesn't fit the case."""


def case_id(r: Reservation) -> UUID:
    return uuid5(r.id, f"{r.progress.concern} {r.item.price.minor} {r.owed.minor}")


def note(r: Reservation) -> str | None:
    if r.progress.concern == Concern.OVERCHARGED and r.wanted:
        return "An unfinished trip that this takes over its budget is repaired, or else undone."
    if r.progress.concern == Concern.UNAPPROVED and not r.wanted:
        return "The trip no longer has this item, so accepting the purchase has it cancelled."
    if r.progress.trouble and r.progress.trouble.unsent:
        return "Wayhold can't call the supplier just now. The worker's log says why."
    return None


def require_fit(concern: str, ruling: Ruling) -> None:
    if ruling.finding not in FINDINGS[concern]:
        fits = " or ".join(FINDINGS[concern])
        raise BadRuling(f"{EXPLANATIONS[concern]}: resolve that as {fits}, not {ruling.finding}")


def rule(r: Reservation, ruling: Ruling, now: dt.datetime) -> Reservation:
    assert r.progress.concern
    require_fit(r.progress.concern, ruling)
    price, amount = r.item.price, ruling.amount
    if amount and amount.currency != price.currency:
        raise BadRuling(f"the amount must be in {price.currency}")
    if amount and ruling.finding in (Finding.ACCEPTED, Finding.NOT_BOUGHT):
        raise BadRuling(f"an amount means nothing with {ruling.finding}")
    if r.state == State.CONFIRMING and ruling.finding == Finding.NOT_BOUGHT:
        if r.progress.concern == Concern.UNREACHABLE:
            raise BadRuling("a purchase is being sent just now: look at the case again")
        if r.is_resent:
            # Whatever the operator has learnt, a later request may be on its way. So this first
            # ruling only ends the resending, and has the key closed.
            return again(r.moved(declined=True), now)
    if ruling.reference:
        r = r.moved(reference=ruling.reference, purchase=ruling.reference)
    r = r.moved(concern=None)
    if ruling.finding == Finding.ACCEPTED:
        return r
    r = r.moved(trouble=None, unanswered=0, pending=False)
    if ruling.finding == Finding.BOUGHT:
        if r.state == State.CANCELLED:
            raise BadRuling("the purchase has been cancelled: resolve it as cancelled")
        item = r.item.requoted(amount or price, r.item.offer.cancellation)
        return r.moved(State.CONFIRMED, item, checked=now, expires=None)
    if ruling.finding == Finding.NOT_BOUGHT:
        if r.state == State.RELEASING:
            return r.moved(State.RELEASED)
        held = r.progress.promises.holds
        return r.moved(State.HELD if held else State.REJECTED, loss=Loss.DECLINED)
    if amount is None or price < amount:
        raise BadRuling(f"give as the amount what has not come back, from 0 to {price}")
    loss = Loss.CANCELLED if r.wanted else r.progress.loss
    return r.moved(State.CANCELLED, fee=amount, refunded=price - amount, loss=loss)


def at_risk(r: Reservation) -> Money:
    if r.state == State.CANCELLED:
        return (
            r.owed + r.progress.fee
            if r.progress.concern in DECISIONS and r.progress.fee
            else r.owed
        )
    return r.item.price * (r.state in BOUGHT)
