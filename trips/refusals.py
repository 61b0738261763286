"""Why the ledger says no. A refusal is an answer with figures, never an error to retry."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import Field

from wayhold.trips.money import Money
from wayhold.trips.offers import Kind
from wayhold.trips.value import Value


class Fenced(Value):
    """The trip is no longer as the command's sender saw it."""

    reason: Literal["fenced"] = "fenced"
    round: int
    status: str

    def __str__(self) -> str:
        return f"the trip has moved on: it is {self.status}, in round {self.round}"


class HoldingsChanged(Value):
    reason: Literal["holdings_changed"] = "holdings_changed"

    def __str__(self) -> str:
        return "the reservations are not the ones that were checked"


class OverBudget(Value):
    reason: Literal["over_budget"] = "over_budget"
    deficit: Money

    def __str__(self) -> str:
        return f"{self.deficit} over the budget"


class OverCap(Value):
    reason: Literal["over_cap"] = "over_cap"
    kind: Kind
    deficit: Money

    def __str__(self) -> str:
        return f"{self.deficit} over the {self.kind} cap"


class MixedModes(Value):
    reason: Literal["mixed_modes"] = "mixed_modes"

    def __str__(self) -> str:
        return "an own car can't be mixed with other transport"


class SpendingStopped(Value):
    reason: Literal["spending_stopped"] = "spending_stopped"

    def __str__(self) -> str:
        return "an operator has stopped all spending: `wayhold spending start` ends that"


class SupplierOff(Value):
    reason: Literal["supplier_off"] = "supplier_off"
    supplier: str

    def __str__(self) -> str:
        return (
            f"purchases from {self.supplier} are off:"
            f" `wayhold spending allow {self.supplier}` turns them on"
        )


class NotReconciled(Value):
    """The database has been restarted or restored, and may not know of every purchase."""

    reason: Literal["not_reconciled"] = "not_reconciled"
    obstacle: str | None = None
    """What the reconciler has met. None where it hasn't tried yet."""

    def __str__(self) -> str:
        why = f": {self.obstacle}" if self.obstacle else ""
        return f"spending waits until the ledger has been compared with the suppliers' books{why}"


Bar = SpendingStopped | SupplierOff | NotReconciled


class OfferRefused(Value):
    """A refusal that one offer caused, so another offer may cure it."""

    offer: str
    name: str


class SoldOut(OfferRefused):
    reason: Literal["sold_out"] = "sold_out"
    date: dt.date
    wanted: int
    left: int

    def __str__(self) -> str:
        return f"{self.name} is sold out on {self.date} ({self.left} left, {self.wanted} needed)"


class OfferChanged(OfferRefused):
    reason: Literal["offer_changed"] = "offer_changed"
    price: Money | None = None
    """Of one unit, now. None where the offer is withdrawn."""

    def __str__(self) -> str:
        if self.price is None:
            return f"{self.name} is no longer offered"
        return f"{self.name} has changed its terms, and now costs {self.price}"


class VenueTwice(OfferRefused):
    reason: Literal["venue_twice"] = "venue_twice"

    def __str__(self) -> str:
        return f"{self.name} is already on the trip"


class SlotTaken(OfferRefused):
    reason: Literal["slot_taken"] = "slot_taken"

    def __str__(self) -> str:
        return f"the slot for {self.name} is already booked"


class TooFewNights(OfferRefused):
    reason: Literal["too_few_nights"] = "too_few_nights"
    minimum: int

    def __str__(self) -> str:
        return f"{self.name} needs at least {self.minimum} nights"


class WrongCurrency(OfferRefused):
    reason: Literal["wrong_currency"] = "wrong_currency"
    currency: str

    def __str__(self) -> str:
        return f"{self.name} is priced in {self.currency}, and the trip is not"


class Misfit(OfferRefused):
    reason: Literal["misfit"] = "misfit"

    def __str__(self) -> str:
        return f"{self.name} does not fit this day, slot or party"


Refusal = Annotated[
    Fenced
    | HoldingsChanged
    | OverBudget
    | OverCap
    | MixedModes
    | Bar
    | SoldOut
    | OfferChanged
    | VenueTwice
    | SlotTaken
    | TooFewNights
    | WrongCurrency
    | Misfit,
    Field(discriminator="reason"),
]
