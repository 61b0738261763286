"""What the stand-in supplier does with a call. Nothing here waits, so each call is atomic."""

import datetime as dt
import heapq
import itertools

from tests.standin.books import Books, Entry, Hold, Purchase, now
from tests.standin.faults import Fault, Mischief
from tests.standin.shelves import Shelves, percent_of
from wayhold.trips.booking import Booking, Found

OF_THE_ITEM = Entry.model_fields.keys() - {"key", "reference", "at", "changed"}


class Shop:
    def __init__(self, personality):
        self.personality = personality
        self.books = Books()
        self.mischief = Mischief(self.books.faults)
        self.shelves = Shelves(self.mischief)
        self.called_off = set()
        """Offers and dates whose purchases are refunded in full."""
        self._holds = {}
        self._purchases = {}
        self._expiries = []
        self._numbers = itertools.count(1)

    def offer_of(self, message):
        """A release names no offer, but the key may be known."""
        if message.order:
            return message.order.item.offer.id
        entry = self._entry(message)
        return entry and entry.offer

    def answer(self, message, call):
        self.expire_holds()
        hold = self._live_hold(message)
        if hold and self.mischief.draw(Fault.EXPIRE_HOLD, call):
            self._close(hold, "expired")
        call.answer = getattr(self, f"_{call.name}")(message, call)
        return call.answer

    def bookings(self, since):
        self.expire_holds()
        entries = (*self.books.holds, *self.books.purchases)
        return [one.booking() for one in entries if one.changed >= since and one.state != "bought"]

    def expire_holds(self):
        while self._expiries and self._expiries[0][0] <= now():
            expires, key = heapq.heappop(self._expiries)
            hold = self._holds[key]
            if hold.state == "held" and hold.expires == expires:
                self._close(hold, "expired")

    def _hold(self, message, call):
        if entry := self._entry(message):
            return entry.booking()
        if not (figures := self.shelves.quote(message.order.item, call)):
            return _refused(message)
        hold = Hold(key=message.key, reference=f"H-{next(self._numbers)}", **figures)
        if self.personality.holds:
            self.books.holds.append(hold)
            self._holds[hold.key] = hold
            self.shelves.take(hold)
            self._keep(hold)
        return hold.booking()

    def _extend(self, message, call):
        if not self.personality.holds:
            return self._hold(message, call)
        if hold := self._live_hold(message):
            self._keep(hold)
        entry = self._entry(message)
        return entry.booking() if entry else _refused(message)

    def _confirm(self, message, call):
        item, hold = message.order.item, self._holds.get(message.key)
        if message.key in self._purchases and self.personality.deduplicates:
            return self._look_up(message, call)
        if hold and hold.state in ("released", "expired"):
            return hold.booking()
        if self.personality.holds and not hold:
            return _refused(message)
        hold = self._live_hold(message)
        if hold:
            figures = {name: getattr(hold, name) for name in OF_THE_ITEM}
        else:
            figures = self.shelves.quote(item, call)
        if not figures or item.price < figures["amount"]:
            return _refused(message)
        if not hold and _worse(figures["cancellation"], item.offer.cancellation):
            return _refused(message)
        if hold:
            self._close(hold, "bought")
        return self._sell(message, call, figures).booking()

    def _release(self, message, call):
        if hold := self._live_hold(message):
            self._close(hold, "released")
        return self._look_up(message, call)

    def _cancel(self, message, call):
        purchase = self._entry(message)
        if not isinstance(purchase, Purchase) or purchase.state == "pending":
            return _refused(message)
        if purchase.state != "confirmed":
            return purchase.booking()
        if self.mischief.draw(Fault.REFUSE_CANCEL, call):
            return _refused(message)
        purchase.become("cancelled")
        purchase.cancelled_at = purchase.changed
        on_its_terms = (purchase.offer, purchase.date) not in self.called_off
        purchase.fee, purchase.refunded = _fee(purchase) * on_its_terms, purchase.amount * 0
        self.shelves.put_back(purchase)
        if purchase.fee < purchase.amount:
            if rule := self.mischief.draw(Fault.WITHHOLD_REFUND, call):
                self.mischief.at_end(rule, lambda: _refund(purchase))
            else:
                _refund(purchase)
        return purchase.booking()

    def _look_up(self, message, call):
        entry = self._entry(message)
        return entry.booking() if entry else Booking(key=message.key, found=Found.ABSENT)

    def _sell(self, message, call, figures):
        purchase = Purchase(
            key=message.key,
            reference=f"P-{next(self._numbers)}",
            agreed=message.order.item.price,
            email=message.party.email,
            starts=message.order.starts,
            **figures,
        )
        self.books.purchases.append(purchase)
        self._purchases.setdefault(purchase.key, []).append(purchase)
        self.shelves.take(purchase)
        if purchase.amount.minor and (rule := self.mischief.draw(Fault.OVERCHARGE, call)):
            purchase.amount = percent_of(purchase.amount, 100 + rule.percent)
        for fault, decide in (
            (Fault.PEND_THEN_CONFIRM, purchase.confirm),
            (Fault.PEND_THEN_REJECT, lambda: self._close(purchase, "rejected")),
        ):
            if rule := self.mischief.draw(fault, call):
                purchase.become("pending")
                self.mischief.at_end(rule, decide)
                return purchase
        purchase.confirm()
        return purchase

    def _entry(self, message):
        """Of several purchases under a key: the one named, or else the first that counts most."""
        return min(
            self._purchases.get(message.key, ()),
            key=lambda one: (
                one.reference != message.reference,
                not one.stands,
                one.state == "rejected",
            ),
            default=self._holds.get(message.key),
        )

    def _live_hold(self, message):
        hold = self._holds.get(message.key)
        return hold if hold and hold.state == "held" else None

    def _keep(self, hold):
        hold.become("held")
        hold.expires = hold.changed + dt.timedelta(seconds=self.shelves.hold_seconds[hold.offer])
        heapq.heappush(self._expiries, (hold.expires, hold.key))

    def _close(self, entry, state):
        entry.become(state)
        self.shelves.put_back(entry)


def _refused(message):
    return Booking(key=message.key, found=Found.REFUSED)


def _worse(terms, agreed):
    """No stated terms count as no refund."""
    if not agreed or not terms:
        return bool(agreed) and (agreed.free_hours, agreed.fee_percent) != (None, 100)
    sooner = agreed.free_hours is not None and (
        terms.free_hours is None or terms.free_hours > agreed.free_hours
    )
    return terms.fee_percent > agreed.fee_percent or (sooner and terms.fee_percent > 0)


def _fee(purchase):
    terms, notice = purchase.cancellation, purchase.starts - purchase.cancelled_at
    if not terms:
        return purchase.amount
    free = terms.free_hours is not None and notice >= dt.timedelta(hours=terms.free_hours)
    return percent_of(purchase.amount, 0 if free else terms.fee_percent)


def _refund(purchase):
    purchase.refunded = purchase.amount - purchase.fee
    purchase.refunded_at = purchase.changed = now()
