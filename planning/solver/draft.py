"""A table's own choices along one route. Where they happen to be valid, no model is needed."""

from typing import NamedTuple

import numpy as np

from wayhold.planning.solver.bounds import Table
from wayhold.planning.solver.plan import Plan, Ride, Route, Run
from wayhold.planning.solver.transport import BEFORE, SITTINGS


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
