"""What a version's reservations must keep to, as they are made and when the trip is held."""

import datetime as dt
from zoneinfo import ZoneInfo

from wayhold.ledger import events
from wayhold.ledger.audit.report import Broken, require
from wayhold.ledger.replay.state import Night, TripState
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.offers import BUILT_IN, Kind, Mode, Stay
from wayhold.trips.request import Request
from wayhold.trips.reservations import State
from wayhold.trips.rules.common_sense import COMMON_SENSE

FIRST_SCHEMA = {
    **dict.fromkeys(("route", "slots", "terms", "stays", "min_nights"), 1),
    **dict.fromkeys(("no_repeats", "modes", "clock"), 1),
}
"""Of the events that each common-sense rule binds. A wish binds wherever a request has it."""
TOO_LATE = dt.timedelta(minutes=30)
"""A purchase that starts this soon stays on a version that it doesn't fit."""
_KINDS = {
    Slot.TRANSPORT: Kind.TRANSPORT,
    Slot.STAY: Kind.STAY,
    **dict.fromkeys((Slot.BREAKFAST, Slot.LUNCH, Slot.DINNER), Kind.MEAL),
    **dict.fromkeys((Slot.MORNING, Slot.AFTERNOON), Kind.ATTRACTION),
}


def fits(item: Item, request: Request, *, bought: bool = False) -> bool:
    """What is bought may have room to spare."""
    spare = item.units - item.offer.units(request.travellers)
    nights = item.nights if item.slot == Slot.STAY else 0
    return (
        (spare == 0 or (bought and spare > 0))
        and request.start <= item.date
        and nights <= (request.end - item.date).days
    )


def check_terms(t: TripState, event: events.Event, body: events.DayReserved) -> None:
    request = t.request
    ids = {each.id for each in body.reservations}
    is_new = len(ids) == len(body.reservations) and t.reservations.keys().isdisjoint(ids)
    require(is_new, "it uses a reservation's id again")
    for each in body.reservations:
        item, offer = each.item, each.item.offer
        if offer.price.currency != request.currency:
            raise Broken(f"{offer.name} is in {offer.price.currency}, and the trip is not")
        if isinstance(offer, Stay) and item.nights < offer.min_nights:
            raise Broken(f"{offer.name} needs at least {offer.min_nights} nights")
        if not (
            fits(item, request)
            and item.quoted is None
            and request.day_of(item.date) == event.cause.day
            and _KINDS[item.slot] == offer.kind
            and (item.nights == 1 or offer.kind == Kind.STAY)
        ):
            raise Broken(f"{offer.name} does not fit this day, slot or party")


def check_claims(t: TripState, since: int = 0) -> None:
    """Of the reservations made from that seq on. A claim stays with whichever came first."""
    for r in t.wanted.values():
        if r.seq >= since and r.is_had:
            for claim in r.claims:
                if t.claims.get(claim) is not r.id:
                    twice = (
                        "is in a slot that is taken" if claim[:5] == "slot " else "is there twice"
                    )
                    raise Broken(f"{r.item.offer.name} {twice}")


def check_limits(t: TripState) -> None:
    offers = (r.item.offer for r in t.holdings)
    by_car = {offer.mode == Mode.CAR for offer in offers if offer.kind is Kind.TRANSPORT}
    require(len(by_car) < 2, "it mixes an own car with other transport")
    check_money(t)


def check_money(t: TripState) -> None:
    for kind, over in t.excesses():
        deficit = Money(minor=over, currency=t.request.trip_currency)
        raise Broken(f"the trip is {deficit} over its {f'{kind} cap' if kind else 'budget'}")


def capacities(body: events.DayReserved) -> dict[Night, int]:
    stated: dict[Night, int] = {}
    for each in body.reservations:
        if (capacity := each.item.offer.capacity) is not None:
            for date in each.item.dates:
                night = Night(each.item.offer.draws_on, date)
                stated[night] = min(capacity, stated.get(night, capacity))
    return stated


def check_own_share(t: TripState, body: events.DayReserved) -> None:
    if stated := capacities(body):
        shares = t.shares()
        for night, capacity in stated.items():
            if shares[night] > capacity:
                raise Broken(oversold(night, shares[night], capacity))


def oversold(night: Night, taken: int, capacity: int) -> str:
    return f"it oversells {night.allotment} on {night.date}: {taken} taken of {capacity}"


def check_held(t: TripState, event: events.Event, body: events.TripHeld) -> None:
    holdings = t.holdings
    same = holdings and {r.id for r in holdings} == set(body.reservations)
    require(same, "the reservations that it names are not the ones that the trip has")
    check_total(t, body.total)
    for r in holdings:
        item, name = r.item, r.item.offer.name
        unheld = item.offer.supplier != BUILT_IN and r.state in (State.RESERVED, State.HOLDING)
        require(not unheld, f"the supplier has not held {name}")
        require(r.progress.disruption is None, f"{name} has been called off")
        if not fits(item, t.request, bought=r.state == State.CONFIRMED):
            starts = item.starts.replace(tzinfo=ZoneInfo(t.zones[item.offer.city]))
            begun = r.state == State.CONFIRMED and starts < event.time + TOO_LATE
            require(begun, f"{name} does not fit this version's dates or party")
    check_limits(t)


def check_total(t: TripState, total: Money) -> None:
    due = Money(minor=sum(r.amount for r in t.holdings), currency=t.request.trip_currency)
    if total != due:
        raise Broken(f"it states a total of {total}, and the reservations come to {due}")


def check_rules(t: TripState, event: events.Event) -> None:
    goals = t.version.goals
    if goals is None:
        raise Broken("the version has no goals, so nothing can have been checked")
    items = [item for r in t.holdings for item in r.item.without(r.progress.closed)]
    trip = goals.itinerary(t.request, items)
    common = (rule for rule in COMMON_SENSE if FIRST_SCHEMA[rule.name] <= event.schema_version)
    for rule in (*common, *goals.constraints(t.request).hard):
        for fault in rule.faults(trip):
            raise Broken(f"the trip breaks the hard rule {rule.name}: {fault.detail}")
