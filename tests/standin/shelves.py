"""What the stand-in supplier has for sale, at what price, and how much of it is left."""

from collections import Counter, defaultdict

from tests.standin.faults import Fault
from wayhold.suppliers.trial import dates_of
from wayhold.trips.money import Money
from wayhold.trips.offers import Leg


def percent_of(money, percent):
    return Money(minor=money.minor * percent // 100, currency=money.currency)


class Shelves:
    def __init__(self, mischief):
        self._mischief = mischief
        self._offers = {}
        self.hold_seconds = {}
        self._taken = Counter()
        self._changes = defaultdict(list)
        self._revisions = Counter()
        self._sold_out = Counter()

    def stock(self, offers, hold_seconds):
        for offer in offers:
            self._revisions[offer.id] += offer.id in self._offers
            self._offers[offer.id] = offer
            self.hold_seconds[offer.id] = hold_seconds

    def search(self, query):
        visited = {city.name for city in query.destinations}
        passed = {query.origin.name, *visited}
        return [
            self._today(offer.id)
            for offer in self._offers.values()
            if (
                {offer.city, offer.to} <= passed
                if isinstance(offer, Leg)
                else offer.city in visited
            )
            and offer.price.currency == query.currency
            and any(
                self._has(offer, date, offer.units(query.travellers))
                for date in dates_of(offer, query)
            )
        ]

    def quote(self, item, call):
        """The figures of an entry in the books, or None where the item can't be had."""
        offer = self._offers.get(item.offer.id)
        if not offer or not offer.runs_on(item.date):
            return None
        if item.nights < getattr(offer, "min_nights", 1):
            return None
        if not all(self._has(offer, date, item.units) for date in item.dates):
            return None
        if rule := self._mischief.draw(Fault.SELL_OUT, call):
            gone = [(offer.id, date) for date in item.dates]
            self._sold_out.update(gone)
            self._mischief.at_end(rule, lambda: self._sold_out.subtract(gone))
            return None
        for fault in (Fault.CHANGE_PRICE, Fault.CHANGE_TERMS):
            if rule := self._mischief.draw(fault, call):
                self._change(offer.id, rule)
        offer = self._today(offer.id)
        return {
            "offer": offer.id,
            "allotment": offer.draws_on,
            "date": item.date,
            "nights": item.nights,
            "units": item.units,
            "amount": offer.price * (item.units * item.nights),
            "cancellation": offer.cancellation,
        }

    def take(self, entry):
        self._taken.update(dict.fromkeys(entry.places, entry.units))

    def put_back(self, entry):
        self._taken.subtract(dict.fromkeys(entry.places, entry.units))

    def _has(self, offer, date, units):
        taken = self._taken[offer.draws_on, date]
        fits = offer.capacity is None or taken + units <= offer.capacity
        return fits and not self._sold_out[offer.id, date]

    def _change(self, id, rule):
        def undo():
            self._changes[id].remove(rule)
            self._revisions[id] += 1

        self._changes[id].append(rule)
        self._revisions[id] += 1
        self._mischief.at_end(rule, undo)

    def _today(self, id):
        offer = self._offers[id]
        if not self._revisions[id]:
            return offer
        price, terms = offer.price, offer.cancellation
        for rule in self._changes[id]:
            if rule.fault is Fault.CHANGE_PRICE:
                price = percent_of(price, 100 + rule.percent)
            else:
                terms = rule.terms
        revision = offer.revision + self._revisions[id]
        return offer.model_copy(
            update={"price": price, "cancellation": terms, "revision": revision}
        )
