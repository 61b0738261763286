"""Visits that take longer than an hour, and those sold by date and start."""

import datetime as dt
from dataclasses import replace

import pytest

from tests.solver.checks import equals_the_oracle, solved
from tests.solver.towns import ask, both_ways, leg, may, notepad, restaurant, sight, stay
from tests.solver.worlds import HOME
from wayhold.planning.solver.solve import Unsatisfiable, solve
from wayhold.trips import clock
from wayhold.trips.offers import Kind, Mode, Opening, Venue
from wayhold.trips.request import Objective
from wayhold.trips.rules.common_sense import TimeIsReal

BEST = Objective.BEST


def tour(name, date, start, minutes, city="Avon"):
    hours = [Opening(date.weekday(), start, start + minutes)]
    return sight(name, 30, city, minutes=minutes, first_day=date, last_day=date, hours=hours)


def visits(trip):
    return [item for item in trip.items if item.offer.kind == Kind.ATTRACTION]


def test_the_shortest_visit_is_the_least_that_a_venue_can_state():
    (least,) = Venue.model_fields["minutes"].metadata
    assert least.ge == clock.SHORTEST_VISIT


def test_a_tour_runs_from_its_start_for_its_minutes_and_the_rules_insist():
    offers = notepad(stay("Inn", 100), tour("Cruise", may(4), 14 * 60 + 45, 180))
    trip = solved(ask(), offers, BEST).itinerary
    (visit,) = visits(trip)
    assert (visit.starts.time(), visit.ends.time()) == (dt.time(14, 45), dt.time(17, 45))
    short = visit.model_copy(update={"ends": visit.starts + 60 * clock.MINUTE})
    items = tuple(short if item == visit else item for item in trip.items)
    assert not TimeIsReal().holds(replace(trip, items=items))


def test_a_tour_that_overruns_its_slot_is_left_out():
    offers = notepad(stay("Inn", 100), tour("Hike", may(4), 10 * 60, 121))
    assert visits(solved(ask(), offers, BEST).itinerary) == []


@pytest.mark.parametrize(("minutes", "fits"), [(90, True), (91, False)])
def test_a_long_visit_must_fit_between_two_legs_of_one_afternoon(minutes, fits):
    night_taxi = leg(HOME, "Avon", 50, 24, Mode.TAXI, departs=15 * 60)
    home = leg("Avon", HOME, mode=Mode.TAXI, departs=16 * 60 + 30)
    offers = notepad(night_taxi, home, stay("Inn", 100), sight("Museum", minutes=minutes))
    assert len(visits(equals_the_oracle(ask(1), offers, BEST))) == fits


def test_hundreds_of_dated_starts_give_each_tour_once_with_a_proof():
    request = ask(6, ["Avon", "Bath"])
    tours = [
        tour(f"Tour {number}", date, start, 90, city)
        for city in request.destination
        for number in range(12)
        for date in request.dates
        for start in (600, 900)
    ]
    legs = [*both_ways(HOME, "Avon"), *both_ways("Avon", "Bath"), *both_ways(HOME, "Bath")]
    found = solved(request, notepad(*legs, stay("Inn", 90), stay("Spa", 90, "Bath"), *tours), BEST)
    assert found.proven
    seen = [item.offer.venue for item in visits(found.itinerary)]
    assert len(seen) == len(set(seen)) >= 2 * (request.nights - 1)


def test_a_day_without_any_tour_cannot_be_full():
    diners = [restaurant(f"Diner {number}", 20) for number in range(6)]
    tours = [tour(name, may(4), 600, 90) for name in ("Walk", "Ride")]
    offers = notepad(stay("Inn", 100), *diners, *tours, full_days=True)
    assert solve(ask(3), offers, BEST) == Unsatisfiable()
    assert len(visits(solved(ask(2), offers, BEST).itinerary)) == 1
