"""What may move one reservation. Intents need leave. Facts need only be recorded as they were."""

from wayhold.ledger import events
from wayhold.ledger.audit import approvals, limits, refunds
from wayhold.ledger.audit.dossier import Dossier, Trail
from wayhold.ledger.audit.report import Broken, require
from wayhold.ledger.replay.reserving import upsets
from wayhold.ledger.replay.state import Holding, TripState, price
from wayhold.trips.attention import Finding
from wayhold.trips.booking import Booking, Call, Found
from wayhold.trips.itinerary import Item
from wayhold.trips.reservations import PAID, UNBOUGHT_ENDS, Part, State
from wayhold.trips.steps import Silence
from wayhold.trips.trip import Status

_CALLS = {
    Call.HOLD: ({State.RESERVED, State.HOLDING}, State.HOLDING),
    Call.CONFIRM: ({State.HELD, State.CONFIRMING}, State.CONFIRMING),
    Call.RELEASE: ({State.HOLDING, State.HELD, State.RELEASING}, State.RELEASING),
    Call.CANCEL: ({State.CONFIRMED, State.CANCELLING}, State.CANCELLING),
}
"""The states in which each intent may be recorded, and the one that it leads to."""
_RULINGS = {
    Finding.ACCEPTED: set(),
    Finding.BOUGHT: {State.CONFIRMED},
    Finding.NOT_BOUGHT: {State.HELD, State.REJECTED, State.RELEASED},
    Finding.CANCELLED: {State.CANCELLED},
}
_DID_NOTHING = (Silence.NOT_SENT, Found.REFUSED, Found.CLOSED)
_CHECKED = (Status.HELD, Status.CONFIRMING, Status.BOOKED)


def check_step(t: TripState, past: Dossier, step: events.AnyStep) -> None:
    r = t.reservations.get(step.reservation)
    if r is None:
        raise Broken("it is about a reservation that the trip never made")
    if step.step != r.step + 1:
        raise Broken(f"it is step {step.step} of a reservation that is at step {r.step}")
    require(step.name == r.item.offer.name, "it names another item than its reservation's")
    trail = past.trails[r.id]
    if step.item:
        _check_item(r, step, step.item)
        trail.items.append(step.item)
    if step.type == "supplier_called":
        _check_call(t, r, trail, step)
    elif step.type == "supplier_answered":
        _check_answer(r, trail, step)
    elif step.type == "operator_resolved":
        require(r.progress.concern, "it rules on a reservation that needed no operator")
        allowed = step.state in _RULINGS[step.ruling.finding] and r.state != State.CANCELLED
        undoes = r.state in PAID and step.state not in PAID
        _check_move(r, step, allowed and not undoes, f"a ruling of {step.ruling.finding}")
    else:
        _check_move(r, step, False, "a disruption")
    refunds.check_figures(r, step)
    trail.was_called_off |= step.progress.disruption is not None
    past.owes_reopening = t.phase in _CHECKED and upsets(step, r)


def _check_move(r: Holding, step: events.Step, allowed: object, by: str) -> None:
    if step.state != r.state and not allowed:
        raise Broken(f"{by} can't move {step.name} from {r.state} to {step.state}")


def _check_item(r: Holding, step: events.AnyStep, item: Item) -> None:
    same = approvals.substance(item) == approvals.substance(r.item)
    require(same, f"it makes {step.name} another item")
    if step.type == "supplier_answered":
        stated = step.said.price if isinstance(step.said, Booking) else None
    elif step.type == "operator_resolved":
        stated = step.ruling.amount or r.item.price
    else:
        stated = None
    require(stated == item.price, f"it gives {step.name} a price or terms that nobody stated")


def _check_call(t: TripState, r: Holding, trail: Trail, step: events.SupplierCalled) -> None:
    if step.call == Call.RELEASE and r.state == step.state == State.CONFIRMING:
        return  # It closes the key of a purchase in doubt.
    sources, target = _CALLS.get(step.call, ((), None))
    if r.state not in sources or step.state != target:
        raise Broken(f"a {step.call} call can't move {step.name} from {r.state} to {step.state}")
    if r.wanted != (step.call in (Call.HOLD, Call.CONFIRM)):
        wants = "still wants" if r.wanted else "no longer wants"
        raise Broken(f"it calls to {step.call} {step.name}, which the trip {wants}")
    if step.call != Call.CONFIRM:
        return
    if r.state == State.CONFIRMING or trail.unanswered:
        safe = r.progress.promises.deduplicates and step.progress.promises.deduplicates
        require(safe, f"it buys {step.name} again from a supplier that doesn't deduplicate")
    if r.state == State.HELD:
        approval = t.approval if t.phase == Status.CONFIRMING and r.part == Part.OWN else None
        if not (
            approval and approvals.covers_item(approval, r) and approvals.covers_exits(approval, t)
        ):
            raise Broken(f"it buys {step.name} with no approval that covers it")
        limits.check_money(t)
    trail.was_sent = True
    trail.unanswered += 1


def _check_answer(r: Holding, trail: Trail, step: events.SupplierAnswered) -> None:
    said = step.said if isinstance(step.said, Booking) else None
    found = said.found if said else step.said
    require(not said or said.key == r.id, "the answer is about another reservation")
    if step.call == Call.CONFIRM and found in _DID_NOTHING:
        trail.unanswered = max(trail.unanswered - 1, 0)
    if step.state != r.state:
        _check_move(r, step, _follows(r, trail, step, found), f"an answer of {found}")
    bought = found == Found.CONFIRMED and r.state not in PAID
    if bought or found == Found.CANCELLED:
        due = State.CONFIRMED if bought else State.CANCELLED
        require(step.state == due, f"it doesn't record {step.name} as {found}")
    if bought and said and said.price and said.price.currency == r.item.offer.price.currency:
        charged = said.price
        if price(step.item or r.item) != charged.minor:
            raise Broken(f"it doesn't record the {charged} that was charged")
    if step.state != r.state and found in (Found.CONFIRMED, Found.PENDING):
        owned_up = trail.was_sent or step.progress.unasked
        require(owned_up, f"{step.name} was bought with no intent, and it doesn't say so")


def _follows(r: Holding, trail: Trail, step: events.SupplierAnswered, found: object) -> bool:
    """Whether the answer can lead to the new state."""
    was, now = r.state, step.state
    if now == State.CANCELLED:
        return found == Found.CANCELLED
    if was in PAID:
        refused = step.call == Call.CANCEL and found == Found.REFUSED
        return refused and (was, now) == (State.CANCELLING, State.CONFIRMED)
    if now in (State.CONFIRMED, State.CONFIRMING):
        return found == (Found.CONFIRMED if now == State.CONFIRMED else Found.PENDING)
    if was == State.CONFIRMING:
        # That nothing is found proves nothing, so doubt ends only when no request can still buy.
        settled = step.call == Call.CONFIRM and found in _DID_NOTHING and not trail.unanswered
        closed = found == Found.CLOSED and (r.progress.promises.deduplicates or r.progress.pending)
        return (now == State.HELD and settled) or (now == State.REJECTED and (settled or closed))
    if now == State.HELD:
        return found == Found.HELD and was != State.RELEASING
    if was == State.RELEASING:
        return now in (State.RELEASED, State.REJECTED)
    lost = now in (State.REJECTED, State.EXPIRED) and step.progress.loss is not None
    return lost and was not in UNBOUGHT_ENDS
