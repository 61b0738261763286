"""Upper bounds on what any way to finish a route can be worth.

What ties the stops together (money, cuisines, visiting a city once) is priced with multipliers
instead of being enforced. The rest is a dynamic programme over leg, day, city and coarse time.
Any multipliers give a true bound, so several tables can be kept and the least taken.
"""

from typing import NamedTuple

import numpy as np

from wayhold.planning.solver.arrays import NEVER, Flags, Floats
from wayhold.planning.solver.lodging import Lodging
from wayhold.planning.solver.outings import Outings
from wayhold.planning.solver.problem import Problem
from wayhold.planning.solver.transport import BEFORE, MISSED, SITTINGS

_ROUNDING = 1e-13
"""Of the largest sum: far more than floating point can lose, and added to every bound."""


class Prices(NamedTuple):
    rows: Floats
    cities: Floats
    """What a stop in each is charged."""
    refund: float = 0.0
    """The most that a valid route can be charged for its cities."""
    weight: float = 1.0
    """Of a plan's value. At 0 the table bounds the room left in the rows, which must reach 0."""


class Table:
    def __init__(self, problem: Problem, prices: Prices) -> None:
        self.problem, self.prices, self.weight = problem, prices, prices.weight
        stock, weight = problem.stock, prices.weight
        self.priced: Floats = weight * stock.value.astype(float)
        size = float(np.abs(self.priced).max(initial=0)) + stock.scale.grain * weight
        constant = weight * stock.stops * stock.hotel_change
        for row, price in zip(problem.rows, prices.rows.tolist(), strict=True):
            if price:
                self.priced -= price * row.uses
                size += price * float(np.abs(row.uses).max(initial=0))
                constant += price * row.limit
        size = size * 7 * len(stock.dates) + abs(constant) + float(np.abs(prices.cities).sum())
        self.rounding = _ROUNDING * size
        self.constant = constant + prices.refund + self.rounding

        self.lodging = Lodging(problem.stays, self.priced, weight)
        self.outings = [
            Outings(venues, self.priced, weight, problem.full_days) for venues in problem.venues
        ]
        self.nights = np.where(problem.nights, self.lodging.best - prices.cities, NEVER)
        """By nights, first day and city."""
        self.visits = self.outings[0].best + self.outings[1].best
        """By nights, `before`, `missed` and city."""
        all_full = problem.full_days and not stock.past.short_days
        self.visits[~_reachable(stock.longest, all_full)] = NEVER
        self.cells = self.visits.size * 4 + stock.longest * problem.stays.streak.size * 2
        self._sweep()

    def _sweep(self) -> None:
        stock, transport = self.problem.stock, self.problem.transport
        days, places, last = len(stock.dates), transport.places, stock.nights
        onward = np.full((stock.stops + 1, MISSED, days, 2, places), NEVER)
        onward[-1, :, last, :, stock.home] = 0
        gains: dict[int, Floats] = {}
        for leg in range(stock.stops, -1, -1):
            hops = transport.hops(leg)
            if id(hops) not in gains:
                gains[id(hops)] = self.priced[hops.offer] + self.weight * hops.value
            leave = np.full((BEFORE, days, 2, places), NEVER)
            gain = gains[id(hops)] + onward[leg].ravel()[hops.reaching]
            np.maximum.at(leave.ravel(), hops.leaving, gain)
            self.cells += 4 * len(gain)
            for nights in range(1, stock.longest + 1 if leg else 0):
                latest = last - (stock.stops - leg) - nights
                first = latest if leg == stock.stops else leg - 1
                stop = (min(latest, 0) if leg == 1 else latest) + 1
                if first < stop:
                    ahead = leave[:, None, first + nights : stop + nights]
                    ways = ahead + self.visits[nights, :, :, None, None]
                    best = onward[leg - 1, :, first:stop]
                    np.maximum(best, ways.max(0) + self.nights[nights, first:stop, None], out=best)
                    self.cells += ways.size
        self.onward = onward.reshape(stock.stops + 1, MISSED, days, 2 * places)
        """By the leg just taken, `missed`, its day and the node that it reached."""
        self.starts: Floats = leave[0, 0, :, stock.home] + self.constant
        """The bounds without the car and with it."""

    def stop(self, city: int, first: int, last: int) -> Floats:
        """By `before` and `missed`."""
        nights = last - first
        value: Floats = self.visits[nights, :, :, city] + self.nights[nights, first, city]
        return value


def _reachable(longest: int, full_days: bool) -> Flags:
    nights, before, missed = np.indices((longest + 1, BEFORE, MISSED))
    # One more, because the hop onward may have given a contested sitting to the next city.
    connects = missed <= nights * SITTINGS + before + 1
    reachable: Flags = connects & ~(full_days & (nights > 1) & (missed > SITTINGS))
    return reachable
