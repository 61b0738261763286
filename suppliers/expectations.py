"""What the contract tests expect of one answer. Each failure says what that was."""

import datetime as dt

from wayhold.suppliers.supplier import Order
from wayhold.trips.booking import Booking, Found, Promises
from wayhold.trips.money import Money


def expect(booking: Booking, when: str, *allowed: Found) -> Booking:
    names = " or ".join(found.name for found in allowed)
    assert booking.found in allowed, f"{when}: expected {names}, got {booking.found.name}"
    return booking


def expect_same(got: Booking, expected: Booking, when: str, *fields: str) -> None:
    for field in fields:
        want, have = getattr(expected, field), getattr(got, field)
        assert have == want, f"{when}: expected the same {field}, {want}, got {have}"


def expect_expiry(held: Booking, promises: Promises) -> None:
    if held.expires:
        assert promises.holds, f"expected no expiry on a quote, got {held.expires}"
        assert held.expires > dt.datetime.now(dt.UTC), (
            f"expected a hold that has yet to expire, got {held.expires}"
        )


def expect_price(bought: Booking, order: Order) -> None:
    assert bought.price
    assert bought.price <= order.item.price, (
        f"confirm: expected a charge of at most {order.item.price}, got {bought.price}"
    )


def expect_refund(cancelled: Booking, order: Order, when: str) -> None:
    price, fee, refunded = cancelled.price, cancelled.fee, cancelled.refunded
    assert price is not None and fee is not None and refunded is not None  # noqa: PT018
    assert fee + refunded <= price, (
        f"{when}: expected fee and refund within the price, {price}, got {fee} and {refunded}"
    )
    if terms := order.item.offer.cancellation:
        notice = order.starts - dt.datetime.now(dt.UTC)
        free = terms.free_hours is not None and notice > dt.timedelta(hours=terms.free_hours)
        due = 0 if free else -(-price.minor * terms.fee_percent // 100)
        most = Money(minor=due, currency=price.currency)
        assert fee <= most, f"{when}: expected a fee of at most {most}, as was held, got {fee}"
