"""What cancelling costs, and from when."""

import datetime as dt
from zoneinfo import ZoneInfo

from wayhold.trips import clock
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.offers import Cancellation

LONGEST_NOTICE_HOURS = 24 * 366 * 100
CANCEL_HORIZON = dt.timedelta(minutes=5)
"""A fee that falls due this soon is shown as due, since cancelling takes a moment."""


def begins(item: Item, zone: str) -> dt.datetime:
    """A stay's terms count from check-in time, however late the travellers arrive."""
    local = clock.at(item.date, clock.CHECK_IN) if item.slot == Slot.STAY else item.starts
    return local.replace(tzinfo=ZoneInfo(zone)).astimezone(dt.UTC)


def free_until(item: Item, begins: dt.datetime) -> dt.datetime | None:
    terms = item.offer.cancellation
    if terms is None or terms.free_hours is None:
        return None
    return begins - dt.timedelta(hours=min(terms.free_hours, LONGEST_NOTICE_HOURS))


def fee(item: Item, begins: dt.datetime, at: dt.datetime) -> Money:
    """Rounded up. Where the supplier states no terms, nothing is expected back."""
    free = free_until(item, begins)
    percent = 0 if free and at <= free else (item.offer.cancellation or Cancellation()).fee_percent
    return Money(minor=-(-item.price.minor * percent // 100), currency=item.price.currency)
