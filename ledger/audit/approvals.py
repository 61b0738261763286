"""What the travellers were shown, and whether it covers what the trip does."""

import datetime as dt
from typing import Any

from wayhold.ledger import events
from wayhold.ledger.audit.dossier import Dossier
from wayhold.ledger.audit.report import Broken, require
from wayhold.ledger.replay.reserving import no_worse
from wayhold.ledger.replay.state import Holding, TripState, price
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Item
from wayhold.trips.reservations import BOUGHT, Part, State

_TERMS = dict.fromkeys(
    (
        *("price", "cancellation", "revision", "rating", "capacity", "allotment"),
        *("first_day", "last_day", "weekdays", "hours", "source"),
    )
)


def substance(item: Item) -> tuple[Any, ...]:
    """What is bought, apart from its price and terms. A stay's hours only follow its legs."""
    offer, starts = item.offer, None if item.slot == Slot.STAY else item.starts
    place = item.date, item.slot, item.nights, item.units, starts
    return place, offer.price.currency, vars(offer) | _TERMS


def covers(approval: events.TripApproved, t: TripState) -> bool:
    holdings = t.holdings
    return (
        len(holdings) == len(approval.items)
        and all(covers_item(approval, r) for r in holdings)
        and covers_exits(approval, t)
    )


def covers_item(approval: events.TripApproved, r: Holding) -> bool:
    """What has been charged is a fact, whatever was shown."""
    item = r.item
    date, slot = item.date, item.slot
    for shown in approval.items:
        if shown.date == date and shown.slot is slot and substance(shown) == substance(item):
            return r.state == State.CONFIRMED or no_worse(item, shown)
    return False


def covers_exits(approval: events.TripApproved, t: TripState) -> bool:
    for r in t.wanted.values() if t.fallback else ():
        if r.part == Part.LEFT and r.state in BOUGHT:
            shown = approval.exit_fees.get(r.id)
            if shown is None or r.exit_fee is None or shown.minor < r.exit_fee:
                return False
    return True


def check_approval(t: TripState, past: Dossier, body: events.TripApproved) -> None:
    require(body.version == t.version.number, "it approves another version than the trip's")
    require(covers(body, t), "the items and exit fees that it shows don't cover the trip's")
    require(body.accepts_unmet or not t.version.asking.unmet, "it doesn't accept the unmet wishes")
    shown = sum(map(price, body.items)), t.request.currency
    require((body.total.minor, body.total.currency) == shown, "its total is not that of its items")
    unbought = [r for r in t.holdings if r.state == State.HELD]
    # All but the last purchase may have to be undone.
    fees = sorted(past.least_fee(t, r, past.held[body.version]) for r in unbought)[:-1]
    require(sum(fees) <= body.worst_case_loss.minor, "the items' terms allow a greater loss")


def check_exit_fees(
    t: TripState, past: Dossier, body: events.ItemsCarried, since: dt.datetime
) -> None:
    for id, fee in body.left.items():
        r = t.reservations.get(id)
        if r is None or (r.wanted and r.part == Part.OWN):
            raise Broken("it leaves out a reservation that the standing version doesn't have")
        if fee:
            dearest = max(map(price, past.trails[id].items))
            if not past.least_fee(t, r, since) <= fee.minor <= dearest:
                raise Broken(f"a fee of {fee} is not what the terms of {r.item.offer.name} say")


def check_cancellation(t: TripState, past: Dossier, body: events.TripCancelled) -> None:
    keep, shown = set(body.keep), set(body.shown)
    bought = [r for r in t.wanted.values() if r.state in BOUGHT and r.id not in keep]
    for r in bought:
        require(r.id in shown, f"it cancels {r.item.offer.name} without showing its fee")
    due = sum(past.least_fee(t, r) for r in bought)
    if body.fees.minor < due:
        raise Broken(f"it shows fees of {body.fees}, and the terms come to more")
