"""The solver against an exhaustive search. `campaign.py` runs the same checks on more seeds."""

import dataclasses

import pytest

from tests.solver import checks, mending, revising
from tests.solver.worlds import world
from wayhold.planning.solver.solve import solve
from wayhold.trips.money import Money
from wayhold.trips.request import Objective, Wishes
from wayhold.trips.rules import wishes
from wayhold.trips.rules.constraints import constraints
from wayhold.trips.rules.rule import Wish

SEEDS = range(70)


@pytest.mark.parametrize("seed", SEEDS)
def test_both_objectives_equal_the_oracle_before_and_after_a_sell_out(seed, few_departures):
    checks.is_exact(*world(seed), seed)


@pytest.mark.parametrize("seed", range(10))
def test_routes_of_four_cities_equal_the_oracle(seed):
    checks.is_exact(*world(seed, stops=[4]), seed)


@pytest.mark.parametrize("seed", range(3, 10))
def test_drives_that_start_on_any_quarter_hour_equal_the_oracle(seed):
    checks.is_exact(*world(seed, stops=[1]), seed)


@pytest.mark.parametrize("seeds", [range(30), range(30, 60), range(60, 90)])
def test_repairs_of_damaged_trips_equal_the_oracle(seeds, few_departures):
    outcomes = {outcome for seed in seeds for outcome in mending.is_exact(*world(seed), seed)}
    assert outcomes == {"Solution", "Unsatisfiable"}


@pytest.mark.parametrize("seeds", [range(25), range(25, 50)])
def test_revisions_equal_the_oracle(seeds, few_departures):
    outcomes = {outcome for seed in seeds for outcome in revising.is_exact(*world(seed), seed)}
    assert outcomes == {"Solution", "Unchanged", "Unsatisfiable"}


def test_closures_and_the_clock_equal_the_oracle(few_departures):
    outcomes = {checks.is_exact_when_overtaken(*world(seed), seed) for seed in range(40)}
    assert outcomes == {True, False}


@pytest.mark.parametrize("seed", range(100, 116))
def test_the_minimum_budget_is_met_and_a_cent_or_a_dollar_less_is_refused(seed, few_departures):
    checks.knows_the_minimum(*world(seed))


@pytest.mark.parametrize("seed", range(200, 240))
def test_conflicts_are_minimal_and_every_suggested_change_solves(seed):
    checks.is_explained(*world(seed))


def test_the_seeds_exercise_every_wish_and_both_outcomes():
    used, outcomes = set(), set()
    for request, notepad in map(world, SEEDS):
        rules = constraints(request, notepad.declares_full_days(request.origin))
        used |= {type(wish) for wish in (*rules.hard, *rules.preferred)}
        outcomes.add(type(solve(request, notepad, Objective.CHEAPEST)).__name__)
    every = {
        each for each in vars(wishes).values() if isinstance(each, type) and issubclass(each, Wish)
    }
    assert used == every
    assert outcomes == {"Solution", "Unsatisfiable"}


@pytest.mark.parametrize("seed", range(20))
def test_prices_a_million_times_larger_are_solved_as_exactly(seed, few_departures):
    request, notepad = world(seed)
    request = request.model_copy(
        update={"budget": None, "caps": {}, "nightly_cap": None, "if_possible": Wishes()}
    )

    def dearer(offers):
        prices = (Money(minor=offer.price.minor * 10**6 + 1, currency="USD") for offer in offers)
        return [
            each.model_copy(update={"price": p}) for each, p in zip(offers, prices, strict=True)
        ]

    kinds = ("legs", "stays", "restaurants", "attractions")
    notepad = dataclasses.replace(notepad, **{k: dearer(getattr(notepad, k)) for k in kinds})
    for objective in Objective:
        checks.equals_the_oracle(request, notepad, objective)
