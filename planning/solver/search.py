"""Best-first branch and bound over routes, with beams to find good trips early."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from wayhold.planning.solver.arrays import NEVER, Floats
from wayhold.planning.solver.bounds import Prices, Table
from wayhold.planning.solver.draft import Draft, draft
from wayhold.planning.solver.leaf import settle
from wayhold.planning.solver.plan import Plan, Route
from wayhold.planning.solver.pricing import FEW_STOPS, Pricing
from wayhold.planning.solver.problem import Problem
from wayhold.planning.solver.seating import realise
from wayhold.planning.solver.shortlist import Shortlists
from wayhold.planning.solver.tree import Node, Tree, peak
from wayhold.planning.solver.work import Work

_MOST_PRICINGS = 60
_MOST_TABLES = 8
_FIRST_BEAM = 8
_PATIENCE = 10
"""Times the next beam's width: the branchings without a whole route after which it is sent."""
_PER_TABLE, _PER_CELL, _PER_DRAFTED = 1200, 0.003, 100


class Outcome(NamedTuple):
    plan: Plan | None
    value: int
    proven: bool
    """No plan has a better objective. Without a plan: none is worth more than the floor."""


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
        self._shortlists: dict[Tree, Shortlists] = {}
        self._settled: set[Route] = set()
        self._unsettled = NEVER
        """The highest bound among routes whose models ran out of work."""

    def run(self) -> Outcome:
        stock = self._problem.stock
        roots: list[Node] = []
        for cars in self._groups():
            if tables := self._price(cars):
                tree = Tree(tables, cars, self._work)
                self._shortlists[tree] = Shortlists(self._problem, tables)
                roots += tree.roots
                if stock.kept_cities:
                    # If the work runs out, the trip is at least no worse for being planned again.
                    self._beam(tree.roots, _FIRST_BEAM, stock.agrees_with_kept)
                if stock.stops > FEW_STOPS:
                    self._beam(tree.roots, _FIRST_BEAM // 2)
        bound = self._explore(roots)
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
        self._work.charge(_PER_DRAFTED * (len(route.cities) + problem.stock.nights))
        if problem.within_limits(made.offers()):
            self._consider(realise(problem, made))
        return made

    def _groups(self) -> list[Sequence[bool]]:
        """Long routes with the car and without differ too much to share the prices of cities."""
        problem, stock = self._problem, self._problem.stock
        if stock.home < stock.stops or not all(problem.required):
            return []
        if stock.stops <= FEW_STOPS:
            return [(False, True)]
        return [(car,) for car in (True, False) if problem.tours.can_finish(Route(car), self._work)]

    def _price(self, cars: Sequence[bool]) -> list[Table]:
        """Tables to search with, or none if they leave nothing to search for."""
        problem, pricing = self._problem, Pricing(self._problem)
        tables: list[Table] = []
        rooms: dict[int, Table] = {}
        tops: dict[Table, float] = {}
        stop_at = self._work.spent + self._work.to_improve // 2

        def tabulate(prices: Prices) -> tuple[Table, Floats] | None:
            table = Table(problem, prices)
            self._work.charge(_PER_TABLE + _PER_CELL * table.cells)
            if max(table.starts[int(car)] for car in cars) < self._target(table):
                return None
            route, tops[table] = peak(table, cars, not pricing.of_cities, self._work)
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
            worthwhile = max(problem.stock.scale.grain / 4, gap / 50 if self._plan else 0)
            if self._left() <= 0 or self._work.spent > stop_at:
                break
            if not pricing.advance(tops[table], worthwhile):
                break
        tightest = sorted(tables[1:], key=tops.__getitem__)[: _MOST_TABLES - 1]
        return [tables[0], *tightest, *rooms.values()]

    def _explore(self, roots: list[Node]) -> float:
        """Returns the highest bound among routes that were not settled."""
        stock = self._problem.stock
        queue, width, branchings = sorted(roots), _FIRST_BEAM, 0
        while queue and queue[0].bound >= self._value + 1 and self._left() > 0:
            node = heapq.heappop(queue)
            onward = [node.siblings]
            if len(node.route.cities) == stock.stops:
                self._settle(node)
                branchings = 0
            else:
                onward.append(node.tree.branch(node, self._value + 1))
                branchings += 1
            for nodes in onward:
                for following in islice(nodes, 1):
                    heapq.heappush(queue, following)
            if branchings >= _PATIENCE * width:
                self._beam(roots, width)
                width, branchings = 3 * width, 0
        return max(self._unsettled, queue[0].bound if queue else NEVER)

    def _beam(
        self, roots: list[Node], width: int, wanted: Callable[[Route], bool] | None = None
    ) -> None:
        """Follows only the best few routes of each length, and settles the best at the end."""
        level = roots
        for _ in range(self._problem.stock.stops):
            branches = heapq.merge(*(node.tree.branch(node, self._value + 1) for node in level))
            level, seen = [], Counter[object]()
            for node in branches:
                route = node.route
                # Or else one order of cities, with its nights split every way, fills the beam.
                place = route.by_car, route.cities[-1], frozenset(route.cities)
                if seen[place] < 2 and (wanted is None or wanted(route)):
                    seen[place] += 1
                    level.append(node)
                    if len(level) == width:
                        break
        for node in level[:3]:
            self._settle(node)

    def _settle(self, node: Node) -> None:
        if node.route in self._settled or node.bound < self._value + 1:
            return
        self._settled.add(node.route)
        tables, work = node.tree.tables, self._work
        bounds = dict(zip(tables, node.bounds.tolist(), strict=True))
        self._draft(
            min((each for each in tables if each.weight), key=bounds.__getitem__), node.route
        )
        complete = node.bound < self._value + 1
        if not complete and self._left() > 0:
            spare = node.bounds - [self._target(table) for table in tables]
            # One hard route must not take all the work, nor starve while there is no trip.
            effort = max(work.to_improve // 2, 0 if self._plan else work.spent // 2)
            plan, complete = settle(
                self._shortlists[node.tree], node.route, spare, self._value, work, effort
            )
            self._consider(plan)
        if not complete:
            self._unsettled = max(self._unsettled, node.bound)
