"""`mend` against the exhaustive search, on trips that seeded mishaps have damaged."""

import random
from dataclasses import replace

from tests.solver.checks import sold_out, with_budget
from tests.solver.oracle import Oracle, merit
from wayhold.planning.checker import violations
from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.mend import mend
from wayhold.planning.solver.solve import Solution, Unsatisfiable, solve
from wayhold.trips import clock
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Itinerary
from wayhold.trips.money import Money
from wayhold.trips.offers import Kind
from wayhold.trips.request import Objective
from wayhold.trips.rules.constraints import constraints
from wayhold.trips.score import Yardstick

FIELDS = {
    Kind.TRANSPORT: "legs",
    Kind.STAY: "stays",
    Kind.MEAL: "restaurants",
    Kind.ATTRACTION: "attractions",
}
MOVED, FORMER, KEPT, FIXED = 10**20, 2 * 10**20, 10**30, 10**40


def cents(minor):
    return Money(minor=minor, currency="USD")


def relisted(notepad, item, price):
    """The notepad with the item's offer at another price, or without it."""
    field = FIELDS[item.offer.kind]
    offers = [
        offer.model_copy(update={"price": price}) if offer.id == item.offer.id else offer
        for offer in getattr(notepad, field)
        if price or offer.id != item.offer.id
    ]
    return replace(notepad, **{field: offers})


def purchase(item):
    return item.offer.id, item.date, item.slot, item.nights


class _Mender(Oracle):
    """Each standing item is one more offer, under an id of its own."""

    def __init__(self, request, notepad, objective, fixed, keep, former, vacant):
        listed = {each.id: each for field in FIELDS.values() for each in getattr(notepad, field)}
        standing = [(item, item.offer, FIXED) for item in fixed]
        standing += [(item, item.offer, KEPT) for item in keep]
        for item in former:
            if offer := listed.get(item.offer.id):
                again = item.model_copy(update={"offer": offer, "quoted": None})
                standing += [(again, offer, FORMER)] + [(again, offer, MOVED)] * (
                    item.slot != Slot.STAY
                )
        self.standing, self.vacant, self.sold = {}, vacant, notepad
        offers = {field: list(getattr(notepad, field)) for field in FIELDS.values()}
        for number, (item, offer, reward) in enumerate(standing):
            self.standing[f"#{number}"] = item, offer, reward
            offers[FIELDS[offer.kind]].append(offer.model_copy(update={"id": f"#{number}"}))
        super().__init__(request, replace(notepad, **offers), objective, ())
        self.yardstick = Yardstick.of(notepad)

    def given(self, offer):
        item, _, reward = self.standing.get(offer.id, (None, None, 0))
        return item if reward > FORMER or (reward == FORMER and item.slot != Slot.STAY) else None

    def has(self, offer, date, slot):
        item, original, reward = self.standing.get(offer.id, (None, offer, 0))
        if item and (date not in item.dates or slot != item.slot):
            return False
        if reward > FORMER:
            return True
        return self.sold.has(original, date, self.party) and (date, slot) in self.vacant

    def departures(self, leg, date):
        item = self.given(leg)
        return [clock.minute_of(date, item.starts)] if item else super().departures(leg, date)

    def starts(self, venue, slot, date, free_from, free_until):
        if item := self.given(venue):
            return clock.at(date, free_from) <= item.starts and item.ends <= clock.at(
                date, free_until
            )
        return super().starts(venue, slot, date, free_from, free_until)

    def lasts(self, stay, nights):
        whole = stay.id not in self.standing or nights == self.standing[stay.id][0].nights
        return whole and super().lasts(stay, nights)

    def cost(self, offer, check_in):
        if item := self.given(offer):
            return item.price.minor * (check_in or item.slot != Slot.STAY)
        return super().cost(offer, check_in)

    def one(self, offer_id, date, slot, departs=None, check_in=False):
        (*counts, loss, ties), choices = super().one(offer_id, date, slot, departs, check_in)
        if offer_id in self.standing and (check_in or slot != Slot.STAY):
            loss -= self.standing[offer_id][2]
        return (*counts, loss, ties), choices

    def itinerary(self, choices):
        trip, items = super().itinerary(choices), []
        for item in trip.items:
            _, offer, _ = self.standing.get(item.offer.id, (None, item.offer, 0))
            items.append(self.given(item.offer) or item.model_copy(update={"offer": offer}))
        return Itinerary.of(trip.request, trip.cities, items)


def mended(request, notepad, objective=Objective.BEST, fixed=(), keep=(), former=(), spent=0):
    """The repair, which must exist and keep every promise that needs no oracle."""
    found = mend(request, notepad, objective, Footing(cents(spent), fixed, keep, former))
    assert isinstance(found, Solution), found
    trip = found.itinerary
    assert trip.request == request
    assert violations(trip, constraints(request, notepad.declares_full_days(request.origin))) == []
    assert not request.budget or trip.cost() + cents(spent) <= request.budget
    assert set(fixed) <= set(trip.items)
    for item in set(trip.items) - {*fixed, *keep}:
        assert item.offer in getattr(notepad, FIELDS[item.offer.kind])
        assert item.quoted is None
        assert all(notepad.has(item.offer, date, request.travellers) for date in item.dates)
    return found


def equals_the_oracle(request, notepad, objective, fixed, keep, former, spent):
    """Returns the name of the outcome."""
    poorer = with_budget(request, request.budget.minor - spent) if request.budget else request
    rules = constraints(poorer, notepad.declares_full_days(request.origin))
    given, must = [*fixed, *keep], fixed
    vacant = {(date, slot) for date in request.dates for slot in Slot}
    if not violations(Itinerary.of(poorer, notepad.cities, given), rules):
        must, vacant = given, {(item.date, item.slot) for item in former}

    def rank(trip):
        new = set(trip.items) - set(given)
        again = set(map(purchase, new)) & set(map(purchase, former))
        on_time = {(*purchase(item), item.slot == Slot.STAY or item.starts) for item in former}
        halves = len(again) + sum(
            (*purchase(item), item.slot == Slot.STAY or item.starts) in on_time for item in new
        )
        preferences, worth, _ = merit(trip, notepad, objective)
        return preferences, len(trip.items) - len(new), halves, worth

    trips = _Mender(poorer, notepad, objective, must, set(keep) - set(must), former, vacant).trips()
    ranks = [
        rank(each) for each in trips if set(must) <= set(each.items) and not violations(each, rules)
    ]
    if not ranks:
        standing = {"fixed": fixed, "keep": keep, "former": former, "spent": cents(spent)}
        assert mend(request, notepad, objective, Footing(**standing)) == Unsatisfiable()
        return "Unsatisfiable"
    found = mended(request, notepad, objective, fixed, keep, former, spent)
    assert found.proven
    assert rank(found.itinerary) == max(ranks)
    return "Solution"


def is_exact(request, notepad, seed):
    """Damages the trip of each objective, and returns the outcomes."""
    rng, outcomes = random.Random(seed), []
    for objective in Objective:
        found = solve(request, notepad, objective)
        if isinstance(found, Solution):
            outcomes.append(equals_the_oracle(*_damaged(found.itinerary, notepad, rng)))
    return outcomes


def _damaged(trip, notepad, rng):
    request, items = trip.request, rng.sample(trip.items, len(trip.items))
    lost = [items.pop() for _ in range(rng.choice((0, 1, 1, 1, 2, 3)))]
    for item in lost:
        if rng.random() < 0.6:
            notepad = sold_out(notepad, item)
    for item in (*lost, *items):
        if rng.random() < 0.25:
            price = cents(item.offer.price.minor * rng.choice((1, 3)) // 2)
            notepad = rng.choice(
                (
                    sold_out(notepad, item),
                    relisted(notepad, item, price),
                    relisted(notepad, item, None),
                )
            )
    items = [
        item.requoted(item.price + cents(rng.randrange(9000)), None) if rng.random() < 0.2 else item
        for item in items
    ]
    bought = rng.choice((0, 0, 0.3, 0.8))
    fixed = [item for item in items if rng.random() < bought]
    keep = [item for item in items if item not in fixed]
    if rng.random() < 0.5:
        request = with_budget(request, trip.cost().minor * rng.choice((90, 100, 110)) // 100)
    former = [item for item in lost if rng.random() < 0.8]
    spent = rng.choice((0, 0, 1, 2500))
    return request, notepad, rng.choice(list(Objective)), fixed, keep, former, spent
