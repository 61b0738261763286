"""What each event does to a trip. It believes the events: `wayhold.ledger.audit` doubts them."""

import datetime as dt
from collections.abc import AsyncIterable, AsyncIterator
from dataclasses import replace

from wayhold.ledger import events
from wayhold.ledger.events import Body, Event
from wayhold.ledger.replay import reserving
from wayhold.ledger.replay.state import TripState, Version
from wayhold.trips.reservations import Part, State
from wayhold.trips.trip import Status

_BECOMES = {
    "trip_approved": Status.CONFIRMING,
    "approval_lapsed": Status.HELD,
    "trip_reopened": Status.PLANNING,
    "trip_revised": Status.PLANNING,
    "trip_resumed": Status.PLANNING,
    "trip_booked": Status.BOOKED,
    "trip_completed": Status.COMPLETED,
    "trip_infeasible": Status.INFEASIBLE,
    "trip_failed": Status.FAILED,
    "trip_expired": Status.EXPIRED,
    "trip_cancelled": Status.CANCELLED,
}


async def replay(history: AsyncIterable[Event]) -> AsyncIterator[tuple[Event, TripState]]:
    """Each event with the state after it. That is one object, which the next event changes."""
    state = None
    async for event in history:
        state = fold(state, event, event.body)
        yield event, state


def fold(t: TripState | None, event: Event, body: Body) -> TripState:
    if t is None:
        assert isinstance(body, events.TripOpened)
        first = Version(event.version, event.seq, event.version, body)
        t = TripState(event.trip, event.time, event.time, first, {first.number: first}, event)
        t.private[event.seq] = event
    elif "reservation" in event.payload:
        assert isinstance(body, events.Step)
        reserving.take_step(t, event, body)
    else:
        _apply(t, event, body)
    t.seq, t.hash, t.updated = event.seq, event.hash, event.time
    return t


def _apply(t: TripState, event: Event, body: Body) -> None:
    becomes = _BECOMES.get(event.type)
    reserving.release(t, event.type, vars(body).get("released", ()))
    match body:
        case events.DayReserved():
            reserving.reserve(t, event, body)
        case events.RoundStarted():
            t.round, t.open_round = t.round + 1, event
        case events.GoalsSet(goals=goals):
            t.version.planned, t.version.goals = event.seq, goals
            t.zones |= {city.name: city.timezone for city in goals.cities}
        case events.TripHeld():
            becomes = Status(body.becomes)
            t.version.settled, t.version.outcome = event.seq, body
            for r in t.wanted.values():
                r.state = State.HELD if r.state == State.RESERVED else r.state
        case events.TripInfeasible() | events.TripFailed():
            t.version.settled, t.version.outcome = event.seq, body
        case events.TripApproved():
            t.private[event.seq] = event
        case events.TripRevised():
            t.private[event.seq] = event
            _begin(t, event, Version(event.version, event.seq, event.version, body))
        case events.TripReopened():
            _begin(t, event, replace(t.version, number=event.version, settled=None, outcome=None))
        case events.TripResumed():
            t.attempt, t.version.settled, t.version.outcome = event, None, None
        case events.ItemsCarried(left=left):
            reserving.recast(t, (Part.KEPT, Part.LEFT), Part.KEPT, left)
        case events.ChangeDropped():
            becomes = Status(body.becomes)
            t.version, t.setback = t.versions[body.back_to], event
        case events.DetailsErased():
            t.private.clear()
    if becomes:
        _become(t, event, body, becomes)


def _begin(t: TripState, event: Event, version: Version) -> None:
    """A booked version stands until the next takes over, and so does a held one that is revised."""
    revised, last = event.type == "trip_revised", t.version.number
    t.version = t.versions[version.number] = version
    if revised or t.phase == Status.BOOKED:
        t.attempt = event
    if revised:
        t.setback = None
    t.proposal = last if revised and t.fallback else None
    if not t.fallback and (t.phase == Status.BOOKED or (revised and t.phase == Status.HELD)):
        t.fallback, t.fallback_phase = last, t.phase
        reserving.recast(t, (Part.OWN,), Part.KEPT, {})


def _become(t: TripState, event: Event, body: Body, phase: Status) -> None:
    dropped = event.type == "change_dropped"
    t.waiting_since = _waiting_since(t, event, phase)
    if t.fallback and phase in (t.fallback_phase, Status.CANCELLED):
        reserving.recast(t, (Part.KEPT, Part.LEFT) if dropped else (Part.KEPT,), Part.OWN, {})
        t.fallback = t.fallback_phase = None
        t.setback = t.setback if dropped else None
    t.spoilt = t.spoilt and (dropped or t.fallback is not None)
    if isinstance(body, events.TripApproved):
        t.approved, t.approval = event.seq, body
    elif phase not in (Status.PLANNING, Status.CONFIRMING):
        t.approved = t.approval = None
    if phase != Status.PLANNING:
        t.proposal = None
    t.phase, t.open_round = phase, None


def _waiting_since(t: TripState, event: Event, phase: Status) -> dt.datetime | None:
    """A repair doesn't give the travellers longer to approve. Being asked again does."""
    afresh = phase == Status.PLANNING and t.phase in (Status.INFEASIBLE, Status.FAILED)
    if phase == Status.BOOKED or afresh:
        return None
    revised = event.type == "trip_held" and (t.fallback_phase == Status.HELD or t.proposal)
    if event.type == "trip_approved" or (phase == Status.HELD and t.approved) or revised:
        return event.time
    if phase in (Status.HELD, Status.FAILED):
        return t.waiting_since or event.time
    return t.waiting_since
