"""An exhaustive search that shares only `wayhold.trips` with the solver.

It tries every route, leg, departure time, split of nights and seating of venues, with no bounds.
A partial trip is dropped only for another in the same situation that is no worse on any count.
What reaches home is judged by the rules themselves.
"""

import datetime as dt
from collections import defaultdict
from functools import cache
from itertools import chain, combinations
from operator import add, le
from typing import NamedTuple

from wayhold.trips import clock, score, timetable
from wayhold.trips.clock import SITTINGS, Slot
from wayhold.trips.itinerary import Itinerary, Stop
from wayhold.trips.offers import Kind, Leg, Mode, Stay
from wayhold.trips.request import Objective, Region
from wayhold.trips.rules import wishes
from wayhold.trips.rules.common_sense import COMMON_SENSE
from wayhold.trips.rules.constraints import constraints
from wayhold.trips.rules.rule import Counted, Filter

ONE_DAY = dt.timedelta(1)


class Merit(NamedTuple):
    preferences: tuple[int, int]
    objective: int
    kept: int


def merit(trip, notepad, objective, keep=()):
    rules = constraints(trip.request, notepad.declares_full_days(trip.request.origin))
    worth = -trip.cost().minor
    if objective == Objective.BEST:
        worth = score.score(trip, score.Yardstick.of(notepad))
    kept = len(_places(trip.items) & _places(keep))
    return Merit(rules.fulfilment(trip), worth, kept)


def _places(items):
    return {
        (item.offer.id, date, item.slot, item.starts if item.slot == Slot.TRANSPORT else None)
        for item in items
        for date in item.dates
    }


def optimum(request, notepad, objective, keep=()):
    """The greatest merit of any valid trip, or None."""
    oracle = Oracle(request, notepad, objective, keep)
    rules = (*COMMON_SENSE, *oracle.rules.hard)
    valid = (trip for trip in oracle.trips() if all(rule.holds(trip) for rule in rules))
    return max((merit(trip, notepad, objective, keep) for trip in valid), default=None)


class Oracle:
    """A part of a trip is a pair: its counts, on each of which less is better, and its choices."""

    def __init__(self, request, notepad, objective, keep):
        self.request, self.notepad, self.objective = request, notepad, objective
        self.present = notepad.present
        self.party, self.kept = request.travellers, _places(keep)
        self.rules = constraints(request, notepad.declares_full_days(request.origin))
        self.wishes = [*self.rules.hard, *self.rules.preferred]
        self.yardstick = score.Yardstick.of(notepad)
        self.venues = [*notepad.restaurants, *notepad.attractions]
        cities = defaultdict(set)
        for venue in self.venues:
            cities[venue.kind, venue.venue].add(venue.city)
        self.chains = [identity for identity in cities if len(cities[identity]) > 1]
        self.nothing = ((0,) * (len(self.wishes) + len(self.chains) + 2), ())
        self.limits = list(enumerate(map(_limit, self.wishes)))
        self.offers = {each.id: each for each in (*notepad.legs, *notepad.stays, *self.venues)}
        for name in ("fitting", "fitting_on", "stop", "outings", "beds", "one"):
            setattr(self, name, cache(getattr(self, name)))

    def has(self, offer, date, slot):
        over = self.present.is_over(offer.city, date, slot)
        return self.notepad.has(offer, date, self.party) and not over

    def soonest(self, offer, date):
        return clock.minute_of(date, self.present.time_in(offer.city))

    def departures(self, leg, date):
        times = clock.departures(leg, date, self.notepad.cities)
        return [time for time in times if time >= self.soonest(leg, date)]

    def starts(self, venue, slot, date, free_from, free_until):
        free_from = max(free_from, self.soonest(venue, date))
        return clock.visit_starts(venue, slot, date, free_from, free_until)

    def count(self, wish, offer, cost, times):
        return _count(wish, offer, cost, times)

    def lasts(self, stay, nights):
        return nights >= stay.min_nights

    def cost(self, offer, check_in):
        return offer.price.minor * offer.units(self.party)

    def one(self, offer_id, date, slot, departs=None, check_in=False):
        offer, cities = self.offers[offer_id], self.notepad.cities
        cost = self.cost(offer, check_in)
        points = score.offer_points(offer) - check_in * score.HOTEL_CHANGE
        times = starts = None
        if departs is not None:
            times = departs, clock.arrival(offer, date, departs, cities)
            points -= score.hours_penalty(*times)
            starts = clock.at(date, departs)
        worth = (points * self.yardstick.point + self.yardstick.allowance(offer.kind)) * self.party
        counts = (
            *(self.count(wish, offer, cost, times) for wish in self.wishes),
            *((offer.kind, getattr(offer, "venue", None)) == each for each in self.chains),
            cost - worth * (self.objective == Objective.BEST),
            -((offer.id, date, slot, starts) in self.kept),
        )
        return counts, ((offer, date, slot, departs),)

    def join(self, these, those):
        return [(tuple(map(add, a, b)), x + y) for a, x in these for b, y in those]

    def prune(self, parts):
        """Drops what already breaks a hard rule, and what is no better than another part."""
        hard, size, front = len(self.rules.hard), len(self.wishes), []
        clamped = []
        for counts, choices in parts:
            counts = list(counts)
            # A count that falls stops mattering at its limit, and one that grows just above it.
            for at, limit in self.limits:
                if limit < 0:
                    counts[at] = max(counts[at], limit)
                elif counts[at] > limit:
                    if at < hard:
                        break
                    counts[at] = limit + 1
            else:
                if max(counts[size:-2], default=0) <= 1:
                    clamped.append((tuple(counts), choices))
        for counts, choices in sorted(clamped, key=lambda part: part[0][-2:] + part[0]):
            if not any(all(map(le, other[:-2], counts)) for other, _ in front):
                front.append((counts, choices))
        return front

    def trips(self):
        situations = {((), None, None, frozenset()): [self.nothing]}
        for number in range(self.request.city_count + 1):
            reached = defaultdict(list)
            for situation, parts in situations.items():
                for after, ways in self.moves(number, *situation).items():
                    reached[after] += self.join(parts, ways)
            situations = {key: self.prune(parts) for key, parts in reached.items()}
            situations = {key: parts for key, parts in situations.items() if parts}
        for _, choices in chain.from_iterable(situations.values()):
            yield self.itinerary(choices)

    def moves(self, number, route, by_car, since, yielded):
        """Every way through the current stop and on by the next leg, by where it leads."""
        request, notepad = self.request, self.notepad
        here, first = route[-1] if route else (request.origin, None)
        last_leg = number == request.city_count
        where = request.destination
        if isinstance(where, Region):
            where = [city.name for city in notepad.cities.values() if city.region == where.region]
        targets = set(where) - {request.origin} - {city for city, _ in route}
        dates = [date for date in request.dates[1:-1] if route and date > first]
        dates = [request.end] if last_leg else dates if route else [request.start]
        rides = defaultdict(list)
        for date, leg in ((date, leg) for date in dates for leg in notepad.legs):
            car = leg.mode == Mode.CAR
            if (
                leg.city != here
                or leg.to not in ({request.origin} if last_leg else targets)
                or by_car not in (None, car)
                or not self.has(leg, date, Slot.TRANSPORT)
            ):
                continue
            for departs in self.departures(leg, date):
                until = clock.at(date, departs - clock.LEAD[leg.mode])
                arrives = clock.arrival(leg, date, departs, notepad.cities)
                free = clock.at(date, arrives + clock.TRAIL[leg.mode])
                if route and until < since:
                    continue
                fits = self.fitting(here, first, date, since, until) if route else frozenset()
                fits = {fit for fit in fits if (fit[1], fit[2]) not in yielded}
                ahead = self.fitting(leg.to, date, date, free, free + 3 * ONE_DAY)
                contested = {fit[1:] for fit in fits} & {fit[1:] for fit in ahead}
                for size in range(len(contested) + 1):
                    for mine in map(frozenset, combinations(sorted(contested), size)):
                        usable = frozenset(fit for fit in fits if fit[1:] not in contested - mine)
                        after = ((*route, (leg.to, date)), car, None if last_leg else free, mine)
                        ride = self.one(leg.id, date, Slot.TRANSPORT, departs)
                        rides[after, usable].append(ride)
        ways = defaultdict(list)
        for (after, usable), options in rides.items():
            stop = self.stop(here, first, after[0][-1][1], usable) if route else [self.nothing]
            ways[after] += self.join(options, stop)
        return ways

    def stop(self, city, first, last, usable):
        parts = self.beds(city, first, last)
        for kind in (Kind.MEAL, Kind.ATTRACTION):
            fits = frozenset(fit for fit in usable if SITTINGS[fit[2]].kind == kind)
            outings = parts and self.outings(city, kind, first, last, fits)
            parts = self.prune(self.join(parts, outings))
        return parts

    def fitting(self, city, first, last, since, until):
        stop, fits = Stop(city, first, last, since, until), []
        for date in (first + day * ONE_DAY for day in range(stop.nights + 1)):
            free_from, free_until = stop.free(date)
            fits += self.fitting_on(city, date, max(free_from, 0), min(free_until, clock.DAY))
        return frozenset(fits)

    def fitting_on(self, city, date, free_from, free_until):
        return [
            (venue.id, date, slot)
            for venue in self.venues
            if venue.city == city
            for slot, sitting in SITTINGS.items()
            if sitting.kind == venue.kind
            and self.has(venue, date, slot)
            and self.starts(venue, slot, date, free_from, free_until)
        ]

    def outings(self, city, kind, first, last, fits):
        slots, needed = (clock.MEALS, 3) if kind == Kind.MEAL else (clock.SIGHTS, 1)
        gap = (tuple(wish == wishes.FullDays() for wish in self.wishes) + self.nothing[0], ())
        by_seen = {frozenset(): [self.nothing]}
        for date in (first + day * ONE_DAY for day in range((last - first).days + 1)):
            today = {(seen, 0): parts for seen, parts in by_seen.items()}
            for slot in slots:
                excused = slot != Slot.MORNING and self.present.is_over(city, date, slot)
                grown = defaultdict(list)
                for (seen, filled), parts in today.items():
                    grown[seen, filled + excused] += parts
                for offer in sorted(fit[0] for fit in fits if fit[1:] == (date, slot)):
                    venue = self.offers[offer].venue
                    for (seen, filled), parts in today.items():
                        if venue not in seen:
                            visit = [self.one(offer, date, slot)]
                            grown[seen | {venue}, filled + 1] += self.join(parts, visit)
                today = {key: self.prune(parts) for key, parts in grown.items()}
            by_seen = defaultdict(list)
            for (seen, filled), parts in today.items():
                short = first < date < last and filled < needed
                by_seen[seen] += self.prune(self.join(parts, [gap])) if short else parts
        return self.prune(chain.from_iterable(by_seen.values()))

    def beds(self, city, date, last, previous=None):
        if date == last:
            return [self.nothing]
        parts = []
        if self.present.is_over(city, date, Slot.STAY):
            # A stretch of nights without a bed counts as one more stay.
            change = score.HOTEL_CHANGE * self.yardstick.point * self.party
            change *= (self.objective == Objective.BEST) * (previous != "no bed")
            bare = [((*self.nothing[0][:-2], change, 0), ())]
            parts += self.join(bare, self.beds(city, date + ONE_DAY, last, "no bed"))
        for stay in self.notepad.stays:
            run, night = [self.nothing], date
            while (
                (stay.city, stay.id != previous) == (city, True)
                and night < last
                and self.has(stay, night, Slot.STAY)
            ):
                run = self.join(run, [self.one(stay.id, night, Slot.STAY, None, night == date)])
                night += ONE_DAY
                if self.lasts(stay, (night - date).days):
                    parts += self.join(run, self.beds(city, night, last, stay.id))
        return self.prune(parts)

    def visit(self, venue, date, slot, stop):
        return timetable.visit(venue, date, slot, self.party, stop)

    def itinerary(self, choices):
        request, cities, party = self.request, self.notepad.cities, self.party
        items = [
            timetable.travel(offer, date, departs, party, cities)
            for offer, date, _, departs in choices
            if isinstance(offer, Leg)
        ]
        stops = Itinerary.of(request, cities, items).stops
        stops = {stop.city: stop.still_ahead(self.present) for stop in stops}
        nights = {date: offer for offer, date, slot, _ in choices if slot == Slot.STAY}
        for offer, date, slot, _ in choices:
            if isinstance(offer, Stay) and nights.get(date - ONE_DAY) is not offer:
                length = 1
                while nights.get(date + length * ONE_DAY) is offer:
                    length += 1
                items.append(timetable.lodge(offer, date, length, party, stops[offer.city]))
            elif slot in SITTINGS:
                items.append(self.visit(offer, date, slot, stops[offer.city]))
        return Itinerary.of(request, cities, items, self.notepad.now)


def _count(wish, offer, cost, times):
    match wish:
        case Filter():
            return not wish.admits(offer)
        case wishes.Budget():
            return cost
        case wishes.Cap():
            return cost * (offer.kind == wish.kind)
        case Counted():
            return -wish.counts(offer)
        case wishes.Include():
            return -wishes.is_place(offer, wish.place)
        case wishes.TravelWindow() if times:
            return not wish.allows(offer, *times)
    return 0


def _limit(wish):
    match wish:
        case wishes.Budget() | wishes.Cap():
            return wish.limit.minor
        case Counted():
            return -wish.times
        case wishes.Include():
            return -1
    return 0
