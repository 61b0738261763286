"""What reading a request needs from an inventory, and what it gives."""

from typing import Literal

from wayhold.trips.offers import Kind
from wayhold.trips.places import City
from wayhold.trips.request import Request
from wayhold.trips.value import Value


class Vocabulary(Value):
    """The names that an inventory knows."""

    cities: tuple[City, ...]
    cuisines: tuple[str, ...] = ()
    currencies: dict[str, tuple[str, ...]] = {}
    """By city, the currencies of its stays."""
    historical: bool = False
    """The inventory describes the past, so past dates are no mistake."""
    sample: bool = False


class Landmark(Value):
    """A stay, restaurant or attraction that a request can name."""

    name: str
    city: str
    kind: Kind


class Understood(Value):
    request: Request
    """Resolved: names are the inventory's own, and the currency is set."""
    unmet: tuple[str, ...] = ()
    """Wishes that can't be applied, in the travellers' words."""


class Unclear(Value):
    """No trip is opened until these are answered."""

    status: Literal["unclear"] = "unclear"
    questions: tuple[str, ...]
