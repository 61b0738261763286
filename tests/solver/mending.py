"""`mend` against the exhaustive search, on trips that seeded mishaps have damaged."""

import random
from dataclasses import replace

from tests.solver.checks import sold_out, with_budget
from tests.solver.mending_oracle import Mender, Scales, itinerary
from tests.solver.worlds import moment, overtaken
from wayhold.planning.checker import violations
from wayhold.planning.solver.explain import explain
from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.mend import mend
from wayhold.planning.solver.pinning import stand
from wayhold.planning.solver.solve import Solution, Unsatisfiable, solve
from wayhold.planning.solver.untouched import extras, quiet_slots
from wayhold.trips.clock import SITTINGS, Slot
from wayhold.trips.money import Money
from wayhold.trips.offers import Kind
from wayhold.trips.request import Objective
from wayhold.trips.rules.constraints import constraints

FIELDS = {
    Kind.TRANSPORT: "legs",
    Kind.STAY: "stays",
    Kind.MEAL: "restaurants",
    Kind.ATTRACTION: "attractions",
}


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


def slot_of(item):
    return item.date, item.slot


def is_valid(trip, notepad, footing):
    request = trip.request
    fees = [fee for item, fee in footing.fees.items() if item not in trip.items]
    return (
        set(footing.fixed) <= set(trip.items)
        and all(leg.to in notepad.cities for _, leg in trip.legs)
        and not violations(trip, constraints(request, notepad.declares_full_days(request.origin)))
        and (not request.budget or sum(fees, trip.cost() + footing.spent) <= request.budget)
    )


def mended(request, notepad, objective=Objective.BEST, spent=0, **footing):
    return sound(request, notepad, objective, Footing(cents(spent), **footing))


def sound(request, notepad, objective, footing):
    """The mended trip, which must exist and keep every promise that needs no oracle."""
    found = mend(request, notepad, objective, footing)
    assert isinstance(found, Solution), found
    trip = found.itinerary
    assert (trip.request, trip.now) == (request, notepad.now)
    assert is_valid(trip, notepad, footing)
    for item in set(trip.items) - set(footing.held):
        assert item.offer in getattr(notepad, FIELDS[item.offer.kind])
        assert item.quoted is None
        assert not item.has_begun(notepad.present)
        assert all(notepad.has(item.offer, date, request.travellers) for date in item.dates)
    return found


def equals_the_oracle(request, notepad, objective, footing):
    """Returns the name of the outcome."""
    scales = Scales(request, notepad, objective, footing)
    given = itinerary(request, notepad, footing.held)
    whole = is_valid(given, notepad, footing)
    must, vacant = footing.fixed, {(date, slot) for date in request.dates for slot in Slot}
    if whole and not footing.before:
        must, vacant = footing.held, {slot_of(it) for it in footing.former if it.slot in SITTINGS}
    ranks = [
        scales.rank(trip)
        for trip in Mender(request, notepad, scales, must, vacant).trips()
        if set(must) <= set(trip.items) and is_valid(trip, notepad, footing)
    ]
    if not ranks:
        assert mend(request, notepad, objective, footing) == Unsatisfiable()
        is_explained(request, notepad, footing)
        return "Unsatisfiable"
    found = sound(request, notepad, objective, footing)
    assert found.proven
    trip, best = found.itinerary, max(ranks)
    if whole and not footing.before:
        assert scales.rank(trip) == best
        return "Solution"
    standing = stand(request, notepad, objective, footing)
    assert scales.rank(solve(request, notepad, objective, standing=standing).itinerary) == best
    if whole and set(given.items) <= set(trip.items):
        old, new = (constraints(each, False).preferred for each in (footing.before, request))
        if not all(wish in old or wish.holds(given) for wish in new):
            assert scales.rank(trip)[0] == best[0]
        return "Unchanged"
    # Leaving out what no wish needs may cost likeness and score, and nothing that ranks higher.
    firm = 3 if scales.price_first else 2
    firm = firm if quiet_slots(trip, footing) else 4
    assert scales.rank(trip)[:firm] == best[:firm]
    for extra in extras(trip, footing):
        fewer = itinerary(request, notepad, set(trip.items) - {extra})
        assert not is_valid(fewer, notepad, footing) or scales.rank(fewer)[0] < best[0]
    return "Solution"


def is_explained(request, notepad, footing):
    why = explain(request, notepad, None, footing)
    assert why.conflicts
    begun = any(item.has_begun(notepad.present) for item in footing.fixed)
    for change in why.changes:
        trip = sound(change.request, notepad, Objective.CHEAPEST, footing).itinerary
        assert trip.cost() == change.total
        assert not begun or change.request.start == request.start
    if least := why.minimum_budget:
        sound(with_budget(request, least.minor), notepad, Objective.BEST, footing)
        poorer = with_budget(request, least.minor - 1)
        assert mend(poorer, notepad, Objective.CHEAPEST, footing) == Unsatisfiable()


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
    footing = Footing(cents(spent), fixed, keep, former, fees_of(keep, rng))
    if rng.random() < 0.4:
        notepad, footing = under_way(request, notepad, footing, rng)
    return request, notepad, rng.choice(list(Objective)), footing


def fees_of(items, rng):
    share = rng.choice((0, 0.3, 1))
    return {
        item: cents(item.price.minor // rng.choice((1, 1, 4)))
        for item in items
        if rng.random() < share
    }


def under_way(request, notepad, footing, rng):
    """At some moment of the trip. What has begun is fixed, and a stay may be cut short."""
    notepad = overtaken(request, notepad, rng)
    notepad = replace(notepad, now=moment(request, notepad, rng, 0, 24 * request.nights + 12))
    begun = [item for item in footing.held if item.has_begun(notepad.present)]
    keep = [item for item in footing.keep if item not in begun]
    fixed = [item for item in footing.fixed if item not in begun]
    for item in begun:
        cut = {"nights": item.nights - 1, "quoted": item.price}
        fixed.append(
            item.model_copy(update=cut) if item.nights > 1 and rng.random() < 0.5 else item
        )
    fees = {item: fee for item, fee in footing.fees.items() if item in keep}
    return notepad, replace(footing, fixed=fixed, keep=keep, fees=fees)
