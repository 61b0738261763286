"""The solver's Day Planner: reserves a day's goal, or says why it can't."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from wayhold.planning.checker import violations
from wayhold.trips import timetable
from wayhold.trips.bargain import Goals
from wayhold.trips.itinerary import Item
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import Attraction, Restaurant
from wayhold.trips.refusals import OfferRefused, Refusal
from wayhold.trips.request import Request
from wayhold.trips.reservations import Reserved

MAX_TRIES = 4


class Desk(Protocol):
    async def reserve(
        self, day: int, items: Sequence[Item], attempt: int
    ) -> Reserved | Refusal: ...


async def plan_day(
    request: Request, goals: Goals, day: int, desk: Desk, search: Callable[[], Awaitable[Notepad]]
) -> Reserved | Refusal:
    """Swaps a lost meal or sight on its own. Stays and legs bind other days, so those go back."""
    goal = goals.days[day - 1]
    kept = tuple(item for item in goal.items if item.slot in goal.kept)
    items = tuple(item for item in goal.items if item.slot not in goal.kept)
    outcome = await desk.reserve(day, items, 1)
    for attempt in range(2, MAX_TRIES + 1):
        if not isinstance(outcome, OfferRefused):
            break
        lost = next((item for item in items if item.offer.id == outcome.offer), None)
        if lost is None or not isinstance(lost.offer, Restaurant | Attraction):
            break
        rest = tuple(item for item in items if item is not lost)
        stand_in = _substitute(request, goals, day, lost, kept + rest, await search())
        if stand_in is None:
            break
        items = (*rest, stand_in)
        outcome = await desk.reserve(day, items, attempt)
    return outcome


def _substitute(
    request: Request, goals: Goals, day: int, lost: Item, rest: Sequence[Item], notepad: Notepad
) -> Item | None:
    """The best-rated venue within the day's hint that costs the trip no rule or preference."""
    planned = goals.itinerary(request, goals.items)
    rules = goals.constraints(request)
    met = [wish for wish in rules.preferred if wish.holds(planned)]
    stop = next(stop for stop in planned.stops if stop.city == lost.offer.city)
    ahead = stop.still_ahead(notepad.present)
    others = [item for item in planned.items if item.date != lost.date] + [*rest]
    spare = goals.days[day - 1].hint.minor - sum(item.price.minor for item in rest)
    venues: Sequence[Restaurant | Attraction] = (
        notepad.restaurants if isinstance(lost.offer, Restaurant) else notepad.attractions
    )
    for venue in sorted(venues, key=lambda venue: (-venue.rating, venue.price.minor)):
        if venue.city != stop.city or venue == lost.offer:
            continue
        item = timetable.visit(venue, lost.date, lost.slot, request.travellers, ahead)
        if item and item.price.minor <= spare and notepad.has(venue, lost.date, request.travellers):
            swapped = goals.itinerary(request, [*others, item])
            no_worse = rules.fulfilment(swapped) >= rules.fulfilment(planned)
            if no_worse and all(w.holds(swapped) for w in met) and not violations(swapped, rules):
                return item
    return None
