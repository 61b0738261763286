"""Asks the solver which sets of a request's hard wishes can hold together."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from wayhold.planning.solver.footing import Footing, rules_for
from wayhold.planning.solver.mend import mend
from wayhold.planning.solver.pinning import stand
from wayhold.planning.solver.pins import AFRESH
from wayhold.planning.solver.preferences import most_preferred
from wayhold.planning.solver.problem import Problem
from wayhold.planning.solver.schedule import schedule
from wayhold.planning.solver.search import Outcome, search
from wayhold.planning.solver.solve import Solution
from wayhold.planning.solver.stock import Stock
from wayhold.planning.solver.work import TO_IMPROVE, Work
from wayhold.trips.itinerary import Itinerary
from wayhold.trips.money import Money
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import Kind, Leg
from wayhold.trips.request import Objective, Request
from wayhold.trips.rules.rule import Filter, Wish

_LARGEST_SET = 3
"""Up to this size, every set of wishes to give up is considered."""
_FOR_MENDING = TO_IMPROVE // 3


class Trials:
    """For one choice of places, dates and party. All answers share one allowance of work."""

    def __init__(
        self, request: Request, notepad: Notepad, work: Work, footing: Footing | None = None
    ) -> None:
        self.request, self.notepad, self.work, self.footing = request, notepad, work, footing
        self.wishes = rules_for(request, notepad, footing).hard
        self._trips: list[Itinerary] = []
        self._impossible: list[frozenset[Wish]] = []

    @cached_property
    def stock(self) -> Stock:
        return self._stock(None)

    def _stock(self, only: Kind | None) -> Stock:
        asked = self.request, self.notepad, Objective.CHEAPEST
        standing = stand(*asked, self.footing).plain() if self.footing else AFRESH
        stock = Stock(*asked, only=only, standing=standing)
        self.work.charge(stock.preparation)
        return stock

    @property
    def exhausted(self) -> bool:
        return self.work.left(has_trip=False) <= 0

    def trip(self, wishes: Collection[Wish], effort: int = TO_IMPROVE) -> Itinerary | None:
        """Any trip that meets them. With None, `impossible` tells a proof from a lack of work."""
        for trip in self._trips:
            if all(wish.holds(trip) for wish in wishes):
                return trip
        if self.impossible(wishes) or self.exhausted:
            return None
        if not self._can_leave_and_return(wishes):
            self._impossible.append(frozenset(wishes))
            return None
        with self.work.share(TO_IMPROVE, effort) as part:
            outcome = search(Problem(self.stock, list(wishes)), part, any_plan=True)
        if outcome.plan is None and outcome.proven:
            self._impossible.append(frozenset(wishes))
        return self._note(self.stock, outcome)

    def _can_leave_and_return(self, wishes: Collection[Wish]) -> bool:
        """The commonest cause of all, and one that needs no tables."""
        if self.footing and self.footing.held:
            return True
        filters = [wish for wish in wishes if isinstance(wish, Filter)]
        out, back = (
            [leg for leg in legs if all(wish.admits(leg) for wish in filters)]
            for legs in self._ends
        )
        gateways = {leg.to for leg in out} | {leg.city for leg in back}
        return bool(out and back) and len(gateways) >= min(2, self.request.city_count)

    @cached_property
    def _ends(self) -> list[list[Leg]]:
        request, legs = self.request, self.notepad.legs
        self.work.charge(len(legs) / 4)
        out = [leg for leg in legs if leg.city == request.origin]
        back = [leg for leg in legs if leg.to == request.origin]
        return [
            [leg for leg in ways if self.notepad.has(leg, date, request.travellers)]
            for ways, date in ((out, request.start), (back, request.end))
        ]

    def impossible(self, wishes: Collection[Wish]) -> bool:
        return any(known.issubset(wishes) for known in self._impossible)

    def _note(self, stock: Stock, outcome: Outcome) -> Itinerary | None:
        if outcome.plan is None:
            return None
        self._trips.append(schedule(stock, self.request, outcome.plan))
        return self._trips[-1]

    def least(self, wishes: Sequence[Wish], kind: Kind | None) -> tuple[Money, bool]:
        """The least spent on a kind or in all, and whether it is proven. Needs a known trip.

        In all, that includes what is already spent, and fees.
        """
        stock = self.stock if kind is None else self._stock(kind)
        # Not shared: this figure is the answer, so it gets the work of any other solve.
        work = Work(to_find=TO_IMPROVE)
        outcome = search(Problem(stock, wishes), work)
        self.work.charge(work.spent)
        self._note(stock, outcome)
        valid = (trip for trip in self._trips if all(wish.holds(trip) for wish in wishes))
        if self.footing and kind is None:
            return min(map(self.footing.outlay, valid)), outcome.proven
        return min(trip.cost(kind) for trip in valid), outcome.proven

    def total(self, changed: Request) -> Money | None:
        """What `cheapest` gives for a request that differs from this one only in its wishes."""
        if self.footing:
            found = mend(changed, self.notepad, Objective.CHEAPEST, self.footing)
            self.work.charge(_FOR_MENDING)
            return found.itinerary.cost() if isinstance(found, Solution) else None
        work = Work(to_find=2 * TO_IMPROVE)
        trip = self._note(self.stock, most_preferred(changed, self.stock, work))
        self.work.charge(work.spent)
        return trip.cost() if trip else None

    def conflict(self, wishes: Sequence[Wish]) -> list[Wish]:
        """Of wishes that can't all hold, some that can't, with none needless (QuickXplain)."""

        def narrow(firm: list[Wish], doubtful: list[Wish], grown: bool) -> list[Wish]:
            if grown and not self.trip(firm) and self.impossible(firm):
                return []
            if len(doubtful) <= 1:
                return doubtful
            first, second = doubtful[: len(doubtful) // 2], doubtful[len(doubtful) // 2 :]
            second = narrow(firm + first, second, True)
            return narrow(firm + second, first, bool(second)) + second

        return narrow([], list(wishes), True)

    def conflicts(self) -> Iterator[list[Wish]]:
        """Conflicts with no wish in common. There are none if no wish is to blame."""
        rest = list(self.wishes)
        while not self.trip(rest) and self.impossible(rest) and (found := self.conflict(rest)):
            yield found
            rest = [wish for wish in rest if wish not in found]

    def rest(self, dropped: Collection[Wish]) -> list[Wish]:
        return [wish for wish in self.wishes if wish not in dropped]

    def corrections(self) -> Iterator[list[Wish]]:
        """The smallest sets of wishes that leave a trip when given up."""
        level: list[frozenset[Wish]] = [frozenset()]
        for _ in range(_LARGEST_SET):
            level = list(
                dict.fromkeys(
                    dropped | {wish}
                    for dropped in level
                    if not self.exhausted
                    for wish in self.conflict(self.rest(dropped))
                )
            )
            found = False
            for dropped in level:
                if self.trip(self.rest(dropped)):
                    found = True
                    yield [wish for wish in self.wishes if wish in dropped]
            if found:
                return
        if self.trip([]):
            # Money goes last, as it can be eased by degrees where other wishes are lost whole.
            kept: list[Wish] = []
            for wish in reversed(self.wishes):
                if self.trip([*kept, wish]):
                    kept.append(wish)
            yield self.rest(kept)
