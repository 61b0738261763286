"""Gives chosen offers their times."""

import datetime as dt
from collections.abc import Mapping

from wayhold.trips import clock
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item, Stop
from wayhold.trips.offers import Attraction, Leg, Restaurant, Stay
from wayhold.trips.places import City


def travel(
    leg: Leg, date: dt.date, departs: int, travellers: int, cities: Mapping[str, City]
) -> Item:
    return Item(
        date=date,
        slot=Slot.TRANSPORT,
        offer=leg,
        units=leg.units(travellers),
        starts=clock.at(date, departs),
        ends=clock.at(date, clock.arrival(leg, date, departs, cities)),
    )


def lodge(stay: Stay, date: dt.date, nights: int, travellers: int, stop: Stop) -> Item:
    """Check-in waits for the arrival, and check-out gives way to the departure."""
    starts = max(clock.at(date, clock.CHECK_IN), stop.free_from)
    ends = min(clock.at(date, nights * clock.DAY + clock.CHECK_OUT), stop.free_until)
    return Item(
        date=date,
        slot=Slot.STAY,
        offer=stay,
        units=stay.units(travellers),
        nights=nights,
        starts=starts,
        ends=max(starts, ends),
    )


def visit(
    venue: Restaurant | Attraction, date: dt.date, slot: Slot, travellers: int, stop: Stop
) -> Item | None:
    """None where the slot, the opening hours and the time in the city leave no room."""
    start = clock.visit_start(venue, slot, date, *stop.free(date))
    if start is None:
        return None
    return Item(
        date=date,
        slot=slot,
        offer=venue,
        units=venue.units(travellers),
        starts=clock.at(date, start),
        ends=clock.at(date, start + venue.minutes),
    )
