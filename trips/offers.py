"""What can be booked, on the supplier's terms."""

import datetime as dt
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from wayhold.trips.money import Money
from wayhold.trips.value import Value


class Kind(StrEnum):
    TRANSPORT = "transport"
    STAY = "stay"
    MEAL = "meal"
    ATTRACTION = "attraction"


class Mode(StrEnum):
    FLIGHT = "flight"
    TRAIN = "train"
    BUS = "bus"
    CAR = "car"
    """The travellers' own car."""
    TAXI = "taxi"


ROAD_MODES = frozenset({Mode.CAR, Mode.TAXI})


class Room(StrEnum):
    ENTIRE = "entire"
    PRIVATE = "private"
    SHARED = "shared"


class HouseRule(StrEnum):
    """Something that a stay may forbid."""

    SMOKING = "smoking"
    PARTIES = "parties"
    CHILDREN = "children under 10"
    VISITORS = "visitors"
    PETS = "pets"


class Opening(NamedTuple):
    """One open stretch: a weekday (Monday is 0), and minutes after that day's midnight."""

    weekday: int
    opens: int
    closes: int


class Cancellation(Value):
    """Free until `free_hours` before the start (never, if None); after that, the fee is due."""

    free_hours: int | None = Field(default=None, ge=0)
    fee_percent: int = Field(default=100, ge=0, le=100)


Rating = Annotated[Decimal, Field(ge=0, le=5)]
BUILT_IN = "inventory"
"""The supplier that sells the catalogue."""


class Terms(Value):
    """What every offer states. A unit is a seat, a vehicle, a room for a night or a ticket."""

    id: str
    revision: int = 0
    """Changes whenever the supplier changes any of the terms."""
    source: str = "catalogue"
    """The inventory that it came from; `sample` marks invented offers."""
    supplier: str = BUILT_IN
    """Who sells it, by the name that the settings give."""
    name: str
    city: str
    """Where it is; for a leg, where it departs."""
    price: Money
    """Of one unit."""
    serves: int = Field(default=1, ge=1)
    """Travellers to a unit."""
    rating: Rating = Decimal(0)
    """0 means unrated."""
    capacity: int | None = Field(default=None, ge=0)
    """Units on each date, shared between all trips. None is unlimited."""
    allotment: str | None = None
    """Offers that sell the same rooms or seats, say in two seasons, share this. None: its own."""
    first_day: dt.date | None = None
    last_day: dt.date | None = None
    weekdays: tuple[int, ...] | None = None
    """Monday is 0. None is every day."""
    cancellation: Cancellation | None = None
    """None where the supplier states no terms."""

    @property
    def draws_on(self) -> str:
        """What its units are counted against."""
        return self.allotment or self.id

    def units(self, travellers: int) -> int:
        return -(-travellers // self.serves)

    def runs_on(self, date: dt.date) -> bool:
        return (self.first_day or date) <= date <= (self.last_day or date) and (
            self.weekdays is None or date.weekday() in self.weekdays
        )


class Leg(Terms):
    """A way from `city` to another. Times are minutes after the departure date's midnight."""

    kind: Literal[Kind.TRANSPORT] = Kind.TRANSPORT
    mode: Mode
    to: str
    minutes: int = Field(gt=0)
    departs: int | None = Field(default=None, ge=0, le=1440)
    """On the clock of `city`. None: whenever the travellers like."""
    arrives: int | None = None
    """The published arrival on the clock of `to`. None: it follows from the time zones."""
    km: int | None = None


class Stay(Terms):
    kind: Literal[Kind.STAY] = Kind.STAY
    room: Room = Room.PRIVATE
    min_nights: int = Field(default=1, ge=1)
    forbids: tuple[HouseRule, ...] = ()


class Venue(Terms):
    """Somewhere that a trip goes once."""

    venue: str
    """Its identity: offers at the same place share it, however their names are spelt."""
    hours: tuple[Opening, ...] | None = None
    """None where they are not known."""
    minutes: int = Field(default=60, ge=60)
    """What a visit takes. An hour is kept for even the shortest."""


class Restaurant(Venue):
    kind: Literal[Kind.MEAL] = Kind.MEAL
    cuisines: tuple[str, ...] = ()


class Attraction(Venue):
    kind: Literal[Kind.ATTRACTION] = Kind.ATTRACTION


Offer = Annotated[Leg | Stay | Restaurant | Attraction, Field(discriminator="kind")]
