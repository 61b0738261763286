"""Which cities can follow which, whatever the days, times and prices."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wayhold.planning.solver.arrays import Flags
from wayhold.planning.solver.plan import Route
from wayhold.planning.solver.stock import Stock
from wayhold.planning.solver.transport import Transport
from wayhold.planning.solver.work import Work

_PER_STATE = 15
_MOST_STATES = 20_000
"""Enough for every subset of ten cities. Past it, a route gets the benefit of the doubt."""


class Tours:
    """A route visits a city from each of `required`, and follows each of `orders`."""

    def __init__(
        self,
        stock: Stock,
        transport: Transport,
        required: Sequence[frozenset[int]],
        orders: Sequence[Sequence[int]],
    ) -> None:
        self._stock, self._transport = stock, transport
        self._required, self._orders = required, orders
        self._certain = frozenset().union(*(cities for cities in required if len(cities) == 1))
        self._finishes: dict[tuple[int, frozenset[int]], bool] = {}

    def onward(self, visited: Sequence[int]) -> Flags:
        """The cities that the wishes allow next."""
        allowed = np.ones(len(self._stock.names), dtype=bool)
        allowed[[*visited, self._stock.home]] = False
        for order in self._orders:
            allowed[[city for city in order if city not in visited][1:]] = False
        for cities in self._owed(frozenset(visited)):
            allowed[[city for city in range(len(allowed)) if city not in cities]] = False
        return allowed

    def _owed(self, visited: frozenset[int]) -> list[frozenset[int]]:
        """The next city must be in all of these."""
        left, missing = self._stock.stops - len(visited), self._certain - visited
        if len(missing) > left:
            return [frozenset()]
        if left == 1:
            return [cities for cities in self._required if cities.isdisjoint(visited)]
        return [missing] if len(missing) == left else []

    def allows(self, cities: Sequence[int]) -> bool:
        return all(self.onward(cities[:stop])[city] for stop, city in enumerate(cities))

    def can_finish(self, route: Route, work: Work) -> bool:
        """Whether legs lead on through enough other cities and home.

        The bounds can't tell, as they may go back and forth between two cities for ever.
        """
        here, known = (self._stock.home, *route.cities)[-1], len(self._finishes)
        finishes = self._leads_home(route.by_car, here, frozenset(route.cities))
        work.charge(_PER_STATE * (len(self._finishes) - known))
        return finishes

    def _leads_home(self, by_car: bool, here: int, visited: frozenset[int]) -> bool:
        node, home = self._transport.node(by_car, here), self._stock.home
        if len(visited) == self._stock.stops:
            return home in self._links[node]
        if self._exits[by_car] <= visited:
            return False
        known = self._finishes.get((node, visited))
        if known is None:
            if len(self._finishes) >= _MOST_STATES:
                return True
            onward = self._links[node].intersection(*self._owed(visited)) - visited - {home}
            known = self._finishes[node, visited] = any(
                self._leads_home(by_car, city, visited | {city})
                for city in sorted(onward, key=lambda city: (city not in self._certain, city))
            )
        return known

    @cached_property
    def _exits(self) -> list[set[int]]:
        """The cities with a leg home, without the car and with it."""
        home, node = self._stock.home, self._transport.node
        return [
            {city for city in range(home) if home in self._links[node(by_car, city)]}
            for by_car in (False, True)
        ]

    @cached_property
    def _links(self) -> list[frozenset[int]]:
        transport = self._transport
        linked = np.zeros((transport.nodes, transport.places), dtype=bool)
        for leg in {0, 1, self._stock.stops}:
            hops = transport.hops(leg)
            linked[hops.leaving % transport.nodes, hops.target % transport.places] = True
        return [frozenset(np.flatnonzero(row).tolist()) for row in linked]
