"""Rules that every trip follows, whatever the request says."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator

from wayhold.trips import clock
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item, Itinerary
from wayhold.trips.offers import Leg, Mode, Stay, Venue
from wayhold.trips.request import Region
from wayhold.trips.rules.rule import Fault, Rule


class RoundTrip(Rule):
    name = "route"

    def describe(self) -> str:
        return "a round trip that visits each destination once, with one leg on a travel day"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        request = trip.request
        dates = [item.date for item, _ in trip.legs]
        for date in sorted({request.start, request.end} - set(dates)):
            yield Fault(date, "the day has no transport")
        here = request.origin
        for item, leg in trip.legs:
            if leg.city != here:
                yield Fault(item.date, f"{leg.name} leaves from {leg.city}, not from {here}")
            here = leg.to
        if here != request.origin:
            yield Fault(request.end, f"the trip ends in {here}, not in {request.origin}")
        visited = [stop.city for stop in trip.stops]
        if isinstance(request.destination, Region):
            region = request.destination.region
            allowed = {city.name for city in trip.cities.values() if city.region == region}
        else:
            allowed = set(request.destination)
        allowed.discard(request.origin)
        if not len(visited) == len(allowed & set(visited)) == request.city_count:
            yield Fault(None, f"the route visits {', '.join(visited) or 'nowhere'}")


class OneItemASlot(Rule):
    name = "slots"

    def describe(self) -> str:
        return "one item in each slot of each day of the trip"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        kinds = {Slot.TRANSPORT: "transport", Slot.STAY: "stay"}
        kinds |= {slot: sitting.kind for slot, sitting in clock.SITTINGS.items()}
        for item in trip.items:
            if kinds[item.slot] != item.offer.kind or (item.nights > 1 and item.slot != Slot.STAY):
                yield Fault(item.date, f"{item.offer.name} can't fill the {item.slot} slot")
            if not trip.request.start <= item.date <= trip.request.end:
                yield Fault(item.date, f"{item.offer.name} is outside the trip's dates")
        filled = Counter((date, item.slot) for item in trip.items for date in item.dates)
        for (date, slot), times in filled.items():
            if times > 1:
                yield Fault(date, f"the {slot} slot is filled {times} times")


class OnItsTerms(Rule):
    name = "terms"

    def describe(self) -> str:
        return "offers taken on dates when they run, for the whole party"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        for item in trip.items:
            if not all(map(item.offer.runs_on, item.dates)):
                yield Fault(item.date, f"{item.offer.name} is not offered on that date")
            if not self._suits_the_party(item, trip):
                yield Fault(item.date, f"{item.offer.name} is for a smaller party")

    @staticmethod
    def _suits_the_party(item: Item, trip: Itinerary) -> bool:
        """What has begun will do, unless it leaves someone without a bed for a night to come."""
        if item.units >= item.offer.units(trip.request.travellers):
            return True  # The ledger lets only a purchase that is kept have room to spare.
        slept = trip.present.is_over(item.offer.city, item.dates[-1], Slot.STAY)
        return item.has_begun(trip.present) and (item.slot != Slot.STAY or slept)


class BedEveryNight(Rule):
    name = "stays"

    def describe(self) -> str:
        return "a stay for every night, in that night's city"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        needed = {
            (stop.first + dt.timedelta(night), stop.city)
            for stop in trip.stops
            for night in range(stop.nights)
        }
        booked = set()
        for item in trip.items:
            if isinstance(item.offer, Stay):
                nights = {(date, item.offer.city) for date in item.dates}
                booked |= nights
                if not nights <= needed:
                    yield Fault(item.date, f"{item.offer.name} is not where the night is spent")
        for date, city in sorted(needed - booked):
            if not trip.present.is_over(city, date, Slot.STAY):
                yield Fault(date, f"the night in {city} has no stay")


class MinimumNights(Rule):
    name = "min_nights"

    def describe(self) -> str:
        return "each stay's minimum number of nights"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        for item in trip.ahead:
            if isinstance(item.offer, Stay) and item.nights < item.offer.min_nights:
                yield Fault(item.date, f"{item.offer.name} needs {item.offer.min_nights} nights")


class NoVenueTwice(Rule):
    name = "no_repeats"

    def describe(self) -> str:
        return "no restaurant or attraction twice"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        seen = set()
        for item in trip.items:
            if isinstance(item.offer, Venue):
                if (item.offer.kind, item.offer.venue) in seen:
                    yield Fault(item.date, f"{item.offer.name} is visited a second time")
                seen.add((item.offer.kind, item.offer.venue))


class CarComesHome(Rule):
    name = "modes"

    def describe(self) -> str:
        return "an own car on every leg or on none"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if any(leg.mode == Mode.CAR for _, leg in trip.legs):
            for item, leg in trip.legs:
                if leg.mode != Mode.CAR:
                    yield Fault(item.date, f"going by {leg.mode} leaves the car behind")


def on_time(visit: Item, venue: Venue, free_from: int = 0, free_until: int = clock.DAY) -> bool:
    """Whether a visit takes the venue's time, within its slot, the opening hours and these."""
    starts, ends = (clock.minute_of(visit.date, moment) for moment in (visit.starts, visit.ends))
    stretches = clock.visit_starts(venue, visit.slot, visit.date, free_from, free_until)
    return ends == starts + venue.minutes and any(
        early <= starts <= late for early, late in stretches
    )


class TimeIsReal(Rule):
    name = "clock"

    def describe(self) -> str:
        return "legs that connect, and visits while the travellers are there and the venue is open"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        for stop in trip.stops:
            if stop.free_until < stop.free_from:
                yield Fault(stop.last, f"the leg from {stop.city} leaves before it can be reached")
        for item in trip.items:
            offer, date = item.offer, item.date
            if isinstance(offer, Leg):
                starts, ends = clock.minute_of(date, item.starts), clock.minute_of(date, item.ends)
                if starts not in clock.departures(offer, date, trip.cities) or (
                    ends != clock.arrival(offer, date, starts, trip.cities)
                ):
                    yield Fault(date, f"{offer.name} does not run at those times")
            elif isinstance(offer, Venue) and item.slot in clock.SITTINGS:
                fits = any(
                    on_time(item, offer, *stop.free(date))
                    for stop in trip.stops
                    if stop.city == offer.city and stop.first <= date <= stop.last
                )
                if not fits:
                    yield Fault(date, f"{offer.name} can't be visited at {item.starts:%H:%M}")


COMMON_SENSE: tuple[Rule, ...] = (
    RoundTrip(),
    OneItemASlot(),
    OnItsTerms(),
    BedEveryNight(),
    MinimumNights(),
    NoVenueTwice(),
    CarComesHome(),
    TimeIsReal(),
)
