"""What the trips look like, and how the solver behaves at its limits."""

import datetime as dt
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import combinations

import pytest

from tests.solver.checks import sold_out, solved, with_budget
from tests.solver.towns import ask, both_ways, leg, may, notepad, restaurant, sight, stay
from tests.solver.worlds import HOME, usd, world
from wayhold.planning.solver import solve as solving
from wayhold.planning.solver import transport
from wayhold.planning.solver.problem import Problem
from wayhold.planning.solver.search import search
from wayhold.planning.solver.solve import OutOfWork, Unsatisfiable, solve
from wayhold.planning.solver.stock import Stock
from wayhold.planning.solver.work import Work
from wayhold.trips.clock import Slot
from wayhold.trips.offers import Kind, Mode
from wayhold.trips.request import Objective, Region
from wayhold.trips.rules.rule import Filter
from wayhold.trips.score import Yardstick, score

BEST, CHEAPEST = Objective.BEST, Objective.CHEAPEST
DINERS = [restaurant(f"Diner {number}", 20 + number) for number in range(9)]


def names(found, kind):
    return [item.offer.name for item in found.itinerary.items if item.offer.kind == kind]


def test_the_score_is_points_at_the_yardstick_plus_allowances_less_cost():
    offers = notepad(stay("Inn", 200, rating=4, serves=2), restaurant("Deli", 20, rating=5))
    trip = solved(ask(travellers=2), offers, BEST).itinerary
    assert Yardstick.of(offers) == Yardstick(point=100, meal=4000, sight=0)
    points = 2 * 30 + (5 + 2 * 6) - 2 * 3 * 8
    assert score(trip, Yardstick.of(offers)) == 2 * (points * 100 + 4000) - 54_000


def test_best_does_not_drive_twenty_hours_to_save_thirty_dollars():
    flights = both_ways(HOME, "Avon", 115, 3, Mode.FLIGHT, departs=600)
    offers = notepad(*both_ways(HOME, "Avon", 100, 20), *flights, stay("Inn", 100))
    assert names(solved(ask(4), offers, BEST), Kind.TRANSPORT) == ["flight"] * 2
    assert names(solved(ask(4), offers, CHEAPEST), Kind.TRANSPORT) == ["car"] * 2


def test_best_pays_a_little_for_two_stars_and_not_a_lot_for_a_tenth_of_one():
    stays = [stay("Dump", 90, rating=2), stay("Inn", 100, rating=4), stay("Spa", 150, rating="4.1")]
    assert names(solved(ask(), notepad(*stays), BEST), Kind.STAY) == ["Inn"]


def test_best_takes_a_room_of_ones_own_over_a_slightly_cheaper_dormitory():
    stays = [stay("Hostel", 70, room="shared"), stay("Inn", 90)]
    assert names(solved(ask(), notepad(*stays), BEST), Kind.STAY) == ["Inn"]


def test_an_unrated_stay_is_not_taken_for_a_bad_one():
    stays = [stay("Dump", 100, rating=1), stay("Unknown", 100)]
    assert names(solved(ask(), notepad(*stays), BEST), Kind.STAY) == ["Unknown"]


def test_best_eats_on_travel_days_and_cheapest_does_not():
    offers = notepad(stay("Inn", 100), *DINERS, sight("Park"), full_days=True)
    for objective, dates in ((BEST, {may(3), may(4), may(5)}), (CHEAPEST, {may(4)})):
        items = solved(ask(), offers, objective).itinerary.items
        assert {item.date for item in items if item.offer.kind == Kind.MEAL} == dates


def test_best_fills_what_fits_where_full_days_cannot_be_had():
    found = solved(ask(4), notepad(stay("Inn", 100), *DINERS[:4]), BEST)
    assert len(names(found, Kind.MEAL)) == 4


@pytest.mark.parametrize("objective", Objective)
def test_drives_start_at_a_humane_hour_and_hotels_are_not_changed_for_nothing(objective):
    found = solved(ask(4), notepad(stay("Inn", 100), stay("Lodge", 100)), objective)
    assert all(8 <= item.starts.hour < 12 for item, _ in found.itinerary.legs)
    assert len(names(found, Kind.STAY)) == 1


def test_nights_are_split_around_one_that_is_sold_out():
    inn = stay("Inn", 50, capacity=1, min_nights=2)
    offers = notepad(inn, stay("Lodge", 200), taken={(inn.id, may(5)): 1})
    items = [item for item in solved(ask(4), offers).itinerary.items if item.slot == Slot.STAY]
    assert [(item.offer.name, item.nights) for item in items] == [("Inn", 2), ("Lodge", 2)]


def test_a_long_drive_starts_early_enough_for_the_next_day_to_be_full():
    offers = notepad(
        *both_ways(HOME, "Avon", hours=31), stay("Inn", 100), *DINERS, sight("Park"), full_days=True
    )
    (out, _), _ = solved(ask(), offers).itinerary.legs
    assert out.ends <= dt.datetime(2027, 5, 4, 9)


def test_a_drive_starts_early_enough_to_catch_the_flight_home():
    home = leg("Avon", HOME, mode=Mode.FLIGHT, departs=120)
    offers = notepad(leg(HOME, "Avon", hours=22, mode=Mode.TAXI), home, stay("Inn", 100))
    (out, _), _ = solved(ask(1), offers).itinerary.legs
    assert out.starts.time() <= dt.time(2, 30)


def test_a_preference_yields_to_the_budget():
    offers = notepad(stay("Inn", 100, rating=3), stay("Spa", 300, rating=5))
    wish = {"min_rating": {"stay": 5}}
    assert names(solved(ask(if_possible=wish), offers), Kind.STAY) == ["Spa"]
    assert names(solved(ask(if_possible=wish, budget=usd(699)), offers), Kind.STAY) == ["Inn"]


def country(cities, restaurants=24):
    """Every city is like every other, so ties are everywhere."""
    towns = [f"Town {number}" for number in range(cities)]
    offers = [each for pair in combinations((HOME, *towns), 2) for each in both_ways(*pair)]
    for town in towns:
        offers += [stay(f"Inn {n}", 100 + 40 * (n // 2), town, rating=3 + n // 2) for n in range(4)]
        offers += [restaurant(f"Diner {n}", 10 + n, town, rating=n % 6) for n in range(restaurants)]
        offers += [sight(f"Park {n}", 0, town) for n in range(10)]
    return notepad(*offers, full_days=True)


@pytest.mark.parametrize("objective", Objective)
def test_after_one_room_sells_out_only_that_stay_changes(objective):
    request, offers = ask(6, Region(region="Land", cities=3)), country(5)
    before = solved(request, offers, objective).itinerary.items
    lost = [item for item in before if item.slot == Slot.STAY][1]
    # Another order of the same offers, so that only `keep` can bring the same ties back.
    offers = notepad(
        *offers.legs[::-1],
        *offers.stays[::-1],
        *offers.restaurants,
        *offers.attractions[::-1],
        full_days=True,
    )
    keep = [item for item in before if item != lost]
    after = solved(request, sold_out(offers, lost), objective, keep).itinerary.items
    assert [item for item in before if item not in after] == [lost]


@pytest.mark.parametrize("objective", Objective)
def test_thirty_nights_in_ten_cities_give_a_valid_trip(objective):
    found = solved(ask(30, Region(region="Land", cities=10)), country(12), objective)
    assert len(found.itinerary.stops) == 10


def test_a_long_trip_is_found_on_exactly_its_least_budget():
    request, offers = ask(20, Region(region="Land", cities=6)), country(7)
    least = solved(request, offers).itinerary.cost()
    assert solved(with_budget(request, least.minor), offers, BEST).itinerary.cost() == least


def test_the_same_request_gives_the_same_trip_from_any_thread():
    cases = [(*world(seed), objective) for seed in range(20) for objective in Objective]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(lambda case: solve(*case), cases))
    assert together == [solve(*case) for case in cases]


def test_running_out_of_work_is_never_called_unsatisfiable_or_proven(monkeypatch):
    monkeypatch.setattr(solving, "Work", lambda **_: Work(to_improve=0, to_find=0))
    starved = [(case, solve(*case, BEST)) for case in map(world, range(60))]
    monkeypatch.undo()
    assert any(isinstance(found, OutOfWork) for _, found in starved)
    for case, found in starved:
        full = solve(*case, BEST)
        if found == Unsatisfiable():
            assert full == found
        elif getattr(found, "proven", False):
            yardstick = Yardstick.of(case[1])
            assert score(found.itinerary, yardstick) == score(full.itinerary, yardstick)


def test_a_notepad_with_too_many_departures_is_refused_with_advice(monkeypatch):
    monkeypatch.setattr(transport, "MOST_DEPARTURES", 100)
    found = solve(ask(6, Region(region="Land", cities=3)), country(5), BEST)
    assert "choose a smaller region" in found.reason


def test_a_new_filter_needs_no_encoding():
    @dataclass(frozen=True)
    class NoInns(Filter):
        name = "no_inns"
        describe = waiver = str

        def admits(self, offer):
            return offer.name != "Inn"

    stock = Stock(ask(), notepad(stay("Inn", 50), stay("Lodge", 80)), CHEAPEST)
    (run,) = search(Problem(stock, [NoInns()]), Work()).plan.runs
    assert stock.offers[run.offer].name == "Lodge"
