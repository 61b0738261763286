"""What is for sale in a campaign, from whom, and what the travellers ask for.

A trip has five slots, and each slot's cheapest offer comes from another of the five suppliers.
"""

import csv
import datetime as dt
import random
from dataclasses import dataclass

from tests.standin.wares import START, usd
from tests.standin.wire import Personality
from wayhold.service import Money, Request
from wayhold.trips.offers import (
    BUILT_IN,
    Attraction,
    Cancellation,
    Kind,
    Leg,
    Mode,
    Offer,
    Restaurant,
    Stay,
)

STAND_INS = {personality.replace("-", ""): personality for personality in Personality}
SUPPLIERS = (*STAND_INS, BUILT_IN)
HOME, CUISINE = "Homeport", "Mexican"
TOWNS = (
    *("Alderby", "Birchmoor", "Cedarwick", "Damsonford", "Elmstow"),
    *("Firholm", "Gorsedale", "Hazelton", "Ivybury", "Juniperry"),
)
PRICES = {"out": 200, "back": 180, "stay": 120, "meal": 30, "sight": 40}
TERMS = (
    Cancellation(free_hours=24),
    Cancellation(free_hours=48, fee_percent=50),
    Cancellation(free_hours=24 * 365, fee_percent=30),  # No longer free.
    Cancellation(fee_percent=10),
    Cancellation(fee_percent=25),
    Cancellation(),
    None,
)
RIVALS = 5
"""Trips to one town on one date. They want about six units of an offer that has four to seven."""
HOLD_SECONDS = (12, 86_400, 86_400)
"""Short holds have to be renewed. Long ones outlast the campaign, so that an orphan shows."""
BUDGET_PERCENTS = (100, 103, 110, 110, 125, 125, 160, 160)


@dataclass(frozen=True)
class Listing:
    supplier: str
    offer: Offer
    hold_seconds: float = HOLD_SECONDS[-1]


def slot_of(offer):
    """No trip of a campaign needs two things in one of these."""
    return f"leg to {offer.to}" if isinstance(offer, Leg) else str(offer.kind)


def offer_for(role, town, id, **terms):
    named = {"id": id, "name": f"{town} {id}", "city": town} | terms
    flight = {"mode": Mode.FLIGHT, "minutes": 60}
    match role:
        case "out":
            return Leg(**named | flight | {"city": HOME}, to=town, departs=8 * 60)
        case "back":
            return Leg(**named | flight, to=HOME, departs=19 * 60)
        case "stay":
            return Stay(**named, serves=2)
        case "meal":
            return Restaurant(**named, venue=id, cuisines=(CUISINE,))
    return Attraction(**named | {"name": f"{town} Museum"}, venue=f"{town} museum")


def listings(seed):
    dice = random.Random(f"{seed} market")
    made = []
    for turn, town in enumerate(TOWNS):
        for place, (role, usual) in enumerate(PRICES.items()):
            # A slot with no second choice makes a loss there fatal, after others were bought.
            for choice in range(2 if dice.random() < 0.8 else 1):
                offer = offer_for(
                    role,
                    town,
                    f"{role}-{turn}-{choice}",
                    price=usd(usual + choice * usual * dice.choice((5, 10, 20)) // 100),
                    capacity=dice.randint(4, 7),
                    cancellation=dice.choice(TERMS),
                )
                supplier = SUPPLIERS[(turn + place + 2 * choice) % len(SUPPLIERS)]
                made.append(Listing(supplier, offer, dice.choice(HOLD_SECONDS)))
    return made


def request_for(number, dice):
    """Trips that are planned at about the same time want the same dates."""
    town = TOWNS[number % len(TOWNS)]
    start = START + dt.timedelta(number // (len(TOWNS) * RIVALS))
    travellers = dice.choice((1, 1, 1, 2))
    cheapest = PRICES["stay"] + (sum(PRICES.values()) - PRICES["stay"]) * travellers
    return Request(
        origin=HOME,
        destination=town,
        start=start,
        end=start + dt.timedelta(1),
        travellers=travellers,
        budget=Money(minor=cheapest * dice.choice(BUDGET_PERCENTS), currency="USD"),
        cuisines=(CUISINE,),
        include=(f"{town} Museum",),
        full_days=False,
    )


async def open_market(listed, client, standins, folder):
    for each in listed:
        if each.supplier != BUILT_IN:
            await standins[each.supplier].stock(each.offer, hold_seconds=each.hold_seconds)
    _write_catalogue([each.offer for each in listed if each.supplier == BUILT_IN], folder)
    await client.import_inventory(folder)
    for name in standins:
        await client.operator.allow(name)


def _write_catalogue(offers, folder):
    # A request may name only what the catalogue knows. These are beyond every budget.
    known = [
        offer_for(role, town, f"{role}-{town}", price=usd(9000))
        for town in TOWNS
        for role in ("meal", "sight")
    ]
    files = {
        Kind.TRANSPORT: "transport",
        Kind.STAY: "stays",
        Kind.MEAL: "restaurants",
        Kind.ATTRACTION: "attractions",
    }
    tables = {"cities": [{"city": city, "timezone": "America/Denver"} for city in (HOME, *TOWNS)]}
    for offer in (*offers, *known):
        tables.setdefault(files[offer.kind], []).append(_row(offer))
    folder.mkdir(exist_ok=True)
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)


def _row(offer):
    terms = offer.cancellation
    row = {
        "id": offer.id,
        "name": offer.name,
        "price": offer.price.amount,
        "currency": offer.price.currency,
        "capacity": offer.capacity,
        "free_cancellation_hours": terms and terms.free_hours,
        "cancellation_fee": terms and f"{terms.fee_percent}%",
    }
    if isinstance(offer, Leg):
        times = {"days": "daily", "departs": f"{offer.departs // 60:02}:00", "duration": "1h"}
        return row | {"mode": offer.mode, "from": offer.city, "to": offer.to} | times
    own = {Kind.STAY: {"room": "private", "sleeps": 2}, Kind.MEAL: {"cuisines": CUISINE}}
    return row | {"city": offer.city} | own.get(offer.kind, {})
