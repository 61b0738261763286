"""An option's departures and opening days, as offers for one party."""

import datetime as dt
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from urllib.parse import quote, unquote

from wayhold.inventory.rows import venue_of
from wayhold.suppliers.octo.contacts import CAN_GIVE
from wayhold.suppliers.octo.replies import Availability, Option, Product, Unit
from wayhold.trips import clock
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.offers import Attraction, Opening

ON_SALE = ("AVAILABLE", "LIMITED", "FREESALE")
FOR_ADULTS = ("ADULT", "TRAVELLER")


class Named(NamedTuple):
    """What an offer's id says. `when` is a date, with a time if the start is fixed."""

    product: str
    option: str
    when: str

    @classmethod
    def by(cls, id: str) -> Self | None:
        parts = [unquote(part) for part in id.split("/")]
        return cls(*parts) if len(parts) == len(cls._fields) and all(parts) else None

    @property
    def id(self) -> str:
        return "/".join(quote(part, safe=":") for part in self)


@dataclass(frozen=True)
class Choice:
    """An option that the party can buy, with one adult ticket for each traveller."""

    product: Product
    option: Option
    unit: Unit
    travellers: int
    currency: str

    @classmethod
    def of(cls, product: Product, option: Option, travellers: int, currency: str) -> Self | None:
        # A ticket that needs proof, such as a resident's, is the last resort.
        unit = min(
            (unit for unit in option.units if _admits(unit, travellers)),
            key=lambda unit: unit.restrictions.id_required,
            default=None,
        )
        if (
            unit is None
            or not _between(
                option.restrictions.min_units, travellers, option.restrictions.max_units
            )
            or not option.required_contact_fields <= CAN_GIVE
            or currency not in (product.available_currencies or (currency,))
        ):
            return None
        return cls(product, option, unit, travellers, currency)

    def enquiry(self, first: dt.date, last: dt.date) -> dict[str, Any]:
        return self._subject | {
            "localDateStart": first.isoformat(),
            "localDateEnd": last.isoformat(),
            "units": [{"id": self.unit.id, "quantity": self.travellers}],
        }

    def reservation(self, period: Availability) -> dict[str, Any]:
        tickets = [{"unitId": self.unit.id}] * self.travellers
        return self._subject | {"availabilityId": period.id, "unitItems": tickets}

    def offer(self, period: Availability, city: str) -> Attraction | None:
        """None where the party can't have it."""
        total = self._total(period)
        if total is None or not self._has_room(period):
            return None
        date = period.starts.date()
        fixed = self.product.availability_type == "START_TIME" and not period.all_day
        start = clock.minute_of(date, period.starts)
        end = clock.minute_of(date, period.local_date_time_end.replace(tzinfo=None))
        timed = self.option if self.option.duration_minutes_from else self.product
        minutes = max(clock.SHORTEST_VISIT, timed.duration_minutes_from or 0)
        hours: tuple[Opening, ...] | None
        if fixed:
            minutes = max(minutes, end - start, timed.duration_minutes_to or 0)
            hours = (Opening(date.weekday(), start, start + minutes),)
        else:
            hours = _open_hours(period, start, end)
        serves = self.travellers if self.product.pricing_per == "BOOKING" else 1
        when = period.starts.isoformat(timespec="minutes") if fixed else date.isoformat()
        name = self.product.name
        return Attraction(
            id=Named(self.product.id, self.option.id, when).id,
            source="octo",
            name=f"{name} ({self.option.name})" if len(self.product.options) > 1 else name,
            venue=venue_of(name, city),
            city=city,
            price=Money(minor=-(-total.minor * serves // self.travellers), currency=self.currency),
            serves=serves,
            first_day=date,
            last_day=date,
            hours=hours,
            minutes=minutes,
            cancellation=self.option.cancellation,
        )

    def serves(self, period: Availability, item: Item) -> bool:
        """Whether it is the item's offer, and admits the party at exactly the item's time."""
        offer = self.offer(period, item.offer.city)
        if offer is None or offer.id != item.offer.id or not offer.runs_on(item.date):
            return False
        start = clock.minute_of(item.date, item.starts)
        hours = [(0, clock.DAY)] if offer.hours is None else [open[1:] for open in offer.hours]
        return (
            isinstance(item.offer, Attraction)
            and offer.minutes <= item.offer.minutes
            and any(opens <= start <= closes - offer.minutes for opens, closes in hours)
        )

    @property
    def _subject(self) -> dict[str, Any]:
        return {"productId": self.product.id, "optionId": self.option.id, "currency": self.currency}

    def _has_room(self, period: Availability) -> bool:
        return (
            period.available
            and period.status in ON_SALE
            and (period.vacancies is None or self.travellers <= period.vacancies)
            and _between(None, self.travellers, period.max_units)
            and (period.utc_cutoff_at is None or dt.datetime.now(dt.UTC) < period.utc_cutoff_at)
        )

    def _total(self, period: Availability) -> Money | None:
        """The higher of the stated total and the tickets' sum: either may leave something out."""
        totals = [period.pricing.payable] if period.pricing else []
        if self.product.pricing_per == "UNIT":
            each = (price for price in period.unit_pricing or () if price.unit_id == self.unit.id)
            totals += [price.payable * self.travellers for price in each]
        return max((total for total in totals if total.currency == self.currency), default=None)


def _admits(unit: Unit, travellers: int) -> bool:
    limits = unit.restrictions
    return (
        unit.type in FOR_ADULTS
        and limits.pax_count == 1
        and set(limits.accompanied_by) <= {unit.id}
        and _between(limits.min_quantity, travellers, limits.max_quantity)
        and unit.required_contact_fields <= CAN_GIVE
    )


def _between(least: int | None, count: int, most: int | None) -> bool:
    return (least or 0) <= count and (most is None or count <= most)


def _open_hours(period: Availability, start: int, end: int) -> tuple[Opening, ...] | None:
    if period.all_day and not period.opening_hours:
        return None
    first, last = (0, clock.DAY) if period.all_day else (start, min(end, clock.DAY))
    # Closing before opening means closing after midnight.
    stated = [
        (hours.opens, hours.closes if hours.closes > hours.opens else clock.DAY)
        for hours in period.opening_hours
    ]
    clipped = (
        (max(first, opens), min(last, closes)) for opens, closes in stated or [(first, last)]
    )
    weekday = period.starts.weekday()
    return tuple(Opening(weekday, opens, closes) for opens, closes in clipped if opens < closes)
