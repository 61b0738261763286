"""A trip as text."""

from collections.abc import Iterator

from wayhold.interfaces import wording
from wayhold.interfaces.cli import situation
from wayhold.trips.difference import hard_wishes
from wayhold.trips.offers import Leg
from wayhold.trips.reservations import State
from wayhold.trips.rules.constraints import stated
from wayhold.trips.rules.wishes import KINDS, FullDays
from wayhold.trips.trip import Day, Status, Trip, TripItem


def lines(trip: Trip, past: str | None = None) -> Iterator[str]:
    """`past` is for a trip as it was, and opens the sentence about it: "Version 2 was"."""
    yield from _understood(trip)
    yield ""
    if trip.items and trip.status != Status.PLANNING:
        for number, day in enumerate(trip.days, start=1):
            yield f"Day {number}, {wording.date(day.date)}"
            yield from _timetable(day, trip)
        yield ""
        yield from _totals(trip)
        yield ""
    yield from situation.lines(trip, past)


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
            f"  {wording.times(item, day.date):<15} {wording.label(item):<9} {item.price!s:>9}  "
            f"{item.name.strip()} ({wording.details(item)}){_mark(item, trip)}"
        )
    legs = (item for item in trip.items if isinstance(item.offer, Leg))
    if any(leg.starts.date() < day.date < leg.ends.date() for leg in legs):
        yield f"  {'':<15} In transit"
    elif trip.status == Status.FAILED:
        yield from [f"  {'':<15} Not planned yet"] * (not day.items)
    elif gaps := FullDays.gaps({item.slot for item in day.items}):
        yield f"  {'':<15} Free time: no {', '.join(gaps)} booked"


def _totals(trip: Trip) -> Iterator[str]:
    for kind, amount in trip.breakdown.items():
        yield f"  {KINDS[kind].title():<25} {amount!s:>9}"
    budget = f"  of {trip.request.budget}" if trip.request.budget else ""
    if trip.fees.minor and trip.total.minor:
        yield f"  {'Total':<25} {trip.total!s:>9}"
        yield f"  {'With cancellation fees':<25} {trip.total + trip.fees!s:>9}{budget}"
    else:
        yield f"  {'Total':<25} {trip.total!s:>9}{budget}"
    short = [p.wish + f": {p.extent}" * bool(p.extent) for p in trip.preferences if not p.met]
    yield from situation.section("Preferences met", [p.wish for p in trip.preferences if p.met])
    yield from situation.section("Preferences not met", short)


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
