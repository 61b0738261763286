"""API keys and travellers' details reach the suppliers, and nothing that is kept or logged."""

import logging

from tests.suppliers.liteapi import stand_in as liteapi
from tests.suppliers.liteapi.stand_in import Trap
from tests.suppliers.octo import stand_in as octo
from tests.suppliers.octo.books import Refusal
from tests.suppliers.octo.stand_in import Fault
from tests.suppliers.trips.market import PARTY
from wayhold.service import Status
from wayhold.suppliers.octo.adapter import Octo

DETAILS = (
    *(traveller.first_name for traveller in PARTY.travellers),
    *(PARTY.travellers[0].last_name, PARTY.email, PARTY.phone),
)
SECRETS = (liteapi.KEY, octo.KEY, *DETAILS)
ECHO = " ".join(SECRETS)


def echo(_):
    raise Refusal("INTERNAL_SERVER_ERROR", errorMessage=ECHO)


def crash_once(monkeypatch, adapter, call):
    """As another library would, quoting the request."""

    async def crash(*_):
        monkeypatch.setattr(adapter, call, original)
        raise RuntimeError(ECHO)

    original = getattr(adapter, call)
    monkeypatch.setattr(adapter, call, crash)


async def histories(temporal, id, run=None):
    """Of that run, of the runs before it, and of all their children."""
    history = await temporal.get_workflow_handle(id, run_id=run).fetch_history()
    found = [history]
    for event in history.events:
        if earlier := event.workflow_execution_started_event_attributes.continued_execution_run_id:
            found += await histories(temporal, id, earlier)
        child = event.child_workflow_execution_started_event_attributes.workflow_execution
        if child.workflow_id:
            found += await histories(temporal, child.workflow_id, child.run_id)
    return found


async def test_no_key_or_traveller_is_in_an_event_a_history_or_a_log(market, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    town, hotels, sights = market.town, market.hotels, market.sights
    for museum in sights.books.sights.values():
        museum.ticket_contact = ("firstName",)
    failure = {"error": {"code": 2013, "message": ECHO, "description": ECHO}}
    hotels.next("rates", Trap(400, body=failure))
    hotels.next("prebook", Trap(401), Trap(400, body=failure))
    sights.fail("products", Fault.FORBID)
    sights.before |= dict.fromkeys(("hold", "confirm", "cancel"), echo)
    crash_once(monkeypatch, Octo, "confirm")
    trip = await market.plan()
    hotels.next("book", Trap(400, body=failure, commits=True))
    hotels.next("find", None, Trap())
    market.assert_books_match(await market.buy(trip))
    sights.before["listing"] = echo
    await market.client.operator.reconcile()
    fees = (await market.client.cancel_quote(trip.id)).fees
    assert (await market.client.cancel(trip.id, accept_fees=fees)).status == Status.CANCELLED

    assert not sights.before
    told = repr([hotels.purchases[0].request, sights.books.entries])
    assert all(detail in told for detail in DETAILS)
    runs = await histories(town.temporal, town.workflow(trip).id)
    assert len({run.workflow_id for run in runs}) > 1
    queue = f"TaskQueue = '{town.settings.task_queue}'"
    runs += [run async for run in town.temporal.list_workflows(queue).map_histories()]
    kept = {
        "events": "".join(event.model_dump_json() for event in await town.events(trip.id)),
        # In JSON, the payloads would be in base 64.
        "histories": b"".join(
            event.SerializeToString() for run in runs for event in run.events
        ).decode("latin-1"),
        "logs": caplog.text,
    }
    assert all(trip.id in kept[place] for place in ("events", "histories"))
    assert all(sign in kept["logs"] for sign in ("DEBUG", "error 2013", "RuntimeError"))
    assert not [
        (place, secret)
        for place, text in kept.items()
        for secret in SECRETS
        if secret.lower() in text.lower()
    ]
