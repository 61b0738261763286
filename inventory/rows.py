"""Offers as rows of `wayhold.offers`, there and back."""

import base64
import hashlib
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

from wayhold.trips.money import Money
from wayhold.trips.offers import Attraction, Kind, Leg, Restaurant, Stay
from wayhold.trips.places import fold

if TYPE_CHECKING:
    import asyncpg
    from asyncpg.pool import PoolConnectionProxy

Pool: TypeAlias = "asyncpg.Pool[asyncpg.Record]"
Connection: TypeAlias = "PoolConnectionProxy[asyncpg.Record]"
AnyOffer = Leg | Stay | Restaurant | Attraction

TERMS = (
    *("source", "kind", "name", "city", "price", "currency", "serves", "rating", "capacity"),
    *("first_day", "last_day", "weekdays", "free_hours", "fee_percent"),
    *("mode", "to_city", "minutes", "departs", "arrives", "km"),
    *("room", "min_nights", "forbids", "venue", "hours", "cuisines", "allotment"),
)
"""A change in any of these makes a new revision."""
COLUMNS = ("id", *TERMS, "withdrawn", "family", "variant")

_MODELS: dict[str, type[AnyOffer]] = {
    Kind.TRANSPORT: Leg,
    Kind.STAY: Stay,
    Kind.MEAL: Restaurant,
    Kind.ATTRACTION: Attraction,
}
_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


def digest(*identity: object) -> str:
    """Twelve characters: among a million, the odds that two are alike are under 1 in 2,000,000."""
    text = "\0".join(map(str, identity))
    return base64.b32encode(hashlib.sha256(text.encode()).digest()[:10]).decode()[:12].lower()


def venue_of(name: str, city: str) -> str:
    return f"{fold(name)}, {fold(city)}"


def escaped(text: str) -> str:
    """As a field of COPY's text format."""
    return text.translate(_ESCAPES)


def _array(items: Iterable[object]) -> str:
    def element(item: object) -> str:
        if isinstance(item, tuple):
            return _array(item)
        return '"' + str(item).replace("\\", "\\\\").replace('"', '\\"') + '"'

    return "{" + ",".join(map(element, items)) + "}"


def _field(value: object) -> str:
    if value is None:
        return "\\N"
    text = _array(value) if isinstance(value, tuple) else str(value)
    return text if text.isalnum() else escaped(text)


def to_line(
    offer: AnyOffer,
    *,
    withdrawn: bool = False,
    family: str | None = None,
    variant: str | None = None,
) -> str:
    """The offer's COLUMNS, as a line of COPY's text format."""
    fields = vars(offer) | (vars(offer.cancellation) if offer.cancellation else {})
    fields |= {
        "price": offer.price.minor,
        "currency": offer.price.currency,
        "to_city": fields.get("to"),
        "minutes": offer.minutes if isinstance(offer, Leg) else None,
        "rating": offer.rating or None,
        "withdrawn": withdrawn,
        "family": family,
        "variant": variant,
    }
    return "\t".join([_field(fields.get(column)) for column in COLUMNS]) + "\n"


@lru_cache(maxsize=4096)
def _money(minor: int, currency: str) -> Money:
    return Money(minor=minor, currency=currency)


def from_record(record: "asyncpg.Record") -> AnyOffer:
    """The offer in a record of its id, revision and TERMS."""
    fields: dict[str, Any] = {name: value for name, value in record.items() if value is not None}
    fields["price"] = _money(fields["price"], fields.pop("currency"))
    if "to_city" in fields:
        fields["to"] = fields.pop("to_city")
    if "fee_percent" in fields:
        fields["cancellation"] = {
            "free_hours": fields.pop("free_hours", None),
            "fee_percent": fields.pop("fee_percent"),
        }
    return _MODELS[fields.pop("kind")].model_validate(fields)
