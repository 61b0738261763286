"""Gives a draft's venues their slots."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from wayhold.planning.solver.draft import Draft
from wayhold.planning.solver.outings import Venues
from wayhold.planning.solver.plan import Plan, Ride, Visit
from wayhold.planning.solver.problem import Problem
from wayhold.planning.solver.scale import SLOTS
from wayhold.planning.solver.transport import SITTINGS
from wayhold.trips import clock
from wayhold.trips.clock import Slot
from wayhold.trips.offers import Kind

A = TypeVar("A")
B = TypeVar("B")
Cell = tuple[int, Slot]
_PLACE = {slot: place for place, slot in enumerate(clock.SITTINGS)}


def realise(problem: Problem, made: Draft) -> Plan | None:
    """A valid plan from the draft's choices, less any visit that finds no slot, or None."""
    if not problem.tours.allows(made.route.cities):
        return None
    visits: list[Visit] = []
    for stop, (came, went) in enumerate(zip(made.rides, made.rides[1:], strict=False)):
        if went.until < came.since:
            return None
        for venues, offers in zip(problem.venues, made.venues[stop], strict=True):
            filled = {(visit.day, visit.slot) for visit in visits}
            cells = [
                (day, slot)
                for slot in reversed(SLOTS[venues.kind])
                for day in range(came.day, went.day + 1)
                if day * SITTINGS + _PLACE[slot] in made.sittings[stop]
                and (day, slot) not in filled
            ]
            seen = {venues.identity[each.offer] for each in visits if each.offer in venues.identity}
            seated = _seat(problem, venues, offers, seen, cells, came, went)
            if seated is None:
                return None
            visits += seated
    plan = Plan(tuple(made.rides), tuple(made.runs), tuple(visits))
    return plan if problem.within_limits(plan.offers()) else None


def _seat(
    problem: Problem,
    venues: Venues,
    offers: list[int],
    seen: set[str],
    cells: list[Cell],
    came: Ride,
    went: Ride,
) -> list[Visit] | None:
    """Matches venues to cells, full days first. The dearest tend to get the latest slots."""
    stock = problem.stock
    offers = [offer for offer in offers if venues.identity[offer] not in seen]
    offers.sort(key=lambda offer: -stock.cost[offer])
    city = int(stock.to[came.offer])
    full = range(came.day + 1, went.day) if problem.full_days else ()

    def fitting(offer: int, among: list[Cell]) -> list[Cell]:
        return [
            cell
            for cell in among
            for early, late in venues.calendar[offer].stretches.get(cell, ())
            if max(early, came.since) <= min(late, went.until - venues.calendar[offer].takes)
        ]

    def fill(either: list[Cell]) -> bool:
        """The tables count on pins whatever their dates, and so may leave a cell with no venue."""
        taken = seen | {venues.identity[offer] for offer in offers if fits[offer]}
        for offer in venues.stand_ins[city] if stock.pins else ():
            if venues.identity[offer] not in taken and (found := fitting(offer, either)):
                offers.append(offer)
                fits[offer], cell_of[offer] = found, found[0]
                return True
        return False

    def needless(offer: int) -> bool:
        """A pin that only costs was chosen for a full day, and its own day may not be one."""
        if offer not in stock.pins or stock.value[offer] >= 0:
            return False
        day = stock.day_of(stock.pins[offer].item.date)
        return day not in full and not (problem.uses[:, offer] < 0).any()

    fits = {offer: [] if needless(offer) else fitting(offer, cells) for offer in offers}
    kept = {
        (day, slot): offer
        for offer, day, slot in sorted(stock.kept_visits)
        if (day, slot) in fits.get(offer, ())
    }
    pinned = sorted((stock.pins[offer].claim, offer) for offer in offers if offer in stock.pins)
    kept |= {cell: offer for _, offer in pinned for cell in fits[offer]}
    cell_of = {offer: cell for cell, offer in kept.items()}
    guests: dict[Cell, list[int]] = {cell: [] for cell in cells}
    for offer in offers:
        for cell in fits[offer]:
            guests[cell].append(offer)
    slots = SLOTS[venues.kind][::-1]
    for choices in [[slot] for slot in slots] if venues.kind == Kind.MEAL else [list(slots)]:
        for day in full:
            if stock.past.excuses(city, day, choices):
                continue
            either = [(day, slot) for slot in choices if (day, slot) in guests]
            if set(either).isdisjoint(cell_of.values()) and not (
                any(_augment(cell, guests, cell_of, set()) for cell in either) or fill(either)
            ):
                return None
    offer_in = {cell: offer for offer, cell in cell_of.items()}
    for offer in offers:
        if offer not in cell_of:
            _augment(offer, fits, offer_in, set())
    if any(offer in stock.pins for offer in offers):
        # A venue whose pin found no seat may be worth a visit at another time.
        missed = {venues.identity[offer] for offer in offers if stock.value[offer] > 0}
        missed -= {venues.identity[offer] for offer in offer_in.values()}
        for offer in venues.stand_ins[city]:
            if venues.identity[offer] in missed and stock.value[offer] > 0:
                missed.remove(venues.identity[offer])
                fits[offer] = fitting(offer, cells)
                _augment(offer, fits, offer_in, set())
    return [Visit(offer, day, slot) for (day, slot), offer in offer_in.items()]


def _augment(new: A, options: Mapping[A, Sequence[B]], holder: dict[B, A], tried: set[B]) -> bool:
    """Finds `new` an option, moving others on if it must. Whoever had one still has one."""
    free: Iterable[B] = (option for option in options[new] if option not in holder)
    for option in free:
        holder[option] = new
        return True
    for option in options[new]:
        if option not in tried:
            tried.add(option)
            if _augment(holder[option], options, holder, tried):
                holder[option] = new
                return True
    return False
