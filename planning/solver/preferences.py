"""Meets the most preferences, by solving with sets of them as hard wishes, largest first."""

from collections.abc import Sequence
from itertools import combinations

from wayhold.planning.solver.problem import Problem
from wayhold.planning.solver.schedule import schedule
from wayhold.planning.solver.search import Outcome, search
from wayhold.planning.solver.stock import Stock
from wayhold.planning.solver.work import Work
from wayhold.trips.request import Request
from wayhold.trips.rules.constraints import constraints
from wayhold.trips.rules.rule import Wish

_SEARCHES = 4
"""With a trip in hand, all further sets together get the work of so many searches."""


def most_preferred(request: Request, stock: Stock, work: Work) -> Outcome:
    rules = constraints(request, stock.notepad.declares_full_days(request.origin))
    preferred = [wish for wish in rules.preferred if wish not in rules.hard]
    if not preferred:
        return search(Problem(stock, rules.hard), work)
    with work.share(work.to_improve, 2 * work.to_improve) as part:
        everything = search(Problem(stock, (*rules.hard, *preferred)), part)
    if everything.plan:
        return everything
    with work.share(work.to_improve, work.to_find) as part:
        plain = search(Problem(stock, rules.hard), part)
    if plain.plan is None:
        return plain
    rest = Work(to_find=_SEARCHES * work.to_improve)

    def attempt(chosen: Sequence[Wish], floor: int | None, any_plan: bool = False) -> Outcome:
        if rest.left(has_trip=False) <= 0:
            return Outcome(None, stock.floor, False)
        with rest.share(work.to_improve // 2, work.to_improve) as part:
            return search(Problem(stock, (*rules.hard, *chosen)), part, floor, any_plan)

    def met(outcome: Outcome) -> list[Wish]:
        assert outcome.plan is not None
        trip = schedule(stock, request, outcome.plan)
        return [wish for wish in preferred if wish.holds(trip)]

    # A wish that can't be met even alone would otherwise fail in every set that has it.
    already, possible, standby = met(plain), [], plain
    for wish in preferred:
        if wish in already:
            possible.append(wish)
        elif len(preferred) > 1:
            alone = attempt([wish], None, any_plan=True)
            if alone.plan or not alone.proven:
                possible.append(wish)
            if alone.plan:
                standby = max(standby, alone._replace(proven=False), key=lambda o: len(met(o)))

    proven, found = everything.proven, None
    # The plain trip is already the best of all, so only more preferences than it has can beat it.
    least = max(len(already) + 1, len(met(standby)))
    for size in range(min(len(possible), len(preferred) - 1), least - 1, -1):
        for chosen in combinations(possible, size):
            outcome = attempt(chosen, found.value if found else None)
            proven &= outcome.proven
            found = outcome if outcome.plan else found
        if found:
            break
    work.charge(rest.spent)
    best = found or standby
    return best._replace(proven=proven and best.proven)
