"""Turns what a trip already has into pins, and weighs the change that each one saves."""

import datetime as dt
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.likeness import Likeness, identity
from wayhold.planning.solver.pins import Claim, Pin, Standing
from wayhold.planning.solver.stock import destinations
from wayhold.planning.solver.turn import shift
from wayhold.trips import clock, timetable
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item, Itinerary
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import Leg, Offer, Stay, Venue
from wayhold.trips.request import Objective, Request
from wayhold.trips.rules.common_sense import OneItemASlot, OnItsTerms, TimeIsReal, on_time

FEE_PARTS = 1000
"""Losing one of so many parts of all the fees at stake is as much change as losing an item."""
FEE_PARTS_IN_A_FRAME = 100
"""When the dates change, one of so many is as much as losing a leg, its time or a night."""
LEG_OR_STAY = 5
"""In a revision, losing one is as much change as losing a whole day's visits."""
_ON_TIME, _IN_ITS_SLOT = 2, 1


def stand(request: Request, notepad: Notepad, objective: Objective, footing: Footing) -> Standing:
    """One kept item outweighs all that the former and the like ones can earn."""
    before, places = footing.before, set(destinations(request, notepad))

    def usable(item: Item) -> bool:
        return _usable(item, request, notepad, places)

    lost: list[Pin] = []
    for item in _on_sale([*footing.former, *_moved(request, footing)], request, notepad, footing):
        if usable(item):
            lost.append(Pin(item, Claim.FORMER, _ON_TIME))
        if item.slot != Slot.STAY:
            lost.append(Pin(item, Claim.MOVED, _IN_ITS_SLOT))
    likeness = Likeness.to([*footing.held, *footing.former], request) if before else None
    slots = {(pin.item.date, pin.item.slot) for pin in lost}
    each = 1 + _ON_TIME * len(slots) + (likeness.most if likeness else 0)

    price_first = before is not None and objective == Objective.CHEAPEST
    frame, per_part, parts = 0, each, FEE_PARTS
    if before and likeness and before.dates != request.dates and not price_first:
        # Or the trip would go by air, or at dawn, only to be in time for a lunch that it has.
        frame = each * (len(footing.keep) + 1)
        likeness, per_part, parts = replace(likeness, frame=frame), frame, FEE_PARTS_IN_A_FRAME
    fees = {} if price_first else {item: fee.minor for item, fee in footing.at_stake.items()}
    total, fixed = max(1, sum(fees.values())), dict.fromkeys(footing.fixed)
    fits = {item: usable(item) for item in footing.held}

    def worth(item: Item) -> int:
        major = before and not frame and item.slot in (Slot.TRANSPORT, Slot.STAY)
        fee_parts = -(-fees.get(item, 0) * parts // total)
        return each * (LEG_OR_STAY if major else 1) + per_part * fee_parts

    held = [
        Pin(item, Claim.FIXED) if item in fixed else Pin(item, Claim.KEPT, worth(item))
        for item in footing.held
        if fits[item]
    ]
    pins = [
        pin._replace(worth=pin.worth + frame)
        if pin.item.slot == Slot.TRANSPORT and pin.claim in (Claim.KEPT, Claim.FORMER)
        else pin
        for pin in (*held, *lost)
    ]
    return Standing(
        pins=pins,
        closed={(item.date, item.slot) for item in fixed},
        footing=footing,
        likeness=likeness,
        price_first=price_first,
        misfits=[item for item in fixed if not fits[item]],
    )


def _usable(item: Item, request: Request, notepad: Notepad, places: set[str]) -> bool:
    """Whether the item breaks no rule on its own. The search sees to how it fits with others."""
    offer, alone = item.offer, Itinerary.of(request, notepad.cities, [item], notepad.now)
    if not (OneItemASlot().holds(alone) and OnItsTerms().holds(alone)):
        return False
    if isinstance(offer, Leg):
        known = (places | {request.origin}) & notepad.cities.keys()
        return {offer.city, offer.to} <= known and TimeIsReal().holds(alone)
    if isinstance(offer, Stay):
        return offer.city in places and item.dates[-1] < request.end
    return offer.city in places and isinstance(offer, Venue) and on_time(item, offer)


def _moved(request: Request, footing: Footing) -> list[Item]:
    """What the trip had, where another party or other dates mean reserving it again."""
    before = footing.before
    if before is None:
        return []
    ends = {before.start: request.start - before.start, before.end: request.end - before.end}
    whole, party, moved = shift(before, request), request.travellers, []
    for item in footing.keep:
        step = ends.get(item.date, whole) if item.slot == Slot.TRANSPORT else whole
        if step or item.units != item.offer.units(party):
            moved.append(_later(item, step))
    return moved


def _later(item: Item, step: dt.timedelta) -> Item:
    times = {"date": item.date + step, "starts": item.starts + step, "ends": item.ends + step}
    return item.model_copy(update=times)


def _again(item: Item, offer: Offer, party: int, notepad: Notepad) -> Item:
    """At the same start. A leg may arrive at another time, as when the clocks have changed."""
    if isinstance(offer, Leg) and {offer.city, offer.to} <= notepad.cities.keys():
        departs = clock.minute_of(item.date, item.starts)
        return timetable.travel(offer, item.date, departs, party, notepad.cities)
    return item.model_copy(update={"offer": offer, "units": offer.units(party), "quoted": None})


def _on_sale(
    former: Sequence[Item], request: Request, notepad: Notepad, footing: Footing
) -> Iterator[Item]:
    """Those that the notepad still sells, on its terms.

    In a revision another offer of the same thing will do, as each date may have its own.
    """
    party, wanted = request.travellers, {item.offer.id for item in former}
    names = {item.offer.name for item in former if footing.before}
    same: dict[str, Offer] = {}
    alike: dict[Hashable, list[Offer]] = defaultdict(list)
    for offer in notepad.offers if former else ():
        if offer.id in wanted:
            same[offer.id] = offer
        if offer.name in names:
            alike[identity(offer)].append(offer)
    for item in dict.fromkeys(former):
        others = sorted(alike[identity(item.offer)], key=lambda offer: offer.price.minor)
        for offer in filter(None, (same.get(item.offer.id), *others)):
            if all(notepad.has(offer, date, party) for date in item.dates):
                again = _again(item, offer, party, notepad)
                if OneItemASlot().holds(Itinerary.of(request, notepad.cities, [again])):
                    yield again
                break
