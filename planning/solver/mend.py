"""Repairs a trip with as few changes as it can."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace

from wayhold.planning.checker import violations
from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.pins import Claim, Pin, Standing
from wayhold.planning.solver.solve import OutOfWork, Solution, Unsatisfiable, solve
from wayhold.planning.solver.stock import destinations
from wayhold.trips import clock
from wayhold.trips.itinerary import Item, Itinerary
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import Leg, Venue
from wayhold.trips.request import Objective, Request
from wayhold.trips.rules.common_sense import OneItemASlot, OnItsTerms, TimeIsReal, on_time
from wayhold.trips.rules.constraints import constraints


def mend(
    request: Request, notepad: Notepad, objective: Objective, footing: Footing
) -> Solution | Unsatisfiable | OutOfWork:
    """A valid trip with all of `fixed`, within the hard budget less `spent`.

    It meets the most preferences, then has the most of `keep`, then buys the most of `former`
    again (one at a new time counts half), and only then optimises. Items of `fixed` and `keep`
    stand on their own terms, whatever the notepad says, and come back equal. Every other item is
    on the notepad's terms.

    If `fixed` and `keep` are already a valid trip, all of them stay, and only the slots of
    `former` may gain a visit.
    """
    fixed, keep, former, spent = footing.fixed, footing.keep, footing.former, footing.spent
    claims = dict.fromkeys(keep, Claim.KEPT) | dict.fromkeys(fixed, Claim.FIXED)
    given = Itinerary.of(request, notepad.cities, claims)
    # The solver counts bare minor units, so this sum is what refuses another currency.
    given.cost() + spent
    if request.budget and request.budget < spent:
        return Unsatisfiable()
    poorer = request.model_copy(update={"budget": request.budget and request.budget - spent})
    pins = [Pin(item, claim) for item, claim in claims.items() if _usable(item, request, notepad)]
    if not set(fixed) <= {pin.item for pin in pins}:
        return Unsatisfiable()

    closed = {(item.date, item.slot) for item in fixed}
    rules = constraints(poorer, notepad.declares_full_days(request.origin))
    whole = len(pins) == len(claims) and not violations(given, rules)
    if whole:
        slots = {(date, slot) for date in request.dates for slot in clock.SITTINGS}
        emptied = slots & (_slots(former) - _slots(given.items))
        if not emptied:
            return Solution(given, proven=True)
        pins, closed = [Pin(item, Claim.FIXED) for item in claims], slots - emptied
        former = [item for item in former if (item.date, item.slot) in emptied]
    for item in _on_sale(former, request, notepad):
        if _usable(item, request, notepad):
            pins.append(Pin(item, Claim.FORMER))
        if item.slot != clock.Slot.STAY:
            pins.append(Pin(item, Claim.MOVED))

    found = solve(poorer, notepad, objective, standing=Standing(pins, closed))
    if isinstance(found, Solution):
        return replace(found, itinerary=replace(found.itinerary, request=request))
    return Solution(given, proven=False) if whole else found


def _slots(items: Sequence[Item]) -> set[tuple[dt.date, clock.Slot]]:
    return {(item.date, item.slot) for item in items}


def _usable(item: Item, request: Request, notepad: Notepad) -> bool:
    """Whether the item breaks no rule on its own. The search sees to how it fits with others."""
    offer, alone = item.offer, Itinerary.of(request, notepad.cities, [item])
    if not (OneItemASlot().holds(alone) and OnItsTerms().holds(alone)):
        return False
    places = set(destinations(request, notepad))
    if isinstance(offer, Leg):
        known = (places | {request.origin}) & notepad.cities.keys()
        return {offer.city, offer.to} <= known and TimeIsReal().holds(alone)
    return offer.city in places and (not isinstance(offer, Venue) or on_time(item, offer))


def _on_sale(former: Sequence[Item], request: Request, notepad: Notepad) -> Iterator[Item]:
    """Those that the notepad still sells, on its terms."""
    party, ids = request.travellers, {item.offer.id for item in former}
    offers = {offer.id: offer for offer in notepad.offers if offer.id in ids}
    for item in former:
        offer = offers.get(item.offer.id)
        if offer and all(notepad.has(offer, date, party) for date in item.dates):
            terms = {"offer": offer, "units": offer.units(party), "quoted": None}
            again = item.model_copy(update=terms)
            if OneItemASlot().holds(Itinerary.of(request, notepad.cities, [again])):
                yield again
