"""The rooms of one offer or prebook: which they are, and what they cost in all."""

import datetime as dt
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Self
from urllib.parse import quote, unquote

from wayhold.suppliers.liteapi.replies import Rate, money
from wayhold.suppliers.supplier import Order
from wayhold.trips.money import Money
from wayhold.trips.offers import Room
from wayhold.trips.places import fold

PREPAID = "NUITEE_PAY"


@dataclass(frozen=True)
class Wanted:
    """The nights and guests to be priced."""

    checkin: dt.date
    checkout: dt.date
    travellers: int
    rooms: int
    currency: str

    @classmethod
    def by(cls, order: Order) -> Self:
        item = order.item
        checkout = item.date + dt.timedelta(item.nights)
        return cls(item.date, checkout, order.travellers, item.units, item.price.currency)

    @property
    def adults(self) -> list[int]:
        """In each room, spread evenly."""
        each, over = divmod(self.travellers, self.rooms)
        return [max(1, each + (room < over)) for room in range(self.rooms)]


@dataclass(frozen=True)
class Product:
    """What an offer's id names. LiteAPI's own ids change with the dates and the price."""

    hotel: str
    rooms: str
    """A digest of the rooms' names and boards."""
    refundable: bool

    @classmethod
    def of(cls, hotel: str, rates: Sequence[Rate]) -> Self:
        # A prebook may add the board to a room's name: "King Room - Room only".
        rooms = {
            f"{fold(rate.name).removesuffix(' ' + fold(rate.board_name))}|{rate.board_type}"
            for rate in rates
        }
        digest = hashlib.sha256("\n".join(sorted(rooms)).encode()).hexdigest()[:12]
        tags = {rate.cancellation_policies.refundable_tag for rate in rates}
        return cls(hotel, digest, tags == {"RFN"})

    @classmethod
    def named(cls, id: str) -> Self | None:
        parts = re.fullmatch(r"([^:]+):(\w+):(N?RFN):.*", id)
        return cls(unquote(parts[1]), parts[2], parts[3] == "RFN") if parts else None

    def id_in(self, city: str) -> str:
        """A hotel between two cities is an offer in each."""
        tag = "RFN" if self.refundable else "NRFN"
        return f"{quote(self.hotel, safe='')}:{self.rooms}:{tag}:{fold(city).replace(' ', '-')}"


@dataclass(frozen=True)
class Cost:
    prepaid: Money
    at_hotel: Money
    """Taxes and fees that LiteAPI doesn't collect. The budget has to cover them too."""

    @property
    def total(self) -> Money:
        return self.prepaid + self.at_hotel


def cost(rates: Sequence[Rate], wanted: Wanted, price: Decimal | None = None) -> Cost | None:
    """None where the rates aren't what was asked for, or can't be added up in its currency.

    `price` is a prebook's own total, which outranks the sum of its rooms.
    """
    totals = [rate.retail_rate.total[0] for rate in rates]
    taxes = [tax for rate in rates for tax in rate.retail_rate.taxes_and_fees]
    due = [tax for tax in taxes if tax.amount and not tax.included]
    counts = [rate.adult_count for rate in rates if rate.adult_count is not None]
    if price is None:
        price = sum((total.amount for total in totals), Decimal(0))
    prepaid = money(price, wanted.currency)
    if (
        not prepaid.minor
        or len(rates) != wanted.rooms
        or (counts and sum(counts) < wanted.travellers)
        or {total.currency for total in totals} | {tax.currency for tax in due} != {wanted.currency}
        or any(rate.payment_types and PREPAID not in rate.payment_types for rate in rates)
    ):
        return None
    return Cost(prepaid, money(sum((tax.amount for tax in due), Decimal(0)), wanted.currency))


def description(rates: Sequence[Rate]) -> str:
    names = (
        rate.name if fold(rate.board_name) in fold(rate.name) else f"{rate.name}, {rate.board_name}"
        for rate in rates
    )
    return " and ".join(dict.fromkeys(names))


def privacy(rates: Sequence[Rate]) -> Room:
    shared = re.search(r"\b(dorms?|dormitory|bed in|shared room)\b", fold(description(rates)))
    return Room.SHARED if shared else Room.PRIVATE
