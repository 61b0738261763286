"""The invented hotels that the stand-in sells, and how LiteAPI would write their rates."""

import datetime as dt
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache

from wayhold.inventory import gazetteer

BOARDS = {"RO": "Room Only", "BI": "Breakfast Included"}
_towns_named = cache(gazetteer.towns_named)


@dataclass(frozen=True)
class Room:
    name: str = "Queen Room"
    nightly: str = "100.00"
    weekend: str | None = None
    """For Friday and Saturday nights."""
    board: str = "RO"
    tiers: tuple[tuple[int, int], ...] | None = ((48, 100),)
    """Hours before the check-in date begins in GMT, and percent from then on. None: no refund."""
    at_hotel: str = "0"
    """A fee for each night that LiteAPI doesn't collect."""
    at_hotel_in: str | None = None
    payment: str = "NUITEE_PAY"


@dataclass
class Hotel:
    id: str
    name: str
    latitude: float
    longitude: float
    rooms: list[Room] = field(default_factory=lambda: [Room()])
    rating: float = 8.6


def hotels_in(town, state=None, country="US", count=3):
    """Each has a flexible room, a cheaper one with no refund, and one with tiers and a fee."""
    place = _towns_named(town, country, state)[0]
    label = f"{town} {state or country}"
    return [
        Hotel(
            id=f"{label}-{number}".replace(" ", "-").lower(),
            name=f"Stand-in Hotel {number} of {label}",
            latitude=place.latitude,
            longitude=place.longitude,
            rooms=[
                Room(nightly=f"{100 + number}.10"),
                Room(nightly=f"{80 + number}.10", tiers=None),
                Room(
                    "King Room",
                    f"{140 + number}.35",
                    board="BI",
                    tiers=((168, 25), (24, 60)),
                    at_hotel="12.50",
                ),
            ],
        )
        for number in range(count)
    ]


@dataclass(frozen=True)
class Sale:
    """One kind of room, for some nights and guests."""

    hotel: Hotel
    room: Room
    checkin: dt.date
    checkout: dt.date
    adults: tuple[int, ...]
    currency: str

    @property
    def nights(self):
        return [self.checkin + dt.timedelta(n) for n in range((self.checkout - self.checkin).days)]

    @property
    def each(self):
        weekend = self.room.weekend or self.room.nightly
        prices = (weekend if n.weekday() in (4, 5) else self.room.nightly for n in self.nights)
        return sum(map(Decimal, prices))

    @property
    def price(self):
        return self.each * len(self.adults)

    def charges(self, price):
        midnight = dt.datetime.combine(self.checkin, dt.time(), dt.UTC)
        return [
            (midnight - dt.timedelta(hours=hours), round(price * percent / 100, 2))
            for hours, percent in self.room.tiers or ()
        ]

    def fee_at(self, moment):
        if self.room.tiers is None:
            return self.price
        passed = [charge for charge in self.charges(self.price) if charge[0] <= moment]
        return max(passed)[1] if passed else Decimal(0)

    def policies(self, price):
        tiers = [
            {
                "cancelTime": f"{moment:%Y-%m-%d %H:%M:%S}",
                "amount": float(amount),
                "currency": self.currency,
                "type": "amount",
                "timezone": "GMT",
            }
            for moment, amount in self.charges(price)
        ]
        tag = "NRFN" if self.room.tiers is None else "RFN"
        return {"cancelPolicyInfos": tiers, "hotelRemarks": [], "refundableTag": tag}

    def rates(self, suffix=""):
        taxes = [
            {"included": True, "amount": float(round(self.each / 10, 2))},
            {"included": False, "amount": float(Decimal(self.room.at_hotel) * len(self.nights))},
        ]
        currencies = (self.currency, self.room.at_hotel_in or self.currency)
        return [
            {
                "occupancyNumber": number,
                "name": self.room.name + suffix,
                "adultCount": adults,
                "boardType": self.room.board,
                "boardName": BOARDS[self.room.board],
                "retailRate": {
                    "total": [{"amount": float(self.each), "currency": self.currency}],
                    "taxesAndFees": [
                        tax | {"currency": currency}
                        for tax, currency in zip(taxes, currencies, strict=True)
                    ],
                },
                "cancellationPolicies": self.policies(self.each),
                "paymentTypes": [self.room.payment],
            }
            for number, adults in enumerate(self.adults, 1)
        ]

    def summary(self):
        return {
            "checkin": self.checkin.isoformat(),
            "checkout": self.checkout.isoformat(),
            "currency": self.currency,
        }


@dataclass
class Purchase:
    number: int
    sale: Sale
    request: dict
    created: dt.datetime
    status: str = "CONFIRMED"
    cancelled: dt.datetime | None = None
    fee: Decimal = Decimal(0)
    refunded: Decimal = Decimal(0)

    @property
    def id(self):
        return f"bk-{self.number}"

    @property
    def key(self):
        return self.request.get("clientReference", "")

    def summary(self):
        return self.sale.summary() | {"bookingId": self.id, "status": self.status}

    def receipt(self):
        return self.summary() | {
            "clientReference": self.key,
            "price": float(self.sale.price),
            "holder": self.request["holder"],
            "createdAt": _stamp(self.created),
            "cancellationPolicies": self.sale.policies(self.sale.price),
        }

    def record(self):
        record = self.receipt() | {"amountRefunded": float(self.refunded)}
        record["customTags"] = self.request.get("customTags", {})
        if self.cancelled:
            record["cancelledAt"] = _stamp(self.cancelled)
        if self.refunded:
            record["refundType"] = "partial" if self.fee else "full"
        return record

    def row(self):
        return self.summary() | {
            "id": self.number,
            "client_reference": self.key,
            "created_at": _stamp(self.created),
            "updated_at": _stamp(self.cancelled or self.created),
        }


def _stamp(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"
