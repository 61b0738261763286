"""Cuts a route's offers to those that could be in a plan better than the best so far.

An offer goes if others are as good in every way, or if taking it would cost more of some table's
bound than the table has to spare.
"""

from collections.abc import Sequence
from operator import le
from typing import NamedTuple

import numpy as np

from wayhold.planning.solver.arrays import NEVER, Ints, ints
from wayhold.planning.solver.bounds import Table
from wayhold.planning.solver.outings import PER_FULL_DAY, Venues
from wayhold.planning.solver.plan import Ride, Route, Run
from wayhold.planning.solver.problem import Problem
from wayhold.planning.solver.stock import SLOTS
from wayhold.planning.solver.transport import undominated
from wayhold.trips import clock
from wayhold.trips.clock import DAY


class Margin(NamedTuple):
    """How far a table's bound for the route is above what a plan has to reach."""

    table: Table
    spare: float


class Edges(NamedTuple):
    """The moments at which arriving later, or leaving sooner, loses a stop some visit."""

    last_starts: Ints
    first_ends: Ints


def runs(problem: Problem, stop: tuple[int, int, int], margins: Sequence[Margin]) -> list[Run]:
    city, first, last = stop
    stock, which = problem.stock, problem.stays.of(city)
    offers = problem.stays.offer[which]
    uses = dict(zip(offers.tolist(), problem.uses[:, offers].T.tolist(), strict=True))
    found = []
    for day in range(first, last):
        for nights in range(1, last - day + 1):
            possible = np.ones(len(offers), dtype=bool)
            for table, spare in margins:
                lodging, end = table.lodging, day + nights
                rest = lodging.free[day - first, first, city] + lodging.free[last - end, end, city]
                worth = lodging.runs(which, day, nights) + rest
                possible &= worth > NEVER
                possible &= worth >= lodging.best[last - first, first, city] - spare
                if not possible.any():
                    break
            options = [Run(offer, day, nights) for offer in offers[possible].tolist()]
            burdens = [
                (-int(stock.value[run.offer]) * nights - stock.run_extra(run), *uses[run.offer])
                for run in options
            ]
            found += [options[each] for each in _front(burdens)]
    return found


def venues(
    problem: Problem, kind: Venues, stop: tuple[int, int, int], margins: Sequence[Margin]
) -> list[int]:
    """A venue goes when so many beat it that one of them is always free to take its place."""
    city, first, last = stop
    during = (1 << (last + 1) * DAY) - (1 << first * DAY)
    opens = {offer: kind.calendar[offer].minutes & during for offer in kind.in_city[city]}
    offers = [offer for offer, minutes in opens.items() if minutes]
    seats = len(SLOTS[kind.kind]) * (last - first + 1)
    needed = PER_FULL_DAY[kind.kind] * (last - first - 1) * problem.full_days

    def sift(offers: list[int], burdens: list[list[float]], spare: float) -> list[int]:
        standing: list[int] = []
        rivals: list[tuple[list[float], int, str]] = []
        for burden, offer in sorted(zip(burdens, offers, strict=True)):
            if offer in problem.stock.kept_venues:
                standing.append(offer)
                continue
            limit, minutes = [burden[0] - spare, *burden[1:]], opens[offer]
            # One that only ever costs is taken only to fill a full day.
            enough = needed if min(limit) >= 0 else seats
            if len(rivals) >= enough and enough <= len(
                {
                    name
                    for other, times, name in rivals
                    if times & minutes == minutes and all(map(le, other, limit))
                }
            ):
                continue
            standing.append(offer)
            if kind.identity[offer] not in kind.roaming:
                rivals.append((burden, minutes, kind.identity[offer]))
        return standing

    for table, spare in margins:
        offers = sift(offers, (-table.priced[offers, None]).tolist(), spare + 1)
    exact = np.vstack([-problem.stock.value[offers], problem.uses[:, offers]])
    return sift(offers, exact.T.tolist(), 0)


def edges(problem: Problem, offers: Sequence[Sequence[int]]) -> Edges:
    """From a stop's venues of each kind."""
    calendars = {
        id(kind.calendar[offer]): kind.calendar[offer]
        for kind, listed in zip(problem.venues, offers, strict=True)
        for offer in listed
    }
    stretches = [
        stretch
        for calendar in calendars.values()
        for cell in calendar.stretches.values()
        for stretch in cell
    ]
    return Edges(
        ints(sorted({late for _, late in stretches})),
        ints(sorted({early + clock.VISIT for early, _ in stretches})),
    )


def rides(
    problem: Problem, route: Route, leg: int, behind: Edges | None, ahead: Edges | None
) -> list[Ride]:
    """Where a stop has no edges given, every minute there counts."""
    stock, transport, times = problem.stock, problem.transport, problem.transport.times
    places, day = (stock.home, *route.cities, stock.home), (*route.days, stock.nights)[leg]
    node = transport.node(route.by_car, places[leg])
    offer, time = transport.all_times(node, day, places[leg + 1])
    until, since = times.until[time] + day * DAY, times.since[time] + day * DAY
    if behind is not None:
        until = behind.first_ends.searchsorted(np.minimum(until, (day + 1) * DAY), "right")
    if ahead is not None:
        since = ahead.last_starts.searchsorted(np.maximum(since, day * DAY))
    kept = undominated(offer, until, since, times.value[time], times.departs[time])
    offer, time = offer[kept], time[kept]
    worth = stock.value[offer] + times.value[time]
    burdens = np.vstack([-worth, -until[kept], since[kept], problem.uses[:, offer]]).T.tolist()
    return [transport.ride(int(offer[each]), day, int(time[each])) for each in _front(burdens)]


def _front(burdens: Sequence[Sequence[int]]) -> list[int]:
    """Those that no other is at or below in every respect."""
    front: list[int] = []
    for each in sorted(range(len(burdens)), key=lambda each: tuple(burdens[each])):
        if not any(all(map(le, burdens[other], burdens[each])) for other in front):
            front.append(each)
    return front
