"""A few invented offers to stock the stand-in supplier with, and who asks for them."""

import datetime as dt

from wayhold.suppliers.supplier import Query
from wayhold.trips.money import Money
from wayhold.trips.offers import Attraction, Cancellation, Leg, Mode, Restaurant, Stay
from wayhold.trips.places import City
from wayhold.trips.travellers import Party, Traveller


def usd(amount):
    return Money.of(amount, "USD")


START = dt.date.today() + dt.timedelta(60)
QUERY = Query(
    origin=City(name="Denver", timezone="America/Denver"),
    destinations=(City(name="Austin", timezone="America/Chicago"),),
    start=START,
    end=START + dt.timedelta(2),
    travellers=1,
    currency="USD",
)
PARTY = Party(
    travellers=(Traveller(first_name="Sample", last_name="Traveller"),),
    email="sample@example.com",
    phone="+1 202 555 0100",
)

FREE = Cancellation(free_hours=24)
INN = Stay(id="inn", name="Lark Inn", city="Austin", price=usd(100), capacity=9, cancellation=FREE)
MUSEUM = Attraction(
    id="museum",
    venue="museum",
    name="Kite Museum",
    city="Austin",
    price=usd(20),
    cancellation=Cancellation(fee_percent=25),
)
DINER = Restaurant(
    id="diner", venue="diner", name="Wren Diner", city="Austin", price=usd(15), cancellation=FREE
)
FLIGHT = Leg(
    id="flight",
    name="WH 1",
    mode=Mode.FLIGHT,
    city="Denver",
    to="Austin",
    departs=9 * 60,
    minutes=130,
    price=usd(200),
    cancellation=Cancellation(),
)
WARES = (INN, MUSEUM, DINER, FLIGHT)
