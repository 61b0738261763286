"""The trip that the tests book."""

import datetime as dt
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest

from wayhold.suppliers.supplier import NotSent, Order, Query, SupplierError
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.places import City
from wayhold.trips.travellers import Party, Traveller

AUSTIN = City(name="Austin", region="Texas", timezone="America/Chicago")
DENVER = City(name="Denver", region="Colorado", timezone="America/Denver")
# A Wednesday in February, when Austin is 6 hours behind GMT.
START = dt.date.fromisocalendar(dt.date.today().year + 1, 7, 3)
PARTY = Party(
    travellers=[Traveller(first_name=f"Sample{n}", last_name="Placeholder") for n in (1, 2, 3)],
    email="sample@example.com",
    phone="+1 555 0100",
)


def usd(amount):
    return Money.of(amount, "USD")


def query_for(*cities, travellers=2, nights=3, currency="USD"):
    return Query(
        origin=DENVER,
        destinations=cities or (AUSTIN,),
        start=START,
        end=START + dt.timedelta(nights),
        travellers=travellers,
        currency=currency,
    )


def order_for(offer, travellers=2, date=START, nights=3):
    starts = dt.datetime.combine(date, dt.time(15))
    item = Item(
        date=date,
        slot=Slot.STAY,
        offer=offer,
        units=offer.units(travellers),
        nights=nights,
        starts=starts,
        ends=starts + dt.timedelta(nights),
    )
    local = starts.replace(tzinfo=ZoneInfo(AUSTIN.timezone))
    return Order(key=uuid4(), item=item, travellers=travellers, starts=local)


def answered(order, booking):
    """As Wayhold would ask next."""
    terms = booking.cancellation or order.item.offer.cancellation
    item = order.item.requoted(booking.price, terms)
    return order.model_copy(update={"item": item, "reference": booking.reference})


async def offered(supplier, travellers=2, **stay):
    (offer,) = await supplier.search(query_for(travellers=travellers))
    return order_for(offer, travellers, **stay)


async def held(supplier, **stay):
    order = await offered(supplier, **stay)
    return answered(order, await supplier.hold(order))


async def bought(supplier, **stay):
    order = await held(supplier, **stay)
    return answered(order, await supplier.confirm(order, PARTY))


async def unknown(call):
    """The error of a call that must leave its outcome in doubt."""
    with pytest.raises(SupplierError) as raised:
        await call
    assert not isinstance(raised.value, NotSent)
    return raised.value
