"""What stands in a trip's way besides the offers: closures, the clock, and what it already has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import chain, combinations

from wayhold.planning.listing import listing
from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.pinning import stand
from wayhold.planning.solver.pins import AFRESH
from wayhold.planning.solver.problem import Problem
from wayhold.planning.solver.schedule import schedule
from wayhold.planning.solver.search import search
from wayhold.planning.solver.stock import Stock
from wayhold.planning.solver.trials import Trials
from wayhold.planning.solver.variants import clock_matters, day
from wayhold.planning.solver.work import TO_IMPROVE, Work
from wayhold.trips.itinerary import Item, Itinerary
from wayhold.trips.money import Money
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import Stay
from wayhold.trips.request import Objective
from wayhold.trips.rules.rule import Wish
from wayhold.trips.rules.wishes import Budget

_MOST_NAMED = 3


class _Obstacle(Enum):
    LOSSES = auto()
    CLOSURES = auto()
    FIXED = auto()
    CLOCK = auto()


def obstacles(trials: Trials, wishes: Sequence[Wish], work: Work) -> list[str]:
    """For wishes that have no trip. Empty unless there would be one but for these things."""
    footing, notepad = trials.footing, trials.notepad
    budgeted = any(isinstance(wish, Budget) for wish in wishes)
    applies = {
        _Obstacle.LOSSES: budgeted and footing and footing.lost(()).minor,
        _Obstacle.CLOSURES: notepad.closed,
        _Obstacle.FIXED: footing and footing.fixed,
        _Obstacle.CLOCK: clock_matters(trials.request, notepad),
    }
    present = [obstacle for obstacle in _Obstacle if applies[obstacle]]
    for lifted in chain(*(combinations(present, size + 1) for size in range(len(present)))):
        if work.left(has_trip=False) <= 0:
            break
        if trip := _supposing(lifted, trials, wishes, work):
            return list(_in_the_way(lifted, trip, trials))
    return []


def unhindered(notepad: Notepad, footing: Footing | None) -> Notepad:
    """With no closures or clock, and with what the trip has as offers for their own dates."""
    own = [
        item.offer.model_copy(
            update={"id": f"held {number}", "capacity": None}
            | {"first_day": item.date, "last_day": item.dates[-1]}
            | ({"min_nights": item.nights} if isinstance(item.offer, Stay) else {})
        )
        for number, item in enumerate(footing.held if footing else ())
    ]
    return replace(notepad, closed=frozenset(), now=None).holding([*notepad.offers, *own])


def _supposing(
    lifted: Sequence[_Obstacle], trials: Trials, wishes: Sequence[Wish], work: Work
) -> Itinerary | None:
    """A trip without those obstacles, which gives up as little of what is fixed as it can."""
    request, notepad, footing, standing = trials.request, trials.notepad, trials.footing, AFRESH
    if _Obstacle.CLOSURES in lifted:
        notepad = replace(notepad, closed=frozenset())
    if _Obstacle.CLOCK in lifted:
        notepad = replace(notepad, now=None)
    if footing:
        freed = set(footing.fixed if _Obstacle.FIXED in lifted else ())
        supposed = replace(footing, fees=footing.at_stake, former=(), before=None)
        if freed:
            supposed = replace(supposed, fixed=(), keep=footing.held)
        if _Obstacle.LOSSES in lifted:
            supposed = replace(supposed, spent=footing.spent * 0, fees={})
        standing = stand(request, notepad, Objective.CHEAPEST, supposed)
        pins = [pin._replace(worth=int(pin.item in freed)) for pin in standing.pins]
        standing = standing._replace(pins=pins)
    stock = Stock(request, notepad, Objective.CHEAPEST, standing=standing)
    work.charge(stock.preparation)
    with work.share(TO_IMPROVE // 5, TO_IMPROVE) as part:
        plan = search(Problem(stock, wishes), part).plan
    return plan and schedule(stock, request, plan)


def _in_the_way(lifted: Sequence[_Obstacle], trip: Itinerary, trials: Trials) -> Iterator[str]:
    footing, notepad = trials.footing, trials.notepad
    present, held = notepad.present, set(footing.held if footing else ())
    new = [item for item in trip.items if item not in held]
    fixed = footing.fixed if footing and _Obstacle.FIXED in lifted else ()
    given_up = [item for item in fixed if item not in trip.items]
    if begun := [item for item in given_up if item.has_begun(present)]:
        yield f"{_named(begun)} {'has' if len(begun) == 1 else 'have'} already begun"
    if bought := [item for item in given_up if item not in begun]:
        yield f"{_named(bought)} {'is' if len(bought) == 1 else 'are'} bought and can't be given up"
    for item in new:
        if closed := [date for date in item.dates if (item.offer.id, date) in notepad.closed]:
            yield f"{item.offer.name} on {day(closed[0])} is closed by a disruption"
    if _Obstacle.CLOCK in lifted and not begun:
        city = next((it for it in new if it.has_begun(present)), trip.items[0]).offer.city
        time = present.time_in(city)
        yield f"nothing can start before {time:%H:%M} on {day(time)} in {city}, which is too late"
    if footing and _Obstacle.LOSSES in lifted:
        yield from _losses(footing, trip)


def _losses(footing: Footing, trip: Itinerary) -> Iterator[str]:
    if footing.spent.minor:
        yield f"{footing.spent} of the budget is already spent"
    if dropped := [item for item in footing.at_stake if item not in trip.items]:
        fees = Money.sum(map(footing.at_stake.__getitem__, dropped), footing.spent.currency)
        yield f"giving up {_named(dropped)} costs {fees} in fees"


def _named(items: Sequence[Item]) -> str:
    dearest = sorted(items, key=lambda item: -item.price.minor)[:_MOST_NAMED]
    names = [f"{item.offer.name} on {day(item.date)}" for item in items if item in dearest]
    more = len(items) - len(names)
    return listing(names + [f"{more} more"] * bool(more), "and")
