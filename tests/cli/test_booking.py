import json
from uuid import uuid4

import pytest

from tests.booking.scene import write_flights
from tests.standin.wares import usd
from tests.town import request
from wayhold.ledger.cases import Cases
from wayhold.trips.booking import Booking


@pytest.fixture(scope="module")
async def folder(town, tmp_path_factory):
    folder = write_flights(tmp_path_factory.mktemp("offers"))
    (folder / "stays.csv").write_text("name,city,price,currency\nLark Inn,Austin,100,USD")
    await town.client.import_inventory(folder)
    return folder


@pytest.fixture
async def trip(town, folder):
    return (await town.client.plan(request(nights=1), objective="cheapest")).id


async def test_confirm_shows_the_terms_asks_and_books(wayhold, trip):
    for answer in (b"", b"n\n"):
        declined = await wayhold("confirm", trip, stdin=answer)
        assert (declined.status, declined.out) == (1, "")
    for shown in (
        "Total: $500",
        "undone: $20",
        "10% fee",
        "free to cancel until",
        "no terms stated",
    ):
        assert shown in declined.err
    details = ("--traveller", "de la Muestra, Sample", "--email", "sample@example.com")
    booked = await wayhold("confirm", trip, *details, "--format", "json", stdin=b"y\n")
    assert (booked.status, booked.json()["status"]) == (0, "booked")
    assert {item["state"] for day in booked.json()["days"] for item in day["items"]} == {
        "confirmed"
    }

    cancelled = await wayhold("cancel", trip, "--yes")
    assert "up to $120 in fees" in cancelled.err
    assert (cancelled.status, "Lost to fees: $120." in cancelled.out) == (0, True)
    late = await wayhold("confirm", trip, "--yes")
    assert (late.status, "is cancelled" in late.err) == (1, True)


async def test_yes_does_not_agree_to_a_price_that_has_only_just_risen(wayhold, town, folder, trip):
    old = (await wayhold("quote", trip, "--format", "json")).json()["id"]
    await town.client.import_inventory(write_flights(folder, out="250"))
    try:
        ran = await wayhold("confirm", trip, "--yes")
        assert (ran.status, "from $500 to $550" in ran.err) == (1, True)
        assert (await wayhold("confirm", trip, "--quote", old)).status == 1
        assert (await wayhold("confirm", trip, "--quote", "", "--yes")).status == 2
        assert (await town.client.trip(trip)).status == "held"
        new = (await town.client.quote(trip)).id
        assert "Paid: $550." in (await wayhold("confirm", trip, "--quote", new)).out
    finally:
        await town.client.import_inventory(write_flights(folder))


async def test_bad_details_are_named_and_not_repeated(wayhold, trip):
    details = {"travellers": [{"first_name": "Sample"}], "email": "secret at example.com"}
    ran = await wayhold("confirm", trip, "-y", "--details", "-", stdin=json.dumps(details).encode())
    assert ran.status == 2
    assert ("last_name" in ran.err, "email" in ran.err, "secret" in ran.err) == (True, True, False)


async def test_wishes_that_were_not_applied_must_be_accepted(wayhold, town, folder):
    trip = await town.client.plan(request(nights=1, include=["Atlantis"]))
    assert (await wayhold("erase", trip.id)).status == 0
    ran = await wayhold("confirm", trip.id, "--yes")
    assert (ran.status, "must be accepted" in ran.err) == (2, True)
    assert (await wayhold("confirm", trip.id, "--yes", "--accept-unmet")).status == 0


async def test_an_operator_stops_and_starts_spending(wayhold, trip):
    assert "Spending is stopped" in (await wayhold("spending", "stop", "--reason", "drill")).out
    refused = await wayhold("confirm", trip, "--yes")
    assert (refused.status, "spending start" in refused.err) == (1, True)
    started = (await wayhold("spending", "start", "--format", "json")).json()
    assert (started["stopped"], started["decisions"][1]["reason"]) == (False, "drill")


async def test_an_operator_lists_and_resolves_a_case(wayhold, town):
    stray = Booking(key=uuid4(), found="confirmed", reference="P-\x1b[2J1", price=usd(75))
    await Cases(town.pool).note_stray("acme", stray)
    listed = (await wayhold("attention")).out
    assert ("At risk: $75" in listed, "\x1b" in listed) == (True, False)
    (case,) = (await wayhold("attention", "--format", "json")).json()
    resolve = ("resolve", case["id"], "--reason", "kept by the traveller", "--as")
    assert (await wayhold(*resolve, "bought")).status == 2
    assert (await wayhold(*resolve, "accepted")).status == 0
    reconciled = await wayhold("reconcile")
    assert (reconciled.status, "kept by the traveller" in reconciled.out) == (0, True)
