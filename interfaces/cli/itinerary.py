"""A trip as text."""

import datetime as dt
from collections.abc import Iterator

from wayhold.interfaces import wording
from wayhold.trips.attention import EXPLANATIONS
from wayhold.trips.difference import hard_wishes
from wayhold.trips.offers import Leg
from wayhold.trips.reservations import State
from wayhold.trips.rules.constraints import stated
from wayhold.trips.rules.wishes import KINDS, FullDays
from wayhold.trips.trip import Day, Status, Trip, TripItem
from wayhold.trips.why_not import WhyNot

_STANDING = (Status.HELD, Status.BOOKED, Status.NEEDS_ATTENTION)


def lines(trip: Trip) -> Iterator[str]:
    yield from _understood(trip)
    yield ""
    if trip.why_not:
        yield f"Trip {trip.id} is {trip.status}. {trip.why_not.summary}"
        yield from ways_out(trip.why_not)
    elif trip.failure:
        yield from _failed(trip)
    elif trip.status == Status.PLANNING:
        doing = "planned" if trip.version == 1 else f"planned again, as version {trip.version}"
        yield f"Trip {trip.id} is being {doing}: see `wayhold show {trip.id}`."
    elif not trip.items:
        yield f"Trip {trip.id} is {status(trip)}."
    else:
        yield from _days(trip)
        yield from _totals(trip)
    yield from _change(trip)
    yield from _money(trip)


def ways_out(why_not: WhyNot) -> Iterator[str]:
    changes = [f"{c.description}: a trip from {c.total}" for c in why_not.changes]
    yield from _section("Any one of these works", changes)


def _failed(trip: Trip) -> Iterator[str]:
    yield from _days(trip)
    yield f"Trip {trip.id} failed: {trip.failure}"
    if trip.status != Status.FAILED:
        yield f"It is {status(trip)}."
    else:
        kept = (
            f" It keeps these items until {wording.moment(trip.deadline)}." if trip.deadline else ""
        )
        yield f"To try again, run `wayhold resume {trip.id}`.{kept}"


def _change(trip: Trip) -> Iterator[str]:
    if (earlier := trip.fallback) and trip.status != Status.PLANNING:
        leaving = [
            f"{wording.date(item.starts.date())}, {item.name.strip()}, {item.price}"
            + (
                " (disrupted)"
                if item.disrupted
                else f" (fee {item.exit_fee})" * bool(item.exit_fee)
            )
            for item in earlier.left
        ]
        yield from _section("Cancelled once the new items are bought", leaving)
    if earlier:
        state = "stands" if earlier.whole else "has lost an item, and otherwise stands"
        yield (
            f"This is a change to the {earlier.status} version {earlier.version}, which {state}"
            f" until it takes over. `wayhold cancel {trip.id} --change` drops it."
        )
    elif (dropped := trip.setback) and trip.status in _STANDING:
        why = dropped.why_not.summary if dropped.why_not else dropped.failure or ""
        yield f"Version {dropped.version}, a change, was dropped ({dropped.outcome}). {why}"


def _days(trip: Trip) -> Iterator[str]:
    for number, day in enumerate(trip.days, start=1):
        yield f"Day {number}, {wording.date(day.date)}"
        yield from _timetable(day, trip)
    if trip.days:
        yield ""


def _understood(trip: Trip) -> Iterator[str]:
    request = trip.request
    yield (
        f"{wording.journey(request)}, {wording.date(request.start)} to {wording.date(request.end)}"
        f" {request.end.year}, {wording.count(request.travellers, 'traveller')}"
    )
    hard = list(hard_wishes(request))
    preferred = [wish.describe() for wish in stated(request.if_possible, request.origin)]
    unmet = [f'"{words}"' for words in trip.unmet]
    for title, wishes in (("Must have", hard), ("If possible", preferred), ("Not applied", unmet)):
        if wishes:
            yield f"{title}: {'; '.join(wishes)}"


def _timetable(day: Day, trip: Trip) -> Iterator[str]:
    for item in day.items:
        yield (
            f"  {_times(item, day.date):<15} {wording.label(item):<9} {item.price!s:>9}  "
            f"{item.name.strip()} ({wording.details(item)}){_mark(item, trip)}"
        )
    legs = (item for item in trip.items if isinstance(item.offer, Leg))
    if any(leg.starts.date() < day.date < leg.ends.date() for leg in legs):
        yield f"  {'':<15} In transit"
    elif trip.status == Status.FAILED:
        yield from [f"  {'':<15} Not planned yet"] * (not day.items)
    elif gaps := FullDays.gaps({item.slot for item in day.items}):
        yield f"  {'':<15} Free time: no {', '.join(gaps)} booked"


def _times(item: TripItem, date: dt.date) -> str:
    def time(moment: dt.datetime) -> str:
        days = (moment.date() - date).days
        return f"{moment:%H:%M}" + (f"{days:+}d" if days else "")

    if isinstance(item.offer, Leg):
        return f"{time(item.starts)}–{time(item.ends)}"
    return time(item.starts)


def _totals(trip: Trip) -> Iterator[str]:
    for kind, amount in trip.breakdown.items():
        yield f"  {KINDS[kind].title():<25} {amount!s:>9}"
    budget = f"  of {trip.request.budget}" if trip.request.budget else ""
    yield f"  {'Total':<25} {trip.total!s:>9}{budget}"
    short = [p.wish + f": {p.extent}" * bool(p.extent) for p in trip.preferences if not p.met]
    yield from _section("Preferences met", [p.wish for p in trip.preferences if p.met])
    yield from _section("Preferences not met", short)
    yield ""
    if trip.status == Status.HELD:
        claim = "proven to be" if trip.proven else "valid, though not proven to be"
        if trip.proven or trip.version == 1:
            yield f"Trip {trip.id} is held: {claim} the {trip.objective}."
        else:
            yield f"Trip {trip.id} is held, as version {trip.version}."
        bought = "Part of it is bought" if trip.spending.paid.minor else "Nothing is bought"
        if trip.fallback:
            bought = "Nothing has been cancelled"
        until = f" by {wording.moment(trip.deadline)}" if trip.deadline else ""
        yield f"{bought}. To book it, run `wayhold confirm {trip.id}`{until}."
    else:
        yield f"Trip {trip.id} is {status(trip)}."
    if any(item.offer.source == "sample" for item in trip.items):
        yield "These are sample offers: the cities are real, but venues and prices are invented."


def status(trip: Trip) -> str:
    if trip.status == Status.NEEDS_ATTENTION:
        return "waiting for an operator: see `wayhold attention`"
    return f"approved, but {trip.waiting}" if trip.waiting else trip.status


def _mark(item: TripItem, trip: Trip) -> str:
    """The item's state, where the trip's doesn't imply it, and its booking reference."""
    if item.disrupted:
        return " [disrupted]"
    if item.state == State.CONFIRMED:
        code = item.code or item.reference
        return f" [booking {code}]" if code else " [bought]"
    if item.state == State.HELD and trip.status == Status.HELD:
        return ""
    return f" [{item.state}{f', fee {item.fee}' if item.fee and item.fee.minor else ''}]"


def _money(trip: Trip) -> Iterator[str]:
    dropped = [f"{item.name.strip()}, {item.price} ({item.state})" for item in trip.dropped]
    yield from _section("No longer on the trip", dropped)
    flagged = [
        f"{item.name.strip()}: {EXPLANATIONS[item.concern]}"
        for item in (*trip.items, *trip.dropped)
        if item.concern
    ]
    yield from _section("Needs attention", flagged)
    spending = trip.spending
    amounts = {
        "Paid": spending.paid,
        "In doubt": spending.in_doubt,
        "Lost to fees": spending.fees,
        "Refunds owed": spending.owed,
    }
    if stated := [f"{what}: {amount}." for what, amount in amounts.items() if amount.minor]:
        yield " ".join(stated)


def _section(title: str, entries: list[str]) -> Iterator[str]:
    if entries:
        yield from ("", f"{title}:", *(f"  - {entry}" for entry in entries))
