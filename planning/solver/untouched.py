"""Keeps a revision or repair from adding visits to days that it had no reason to touch."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace

from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.turn import shift
from wayhold.trips import clock
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item, Itinerary
from wayhold.trips.rules.constraints import Constraints


def quiet_slots(trip: Itinerary, footing: Footing) -> set[tuple[dt.date, Slot]]:
    """Slots that were empty, on days that still have the same leg or none, in the same city."""
    before, had = footing.before or trip.request, [*footing.held, *footing.former]
    if shift(before, trip.request):
        return set()
    legs = [item for item in had if item.slot == Slot.TRANSPORT]
    places = {(date, item.offer.city) for item in had for date in item.dates}
    days = {item.date for item, _ in trip.legs if any(item.place == leg.place for leg in legs)}
    days |= {
        date
        for stop in trip.stops
        for date in before.dates
        if stop.first < date < stop.last and (date, stop.city) in places
    } - {leg.date for leg in legs}
    filled = {(item.date, item.slot) for item in had}
    return {(date, slot) for date in days for slot in clock.SITTINGS} - filled


def extras(trip: Itinerary, footing: Footing) -> Sequence[Item]:
    quiet = quiet_slots(trip, footing)
    return [item for item in trip.items if (item.date, item.slot) in quiet]


def trimmed(trip: Itinerary, footing: Footing, rules: Constraints) -> Itinerary:
    """Without the extras that no wish needs. The dearest go first."""
    for extra in sorted(extras(trip, footing), key=lambda item: -item.price.minor):
        fewer = replace(trip, items=tuple(item for item in trip.items if item is not extra))
        valid = all(wish.holds(fewer) for wish in rules.hard)
        if valid and rules.fulfilment(fewer) >= rules.fulfilment(trip):
            trip = fewer
    return trip
