"""Counted wishes, and how far a wish that is not met has come."""

import pytest

from tests.solver.checks import solved
from tests.solver.towns import ask, both_ways, leg, notepad, restaurant, sight, stay
from tests.solver.worlds import HOME, usd
from wayhold.planning.solver.explain import explain
from wayhold.trips.offers import Mode
from wayhold.trips.request import Objective
from wayhold.trips.rules.constraints import constraints

CANTINAS = [restaurant(f"Cantina {n}", 90, cuisines=["Mexican"], rating=4) for n in range(3)]
OFFERS = notepad(stay("Inn", 100), *CANTINAS, *(restaurant(f"Deli {n}", 5) for n in range(9)))


def extents(trip):
    return [wish.extent(trip) for wish in constraints(trip.request, False).preferred]


@pytest.mark.parametrize("objective", Objective)
@pytest.mark.parametrize(
    "wish",
    [{"cuisines": [{"name": "Mexican", "times": 4}]}, {"rated": [{"rating": 4, "times": 4}]}],
)
@pytest.mark.parametrize(("dollars", "extent"), [(999, "3 of 4 times"), (569, "2 of 4 times")])
def test_a_counted_preference_is_met_as_far_as_it_can_be(objective, wish, dollars, extent):
    found = solved(ask(budget=usd(dollars), full_days=False, if_possible=wish), OFFERS, objective)
    assert (found.proven, extents(found.itinerary)) == (True, [extent])


def test_a_preference_met_in_full_comes_before_one_met_in_part():
    wishes = {"budget": usd(400), "rated": [{"rating": 4, "times": 4}]}
    trip = solved(ask(full_days=False, if_possible=wishes), OFFERS).itinerary
    assert extents(trip) == [None, "1 of 4 times"]


def test_a_hard_wish_for_rated_meals_is_eased_by_just_enough():
    why = explain(ask(rated=[{"rating": 4, "times": 5}]), OFFERS)
    assert why.summary == (
        "No trip meets this wish: at least 5 meals rated 4 or more. "
        "Settle for at least 3 meals rated 4 or more."
    )
    assert [each.times for each in why.changes[0].request.rated] == [3]


@pytest.mark.parametrize(
    ("wish", "extent"),
    [
        ({"budget": usd(400)}, "$120 over"),
        ({"budget": usd(520)}, None),
        ({"caps": {"stay": usd(350)}}, "$5 over"),
        ({"house_rules": ["pets"]}, "1 of 2 stays"),
        ({"banned_modes": ["bus"]}, "2 of 3 legs"),
        ({"required_modes": ["bus"]}, "0 of 2 legs"),
        ({"required_modes": ["taxi"]}, None),
        ({"windows": [{"event": "departs", "latest": "20:00"}]}, "2 of 3 legs"),
        ({"city_nights": {"Bath": 2}}, "1 of 2 nights"),
        ({"city_nights": {"Avon": 1}}, "3 nights, not 1"),
        ({"cuisines": ["Thai"]}, None),
        ({"avoid": ["Inn"]}, None),
        ({}, "1 of 2 days"),
    ],
)
def test_each_kind_of_wish_says_how_far_it_is_met(wish, extent):
    offers = notepad(
        *both_ways(HOME, "Avon", mode=Mode.TAXI)[:1],
        leg("Avon", "Bath", mode=Mode.BUS, departs=23 * 60),
        leg("Bath", HOME, mode=Mode.TAXI),
        *(stay("Inn", 100, forbids=["pets"], min_nights=3), stay("Spa", 55, "Bath")),
        *(
            restaurant(f"Deli {n}", 5, first_day=ask().dates[1], last_day=ask().dates[1])
            for n in range(3)
        ),
        sight("Park", first_day=ask().dates[1], last_day=ask().dates[1]),
    )
    request = ask(4, ["Avon", "Bath"], include=[f"Deli {n}" for n in range(3)])
    trip = solved(request, offers).itinerary
    rules = constraints(ask(4, ["Avon", "Bath"], if_possible=wish), False)
    assert rules.preferred[0].extent(trip) == extent
