"""What each offer of a stock is worth, on a scale that makes a plan's value one integer."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wayhold.planning.solver.arrays import Ints, ints
from wayhold.planning.solver.pins import Claim
from wayhold.trips import clock, score
from wayhold.trips.offers import Kind
from wayhold.trips.request import Objective

if TYPE_CHECKING:
    from wayhold.planning.solver.stock import Stock

SLOTS = {Kind.MEAL: clock.MEALS, Kind.ATTRACTION: clock.SIGHTS}
WORST_HOURS = sum(max(cost for _, cost in steps) for steps in (score.DEPARTING, score.ARRIVING))
LARGEST_VALUE = 2**55
"""Leaves room for sums in 64 bits."""


class TooLarge(ValueError):
    """The notepad is past a limit of the solver."""


class Scale(NamedTuple):
    """A plan's value is the objective times `step`, plus tie-breaks that never add up to a step.

    What is kept comes first among those, and then, for `cheapest`, comfort. The change that pins
    save counts for more than the objective can differ by, unless price comes first.
    """

    value: Ints
    """By offer."""
    step: int
    per_kept: int
    per_point: int
    per_item: int
    """What it is worth to keep the least of the pins that can be kept, or else to buy one again."""
    grain: float
    """A point's worth of money, as value: the scale on which to tune multipliers."""
    tie_floor: int
    """Tie-breaks add up to more."""
    certain: int
    """What every plan earns for its fixed pins."""
    floor: int
    """Every plan is worth more."""


def weigh(stock: "Stock", cost: Ints, kept: int) -> Scale:
    """`cost` is what the objective counts, and `kept` how many things can break ties."""
    standing, best = stock.standing, stock.objective == Objective.BEST
    yardstick = score.Yardstick.of(stock.notepad)
    points = ints([score.offer_points(offer) for offer in stock.offers])
    point = yardstick.point * stock.travellers
    comfort = _most(stock, np.abs(points), WORST_HOURS, score.HOTEL_CHANGE) + 1
    allowances = {kind: yardstick.allowance(kind) * stock.travellers for kind in SLOTS}
    extent = _most(stock, -(-np.abs(cost) // stock.covers), 0, 0) + 1
    if best:
        extent += comfort * point + 5 * len(stock.dates) * max(allowances.values())

    saved, most_saved = _change_saved(stock)
    fixed = [offer for offer, pin in stock.pins.items() if pin.claim is Claim.FIXED]
    # Fixed pins are enforced. Their reward only leads the bounds to seat them before others.
    lead = 2 * int(stock.cost[stock.span[Kind.MEAL].start :].max(initial=0)) + 1
    per_saved, ties = 0, kept + most_saved + 1
    if not standing.price_first:
        per_saved, ties = 2 * extent + 1, kept + 1
    if standing.steers or best:
        outbid = int(saved[stock.span[Kind.MEAL].start :].max(initial=0)) + 1
        # With vast prices, a vast gain in the objective may outweigh the slightest likeness.
        room = (LARGEST_VALUE - extent) // (most_saved + outbid * len(fixed) + 1)
        per_saved = max(1, min(per_saved, room))
        lead = per_saved * outbid
    reach = extent + per_saved * most_saved + lead * len(fixed)
    if reach > LARGEST_VALUE:
        raise TooLarge("the offers' prices are too large to add up exactly")
    per_kept = next(
        each for each in (1 if best else 2 * comfort, 1, 0) if reach * each * ties <= LARGEST_VALUE
    )
    step = max(1, per_kept * ties)
    per_point = point * step if best else int(per_kept > 1)
    value = points * stock.covers * per_point - cost * step
    value += saved * (per_saved * step or per_kept) if most_saved else 0
    value[fixed] += lead * step
    for kind, allowance in allowances.items():
        value[stock.span[kind]] += allowance * step * best
    tie_floor, certain = -comfort * (per_kept > 1), lead * len(fixed) * step
    floor = certain - extent * step + tie_floor - 1
    worths = (pin.worth for pin in stock.pins.values() if pin.claim is Claim.KEPT)
    per_item, grain = min(worths, default=1) * per_saved * step, float(point * step)
    return Scale(value, step, per_kept, per_point, per_item, grain, tie_floor, certain, floor)


def _change_saved(stock: "Stock") -> tuple[Ints, int]:
    """By offer, and the most in one trip."""
    likeness, saved = stock.standing.likeness, np.zeros_like(stock.cost)
    if likeness:
        saved = ints(list(map(likeness.of, stock.offers))) * stock.covers
        saved[stock.blanks] = 0
    slots: dict[object, int] = {}
    for offer, (item, _, worth) in stock.pins.items():
        saved[offer] += worth
        slots[item.date, item.slot] = max(worth, slots.get((item.date, item.slot), 0))
    return saved, sum(slots.values()) + (likeness.most if likeness else 0)


def _most(stock: "Stock", amounts: Ints, per_leg: int, per_night: int) -> int:
    """The most that amounts of this kind can add up to in one trip."""
    times = {Kind.TRANSPORT: stock.stops + 1, Kind.STAY: stock.nights}
    times |= {kind: len(slots) * len(stock.dates) for kind, slots in SLOTS.items()}
    total = sum(int(amounts[stock.span[kind]].max(initial=0)) * times[kind] for kind in times)
    return total + per_leg * (stock.stops + 1) + per_night * stock.nights
