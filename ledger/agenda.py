"""What a trip needs next, and when. It follows from the ledger alone, so any worker can tell."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from wayhold.ledger import events
from wayhold.ledger.quoting import buying_order, loss_if_bought_now
from wayhold.ledger.standing import PURCHASE_HORIZON, Standing
from wayhold.trips import disruptions
from wayhold.trips.booking import Call
from wayhold.trips.disruptions import Disruption
from wayhold.trips.reservations import BOUGHT, Concern, Part, Reservation, State
from wayhold.trips.trip import Status

REQUOTE = dt.timedelta(hours=6)
SOONEST_RENEWAL = dt.timedelta(seconds=0.5)
# Releasing comes before holding, since both may be about the last room.
_RANK = [Call.RELEASE, Call.CANCEL, Call.LOOK_UP, Call.EXTEND, Call.HOLD, Call.CONFIRM]


@dataclass(frozen=True)
class Errand:
    reservation: Reservation
    call: Call


@dataclass(frozen=True)
class News:
    """A disruption that a reservation doesn't show yet, or with None the lifting of one."""

    was: Reservation
    now: Reservation
    disruption: Disruption | None


@dataclass(frozen=True)
class Entry:
    due: dt.datetime
    task: Errand | News | events.Turn


def next_up(s: Standing) -> Entry | None:
    """None where only a command or an operator can give the trip more to do."""

    def order(entry: Entry) -> tuple[dt.datetime, int]:
        rank = _RANK.index(entry.task.call) if isinstance(entry.task, Errand) else -1
        return max(entry.due, s.now), rank

    heard = (Entry(s.now, each) for each in news(s))
    return min([*heard, *_turns(s), *_errands(s)], key=order, default=None)


def news(s: Standing) -> Iterator[News]:
    # The approved worst case leaves out the last purchase. Once booked, the trip can lose nothing.
    if s.phase in (Status.EXPIRED, Status.CANCELLED) or s.is_all_but_booked:
        return
    closures = defaultdict(list)
    for id, by in s.closures:
        closures[id].append(by)
    for r in (*s.wanted, *s.left):
        if not ((found := closures[r.id]) or r.progress.disruption or r.progress.closed):
            continue
        if s.phase != Status.COMPLETED:
            booked = s.phase == Status.BOOKED or (s.has_booking and r.part != Part.OWN)
            then = disruptions.strike(
                r, found, s.local_time(r), booked=booked, rehoused=_rehoused(s, r)
            )
        elif r.progress.disruption and found:
            then = disruptions.given_up(r, found[0])  # It had no repair, and is to be refunded.
        else:
            continue
        if then != r:
            yield News(r, then, found[0] if found else None)


def _rehoused(s: Standing, stay: Reservation) -> set[dt.date]:
    others = (r for r in (*s.wanted, *s.left) if r.id != stay.id and r.state in BOUGHT)
    return {night for r in others if r.item.slot == stay.item.slot for night in r.item.dates}


def comes_before_planning(s: Standing) -> bool:
    """Planning builds on what the trip has, so it first learns whether that still stands."""
    resumed = s.attempt.type == "trip_resumed" and not s.attempt.in_round
    return any(news(s)) or (resumed and bool(due_now(s, Call.EXTEND)))


def due_now(s: Standing, call: Call) -> list[Errand]:
    """Calls of one kind other than purchases, which may be made together."""
    due = (entry.task for entry in _errands(s) if entry.due <= s.now)
    return [task for task in due if isinstance(task, Errand) and task.call == call]


def purchases(s: Standing) -> list[Errand]:
    return [Errand(r, Call.CONFIRM) for r in buying_order(s) if r.state not in BOUGHT]


def quiet_until(s: Standing) -> dt.datetime:
    """When the mere passing of time can next get in the way of the purchases."""
    dearer = (free - PURCHASE_HORIZON for free in map(s.free_until, s.own) if free)
    marks = [*(entry.due for entry in _errands(s)), *dearer, s.deadline]
    return min((mark for mark in marks if mark and mark >= s.now), default=s.now)


def is_barred(s: Standing) -> bool:
    """Whether something may be waiting for an operator's switch or for the reconciler."""
    if s.phase == Status.CONFIRMING:
        return s.bar is not None
    overdue = s.deadline is not None and s.deadline <= s.now
    undoing = any(r.is_to_be_cancelled for r in s.everything)
    return not s.reconciled and (overdue or undoing)


def _errands(s: Standing) -> list[Entry]:
    earliest_first = sorted(s.everything, key=lambda r: (r.item.starts, r.item.slot))
    return [entry for r in earliest_first if (entry := _errand(s, r))]


def _turns(s: Standing) -> Iterator[Entry]:
    """The whole trip's moves, and its next purchase."""
    if s.phase == Status.BOOKED:
        yield Entry(s.ends, events.TripCompleted(after=s.seq))
    # Purchases go one at a time, and none is replaced or undone while it may yet happen.
    if s.awaits_operator or any(r.state == State.CONFIRMING for r in s.wanted):
        return
    unbought = [r for r in s.wanted if r.state != State.CONFIRMED]
    if s.phase == Status.CONFIRMING and not unbought:
        total = s.sum(r.item.price for r in s.wanted)
        yield Entry(s.now, events.TripBooked(after=s.seq, total=total))
        return
    # A restored ledger may show a trip as waiting that has since been booked.
    trusted = s.reconciled or not any(r.outside for r in s.wanted)
    if (deadline := s.deadline) and (trusted or deadline > s.now):
        yield Entry(deadline, _out_of_time(s))
    if not s.waits or any(r.is_to_be_cancelled and not r.exit_fee for r in s.dropped):
        return  # Money may be on its way back.
    if s.fees_hold_until:
        yield Entry(s.fees_hold_until, events.TripReopened(after=s.seq))
    if s.over_budget and unbought:
        yield Entry(s.now, events.TripReopened(after=s.seq))
    elif s.approved_loss and s.waiting_since:
        loss = loss_if_bought_now(s)
        # A stray may be one of the very items that the approval would buy.
        if s.approved_loss < loss or any(each.found > s.waiting_since for each in s.strays):
            yield Entry(s.now, events.ApprovalLapsed(after=s.seq, worst_case_loss=loss))
        elif not (s.bar or any(_needs_checking(s, r) for r in unbought)):
            first = purchases(s)[0]
            yield Entry(_retry(s, first.reservation), first)


def _out_of_time(s: Standing) -> events.Turn:
    begun = tuple(r.id for r in s.begun)
    if s.phase == Status.FAILED:
        return events.HoldsExpired(after=s.seq, keep=begun)
    if s.fallback is None:
        return events.TripExpired(after=s.seq, keep=begun)
    if s.deadline == s.patience_ends:
        return events.ChangeDropped(after=s.seq, outcome="expired")
    # The trip goes on while its change waits, so the change is brought up to date.
    return events.TripReopened(after=s.seq)


def _errand(s: Standing, r: Reservation) -> Entry | None:
    p = r.progress
    asked_to_cancel = s.phase == Status.CANCELLED
    if p.concern == Concern.UNAPPROVED and not asked_to_cancel:
        return None
    looked = p.trouble is not None and p.trouble.call == Call.LOOK_UP
    call = None
    match r.state:
        case State.HOLDING | State.HELD | State.RELEASING if not r.wanted:
            call = Call.RELEASE
        case State.RESERVED if r.outside:
            call = Call.HOLD
        case State.HOLDING:
            call = Call.HOLD if looked or not p.promises.holds else Call.LOOK_UP
        case State.HELD:
            renewal = _renewal(s, r)
            return Entry(max(renewal, _retry(s, r)), Errand(r, Call.EXTEND)) if renewal else None
        case State.CONFIRMING:
            call = _settle(s, r) if looked else Call.LOOK_UP
        case State.CONFIRMED | State.CANCELLING if r.is_to_be_cancelled:
            # Unless the travellers asked for this, it may rest on a ledger that is out of date.
            in_vain = r.part == Part.LEFT and r.exit_fee is None
            gave_up = s.once_behind and (in_vain or s.phase in (Status.FAILED, Status.EXPIRED))
            call = Call.CANCEL if asked_to_cancel or (s.reconciled and not gave_up) else None
        case State.CANCELLED if r.owed.minor:
            call = Call.LOOK_UP
    return Entry(_retry(s, r), Errand(r, call)) if call else None


def _settle(s: Standing, r: Reservation) -> Call:
    """For a purchase that a look-up has not found. Only deduplication makes more safe."""
    if r.is_resent:
        return Call.LOOK_UP if s.bar else Call.CONFIRM
    can_close = r.progress.promises.deduplicates and not r.progress.pending
    return Call.RELEASE if can_close else Call.LOOK_UP


def _needs_checking(s: Standing, r: Reservation) -> bool:
    """Every outside hold is checked after an approval, so that a loss shows before any fee can.

    It is also checked when the trip is resumed.
    """
    resumed = s.attempt.time if s.attempt.type == "trip_resumed" else None
    since = max(filter(None, [resumed, s.approved_loss and s.waiting_since]), default=None)
    checked = r.progress.checked
    return r.id in s.outdated or bool(r.outside and checked and since and checked < since)


def _renewal(s: Standing, r: Reservation) -> dt.datetime | None:
    checked, expires = r.progress.checked, r.progress.expires
    if _needs_checking(s, r):
        return s.now
    if not (r.outside and checked):
        return None
    life = (expires - checked) * 2 / 3 if expires else REQUOTE
    return checked + max(min(life, REQUOTE), SOONEST_RENEWAL)


def _retry(s: Standing, r: Reservation) -> dt.datetime:
    return r.progress.trouble.retry if r.progress.trouble else s.now
