"""Repairs or revises a trip with as few changes as it can."""

from wayhold.planning.checker import violations
from wayhold.planning.solver import untouched
from wayhold.planning.solver.footing import Footing, rules_for
from wayhold.planning.solver.pinning import stand
from wayhold.planning.solver.pins import Standing
from wayhold.planning.solver.solve import OutOfWork, Solution, Unsatisfiable, solve
from wayhold.planning.solver.turn import Turn
from wayhold.trips import clock
from wayhold.trips.itinerary import Itinerary
from wayhold.trips.notepad import Notepad
from wayhold.trips.request import Objective, Request


def mend(
    request: Request, notepad: Notepad, objective: Objective, footing: Footing
) -> Solution | Unsatisfiable | OutOfWork:
    """A valid trip with all of `fixed`, within the hard budget less `spent` and its fees.

    It meets the most preferences, then changes the least of `keep`, counting fees, then is most
    like `former`, and only then optimises. In a revision for `cheapest`, price and fees come
    straight after the preferences. Items of `fixed` and `keep` stand on their own terms, whatever
    the notepad says, and come back equal. Every other item is on the notepad's terms.

    If `fixed` and `keep` are already a valid trip, all of them stay, and only the slots of
    `former` may gain a visit, unless a revision gives reason to look for a better one.
    """
    return _Mending(request, notepad, objective, footing).run()


class _Mending:
    def __init__(
        self, request: Request, notepad: Notepad, objective: Objective, footing: Footing
    ) -> None:
        self._request, self._notepad, self._objective = request, notepad, objective
        self._footing, self._rules = footing, rules_for(request, notepad, footing)
        self._given = Itinerary.of(request, notepad.cities, footing.held, notepad.now)
        # The solver counts bare minor units, so this sum is what refuses another currency.
        self._given.cost() + footing.lost(())

    def run(self) -> Solution | Unsatisfiable | OutOfWork:
        request, before = self._request, self._footing.before
        # A trip that went elsewhere has cities on whose clocks the rules can't be read.
        elsewhere = {city for _, leg in self._given.legs for city in (leg.city, leg.to)}
        if elsewhere - self._notepad.cities.keys() or violations(self._given, self._rules):
            return self._change()
        same = self._refill()
        if before is None:
            return same
        turn = Turn(before, request, self._notepad.declares_full_days(request.origin))
        asks_more = turn.asks_more_of(same.itinerary)
        by_price = self._objective == Objective.CHEAPEST and (turn.may_save or asks_more)
        if not (asks_more or by_price or turn.may_please_more_than(same.itinerary)):
            return same
        found = self._change()
        if not isinstance(found, Solution):
            return Solution(same.itinerary, proven=False)

        def merit(trip: Itinerary) -> tuple[int, ...]:
            return *self._rules.fulfilment(trip), -self._footing.outlay(trip).minor * by_price

        better = merit(found.itinerary) > merit(same.itinerary)
        return found if better else Solution(same.itinerary, found.proven)

    def _stand(self) -> Standing:
        return stand(self._request, self._notepad, self._objective, self._footing)

    def _solve(self, standing: Standing) -> Solution | Unsatisfiable | OutOfWork:
        return solve(self._request, self._notepad, self._objective, standing=standing)

    def _refill(self) -> Solution:
        """The given trip, which is valid, with visits where it lost some."""
        given = self._given
        slots = {(date, slot) for date in self._request.dates for slot in clock.SITTINGS}
        emptied = slots & {(item.date, item.slot) for item in self._footing.former}
        emptied -= {(item.date, item.slot) for item in given.items}
        if not emptied:
            return Solution(given, proven=True)
        standing = self._stand()
        lost = [pin for pin in standing.pins if (pin.item.date, pin.item.slot) in emptied]
        found = self._solve(
            standing._replace(pins=lost, closed=slots - emptied).fixing(given.items)
        )
        return found if isinstance(found, Solution) else Solution(given, proven=False)

    def _change(self) -> Solution | Unsatisfiable | OutOfWork:
        footing, rules, standing = self._footing, self._rules, self._stand()
        found = Unsatisfiable() if standing.misfits else self._solve(standing)
        if not isinstance(found, Solution):
            return found
        trip = untouched.trimmed(found.itinerary, footing, rules)
        if len(trip.items) == len(found.itinerary.items) or standing.price_first:
            return Solution(trip, found.proven)
        # The extras took money and venues that the days being changed may have a use for.
        settled = {*footing.held, *untouched.extras(trip, footing)}
        closed = {*standing.closed, *untouched.quiet_slots(trip, footing)}
        again = self._solve(
            standing._replace(closed=closed).fixing([it for it in trip.items if it in settled])
        )
        if isinstance(again, Solution) and again.proven:
            return Solution(untouched.trimmed(again.itinerary, footing, rules), found.proven)
        return Solution(trip, proven=False)
