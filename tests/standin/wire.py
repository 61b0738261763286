"""What the stand-in supplier and its adapter say to each other."""

from enum import StrEnum
from uuid import UUID

from pydantic import TypeAdapter

from wayhold.suppliers.supplier import Order
from wayhold.trips.booking import Booking
from wayhold.trips.offers import Offer
from wayhold.trips.travellers import Party
from wayhold.trips.value import Value

OFFERS = TypeAdapter(list[Offer])
BOOKINGS = TypeAdapter(list[Booking])


class Personality(StrEnum):
    """A careless one doesn't deduplicate: every confirm that arrives buys again."""

    HOLDS = "holds"
    QUOTES = "quotes"
    CARELESS_QUOTES = "careless-quotes"
    CARELESS_HOLDS = "careless-holds"

    @property
    def holds(self):
        return self in (self.HOLDS, self.CARELESS_HOLDS)

    @property
    def deduplicates(self):
        return self in (self.HOLDS, self.QUOTES)


class Message(Value):
    """A call about one key. A release has no order, and only a confirm has a party."""

    key: UUID
    reference: str | None
    order: Order | None = None
    party: Party | None = None
