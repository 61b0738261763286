"""Repairs whose right answer can be worked out by eye."""

import pytest

from tests.solver.checks import sold_out, solved, with_budget
from tests.solver.mending import cents, mended, relisted
from tests.solver.towns import ask, both_ways, leg, may, notepad, restaurant, sight, stay
from tests.solver.worlds import HOME, usd
from wayhold.planning.solver import solve as solving
from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.mend import mend
from wayhold.planning.solver.search import Outcome
from wayhold.planning.solver.solve import Unsatisfiable
from wayhold.trips.money import MixedCurrencies, Money
from wayhold.trips.offers import Kind, Mode
from wayhold.trips.request import Objective
from wayhold.trips.timetable import travel

BEST, CHEAPEST = Objective.BEST, Objective.CHEAPEST


def of(kind, items):
    return [item for item in items if item.offer.kind == kind]


def without(lost, items):
    return [item for item in items if item != lost]


def new(found, given):
    return [item.offer.name for item in found.itinerary.items if item not in given]


def refused(request, offers, fixed=(), keep=(), spent=0):
    return mend(request, offers, BEST, Footing(cents(spent), fixed, keep)) == Unsatisfiable()


@pytest.fixture
def town():
    """A two-night trip with the Inn, the Deli and the Park, and the notepad that it came from."""
    offers = notepad(stay("Inn", 100), stay("Lodge", 130), restaurant("Deli", 20), sight("Park"))
    return solved(ask(full_days=False), offers, BEST).itinerary, offers


def test_a_valid_trip_comes_back_unchanged_whatever_is_on_sale(town):
    trip, _ = town
    better = notepad(stay("Palace", 1, rating=5), sight("Zoo"), restaurant("Grill", 1))
    assert mended(trip.request, better, keep=trip.items).itinerary == trip


def test_held_items_stand_though_their_offers_are_gone(town):
    trip, offers = town
    (lost,) = of(Kind.STAY, trip.items)
    for item in trip.items:
        offers = relisted(offers, item, None)
    keep = without(lost, trip.items)
    found = mended(trip.request, offers, keep=keep)
    assert set(keep) < set(found.itinerary.items)
    assert new(found, keep) == ["Lodge"]


def test_a_lapsed_hold_is_bought_again_before_a_better_offer(town):
    trip, offers = town
    (lost,) = of(Kind.STAY, trip.items)
    keep, dearer = without(lost, trip.items), relisted(offers, lost, usd(140))
    assert new(mended(trip.request, dearer, keep=keep), keep) == ["Lodge"]
    again = mended(trip.request, dearer, keep=keep, former=[lost])
    assert [item.price for item in of(Kind.STAY, again.itinerary.items)] == [usd(280)]


def test_a_former_drive_keeps_its_time_while_the_supplier_still_allows_it(town):
    trip, offers = town
    out, keep = trip.items[0], of(Kind.STAY, trip.items)
    evening = travel(out.offer, out.date, 19 * 60, 1, offers.cities)
    assert evening in mended(trip.request, offers, keep=keep, former=[evening]).itinerary.items
    retimed = out.offer.model_copy(update={"departs": 20 * 60})
    offers = notepad(retimed, *both_ways(HOME, "Avon", 10))
    assert (
        mended(trip.request, offers, keep=keep, former=[evening]).itinerary.items[0].offer
        == retimed
    )


def test_a_lost_sight_is_replaced_in_its_slot_or_left_out(town):
    trip, offers = town
    (lost,) = of(Kind.ATTRACTION, trip.items)
    keep = without(lost, trip.items)
    alone = mended(trip.request, sold_out(offers, lost), keep=keep, former=[lost])
    assert list(alone.itinerary.items) == keep
    others = notepad(sight("Zoo", rating=5), sight("Pier"), restaurant("Grill", 1))
    found = mended(trip.request, others, keep=keep, former=[lost])
    (added,) = set(found.itinerary.items) - set(keep)
    assert (added.offer.name, added.date, added.slot) == ("Zoo", lost.date, lost.slot)


def test_a_rise_in_price_drops_one_held_item_and_never_a_bought_one(town):
    trip, offers = town
    request = with_budget(trip.request, trip.cost().minor)
    (inn,), (deli,) = of(Kind.STAY, trip.items), of(Kind.MEAL, trip.items)
    dearer = inn.requoted(inn.price + cents(1), None)
    keep, offers = [dearer, *without(inn, trip.items)], relisted(offers, inn, usd(101))
    assert set(mended(request, offers, keep=keep).itinerary.items) == set(keep) - {deli}
    assert refused(request, offers, fixed=[deli], keep=keep)


def test_a_quoted_total_counts_to_the_cent(town):
    trip, offers = town
    (inn,) = of(Kind.STAY, trip.items)
    quoted = inn.requoted(cents(19_999), None)
    assert (
        mended(ask(budget=cents(29_999)), offers, fixed=[quoted]).itinerary.cost().minor == 29_999
    )
    assert refused(ask(budget=cents(29_998)), offers, fixed=[quoted])


def test_money_spent_comes_off_the_budget_and_not_off_a_cap(town):
    _, offers = town
    request = ask(budget=usd(400), caps={Kind.STAY: usd(200)})
    assert mended(request, offers, spent=10_000).itinerary.cost() == usd(300)
    assert refused(request, offers, spent=10_001)
    assert refused(request, offers, spent=40_001)


def test_money_in_another_currency_is_an_error(town):
    trip, offers = town
    with pytest.raises(MixedCurrencies):
        mend(trip.request, offers, BEST, Footing(Money.of(0, "EUR"), keep=trip.items))


def test_a_held_stay_is_not_joined_to_more_nights_at_the_same_hotel(town):
    trip, offers = town
    (inn,) = of(Kind.STAY, trip.items)
    held = inn.requoted(usd(120), None)
    first, second = of(Kind.STAY, mended(ask(3), offers, CHEAPEST, keep=[held]).itinerary.items)
    assert first == held
    assert (second.offer, second.date, second.price) == (inn.offer, may(5), usd(100))


def test_a_later_flight_drops_a_held_visit_that_it_misses_and_keeps_the_stay_as_it_was():
    early, late = (leg(HOME, "Avon", 80, 1, Mode.FLIGHT, departs=at) for at in (480, 1200))
    park = sight("Park", first_day=may(3), last_day=may(3))
    offers = notepad(early, late, leg("Avon", HOME, mode=Mode.TAXI), stay("Inn", 100), park)
    trip = solved(ask(), offers, BEST).itinerary
    lost, (visit,) = trip.items[0], of(Kind.ATTRACTION, trip.items)
    keep, offers = without(lost, trip.items), sold_out(offers, lost)
    found = mended(ask(), offers, keep=keep)
    assert set(keep) - set(found.itinerary.items) == {visit}
    assert refused(ask(), offers, fixed=[visit], keep=keep)


def test_a_preference_comes_before_a_held_item():
    thai = restaurant("Siam", 20, cuisines=["Thai"])
    offers = notepad(stay("Inn", 100), restaurant("Deli", 20))
    held = of(Kind.MEAL, solved(ask(), offers, BEST).itinerary.items)
    request = ask(caps={Kind.MEAL: usd(20)}, if_possible={"cuisines": ["Thai"]})
    found = mended(request, notepad(stay("Inn", 100), thai), keep=held)
    assert [item.offer for item in of(Kind.MEAL, found.itinerary.items)] == [thai]


@pytest.mark.parametrize(
    "changed", [ask(travellers=2), ask(1), ask(avoid=["Inn"]), ask(nightly_cap=usd(99))]
)
def test_a_stay_that_no_longer_suits_is_dropped_if_held_and_refused_if_bought(town, changed):
    trip, _ = town
    inn, offers = of(Kind.STAY, trip.items), notepad(stay("Hut", 60))
    assert "Hut" in new(mended(changed, offers, keep=inn), inn)
    assert refused(changed, offers, fixed=inn)


def test_two_bought_items_in_one_slot_have_no_trip(town):
    trip, offers = town
    for item in trip.items:
        twin = item.requoted(item.price + usd(1), None)
        assert refused(trip.request, offers, fixed=[item, twin])


def test_a_search_that_runs_out_of_work_gives_way_to_the_cheapest_trip(town, monkeypatch):
    trip, offers = town
    search = solving.most_preferred

    def starved(request, stock, work):
        return search(request, stock, work) if stock.value_is_cost else Outcome(None, 0, False)

    monkeypatch.setattr(solving, "most_preferred", starved)
    found = mended(trip.request, offers, fixed=of(Kind.MEAL, trip.items))
    assert (found.proven, found.itinerary.cost()) == (False, usd(320))
