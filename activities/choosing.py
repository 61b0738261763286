"""What the Coordinator solves: the best trip at first, and later the one that changes least."""

from collections.abc import Iterable
from dataclasses import replace
from uuid import UUID

from wayhold.ledger.events import ChangeDropped, Outcome, TripFailed, TripInfeasible
from wayhold.ledger.standing import HORIZON, NOTICE, Standing
from wayhold.planning.listing import listing
from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.mend import mend
from wayhold.planning.solver.solve import OutOfWork, Solution, Unsatisfiable, solve
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.notepad import Notepad
from wayhold.trips.reservations import BOUGHT, Part, Reservation
from wayhold.trips.trip import Status
from wayhold.trips.why_not import WhyNot


def is_afresh(s: Standing) -> bool:
    """No earlier version or purchase has a say in what this one should be."""
    bought = s.spent.minor or any(r.state in BOUGHT for r in s.wanted)
    return not (s.fallback or s.is_repair or bought)


def choose(
    s: Standing, notepad: Notepad, unfinished: Iterable[Item] = ()
) -> Solution | Unsatisfiable | OutOfWork:
    """`unfinished` is what a trip that is resumed had set out to reserve."""
    request, objective = s.asked.request, s.asked.objective
    if is_afresh(s):
        has = _items(keepable(s))
        found = solve(request, notepad, objective, has)
        if not isinstance(found, Solution):
            return found
        places = {item.place for item in found.itinerary.items}
        if s.attempt.type != "trip_resumed" or all(item.place in places for item in has):
            return found
    start = footing(s)
    mended = mend(request, notepad, objective, replace(start, former=[*start.former, *unfinished]))
    # It is the least change, which says nothing of how good it is.
    return replace(mended, proven=False) if isinstance(mended, Solution) else mended


def keepable(s: Standing) -> list[Reservation]:
    """The fallback's come first."""
    settled = _fixed(s)
    return [
        r
        for r in (*s.inherited, *s.own)
        if r in settled
        or (
            _suits_the_party(s, r)
            and not r.progress.disruption
            and (r.state in BOUGHT or not s.starts_by(r, s.now))
        )
    ]


def _suits_the_party(s: Standing, r: Reservation) -> bool:
    """A purchase with room to spare is kept, unless booking it again for fewer saves money."""
    party, item = s.asked.request.travellers, r.item
    spare = item.units - item.offer.units(party)
    if r.state not in BOUGHT:
        # An outside supplier has been told how many are coming.
        return not spare and not (r.outside and r.travellers != party)
    if r.outside and r.travellers < party:
        return False
    return spare >= 0 and item.price * spare <= s.fee(r, s.now + HORIZON) * item.units


def exit_fees(s: Standing) -> dict[UUID, Money | None]:
    """For each of the fallback's reservations, were it left out."""
    at = s.now + HORIZON
    return {r.id: s.fee(r, at) if r.state in BOUGHT else None for r in s.inherited}


def footing(s: Standing) -> Footing:
    fixed, fees = _fixed(s), exit_fees(s)
    # A change is measured from what stands, so what it has only proposed may be given up freely.
    keep = [r for r in keepable(s) if r not in fixed and not (s.fallback and r.part == Part.OWN)]
    others = [r for r in (*s.inherited, *s.own) if r not in fixed and r not in keep]
    lost = [r for r in s.dropped if r.progress.loss and (s.is_repair or s.spoilt)]
    before = s.fallback.request if s.fallback else None
    return Footing(
        spent=s.spent + s.sum(filter(None, (fees.get(r.id) for r in others))),
        fixed=_items(fixed),
        keep=_items(keep),
        former=_items([*others, *lost]),
        fees={r.item: fee for r in keep if (fee := fees.get(r.id)) and fee.minor},
        before=None if before == s.asked.request else before,
    )


def ending(s: Standing, why: WhyNot | str, *, undoes: bool = False) -> Outcome | ChangeDropped:
    """For planning that has found no trip. A text is the reason for a failure."""
    if isinstance(why, WhyNot):
        if s.fallback:
            return ChangeDropped(outcome="infeasible", why_not=why)
        return TripInfeasible(why_not=why)
    if s.fallback:
        return ChangeDropped(outcome="failed", failure=why)
    return TripFailed(reason=why, undoes=undoes)


def dead_end(s: Standing, notepad: Notepad) -> Outcome | ChangeDropped | None:
    """Where there is no trip, but that doesn't show the request to be infeasible."""
    if notepad.silent:
        silent = listing(notepad.silent, "and")
        return ending(s, f"{silent} did not answer, and there is no trip without that")
    if s.fallback or not (s.is_repair and (s.spent.minor or _fixed(s))):
        return None
    why = "an item fell through or became dearer, and no valid trip has what was already bought"
    if s.over_budget:
        why = "it came to cost more than the budget, and no cheaper trip has what was bought"
    return ending(s, why, undoes=True)


def _fixed(s: Standing) -> list[Reservation]:
    """Only a booked version's purchases can be given up, and only before they have begun."""
    if not (s.fallback and s.fallback.phase == Status.BOOKED):
        return [r for r in s.wanted if r.state in BOUGHT and not r.progress.disruption]
    begun = [r for r in s.usable if s.starts_by(r, s.now + NOTICE)]
    return begun + [r for r in s.own if r.state in BOUGHT]


def _items(reservations: Iterable[Reservation]) -> list[Item]:
    return [item for r in reservations for item in r.items]
