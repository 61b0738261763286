"""What a supplier promises, what it is asked, and what it says of one reservation."""

from enum import StrEnum
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import AwareDatetime, StringConstraints, model_validator

from wayhold.trips.money import Money
from wayhold.trips.offers import Cancellation
from wayhold.trips.value import Value

Reference = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Detail = Literal["names", "email", "phone"]


class Promises(Value):
    holds: bool
    """A hold keeps the units and the price until it expires. Otherwise it is only a quote."""
    deduplicates: bool
    """However often and however late `confirm` arrives with one key, it buys at most once."""
    needs: tuple[Detail, ...] = ()
    """What a purchase must say about the travellers."""


class Call(StrEnum):
    HOLD = "hold"
    EXTEND = "extend"
    CONFIRM = "confirm"
    RELEASE = "release"
    CANCEL = "cancel"
    LOOK_UP = "look_up"


class Found(StrEnum):
    """What a supplier's books show under a key."""

    ABSENT = "absent"
    """Nothing, so far. A request may still be on its way."""
    HELD = "held"
    PENDING = "pending"
    """A purchase that the supplier has taken and not yet decided."""
    CONFIRMED = "confirmed"
    CANCELLED = "cancelled"
    """Bought, and then cancelled."""
    CLOSED = "closed"
    """Never bought, and it no longer can be: the hold has expired, was released or was rejected."""
    REFUSED = "refused"
    """This one call was turned down and did nothing. It says nothing about any other call."""


class Booking(Value):
    """A supplier's answer. It is recorded for good, so it has no free text and no personal data."""

    key: UUID
    found: Found
    reference: Reference | None = None
    """The supplier's own name for the hold or purchase. Later calls are given the latest."""
    code: Reference | None = None
    """What travellers quote at the door, where that isn't the reference. It may come later."""
    price: Money | None = None
    """For the whole party and all nights: quoted if held, and charged if bought."""
    cancellation: Cancellation | None = None
    """Of a hold. None where the supplier states no terms."""
    expires: AwareDatetime | None = None
    """When a hold lapses. None where it doesn't, or is only a quote."""
    fee: Money | None = None
    """What the supplier keeps of a cancelled purchase."""
    refunded: Money | None = None
    """What it has paid back so far. The rest is owed."""

    @model_validator(mode="after")
    def _has_its_figures(self) -> Self:
        needed = {
            Found.HELD: ("price",),
            Found.CONFIRMED: ("price",),
            Found.CANCELLED: ("price", "fee", "refunded"),
        }.get(self.found, ())
        if missing := [name for name in needed if getattr(self, name) is None]:
            raise ValueError(f"a {self.found} booking must state its {' and '.join(missing)}")
        if len({money.currency for money in (self.price, self.fee, self.refunded) if money}) > 1:
            raise ValueError("a booking's amounts must be in one currency")
        return self
