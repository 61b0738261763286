"""A campaign's counts, and whether they are enough for a pass to mean anything."""

from collections import Counter

from tests.campaign.market import SUPPLIERS
from tests.campaign.storm import BLOWS
from tests.standin.faults import Fault
from wayhold.service import Status

FULL_SIZE = 500
"""From this many trips on, every fault and every outcome must have been met."""
UNDONE = (Status.FAILED, Status.EXPIRED, Status.CANCELLED)
HAPPENINGS = (
    *("unbooked trip revised", "booked trip revised", "item disrupted", "item restored"),
    *(f"change {end}" for end in ("booked", "withdrawn", "expired", "infeasible", "failed")),
    *("trip failed", "trip resumed", "holds expired"),
)


def counts(result):
    evidence = result.evidence
    sales, diaries = evidence.sales, evidence.diaries
    return {
        "Faults at suppliers": evidence.supplier_faults,
        "Faults in processes": result.blows,
        "Trips": Counter(trip.status for trip in evidence.trips.values()),
        "Trips undone after a purchase": Counter(
            trip.status
            for diary in diaries
            if (trip := evidence.trips.get(diary.trip)) and trip.status in UNDONE
            if any(sale.state == "cancelled" for sale in evidence.sales_to[diary.email])
        ),
        "Changes, disruptions and failures": evidence.happenings,
        "Purchases": Counter(sale.supplier for sale in sales),
        "Purchases, as they ended": Counter(
            sale.state + " with a fee" * bool(sale.fee and sale.fee.minor) for sale in sales
        ),
        "Trips, by quotes approved": Counter(
            f"{len({each.quote.id for each in diary.approvals})} approved" for diary in diaries
        ),
        "Operator's rulings": result.rulings,
        "Cases left open": Counter(case.concern for case in evidence.cases),
        "Violations": Counter(violation.breach for violation in result.violations),
    }


def shortfalls(result):
    """Why a run with no violation would prove too little."""
    counted, trips = counts(result), len(result.evidence.diaries)
    faults, outcomes = counted["Faults at suppliers"], counted["Trips"]
    if faults.total() < trips:
        yield f"only {faults.total()} faults struck {trips} trips"
    if outcomes[Status.BOOKED] * 5 < trips:
        yield f"only {outcomes[Status.BOOKED]} of {trips} trips were booked"
    unmet = [f"purchase from {name}" for name in SUPPLIERS if not counted["Purchases"][name]]
    unmet += [blow for blow in BLOWS if not any(name.startswith(blow) for name in result.blows)]
    if trips >= FULL_SIZE:
        unmet += [fault for fault in Fault if not faults[fault]]
        unmet += [name for name in HAPPENINGS if not result.evidence.happenings[name]]
        undone = counted["Trips undone after a purchase"]
        unmet += [f"trip {status} after a purchase" for status in UNDONE if not undone[status]]
        if all(name.endswith(("elsewhere", "killed")) for name in result.blows):
            unmet.append("worker struck at a seam")
    if unmet:
        yield f"the run had no {', no '.join(unmet)}"


def lines(result):
    for title, counted in counts(result).items():
        yield f"{title}: {counted.total():,}"
        yield from (f"{count:>9,}  {name}" for name, count in sorted(counted.items()))
    audit = result.evidence.audit
    yield f"Audit: {audit.events:,} events of {audit.trips:,} trips, {audit.bad_trips} with a flaw"
    yield from (f"VIOLATION {violation}" for violation in result.violations)
    yield from (f"TOO LITTLE SHOWN {shortfall}" for shortfall in shortfalls(result))
