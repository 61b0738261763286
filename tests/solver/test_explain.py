"""The words and figures of explanations, on cases that can be checked by eye."""

import pytest

from tests.solver.towns import ask, both_ways, leg, may, notepad, restaurant, sight, stay
from tests.solver.worlds import HOME, usd
from wayhold.planning.solver.explain import explain
from wayhold.planning.solver.solve import Solution
from wayhold.trips.offers import Mode, Room
from wayhold.trips.request import Region

HOSTEL, INN = stay("Hostel", 30, room=Room.SHARED, rating=2), stay("Inn", 917, rating="4.2")


def advice(why):
    return [change.description for change in why.changes]


def test_either_more_money_or_one_wish_less_is_enough():
    why = explain(
        ask(budget=usd(900), room_type="not shared", house_rules=["pets"]), notepad(HOSTEL, INN)
    )
    assert why.summary == (
        "No trip meets these together: a budget of $900; no shared rooms. "
        "Raise the budget to $1,934, or allow shared rooms."
    )
    assert why.conflicts == ("a budget of $900", "no shared rooms")
    assert why.minimum_budget == usd(1934)
    assert [change.total for change in why.changes] == [usd(1934), usd(160)]


def test_changes_are_combined_where_no_single_one_works():
    why = explain(ask(budget=usd(150), room_type="not shared"), notepad(HOSTEL))
    assert advice(why) == ["allow shared rooms and raise the budget to $160"]
    assert why.minimum_budget is None


@pytest.mark.parametrize(
    ("wish", "expected"),
    [
        ({"caps": {"stay": usd(50)}}, "raise the cap on stays to $60"),
        ({"caps": {"transport": usd(10)}}, "raise the cap on transport to $100"),
        ({"nightly_cap": usd(10)}, "allow rooms at up to $30 a night"),
        ({"longest_drive_minutes": 60}, "allow drives of up to 3 h"),
        ({"min_rating": {"stay": 5}}, "settle for stays rated 4.2 or more"),
        ({"cuisines": [{"name": "Thai", "times": 4}]}, "settle for Thai food at least 2 times"),
        ({"cuisines": ["Greek"]}, "do without Greek food"),
        ({"banned_modes": ["car"]}, "allow self-driving"),
    ],
)
def test_a_limit_is_eased_by_just_enough(wish, expected):
    thai = [restaurant(name, 10, cuisines=["Thai"]) for name in ("Lotus", "Basil")]
    assert advice(explain(ask(**wish), notepad(HOSTEL, INN, *thai)))[0] == expected


def test_a_day_with_no_way_there_is_named_and_other_dates_are_offered():
    flight = leg(HOME, "Avon", mode=Mode.FLIGHT, departs=600, weekdays=[5, 6, 2])
    offers = notepad(flight, leg("Avon", HOME, mode=Mode.TAXI), INN)
    why = explain(ask(), offers)
    assert why.conflicts == ("there is no way from Home to Avon on May 3",)
    assert advice(why) == ["go from May 2 to May 4", "set out on May 2 (3 nights)"]
    assert advice(explain(ask(), offers, earliest=may(3))) == ["go from May 5 to May 7"]


def test_a_sold_out_night_is_named():
    inn = stay("Inn", 100, capacity=1)
    why = explain(ask(), notepad(inn, taken={(inn.id, may(4)): 1}))
    assert why.conflicts == ("every stay in Avon is sold out on May 4",)
    assert "come home on May 4 (1 night)" in advice(why)


def test_a_smaller_party_is_offered_where_rooms_run_short_and_never_to_save_money():
    offers = notepad(stay("Inn", 100, capacity=2, serves=2))
    assert advice(explain(ask(travellers=7), offers)) == ["go as a party of 4"]
    why = explain(ask(1, travellers=4, budget=usd(250)), offers)
    assert advice(why) == ["raise the budget to $300"]


def test_minimum_nights_are_named():
    why = explain(ask(), notepad(stay("Villa", 100, min_nights=4)))
    assert why.conflicts == ("every stay in Avon has a minimum of 4 nights or more",)
    assert advice(why) == ["come home on May 7 (4 nights)"]


def test_too_few_restaurants_are_counted():
    diners = [restaurant(f"Diner {number}", 10) for number in range(4)]
    why = explain(ask(3), notepad(INN, *diners, sight("Park"), sight("Zoo"), full_days=True))
    assert "Avon has 4 restaurants, too few for 2 full days" in why.summary
    assert why.changes[0].request.full_days is False


def test_cities_with_no_way_between_them_are_named_and_one_can_be_skipped():
    legs = [*both_ways(HOME, "Avon"), *both_ways(HOME, "Bath")]
    why = explain(ask(4, ["Avon", "Bath"]), notepad(*legs, INN, stay("Spa", 100, "Bath")))
    assert why.conflicts == ("there is no way from Avon to Bath, or back, between May 3 and May 7",)
    assert advice(why) == ["skip Avon"]


def test_a_single_way_in_and_out_is_named():
    legs = [*both_ways(HOME, "Avon"), *both_ways("Avon", "Bath")]
    why = explain(ask(4, ["Avon", "Bath"]), notepad(*legs, INN, stay("Spa", 100, "Bath")))
    assert "the only way from Home and back is through Avon" in why.summary
    assert advice(why) == ["skip Bath"]


def test_a_region_with_too_few_cities_is_named():
    why = explain(ask(4, Region(region="Land", cities=3)), notepad(INN))
    assert why.conflicts == ("the inventory has 1 city to visit in Land, not 3",)
    assert advice(why) == ["visit 1 city instead of 3"]


def test_offers_in_another_currency_are_pointed_out():
    why = explain(ask(), notepad(other_currencies=("EUR",)))
    assert why.summary == (
        "No trip is possible: there is no stay in Avon; "
        "offers priced in EUR can't be used on a trip in USD."
    )


def test_a_request_that_has_a_trip_after_all_gets_it():
    assert isinstance(explain(ask(), notepad(INN)), Solution)


def test_a_season_that_ends_within_the_minimum_nights_is_named():
    seasons = [{"last_day": may(3)}, {"first_day": may(4)}]
    why = explain(ask(3), notepad(*(stay("Inn", 100, min_nights=2, **each) for each in seasons)))
    assert why.conflicts == (
        "Inn in Avon has a minimum of 2 nights, "
        "but of the trip's nights that rate is on sale only for May 3",
    )


def test_a_full_night_that_cuts_a_stay_below_its_minimum_is_not_blamed_on_the_trips_length():
    inn = stay("Inn", 100, min_nights=3, capacity=1)
    lodge = stay("Lodge", 100, first_day=may(5))
    why = explain(ask(3), notepad(inn, lodge, taken={(inn.id, may(5)): 1}))
    assert why.conflicts == ("every stay in Avon that would fit is sold out on May 5",)


def test_free_rooms_that_are_too_few_in_each_stay_are_not_called_sold_out():
    inns = [stay(name, 100, capacity=1, serves=2) for name in ("Inn", "Lodge")]
    why = explain(ask(travellers=4), notepad(*inns))
    assert why.conflicts == ("no one stay in Avon has room for the whole party of 4 on May 3",)
    why = explain(ask(travellers=4), notepad(*inns, taken={(inn.id, may(3)): 1 for inn in inns}))
    assert why.conflicts == ("every stay in Avon is sold out on May 3",)


@pytest.mark.parametrize("wish", [{"cuisines": ["Seafood"]}, {"include": ["Fisk"]}])
def test_a_wish_that_offers_in_another_currency_might_meet_points_them_out(wish):
    left_out = "Offers priced in NOK can't be used on a trip in USD."
    assert left_out in explain(ask(**wish), notepad(INN, other_currencies=("NOK",))).summary
    assert "priced in" not in explain(ask(**wish), notepad(INN)).summary
