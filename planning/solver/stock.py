"""A notepad's offers as arrays, with what each is worth under one objective."""

import datetime as dt
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar, cast

import numpy as np

from wayhold.planning.solver.arrays import Flags, Ints, ints
from wayhold.planning.solver.past import Past
from wayhold.planning.solver.pins import AFRESH, Claim, Pin, Standing
from wayhold.planning.solver.plan import Plan, Route, Run, Visit
from wayhold.planning.solver.scale import SLOTS, weigh
from wayhold.trips import clock, score
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import Attraction, Kind, Leg, Offer, Restaurant, Stay
from wayhold.trips.present import LAST_CALL
from wayhold.trips.request import Objective, Region, Request
from wayhold.trips.rules.rule import Counted

T = TypeVar("T")

_PER_STOCK, _PER_OFFER = 1500, 6
_UNRESTRICTED = (None, None, None, None)


def destinations(request: Request, notepad: Notepad) -> list[str]:
    """The cities that a route may visit."""
    where = request.destination
    if isinstance(where, Region):
        names = [city.name for city in notepad.cities.values() if city.region == where.region]
    else:
        names = [name for name in where if name in notepad.cities]
    return [name for name in names if name != request.origin]


class Stock:
    """All that depends on the places, dates and party, and on none of the wishes."""

    def __init__(
        self,
        request: Request,
        notepad: Notepad,
        objective: Objective,
        keep: Sequence[Item] = (),
        only: Kind | None = None,
        standing: Standing = AFRESH,
    ) -> None:
        """With `only`, the objective counts the cost of that kind alone."""
        self.notepad, self.objective, self._only = notepad, objective, only
        self.standing = standing
        self.value_is_cost = objective == Objective.CHEAPEST and not (only or standing.steers)
        self.dates, self.nights, self.travellers = request.dates, request.nights, request.travellers
        self.stops = request.city_count
        self.longest = self.nights - self.stops + 1
        """The most nights that one stop can have."""
        self.names = [*destinations(request, notepad), request.origin]
        self.home = len(self.names) - 1
        self.index = {name: number for number, name in enumerate(self.names)}
        self._remembered: dict[Hashable, Any] = {}
        self.past = Past(request, notepad.present, self.names, standing.pins)
        self._list_offers()
        self._place_pins()
        self._pass_time()
        self._note_kept(keep)
        self._weigh()
        self.preparation = _PER_STOCK + _PER_OFFER * len(self.offers) + len(self.legs) * self.nights
        """The work of making this, with the problems' own tables of legs and venues."""

    def _list_offers(self) -> None:
        notepad, index = self.notepad, self.index
        places = set(self.names[:-1])
        known = index.keys() & notepad.cities.keys()
        self.offers: list[Offer] = []
        self.span: dict[Kind, slice] = {}
        self.pins: dict[int, Pin] = {}
        """By offer."""

        def wanted(kind: Kind, offers: Sequence[Offer]) -> Sequence[Offer]:
            if kind is Kind.TRANSPORT:
                legs = cast(Sequence[Leg], offers)
                return [leg for leg in legs if leg.city in known and leg.to in known]
            return [offer for offer in offers if offer.city in places]

        listed: dict[Kind, Sequence[Offer]] = {
            Kind.TRANSPORT: notepad.legs,
            Kind.STAY: notepad.stays,
            Kind.MEAL: notepad.restaurants,
            Kind.ATTRACTION: notepad.attractions,
        }
        for kind, offers in listed.items():
            start = len(self.offers)
            self.offers += wanted(kind, offers)
            for pin in self.standing.pins:
                if pin.item.offer.kind is kind and wanted(kind, [pin.item.offer]):
                    self.pins[len(self.offers)] = pin
                    self.offers.append(pin.item.offer)
            if kind is Kind.STAY:
                self.blanks = slice(len(self.offers), len(self.offers) + len(self.past.blanks))
                self.offers += [stay for stay, _ in self.past.blanks]
            self.span[kind] = slice(start, len(self.offers))
        offers = self.offers
        self.legs = cast(list[Leg], offers[self.span[Kind.TRANSPORT]])
        self.city = ints([index[offer.city] for offer in offers])
        self.to = ints([index[leg.to] for leg in self.legs])
        self.cost = ints([offer.price.minor * offer.units(self.travellers) for offer in offers])
        self._always = (1 << len(self.dates)) - 1
        self._disrupted = {offer for offer, _ in notepad.closed}
        self.days = ints([self._days_of(offer) for offer in offers])
        """A bit for each day on which the offer can be had."""

    def _days_of(self, offer: Offer) -> int:
        terms = offer.capacity, offer.first_day, offer.last_day, offer.weekdays
        if terms == _UNRESTRICTED and offer.id not in self._disrupted:
            return self._always
        start, end = self.dates[0], self.dates[-1]
        first, last = max(offer.first_day or start, start), min(offer.last_day or end, end)
        return sum(
            1 << day
            for day in range((first - start).days, (last - start).days + 1)
            if self.notepad.has(offer, self.dates[day], self.travellers)
        )

    def _place_pins(self) -> None:
        """A pin has its own price and dates, and a fixed leg or stay has its dates to itself."""
        self.covers = np.ones_like(self.cost)
        """The nights that an offer's cost pays for."""
        for offer, (item, *_) in self.pins.items():
            self.cost[offer], self.covers[offer] = item.price.minor, item.nights
            self.days[offer] = self._days_in(item)
        footing, self.outlay = self.standing.footing, self.cost.copy()
        """Each offer's cost, less the fee that taking it saves."""
        self.sunk = footing.lost(()).minor if footing else 0
        """What is lost if nothing is kept."""
        for offer, pin in self.pins.items():
            if footing and pin.held and (fee := footing.at_stake.get(pin.item)):
                self.outlay[offer] -= fee.minor
        for offer, (item, claim, _) in self.pins.items():
            if claim is Claim.FIXED and item.offer.kind not in SLOTS:
                own = self.days[offer]
                self.days[self.span[item.offer.kind]] &= ~self._days_in(item)
                self.days[offer] = own

    def _pass_time(self) -> None:
        """The clock binds all that the trip doesn't have yet."""
        past, present = self.past, self.notepad.present
        held = [offer for offer, pin in self.pins.items() if pin.held]
        own = self.days[held]
        for kind, span in self.span.items():
            last = SLOTS[kind][-1] if kind in SLOTS else Slot(kind)
            self.days[span] &= ~past.days_over(LAST_CALL[last])[self.city[span]]
        self.days[held], self.days[self.blanks] = own, [days for _, days in past.blanks]
        self.soonest = past.minute[self.city]
        """By offer, the first minute at which it may start."""
        self.soonest[held] = 0
        self.begun = np.zeros(len(self.offers), dtype=bool)
        """The offers that no filter, window or minimum stay binds any more."""
        self.begun[[offer for offer in held if self.pins[offer].item.has_begun(present)]] = True
        self.begun[self.blanks] = True

    def _days_in(self, item: Item) -> int:
        return (((1 << item.nights) - 1) << self.day_of(item.date)) & self._always

    def day_of(self, date: dt.date) -> int:
        return (date - self.dates[0]).days

    def _note_kept(self, keep: Sequence[Item]) -> None:
        self.kept_rides: dict[tuple[int, int], int] = {}
        """The departure, by offer and day."""
        self.kept_nights: set[tuple[int, int]] = set()
        self.kept_visits: set[Visit] = set()
        self.kept_cities: dict[int, int] = {}
        """By night, where what is kept says that it is spent."""
        numbers = {offer.id: number for number, offer in enumerate(self.offers)} if keep else {}
        for item in keep:
            offer = numbers.get(item.offer.id)
            for date in item.dates:
                day = self.day_of(date)
                if offer is None or not 0 <= day <= self.nights:
                    continue
                self._note_city(offer, day)
                if item.slot == Slot.TRANSPORT:
                    self.kept_rides[offer, day] = clock.minute_of(date, item.starts)
                elif item.slot == Slot.STAY:
                    self.kept_nights.add((offer, day))
                else:
                    self.kept_visits.add(Visit(offer, day, item.slot))
        self.kept_venues = {visit.offer for visit in self.kept_visits}
        for offer, pin in sorted(self.pins.items(), key=lambda each: each[1].claim):
            for date in pin.item.dates:
                self._note_city(offer, self.day_of(date))

    def _note_city(self, offer: int, day: int) -> None:
        if offer < len(self.legs):
            self.kept_cities |= {day - 1: int(self.city[offer]), day: int(self.to[offer])}
        elif offer < self.span[Kind.STAY].stop:
            self.kept_cities[day] = int(self.city[offer])

    def agrees_with_kept(self, route: Route) -> bool:
        """Whether the route, as far as it goes, spends each night where the kept items do."""
        for night, city in self.kept_cities.items():
            if city == self.home:
                continue
            if night <= route.day or len(route.cities) == self.stops:
                if route.cities[bisect_right(route.days, night) - 1] != city:
                    return False
            elif city in route.cities[:-1]:
                return False
        return True

    def _weigh(self) -> None:
        kept = len(self.kept_rides) + len(self.kept_nights) + len(self.kept_visits)
        by_price = self.objective == Objective.CHEAPEST and not self._only
        self.scale = scale = weigh(
            self, self.outlay if by_price else self.cost_of(self._only), kept
        )
        self.value, self.step, self.per_kept = scale.value, scale.step, scale.per_kept
        self.hotel_change = score.HOTEL_CHANGE * scale.per_point

    def cost_of(self, kind: Kind | None) -> Ints:
        """Each offer's cost, with those of any other kind at 0."""
        span = slice(None) if kind is None else self.span[kind]
        cost = np.zeros_like(self.cost)
        cost[span] = self.cost[span]
        return cost

    def remember(self, key: Hashable, make: Callable[[], T]) -> T:
        """Shares work between problems over this stock, which differ by a wish or two."""
        if key not in self._remembered:
            self._remembered[key] = make()
        return cast(T, self._remembered[key])

    def counted(self, wish: Counted) -> Flags:
        """The offers that count towards it."""

        def flags() -> Flags:
            counts, span = np.zeros(len(self.offers), dtype=bool), self.span[wish.kind]
            counts[span] = list(map(wish.counts, self.offers[span]))
            return counts

        return self.remember(wish, flags)

    def most_visits(self, wish: Counted) -> int:
        """No trip counts more towards it, with so many stops and each venue once."""
        offers = map(self.venue, np.flatnonzero(self.counted(wish)).tolist())
        by_city = Counter(city for city, _ in {(offer.city, offer.venue) for offer in offers})
        return sum(count for _, count in by_city.most_common(self.stops))

    def of_kind(self, kind: Kind, among: Flags) -> Ints:
        """Indices, by city and then in the notepad's order."""
        span = self.span[kind]
        found: Ints = np.flatnonzero(among[span]) + span.start
        return found[np.argsort(self.city[found], kind="stable")]

    def stay(self, offer: int) -> Stay:
        return cast(Stay, self.offers[offer])

    def venue(self, offer: int) -> Restaurant | Attraction:
        return cast(Restaurant | Attraction, self.offers[offer])

    def objective_of(self, value: float) -> float:
        """The objective alone: the score, or the cost negated."""
        return (value - self.scale.tie_floor) // self.step

    def run(self, offer: int, day: int, nights: int) -> Run:
        return Run(offer, day, nights, 1 if offer in self.pins else nights)

    def run_extra(self, run: Run) -> int:
        """What a run is worth apart from its nights. Every stop gets one change refunded."""
        days = range(run.day, run.day + run.nights) if self.kept_nights else ()
        kept = sum((run.offer, day) in self.kept_nights for day in days)
        return kept * self.per_kept - self.hotel_change

    def value_of(self, plan: Plan) -> int:
        return (
            int(self.value[plan.offers()].sum())
            + sum(ride.value for ride in plan.rides)
            + sum(map(self.run_extra, plan.runs))
            + self.stops * self.hotel_change
            + len(self.kept_visits.intersection(plan.visits)) * self.per_kept
        )
