"""An event in a sentence."""

from collections.abc import Sequence
from typing import assert_never

from wayhold.ledger import events
from wayhold.trips.booking import Booking, Call, Found
from wayhold.trips.money import Money
from wayhold.trips.steps import Silence


def narrate(event: events.Event, body: events.Body | None = None) -> str:
    """`body` is the event's, for a caller that has read it already."""
    match body := body or event.body:
        case events.TripOpened(request=request):
            return f"opened from {request.origin}, {request.start} to {request.end}"
        case events.TripRevised(of=of):
            return f"revised version {of}, to be planned as version {event.version}"
        case events.TripResumed(interrupted=interrupted):
            return f"carries on, after {interrupted}" if interrupted else "resumed"
        case events.ItemsCarried(left=left):
            fees = [fee for fee in left.values() if fee and fee.minor]
            cost = f", at {Money.sum(fees, fees[0].currency)} in fees" if fees else ""
            return f"leaves out {len(left)} of the earlier version's reservations{cost}"
        case events.ChangeDropped(outcome=outcome, back_to=back_to, why_not=why_not):
            why = why_not.summary if why_not else body.failure
            stands = f"change {outcome}{_released(body)}, so version {back_to} stands"
            return f"{stands}: {why}" if why else stands
        case events.HoldsExpired():
            return f"not resumed in time{_released(body)}"
        case events.ItemDisrupted(name=name, disruption=by, progress=progress):
            cut = f" on {', '.join(map(str, progress.closed))}" if progress.closed else ""
            return f"{name}: disrupted{cut}, as {by.actor} reported: {by.reason}"
        case events.ItemRestored(name=name):
            return f"{name}: its disruption is lifted"
        case events.RoundStarted():
            return "round started"
        case events.GoalsSet(goals=goals):
            route = " → ".join(city.name for city in (*goals.cities, goals.cities[0]))
            days = f"set goals for {_days(goals.rerun)}" if goals.rerun else "needs nothing new"
            return f"{days}: {route}"
        case events.DayReserved(reservations=()):
            return "nothing to reserve"
        case events.DayReserved(reservations=made):
            items = [each.item for each in made]
            total = Money.sum((item.price for item in items), items[0].price.currency)
            return f"reserved {total}: {'; '.join(item.offer.name for item in items)}"
        case events.ReservationRefused(refusal=refusal):
            return f"refused: {refusal}"
        case events.DayInfeasible(refusal=refusal):
            return f"can't meet its goal: {refusal}"
        case events.Checkpoint(days=days):
            return f"checkpoint with {_days(days)} reserved"
        case events.RolledBack(days=days):
            return f"rolled back {_days(days)}{_released(body)}"
        case events.CheckFailed(violations=violations):
            return f"invalid: {'; '.join(violation.detail for violation in violations)}"
        case events.TripHeld(total=total, becomes=becomes):
            then = {"confirming": ", which the approval covers", "booked": ", all bought already"}
            return f"valid, and held at {total}{then.get(becomes, '')}{_released(body)}"
        case events.TripInfeasible(why_not=why_not):
            return f"infeasible{_released(body)}: {why_not.summary}"
        case events.TripFailed(reason=reason):
            return f"failed{_released(body)}: {reason}"
        case events.TripApproved(version=version, total=total, worst_case_loss=loss):
            peak = f" and a peak outlay of {body.peak_outlay}" * bool(body.exit_fees)
            return f"approved version {version} at {total}, with a worst-case loss of {loss}{peak}"
        case events.ApprovalLapsed(worst_case_loss=loss):
            return f"needs a new approval, with a worst-case loss of {loss}"
        case events.TripReopened():
            return f"reopened, to be repaired as version {event.version}"
        case events.TripBooked(total=total):
            return f"booked at {total}{_released(body)}"
        case events.TripCompleted():
            return "completed"
        case events.TripExpired():
            return f"expired{_released(body)}"
        case events.TripCancelled(fees=fees):
            return f"cancelled with fees of up to {fees}{_released(body)}"
        case events.DetailsErased():
            return "erased the request's words and the travellers' details"
        case events.SupplierCalled(name=name, call=call):
            return f"{name}: about to {call}"
        case events.SupplierAnswered(name=name, call=call, said=said, progress=progress):
            concern = f"; needs attention ({progress.concern})" if progress.concern else ""
            changed = ", which changes its price or terms" * bool(body.item)
            late = " (a late answer)" * body.late
            return f"{name}: {_answer(call, said)}{late}{changed}{concern}"
        case events.OperatorResolved(name=name, ruling=ruling):
            amount = f", {ruling.amount}" if ruling.amount else ""
            return f"{name}: resolved as {ruling.finding}{amount}: {ruling.reason}"
        case _:
            assert_never(body)


def _answer(call: Call, said: Booking | Silence) -> str:
    asked = call.replace("_", "-")
    if isinstance(said, Silence):
        return f"{asked} {'was not sent' if said == Silence.NOT_SENT else 'got no reply'}"
    if said.found == Found.CANCELLED:
        return f"{asked} says cancelled, with a fee of {said.fee} and {said.refunded} refunded"
    booking = f", as booking {said.reference}" * bool(
        said.found == Found.CONFIRMED and said.reference
    )
    return f"{asked} says {said.found}{f' at {said.price}' if said.price else ''}{booking}"


def _days(days: Sequence[int]) -> str:
    return f"day{'s' * (len(days) > 1)} {', '.join(map(str, days))}" if days else "no day"


def _released(body: events.Releasing) -> str:
    return f", releasing {count(len(body.released), 'reservation')}" if body.released else ""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
