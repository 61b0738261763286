"""Meets the most preferences, by solving with sets of them as hard wishes, largest first."""

from collections.abc import Callable, Sequence
from itertools import combinations

from wayhold.planning.solver.footing import rules_for
from wayhold.planning.solver.problem import Problem, Towards
from wayhold.planning.solver.schedule import schedule
from wayhold.planning.solver.search import Outcome, search
from wayhold.planning.solver.stock import Stock
from wayhold.planning.solver.work import Work
from wayhold.trips.itinerary import Itinerary
from wayhold.trips.request import Request
from wayhold.trips.rules.rule import Counted, Wish

_SEARCHES = 4
"""With a trip in hand, all further sets together get the work of so many searches."""

Demands = Sequence[Wish | Towards]


def most_preferred(request: Request, stock: Stock, work: Work) -> Outcome:
    rules = rules_for(request, stock.notepad, stock.standing.footing)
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

    def attempt(chosen: Demands, floor: int | None, any_plan: bool = False) -> Outcome:
        if rest.left(has_trip=False) <= 0:
            return Outcome(None, stock.scale.floor, False)
        with rest.share(work.to_improve // 2, work.to_improve) as part:
            return search(Problem(stock, (*rules.hard, *chosen)), part, floor, any_plan)

    def trip(outcome: Outcome) -> Itinerary:
        assert outcome.plan is not None
        return schedule(stock, request, outcome.plan)

    def met(outcome: Outcome) -> list[Wish]:
        made = trip(outcome)
        return [wish for wish in preferred if wish.holds(made)]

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
    best = found or standby
    work.charge(rest.spent)
    rest = Work(to_find=_SEARCHES * work.to_improve)
    counted = [wish for wish in preferred if isinstance(wish, Counted) and wish.times > 1]
    sets = [
        (chosen, left)
        for chosen in combinations(possible, len(met(best)))
        if (left := [wish for wish in counted if wish not in chosen])
    ]
    if sets:
        best = _furthest(best, sets, attempt, lambda each: rules.fulfilment(trip(each)), stock)
    work.charge(rest.spent)
    return best._replace(proven=proven and best.proven)


def _furthest(
    best: Outcome,
    sets: Sequence[tuple[Demands, Sequence[Counted]]],
    attempt: Callable[[Demands, int | None, bool], Outcome],
    fulfilment: Callable[[Outcome], tuple[int, int]],
    stock: Stock,
) -> Outcome:
    """Goes as far as it can towards the counted wishes that each set of preferences leaves out."""
    first, proven, ceilings = best, best.proven, []
    for chosen, left in sets:
        most = wanted = sum(min(wish.times - 1, stock.most_visits(wish)) for wish in left)
        while (reached := fulfilment(best)[1]) < most:
            outcome = attempt([*chosen, Towards(left, wanted)], None, True)
            if outcome.plan and fulfilment(outcome) > fulfilment(best):
                best, reached = outcome, fulfilment(outcome)[1]
            else:
                most, proven = wanted - 1, proven and outcome.proven
            wanted = (reached + most + 1) // 2
        ceilings.append(most)
    for (chosen, left), most in zip(sets, ceilings, strict=True):
        if best is not first and most >= (reached := fulfilment(best)[1]):
            outcome = attempt([*chosen, Towards(left, reached)], best.value, False)
            proven &= outcome.proven
            if outcome.plan and fulfilment(outcome) >= fulfilment(best):
                best = outcome
    return best._replace(proven=proven)
