"""A table's own choices along one route. Where they happen to be valid, no model is needed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from wayhold.planning.solver.bounds import Table
from wayhold.planning.solver.outings import Venues
from wayhold.planning.solver.plan import Plan, Ride, Route, Run, Visit
from wayhold.planning.solver.problem import Problem
from wayhold.planning.solver.scale import SLOTS
from wayhold.planning.solver.transport import BEFORE, SITTINGS
from wayhold.trips import clock
from wayhold.trips.clock import Slot
from wayhold.trips.offers import Kind

A = TypeVar("A")
B = TypeVar("B")
Cell = tuple[int, Slot]
_PLACE = {slot: place for place, slot in enumerate(clock.SITTINGS)}


class Draft(NamedTuple):
    route: Route
    rides: list[Ride]
    runs: list[Run]
    sittings: list[range]
    """For each stop, its sittings, counted from the trip's first."""
    venues: list[list[list[int]]]
    """By stop and kind, as yet without slots."""

    def offers(self) -> list[int]:
        visits = [offer for stop in self.venues for kind in stop for offer in kind]
        return Plan(tuple(self.rides), tuple(self.runs), ()).offers() + visits


def draft(table: Table, route: Route) -> Draft:
    """The route must have a finite bound."""
    stock, transport = table.problem.stock, table.problem.transport
    stops = route.stops(stock.nights)
    places, days = (stock.home, *route.cities, stock.home), (*route.days, stock.nights)
    passed = []
    leave = np.zeros((BEFORE, 1))
    for leg, day in enumerate(days):
        hops, node = transport.hops(leg), transport.node(route.by_car, places[leg])
        which = transport.between(leg, node, day, places[leg + 1])
        ways = leave[hops.before[which]]
        worth = ways.max(1) + table.priced[hops.offer[which]] + table.weight * hops.value[which]
        passed.append((which.start, ways.argmax(1)))
        if leg < len(stops):
            leave = table.stop(*stops[leg])[:, hops.missed[which]] + worth
    rides, before, missed = [], [], []
    choice = int(worth.argmax())
    for leg in reversed(range(len(days))):
        hops, (start, previous) = transport.hops(leg), passed[leg]
        hop, choice = start + choice, int(previous[choice])
        rides.append(transport.ride(int(hops.offer[hop]), days[leg], int(hops.time[hop])))
        before.append(int(hops.before[hop]))
        missed.append(int(hops.missed[hop]))
    made = Draft(route, rides[::-1], [], [], [])
    for (city, first, last), came, went in zip(stops, missed[::-1], before[-2::-1], strict=False):
        made.runs.extend(table.lodging.choose(city, first, last))
        made.sittings.append(range(first * SITTINGS + came, last * SITTINGS + went))
        made.venues.append([kind.choose(city, last - first, went, came) for kind in table.outings])
    return made


def realise(problem: Problem, made: Draft) -> Plan | None:
    """A valid plan from the draft's choices, less any visit that finds no slot, or None."""
    if not problem.tours.allows(made.route.cities):
        return None
    visits: list[Visit] = []
    for stop, (came, went) in enumerate(zip(made.rides, made.rides[1:], strict=False)):
        if went.until < came.since:
            return None
        for venues, offers in zip(problem.venues, made.venues[stop], strict=True):
            filled = {(visit.day, visit.slot) for visit in visits}
            cells = [
                (day, slot)
                for slot in reversed(SLOTS[venues.kind])
                for day in range(came.day, went.day + 1)
                if day * SITTINGS + _PLACE[slot] in made.sittings[stop]
                and (day, slot) not in filled
            ]
            seen = {venues.identity.get(visit.offer) for visit in visits}
            fresh = [offer for offer in offers if venues.identity[offer] not in seen]
            seated = _seat(problem, venues, fresh, cells, came, went)
            if seated is None:
                return None
            visits += seated
    plan = Plan(tuple(made.rides), tuple(made.runs), tuple(visits))
    return plan if problem.within_limits(plan.offers()) else None


def _seat(
    problem: Problem, venues: Venues, offers: list[int], cells: list[Cell], came: Ride, went: Ride
) -> list[Visit] | None:
    """Matches venues to cells, full days first. The dearest tend to get the latest slots."""
    stock = problem.stock
    offers = sorted(offers, key=lambda offer: -stock.cost[offer])
    fits = {
        offer: [
            cell
            for cell in cells
            for early, late in venues.calendar[offer].stretches.get(cell, ())
            if max(early, came.since) <= min(late, went.until - venues.calendar[offer].takes)
        ]
        for offer in offers
    }
    kept = {
        (day, slot): offer
        for offer, day, slot in sorted(stock.kept_visits)
        if (day, slot) in fits.get(offer, ())
    }
    pinned = sorted((stock.pins[offer].claim, offer) for offer in offers if offer in stock.pins)
    kept |= {cell: offer for _, offer in pinned for cell in fits[offer]}
    cell_of = {offer: cell for cell, offer in kept.items()}
    guests: dict[Cell, list[int]] = {cell: [] for cell in cells}
    for offer in offers:
        for cell in fits[offer]:
            guests[cell].append(offer)
    slots = SLOTS[venues.kind][::-1]
    full = range(came.day + 1, went.day) if problem.full_days else ()
    for choices in [[slot] for slot in slots] if venues.kind == Kind.MEAL else [list(slots)]:
        for day in full:
            if stock.past.excuses(int(stock.to[came.offer]), day, choices):
                continue
            either = [(day, slot) for slot in choices if (day, slot) in guests]
            if set(either).isdisjoint(cell_of.values()) and not any(
                _augment(cell, guests, cell_of, set()) for cell in either
            ):
                return None
    offer_in = {cell: offer for offer, cell in cell_of.items()}
    for offer in offers:
        if offer not in cell_of:
            _augment(offer, fits, offer_in, set())
    return [Visit(offer, day, slot) for (day, slot), offer in offer_in.items()]


def _augment(new: A, options: Mapping[A, Sequence[B]], holder: dict[B, A], tried: set[B]) -> bool:
    """Finds `new` an option, moving others on if it must. Whoever had one still has one."""
    free: Iterable[B] = (option for option in options[new] if option not in holder)
    for option in free:
        holder[option] = new
        return True
    for option in options[new]:
        if option not in tried:
            tried.add(option)
            if _augment(holder[option], options, holder, tried):
                holder[option] = new
                return True
    return False
