"""What Wayhold asks of a supplier. `wayhold.suppliers.contract` tests an adapter against it."""

import datetime as dt
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from typing import Protocol
from uuid import UUID

from pydantic import AwareDatetime

from wayhold.trips.booking import Booking, Promises
from wayhold.trips.itinerary import Item
from wayhold.trips.offers import Offer
from wayhold.trips.places import City
from wayhold.trips.travellers import Party
from wayhold.trips.value import Value

CALL_SECONDS = 60
"""A call that takes longer is given up, and its outcome is unknown."""


class SupplierError(Exception):
    """A call failed. The message is logged, so it has no credentials and no reply's text."""


class NotSent(SupplierError):
    """The call surely had no effect. After any other exception, its outcome is unknown.

    A method that has already sent something must not let a later request's `NotSent` out.
    """


class Query(Value):
    origin: City
    destinations: tuple[City, ...]
    """The cities that the trip may visit."""
    start: dt.date
    end: dt.date
    travellers: int
    currency: str


class Order(Value):
    key: UUID
    """The same in every call about this item, and never used for another. A version 4 UUID."""
    item: Item
    """On the latest terms known, so its price is the one that a purchase was approved at."""
    travellers: int
    starts: AwareDatetime
    """The moment from which cancellation terms count back."""
    reference: str | None = None
    """From the latest answer. None if no answer has come, though a call may have arrived."""
    disrupted: bool = False
    """The flight is cancelled or the place is closed, so cancelling should cost nothing."""


class Supplier(Protocol):
    """An adapter keeps no state that matters: any worker may make any call.

    A business outcome is a `Booking`, never an exception. A call may also answer with what an
    earlier one did: releasing something that was bought says CONFIRMED, and cancels nothing.
    A purchase has one reference in every answer: another is taken for a second purchase.
    """

    @property
    def promises(self) -> Promises: ...

    async def search(self, query: Query) -> Sequence[Offer]:
        """Offers for the party, each with an id from which `hold` can find it again."""

    async def hold(self, order: Order) -> Booking:
        """HELD on today's price and terms, which may differ from the offer's, or REFUSED."""

    async def extend(self, order: Order) -> Booking:
        """HELD for as long as it can be, or quoted afresh. CLOSED or REFUSED if it is gone."""

    async def confirm(self, order: Order, party: Party) -> Booking:
        """CONFIRMED or PENDING; or, only where this call surely bought nothing, REFUSED or CLOSED.

        It sends one purchase at most. It agrees to no higher price or worse terms than the order's.
        CLOSED also says that no other request, however late, can buy under the key.
        """

    async def release(self, key: UUID, reference: str | None) -> Booking:
        """Lets a hold go. Safe to repeat. It never cancels a purchase.

        CLOSED where no request, however late, can now buy under the key. Otherwise ABSENT, as for
        an expired hold that the supplier might still confirm.
        """

    async def cancel(self, order: Order) -> Booking:
        """CANCELLED, or REFUSED if the purchase stands. Safe to repeat: one fee is charged."""

    async def look_up(self, order: Order) -> Booking:
        """What the books show, by key alone where there is no reference. It changes nothing."""

    def bookings(self, since: dt.datetime) -> AsyncIterator[Booking]:
        """Every hold and purchase made or changed since then whose key is a UUID."""

    async def aclose(self) -> None: ...


Factory = Callable[[Mapping[str, str]], Supplier]
"""What an entry point in the group `wayhold.suppliers` names.

It is given the variables `WAYHOLD_SUPPLIER_<NAME>_<OPTION>` by their lower-case option, makes no
call, and raises `ValueError`, naming the option and not its value, where one is missing or wrong.
"""
