"""Forged streams with a sound chain. Each changes a real history, and gives its bad event."""

import uuid
from copy import deepcopy

import pytest

from tests.audit.forging import find, rechained, verify
from tests.booking.scene import HERON, KITES, LARK
from wayhold.ledger.audit import limits
from wayhold.trips.rules.common_sense import COMMON_SENSE

OTHER = str(uuid.UUID(int=1))


def usd(dollars):
    return {"minor": dollars * 100, "currency": "USD"}


def put(event, path, value):
    *way, last = (int(step) if step.isdigit() else step for step in path.split("."))
    holder = event
    for step in way:
        holder = holder[step]
    holder[last] = value
    return event


def edit(type, path, value, nth=0, **payload):
    return lambda events: put(find(events, type, nth, **payload), path, value)


def reserved(events, kind):
    return next(
        (event, each)
        for event in events
        if event["type"] == "day_reserved"
        for each in event["payload"]["reservations"]
        if each["item"]["offer"]["kind"] == kind
    )


def item(kind, path, value):
    def forge(events):
        event, made = reserved(events, kind)
        put(made["item"], path, value)
        return event

    return forge


def twin(kind, **changes):
    def forge(events):
        event, made = reserved(events, kind)
        event["payload"]["reservations"].append({"id": OTHER, "item": made["item"] | changes})
        return event

    return forge


def asked(path, value, bad):
    def forge(events):
        put(events[0]["payload"], path, value)
        return bad(events)

    return forge


def insert(events, after, like, /, **payload):
    event = deepcopy(like) | {"key": "forged", "time": after["time"], "version": after["version"]}
    event["payload"] |= payload
    events.insert(events.index(after) + 1, event)
    return event


def added(after, type, payload):
    def forge(events):
        before = find(events, after)
        fenced = {"after": before["seq"]} if "after" in payload else {}
        return insert(events, before, before | {"type": type, "payload": payload | fenced})

    return forge


def without(type):
    def forge(events):
        at = events.index(find(events, type))
        del events[at]
        return events[at]

    return forge


def last_of_first_plan(events):
    held = events.index(find(events, "trip_held"))
    return find(events[:held], "day_reserved", -1)


def car_and_flight(events):
    return item("transport", "offer.mode", "car")(events) and last_of_first_plan(events)


def unheld(events):
    held = find(events, "trip_held")
    events.remove(find(events, "supplier_answered", call="hold", name=LARK.name))
    return held


def dearer_since_approval(events):
    approval = find(events, "trip_approved")
    return put(approval, "payload.items.0.quoted", usd(0))


def bought_twice(events):
    call = find(events, "supplier_called", call="confirm", name=LARK.name)
    again = insert(events, call, call, step=call["payload"]["step"] + 1)
    return put(again, "payload.progress.promises.deduplicates", False)


def doubt_written_off(events):
    return put(find(events, "supplier_answered", said="no_reply"), "payload.state", "held")


def bought_unasked(events):
    answer = find(events, "supplier_answered", call="confirm", name=KITES.name)
    hold = find(events, "supplier_answered", call="hold", name=KITES.name)
    return insert(events, hold, answer, step=hold["payload"]["step"] + 1, call="look_up")


def bought_over_budget(events):
    put(events[0], "payload.request.budget", usd(520))
    return find(events[events.index(find(events, "operator_resolved")) :], "supplier_called")


def cancelled_while_wanted(events):
    cancel = find(events, "supplier_called", call="cancel")
    return insert(events, find(events, "trip_booked"), cancel, step=cancel["payload"]["step"] - 1)


def booked_too_soon(events):
    approval = find(events, "trip_approved")
    return insert(events, approval, find(events, "trip_booked"), after=approval["seq"])


def exit_fee(fee):
    def forge(events):
        carried = find(events, "items_carried")
        return put(carried, "payload.left", dict.fromkeys(carried["payload"]["left"], fee))

    return forge


def cut_before_reopening(events):
    del events[events.index(find(events, "trip_reopened")) :]
    return events[-1]


def held_at(events):
    return find(events, "trip_held")


def stay_day(events):
    return reserved(events, "stay")[0]


CHANGED = [
    ("must start with", lambda e: e[0].update(type="round_started", payload={}) or e[0]),
    ("can't happen", lambda e: insert(e, e[0], e[0])),
    ("has schema 2", edit("goals_set", "schema", 2)),
    ("earlier than", edit("goals_set", "time", "2001-01-01T00:00:00.000000Z")),
    ("not as the ledger writes", edit("goals_set", "time", "2201-01-01T00:00:00")),
    ("has its key", edit("goals_set", "key", "open")),
    ("of version 3", edit("trip_revised", "version", 3)),
    ("malformed", edit("trip_held", "payload.note", "")),
    ("round 2 is fenced", edit("round_started", "cause.round", 2)),
    ("round 0 is fenced", edit("day_reserved", "cause.round", 0)),
    ("round 1 is fenced", lambda e: insert(e, held_at(e), find(e, "goals_set"))),
    ("does not fit", item("stay", "units", 2)),
    ("does not fit", item("stay", "nights", 10**12)),
    ("does not fit", item("stay", "quoted", usd(1))),
    ("does not fit", item("attraction", "slot", "dinner")),
    ("does not fit", edit("day_reserved", "cause.day", 9)),
    ("at least 2 nights", item("stay", "offer.min_nights", 2)),
    ("is in EUR", item("stay", "offer.price.currency", "EUR")),
    ("oversells", item("transport", "offer.capacity", 0)),
    ("slot that is taken", twin("stay")),
    ("id again", lambda e: put(twin("stay")(e), "payload.reservations.0.id", OTHER)),
    ("own car", car_and_flight),
    ("$1 over its budget", asked("request.budget", usd(519), last_of_first_plan)),
    ("$1 over its stay cap", asked("request.caps.stay", usd(99), stay_day)),
    (
        "$1 over its budget",
        lambda e: (
            put(find(e, "trip_revised"), "payload.request.budget", usd(669))
            and find(e, "day_reserved", -1)
        ),
    ),
    ("hard rule banned_mode", asked("request.banned_modes", ["flight"], held_at)),
    (
        "hard rule clock",
        lambda e: item("attraction", "ends", "2200-01-01T00:00:00")(e) and held_at(e),
    ),
    ("not the ones", edit("trip_held", "payload.reservations.0", OTHER)),
    ("total of $1", edit("trip_held", "payload.total", usd(1))),
    ("total of $1", edit("trip_booked", "payload.total", usd(1))),
    ("becomes held", edit("trip_held", "payload.becomes", "confirming")),
    ("has not held", unheld),
    ("another version", edit("trip_approved", "payload.version", 2)),
    ("don't cover", edit("trip_approved", "payload.items", [])),
    ("don't cover", dearer_since_approval),
    ("don't cover", edit("trip_approved", "payload.exit_fees", {}, nth=1)),
    ("unmet", asked("unmet", 1, lambda e: find(e, "trip_approved"))),
    ("its total", edit("trip_approved", "payload.total", usd(1))),
    ("greater loss", edit("trip_approved", "payload.worst_case_loss", usd(19))),
    (
        "no approval",
        lambda e: without("trip_approved")(e) and find(e, "supplier_called", call="confirm"),
    ),
    ("doesn't deduplicate", bought_twice),
    ("from confirming to held", doubt_written_off),
    ("no intent", bought_unasked),
    ("still wants", cancelled_while_wanted),
    ("can't move", edit("supplier_called", "payload.state", "confirmed")),
    ("can't move", edit("supplier_answered", "payload.state", "confirmed")),
    ("is step 9", edit("supplier_called", "payload.step", 9)),
    ("never made", edit("supplier_called", "payload.reservation", OTHER)),
    ("another item", edit("supplier_called", "payload.name", HERON.name * 2)),
    ("another reservation", edit("supplier_answered", "payload.said.key", OTHER)),
    ("not all", booked_too_soon),
    ("had moved on", edit("trip_booked", "payload.after", 1)),
    ("released 0, not the 1", edit("trip_booked", "payload.released", [], nth=1)),
    ("terms of", exit_fee(usd(99))),
    ("terms of", exit_fee(usd(101))),
    ("doesn't have", edit("items_carried", "payload.left", {OTHER: None})),
    ("another version", edit("trip_revised", "payload.of", 2)),
    ("may still need", added("trip_approved", "details_erased", {})),
    ("trip that is held", added("trip_held", "trip_completed", {"after": 0})),
    ("trip that is booked", added("trip_booked", "trip_expired", {"after": 0})),
    (
        "no change to drop",
        added("trip_held", "change_dropped", {"after": 0, "outcome": "withdrawn"}),
    ),
    (
        "nothing to repair",
        lambda e: put(added("trip_booked", "trip_reopened", {"after": 0})(e), "version", 2),
    ),
]
CANCELLED = [
    ("over its budget", bought_over_budget),
    ("without showing", edit("trip_cancelled", "payload.shown", [])),
    ("terms come to more", edit("trip_cancelled", "payload.fees", usd(119))),
    ("released 0", edit("trip_cancelled", "payload.released", [])),
    (
        "was charged",
        edit("supplier_answered", "payload.item", None, call="confirm", name=KITES.name),
    ),
    (
        "nobody stated",
        edit("supplier_answered", "payload.item.quoted", usd(1), call="confirm", name=KITES.name),
    ),
    (
        "another item",
        edit("supplier_answered", "payload.item.units", 3, call="confirm", name=KITES.name),
    ),
    ("doesn't record", edit("supplier_answered", "payload.state", "cancelling", call="cancel")),
    ("as the fee", edit("supplier_answered", "payload.said.fee", usd(7), call="cancel")),
    ("as the refund", edit("supplier_answered", "payload.said.refunded", usd(7), call="cancel")),
    ("$7 as the fee", edit("supplier_called", "payload.progress.fee", usd(7), call="cancel")),
    ("ruling of accepted", edit("operator_resolved", "payload.state", "cancelled")),
]
REVISED = [
    ("its days", edit("checkpoint", "payload.days", [])),
    ("version 1 stands again, as held", edit("change_dropped", "payload.becomes", "booked")),
    ("released 0", edit("trip_held", "payload.released", [], nth=1)),
    (
        "earlier version stands",
        lambda e: insert(
            e,
            e[e.index(d := find(e, "change_dropped")) - 1],
            d | {"type": "trip_failed", "payload": {"reason": ""}},
        ),
    ),
    ("currency", edit("trip_revised", "payload.request.currency", "EUR", nth=1)),
]
DISRUPTED = [
    ("was not reopened", without("trip_reopened")),
    ("must follow it", cut_before_reopening),
    ("a disruption can't move", edit("item_disrupted", "payload.state", "cancelled")),
]
FORGERIES = {
    "changed": CHANGED,
    "cancelled": CANCELLED,
    "revised": REVISED,
    "disrupted": DISRUPTED,
}


@pytest.mark.parametrize(
    ("name", "why", "forge"),
    [
        pytest.param(name, why, forge, id=f"{name}: {why}")
        for name, forgeries in FORGERIES.items()
        for why, forge in forgeries
    ],
)
def test_a_well_chained_forgery_is_caught_by_its_invariant(histories, name, why, forge):
    events = histories.events(name)
    bad = forge(events)
    seq = [each is bad for each in events].index(True) + 1
    flaw = verify(rechained(events)).first
    assert why in flaw.why
    assert (flaw.trip, flaw.seq, flaw.type, flaw.line) == (bad["trip"], seq, bad["type"], seq)


def test_a_venue_is_visited_once_in_whichever_slot(histories):
    events = histories.events("changed")
    taken = reserved(events, "attraction")[1]["item"]["slot"]
    twin("attraction", slot="morning" if taken == "afternoon" else "afternoon")(events)
    assert verify(rechained(events)).first.why == f"{KITES.name} is there twice"


def test_a_rollback_releases_its_days_and_nothing_else(histories):
    events = histories.events("changed")
    day = last_of_first_plan(events)
    del events[events.index(day) + 1 :]
    rollback = insert(events, day, day | {"type": "rolled_back", "payload": {}})
    ids = sorted(each["id"] for each in day["payload"]["reservations"])
    for days, released, ok in [
        ([day["cause"]["day"]], ids, True),
        ([9], ids, False),
        ([1, 2], ids, False),
    ]:
        rollback["payload"] = {"days": days, "released": released}
        assert verify(rechained(events)).ok == ok


def test_each_rule_says_from_which_schema_it_binds_so_that_a_new_one_spares_old_ledgers(
    histories, monkeypatch
):
    assert limits.FIRST_SCHEMA.keys() == {rule.name for rule in COMMON_SENSE}
    events = histories.events("resumed")
    item("attraction", "ends", "2200-01-01T00:00:00")(events)
    assert not verify(rechained(events)).ok
    monkeypatch.setitem(limits.FIRST_SCHEMA, "clock", 2)
    assert verify(rechained(events)).ok
