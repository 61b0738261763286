"""The best trip that a notepad holds for a request."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from wayhold.planning.solver.problem import Problem
from wayhold.planning.solver.search import Outcome, search
from wayhold.planning.solver.stock import Stock, TooDear
from wayhold.planning.solver.work import TO_FIND, TO_IMPROVE, Work
from wayhold.trips.itinerary import Item, Itinerary
from wayhold.trips.notepad import Notepad
from wayhold.trips.request import Objective, Request
from wayhold.trips.rules.constraints import Constraints, constraints
from wayhold.trips.rules.rule import Wish

_FOR_PREFERENCES = 4 * TO_IMPROVE
"""For all the sets of preferences that are tried once a trip is in hand."""
NOTHING_FOUND = (
    "the search reached its work limit with no trip found and none ruled out; "
    "try fewer cities, nights or wishes"
)


@dataclass(frozen=True)
class Solution:
    itinerary: Itinerary
    proven: bool
    """No valid trip meets more preferences, or as many with a better objective."""


@dataclass(frozen=True)
class Unsatisfiable:
    """Proven: the notepad holds no valid trip."""


@dataclass(frozen=True)
class OutOfWork:
    """The work limits ran out before a trip was found or ruled out."""

    reason: str


def solve(
    request: Request, notepad: Notepad, objective: Objective, keep: Sequence[Item] = ()
) -> Solution | Unsatisfiable | OutOfWork:
    """Meets every hard rule and the most preferences, and then optimises.

    Among equally good trips it takes one with the most of `keep` on the same date, slot and time.
    """
    try:
        stock = Stock(request, notepad, objective, keep)
    except TooDear as error:
        return OutOfWork(str(error))
    rules = constraints(request, notepad.declares_full_days(request.origin))
    outcome = _most_preferred(request, stock, rules)
    if outcome.plan is None:
        return Unsatisfiable() if outcome.proven else OutOfWork(NOTHING_FOUND)
    return Solution(stock.itinerary(request, outcome.plan), outcome.proven)


def _most_preferred(request: Request, stock: Stock, rules: Constraints) -> Outcome:
    preferred = [wish for wish in rules.preferred if wish not in rules.hard]
    if not preferred:
        return search(Problem(stock, rules.hard), Work())
    everything = search(Problem(stock, (*rules.hard, *preferred)), Work(to_find=TO_FIND // 5))
    if everything.plan:
        return everything
    best = search(Problem(stock, rules.hard), Work())
    if best.plan is None:
        return best

    def met(outcome: Outcome) -> frozenset[Wish]:
        assert outcome.plan is not None
        trip = stock.itinerary(request, outcome.plan)
        return frozenset(wish for wish in preferred if wish.holds(trip))

    left = _FOR_PREFERENCES

    def attempt(chosen: Sequence[Wish], floor: int | None, any_plan: bool = False) -> Outcome:
        nonlocal left
        if left <= 0:
            return Outcome(None, stock.floor, False)
        work = Work(min(TO_IMPROVE, left) // 2, min(TO_IMPROVE, left))
        outcome = search(Problem(stock, (*rules.hard, *chosen)), work, floor, any_plan)
        left -= work.spent
        return outcome

    # A wish that can't be met even alone would otherwise fail in every set that has it.
    count, possible = len(already := met(best)), []
    fallback = best
    for wish in preferred:
        if wish in already:
            possible.append(wish)
        elif len(preferred) > 1:
            alone = attempt([wish], None, any_plan=True)
            if alone.plan or not alone.proven:
                possible.append(wish)
            if alone.plan and len(met(alone)) > len(met(fallback)):
                fallback = alone

    proven = everything.proven
    for size in range(min(len(possible), len(preferred) - 1), count, -1):
        found: Outcome | None = None
        for chosen in combinations(possible, size):
            outcome = attempt(chosen, found.value if found else None)
            proven &= outcome.proven
            found = outcome if outcome.plan else found
        if found and size >= len(met(fallback)):
            return found._replace(proven=proven)
    return fallback._replace(proven=proven and fallback is best and best.proven)
