"""Tunes the multipliers by cutting planes, inside a box that moves with the best so far."""

import numpy as np
from ortools.linear_solver import pywraplp  # type: ignore[import-untyped]

from wayhold.planning.solver.arrays import Floats
from wayhold.planning.solver.bounds import Prices
from wayhold.planning.solver.draft import Draft
from wayhold.planning.solver.problem import Problem

FEW_STOPS = 3
"""Up to here, branching rules out repeated cities faster than prices would."""
# How far a multiplier may move at first: in points for counts, and in money's own worth for money.
_MONEY_BOX, _COUNT_BOX, _CITY_BOX = 1000.0, 20.0, 60.0
_GROWTH = 3.0
_TYPICAL_PRICE = 2000
_INERTIA = 1e-4
"""Keeps a multiplier still where no draft says which way it should go."""


class Pricing:
    """Multipliers are for the problem's rows, and then for rows over the cities of a route."""

    def __init__(self, problem: Problem) -> None:
        self._problem, stock = problem, problem.stock
        places = len(stock.names)
        choice = stock.home > stock.stops
        sets = [each for each in dict.fromkeys(problem.required) if choice and len(each) <= 3]
        once = np.eye(places)[: stock.home if sets or stock.stops > FEW_STOPS else 0]
        owed = [[-float(city in cities) for city in range(places)] for cities in sets]
        self._city_uses = np.vstack([once, np.reshape(owed, (-1, places))])
        self._city_limits = np.array([1.0] * len(once) + [-1.0] * len(owed))
        rows, count = problem.rows, len(self._city_limits)
        self.of_cities = count > 0
        self._unit = np.array(
            [stock.step if row.money else stock.scale.grain for row in rows]
            + [stock.scale.grain] * count
        )
        box = [(_MONEY_BOX if row.money else _COUNT_BOX) * row.priced for row in rows]
        self._box = np.array(box + [_CITY_BOX] * count)
        if stock.standing.steers:
            # A row may have to outbid a kept item, which is worth far more than any points.
            kept = stock.scale.per_item / self._unit[: len(rows)]
            reach = np.where([row.money for row in rows], kept / _TYPICAL_PRICE, kept)
            self._box[: len(rows)] = np.maximum(box, reach * (np.array(box) > 0))
        self._centre = self._latest = np.zeros(len(self._unit))
        self._bound = np.inf
        self._cuts: list[tuple[float, Floats]] = []

    def prices(self) -> Prices:
        """The latest proposal."""
        rows, cities = np.split(self._latest * self._unit, [len(self._problem.rows)])
        return Prices(rows, cities @ self._city_uses, float(cities @ self._city_limits))

    def room_in(self, row: int) -> Prices:
        """Prices that find the most room that one row can have."""
        rows = np.eye(len(self._problem.rows))[row]
        return Prices(rows, np.zeros(len(self._problem.stock.names)), weight=0.0)

    def learn(self, made: Draft) -> Floats:
        """Takes a draft as a cut. Returns the room that it leaves in each row."""
        problem, stock, offers = self._problem, self._problem.stock, made.offers()
        kept = len(stock.kept_venues.intersection(offers))
        value = (
            float(stock.value[offers].sum())
            + sum(ride.value for ride in made.rides)
            + sum(map(stock.run_extra, made.runs))
            + stock.stops * stock.hotel_change
            + kept * stock.per_kept
        )
        room = np.concatenate(
            [
                problem.limits - problem.uses[:, offers].sum(1),
                self._city_limits - self._city_uses[:, made.route.cities].sum(1),
            ]
        )
        self._cuts.append((value / stock.scale.grain, room * self._unit / stock.scale.grain))
        return room

    def advance(self, bound: float, worthwhile: float) -> bool:
        """Given the latest proposal's bound, makes another if that could gain enough."""
        grain = self._problem.stock.scale.grain
        if bound < self._bound:
            self._box[np.abs(self._latest - self._centre) > 0.99 * self._box] *= _GROWTH
            self._centre, self._bound = self._latest, bound
        heights = [value + float(slopes @ self._centre) for value, slopes in self._cuts]
        _, slopes_at_zero = self._cuts[0]
        if (slopes_at_zero[self._box > 0] >= 0).all():
            return False
        lp = pywraplp.Solver("prices", pywraplp.Solver.GLOP_LINEAR_PROGRAMMING)
        drop, goal = lp.NumVar(-lp.infinity(), lp.infinity(), ""), lp.Objective()
        goal.SetCoefficient(drop, 1)
        moves = [
            (row, sign, lp.NumVar(0, float(most), ""))
            for row, (box, centre) in enumerate(zip(self._box, self._centre, strict=True))
            for sign, most in ((1, box), (-1, min(box, centre)))
            if most > 0
        ]
        for _, _, move in moves:
            goal.SetCoefficient(move, _INERTIA)
        for height, (_, slopes) in zip(heights, self._cuts, strict=True):
            cut = lp.Constraint(height - self._bound / grain, lp.infinity())
            cut.SetCoefficient(drop, 1)
            for row, sign, move in moves:
                if slopes[row]:
                    cut.SetCoefficient(move, -sign * float(slopes[row]))
        if lp.Solve() != lp.OPTIMAL or -drop.solution_value() * grain < worthwhile:
            return False
        latest = self._centre.copy()
        for row, sign, move in moves:
            latest[row] += sign * move.solution_value()
        self._latest = np.maximum(latest, 0)
        return True
