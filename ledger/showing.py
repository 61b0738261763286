"""A trip in the ledger, as its users see it."""

from collections.abc import Iterable
from typing import Any

from wayhold.ledger.events import TripFailed, TripHeld, TripInfeasible
from wayhold.ledger.standing import Standing
from wayhold.trips import timetable
from wayhold.trips.itinerary import Itinerary, Stop, as_they_happen
from wayhold.trips.money import Money
from wayhold.trips.offers import Kind, Stay
from wayhold.trips.reservations import UNBOUGHT_ENDS, Reservation, State
from wayhold.trips.trip import Day, Fallback, Spending, Status, Trip, TripItem


def as_trip(s: Standing) -> Trip:
    request = s.asked.request
    made = _in_order(s)
    breakdown = {
        kind: s.sum(r.item.price for r in made if r.wanted and r.item.offer.kind == kind)
        for kind in Kind
    }
    days = tuple(
        Day(date=date, items=tuple(TripItem.of(r) for r in made if r.item.date == date))
        for date in request.dates
    )
    ending: dict[str, Any] = {"days": days}
    match s.outcome:
        case TripHeld(proven=proven, preferences=preferences):
            ending |= {"proven": proven, "preferences": preferences}
        case TripInfeasible(why_not=why_not):
            ending = {"days": (), "why_not": why_not}
        case TripFailed(reason=reason):
            ending = {"days": days if made else (), "failure": reason}
    erased = ("(erased)",) * s.asked.unmet
    return Trip(
        id=s.id,
        version=s.version,
        status=s.status,
        opened=s.opened,
        request=request,
        objective=s.asked.objective,
        rounds=s.round,
        total=s.sum(breakdown.values()),
        breakdown=breakdown,
        cities=s.cities,
        zones=s.zones,
        unmet=s.words.unmet if s.words else erased,
        approved=s.approved,
        deadline=s.deadline,
        waiting=str(s.bar) if s.bar and s.phase == Status.CONFIRMING else None,
        spending=_spending(s),
        dropped=tuple(TripItem.of(r) for r in s.dropped if r.state not in UNBOUGHT_ENDS),
        fallback=_fallback(s),
        setback=s.setback,
        **ending,
    )


def _fallback(s: Standing) -> Fallback | None:
    if s.fallback is None:
        return None
    return Fallback(
        version=s.fallback.version,
        status=s.fallback.phase,
        request=s.fallback.request,
        whole=not s.spoilt,
        left=tuple(TripItem.of(r) for r in sorted(s.left, key=lambda r: r.item.starts)),
    )


def _in_order(s: Standing) -> list[Reservation]:
    stops = Itinerary.of(s.asked.request, {}, (r.item for r in s.reservations)).stops
    made = [_retimed(each, stops) for r in s.reservations for each in _pieces(r)]
    order = as_they_happen([each.item for each in made])
    return sorted(made, key=lambda each: order(each.item))


def _pieces(r: Reservation) -> list[Reservation]:
    return [r.moved(item=item) for item in r.items] if r.progress.closed else [r]


def _spending(s: Standing) -> Spending:
    def price(*states: State) -> Money:
        return s.sum(r.item.price for r in s.everything if r.state in states)

    return Spending(
        paid=price(State.CONFIRMED),
        in_doubt=price(State.CONFIRMING, State.CANCELLING),
        fees=s.sum(r.progress.fee for r in s.everything if r.progress.fee),
        owed=s.sum(r.owed for r in s.everything if r.state == State.CANCELLED),
    )


def _retimed(r: Reservation, stops: Iterable[Stop]) -> Reservation:
    """A stay that was kept while its legs changed takes its hours from the new ones."""
    item = r.item
    if isinstance(item.offer, Stay):
        for stop in stops:
            if stop.city == item.offer.city and stop.first <= item.date < stop.last:
                timed = timetable.lodge(item.offer, item.date, item.nights, 1, stop)
                hours = {"starts": timed.starts, "ends": timed.ends}
                return r.moved(item=item.model_copy(update=hours))
    return r
