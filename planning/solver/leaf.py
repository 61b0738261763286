"""One route's legs, times, stays and visits, as a small exact CP-SAT model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import IntVar, LinearExpr

from wayhold.planning.solver.arrays import Floats
from wayhold.planning.solver.outings import Calendar, Venues
from wayhold.planning.solver.plan import Plan, Ride, Route, Run, Visit
from wayhold.planning.solver.problem import Problem
from wayhold.planning.solver.scale import SLOTS
from wayhold.planning.solver.shortlist import Edges, Shortlists
from wayhold.planning.solver.work import Work
from wayhold.trips import clock
from wayhold.trips.clock import Slot

Rides = tuple[Ride, ...]
_PER_NIGHT_LISTED = 100
_PER_MODEL, _PER_VARIABLE, _PER_DETERMINISTIC_SECOND = 2000, 40, 3_000_000


class Settled(NamedTuple):
    plan: Plan | None
    """None if nothing above the floor was found."""
    complete: bool
    """The route has nothing better."""


class Seat(NamedTuple):
    """A slot on a day, for venues that all fit it after the same rides."""

    day: int
    slot: Slot
    used: IntVar
    takes: int
    """The minutes of each one's visit, where the stop is modelled to the minute."""


def settle(
    shortlists: Shortlists, route: Route, spare: Floats, floor: int, work: Work, effort: int
) -> Settled:
    """The route's best plan that is worth more than the floor, within so many units of work.

    `spare` is how far each table's bound for the route is above what such a plan has to reach.
    Rides are first told apart only by the visits that they allow. If two of them then leave too
    little time between, that stop is modelled to the minute and the route is solved again.
    """
    problem = shortlists.problem
    stops = route.stops(problem.stock.nights)
    work.charge(_PER_NIGHT_LISTED * problem.stock.nights)
    if not (runs := shortlists.runs(stops, spare)):
        return Settled(None, complete=True)
    venues = [[shortlists.venues(kind, stop, spare) for kind in problem.venues] for stop in stops]
    edges: list[Edges | None] = list(map(shortlists.edges, venues, stops))
    while True:
        around = [Edges(), *edges, Edges()]
        rides = [
            shortlists.rides(route, leg, *around[leg : leg + 2]) for leg in range(len(stops) + 1)
        ]
        model = _Model(problem, rides, runs)
        for stop, offers in enumerate(venues):
            model.add_stop(stop, offers, to_the_minute=edges[stop] is None)
        settled = model.solve(floor, work, effort)
        rushed = _rushed(problem, route, settled.plan) if settled.plan else []
        if not rushed:
            return settled
        for stop in rushed:
            edges[stop] = None


def _rushed(problem: Problem, route: Route, plan: Plan) -> list[int]:
    venues = [problem.stock.venue(visit.offer) for visit in plan.visits]
    longest = {
        problem.stock.index[venue.city]: venue.minutes
        for venue in sorted(venues, key=lambda venue: venue.minutes)
    }
    return [
        stop
        for stop, city in enumerate(route.cities)
        if plan.rides[stop + 1].until - plan.rides[stop].since < longest.get(city, 0)
    ]


class _Model:
    def __init__(self, problem: Problem, rides: list[list[Ride]], runs: list[Run]) -> None:
        self._problem, self._model = problem, cp_model.CpModel()
        self._paid: list[tuple[IntVar, int, int]] = []
        """Each choice with its offer, and how many times it pays for it."""
        self._extras: list[tuple[IntVar, int]] = []
        self._cells: dict[tuple[int, Slot], list[IntVar]] = defaultdict(list)
        self._at_venue: dict[tuple[str, str], list[IntVar]] = defaultdict(list)
        self._pools: list[tuple[list[Seat], dict[int, IntVar]]] = []
        self._rides = [
            {ride: self._choice(ride.offer, 1, ride.value) for ride in options} for options in rides
        ]
        for options in self._rides:
            self._model.add_exactly_one(options.values())
        stock = problem.stock
        self._runs = {run: self._choice(run.offer, run.paid, stock.run_extra(run)) for run in runs}
        for night in range(stock.nights):
            self._model.add_exactly_one(
                chosen for run, chosen in self._runs.items() if 0 <= night - run.day < run.nights
            )

    def _choice(self, offer: int, times: int, extra: int = 0) -> IntVar:
        chosen = self._model.new_bool_var("")
        self._paid.append((chosen, offer, times))
        if extra:
            self._extras.append((chosen, extra))
        return chosen

    def add_stop(self, stop: int, offers: Sequence[Sequence[int]], to_the_minute: bool) -> None:
        came, went = self._rides[stop : stop + 2]
        seats = [
            seat
            for kind, listed in zip(self._problem.venues, offers, strict=True)
            for seat in self._add_visits(kind, listed, came, went, to_the_minute)
        ]
        if to_the_minute:
            since = _total((chosen, ride.since) for ride, chosen in came.items())
            until = _total((chosen, ride.until) for ride, chosen in went.items())
            self._model.add(until >= since)
            for takes in sorted({seat.takes for seat in seats}):
                busy = self._model.new_bool_var("")
                for seat in seats:
                    if seat.takes == takes:
                        self._model.add_implication(seat.used, busy)
                self._model.add(until - since >= takes * busy)

    def _add_visits(
        self,
        kind: Venues,
        offers: Sequence[int],
        came: dict[Ride, IntVar],
        went: dict[Ride, IntVar],
        to_the_minute: bool,
    ) -> list[Seat]:
        """Seats that suit the same venues are pooled, so the model never tells them apart."""
        stock, model = self._problem.stock, self._model
        alike: dict[int, tuple[Calendar, list[int]]] = {}
        for offer in offers:
            calendar = kind.calendar[offer]
            alike.setdefault(id(calendar), (calendar, []))[1].append(offer)
        pools: dict[frozenset[int], list[Seat]] = defaultdict(list)
        for day in range(next(iter(came)).day, next(iter(went)).day + 1):
            for slot in SLOTS[kind.kind]:
                by_stretch: dict[tuple[int, int, int], list[int]] = defaultdict(list)
                for calendar, group in alike.values():
                    for stretch in calendar.stretches.get((day, slot), ()):
                        by_stretch[*stretch, calendar.takes] += group
                by_rides: dict[tuple[Rides, Rides, int], set[int]] = defaultdict(set)
                for (early, late, takes), group in by_stretch.items():
                    inward = tuple(ride for ride in came if ride.since <= late)
                    onward = tuple(ride for ride in went if ride.until >= early + takes)
                    if inward and onward:
                        by_rides[inward, onward, takes * to_the_minute].update(group)
                for (inward, onward, takes), guests in by_rides.items():
                    kept = [
                        {offer}
                        for offer in sorted(guests & stock.kept_venues)
                        if (offer, day, slot) in stock.kept_visits
                    ]
                    seats = [model.new_bool_var("") for _ in range(len(kept) + 1)]
                    self._cells[day, slot] += seats
                    self._extras += [(used, stock.per_kept) for used in seats[1:]]
                    for suited, used in zip((guests, *kept), seats, strict=True):
                        pools[frozenset(suited)].append(Seat(day, slot, used, takes))
                    for suitable, options in ((inward, came), (onward, went)):
                        if len(suitable) < len(options):
                            others = [options[ride] for ride in options if ride not in suitable]
                            model.add_at_most_one(seats + others)
        for pool, pooled in pools.items():
            chosen = {offer: self._choice(offer, 1) for offer in sorted(pool)}
            model.add(
                LinearExpr.sum(list(chosen.values()))
                == LinearExpr.sum([seat.used for seat in pooled])
            )
            for offer, taken in chosen.items():
                self._at_venue[kind.kind, kind.identity[offer]].append(taken)
            self._pools.append((pooled, chosen))
        return [seat for pooled in pools.values() for seat in pooled]

    def _close(self, floor: int) -> None:
        problem, stock, model = self._problem, self._problem.stock, self._model
        for rivals in (*self._cells.values(), *self._at_venue.values()):
            if len(rivals) > 1:
                model.add_at_most_one(rivals)
        legs = [next(iter(options)) for options in self._rides if problem.full_days]
        needs = (*([meal] for meal in clock.MEALS), clock.SIGHTS)
        for came, went in pairwise(legs):
            for day, slots in product(range(came.day + 1, went.day), needs):
                if not stock.past.excuses(int(stock.to[came.offer]), day, slots):
                    model.add_bool_or(used for slot in slots for used in self._cells[day, slot])
        choices, offers, times = zip(*self._paid, strict=True)
        for row in problem.rows:
            uses = (row.uses[list(offers)] * times).tolist()
            model.add(_total(zip(choices, uses, strict=True)) <= row.limit)
        values = (stock.value[list(offers)] * times).tolist()
        worth = _total([*zip(choices, values, strict=True), *self._extras])
        model.add(worth > floor - stock.stops * stock.hotel_change)
        model.maximize(worth)

    def solve(self, floor: int, work: Work, effort: int) -> Settled:
        self._close(floor)
        solver = cp_model.CpSolver()
        settings = solver.parameters
        settings.num_workers = 1
        settings.max_deterministic_time = effort / _PER_DETERMINISTIC_SECOND
        settings.catch_sigint_signal = False
        settings.absolute_gap_limit = 0
        # On models this small, each of these costs more than it saves.
        settings.cp_model_presolve = False
        settings.cp_model_probing_level = 0
        settings.symmetry_level = 0
        settings.use_sat_inprocessing = False
        # They are knapsacks over assignments, which the linear relaxation all but solves.
        settings.search_branching = cp_model.LP_SEARCH
        settings.linearization_level = 2
        settings.add_lp_constraints_lazily = False
        status = solver.solve(self._model)
        work.charge(
            _PER_MODEL
            + _PER_VARIABLE * len(self._model.proto.variables)
            + _PER_DETERMINISTIC_SECOND * solver.deterministic_time
        )
        found = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
        complete = status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
        return Settled(self._plan(solver) if found else None, complete)

    def _plan(self, solver: cp_model.CpSolver) -> Plan:
        taken, cost = solver.boolean_value, self._problem.stock.cost
        visits = []
        for seats, chosen in self._pools:
            # The dearest meals go to dinner, and the cheapest to breakfast.
            used = sorted(
                (seat for seat in seats if taken(seat.used)),
                key=lambda seat: clock.SITTINGS[seat.slot].usual,
            )
            offers = sorted((each for each in chosen if taken(chosen[each])), key=cost.__getitem__)
            visits += [Visit(offer, *seat[:2]) for offer, seat in zip(offers, used, strict=True)]
        return Plan(
            tuple(ride for options in self._rides for ride in options if taken(options[ride])),
            tuple(run for run, chosen in self._runs.items() if taken(chosen)),
            tuple(visits),
        )


def _total(terms: Iterable[tuple[IntVar, int]]) -> LinearExpr:
    weighted = [term for term in terms if term[1]]
    return LinearExpr.weighted_sum([term[0] for term in weighted], [term[1] for term in weighted])
