"""What approving or cancelling a trip would cost, as it stands."""

import datetime as dt
from collections.abc import Callable

from wayhold.ledger.showing import as_trip
from wayhold.ledger.standing import HORIZON, PURCHASE_HORIZON, Standing
from wayhold.trips.fees import CANCEL_HORIZON
from wayhold.trips.money import Money
from wayhold.trips.quotes import CancelQuote, Line, Quote
from wayhold.trips.reservations import BOUGHT, Reservation
from wayhold.trips.trip import TripItem


def buying_order(s: Standing) -> list[Reservation]:
    """What costs least to undo comes first, and among equals what is likelier to fail."""
    return sorted(
        s.own,
        key=lambda r: (
            r.state not in BOUGHT,
            s.fee(r, s.now + HORIZON).minor,
            not r.outside,
            r.progress.promises.holds,
            r.item.starts,
        ),
    )


def loss_if_bought_now(s: Standing) -> Money:
    """To compare with the approved worst case. Purchases count as of when they were made."""
    return _worst_case(s, lambda r: s.bought(r) + PURCHASE_HORIZON)


def _worst_case(s: Standing, at: Callable[[Reservation], dt.datetime]) -> Money:
    order = buying_order(s)
    if order and order[-1].state not in BOUGHT:
        order.pop()
    return s.spent + s.sum(s.fee(r, at(r)) for r in order)


def quote(s: Standing) -> Quote:
    at = s.now + HORIZON
    needs = {need for r in s.wanted if r.state not in BOUGHT for need in r.progress.promises.needs}
    trip = as_trip(s)
    exits = tuple(
        Line(item=TripItem.of(r), fee=r.exit_fee, free_until=s.free_until(r))
        for r in sorted(s.left, key=lambda r: r.item.starts)
        if r.exit_fee
    )
    money = trip.spending
    to_pay = s.sum(r.item.price for r in s.own if r.state not in BOUGHT)
    return Quote(
        trip=s.id,
        version=s.version,
        total=trip.total,
        lines=tuple(_line(s, r, at) for r in buying_order(s)),
        spent=s.spent,
        worst_case_loss=_worst_case(s, lambda _: at),
        replaces=s.fallback.version if s.fallback else None,
        exits=exits,
        exit_fees=s.sum(line.fee for line in exits),
        peak_outlay=money.paid + money.in_doubt + money.fees + money.owed + to_pay,
        deadline=trip.deadline,
        needs=tuple(sorted(needs)),
        has_details=s.has_details,
        unmet=trip.unmet,
        strays=s.strays,
    )


def cancel_quote(s: Standing, *, change_only: bool = False) -> CancelQuote:
    """An approved trip goes on buying while its owner reads this, so all of it counts."""
    begun = [] if change_only else s.begun
    lines = tuple(
        _line(s, r, s.now + CANCEL_HORIZON)
        for r in sorted(s.own if change_only else s.everything, key=lambda r: r.item.starts)
        if r.is_to_be_cancelled
        or (r.wanted and (r.state in BOUGHT or s.approved_loss) and r not in begun)
    )
    fees = s.sum(line.fee for line in lines)
    return CancelQuote(
        trip=s.id,
        lines=lines,
        fees=fees,
        refund=s.sum(line.item.price for line in lines) - fees,
        begun=tuple(map(TripItem.of, begun)),
        spares=s.fallback.version if s.fallback and change_only else None,
    )


def _line(s: Standing, r: Reservation, at: dt.datetime) -> Line:
    return Line(item=TripItem.of(r), fee=s.fee(r, at), free_until=s.free_until(r))
