"""An item with money and capacity set aside for it."""

from enum import StrEnum
from uuid import UUID

from wayhold.trips.itinerary import Item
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


class Reservation(Value):
    id: UUID
    item: Item
    state: State = State.RESERVED


class Reserved(Value):
    """A day's items, all of them."""

    reservations: tuple[Reservation, ...]
