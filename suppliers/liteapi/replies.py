"""The parts of LiteAPI's replies that Wayhold reads. Names and contact details are never parsed."""

import datetime as dt
import json
from decimal import ROUND_CEILING, Decimal
from typing import Annotated, Any, Generic, TypeVar

import httpx
from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    OnErrorOmit,
    StringConstraints,
    model_validator,
)
from pydantic.alias_generators import to_camel

from wayhold.suppliers.reading import IfReadable, Utc, on_one_line
from wayhold.suppliers.supplier import SupplierError
from wayhold.trips.booking import Reference
from wayhold.trips.money import Money, decimals

T = TypeVar("T")


def _known_currency(code: str) -> str:
    decimals(code)
    return code


def _known_time(moment: dt.datetime) -> dt.datetime:
    if moment.year < 2000:
        raise ValueError("LiteAPI writes the year 1 where it has no time")
    return moment


Id = Annotated[str, StringConstraints(pattern=r"^[!-~]{1,150}$")]
Text = Annotated[str, StringConstraints(max_length=500), AfterValidator(on_one_line)]
Amount = Annotated[Decimal, Field(ge=0, le=10**10)]
Currency = Annotated[str, AfterValidator(_known_currency)]
Moment = Annotated[Utc, AfterValidator(_known_time)]


def money(amount: Decimal, currency: str, rounding: str = ROUND_CEILING) -> Money:
    """LiteAPI prints binary floats, so 58.990000000000005 is 58.99 and not a cent more."""
    minor = round(amount, 8).scaleb(decimals(currency)).to_integral_value(rounding)
    return Money(minor=int(minor), currency=currency)


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=to_camel, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """The spec's examples have null wherever its schemas would leave a field out."""
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if value is not None}
        return given


class Data(Reply, Generic[T]):
    data: T


class Fault(Reply):
    code: int | None = None
    description: IfReadable[str] = None


class Failure(Reply):
    error: Fault


class Charge(Reply):
    amount: Amount
    currency: Currency


class Tax(Reply):
    included: bool = False
    amount: Amount
    currency: str = ""


class Retail(Reply):
    total: tuple[Charge]
    taxes_and_fees: tuple[Tax, ...] = ()


class Tier(Reply):
    """Cancelling after this time costs this much."""

    cancel_time: Moment
    amount: Amount
    currency: str = ""
    type: str = "amount"
    timezone: str = ""


class Policies(Reply):
    cancel_policy_infos: IfReadable[tuple[Tier, ...]] = None
    refundable_tag: str = ""


class Rate(Reply):
    """One room for all the nights."""

    name: Text
    adult_count: int | None = None
    board_type: Text = ""
    board_name: Text = ""
    retail_rate: Retail
    cancellation_policies: Policies = Policies()
    payment_types: tuple[str, ...] = ()


class RoomType(Reply):
    rates: tuple[Rate, ...] = Field(min_length=1)


class RoomOffer(RoomType):
    offer_id: str
    loyalty_membership_id_required: bool = False


class HotelRates(Reply):
    hotel_id: Id
    room_types: list[OnErrorOmit[RoomOffer]]


class Hotel(Reply):
    id: Id
    name: Text
    rating: IfReadable[Annotated[Decimal, Field(ge=0, le=10)]] = None


class Page(Reply):
    data: list[OnErrorOmit[HotelRates]]
    hotels: list[OnErrorOmit[Hotel]] = []


class Prebook(Reply):
    prebook_id: Id
    hotel_id: Id
    checkin: dt.date
    checkout: dt.date
    price: Amount
    currency: Currency
    room_types: tuple[RoomType, ...]
    board_changed: bool = False


class Tags(Reply):
    at_hotel: Amount = Field(default=Decimal(0), alias="DUE_AT_HOTEL")


class Record(Reply):
    """A purchase."""

    booking_id: Id
    client_reference: str = ""
    hotel_confirmation_code: IfReadable[Reference] = None
    status: str
    price: Amount
    currency: Currency
    custom_tags: Tags = Tags()
    cancellation_policies: IfReadable[Policies] = None
    cancelled_at: IfReadable[Moment] = None
    refunded_at: IfReadable[Moment] = None
    amount_refunded: Amount = Decimal(0)
    refund_type: str = ""


class Row(Reply):
    """A purchase in either of the two lists, which spell their fields differently."""

    booking_id: IfReadable[Id] = Field(
        default=None, validation_alias=AliasChoices("bookingId", "booking_Id")
    )
    client_reference: IfReadable[str] = Field(
        default=None, validation_alias=AliasChoices("clientReference", "client_reference")
    )
    created_at: IfReadable[Moment] = Field(default=None, alias="created_at")
    updated_at: IfReadable[Moment] = Field(default=None, alias="updated_at")
    cancelled_at: IfReadable[Moment] = Field(default=None, alias="cancelled_at")
    refunded_at: IfReadable[Moment] = Field(default=None, alias="refunded_at")


class Rows(Reply):
    count: int = 0
    data: tuple[Row, ...]


class Cancelled(Reply):
    status: str
    currency: str
    fee: IfReadable[Amount] = Field(default=None, alias="cancellation_fee")


R = TypeVar("R", bound=Reply)


def _parse(model: type[R], reply: httpx.Response) -> R | None:
    try:
        return model.model_validate(json.loads(reply.content, parse_float=Decimal))
    except (ValueError, RecursionError):
        return None


def fault(reply: httpx.Response) -> Fault:
    failure = _parse(Failure, reply)
    return failure.error if failure else Fault()


def read(model: type[R], reply: httpx.Response, what: str) -> R:
    """`what` names the request in the error, which quotes nothing of the reply but numbers."""
    if reply.status_code == httpx.codes.OK and (parsed := _parse(model, reply)):
        return parsed
    if code := fault(reply).code:
        raise SupplierError(f"LiteAPI answered {what} with error {code}")
    raise SupplierError(f"LiteAPI's answer to {what} can't be read (HTTP {reply.status_code})")
