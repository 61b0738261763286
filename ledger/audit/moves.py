"""When each event may happen to a trip, and what it must then say of its consequences."""

from uuid import UUID

from wayhold.ledger import events
from wayhold.ledger.audit import approvals, limits
from wayhold.ledger.audit.dossier import Dossier
from wayhold.ledger.audit.report import Broken, require
from wayhold.ledger.events import Body, Event
from wayhold.ledger.replay.state import Holding, TripState
from wayhold.trips.reservations import BOUGHT, Part, State
from wayhold.trips.trip import Status

_WAITING = {Status.HELD, Status.CONFIRMING}
_PHASES = {
    "trip_opened": set(),
    "trip_revised": {Status.HELD, Status.BOOKED, Status.INFEASIBLE, Status.FAILED},
    "trip_resumed": {Status.PLANNING, Status.FAILED, Status.INFEASIBLE},
    "trip_reopened": {*_WAITING, Status.BOOKED},
    "trip_approved": {Status.HELD},
    "approval_lapsed": {Status.CONFIRMING},
    "trip_booked": {Status.CONFIRMING},
    "trip_completed": {Status.BOOKED},
    "trip_expired": _WAITING,
    "holds_expired": {Status.FAILED},
    "trip_cancelled": set(Status) - {Status.CANCELLED, Status.COMPLETED},
    "details_erased": set(Status),
    "reservation_refused": set(Status),
}
"""In which each event may come that is neither a round's nor a reservation's."""


def check_move(t: TripState, past: Dossier, event: Event, body: Body) -> None:
    _check_fence(t, event, vars(body).get("after"))
    require(t.fallback or body.type != "change_dropped", "there is no change to drop")
    if (said := vars(body).get("released")) is not None:
        due = _released(t, body)
        require(list(said) == due, f"it says that it released {len(said)}, not the {len(due)} due")
    if body.type == "day_reserved":
        limits.check_terms(t, event, body)
    elif body.type == "checkpoint":
        days = sorted({t.request.day_of(r.item.date) for r in t.holdings})
        require(list(body.days) == days, "its days are not those that have reservations")
    elif body.type == "trip_held":
        limits.check_held(t, event, body)
        phase = _phase_once_held(t)
        require(body.becomes == phase, f"the trip becomes {phase} with it, not {body.becomes}")
    elif body.type == "trip_approved":
        approvals.check_approval(t, past, body)
    elif body.type == "trip_booked":
        bought = all(r.state == State.CONFIRMED for r in t.holdings)
        require(bought, "not all of the trip's items are bought")
        limits.check_total(t, body.total)
    elif body.type == "trip_cancelled":
        approvals.check_cancellation(t, past, body)
    elif body.type == "details_erased":
        in_doubt = any(r.state == State.CONFIRMING for r in t.wanted.values())
        require(not (t.approved or in_doubt), "a purchase may still need the details")
    else:
        _check_change(t, past, event, body)


def _check_fence(t: TripState, event: Event, after: int | None) -> None:
    if after is not None and after != t.seq:
        raise Broken(f"it follows from event {after}, and the trip had moved on")
    if event.type in _PHASES:
        require(t.phase in _PHASES[event.type], f"it can't happen to a trip that is {t.phase}")
    elif after is None:
        starts = event.type == "round_started"
        if not (
            t.phase == Status.PLANNING
            and (starts or t.open_round)
            and event.cause.round == t.round + starts
        ):
            where = f"{t.phase}, {'in' if t.open_round else 'after'} round {t.round}"
            raise Broken(f"round {event.cause.round} is fenced off: the trip is {where}")


def _check_change(t: TripState, past: Dossier, event: Event, body: Body) -> None:
    if body.type == "trip_revised":
        require(body.of == t.version.number, "it revises another version than the trip's")
        require(body.request.currency == t.request.currency, "it changes the trip's currency")
    elif body.type == "trip_reopened":
        require(t.spoilt or t.phase != Status.BOOKED, "the booked trip has nothing to repair")
    elif body.type in ("trip_expired", "trip_infeasible", "trip_failed"):
        require(not t.fallback, "it ends a trip whose earlier version stands")
    elif body.type == "items_carried":
        approvals.check_exit_fees(t, past, body, (t.open_round or event).time)
    elif body.type == "change_dropped":
        if _falls_back_on_proposal(t, body):
            back = t.proposal, Status.HELD
            past.owes_reopening = past.last_deed > t.version.asked
        else:
            back = t.fallback, t.fallback_phase or Status.HELD
            asked = t.versions[t.fallback or 0].asked
            past.owes_reopening = t.spoilt and asked != t.version.asked
        stands = f"version {back[0]} stands again, as {back[1]}"
        require((body.back_to, body.becomes) == back, f"{stands}, and it says otherwise")


def _falls_back_on_proposal(t: TripState, body: events.ChangeDropped) -> bool:
    return t.proposal is not None and body.after is None


def _phase_once_held(t: TripState) -> Status:
    if t.approval and approvals.covers(t.approval, t):
        return Status.CONFIRMING
    as_bought = all(r.is_had and r.state == State.CONFIRMED for r in t.wanted.values())
    return Status.BOOKED if t.fallback_phase == Status.BOOKED and as_bought else Status.HELD


def _released(t: TripState, body: Body) -> list[UUID]:
    keep = set(vars(body).get("keep", ()))
    if body.type != "rolled_back":
        spared = (t.wanted[id] for id in keep if id in t.wanted)
        require(all(r.state in BOUGHT for r in spared), "it keeps something that is not bought")
    going = [r for r in t.wanted.values() if _releases(t, body, r) and r.id not in keep]
    return [r.id for r in sorted(going, key=lambda r: (r.seq, r.id))]


def _releases(t: TripState, body: Body, r: Holding) -> bool:
    if body.type == "trip_held":
        return r.part == Part.LEFT and t.fallback_phase == Status.HELD
    if body.type == "trip_booked":
        return r.part == Part.LEFT
    if body.type == "trip_failed":
        return body.undoes
    if body.type == "change_dropped":
        return r.part == Part.OWN and not _falls_back_on_proposal(t, body)
    if body.type == "rolled_back":
        on_its_days = t.request.day_of(r.item.date) in body.days
        return on_its_days and r.part == Part.OWN and r.state not in BOUGHT and r.seq > body.to
    return True
