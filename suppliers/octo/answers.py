"""What a record in the supplier's books means."""

import datetime as dt

from wayhold.suppliers.octo.offers import Named
from wayhold.suppliers.octo.replies import Option, Record, Status
from wayhold.suppliers.supplier import Order, SupplierError
from wayhold.trips.booking import Booking, Found
from wayhold.trips.money import Money
from wayhold.trips.offers import Cancellation

BOUGHT = (Found.PENDING, Found.CONFIRMED, Found.CANCELLED)
_MEANINGS = {
    # Even past its time: until the supplier says so, a late confirmation may yet be taken.
    Status.ON_HOLD: Found.HELD,
    Status.EXPIRED: Found.CLOSED,
    Status.REJECTED: Found.CLOSED,
    Status.PENDING: Found.PENDING,
    Status.CONFIRMED: Found.CONFIRMED,
    Status.REDEEMED: Found.CONFIRMED,
    Status.CANCELLED: Found.CANCELLED,
}


def found(record: Record | None) -> Found:
    if record is None:
        return Found.ABSENT
    # A hold that was released is CANCELLED too.
    if record.status is Status.CANCELLED and record.utc_confirmed_at is None:
        return Found.CLOSED
    return _MEANINGS[record.status]


def has_only_expired(record: Record | None) -> bool:
    """Some servers confirm an expired hold, so a confirmation on its way may yet buy this."""
    return record is not None and record.status is Status.EXPIRED


def answer(record: Record, option: Option | None, ordered: Money | None = None) -> Booking:
    """`ordered` stands in for the price of a cancelled purchase that no longer shows one."""
    state = found(record)
    price = record.pricing.payable if record.pricing else None
    terms = expires = fee = refunded = None
    if state is Found.CANCELLED and not (price and price.minor):
        price = ordered or price
    if price is None and state in (Found.HELD, Found.CONFIRMED, Found.CANCELLED):
        raise SupplierError(f"the supplier states no price for a {state} booking")
    if state is Found.HELD:
        terms, expires = _terms(record, option), _expiry(record)
    if state is Found.CANCELLED and price:
        # OCTO never says how much a partial refund is, so none of it is counted on.
        in_full = record.cancellation and record.cancellation.refund == "FULL"
        refunded = price if in_full else price * 0
        fee = price - refunded
    return Booking(
        key=record.uuid,
        found=state,
        reference=record.id,
        code=record.supplier_reference,
        price=None if state is Found.CLOSED else price,
        cancellation=terms,
        expires=expires,
        fee=fee,
        refunded=refunded,
    )


def is_for(record: Record, order: Order) -> bool:
    """Whether it is the thing that was ordered, for that party, at that time, in that currency."""
    named = Named.by(order.item.offer.id)
    return (
        named is not None
        and (record.product_id, record.option_id) == (named.product, named.option)
        and len(record.unit_items) == order.travellers
        and (
            not record.availability or record.availability.starts.isoformat().startswith(named.when)
        )
        and record.pricing is not None
        and record.pricing.currency == order.item.price.currency
    )


def is_as_approved(record: Record, option: Option, order: Order) -> bool:
    """Whether a hold is still good, and is no dearer and no harder to cancel than the order."""
    if not is_for(record, order):
        return False
    now, hold = dt.datetime.now(dt.UTC), answer(record, option)
    return (
        hold.price is not None
        and hold.price <= order.item.price
        and (hold.expires is None or now < hold.expires)
        and _free_hours_left(hold.cancellation, order, now)
        >= _free_hours_left(order.item.offer.cancellation, order, now)
    )


def last_change(record: Record) -> dt.datetime:
    """`utcUpdatedAt` alone won't do: a hold can run out with nothing written."""
    moments = (
        record.utc_created_at,
        record.utc_updated_at,
        record.utc_confirmed_at,
        record.cancellation.utc_cancelled_at if record.cancellation else None,
        record.utc_expires_at if record.status is Status.EXPIRED else None,
    )
    return max(moment for moment in moments if moment)


def _terms(record: Record, option: Option | None) -> Cancellation | None:
    if not record.cancellable:
        return Cancellation()
    return option.cancellation if option else None


def _expiry(record: Record) -> dt.datetime | None:
    """A hold is no use once it is too late to confirm."""
    cutoff = record.availability.utc_cutoff_at if record.availability else None
    return min((moment for moment in (record.utc_expires_at, cutoff) if moment), default=None)


def _free_hours_left(terms: Cancellation | None, order: Order, now: dt.datetime) -> float:
    if terms is None or terms.free_hours is None:
        return 0
    return max(0, (order.starts - now) / dt.timedelta(hours=1) - terms.free_hours)
