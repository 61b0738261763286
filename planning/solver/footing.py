"""What a trip already has, when it is planned again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.request import Request


@dataclass(frozen=True)
class Footing:
    spent: Money
    """Gone from the budget already, on nothing that the trip still has."""
    fixed: Sequence[Item] = ()
    """These must stay: they have begun, or are bought and can't be given up."""
    keep: Sequence[Item] = ()
    """These can stay on their own terms, where they still fit the request."""
    former: Sequence[Item] = ()
    """These would have to be reserved again, on the notepad's terms."""
    fees: Mapping[Item, Money] = field(default_factory=dict)
    """What it costs to give up an item of `keep`. It counts against the budget."""
    before: Request | None = None
    """What was asked until the travellers changed it. None in a repair."""
