"""Later turns whose right answer can be worked out by eye."""

import datetime as dt

import pytest

from tests.solver.checks import solved
from tests.solver.mending import cents, mended
from tests.solver.towns import ask, both_ways, leg, may, notepad, restaurant, sight, stay
from tests.solver.worlds import HOME, usd
from wayhold.planning.solver.explain import explain
from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.mend import mend
from wayhold.planning.solver.solve import Unsatisfiable
from wayhold.trips.clock import Slot
from wayhold.trips.offers import Kind, Mode
from wayhold.trips.request import Objective, Region, Request

BEST, CHEAPEST = Objective.BEST, Objective.CHEAPEST
DAY = dt.timedelta(1)
INN, PALACE = stay("Inn", 100), stay("Palace", 50, rating=5)
DINERS = [restaurant(f"Diner {number}", 10) for number in range(12)]


def changed(request, **changes):
    return Request.model_validate({**dict(request), **changes})


def revised(trip, offers, objective=BEST, fees=None, **changes):
    footing = {"keep": trip.items, "fees": fees or {}, "before": trip.request}
    return mended(changed(trip.request, **changes), offers, objective, **footing).itinerary


def names(items, kind=None):
    return [item.offer.name for item in items if kind in (None, item.offer.kind)]


def adding(offers, *more):
    return offers.holding([*offers.offers, *more])


@pytest.fixture
def town():
    """A trip with the Inn, and a notepad in which far better offers have since appeared."""
    offers = notepad(INN, restaurant("Deli", 20), sight("Park"))
    trip = solved(ask(full_days=False, budget=usd(2000)), offers, BEST).itinerary
    return trip, adding(
        offers, PALACE, sight("Zoo", rating=5), *both_ways(HOME, "Avon", 1, 1, Mode.TAXI)
    )


@pytest.mark.parametrize("objective", Objective)
@pytest.mark.parametrize(
    "turn",
    [
        {"budget": usd(320)},
        {"budget": None},
        {"banned_modes": ["flight"]},
        {"if_possible": {"include": ["Park"]}},
    ],
)
def test_a_turn_that_the_trip_already_satisfies_changes_nothing(town, objective, turn):
    trip, offers = town
    assert revised(trip, offers, objective, **turn).items == trip.items


@pytest.mark.parametrize(
    ("before", "after", "hotel"),
    [
        ({"avoid": ["Palace"]}, {"avoid": []}, "Palace"),
        ({"longest_drive_minutes": 300}, {"longest_drive_minutes": 400}, "Palace"),
        ({"longest_drive_minutes": 300}, {"longest_drive_minutes": 200}, "Inn"),
        ({"room_type": "not shared"}, {"room_type": "private"}, "Inn"),
        ({"nightly_cap": usd(100)}, {"nightly_cap": None}, "Inn"),
    ],
)
def test_only_a_looser_wish_makes_the_cheapest_trip_cheaper(before, after, hotel):
    trip = solved(ask(**before), notepad(INN)).itinerary
    offers = adding(notepad(INN), PALACE)
    assert names(revised(trip, offers, CHEAPEST, **after).items, Kind.STAY) == [hotel]
    assert revised(trip, offers, BEST, **after).items == trip.items


def test_a_saving_that_its_fee_eats_is_not_taken():
    offers = notepad(INN, PALACE)
    trip = solved(ask(avoid=["Palace"]), offers).itinerary
    (inn,) = (item for item in trip.items if item.slot == Slot.STAY)
    assert revised(trip, offers, CHEAPEST, {inn: usd(100)}, avoid=[]).items == trip.items
    assert inn not in revised(trip, offers, CHEAPEST, {inn: cents(9999)}, avoid=[]).items


@pytest.mark.parametrize("objective", Objective)
def test_more_money_meets_a_preference_that_it_held_back(objective):
    offers = notepad(INN, restaurant("Siam", 20, cuisines=["Thai"]))
    trip = solved(ask(budget=usd(300), if_possible={"cuisines": ["Thai"]}), offers).itinerary
    assert revised(trip, offers, objective, budget=usd(319)).items == trip.items
    richer = revised(trip, offers, objective, budget=usd(320))
    assert names(set(richer.items) - set(trip.items)) == ["Siam"]


def test_a_larger_party_gets_the_same_things_at_the_same_times(town):
    trip, offers = town
    more = revised(trip, offers, travellers=5)
    assert [item.place for item in more.items] == [item.place for item in trip.items]


def test_other_dates_get_the_same_things_though_each_date_has_its_own_flight():
    def flights(date):
        terms = {"departs": 600, "first_day": date, "last_day": date}
        return both_ways(HOME, "Avon", 80, 1, Mode.FLIGHT, **terms)

    offers = notepad(
        INN, restaurant("Deli", 20), *(f for d in (3, 5, 10, 12) for f in flights(may(d)))
    )
    trip = solved(ask(full_days=False), offers, BEST).itinerary
    offers = adding(offers, PALACE, *both_ways(HOME, "Avon", 1, 1, Mode.TAXI))
    later = revised(trip, offers, start=may(10), end=may(12))
    assert [(item.offer.name, item.starts - 7 * DAY) for item in later.items] == [
        (item.offer.name, item.starts) for item in trip.items
    ]


@pytest.mark.parametrize(("end", "nights"), [(4, [1]), (7, [2, 2])])
def test_fewer_or_more_nights_are_at_the_same_hotel(town, end, nights):
    trip, offers = town
    stays = [it for it in revised(trip, offers, end=may(end)).items if it.slot == Slot.STAY]
    assert [(item.offer.name, item.nights) for item in stays] == [("Inn", n) for n in nights]


@pytest.mark.parametrize("start", [3, 4])
def test_other_dates_keep_the_way_of_travelling_and_its_hours_before_any_visit(start):
    offers = notepad(*both_ways(HOME, "Avon", hours=9), INN, *DINERS)
    trip = solved(ask(3, full_days=False), offers, BEST).itinerary
    flights = [leg(HOME, "Avon", 200, 1, Mode.FLIGHT, departs=300)]
    flights.append(leg("Avon", HOME, 200, 1, Mode.FLIGHT, departs=1400))
    moved = revised(trip, adding(offers, *flights), start=may(start), end=may(2 * start - 1))
    assert [(way, item.starts.time()) for item, way in moved.legs] == [
        (way, item.starts.time()) for item, way in trip.legs
    ]


def test_a_region_keeps_its_city_when_nothing_else_can_stay():
    legs = [*both_ways(HOME, "Avon", mode=Mode.TAXI), *both_ways(HOME, "Bath", mode=Mode.TAXI)]
    offers = notepad(
        *legs, *both_ways(HOME, "Avon", 10), INN, stay("Barn", 150), stay("Spa", 120, "Bath")
    )
    trip = solved(ask(to=Region(region="Land")), offers).itinerary
    again = revised(trip, offers, avoid=["Inn"], banned_modes=["car"])
    assert names(again.items, Kind.STAY) == ["Barn"]


def test_another_destination_keeps_nothing_and_pays_the_fees(town):
    trip, _ = town
    bath = notepad(*both_ways(HOME, "Bath"), stay("Spa", 120, "Bath"))
    fees = {item: item.price for item in trip.items}
    assert names(revised(trip, bath, fees=fees, destination="Bath").items) == ["car", "Spa", "car"]
    footing = Footing(usd(0), keep=trip.items, fees=fees, before=trip.request)
    asked = changed(trip.request, destination="Bath", budget=usd(400))
    assert explain(asked, bath, None, footing).minimum_budget == usd(340) + trip.cost()


def test_a_new_day_is_filled_and_an_untouched_one_gains_nothing():
    offers = notepad(INN, restaurant("Deli", 10))
    trip = solved(ask(full_days=False), offers, BEST).itinerary
    longer = revised(trip, adding(offers, *DINERS[:3]), end=may(7))
    assert [longer.on(date) for date in (may(3), may(4))] == [trip.on(may(3)), trip.on(may(4))]
    assert len(names(longer.items, Kind.MEAL)) == 4


def test_an_untouched_day_gains_only_what_a_new_wish_needs(town):
    trip, offers = town
    offers = adding(offers, *DINERS, restaurant("Siam", 20, cuisines=["Thai"]))
    assert names(set(revised(trip, offers, cuisines=["Thai"]).items) ^ set(trip.items)) == ["Siam"]


@pytest.fixture
def flown():
    """Out by a $300 flight and home by taxi, with a $10 train out on sale too."""
    out = leg(HOME, "Avon", 300, 1, Mode.FLIGHT, departs=480)
    offers = notepad(out, leg("Avon", HOME, mode=Mode.TAXI), INN, *DINERS[:3])
    trip = solved(ask(full_days=False), offers, BEST).itinerary
    return trip, adding(offers, leg(HOME, "Avon", 10, 1, Mode.TRAIN, departs=480))


def test_a_flight_outweighs_several_free_meals(flown):
    trip, offers = flown
    flight, budget = trip.items[0], trip.cost() - usd(30)
    for fees in ({}, {flight: usd(100)}):
        kept = revised(trip, offers, fees=fees, budget=budget)
        assert names(kept.items) == ["flight", "Inn", "taxi"]


def test_meals_with_fees_outweigh_a_flight_that_is_free_to_give_up(flown):
    trip, offers = flown
    fees = {item: usd(5) for item in trip.items if item.offer.kind == "meal"}
    changed = revised(trip, offers, fees=fees, budget=trip.cost() - usd(15))
    assert names(set(trip.items) - set(changed.items)) == ["flight"]


def test_a_fee_counts_against_the_budget_and_not_against_a_cap(flown):
    trip, offers = flown
    footing = Footing(usd(7), keep=trip.items, fees={trip.items[0]: usd(300)}, before=trip.request)
    asked = changed(trip.request, banned_modes=["flight"], caps={Kind.TRANSPORT: usd(60)})
    assert mend(changed(asked, budget=usd(567)), offers, BEST, footing).itinerary.cost() == usd(260)
    poorer = changed(asked, budget=usd(566), caps={})
    assert mend(poorer, offers, BEST, footing) == Unsatisfiable()
    why = explain(poorer, offers, None, footing)
    assert why.minimum_budget == usd(567)
    assert why.summary.startswith(
        "No trip meets these together: a budget of $566; no flights. "
        "$7 of the budget is already spent; giving up flight on May 3 costs $300 in fees. "
    )


def test_a_booked_item_stays_before_its_proposed_replacement(flown):
    trip, offers = flown
    train = solved(trip.request, offers).itinerary.items[0]
    footing = {"keep": trip.items[:-1], "former": [train], "before": trip.request}
    assert mended(trip.request, offers, **footing).itinerary.items == trip.items
    asked = changed(trip.request, banned_modes=["flight"])
    offers = adding(offers, leg(HOME, "Avon", 1, 1, Mode.BUS, departs=480))
    assert mended(asked, offers, **footing).itinerary.items[0] == train
