"""Turns a plan back into items with dates and times."""

from collections.abc import Sequence

from wayhold.planning.solver.plan import Plan, Run
from wayhold.planning.solver.stock import Stock
from wayhold.trips import timetable
from wayhold.trips.itinerary import Itinerary
from wayhold.trips.request import Request


def schedule(stock: Stock, request: Request, plan: Plan) -> Itinerary:
    cities, party, dates = stock.notepad.cities, stock.travellers, stock.dates
    given = {offer: pin.item for offer, pin in stock.pins.items() if pin.as_is}
    items = [
        given.get(offer) or timetable.travel(stock.legs[offer], dates[day], departs, party, cities)
        for offer, day, departs, *_ in plan.rides
    ]
    stops = {
        stop.city: stop.still_ahead(stock.notepad.present)
        for stop in Itinerary.of(request, cities, items).stops
    }
    for offer, day, nights, _ in _joined(plan.runs):
        if stock.blanks.start <= offer < stock.blanks.stop:
            continue
        stay = stock.stay(offer)
        items.append(
            given.get(offer) or timetable.lodge(stay, dates[day], nights, party, stops[stay.city])
        )
    for offer, day, slot in plan.visits:
        venue = stock.venue(offer)
        item = given.get(offer) or timetable.visit(
            venue, dates[day], slot, party, stops[venue.city]
        )
        assert item is not None, "a plan holds only visits that fit"
        items.append(item)
    return Itinerary.of(request, cities, items, stock.notepad.now)


def _joined(runs: Sequence[Run]) -> list[Run]:
    """An unproven plan may check out of a stay and straight back in. A pin is an offer apart."""
    joined: list[Run] = []
    for run in sorted(runs, key=lambda run: run.day):
        if joined and joined[-1].offer == run.offer:
            joined[-1] = joined[-1]._replace(nights=joined[-1].nights + run.nights)
        else:
            joined.append(run)
    return joined
