"""How an intent, and then its answer, move one reservation.

Answers come late, twice and out of order. So a purchase, a cancellation or a refund is believed
whenever it is reported, and anything weaker only as the answer to the reservation's latest step.
"""

import datetime as dt
from enum import StrEnum

from wayhold.trips import fees
from wayhold.trips.booking import Booking, Call, Found, Promises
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
from wayhold.trips.trouble import FEWEST_TRIES, Moment, calm, has_lasted, troubled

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


def intend(r: Reservation, call: Call, promises: Promises, now: dt.datetime) -> Reservation:
    """If no answer is ever recorded, this is enough to know that the call may have been made."""
    before = r.progress.trouble or Trouble(since=now, tries=0, call=call, retry=now)
    r = r.moved(promises=promises, trouble=before.model_copy(update={"call": call}))
    if call == Call.CONFIRM:
        r = r.moved(sent=True, unanswered=r.progress.unanswered + 1)
    # Closing the key of a purchase in doubt doesn't end the doubt. Its answer may.
    return r if r.state == State.CONFIRMING else r.moved(_INTENDED[call])


def answer(
    r: Reservation, call: Call, said: Booking | Silence, at: Moment, *, late: bool
) -> Reservation:
    """`late`: the reservation has taken another step since the call was made."""
    found = _found(said)
    settled: Reservation | None = None
    if isinstance(said, Booking) and said.found == Found.CONFIRMED:
        settled = _bought(r, said, at, late)
    elif isinstance(said, Booking) and said.found == Found.CANCELLED:
        r = _cancelled(r, call, said, at)
        settled = None if r.owed.minor else calm(r)
    elif r.state in PAID:
        if call == Call.CANCEL and found == Found.REFUSED and not late:
            r = r.moved(State.CONFIRMED)
            settled = _forfeited(r)
    elif isinstance(said, Booking) and said.found == Found.PENDING:
        reference = said.reference or r.progress.reference
        r = _unasked(r, at)
        r = r.moved(State.CONFIRMING, pending=True, reference=reference)
    elif r.state == State.CONFIRMING:
        r = _in_doubt(r, call, found, late)
        if r.state == State.CONFIRMING and r.progress.concern == Concern.UNREACHABLE:
            r = calm(r)  # A ruling on the old case must not fall on the new doubt.
        settled = calm(r) if r.progress.loss and r.state != State.CONFIRMING else None
    else:
        settled = _unbought(r, call, said, at, late)
    return settled or (r if late else troubled(r, call, at, unsent=found == Silence.NOT_SENT))


def _found(said: Booking | Silence) -> Found | Silence:
    return said.found if isinstance(said, Booking) else said


def _cancelled(r: Reservation, call: Call, said: Booking, at: Moment) -> Reservation:
    assert said.price is not None
    assert said.refunded is not None
    nothing = Money(minor=0, currency=r.item.price.currency)
    concern = r.progress.concern
    # Closing a key can catch a purchase just as it lands.
    caught = call == Call.RELEASE and r.progress.sent
    harmless = said.fee == nothing and (caught or (at.repairable and r.state == State.CONFIRMED))
    if r.state != State.CANCELLED and (r.wanted or not r.progress.sent) and not harmless:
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
        if r.state != State.CANCELLED and concern not in DECISIONS and _expected_fee(r, at) < fee:
            concern = Concern.UNEXPECTED_FEE
        if r.state == State.CANCELLED and not r.owed.minor:
            # Settled, perhaps by writing a refund off. Only more money back changes that.
            if refunded == r.progress.refunded:
                return r
            fee = item.price - min(refunded, item.price)
    loss = Loss.CANCELLED if r.wanted else r.progress.loss
    r = r.moved(fee=fee, refunded=refunded, purchase=r.progress.purchase or said.reference)
    return r.moved(State.CANCELLED, item, loss=loss, concern=concern, unanswered=0, pending=False)


def _expected_fee(r: Reservation, at: Moment) -> Money:
    """As of when cancelling began, or as a change showed it. None for what was called off."""
    began = r.progress.trouble.since if r.progress.trouble else at.now
    stated = fees.fee(r.item, at.begins, began + fees.CANCEL_HORIZON) * _on_its_terms(r)
    return min(stated, r.exit_fee or stated)


def _on_its_terms(r: Reservation) -> bool:
    return not (r.progress.loss or r.progress.disruption)


def _forfeited(r: Reservation) -> Reservation | None:
    """Where a supplier won't cancel what it would not refund, an operator has nothing to win."""
    trouble = r.progress.trouble
    foreseen = r.item.offer.cancellation == Cancellation() and _on_its_terms(r)
    if foreseen and trouble and trouble.tries >= FEWEST_TRIES:
        return calm(r.moved(forfeited=True))
    return None


def _unasked(r: Reservation, at: Moment) -> Reservation:
    """A purchase with no intent behind it: the ledger was restored, or someone else made it."""
    if r.progress.sent:
        return r
    concern = r.progress.concern if r.wanted and at.approved else Concern.UNAPPROVED
    return r.moved(sent=True, unasked=True, concern=concern)


def _bought(r: Reservation, said: Booking, at: Moment, late: bool) -> Reservation | None:
    assert said.price is not None
    r = r.moved(code=said.code or r.progress.code)
    raised = said.price.currency == r.item.price.currency and r.item.price < said.price
    if r.state in PAID and not (r.state == State.CONFIRMED and r.wanted and raised):
        # Only a cancellation asks about a known purchase, and this is not the answer it needs.
        return r if late else None
    r = calm(_unasked(r, at))
    item, concern = r.item, r.progress.concern
    if said.price.currency != item.price.currency or item.price < said.price:
        concern = concern or Concern.OVERCHARGED
    if said.price.currency == item.price.currency:
        item = item.requoted(said.price, item.offer.cancellation)
    checked = r.progress.checked if r.state == State.CONFIRMED else at.now
    reference = said.reference or r.progress.reference
    r = r.moved(reference=reference, purchase=said.reference, checked=checked, expires=None)
    return r.moved(State.CONFIRMED, item, concern=concern, unanswered=0, pending=False)


def _in_doubt(r: Reservation, call: Call, found: Found | Silence, late: bool) -> Reservation:
    """Doubt ends only when no request can still buy. That nothing is found yet proves nothing."""
    p = r.progress
    if call == Call.CONFIRM and found in (Silence.NOT_SENT, Found.REFUSED, Found.CLOSED):
        declined = p.declined or found != Silence.NOT_SENT
        r = r.moved(unanswered=max(p.unanswered - 1, 0), declined=declined)
        if not (r.progress.unanswered or p.pending):
            if not declined:
                return r.moved(State.HELD)
            may_be_held = p.promises.holds and found != Found.CLOSED
            return r.moved(State.HELD if may_be_held else State.REJECTED, loss=Loss.DECLINED)
    # Some suppliers sell on a lapsed hold, so a look-up can't close a key. Without deduplication
    # nothing can, but for the supplier's own rejection of the one request that was sent.
    closing = p.promises.deduplicates and call in (Call.CONFIRM, Call.RELEASE)
    if found == Found.CLOSED and (closing or (p.pending and not late)):
        return r.moved(State.REJECTED, loss=Loss.DECLINED, unanswered=0, pending=False)
    return r


def _unbought(
    r: Reservation, call: Call, said: Booking | Silence, at: Moment, late: bool
) -> Reservation | None:
    p, found = r.progress, _found(said)
    lapsed = p.expires is not None and p.expires <= at.now
    if r.state in UNBOUGHT_ENDS:
        if isinstance(said, Booking) and found == Found.HELD and p.promises.holds:
            return r.moved(State.HELD, reference=said.reference, expires=said.expires)
        return r
    if r.state == State.RELEASING:
        if not late and (found in (Found.CLOSED, Found.ABSENT) or lapsed):
            return calm(r.moved(State.REJECTED if p.declined else State.RELEASED))
        return None
    if isinstance(said, Booking) and found == Found.HELD and (r.state == State.HOLDING or not late):
        return _quoted(r, said, at)
    if late:
        return r
    if found in (Found.REFUSED, Found.CLOSED):
        return _lose(r, Loss.REFUSED if call == Call.HOLD else Loss.LAPSED, gone=True)
    if r.state == State.HELD:
        return _lose(r, Loss.LAPSED, gone=True) if lapsed or found == Found.ABSENT else None
    silent = has_lasted(p.trouble, at.hold_patience, at.now)
    return _lose(r, Loss.SILENT, gone=False) if silent else None


def _quoted(r: Reservation, said: Booking, at: Moment) -> Reservation:
    assert said.price is not None
    trouble = r.progress.trouble
    r = r.moved(State.HELD, reference=said.reference or r.progress.reference, expires=said.expires)
    if said.price.currency != r.item.price.currency:
        return _lose(r, Loss.REFUSED, gone=False)
    if said.expires and said.expires <= at.now:
        return _lose(r, Loss.LAPSED, gone=False)
    r = r.moved(item=r.item.requoted(said.price, said.cancellation), checked=at.now)
    # A renewal doesn't show that a purchase would get through.
    return r if trouble and trouble.call == Call.CONFIRM else calm(r)


def _lose(r: Reservation, loss: Loss, *, gone: bool) -> Reservation:
    """What may still be held keeps its state, and so is released."""
    end = State.REJECTED if loss == Loss.REFUSED else State.EXPIRED
    return calm(r.moved(end if gone else r.state, loss=loss))
