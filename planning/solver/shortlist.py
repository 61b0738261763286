"""Cuts a route's offers to those that could be in a plan better than the best so far.

An offer goes if others are as good in every way, or if taking it would cost more of some table's
bound than the table has to spare.
"""

from collections.abc import Sequence
from functools import cache
from operator import le
from typing import NamedTuple

import numpy as np

from wayhold.planning.solver.arrays import NEVER, Flags, Floats, Ints, ints
from wayhold.planning.solver.bounds import Table
from wayhold.planning.solver.outings import PER_FULL_DAY, Venues
from wayhold.planning.solver.plan import Ride, Route, Run
from wayhold.planning.solver.problem import Problem
from wayhold.planning.solver.scale import SLOTS
from wayhold.planning.solver.transport import undominated
from wayhold.trips.clock import DAY

Stop = tuple[int, int, int]
_MOST_RIVALS = 200
"""Venues are compared with so many of the best and of the cheapest, not with all."""
_MOST_LODGINGS = 2000


class Edges(NamedTuple):
    """The moments at which arriving later, or leaving sooner, loses a stop some visit."""

    last_starts: tuple[int, ...] = ()
    first_ends: tuple[int, ...] = ()


class _Runs(NamedTuple):
    runs: list[Run]
    worth: Floats
    """By run and table."""
    loss: Floats
    """How far the stop's best lodging with the run falls short of its best."""


class _Venues(NamedTuple):
    offers: Ints
    beaten_by: Floats
    """By offer and table, how far enough others are ahead of it."""


class Shortlists:
    """For one search. What doesn't depend on the best plan so far is worked out once."""

    def __init__(self, problem: Problem, tables: Sequence[Table]) -> None:
        self.problem, self._tables = problem, tables
        self._priced = np.stack([table.priced for table in tables], 1)
        self._free = np.stack([table.lodging.free for table in tables], 3)
        self._best = np.stack([table.lodging.best for table in tables], 3)
        self._runs, self._venues = cache(self._list_runs), cache(self._list_venues)
        self._rides, self._edges = cache(self._list_rides), cache(self._list_edges)

    def runs(self, stops: Sequence[Stop], spare: Floats) -> list[Run]:
        """Empty if no way to spend all the nights is within what every table can spare.

        Stays are the coarsest choices, so this closes most of the gap that multipliers leave.
        """
        found: list[Run] = []
        losses = np.zeros((1, len(spare)))
        for stop in stops:
            city, first, last = stop
            runs, worth, loss = self._runs(stop)
            best = self._best[last - first, first, city]
            reached: dict[int, list[Floats]] = {first: [losses + best]}
            close = np.flatnonzero((loss <= spare).all(1)).tolist()
            for at in close:
                run, end = runs[at], runs[at].day + runs[at].nights
                if run.day in reached:
                    reached[run.day] = [_gathered(reached[run.day])]
                    after = reached[run.day][0] - worth[at]
                    after = after[(after - self._free[last - end, end, city] <= spare).all(1)]
                    if len(after):
                        reached.setdefault(end, []).append(after)
                        found.append(run)
            if last not in reached:
                return []
            losses = _gathered(reached[last])
        return found

    def _list_runs(self, stop: Stop) -> _Runs:
        city, first, last = stop
        problem, stock, which = self.problem, self.problem.stock, self.problem.stays.of(city)
        offers = problem.stays.offer[which].tolist()
        uses = problem.uses[:, offers].T.tolist()
        runs, rests = [], []
        for day in range(first, last):
            for end in range(day + 1, last + 1):
                rest = self._free[day - first, first, city] + self._free[last - end, end, city]
                if rest[0] == NEVER:
                    continue
                fitting = np.flatnonzero(problem.stays.fit(which, day, end - day)).tolist()
                options = [stock.run(offers[at], day, end - day) for at in fitting]
                burdens = [
                    [
                        -int(stock.value[run.offer]) * run.paid - stock.run_extra(run),
                        *(use * run.paid for use in uses[at]),
                    ]
                    for run, at in zip(options, fitting, strict=True)
                ]
                front = _front(burdens)
                runs += [options[each] for each in front]
                rests += [rest] * len(front)
        worth = self._priced[[run.offer for run in runs]] * [[run.paid] for run in runs]
        worth += np.outer(list(map(stock.run_extra, runs)), [each.weight for each in self._tables])
        return _Runs(runs, worth, self._best[last - first, first, city] - worth - rests)

    def venues(self, kind: Venues, stop: Stop, spare: Floats) -> tuple[int, ...]:
        offers, beaten_by = self._venues(kind, stop)
        return tuple(offers[(beaten_by <= spare).all(1)].tolist())

    def _list_venues(self, kind: Venues, stop: Stop) -> _Venues:
        """A venue is beaten when so many are better that one is always free to take its place."""
        city, first, last = stop
        problem, stock = self.problem, self.problem.stock
        during = (1 << (last + 1) * DAY) - (1 << first * DAY)
        opens = {offer: kind.calendar[offer].minutes & during for offer in kind.in_city[city]}
        offers = ints([offer for offer, minutes in opens.items() if minutes])
        burdens = np.vstack([-stock.value[offers], problem.uses[:, offers]])
        order = np.lexsort(burdens[::-1])
        offers, burdens = offers[order], burdens[:, order]
        kept = np.array([offer in stock.kept_venues for offer in offers.tolist()], dtype=bool)
        rivals = self._rivals(kind, offers, kept)
        hours: dict[int, int] = {}
        which = ints([hours.setdefault(opens[offer], len(hours)) for offer in offers.tolist()])
        theirs, rival_hours = np.unique(which[rivals], return_inverse=True)
        listed = list(hours)
        wider = [[listed[at] & each == each for each in listed] for at in theirs.tolist()]
        covers = np.array(wider, dtype=bool).reshape(len(theirs), len(listed))
        takes = ints([kind.calendar[offer].takes for offer in offers.tolist()])
        covers = covers[rival_hours][:, which] & (takes[rivals, None] <= takes)

        seats = len(SLOTS[kind.kind]) * (last - first + 1)
        # One that only ever costs is taken only to fill a full day.
        needed = PER_FULL_DAY[kind.kind] * (last - first - 1) * problem.full_days
        better = covers & (rivals[:, None] < np.arange(len(offers)))
        for burden in burdens:
            better &= burden[rivals, None] <= burden
        standing = kept | (better.sum(0) < np.where((burdens >= 0).all(0), needed, seats))

        priced = self._priced[offers[standing]]
        others = np.where(covers[:, standing, None], self._priced[offers[rivals], None], NEVER)
        ranked = np.full((seats + 1, *priced.shape), NEVER)
        ranked[0] = np.inf
        ranked[1 : len(rivals) + 1] = -np.sort(-others, 0)[:seats]
        beaten_by = np.maximum(ranked[seats], np.minimum(ranked[needed], 0)) - priced
        beaten_by[kept[standing]] = NEVER
        return _Venues(offers[standing], beaten_by)

    def _rivals(self, kind: Venues, offers: Ints, kept: Flags) -> Ints:
        """Positions of offers that could be moved about with no other consequence."""
        alone = np.array([offer in kind.alone for offer in offers.tolist()], dtype=bool)
        rivals = np.flatnonzero(alone & ~kept)
        cheapest = np.argsort(self.problem.stock.cost[offers[rivals]], kind="stable")
        return np.union1d(rivals[:_MOST_RIVALS], rivals[cheapest[:_MOST_RIVALS]])

    def edges(self, offers: Sequence[Sequence[int]], stop: Stop) -> Edges:
        """From a stop's venues of each kind."""
        models = {
            id(kind.calendar[offer]): (kind, offer)
            for kind, listed in zip(self.problem.venues, offers, strict=True)
            for offer in listed
        }
        each = [self._edges(kind, offer, *stop[1:]) for kind, offer in models.values()]
        return Edges(*(tuple(sorted(set().union(*side))) for side in zip(*each, strict=True)))

    def _list_edges(self, kind: Venues, offer: int, first: int, last: int) -> Edges:
        calendar = kind.calendar[offer]
        stretches = [
            stretch
            for (day, _), cell in calendar.stretches.items()
            if first <= day <= last
            for stretch in cell
        ]
        return Edges(
            tuple(late for _, late in stretches),
            tuple(early + calendar.takes for early, _ in stretches),
        )

    def rides(
        self, route: Route, leg: int, behind: Edges | None, ahead: Edges | None
    ) -> list[Ride]:
        """Where a stop has no edges given, every minute there counts."""
        stock = self.problem.stock
        places, day = (stock.home, *route.cities, stock.home), (*route.days, stock.nights)[leg]
        node = self.problem.transport.node(route.by_car, places[leg])
        # A ride leaves less than a day before its own, so earlier edges tell no two apart.
        ends = behind and tuple(end for end in behind.first_ends if end > (day - 1) * DAY)
        return self._rides(node, day, places[leg + 1], ends, ahead and ahead.last_starts)

    def _list_rides(
        self,
        node: int,
        day: int,
        to: int,
        first_ends: tuple[int, ...] | None,
        last_starts: tuple[int, ...] | None,
    ) -> list[Ride]:
        problem, transport, times = (
            self.problem,
            self.problem.transport,
            self.problem.transport.times,
        )
        offer, time = transport.all_times(node, day, to)
        until, since = times.until[time] + day * DAY, times.since[time] + day * DAY
        if first_ends is not None:
            until = ints(first_ends).searchsorted(until, "right")
        if last_starts is not None:
            since = ints(last_starts).searchsorted(since)
        kept = undominated(offer, until, since, times.value[time], times.departs[time])
        offer, time = offer[kept], time[kept]
        worth = problem.stock.value[offer] + times.value[time]
        burdens = np.vstack([-worth, -until[kept], since[kept], problem.uses[:, offer]]).T.tolist()
        return [transport.ride(int(offer[each]), day, int(time[each])) for each in _front(burdens)]


def _gathered(losses: list[Floats]) -> Floats:
    """Too many ways are replaced by one that is as good as any of them in every table."""
    together = np.concatenate(losses)
    return together if len(together) <= _MOST_LODGINGS else together.min(0, keepdims=True)


def _front(burdens: Sequence[list[int]]) -> list[int]:
    """Those that no other is at or below in every respect."""
    front: list[int] = []
    for each in sorted(range(len(burdens)), key=lambda each: burdens[each]):
        if not any(all(map(le, burdens[other], burdens[each])) for other in reversed(front)):
            front.append(each)
    return front
