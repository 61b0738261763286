"""Best-first branch and bound over routes."""

import heapq
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from wayhold.planning.solver.arrays import NEVER, Floats
from wayhold.planning.solver.bounds import Bounds, Prices, Table, peak
from wayhold.planning.solver.draft import Draft, draft, realise
from wayhold.planning.solver.leaf import settle
from wayhold.planning.solver.plan import Plan, Route
from wayhold.planning.solver.pricing import Pricing
from wayhold.planning.solver.problem import Problem
from wayhold.planning.solver.shortlist import Shortlists
from wayhold.planning.solver.work import Work

_MOST_PRICINGS = 60
_MOST_TABLES = 8
_DIVE_AFTER = 100
"""Branchings without reaching a whole route, after which the search follows one to its end."""
_PER_TABLE, _PER_CELL, _PER_BRANCHING, _PER_STOP_DRAFTED = 1200, 0.003, 250, 150


class Outcome(NamedTuple):
    plan: Plan | None
    value: int
    proven: bool
    """No plan has a better objective. Without a plan: none is worth more than the floor."""


@dataclass(order=True)
class _Node:
    rank: tuple[float, int, int]
    route: Route = field(compare=False)
    left: Floats | None = field(compare=False)
    bounds: Floats = field(compare=False)
    siblings: Iterator["_Node"] = field(compare=False)
    """The next best of its parent's branches, made only when this one has been taken."""

    @property
    def bound(self) -> float:
        return -self.rank[0]


def search(
    problem: Problem, work: Work, floor: int | None = None, any_plan: bool = False
) -> Outcome:
    """The best plan worth more than the floor, or with `any_plan` the first that turns up."""
    return _Search(problem, work, floor, any_plan).run()


class _Search:
    def __init__(self, problem: Problem, work: Work, floor: int | None, any_plan: bool) -> None:
        self._problem, self._work, self._any_plan = problem, work, any_plan
        self._has_rival = floor is not None
        self._value = problem.floor if floor is None else max(floor, problem.floor)
        self._plan: Plan | None = None
        self._unsettled = NEVER
        """The highest bound among routes whose models ran out of work."""
        self._queue: list[_Node] = []
        self._numbers = itertools.count()

    def run(self) -> Outcome:
        problem, stock = self._problem, self._problem.stock
        possible = stock.home >= stock.stops and all(problem.required)
        tables = self._price() if possible else []
        bound = self._explore(tables) if tables else NEVER
        if bound < self._value + 1:
            return Outcome(self._plan, self._value, True)
        proven = self._plan is not None and (
            stock.objective_of(math.ceil(bound)) <= stock.objective_of(self._value)
        )
        return Outcome(self._plan, self._value, proven)

    def _left(self) -> int:
        if self._any_plan and self._plan:
            return 0
        return self._work.left(has_trip=self._has_rival or self._plan is not None)

    def _consider(self, plan: Plan | None) -> None:
        if plan is not None and (value := self._problem.stock.value_of(plan)) > self._value:
            self._plan, self._value = plan, value

    def _target(self, table: Table) -> int:
        """What the table's bound must reach for a better plan to exist."""
        return self._value + 1 if table.weight else 0

    def _draft(self, table: Table, route: Route) -> Draft:
        made, problem = draft(table, route), self._problem
        self._work.charge(_PER_STOP_DRAFTED * (len(route.cities) + problem.stock.nights))
        if (problem.uses[:, made.offers()].sum(1) <= problem.limits).all():
            self._consider(realise(problem, made))
        return made

    def _price(self) -> list[Table]:
        """Tables to search with, or none if they leave nothing to search for."""
        problem, pricing = self._problem, Pricing(self._problem)
        tables: list[Table] = []
        rooms: dict[int, Table] = {}
        tops: dict[Table, float] = {}
        stop_at = self._work.spent + self._work.to_improve // 2

        def tabulate(prices: Prices) -> tuple[Table, Floats] | None:
            table = Table(problem, prices)
            self._work.charge(_PER_TABLE + _PER_CELL * table.cells)
            if table.starts.max() < self._target(table):
                return None
            route, tops[table], branchings = peak(table, valid=not pricing.of_cities)
            self._work.charge(_PER_BRANCHING * branchings)
            if route is None or tops[table] < self._target(table):
                return None
            return table, pricing.learn(self._draft(table, route))

        for _ in range(_MOST_PRICINGS):
            if not (made := tabulate(pricing.prices())):
                return []
            table, room = made
            tables.append(table)
            for number, row in enumerate(problem.rows):
                if row.money and row.priced and room[number] < 0 and number not in rooms:
                    if not (made := tabulate(pricing.room_in(number))):
                        return []
                    rooms[number] = made[0]
            gap = min(tops[each] for each in tables) - self._value
            if gap < 1:
                return []
            worthwhile = max(problem.stock.grain / 4, gap / 50 if self._plan else 0)
            if self._left() <= 0 or self._work.spent > stop_at:
                break
            if not pricing.advance(tops[table], worthwhile):
                break
        tightest = sorted(tables[1:], key=tops.__getitem__)[: _MOST_TABLES - 1]
        return [tables[0], *tightest, *rooms.values()]

    def _explore(self, tables: list[Table]) -> float:
        """Returns the highest bound among routes that were not settled."""
        bounds, shortlists, queue = Bounds(tables), Shortlists(self._problem, tables), self._queue
        for by_car in (False, True):
            self._push(self._branch(bounds, Route(by_car), None))
        branchings = 0
        while queue and queue[0].bound >= self._value + 1 and self._left() > 0:
            node: _Node | None = heapq.heappop(queue)
            diving = branchings >= _DIVE_AFTER
            while node is not None:
                self._push(node.siblings)
                if len(node.route.cities) == self._problem.stock.stops:
                    self._settle(tables, shortlists, node)
                    branchings = 0
                    break
                branchings += 1
                branches = self._branch(bounds, node.route, node.left)
                node = next(branches, None) if diving else None
                if not diving:
                    self._push(branches)
        return max(self._unsettled, queue[0].bound if queue else NEVER)

    def _push(self, nodes: Iterator[_Node]) -> None:
        if node := next(nodes, None):
            heapq.heappush(self._queue, node)

    def _branch(self, bounds: Bounds, route: Route, left: Floats | None) -> Iterator[_Node]:
        day, city, each, leave = bounds.branch(route, left)
        self._work.charge(_PER_BRANCHING + 10 * _PER_CELL * (each.size * 6 + leave.size))
        valued = np.array([bool(table.weight) for table in bounds.tables])
        if len(route.cities) + 1 == self._problem.stock.stops:
            # With every city known, what their prices could have refunded is known not to be due.
            for number, table in enumerate(bounds.tables):
                charged = table.prices.cities[list(route.cities)].sum() + table.prices.cities[city]
                each[number] -= table.prices.refund - charged
        least = each[valued].min(0)
        alive = self._problem.onward(route.cities)[city] & (each[~valued] >= 0).all(0)
        alive = np.flatnonzero(alive & (least >= self._value + 1))
        alive = alive[np.argsort(-least[alive], kind="stable")]
        day, city, each, least = day[alive], city[alive], each[:, alive], least[alive]

        def nodes() -> Iterator[_Node]:
            for at in range(len(least)):
                longer = route.then(int(city[at]), int(day[at]))
                # Among equal bounds the deepest comes first, so ties don't fan out.
                rank = (-float(least[at]), -len(longer.cities), next(self._numbers))
                left = leave[:, longer.day - route.day]
                yield _Node(rank, longer, left, each[:, at], siblings)

        siblings = nodes()
        return siblings

    def _settle(self, tables: list[Table], shortlists: Shortlists, node: _Node) -> None:
        bounds = dict(zip(tables, node.bounds.tolist(), strict=True))
        tightest = min((table for table in tables if table.weight), key=bounds.__getitem__)
        self._draft(tightest, node.route)
        if node.bound < self._value + 1:
            return
        if self._left() <= 0:
            self._unsettled = max(self._unsettled, node.bound)
            return
        spare = node.bounds - [self._target(table) for table in tables]
        effort = max(self._left() // 4, self._work.to_improve // 20)
        effort = min(effort, max(self._work.to_improve // 4, self._work.spent))
        settled = settle(shortlists, node.route, spare, self._value, self._work, effort)
        self._consider(settled.plan)
        if not settled.complete:
            self._unsettled = max(self._unsettled, node.bound)
