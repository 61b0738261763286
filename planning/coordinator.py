"""The Coordinator's half of a round: a solved trip becomes a goal for each day."""

from collections.abc import Sequence

from wayhold.trips.bargain import DayGoal, Goals, Violation
from wayhold.trips.itinerary import Item, Itinerary
from wayhold.trips.money import Money
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import BUILT_IN
from wayhold.trips.reservations import Reservation


def goals_for(
    trip: Itinerary,
    proven: bool,
    reserved: Sequence[Reservation],
    keepable: Sequence[Reservation],
    notepad: Notepad,
) -> Goals:
    """Only items that differ from what the trip has are rolled back or planned again.

    `reserved` is what this version has reserved itself. Of `keepable`, the earlier is preferred.
    """
    request = trip.request
    goals = {item.place: item for item in trip.items}
    kept = {
        goal.place: each.id
        for each in reversed(keepable)
        for item in each.items
        if (goal := goals.get(item.place)) and _will_do(item, goal)
    }
    stale = {request.day_of(each.item.date) for each in reserved if each.id not in kept.values()}
    arrivals = {item.date: leg.to for item, leg in trip.legs}
    days, rerun = [], []
    city = request.origin
    for day, date in enumerate(request.dates, start=1):
        items, city = trip.on(date), arrivals.get(date, city)
        # The solver has already spent the budget where it does most good, so no slack is shared.
        hint = Money.sum((item.price for item in items), request.trip_currency)
        slots = tuple(item.slot for item in items if item.place in kept)
        days.append(DayGoal(day=day, city=city, hint=hint, items=items, kept=slots))
        if not (reserved or keepable) or len(slots) < len(items):
            rerun.append(day)
    return Goals(
        days=tuple(days),
        rerun=tuple(rerun),
        undo=tuple(sorted(stale)),
        keep=tuple(dict.fromkeys(kept.values())),
        proven=proven,
        cities=tuple(
            notepad.cities[name] for name in (request.origin, *(s.city for s in trip.stops))
        ),
        declares_full_days=notepad.declares_full_days(request.origin),
        now=notepad.now,
    )


def _will_do(item: Item, goal: Item) -> bool:
    """An outside supplier's hold is on its own figures, which never quite match a search's."""
    return item == goal if item.offer.supplier == BUILT_IN else item.price <= goal.price


def upsets(
    goals: Goals, standing: Sequence[Reservation], lost: Sequence[Reservation]
) -> list[Violation]:
    """Where suppliers have not held the goals as planned. No day is at fault, so none is named."""
    have = {item.place: item for each in standing for item in each.items}
    gone = {each.item.place: each.progress.loss for each in lost if each.progress.loss}
    details = []
    for goal in goals.items:
        held = have.get(goal.place)
        if held and goal.price < held.price:
            details.append(f"{goal.offer.name} costs {held.price}, not {goal.price}")
        elif not held and goal.place in gone:
            details.append(f"{goal.offer.name} is lost ({gone[goal.place]})")
    return [Violation(rule="holds", day=None, detail=detail) for detail in details]
