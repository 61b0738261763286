"""The parts of OCTO's replies that Wayhold reads. Travellers' details are not among them."""

import datetime as dt
from decimal import ROUND_CEILING, Decimal
from enum import StrEnum
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    OnErrorOmit,
    StringConstraints,
    model_validator,
)
from pydantic.alias_generators import to_camel

from wayhold.suppliers.reading import IfReadable, Utc, on_one_line
from wayhold.trips.booking import Reference
from wayhold.trips.clock import DAY
from wayhold.trips.money import MAX_MINOR, Money, decimals
from wayhold.trips.offers import Cancellation


def _minute(text: Any) -> int:
    """Of `09:30`. `24:00` is the end of the day."""
    if text == "24:00":
        return DAY
    time = dt.time.fromisoformat(str(text))
    return time.hour * 60 + time.minute


Id = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Text = Annotated[str, AfterValidator(lambda text: on_one_line(text)[:200])]
Minute = Annotated[int, BeforeValidator(_minute)]
Count = Annotated[int, Field(ge=0, le=MAX_MINOR)]


class Reply(BaseModel):
    model_config = ConfigDict(
        frozen=True, alias_generator=to_camel, hide_input_in_errors=True, defer_build=True
    )


class Failure(Reply):
    error: str


class Pricing(Reply):
    retail: Count
    net: Count | None = None
    currency: str
    currency_precision: int = Field(ge=0, le=9)
    unit_id: str | None = None

    @property
    def payable(self) -> Money:
        """What the account pays: the wholesale price where it has one. Rounded up."""
        stated = self.retail if self.net is None else self.net
        amount = Decimal(stated).scaleb(-self.currency_precision)
        smallest = Decimal(1).scaleb(-decimals(self.currency))
        return Money.of(amount.quantize(smallest, ROUND_CEILING), self.currency)

    @model_validator(mode="after")
    def _is_money(self) -> Self:
        _ = self.payable
        return self


class UnitRestrictions(Reply):
    min_quantity: int | None = None
    max_quantity: int | None = None
    pax_count: int = 1
    id_required: bool = False
    accompanied_by: tuple[str, ...] = ()


class Unit(Reply):
    """A kind of ticket."""

    id: Id
    type: str
    restrictions: UnitRestrictions
    required_contact_fields: frozenset[str] = frozenset()


class OptionRestrictions(Reply):
    min_units: int | None = None
    max_units: int | None = None


class Described(Reply):
    id: Id
    internal_name: Text
    title: Text | None = None
    duration_minutes_from: Count | None = None
    duration_minutes_to: Count | None = None

    @property
    def name(self) -> str:
        return self.title or self.internal_name


class Option(Described):
    """One way to take a product, such as a tour in one language."""

    cancellation_cutoff_amount: int = Field(ge=0, le=10**7)
    cancellation_cutoff_unit: Literal["minute", "hour", "day"]
    required_contact_fields: frozenset[str]
    restrictions: OptionRestrictions
    units: tuple[OnErrorOmit[Unit], ...]

    @property
    def cancellation(self) -> Cancellation:
        """After the cut-off nothing comes back. Part of an hour counts as a whole one."""
        unit = {"minute": 1, "hour": 60, "day": DAY}[self.cancellation_cutoff_unit]
        return Cancellation(free_hours=-(-self.cancellation_cutoff_amount * unit // 60))


class Address(Reply):
    address_locality: str | None = None


class Place(Reply):
    postal_address: Address


class Location(Reply):
    types: frozenset[str]
    place: Place


class Product(Described):
    availability_type: Literal["START_TIME", "OPENING_HOURS"]
    options: tuple[OnErrorOmit[Option], ...]
    available_currencies: tuple[str, ...] | None = None
    pricing_per: Literal["UNIT", "BOOKING"] = "UNIT"
    locations: IfReadable[tuple[OnErrorOmit[Location], ...]] = None

    @property
    def town(self) -> str | None:
        """Where it starts."""
        first = min(self.locations or (), key=lambda at: "START" not in at.types, default=None)
        return first.place.postal_address.address_locality if first else None

    def option(self, id: str) -> Option | None:
        return next((option for option in self.options if option.id == id), None)


class OpeningHours(Reply):
    opens: Minute = Field(alias="from")
    closes: Minute = Field(alias="to")


class Period(Reply):
    """A departure, or a day of opening."""

    id: Id
    local_date_time_start: dt.datetime
    utc_cutoff_at: Utc | None = None
    """The last moment to confirm."""

    @property
    def starts(self) -> dt.datetime:
        """On the local clock."""
        return self.local_date_time_start.replace(tzinfo=None)


class Availability(Period):
    local_date_time_end: dt.datetime
    all_day: bool
    available: bool
    status: str
    vacancies: int | None = None
    max_units: int | None = None
    opening_hours: tuple[OpeningHours, ...] = ()
    unit_pricing: tuple[Pricing, ...] | None = None
    pricing: Pricing | None = None


class Status(StrEnum):
    ON_HOLD = "ON_HOLD"
    EXPIRED = "EXPIRED"
    PENDING = "PENDING"
    REJECTED = "REJECTED"
    CONFIRMED = "CONFIRMED"
    REDEEMED = "REDEEMED"
    CANCELLED = "CANCELLED"


class Ticket(Reply):
    uuid: str
    unit_id: str


class Refund(Reply):
    refund: str
    utc_cancelled_at: Utc | None = None


class Record(Reply):
    """What OCTO calls a booking: a hold or a purchase, as the supplier's books have it."""

    id: Id
    uuid: UUID
    supplier_reference: IfReadable[Reference] = None
    status: Status
    utc_created_at: Utc
    utc_updated_at: Utc | None = None
    utc_expires_at: Utc | None
    utc_confirmed_at: Utc | None
    product_id: Id
    option_id: Id
    option: IfReadable[Option] = None
    cancellable: bool
    cancellation: IfReadable[Refund] = None
    availability: IfReadable[Period] = None
    unit_items: tuple[Ticket, ...]
    pricing: IfReadable[Pricing] = None
