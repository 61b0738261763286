"""A reservation's fee and refund are what its supplier said, or what an operator ruled."""

from wayhold.ledger import events
from wayhold.ledger.audit.report import Broken
from wayhold.ledger.replay.state import Holding
from wayhold.trips.attention import Finding
from wayhold.trips.booking import Booking, Found
from wayhold.trips.money import Money
from wayhold.trips.reservations import State

Figures = tuple[Money | None, Money | None]
"""The fee, and what has been refunded."""


def check_figures(r: Holding, step: events.AnyStep) -> None:
    due: Figures = r.progress.fee, r.progress.refunded
    if step.type == "supplier_answered":
        if isinstance(step.said, Booking) and step.said.found == Found.CANCELLED:
            due = _answered(r, step.said) or due
    elif step.type == "operator_resolved" and step.ruling.finding == Finding.CANCELLED:
        kept = step.ruling.amount
        due = kept, kept and r.item.price - kept
    recorded = step.progress.fee, step.progress.refunded
    for what, has, gives in zip(("fee", "refund"), recorded, due, strict=True):
        if has != gives:
            raise Broken(
                f"it records {has or 'nothing'} as the {what} for {step.name},"
                f" and what was said gives {gives or 'nothing'}"
            )


def _answered(r: Holding, said: Booking) -> Figures | None:
    """None where the answer changes neither. A fee never rises, and a refund never falls."""
    assert said.price and said.fee and said.refunded  # noqa: PT018
    price, fee, refunded = r.item.price, r.progress.fee, r.progress.refunded
    ended = r.state == State.CANCELLED
    if said.price.currency != price.currency:
        return None if ended else (price, price * 0)
    back = max(said.refunded, refunded or said.refunded)
    if ended and not (fee and refunded and fee + refunded < price):
        # Nothing was owed any more, so only more money back counts.
        return None if back == refunded else (said.price - min(back, said.price), back)
    return min(said.fee, fee or said.fee), back
