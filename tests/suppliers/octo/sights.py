"""What the stand-in sells, and how OCTO writes it. Every sight is invented."""

import datetime as dt
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

NO_CONTACT = {"locales": []} | dict.fromkeys(
    (
        *("fullName", "firstName", "lastName", "emailAddress"),
        *("phoneNumber", "postalCode", "country", "notes"),
    )
)
REGISTRIES = ("googlePlace", "applePlace", "tripadvisorLocation", "yelpPlace", "facebookPlace")
REGISTRIES += ("foursquarePlace", "baiduPlace", "amapPlace")


def utc(moment):
    return moment and moment.astimezone(dt.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass
class Sight:
    """One product, sold every day. Change a field at any time, and the stand-in follows."""

    id: str
    name: str
    city: str | None
    timezone: str
    starts: tuple[str, ...] = ()
    """Of a tour. With none, it is open during `hours`."""
    hours: tuple[tuple[str, str], ...] = (("09:00", "17:00"),)
    minutes: int = 60
    retail: int = 2500
    net: int | None = 2000
    currency: str = "USD"
    precision: int = 2
    per: str = "UNIT"
    capacity: int | None = None
    cutoff: tuple[int, str] = (24, "hour")
    cancellable: bool = True
    refund: str = "FULL"
    sales_end: dt.datetime | None = None
    """None: when it starts or closes."""
    options: tuple[str, ...] = ("standard",)
    contact: tuple[str, ...] = ("firstName", "lastName", "emailAddress")
    ticket_contact: tuple[str, ...] = ()
    party: tuple[int | None, int | None] = (None, None)
    most_at_once: int | None = None
    adult: dict = field(default_factory=dict)
    """Restrictions on the adult ticket."""

    def pricing(self, tickets=1):
        times = tickets if self.per == "UNIT" else 1
        return {
            "original": self.retail * times,
            "retail": self.retail * times,
            "net": self.net and self.net * times,
            "currency": self.currency,
            "currencyPrecision": self.precision,
            "includedTaxes": [],
        }

    def product(self):
        return {
            "id": self.id,
            "internalName": f"internal {self.id}",
            "title": self.name,
            "reference": None,
            "locale": "en",
            "timeZone": self.timezone,
            "allowFreesale": False,
            "instantConfirmation": True,
            "instantDelivery": True,
            "availabilityRequired": True,
            "availabilityType": "START_TIME" if self.starts else "OPENING_HOURS",
            "deliveryFormats": ["QRCODE"],
            "deliveryMethods": ["VOUCHER"],
            "redemptionMethod": "MANIFEST",
            "options": [self.option(id) for id in self.options],
            "defaultCurrency": self.currency,
            "availableCurrencies": [self.currency],
            "pricingPer": self.per,
            "durationMinutesFrom": self.minutes,
            "durationMinutesTo": None,
            "locations": [_location("END", "Elsewhere"), _location("START", self.city)],
        }

    def option(self, id):
        amount, unit = self.cutoff
        return {
            "id": id,
            "default": id == self.options[0],
            "internalName": id,
            "reference": None,
            "availabilityLocalStartTimes": list(self.starts or ["00:00"]),
            "cancellationCutoff": f"{amount} {unit}s",
            "cancellationCutoffAmount": amount,
            "cancellationCutoffUnit": unit,
            "requiredContactFields": list(self.contact),
            "restrictions": dict(zip(("minUnits", "maxUnits"), self.party, strict=True)),
            "units": [self._unit("child", {}), self._unit("adult", self.adult)],
        }

    def periods(self, date):
        """When each of the day's availabilities starts."""
        times = map(dt.time.fromisoformat, self.starts or ["00:00"])
        return [dt.datetime.combine(date, time, ZoneInfo(self.timezone)) for time in times]

    def counts_back_from(self, start):
        if self.starts:
            return start
        return start + dt.timedelta(hours=int(self.hours[-1][1][:2]) if self.hours else 24)

    def free_until(self, start):
        amount, unit = self.cutoff
        return self.counts_back_from(start) - dt.timedelta(**{f"{unit}s": amount})

    def availability(self, start, taken, tickets):
        left = None if self.capacity is None else self.capacity - taken
        length = dt.timedelta(minutes=self.minutes) if self.starts else dt.timedelta(1)
        hours = () if self.starts else self.hours
        each = [
            self.pricing() | {"unitId": "child", "retail": 1, "net": 1},
            self.pricing() | {"unitId": "adult"},
        ]
        return {
            "id": start.isoformat(),
            "localDateTimeStart": start.isoformat(),
            "localDateTimeEnd": (start + length).isoformat(),
            "utcCutoffAt": utc(self.sales_end or self.counts_back_from(start)),
            "allDay": not self.starts,
            "available": left != 0,
            "status": {None: "FREESALE", 0: "SOLD_OUT"}.get(left, "AVAILABLE"),
            "vacancies": left,
            "capacity": self.capacity,
            "maxUnits": self.most_at_once,
            "openingHours": [{"from": opens, "to": closes} for opens, closes in hours],
            "pricing": self.pricing(tickets),
            **({"unitPricing": each} if self.per == "UNIT" else {}),
        }

    def _unit(self, id, restrictions):
        return {
            "id": id,
            "internalName": id,
            "reference": None,
            "type": id.upper(),
            "requiredContactFields": list(self.ticket_contact),
            "restrictions": {
                "minAge": 18 if id == "adult" else 3,
                "maxAge": 120 if id == "adult" else 17,
                "idRequired": False,
                "minQuantity": None,
                "maxQuantity": None,
                "paxCount": 1,
                "accompaniedBy": [],
            }
            | restrictions,
        }


def sights_of(city, timezone, currency="USD"):
    """A museum that is open all day, and a walk that leaves twice."""
    place = {"city": city, "timezone": timezone, "currency": currency}
    walk = {"starts": ("10:15", "15:00"), "minutes": 90, "retail": 4000, "net": 3300}
    return [
        Sight(f"{city}-museum", f"Stand-in Museum of {city}", **place),
        Sight(f"{city}-walk", f"Stand-in Walk of {city}", **place, **walk, capacity=12),
    ]


def _location(role, town):
    address = dict.fromkeys(
        ("streetAddress", "addressRegion", "postalCode", "addressCountry", "postOfficeBoxNumber")
    )
    return {
        **dict.fromkeys(("title", "shortDescription", "minutesTo", "minutesAt")),
        "types": [role],
        "place": {
            "latitude": 0,
            "longitude": 0,
            "postalAddress": address | {"addressLocality": town},
            "identifiers": {f"{registry}Id": None for registry in REGISTRIES},
            "sameAs": [],
        },
    }
