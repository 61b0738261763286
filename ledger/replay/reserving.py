"""How events move a trip's reservations."""

from collections.abc import Collection, Iterable, Mapping
from uuid import UUID

from wayhold.ledger import events
from wayhold.ledger.replay.state import ENDED, OVER, Holding, TripState, price
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.offers import Cancellation
from wayhold.trips.reservations import Part, State
from wayhold.trips.trip import Status

_NO_REFUND = Cancellation()


def no_worse(item: Item, than: Item) -> bool:
    """No dearer, and at no time dearer to cancel."""
    new, old = item.offer.cancellation or _NO_REFUND, than.offer.cancellation or _NO_REFUND
    free_as_long = old.free_hours is None or (
        new.free_hours is not None and new.free_hours <= old.free_hours
    )
    return (
        price(item) <= price(than)
        and new.fee_percent <= old.fee_percent
        and (new.fee_percent == 0 or free_as_long)
    )


def upsets(step: events.Step, r: Holding) -> bool:
    """Whether the step leaves the trip other than it was when it was checked."""
    return r.wanted and (
        step.progress.loss is not None
        or type(step) in (events.ItemDisrupted, events.ItemRestored)
        or not (step.item is None or step.state == State.CONFIRMED or no_worse(step.item, r.item))
    )


def reserve(t: TripState, event: events.Event, body: events.DayReserved) -> None:
    for made, stored in zip(body.reservations, event.payload["reservations"], strict=True):
        r = Holding(
            id=made.id,
            seq=event.seq,
            travellers=t.request.travellers,
            item=made.item,
            amount=price(made.item),
            counted=made.item.offer.capacity is not None,
            allotment=made.item.offer.draws_on,
            item_as_stored=stored["item"],
            progress_as_stored={},
        )
        t.reservations[r.id] = r
        _claim(t, r)
        _count_in(t, r)


def release(t: TripState, type: str, ids: Iterable[UUID]) -> None:
    """What a supplier holds or has sold keeps its state until that is undone."""
    for id in ids:
        r = t.reservations[id]
        _count_out(t, r)
        r.wanted = False
        r.step += 1
        if r.is_only_quoted:
            _end(r, State.EXPIRED if type in ("trip_expired", "holds_expired") else State.RELEASED)
        if t.fallback and type in ("rolled_back", "change_dropped"):
            r.part = Part.LEFT
        if type not in ("trip_cancelled", "trip_expired"):
            _disclaim(t, r)
        _count_in(t, r)


def recast(
    t: TripState, parts: tuple[Part, ...], others: Part, left: Mapping[UUID, Money | None]
) -> None:
    """Of the wanted reservations with those parts, `left` are left out and the rest `others`."""
    cast = [r for r in t.wanted.values() if r.part in parts]
    if Part.OWN in parts:
        undoing = (r for r in t.reservations.values() if not r.wanted and r.state not in ENDED)
        cast += (r for r in undoing if r.part == Part.OWN)
    back = [r for r in cast if r.part == Part.LEFT and r.id not in left]
    for r in cast:
        _count_out(t, r)
        fee = left.get(r.id)
        r.exit_fee = fee.minor if fee else None
        r.part = Part.LEFT if r.id in left or not r.wanted else others
        _count_in(t, r)
    t.claims = {claim: id for claim, id in t.claims.items() if id not in left}
    for r in back + [r for r in cast if r.is_had and r.item.slot == Slot.STAY]:
        _claim(t, r)


def take_step(t: TripState, event: events.Event, step: events.Step) -> None:
    r = t.reservations[step.reservation]
    upset, part = upsets(step, r), r.part
    _count_out(t, r)
    r.step += 1
    r.state = step.state
    r.progress, r.progress_as_stored = step.progress, event.payload["progress"]
    if step.item:
        r.item, r.item_as_stored, r.amount = step.item, event.payload["item"], price(step.item)
    r.wanted = r.wanted and step.progress.loss is None
    if not r.wanted and r.is_only_quoted:
        _end(r, State.RELEASED)
    if upset:
        booked, inherited = t.phase == Status.BOOKED, part != Part.OWN
        t.spoilt = t.spoilt or booked or inherited
        if not r.wanted and (booked or t.fallback):
            # A booked trip's repair doesn't wait for the refund of what it has lost.
            was_booked = booked or (inherited and t.fallback_phase == Status.BOOKED)
            r.part, r.exit_fee = Part.LEFT, 0 if was_booked else None
        if t.phase not in OVER:
            _disclaim(t, r, but=r.claims if r.wanted else [])
    _count_in(t, r)


def _end(r: Holding, state: State) -> None:
    r.state = state
    if r.progress_as_stored:
        settled = {"trouble": None, "concern": None}
        r.progress = r.progress.model_copy(update=settled)
        r.progress_as_stored = {
            name: value for name, value in r.progress_as_stored.items() if name not in settled
        }


def _claim(t: TripState, r: Holding) -> None:
    for claim in r.claims:
        t.claims.setdefault(claim, r.id)


def _disclaim(t: TripState, r: Holding, but: Collection[str] = ()) -> None:
    for claim in [claim for claim, id in t.claims.items() if id is r.id and claim not in but]:
        del t.claims[claim]


def _tally(t: TripState, r: Holding, sign: int) -> None:
    outlay = sign * r.outlay
    t.outlays[r.item.offer.kind if r.is_had else None] += outlay
    t.spent += 0 if r.wanted else outlay


def _count_out(t: TripState, r: Holding) -> None:
    _tally(t, r, -1)


def _count_in(t: TripState, r: Holding) -> None:
    _tally(t, r, 1)
    if r.wanted:
        t.wanted[r.id] = r
    else:
        t.wanted.pop(r.id, None)
    if r.counted and r.state in ENDED:
        t.finite.pop(r.id, None)
    elif r.counted:
        t.finite[r.id] = r
