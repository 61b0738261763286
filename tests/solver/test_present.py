"""The clock and closures, on cases that can be checked by eye."""

import datetime as dt
from dataclasses import replace
from zoneinfo import ZoneInfo

import pytest

from tests.solver.checks import solved
from tests.solver.mending import mended
from tests.solver.towns import ask, both_ways, leg, may, notepad, restaurant, sight, stay
from tests.solver.worlds import HOME, usd
from wayhold.planning.checker import violations
from wayhold.planning.day_planner import plan_day
from wayhold.planning.solver.explain import explain
from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.mend import mend
from wayhold.planning.solver.solve import Unsatisfiable
from wayhold.trips.bargain import DayGoal, Goals
from wayhold.trips.clock import Slot
from wayhold.trips.offers import Mode
from wayhold.trips.refusals import SoldOut
from wayhold.trips.request import Objective
from wayhold.trips.rules.constraints import constraints

CHEAPEST = Objective.CHEAPEST
INN, LODGE = stay("Inn", 100, forbids=["pets"], min_nights=3), stay("Lodge", 130)
FLIGHTS = both_ways(HOME, "Avon", 80, 1, Mode.FLIGHT, departs=9 * 60)
VENUES = [
    *(restaurant(f"Diner {n}", 10 + n) for n in range(9)),
    *(sight(f"Park {n}", 1) for n in range(3)),
]


def at(offers, day, hour, minute=0, closed=()):
    now = dt.datetime.combine(may(day), dt.time(hour, minute), ZoneInfo("America/Chicago"))
    return replace(offers, now=now.astimezone(dt.UTC), closed=frozenset(closed))


def footing(items, offers, **rest):
    begun = [item for item in items if item.has_begun(offers.present)]
    return {"fixed": begun, "keep": [item for item in items if item not in begun], **rest}


def slot(trip, day, slot):
    return next(item for item in trip.on(may(day)) if item.slot == slot)


@pytest.fixture
def town():
    """Three nights at the Inn with full days, by air. Taxis would do too."""
    taxis = both_ways(HOME, "Avon", 200, mode=Mode.TAXI)
    offers = notepad(*FLIGHTS, *taxis, INN, LODGE, *VENUES, full_days=True)
    return solved(ask(3), offers).itinerary, offers


def test_nothing_new_leaves_before_now(town):
    trip, offers = town
    assert solved(ask(3), at(offers, 3, 9)).itinerary.items == trip.items
    out = solved(ask(3), at(offers, 3, 9, 1)).itinerary.items[0]
    assert (out.offer.name, out.starts.time()) == ("taxi", dt.time(9, 15))


def test_a_closed_offer_is_not_taken_though_it_has_no_capacity(town):
    trip, offers = town
    closed = replace(offers, closed=frozenset({(INN.id, may(4))}))
    assert slot(solved(ask(3), closed).itinerary, 3, Slot.STAY).offer == LODGE
    assert mended(ask(3), closed, CHEAPEST, keep=trip.items[1:]).itinerary.items == trip.items


def test_a_new_filter_binds_only_what_has_not_begun(town):
    trip, offers = town
    offers, window = at(offers, 4, 12), {"event": "departs", "earliest": "11:00"}
    asked = ask(3, banned_modes=["flight"], house_rules=["pets"], windows=[window])
    found = mended(
        asked, offers, CHEAPEST, **footing(trip.items, offers, before=trip.request)
    ).itinerary
    assert [item.offer.name for item in set(found.items) - set(trip.items)] == ["taxi"]
    broken = violations(replace(found, now=None), constraints(asked, True))
    assert {each.rule for each in broken} == {"banned_mode", "house_rule", "window"}


@pytest.mark.parametrize(("hour", "refilled"), [(13, True), (14, False)])
def test_a_lost_lunch_is_owed_only_while_there_is_time_for_one(town, hour, refilled):
    trip, offers = town
    offers, lost = at(offers, 4, hour), (slot(trip, 4, Slot.LUNCH), trip.items[-1])
    left = [item for item in trip.items if item not in lost]
    found = mended(ask(3), offers, CHEAPEST, **footing(left, offers)).itinerary
    lunches = [item.starts.hour for item in found.on(may(4)) if item.slot == Slot.LUNCH]
    assert lunches == [13] * refilled


@pytest.mark.parametrize(("day", "hour", "first"), [(4, 23, 4), (5, 5, 4), (5, 7, 5)])
def test_a_stay_cut_short_is_followed_from_the_first_night_not_over(town, day, hour, first):
    trip, offers = town
    inn, offers = slot(trip, 3, Slot.STAY), at(offers, day, hour)
    cut = inn.model_copy(update={"nights": 1, "quoted": inn.price})
    items = [cut if item == inn else item for item in trip.items]
    found = mended(ask(3), offers, CHEAPEST, **footing(items, offers)).itinerary
    (lodge,) = set(found.items) - set(items)
    assert (lodge.offer, lodge.date, lodge.dates[-1]) == (LODGE, may(first), may(5))


def test_a_party_cannot_grow_beyond_the_rooms_of_a_stay_under_way(town):
    trip, offers = town
    for offers_then, possible in ((at(offers, 3, 12), True), (at(offers, 3, 16), False)):
        under_way = Footing(usd(0), **footing(trip.items, offers_then, before=trip.request))
        found = mend(ask(3, travellers=2), offers_then, Objective.BEST, under_way)
        assert (found != Unsatisfiable()) == possible


def test_a_trip_that_has_begun_is_not_moved(town):
    trip, offers = town
    offers = at(offers, 3, 12)
    later = trip.request.model_copy(update={"start": may(4), "end": may(7)})
    why = explain(later, offers, None, Footing(usd(0), **footing(trip.items, offers)))
    assert why.summary == "No trip is possible: flight on May 3 has already begun."


def test_a_trip_under_way_may_come_home_on_another_day(town):
    trip, offers = town
    offers = at(offers, 5, 8, closed=[(way.id, may(6)) for way in offers.legs])
    under_way = Footing(usd(0), **footing(trip.items[:-1], offers))
    why = explain(ask(3), offers, may(5), under_way)
    assert [change.description for change in why.changes] == ["come home on May 7 (4 nights)"]
    assert "on May 6 is closed by a disruption" in why.summary


def test_a_bought_item_is_named_where_it_blocks_a_wish(town):
    trip, offers = town
    bought = Footing(usd(0), fixed=[slot(trip, 3, Slot.STAY), trip.items[0]])
    assert explain(ask(3, house_rules=["pets"]), offers, None, bought).summary == (
        "No trip meets this wish: stays that allow pets. "
        "Inn on May 3 is bought and can't be given up. Accept stays that forbid pets."
    )


def test_a_closure_is_named_and_other_dates_are_offered():
    offers = notepad(*FLIGHTS, LODGE, closed=frozenset({(FLIGHTS[1].id, may(5))}))
    assert explain(ask(), offers).summary == (
        "No trip is possible: flight on May 5 is closed by a disruption. "
        "Go from May 4 to May 6, or come home on May 4 (1 night)."
    )


def test_a_departure_that_has_gone_gives_way_to_tomorrow():
    assert explain(ask(), at(notepad(*FLIGHTS, LODGE), 3, 14, 43)).summary == (
        f"No trip is possible: nothing can start before 14:43 on May 3 in {HOME}, which is too "
        "late. Go from May 4 to May 6, or set out on May 4 (1 night)."
    )


def test_a_held_flight_is_not_blamed_for_being_off_sale(town):
    trip, _ = town
    offers = notepad(leg("Avon", HOME, mode=Mode.TAXI), stay("Hut", 10, min_nights=9))
    why = explain(ask(3), offers, None, Footing(usd(0), keep=trip.items[:1]))
    assert why.conflicts == ("every stay in Avon has a minimum of 9 nights or more",)


async def test_a_substitute_is_neither_closed_nor_in_the_past(town):
    trip, offers = town
    lunch, asked = slot(trip, 4, Slot.LUNCH), []
    best, next_best = (restaurant(f"{stars} stars", 1, rating=stars) for stars in (5, 4))
    later = at(offers.holding([best, next_best]), 4, 13, 10, [(best.id, may(4))])

    class Desk:
        async def reserve(self, day, items, attempt):
            asked.append(items)
            return SoldOut.model_construct(offer=lunch.offer.id)

    async def search():
        return later

    days = [
        DayGoal(day=number, city="Avon", hint=usd(999), items=trip.on(date))
        for number, date in enumerate(trip.request.dates, start=1)
    ]
    cities = tuple(offers.cities.values())
    goals = Goals(days=days, rerun=(), undo=(), proven=True, cities=cities, declares_full_days=True)
    await plan_day(trip.request, goals, 2, Desk(), search)
    (stand_in,) = set(asked[1]) - set(asked[0])
    assert (stand_in.offer, stand_in.starts.time()) == (next_best, dt.time(13, 10))
