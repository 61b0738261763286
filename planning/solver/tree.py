"""The tree of routes. Each level adds a stop, and every node is bounded by several tables."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from wayhold.planning.solver.arrays import NEVER, Floats, Ints, run_starts
from wayhold.planning.solver.bounds import Table
from wayhold.planning.solver.plan import Route
from wayhold.planning.solver.pricing import FEW_STOPS
from wayhold.planning.solver.transport import BEFORE
from wayhold.planning.solver.work import Work

_MOST_BRANCHINGS = 150
"""For finding one table's best valid route."""
_PER_BRANCHING, _PER_NODE, _PER_CELL = 200, 15, 0.03


@dataclass(order=True)
class Node:
    rank: tuple[float, int, int]
    """First comes the highest bound and then, so that ties don't fan out, the deepest."""
    tree: "Tree" = field(compare=False)
    route: Route = field(compare=False)
    left: Floats | None = field(compare=False)
    """The route's worth on leaving for its last city, by table and `before`."""
    bounds: Floats = field(compare=False)
    siblings: Iterator["Node"] = field(compare=False)
    """The rest of its parent's branches, made only as they are needed."""

    @property
    def bound(self) -> float:
        return -self.rank[0]


class _Branches(NamedTuple):
    day: Ints
    city: Ints
    bounds: Floats
    """By table and branch."""
    leave: Floats
    """What the route is worth when it leaves its last stop, by table, nights there and `before`."""


class Tree:
    def __init__(self, tables: Sequence[Table], cars: Sequence[bool], work: Work) -> None:
        """A table of weight 0 only rules routes out, unless it is the only one."""
        self.tables, self._cars, self._work = tables, cars, work
        self._problem, self._numbers = tables[0].problem, itertools.count()
        self._weight = np.array([[table.weight] for table in tables])
        self._valued = (self._weight[:, 0] > 0) | (len(tables) == 1)
        self._constant = np.array([[table.constant] for table in tables])
        self._cities = np.stack([table.prices.cities for table in tables])
        self._refund = np.array([table.prices.refund for table in tables])
        self._priced = np.stack([table.priced for table in tables])
        self._visits = np.stack([table.visits.transpose(3, 2, 0, 1) for table in tables], 2)
        self._nights = np.stack([table.nights for table in tables])
        self._onward = np.stack([each.onward.reshape(len(each.onward), -1) for each in tables], 1)

    @property
    def roots(self) -> list[Node]:
        starts = np.stack([table.starts for table in self.tables], 1)
        nodes = (
            Node((-float(each[self._valued].min()), 0, 0), self, Route(car), None, each, iter(()))
            for car in self._cars
            for each in [starts[int(car)]]
        )
        return sorted(node for node in nodes if node.bound > NEVER)

    def branch(self, node: Node, target: float, valid: bool = True) -> Iterator[Node]:
        """The node's children whose bounds reach the target, best first."""
        route, tours, stops = node.route, self._problem.tours, self._problem.stock.stops
        day, city, bounds, leave = self._extend(route, node.left)
        alive = (bounds[~self._valued] >= 0).all(0) & (bounds[0] > NEVER)
        if valid:
            alive &= tours.onward(route.cities)[city]
        if valid and len(route.cities) + 1 == stops:
            # With every city known, the part of the refund that they don't earn is not due.
            unearned = self._refund - self._cities[:, list(route.cities)].sum(1)
            bounds -= unearned[:, None] - self._cities[:, city]
        least = bounds[self._valued].min(0)
        order = np.flatnonzero(alive & (least >= target))
        order = order[np.argsort(-least[order], kind="stable")]

        def children() -> Iterator[Node]:
            for at in order:
                self._work.charge(_PER_NODE)
                longer = route.then(int(city[at]), int(day[at]))
                if not valid or stops <= FEW_STOPS or tours.can_finish(longer, self._work):
                    rank = (-float(least[at]), -len(longer.cities), next(self._numbers))
                    left = leave[:, longer.day - route.day]
                    yield Node(rank, self, longer, left, bounds[:, at], siblings)

        siblings = children()
        return siblings

    def _extend(self, route: Route, left: Floats | None) -> _Branches:
        stock, transport = self._problem.stock, self._problem.transport
        leg = len(route.cities)
        if left is None:
            city, day, days = stock.home, 0, (0, 1)
            leave = np.zeros((len(self.tables), 1, BEFORE))
        else:
            city, day = route.cities[-1], route.days[-1]
            days = (day + 1, stock.nights - stock.stops + leg + 1)
            source = transport.node(route.by_car, (stock.home, *route.cities)[-2])
            hops, came = transport.hops(leg - 1), transport.between(leg - 1, source, day, city)
            arrive = left[:, hops.before[came]] + self._gain(leg - 1, came)
            ways = self._visits[city][hops.missed[came]] + arrive.T[:, :, None, None]
            leave = ways.max(0) + self._nights[:, :, day, city, None]
        hops, node = transport.hops(leg), transport.node(route.by_car, city)
        go = slice(*hops.key.searchsorted([transport.key(node, each) for each in days]).tolist())
        starts = run_starts(hops.key[go])
        worth = leave[:, hops.day[go] - day, hops.before[go]] + self._gain(leg, go)
        worth += self._onward[leg][:, hops.reaching[go]]
        bounds = np.maximum.reduceat(worth, starts, 1) if len(starts) else worth
        cities = hops.target[go][starts] % transport.places
        self._work.charge(_PER_BRANCHING + _PER_CELL * (worth.size + leave.size))
        return _Branches(hops.day[go][starts], cities, bounds + self._constant, leave)

    def _gain(self, leg: int, which: slice) -> Floats:
        hops = self._problem.transport.hops(leg)
        gain: Floats = self._priced[:, hops.offer[which]] + self._weight * hops.value[which]
        return gain


def peak(table: Table, cars: Sequence[bool], valid: bool, work: Work) -> tuple[Route | None, float]:
    """The table's best route, and a bound on every valid one.

    The route may repeat a city, unless a valid one is asked for and is soon found.
    """
    tree = Tree([table], cars, work)
    best, worth, branchings = None, NEVER, 0

    def descend(nodes: Iterable[Node]) -> None:
        nonlocal best, worth, branchings
        for node in nodes:
            if node.bound <= worth + table.rounding or branchings > _MOST_BRANCHINGS:
                return
            if len(node.route.cities) == table.problem.stock.stops:
                best, worth = node.route, node.bound
            else:
                branchings += valid
                descend(tree.branch(node, NEVER, valid))

    descend(tree.roots)
    if branchings > _MOST_BRANCHINGS:
        return peak(table, cars, False, work)
    return best, worth + table.rounding
