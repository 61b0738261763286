"""Judges a campaign by the suppliers' books and the travellers' diaries.

What Wayhold says of a trip is a claim to be checked, and none of its rules is borrowed here.
"""

import itertools
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

from tests.campaign.travellers import ENDED
from wayhold.service import Money, Status
from wayhold.trips.offers import Cancellation


class Breach(StrEnum):
    DOUBLE_PURCHASE = "double purchase"
    UNAPPROVED = "purchase without approval"
    OVERSPEND = "overspend"
    HIDDEN_OVERCHARGE = "overcharge not flagged"
    EXCESS_LOSS = "loss above what was accepted"
    ORPHAN_HOLD = "orphan hold"
    ORPHAN_PURCHASE = "orphan purchase"
    STUCK = "trip stuck unreported"
    NOT_BOOKED = "booked item not in the books"
    WRONG_MONEY = "ledger differs from the books"
    OVERSOLD = "built-in offer oversold"
    ERROR = "unexpected error"


@dataclass(frozen=True)
class Violation:
    breach: Breach
    trip: str | None
    detail: str

    def __str__(self):
        return f"{self.breach}{f' in trip {self.trip}' if self.trip else ''}: {self.detail}"


def judge(evidence):
    found = [Violation(breach, None, detail) for breach, detail in _overall(evidence)]
    listed = {case.trip for case in evidence.cases}
    for diary in evidence.diaries:
        sales, trip = evidence.sales_to[diary.email], evidence.trips.get(diary.trip)
        breaches = [
            *((Breach.ERROR, error) for error in diary.errors[:1]),
            *_doubles(sales),
            *_unapproved(sales, diary),
            *_overspending(sales, diary.request.budget),
        ]
        if trip and trip.status in ENDED:
            breaches += [*_ending(sales, diary, trip), *_accounts(sales, trip)]
        elif trip and trip.id in listed:
            breaches += _open_accounts(sales, trip)
        else:
            breaches.append((Breach.STUCK, f"it is {trip.status if trip else 'not even opened'}"))
        found += [Violation(breach, diary.trip, detail) for breach, detail in breaches]
    return found


def _overall(evidence):
    emails, by_key = {diary.email for diary in evidence.diaries}, defaultdict(list)
    flagged = {case.key for case in evidence.cases if case.concern == "overcharged"}
    for sale in evidence.sales:
        if sale.email not in emails:
            yield Breach.UNAPPROVED, f"{sale} is for no traveller"
        if sale.state != "rejected":
            by_key[sale.key].append(sale)
            if sale.overcharge.minor and sale.key not in flagged | evidence.overcharges_known:
                yield Breach.HIDDEN_OVERCHARGE, f"{sale} was agreed at {sale.agreed}"
    for first, *others in by_key.values():
        if others:
            yield Breach.DOUBLE_PURCHASE, f"{first} was bought {1 + len(others)} times"
    # A trip that is still open may keep what it still wants. Whether it may be open is judged too.
    open_trips = [trip for trip in evidence.trips.values() if trip.status not in ENDED]
    wanted = {item.reservation for trip in open_trips for item in trip.items}
    for key in evidence.holds.keys() - wanted - {case.key for case in evidence.cases}:
        yield Breach.ORPHAN_HOLD, f"{evidence.holds[key]} still holds key {key}"
    for case in evidence.cases:
        if case.concern == "stray":
            yield Breach.ORPHAN_PURCHASE, f"no trip accounts for key {case.key} at {case.supplier}"
    yield from ((Breach.OVERSOLD, place) for place in evidence.oversold)
    yield from ((Breach.ERROR, error) for error in evidence.errors)


def _doubles(sales):
    """At any time, even if one of the two was cancelled later."""
    for first, second in itertools.combinations(sales, 2):
        overlap = first.stood_until is None or second.at < first.stood_until
        if overlap and first.slot == second.slot and first.key != second.key:
            yield Breach.DOUBLE_PURCHASE, f"{second} was bought while {first} stood"


def _unapproved(sales, diary):
    for sale in sales:
        shown = [line.item for each in _in_force(diary, sale.at) for line in each.quote.lines]
        if not any(_covers(item, sale) for item in shown):
            yield Breach.UNAPPROVED, f"nothing approved covers {sale} on {sale.cancellation!r}"
        elif diary.seen_to_end and diary.seen_to_end < sale.at:
            yield Breach.UNAPPROVED, f"{sale} was bought after the trip had ended"


def _in_force(diary, time=None):
    """An approval replaces earlier ones. One that got no acknowledgement may or may not have."""
    given = [each for each in diary.approvals if time is None or each.at < time]
    latest = max((n for n, each in enumerate(given) if each.acknowledged), default=0)
    return given[latest:]


def _covers(item, sale):
    offer = item.offer
    same = (offer.supplier, offer.id.removeprefix(f"{offer.supplier}:")) == (
        sale.supplier,
        sale.offer,
    ) and (item.starts.date(), item.nights or 1, item.units) == (sale.date, sale.nights, sale.units)
    notices = {
        0,
        *(terms.free_hours or 0 for terms in (offer.cancellation, sale.cancellation) if terms),
    }
    return (
        same
        and sale.agreed <= item.price
        and all(
            _percent(sale.cancellation, hours) <= _percent(offer.cancellation, hours)
            for hours in notices
        )
    )


def _percent(terms, hours):
    """What cancelling costs with that much notice. No stated terms mean no refund."""
    terms = terms or Cancellation()
    return 0 if terms.free_hours is not None and hours >= terms.free_hours else terms.fee_percent


def _overspending(sales, budget):
    """Money out peaks at a purchase. Only that purchase's own overcharge can't be foreseen."""
    for sale in sales:
        outlay = _sum(each.cost_at(sale.at) for each in sales) - sale.overcharge
        if budget < outlay:
            yield Breach.OVERSPEND, f"{sale} took the outlay to {outlay}, of a budget of {budget}"


def _ending(sales, diary, trip):
    kept = {item.reservation: item for item in trip.items if trip.status == Status.BOOKED}
    sold = {sale.key: sale.amount for sale in sales if sale.state == "confirmed"}
    for key, item in kept.items():
        if sold.get(key) != item.price:
            yield Breach.NOT_BOOKED, f"{item.name} at {item.price} (key {key})"
    for sale in sales:
        if sale.stands and sale.key not in kept and not sale.is_forfeit:
            yield Breach.ORPHAN_PURCHASE, f"{sale} stands, and the trip is {trip.status}"
    if trip.status != Status.BOOKED:
        # A fee on an overcharge comes from the supplier's breach, which is judged apart.
        lost = _sum(sale.cost - min(sale.overcharge, sale.cost) for sale in sales)
        limits = [each.quote.worst_case_loss for each in _in_force(diary)]
        if trip.status == Status.CANCELLED and diary.fees_accepted:
            limits.append(diary.fees_accepted)
        if (accepted := max(limits, default=_sum([]))) < lost:
            yield Breach.EXCESS_LOSS, f"it is {trip.status} and lost {lost}, not {accepted}"


def _accounts(sales, trip):
    cancelled = [sale for sale in sales if sale.state == "cancelled"]
    books = {
        "paid": _sum(sale.amount for sale in sales if sale.state == "confirmed"),
        "in_doubt": _sum(sale.amount for sale in sales if sale.state == "pending"),
        "fees": _sum(sale.fee for sale in cancelled),
        "owed": _sum(sale.cost - sale.fee for sale in cancelled),
    }
    for name, claimed in trip.spending:
        if claimed != books[name]:
            yield Breach.WRONG_MONEY, f"{name} is {books[name]}, and the ledger says {claimed}"


def _open_accounts(sales, trip):
    """What is in doubt or owed may have gone either way."""
    said, cost = trip.spending, _sum(sale.cost for sale in sales)
    least, most = said.paid + said.fees, _sum(amount for _, amount in said)
    if not least <= cost <= most:
        yield Breach.WRONG_MONEY, f"it has cost {cost}, and the ledger says {least} to {most}"


def _sum(amounts):
    return Money.sum(amounts, "USD")
