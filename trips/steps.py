"""How an intent, and then its answer, move one reservation.

Answers come late, twice and out of order. So a purchase, a cancellation or a refund is believed
whenever it is reported, and anything weaker only as the answer to the reservation's latest step.
"""

import datetime as dt
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from wayhold.trips.booking import Booking, Call, Found, Promises
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.offers import Cancellation
from wayhold.trips.reservations import (
    DECISIONS,
    PAID,
    UNBOUGHT_ENDS,
    Concern,
    Loss,
    Reservation,
    State,
    Trouble,
)

FIRST_PAUSE = dt.timedelta(seconds=0.25)
LONGEST_PAUSE = dt.timedelta(hours=1)
FEWEST_TRIES = 2
_INTENDED = {
    Call.HOLD: State.HOLDING,
    Call.CONFIRM: State.CONFIRMING,
    Call.RELEASE: State.RELEASING,
    Call.CANCEL: State.CANCELLING,
}
INTENTS = frozenset(_INTENDED)
"""The calls that are recorded before they are made. The others can lose nothing."""


class Silence(StrEnum):
    NOT_SENT = "not_sent"
    NO_REPLY = "no_reply"


@dataclass(frozen=True)
class Moment:
    now: dt.datetime
    patience: dt.timedelta
    """How long trouble may last before an operator is told."""
    hold_patience: dt.timedelta
    """How long before a hold that gets no answer is given up."""
    approved: bool
    """The trip is being bought."""


def moved(
    r: Reservation, state: State | None = None, item: Item | None = None, **progress: Any
) -> Reservation:
    changes = {"state": state or r.state, "item": item or r.item}
    return r.model_copy(update=changes | {"progress": r.progress.model_copy(update=progress)})


def intend(r: Reservation, call: Call, promises: Promises, now: dt.datetime) -> Reservation:
    """If no answer is ever recorded, this is enough to know that the call may have been made."""
    before = r.progress.trouble or Trouble(since=now, tries=0, call=call, retry=now)
    r = moved(r, promises=promises, trouble=before.model_copy(update={"call": call}))
    if call == Call.CONFIRM:
        r = moved(r, sent=True, unanswered=r.progress.unanswered + 1)
    # Closing the key of a purchase in doubt doesn't end the doubt. Its answer may.
    return r if r.state == State.CONFIRMING else moved(r, _INTENDED[call])


def again(r: Reservation, now: dt.datetime) -> Reservation:
    """With no pause before the next call, which is not another look-up."""
    soon = {"call": Call.LOOK_UP, "retry": now}
    return moved(r, trouble=r.progress.trouble and r.progress.trouble.model_copy(update=soon))


def answer(
    r: Reservation, call: Call, said: Booking | Silence, at: Moment, *, late: bool
) -> Reservation:
    """`late`: the reservation has taken another step since the call was made."""
    found = _found(said)
    settled: Reservation | None = None
    if isinstance(said, Booking) and said.found == Found.CONFIRMED:
        settled = _bought(r, said, at, late)
    elif isinstance(said, Booking) and said.found == Found.CANCELLED:
        r = _cancelled(r, call, said)
        settled = None if r.owed.minor else _calm(r)
    elif r.state in PAID:
        if call == Call.CANCEL and found == Found.REFUSED and not late:
            r = moved(r, State.CONFIRMED)
            settled = _forfeited(r)
    elif isinstance(said, Booking) and said.found == Found.PENDING:
        reference = said.reference or r.progress.reference
        r = _unasked(r, at)
        r = moved(r, State.CONFIRMING, pending=True, reference=reference)
    elif r.state == State.CONFIRMING:
        r = _in_doubt(r, call, found, late)
        if r.state == State.CONFIRMING and r.progress.concern == Concern.UNREACHABLE:
            r = _calm(r)  # A ruling on the old case must not fall on the new doubt.
        settled = _calm(r) if r.progress.loss and r.state != State.CONFIRMING else None
    else:
        settled = _unbought(r, call, said, at, late)
    return settled or (r if late else _troubled(r, call, at))


def _found(said: Booking | Silence) -> Found | Silence:
    return said.found if isinstance(said, Booking) else said


def _calm(r: Reservation) -> Reservation:
    concern = r.progress.concern
    return moved(r, trouble=None, concern=concern if concern in DECISIONS else None)


def _cancelled(r: Reservation, call: Call, said: Booking) -> Reservation:
    assert said.price is not None
    assert said.refunded is not None
    nothing = Money(minor=0, currency=r.item.price.currency)
    concern = r.progress.concern
    # Closing a key can catch a purchase just as it lands.
    caught = call == Call.RELEASE and r.progress.sent and said.fee == nothing
    if r.state != State.CANCELLED and (r.wanted or not r.progress.sent) and not caught:
        concern = Concern.CANCELLED_BY_SUPPLIER
    if said.price.currency != nothing.currency:
        if r.state == State.CANCELLED:
            return r
        item, fee, refunded, concern = r.item, r.item.price, nothing, Concern.OVERCHARGED
    else:
        item = r.item.requoted(said.price, r.item.offer.cancellation)
        # A fee that rose would write off a refund unseen.
        fee = min(filter(None, (said.fee, r.progress.fee)))
        refunded = max(said.refunded, r.progress.refunded or nothing)
        if r.state == State.CANCELLED and not r.owed.minor:
            # Settled, perhaps by writing a refund off. Only more money back changes that.
            if refunded == r.progress.refunded:
                return r
            fee = item.price - min(refunded, item.price)
    loss = Loss.CANCELLED if r.wanted else r.progress.loss
    r = moved(r, fee=fee, refunded=refunded, purchase=r.progress.purchase or said.reference)
    return moved(r, State.CANCELLED, item, loss=loss, concern=concern, unanswered=0, pending=False)


def _forfeited(r: Reservation) -> Reservation | None:
    """Where a supplier won't cancel what it would not refund, an operator has nothing to win."""
    trouble, price = r.progress.trouble, r.item.price
    if r.item.offer.cancellation == Cancellation() and trouble and trouble.tries >= FEWEST_TRIES:
        return _calm(moved(r, State.CANCELLED, fee=price, refunded=price * 0))
    return None


def _unasked(r: Reservation, at: Moment) -> Reservation:
    """A purchase with no intent behind it: the ledger was restored, or someone else made it."""
    known = r.progress.sent or (r.wanted and at.approved)
    return moved(r, sent=True, concern=r.progress.concern if known else Concern.UNAPPROVED)


def _bought(r: Reservation, said: Booking, at: Moment, late: bool) -> Reservation | None:
    assert said.price is not None
    r = moved(r, code=said.code or r.progress.code)
    raised = said.price.currency == r.item.price.currency and r.item.price < said.price
    if r.state in PAID and not (r.state == State.CONFIRMED and r.wanted and raised):
        # Only a cancellation asks about a known purchase, and this is not the answer it needs.
        return r if late else None
    r = _calm(_unasked(r, at))
    item, concern = r.item, r.progress.concern
    if said.price.currency != item.price.currency or item.price < said.price:
        concern = concern or Concern.OVERCHARGED
    if said.price.currency == item.price.currency:
        item = item.requoted(said.price, item.offer.cancellation)
    checked = r.progress.checked if r.state == State.CONFIRMED else at.now
    reference = said.reference or r.progress.reference
    r = moved(r, reference=reference, purchase=said.reference, checked=checked, expires=None)
    return moved(r, State.CONFIRMED, item, concern=concern, unanswered=0, pending=False)


def _in_doubt(r: Reservation, call: Call, found: Found | Silence, late: bool) -> Reservation:
    """Doubt ends only when no request can still buy. That nothing is found yet proves nothing."""
    p = r.progress
    if call == Call.CONFIRM and found in (Silence.NOT_SENT, Found.REFUSED, Found.CLOSED):
        declined = p.declined or found != Silence.NOT_SENT
        r = moved(r, unanswered=max(p.unanswered - 1, 0), declined=declined)
        if not (r.progress.unanswered or p.pending):
            if not declined:
                return moved(r, State.HELD)
            may_be_held = p.promises.holds and found != Found.CLOSED
            return moved(r, State.HELD if may_be_held else State.REJECTED, loss=Loss.DECLINED)
    # Some suppliers sell on a lapsed hold, so a look-up can't close a key. Without deduplication
    # nothing can, but for the supplier's own rejection of the one request that was sent.
    closing = p.promises.deduplicates and call in (Call.CONFIRM, Call.RELEASE)
    if found == Found.CLOSED and (closing or (p.pending and not late)):
        return moved(r, State.REJECTED, loss=Loss.DECLINED, unanswered=0, pending=False)
    return r


def _unbought(
    r: Reservation, call: Call, said: Booking | Silence, at: Moment, late: bool
) -> Reservation | None:
    p, found = r.progress, _found(said)
    lapsed = p.expires is not None and p.expires <= at.now
    if r.state in UNBOUGHT_ENDS:
        if isinstance(said, Booking) and found == Found.HELD and p.promises.holds:
            return moved(r, State.HELD, reference=said.reference, expires=said.expires)
        return r
    if r.state == State.RELEASING:
        if not late and (found in (Found.CLOSED, Found.ABSENT) or lapsed):
            return _calm(moved(r, State.REJECTED if p.declined else State.RELEASED))
        return None
    if isinstance(said, Booking) and found == Found.HELD and (r.state == State.HOLDING or not late):
        return _quoted(r, said, at)
    if late:
        return r
    if found in (Found.REFUSED, Found.CLOSED):
        return _lose(r, Loss.REFUSED if call == Call.HOLD else Loss.LAPSED, gone=True)
    if r.state == State.HELD:
        return _lose(r, Loss.LAPSED, gone=True) if lapsed or found == Found.ABSENT else None
    silent = _has_lasted(p.trouble, at.hold_patience, at.now)
    return _lose(r, Loss.SILENT, gone=False) if silent else None


def _has_lasted(trouble: Trouble | None, patience: dt.timedelta, now: dt.datetime) -> bool:
    """Time alone doesn't count: it may be the workers that were away."""
    return trouble is not None and trouble.tries >= FEWEST_TRIES and now - trouble.since >= patience


def _quoted(r: Reservation, said: Booking, at: Moment) -> Reservation:
    assert said.price is not None
    trouble = r.progress.trouble
    r = moved(r, State.HELD, reference=said.reference or r.progress.reference, expires=said.expires)
    if said.price.currency != r.item.price.currency:
        return _lose(r, Loss.REFUSED, gone=False)
    if said.expires and said.expires <= at.now:
        return _lose(r, Loss.LAPSED, gone=False)
    r = moved(r, item=r.item.requoted(said.price, said.cancellation), checked=at.now)
    # A renewal doesn't show that a purchase would get through.
    return r if trouble and trouble.call == Call.CONFIRM else _calm(r)


def _lose(r: Reservation, loss: Loss, *, gone: bool) -> Reservation:
    """What may still be held keeps its state, and so is released."""
    end = State.REJECTED if loss == Loss.REFUSED else State.EXPIRED
    return _calm(moved(r, end if gone else r.state, loss=loss))


def _troubled(r: Reservation, call: Call, at: Moment) -> Reservation:
    before = r.progress.trouble
    since, tries = (before.since, before.tries) if before else (at.now, 0)
    pause = min(FIRST_PAUSE * 2 ** min(tries, 20), LONGEST_PAUSE, 4 * at.patience)
    holding = at.hold_patience if r.state == State.HOLDING else at.patience
    marks = (at.now + pause, since + holding, r.progress.expires)
    retry = min(mark for mark in marks if mark and mark > at.now)
    concern = r.progress.concern
    if concern not in DECISIONS:
        concern = _concern(r, at) if _has_lasted(before, at.patience, at.now) else None
    trouble = Trouble(since=since, tries=tries + 1, call=call, retry=retry)
    return moved(r, trouble=trouble, concern=concern)


def _concern(r: Reservation, at: Moment) -> Concern | None:
    match r.state:
        case State.CONFIRMING:
            return Concern.IN_DOUBT
        case State.CONFIRMED | State.CANCELLING:
            return Concern.NOT_CANCELLED
        case State.CANCELLED:
            return Concern.REFUND_OWED
        case State.RELEASING if r.progress.expires is None:
            return Concern.NOT_RELEASED
        case State.HELD if r.wanted and at.approved:
            return Concern.UNREACHABLE
        case _:
            return None
