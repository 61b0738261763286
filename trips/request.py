"""What the travellers ask for."""

import datetime as dt
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from wayhold.trips.money import Money
from wayhold.trips.offers import HouseRule, Kind, Mode, Rating
from wayhold.trips.places import fold
from wayhold.trips.value import Value

MAX_TEXT = 10_000
MAX_NIGHTS = 30
MAX_CITIES = 10
MAX_TRAVELLERS = 50
MAX_LISTED = 20
MAX_PREFERENCES = 6

Name = Annotated[str, StringConstraints(min_length=1, max_length=300, pattern=r"^[^\x00]*$")]
Nights = Annotated[int, Field(ge=1, le=MAX_NIGHTS)]


class Objective(StrEnum):
    BEST = "best"
    CHEAPEST = "cheapest"


class RoomWish(StrEnum):
    ENTIRE = "entire"
    PRIVATE = "private"
    SHARED = "shared"
    NOT_SHARED = "not shared"


class Region(Value):
    """So many cities of the planner's choice in a region."""

    region: Name
    cities: int = Field(default=1, ge=1, le=MAX_CITIES)


class Cuisine(Value):
    """In JSON, a bare name stands for once."""

    name: Name
    times: int = Field(default=1, ge=1, le=3 * (MAX_NIGHTS + 1))

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given


class Rated(Value):
    """So many meals or sights with at least this rating."""

    kind: Literal[Kind.MEAL, Kind.ATTRACTION] = Kind.MEAL
    rating: Rating
    times: int = Field(ge=1, le=3 * (MAX_NIGHTS + 1))


class Window(Value):
    """Local times between which legs depart or arrive, on the date of their departure."""

    legs: Literal["every", "outbound", "return"] = "every"
    event: Literal["departs", "arrives"]
    earliest: dt.time | None = None
    latest: dt.time | None = None

    @model_validator(mode="after")
    def _is_a_window(self) -> Self:
        if self.earliest is None and self.latest is None:
            raise ValueError("a window needs an earliest or a latest time")
        if any(time and time.tzinfo for time in (self.earliest, self.latest)):
            raise ValueError("a window's times are local: leave out the time zone")
        if self.earliest and self.latest and self.earliest > self.latest:
            raise ValueError("a window's earliest time is after its latest")
        return self


def _stays_and_meals(given: Any) -> Any:
    return given if isinstance(given, dict) else {Kind.STAY: given, Kind.MEAL: given}


class Wishes(Value):
    """Everything optional. `wayhold.trips.rules.wishes` has the exact meaning of each."""

    budget: Money | None = None
    caps: dict[Kind, Money] = {}
    nightly_cap: Money | None = None
    """For one room."""
    house_rules: tuple[HouseRule, ...] = Field(default=(), max_length=MAX_LISTED)
    """What every stay must allow."""
    room_type: RoomWish | None = None
    cuisines: tuple[Cuisine, ...] = Field(default=(), max_length=MAX_LISTED)
    avoid_cuisines: tuple[Name, ...] = Field(default=(), max_length=MAX_LISTED)
    banned_modes: tuple[Mode, ...] = Field(default=(), max_length=MAX_LISTED)
    required_modes: tuple[Mode, ...] = Field(default=(), max_length=MAX_LISTED)
    """The way out and the way home each use one of these."""
    include: tuple[Name, ...] = Field(default=(), max_length=MAX_LISTED)
    """Cities, stays, restaurants or attractions, by name."""
    avoid: tuple[Name, ...] = Field(default=(), max_length=MAX_LISTED)
    city_order: tuple[Name, ...] = Field(default=(), max_length=MAX_CITIES)
    city_nights: dict[Name, Nights] = Field(default={}, max_length=MAX_CITIES)
    windows: tuple[Window, ...] = Field(default=(), max_length=MAX_LISTED)
    longest_drive_minutes: int | None = Field(default=None, ge=1, le=10**6)
    min_rating: Annotated[dict[Kind, Rating], BeforeValidator(_stays_and_meals)] = {}
    """In JSON, a bare number stands for stays and meals."""
    rated: tuple[Rated, ...] = Field(default=(), max_length=MAX_LISTED)

    def amounts(self) -> list[Money]:
        return [money for money in (self.budget, self.nightly_cap, *self.caps.values()) if money]

    def count(self) -> int:
        """How many separate wishes these are."""
        single = (self.budget, self.nightly_cap, self.room_type, self.longest_drive_minutes)
        listed = (
            *(self.caps, self.house_rules, self.cuisines, self.avoid_cuisines, self.banned_modes),
            *(
                self.include,
                self.avoid,
                self.city_nights,
                self.windows,
                self.min_rating,
                self.rated,
            ),
        )
        return sum(map(bool, (*single, self.required_modes, self.city_order))) + sum(
            map(len, listed)
        )


class Request(Wishes):
    """A round trip. Its own wishes are hard; those under `if_possible` yield to them."""

    origin: Name
    destination: Annotated[tuple[Name, ...], Field(min_length=1, max_length=MAX_CITIES)] | Region
    """In JSON, a bare name stands for one city."""
    start: dt.date = Field(ge=dt.date(1970, 1, 1))
    end: dt.date = Field(le=dt.date(2200, 1, 1))
    travellers: int = Field(default=1, ge=1, le=MAX_TRAVELLERS)
    currency: str | None = None
    """The one currency of the trip. It follows from the amounts or the inventory if left out."""
    full_days: bool | None = None
    """True demands full days and False waives them. None leaves it to the inventory."""
    if_possible: Wishes = Field(default_factory=Wishes)

    @field_validator("destination", mode="before")
    @classmethod
    def _one_city(cls, given: Any) -> Any:
        return (given,) if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_a_trip(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"the return, {self.end}, is before the departure, {self.start}")
        if not 1 <= self.nights <= MAX_NIGHTS:
            raise ValueError(f"a trip has 1 to {MAX_NIGHTS} nights, and this has {self.nights}")
        if self.city_count > self.nights:
            raise ValueError(f"{self.city_count} cities need at least {self.city_count} nights")
        if not isinstance(self.destination, Region):
            names = [fold(city) for city in (self.origin, *self.destination)]
            if len(set(names)) < len(names):
                raise ValueError("the origin and the destinations must all be different cities")
        amounts = (*self.amounts(), *self.if_possible.amounts())
        currencies = {money.currency for money in amounts} | {self.currency or ""} - {""}
        if len(currencies) > 1:
            raise ValueError(f"a trip has one currency, not {' and '.join(sorted(currencies))}")
        if self.if_possible.count() > MAX_PREFERENCES:
            raise ValueError(f"a request has at most {MAX_PREFERENCES} preferences")
        return self

    @property
    def nights(self) -> int:
        return (self.end - self.start).days

    @property
    def dates(self) -> list[dt.date]:
        return [self.start + dt.timedelta(days) for days in range(self.nights + 1)]

    @property
    def city_count(self) -> int:
        where = self.destination
        return where.cities if isinstance(where, Region) else len(where)

    @property
    def trip_currency(self) -> str:
        if self.currency is None:
            raise ValueError("the request has not been resolved against an inventory")
        return self.currency

    def day_of(self, date: dt.date) -> int:
        """Days count from 1."""
        return (date - self.start).days + 1
