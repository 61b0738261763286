"""The best trip that a notepad holds for a request."""

from collections.abc import Sequence
from dataclasses import dataclass

from wayhold.planning.solver.pins import AFRESH, Standing
from wayhold.planning.solver.preferences import most_preferred
from wayhold.planning.solver.scale import TooLarge
from wayhold.planning.solver.schedule import schedule
from wayhold.planning.solver.stock import Stock
from wayhold.planning.solver.work import TO_IMPROVE, Work
from wayhold.trips.itinerary import Item, Itinerary
from wayhold.trips.notepad import Notepad
from wayhold.trips.request import Objective, Request

NOTHING_FOUND = (
    "the search reached its work limit with no trip found and none ruled out; "
    "try fewer cities, nights or wishes"
)


@dataclass(frozen=True)
class Solution:
    itinerary: Itinerary
    proven: bool
    """No valid trip meets more preferences, or as many with a better objective."""


@dataclass(frozen=True)
class Unsatisfiable:
    """Proven: the notepad holds no valid trip."""


@dataclass(frozen=True)
class OutOfWork:
    """The work limits ran out before a trip was found or ruled out."""

    reason: str


def solve(
    request: Request,
    notepad: Notepad,
    objective: Objective,
    keep: Sequence[Item] = (),
    standing: Standing = AFRESH,
) -> Solution | Unsatisfiable | OutOfWork:
    """Meets every hard rule and the most preferences, and then optimises.

    Among equally good trips it takes one with the most of `keep` on the same date, slot and time.
    `mend` is the way to give it a `standing`.
    """
    # On a long trip with no money to spare, the cheapest trip is far easier to find than the best.
    easiest = objective == Objective.CHEAPEST and not standing.steers
    work = Work() if easiest else Work(to_find=2 * TO_IMPROVE)
    try:
        stock = Stock(request, notepad, objective, keep, standing=standing)
        outcome = most_preferred(request, stock, work)
    except TooLarge as error:
        return OutOfWork(str(error))
    if outcome.plan is not None:
        return Solution(schedule(stock, request, outcome.plan), outcome.proven)
    if outcome.proven:
        return Unsatisfiable()
    if easiest:
        return OutOfWork(NOTHING_FOUND)
    cheapest = solve(request, notepad, Objective.CHEAPEST, keep, standing.plain())
    return Solution(cheapest.itinerary, False) if isinstance(cheapest, Solution) else cheapest
