"""Where a trip stands and what to do next, as text."""

from collections.abc import Iterator

from wayhold.interfaces import wording
from wayhold.trips.attention import EXPLANATIONS
from wayhold.trips.trip import Status, Trip, TripItem
from wayhold.trips.why_not import WhyNot

_STANDING = (Status.HELD, Status.BOOKED, Status.NEEDS_ATTENTION)


def lines(trip: Trip, past: str | None) -> Iterator[str]:
    """`past` opens the sentence about a trip as it was. No command would act on that one."""
    it_is = past or f"Trip {trip.id} is"
    if trip.why_not:
        yield f"{it_is} {trip.status}. {trip.why_not.summary}"
        yield from ways_out(trip.why_not, trip)
    elif trip.failure:
        after = ", after a failure" * (trip.status != Status.FAILED)
        yield f"{it_is} {status(trip)}{after}: {trip.failure}"
    else:
        yield f"{it_is} {status(trip)}{_remark(trip)}."
    if not past:
        yield from _advice(trip)
    if any(item.offer.source == "sample" for item in trip.items):
        yield "These are sample offers: the cities are real, but venues and prices are invented."
    yield from _change(trip, advises=not past)
    yield from _money(trip)


def ways_out(why_not: WhyNot, trip: Trip) -> Iterator[str]:
    plus = ", plus any fees" * bool(trip.spending.paid.minor or trip.fees.minor)
    changes = [f"{c.description}: a trip from {c.total}{plus}" for c in why_not.changes]
    yield from section("Any one of these works", changes)


def status(trip: Trip) -> str:
    if trip.status == Status.NEEDS_ATTENTION:
        return "waiting for an operator" if _flagged(trip) else "booked, but has lost an item"
    if trip.status == Status.PLANNING:
        return "being planned"
    return f"approved, but {trip.waiting}" if trip.waiting else trip.status


def _remark(trip: Trip) -> str:
    if trip.status == Status.HELD and (trip.proven or trip.version == 1):
        claim = "proven to be" if trip.proven else "valid, though not proven to be"
        return f": {claim} the {trip.objective}"
    return f", as version {trip.version}" * (trip.version > 1)


def _advice(trip: Trip) -> Iterator[str]:
    until = wording.moment(trip.deadline) if trip.deadline else ""
    match trip.status:
        case Status.HELD:
            bought = "Part of it is bought" if trip.spending.paid.minor else "Nothing is bought"
            bought = "Nothing has been cancelled" if trip.fallback else bought
            by = until and f" by {until}"
            yield f"{bought}. To book it, run `wayhold confirm {trip.id}`{by}."
        case Status.FAILED:
            kept = until and f" It keeps these items until {until}."
            yield f"To try again, run `wayhold resume {trip.id}`.{kept}"
        case Status.PLANNING:
            yield f"`wayhold show {trip.id}` will have the outcome."
        case Status.NEEDS_ATTENTION if _flagged(trip):
            yield "See `wayhold attention`."
        case Status.NEEDS_ATTENTION:
            yield f"`wayhold revise {trip.id}` may allow a repair, and `resume` looks again."


def _change(trip: Trip, *, advises: bool) -> Iterator[str]:
    if earlier := trip.fallback:
        if trip.status != Status.PLANNING:
            leaving = list(map(_leaving, earlier.left))
            yield from section("Cancelled once the new items are bought", leaving)
        state = "stands" if earlier.whole else "has lost an item, and otherwise stands"
        yield (
            f"This is a change to the {earlier.status} version {earlier.version}, which {state}"
            " until it takes over." + f" `wayhold cancel {trip.id} --change` drops it." * advises
        )
    elif (dropped := trip.setback) and trip.status in _STANDING:
        yield f"Version {dropped.version}, a change, was dropped. {dropped.reason}"


def _leaving(item: TripItem) -> str:
    terms = "disrupted" if item.disrupted else f"fee {item.exit_fee or 'none'}"
    return f"{wording.date(item.starts.date())}, {item.name.strip()}, {item.price} ({terms})"


def _flagged(trip: Trip) -> list[str]:
    left = trip.fallback.left if trip.fallback else ()
    return [
        f"{item.name.strip()}: {EXPLANATIONS[item.concern]}"
        for item in (*trip.items, *left, *trip.dropped)
        if item.concern
    ]


def _money(trip: Trip) -> Iterator[str]:
    dropped = [f"{item.name.strip()}, {item.price} ({item.state})" for item in trip.dropped]
    yield from section("No longer on the trip", dropped)
    yield from section("Needs attention", _flagged(trip))
    spending = trip.spending
    amounts = {
        "Paid": spending.paid,
        "In doubt": spending.in_doubt,
        "Lost to fees": spending.fees,
        "Refunds owed": spending.owed,
    }
    if stated := [f"{what}: {amount}." for what, amount in amounts.items() if amount.minor]:
        yield " ".join(stated)


def section(title: str, entries: list[str]) -> Iterator[str]:
    if entries:
        yield from ("", f"{title}:", *(f"  - {entry}" for entry in entries))
