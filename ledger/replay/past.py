"""A trip as it stood after any of its events."""

from collections.abc import Iterable

from wayhold.ledger import events
from wayhold.ledger.queries import Queries
from wayhold.ledger.replay.fold import replay
from wayhold.ledger.replay.state import Holding, TripState
from wayhold.ledger.standing import Attempt, Earlier, Standing
from wayhold.ledger.words import Words
from wayhold.trips.money import Money
from wayhold.trips.reservations import Part, Reservation
from wayhold.trips.trip import Setback


class UnknownEvent(LookupError):
    """The trip has no event with that seq."""


async def standing_at(queries: Queries, trip: str, seq: int) -> Standing:
    """As of that event's time, but that words which have since been erased stay so."""
    last = 0
    async for event, state in replay(queries.history(trip)):
        if (last := event.seq) == seq:
            asked = state.private.get(state.version.asked)
            found = await queries.words(trip, asked.key) if asked else None
            return as_standing(state, found[1] if found else None)
    raise UnknownEvent(f"trip {trip} has events 1 to {last}, and no event {seq}")


def as_standing(t: TripState, words: Words | None = None) -> Standing:
    """What no event records is neutral: there are no bars, strays, closures or outdated holds."""
    version, currency = t.version, t.request.trip_currency
    claimants = set(t.claims.values())
    shown = {
        r.id
        for r in t.reservations.values()
        if r.part != Part.LEFT and (r.wanted or r.id in claimants)
    }
    others = [r for r in t.reservations.values() if r.id not in shown]
    asked = {name: getattr(version.asking, name) for name in events.Asking.model_fields}
    return Standing(
        id=t.id,
        version=version.number,
        status=t.status,
        phase=t.phase,
        round=t.round,
        seq=t.seq,
        now=t.updated,
        opened=t.opened,
        waiting_since=t.waiting_since,
        asked=events.Asking(**asked),
        is_repair=version.asked_of < version.number,
        attempt=_attempt(t),
        fallback=_fallback(t),
        spoilt=t.spoilt,
        setback=_setback(t),
        words=words,
        cities=version.goals.cities if version.goals else (),
        zones=t.zones,
        outcome=version.outcome,
        approved_loss=t.approval.worst_case_loss if t.approval else None,
        has_details=any(each.type == "trip_approved" for each in t.private.values()),
        bar=None,
        reconciled=True,
        once_behind=False,
        strays=(),
        spent=Money(minor=t.spent, currency=currency),
        over_budget=any(t.excesses()),
        reservations=_listed((t.reservations[id] for id in shown), currency),
        left=_listed((r for r in others if r.wanted), currency),
        dropped=_listed((r for r in others if not r.wanted and r.progress_as_stored), currency),
        outdated=frozenset(),
        closures=(),
    )


def _attempt(t: TripState) -> Attempt:
    began = t.attempt.model_dump(include={"seq", "time", "type"})
    run = t.open_round.cause.run if t.open_round else None
    return Attempt(**began, in_round=t.open_round is not None, run=run)


def _fallback(t: TripState) -> Earlier | None:
    if not (t.fallback and t.fallback_phase):
        return None
    request = t.versions[t.fallback].asking.request
    return Earlier(version=t.fallback, phase=t.fallback_phase, request=request)


def _setback(t: TripState) -> Setback | None:
    if not t.setback:
        return None
    body = t.setback.body
    assert isinstance(body, events.ChangeDropped)
    return Setback(
        version=t.setback.version,
        request=t.versions[t.setback.version].asking.request,
        outcome=body.outcome,
        why_not=body.why_not,
        failure=body.failure,
    )


def _listed(holdings: Iterable[Holding], currency: str) -> tuple[Reservation, ...]:
    return tuple(
        Reservation(
            id=r.id,
            item=r.item,
            state=r.state,
            wanted=r.wanted,
            step=r.step,
            progress=r.progress,
            seq=r.seq,
            travellers=r.travellers,
            part=r.part,
            exit_fee=None if r.exit_fee is None else Money(minor=r.exit_fee, currency=currency),
        )
        for r in sorted(holdings, key=lambda r: (r.seq, r.id))
    )
