"""An item with money and capacity set aside for it, and how far its supplier has got with it."""

import datetime as dt
from enum import StrEnum
from typing import Any
from uuid import UUID

from pydantic import AwareDatetime

from wayhold.trips.booking import Call, Promises
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.offers import BUILT_IN
from wayhold.trips.value import Value


class State(StrEnum):
    """An "-ing" state is an intent whose outcome at the supplier is not yet known."""

    RESERVED = "reserved"
    HOLDING = "holding"
    HELD = "held"
    CONFIRMING = "confirming"
    CONFIRMED = "confirmed"
    CANCELLING = "cancelling"
    CANCELLED = "cancelled"
    REJECTED = "rejected"
    EXPIRED = "expired"
    RELEASING = "releasing"
    RELEASED = "released"


BOUGHT = frozenset({State.CONFIRMING, State.CONFIRMED, State.CANCELLING})
"""A purchase has been made, or may have been."""
PAID = frozenset({State.CONFIRMED, State.CANCELLING, State.CANCELLED})
UNBOUGHT_ENDS = frozenset({State.REJECTED, State.EXPIRED, State.RELEASED})


class Part(StrEnum):
    """What a reservation is to the trip's latest version."""

    OWN = "own"
    KEPT = "kept"
    """The version that a change would replace has it too."""
    LEFT = "left"
    """A change leaves it out. It stays wanted until that change takes over."""


class Loss(StrEnum):
    """Why a trip no longer has an item that it wanted."""

    REFUSED = "refused"
    """The supplier would not hold it."""
    SILENT = "silent"
    """The supplier never said whether it would."""
    LAPSED = "lapsed"
    DECLINED = "declined"
    """The purchase did not happen."""
    CANCELLED = "cancelled"
    DISRUPTED = "disrupted"


class Concern(StrEnum):
    """Why a reservation needs an operator."""

    IN_DOUBT = "in_doubt"
    UNREACHABLE = "unreachable"
    NOT_RELEASED = "not_released"
    NOT_CANCELLED = "not_cancelled"
    REFUND_OWED = "refund_owed"
    OVERCHARGED = "overcharged"
    UNEXPECTED_FEE = "unexpected_fee"
    UNAPPROVED = "unapproved"
    CANCELLED_BY_SUPPLIER = "cancelled_by_supplier"


DECISIONS = frozenset(
    {Concern.OVERCHARGED, Concern.UNEXPECTED_FEE, Concern.UNAPPROVED, Concern.CANCELLED_BY_SUPPLIER}
)
"""These wait for an operator. The others go away once the supplier answers."""


class Trouble(Value):
    """Calls that have not yet settled what they were meant to."""

    since: AwareDatetime
    tries: int
    call: Call
    """The latest."""
    retry: AwareDatetime
    unsent: bool = False
    """The latest answer was that a call could not be sent."""


class Progress(Value):
    promises: Promises = Promises(holds=False, deduplicates=False)
    """As the supplier made them at the latest call."""
    reference: str | None = None
    """The supplier's latest name for it."""
    purchase: str | None = None
    """The supplier's name for the purchase, once it has given one."""
    code: str | None = None
    checked: AwareDatetime | None = None
    """When the supplier last gave the price."""
    expires: AwareDatetime | None = None
    sent: bool = False
    """An intent to buy has been recorded."""
    unasked: bool = False
    """It was found bought with no such intent. The ledger has been behind, as after a restore."""
    unanswered: int = 0
    """Purchase requests that may yet take effect."""
    pending: bool = False
    """The supplier has the purchase, and is deciding."""
    declined: bool = False
    """The supplier has turned down a purchase request, or an operator has ruled it out."""
    forfeited: bool = False
    """It is unwanted and stands, since the supplier won't cancel it and would refund nothing."""
    disruption: UUID | None = None
    """The one that has called it off. All of its price is then expected back."""
    closed: tuple[dt.date, ...] = ()
    """Nights that disruptions have taken out of a stay which is under way. It stays booked."""
    fee: Money | None = None
    refunded: Money | None = None
    loss: Loss | None = None
    trouble: Trouble | None = None
    concern: Concern | None = None


class Reservation(Value):
    id: UUID
    item: Item
    """At the latest price quoted, or the price charged."""
    state: State = State.RESERVED
    wanted: bool = True
    """False once it is lost, or is to be released or cancelled."""
    step: int = 0
    progress: Progress = Progress()
    seq: int = 0
    """Of the event that made it."""
    travellers: int = 1
    """The party that it was made for."""
    part: Part = Part.OWN
    exit_fee: Money | None = None
    """What a change to a booked trip counts for leaving it out."""

    def moved(
        self, state: State | None = None, item: Item | None = None, **progress: Any
    ) -> "Reservation":
        changes = {"state": state or self.state, "item": item or self.item}
        changed = self.progress.model_copy(update=progress)
        return self.model_copy(update=changes | {"progress": changed})

    @property
    def items(self) -> list[Item]:
        """What the trip has of it: its item, but for closed nights."""
        return self.item.without(self.progress.closed)

    @property
    def outside(self) -> bool:
        return self.item.offer.supplier != BUILT_IN

    @property
    def unheld(self) -> bool:
        """Its supplier has yet to say whether the trip can have it."""
        return self.outside and self.state in (State.RESERVED, State.HOLDING)

    @property
    def is_to_be_cancelled(self) -> bool:
        return self.state in BOUGHT and not (self.wanted or self.progress.forfeited)

    @property
    def is_resent(self) -> bool:
        """While its purchase is in doubt and can't be found."""
        p = self.progress
        return self.wanted and p.promises.deduplicates and not (p.pending or p.declined)

    @property
    def owed(self) -> Money:
        """The part of a refund that has not arrived."""
        price, kept, back = self.item.price, self.progress.fee, self.progress.refunded
        minor = price.minor - kept.minor - back.minor if kept and back else 0
        return Money(minor=max(minor, 0), currency=price.currency)


class Reserved(Value):
    """A day's items, all of them."""

    reservations: tuple[Reservation, ...]
