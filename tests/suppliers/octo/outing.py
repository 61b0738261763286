"""Two placeholder travellers with two days in one town."""

import datetime as dt
import uuid
from zoneinfo import ZoneInfo

from tests.suppliers.octo.sights import Sight
from wayhold.suppliers.supplier import Order, Query
from wayhold.trips import clock
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.places import City
from wayhold.trips.travellers import Party, Traveller

TOWN = City(name="Austin", timezone="America/Chicago")
DATE = dt.date.today() + dt.timedelta(40)
QUERY = Query(
    origin=City(name="Denver", timezone="America/Denver"),
    destinations=(TOWN,),
    start=DATE,
    end=DATE + dt.timedelta(1),
    travellers=2,
    currency="USD",
)
PARTY = Party(
    travellers=tuple(Traveller(first_name=name, last_name="Placeholder") for name in ("A", "B")),
    email="placeholder@example.com",
    phone="+1 202 555 0100",
)


def usd(amount):
    return Money.of(amount, "USD")


def sight(id="museum", **fields):
    place = {"name": f"Stand-in {id}", "city": TOWN.name, "timezone": TOWN.timezone}
    return Sight(id, **place | fields)


def query(**changes):
    return QUERY.model_copy(update=changes)


def order_for(offer, minute=None):
    date = offer.first_day
    slot, usual = next(
        (slot, start) for slot in clock.SIGHTS if (start := clock.visit_start(offer, slot, date))
    )
    starts = clock.at(date, minute or usual)
    item = Item(
        date=date,
        slot=slot,
        offer=offer,
        units=offer.units(QUERY.travellers),
        starts=starts,
        ends=starts + offer.minutes * clock.MINUTE,
    )
    aware = starts.replace(tzinfo=ZoneInfo(TOWN.timezone))
    return Order(key=uuid.uuid4(), item=item, travellers=QUERY.travellers, starts=aware)
