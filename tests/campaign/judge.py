"""Judges a campaign by the suppliers' books and the travellers' diaries.

What Wayhold says of a trip is a claim to be checked, and none of its rules is borrowed here.
"""

from collections import defaultdict

from tests.campaign import consent
from tests.campaign.breaches import Breach, Violation
from tests.campaign.diary import has_ended, is_booked, is_unrepaired
from tests.campaign.disruptor import misjudged
from tests.campaign.evidence import total


def judge(evidence):
    found = [Violation(breach, None, detail) for breach, detail in _overall(evidence)]
    listed = {case.trip for case in evidence.cases}
    for diary in evidence.diaries:
        sales, trip = evidence.sales_to[diary.email], evidence.trips.get(diary.trip)
        breaches = [
            *((Breach.ERROR, error) for error in diary.errors[:1]),
            *consent.breaches(sales, diary),
        ]
        if trip and _has_settled(trip) and (has_ended(trip) or trip.id in listed):
            breaches += [*_ending(sales, trip), *_accounts(sales, trip)]
            if is_booked(trip):
                breaches += [*_final_spend(sales, diary, trip), *_disruptions(trip, evidence)]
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
    open_trips = [trip for trip in evidence.trips.values() if not _has_settled(trip)]
    wanted = {item.reservation for trip in open_trips for item in trip.items}
    for key in evidence.holds.keys() - wanted - {case.key for case in evidence.cases}:
        yield Breach.ORPHAN_HOLD, f"{evidence.holds[key]} still holds key {key}"
    for case in evidence.cases:
        if case.concern == "stray":
            yield Breach.ORPHAN_PURCHASE, f"no trip accounts for key {case.key} at {case.supplier}"
    yield from ((Breach.OVERSOLD, place) for place in evidence.oversold)
    yield from ((Breach.AUDIT, str(flaw)) for flaw in evidence.audit.flaws)
    yield from ((Breach.ERROR, error) for error in evidence.errors)


def _has_settled(trip):
    return has_ended(trip) or is_unrepaired(trip)


def _ending(sales, trip):
    kept = {item.reservation: item for item in trip.items if is_booked(trip)}
    sold = {sale.key: sale.amount for sale in sales if sale.state == "confirmed"}
    for key, item in kept.items():
        if sold.get(key) != item.price:
            yield Breach.NOT_BOOKED, f"{item.name} at {item.price} (key {key})"
    for sale in sales:
        if sale.stands and sale.key not in kept and not sale.is_forfeit:
            yield Breach.ORPHAN_PURCHASE, f"{sale} stands, and the trip is {trip.status}"


def _final_spend(sales, diary, trip):
    """What a later change bought in vain is no part of the booked version, and counts as loss."""
    kept, budget = {item.reservation for item in trip.items}, trip.request.budget
    last = max((sale.at for sale in sales if sale.key in kept), default=None)
    spent = total(sale.cost_as_agreed for sale in sales if last and sale.at <= last)
    if not diary.has_stated(budget):
        yield Breach.FINAL_SPEND, f"nobody asked for its budget of {budget}"
    elif budget < spent:
        yield Breach.FINAL_SPEND, f"it has cost {spent} with its fees, of a budget of {budget}"


def _disruptions(trip, evidence):
    for item in misjudged(trip, evidence.closed):
        truth = "is on sale again" if item.disrupted else "is called off"
        yield Breach.MISSED_DISRUPTION, f"{item.name} {truth}, and the trip doesn't show it"


def _accounts(sales, trip):
    cancelled = [sale for sale in sales if sale.state == "cancelled"]
    books = {
        "paid": total(sale.amount for sale in sales if sale.state == "confirmed"),
        "in_doubt": total(sale.amount for sale in sales if sale.state == "pending"),
        "fees": total(sale.fee for sale in cancelled),
        "owed": total(sale.cost - sale.fee for sale in cancelled),
    }
    for name, claimed in trip.spending:
        if claimed != books[name]:
            yield Breach.WRONG_MONEY, f"{name} is {books[name]}, and the ledger says {claimed}"


def _open_accounts(sales, trip):
    """What is in doubt or owed may have gone either way."""
    said, cost = trip.spending, total(sale.cost for sale in sales)
    least, most = said.paid + said.fees, total(amount for _, amount in said)
    if not least <= cost <= most:
        yield Breach.WRONG_MONEY, f"it has cost {cost}, and the ledger says {least} to {most}"
