"""What must hold for any request. The tests run these on a few seeds, and a campaign on many."""

import random
from dataclasses import replace

from tests.solver.oracle import merit, optimum
from tests.solver.worlds import overtaken
from wayhold.planning.checker import violations
from wayhold.planning.solver.explain import MARGIN_DAYS, explain
from wayhold.planning.solver.solve import Solution, Unsatisfiable, solve
from wayhold.planning.solver.trials import Trials
from wayhold.planning.solver.work import Work
from wayhold.trips.money import Money
from wayhold.trips.request import Objective, Request, Wishes
from wayhold.trips.rules.constraints import constraints
from wayhold.trips.why_not import WhyNot


def solved(request, notepad, objective=Objective.CHEAPEST, keep=()):
    """The solver's trip, which must exist, pass the Checker and be available."""
    found = solve(request, notepad, objective, keep)
    assert isinstance(found, Solution), found
    trip = found.itinerary
    assert violations(trip, constraints(request, notepad.declares_full_days(request.origin))) == []
    for item in trip.items:
        assert not item.has_begun(notepad.present)
        assert all(notepad.has(item.offer, date, request.travellers) for date in item.dates)
    return found


def equals_the_oracle(request, notepad, objective, keep=()):
    """Returns the trip, if there is one."""
    expected = optimum(request, notepad, objective, keep)
    if expected is None:
        assert solve(request, notepad, objective, keep) == Unsatisfiable()
        return None
    found = solved(request, notepad, objective, keep)
    assert found.proven
    assert merit(found.itinerary, notepad, objective, keep) == expected
    return found.itinerary


def sold_out(notepad, item):
    """The notepad once other trips have taken the item's first date."""

    def limited(offers):
        return [
            offer.model_copy(update={"capacity": 99}) if offer.id == item.offer.id else offer
            for offer in offers
        ]

    kinds = ("legs", "stays", "restaurants", "attractions")
    return replace(
        notepad,
        taken={**notepad.taken, (item.offer.id, item.date): 99},
        **{kind: limited(getattr(notepad, kind)) for kind in kinds},
    )


def is_exact(request, notepad, seed):
    """Under both objectives, afresh and after one item of the trip sells out."""
    rng = random.Random(seed)
    trips = {each: equals_the_oracle(request, notepad, each) for each in Objective}
    if trips[Objective.BEST]:
        keep = rng.choice(list(trips.values())).items
        after = sold_out(notepad, rng.choice(keep))
        equals_the_oracle(request, after, rng.choice(list(Objective)), keep)
    return trips[Objective.BEST] is not None


def is_exact_when_overtaken(request, notepad, seed):
    """After disruptions, with the first day near or partly gone."""
    rng = random.Random(seed)
    notepad = overtaken(request, notepad, rng)
    trip = equals_the_oracle(request, notepad, rng.choice(list(Objective)))
    return trip is not None or not is_explained(request, notepad)


def with_budget(request, minor):
    return request.model_copy(update={"budget": Money(minor=minor, currency=request.currency)})


def knows_the_minimum(request, notepad):
    request = request.model_copy(update={"budget": None, "if_possible": Wishes()})
    waived = request.full_days is None and not notepad.declares_full_days(request.origin)
    cheapest = optimum(
        request.model_copy(update={"full_days": False}) if waived else request,
        notepad,
        Objective.CHEAPEST,
    )
    if cheapest is None:
        return False
    least = -cheapest.objective
    for objective in Objective:
        trip = solved(with_budget(request, least), notepad, objective).itinerary
        assert trip.cost().minor == least
    equals_the_oracle(with_budget(request, least * 11 // 10), notepad, Objective.BEST)
    for short in (1, 100):
        poorer = with_budget(request, least - short)
        assert all(solve(poorer, notepad, each) == Unsatisfiable() for each in Objective)
        assert explain(poorer, notepad).minimum_budget.minor == least
    return True


def is_explained(request, notepad):
    """Returns the explanation, if there is no trip."""
    why = explain(request, notepad)
    if isinstance(solve(request, notepad, Objective.CHEAPEST), Solution):
        assert isinstance(why, Solution)
        return None
    assert isinstance(why, WhyNot)
    assert why.conflicts
    assert all(conflict in why.summary for conflict in why.conflicts)
    for change in why.changes:
        changed = Request.model_validate_json(change.request.model_dump_json())
        assert solved(changed, notepad).itinerary.cost() == change.total
        assert abs(changed.start - request.start).days <= MARGIN_DAYS
        assert abs(changed.end - request.end).days <= MARGIN_DAYS
        assert change.description.lower() in why.summary.lower()

    def holds(wishes):
        return Trials(request, notepad, Work()).trip(wishes) is not None

    hard = constraints(request, notepad.declares_full_days(request.origin)).hard
    conflict = [wish for wish in hard if wish.describe() in why.conflicts]
    assert not holds(conflict)
    assert all(holds([other for other in conflict if other != wish]) for wish in conflict)
    assert why.changes or not conflict
    return why
