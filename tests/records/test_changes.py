"""The records of changes that were withdrawn, or that moved the dates."""

import datetime as dt

from tests.records.conftest import ASKED, STAYS, _repaired
from tests.town import START, write_inventory
from wayhold.service import HistoryFilter


async def booked(town, folder):
    client = town.client
    await client.import_inventory(write_inventory(folder, STAYS))
    trip = await client.plan(ASKED.replace(", for $915", ""), objective="cheapest")
    return await client.confirm(trip.id, await client.quote(trip.id))


def texts(traced, role):
    return [link.text for link in traced.links if link.role == role]


async def test_a_withdrawn_change_is_no_cause_and_costs_no_fee(town, tmp_path):
    client, why = town.client, town.client.records.why
    async with town.worker():
        trip = await booked(town, tmp_path)
        inn = next(item for item in trip.items if item.name == "Lark Inn")
        await client.revise(trip.id, "Avoid Lark Inn, and make it four people")
        await client.cancel(trip.id, change_only=True)
        withdrawn = await why(trip.id, "heron")
        await client.disruptions.report("Lark Inn", START, reason="flooded")
        await _repaired(client, trip.id)
        trip = await client.confirm(trip.id, await client.quote(trip.id))

    stay = next(item for item in trip.days[0].items if item.slot == "stay")
    (cause,) = texts(repair := await why(trip.id, str(stay.reservation)), "replaces")
    assert cause.startswith("Lark Inn, which was lost: disrupted")
    assert [each.reservation for each in repair.decision.replaces] == [inn.reservation]
    (cause,) = texts(withdrawn, "replaces")
    assert cause.startswith("Lark Inn, left out of version 2")
    assert (await why(trip.id, str(withdrawn.item.reservation))).links == withdrawn.links

    lost = await why(trip.id, str(inn.reservation))
    assert texts(lost, "kept")[0].endswith("change withdrawn, so version 1 stands")
    replaced, disrupted = (
        next(link.seq for link in lost.links if link.role == role)
        for role in ("replaced", "disrupted")
    )
    assert disrupted < replaced

    flight = await why(trip.id, "WH 1")
    fee = texts(flight, "dropped")[0].split("at a fee of ")[1].split(", ")[0]
    assert f"it stayed on the trip, and the fee of {fee} was not paid" in texts(flight, "kept")[0]
    told = await client.records.history(trip.id, HistoryFilter(item=flight.reference))
    assert "change_dropped" in [entry.event.type for entry in told]


async def test_days_are_numbered_by_the_dates_of_the_events_own_version(town, tmp_path):
    async with town.worker():
        trip = await booked(town, tmp_path)
        await town.client.revise(trip.id, "one day later")
        await town.client.confirm(trip.id, await town.client.quote(trip.id))
    entries = await town.client.records.history(trip.id)
    for entry in entries:
        start = START + dt.timedelta(entry.event.version - 1)
        for item in entry.items:
            assert item.day == ((item.date - start).days + 1 or None)
    carried = next(entry for entry in entries if entry.event.type == "items_carried")
    assert carried.details[0].startswith(f"{START}: ")
