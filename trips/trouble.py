"""When a call that has settled nothing is tried again, and when an operator is told."""

import datetime as dt
from dataclasses import dataclass

from wayhold.trips.booking import Call
from wayhold.trips.reservations import DECISIONS, Concern, Reservation, State, Trouble

FIRST_PAUSE = dt.timedelta(seconds=0.25)
LONGEST_PAUSE = dt.timedelta(hours=1)
FEWEST_TRIES = 2


@dataclass(frozen=True)
class Moment:
    now: dt.datetime
    patience: dt.timedelta
    """How long trouble may last before an operator is told."""
    hold_patience: dt.timedelta
    """How long before a hold that gets no answer is given up."""
    approved: bool
    """The trip is being bought."""
    begins: dt.datetime
    """From when the item's cancellation terms count back."""
    repairable: bool = False
    """The trip is booked and its ledger is up to date, so a loss can be put to the travellers."""


def calm(r: Reservation) -> Reservation:
    concern = r.progress.concern
    return r.moved(trouble=None, concern=concern if concern in DECISIONS else None)


def again(r: Reservation, now: dt.datetime) -> Reservation:
    """With no pause before the next call, which is not another look-up."""
    soon = {"call": Call.LOOK_UP, "retry": now}
    return r.moved(trouble=r.progress.trouble and r.progress.trouble.model_copy(update=soon))


def has_lasted(trouble: Trouble | None, patience: dt.timedelta, now: dt.datetime) -> bool:
    """Time alone doesn't count: it may be the workers that were away."""
    return trouble is not None and trouble.tries >= FEWEST_TRIES and now - trouble.since >= patience


def troubled(r: Reservation, call: Call, at: Moment, *, unsent: bool) -> Reservation:
    before = r.progress.trouble
    since, tries = (before.since, before.tries) if before else (at.now, 0)
    pause = min(FIRST_PAUSE * 2 ** min(tries, 20), LONGEST_PAUSE, 4 * at.patience)
    holding = at.hold_patience if r.state == State.HOLDING else at.patience
    marks = (at.now + pause, since + holding, r.progress.expires)
    retry = min(mark for mark in marks if mark and mark > at.now)
    concern = r.progress.concern
    if concern not in DECISIONS:
        concern = _concern(r, at) if has_lasted(before, at.patience, at.now) else None
    trouble = Trouble(since=since, tries=tries + 1, call=call, retry=retry, unsent=unsent)
    return r.moved(trouble=trouble, concern=concern)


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
