import json

import pytest

from tests.booking.scene import write_flights
from tests.town import START, request


@pytest.fixture(scope="module")
async def inventory(town, tmp_path_factory):
    folder = write_flights(tmp_path_factory.mktemp("offers"))
    stays = ["name,city,price,currency", "Lark Inn,Austin,100,USD", "Heron Hotel,Austin,150,USD"]
    (folder / "stays.csv").write_text("\n".join(stays))
    await town.client.import_inventory(folder)


@pytest.fixture
async def trip(town, inventory):
    return (await town.client.plan(request(nights=1), objective="cheapest")).id


async def book(town, trip):
    await town.client.confirm(trip, await town.client.quote(trip))


async def test_revise_shows_the_difference_or_why_there_is_none(wayhold, trip):
    changed = await wayhold("revise", trip, "a different hotel")
    assert changed.status == 0
    assert "2 items kept. The total goes from $500 to $550." in changed.out
    impossible = await wayhold("revise", trip, "make it $100", "--format", "json")
    shown = impossible.json()
    assert (impossible.status, shown["status"], shown["version"]) == (3, "held", 2)
    assert shown["why_not"]["minimum_budget"]["amount"] == "550.00"
    unclear = await wayhold("revise", trip, "hmm")
    assert (unclear.status, unclear.out) == (2, "")
    whole = json.dumps(shown["request"] | {"avoid": []}).encode()
    back = await wayhold("revise", trip, "--request", "-", "--format", "json", stdin=whole)
    assert back.json()["total"]["amount"] == "500.00"


async def test_a_booked_trips_change_is_quoted_with_its_fees_and_can_be_dropped(
    wayhold, town, trip
):
    await book(town, trip)
    proposed = await wayhold("revise", trip, "a different hotel")
    assert "from $500 to $550, and cancellation fees from $0 to $100" in proposed.out
    declined = await wayhold("confirm", trip, stdin=b"n\n")
    for line in ("Cancellation fees: $100", "before any refund: $650", "Make this change"):
        assert line in declined.err
    calendar = (await wayhold("show", trip, "--format", "ics")).out
    assert (calendar.count("STATUS:CONFIRMED"), calendar.count("STATUS:TENTATIVE")) == (3, 1)
    assert "ends the whole trip" in (await wayhold("cancel", trip, stdin=b"n\n")).err
    dropped = await wayhold("cancel", trip, "--change", "--yes", "--format", "json")
    assert (dropped.status, dropped.json()["status"], dropped.json()["version"]) == (0, "booked", 1)


async def test_a_disruption_is_reported_listed_and_lifted(wayhold, town, trip):
    await book(town, trip)
    unknown = await wayhold("disruption", "report", "WH 9", "--on", START, "--reason", "storm")
    assert unknown.status == 2
    reported = await wayhold("disruption", "report", "wh 1", "--on", START, "--reason", "storm")
    assert trip in reported.out
    resumed = await wayhold("resume", trip)
    (listed,) = (await wayhold("disruption", "list", "--format", "json")).json()
    assert (resumed.status, "[disrupted]" in resumed.out) == (1, True)
    assert (await wayhold("disruption", "lift", listed["id"], "--reason", "flies")).status == 0
    assert (await wayhold("resume", trip, "--format", "json")).json()["status"] == "booked"


async def test_a_batch_gives_no_plan_for_a_turn_that_it_could_not_meet(wayhold, inventory):
    asked = request(nights=1).model_dump(mode="json")
    lines = "\n".join(json.dumps({"request": asked, "then": [t]}) for t in ("$900", "$9 at most"))
    ran = await wayhold("plan", "--batch", "-", "--format", "travelplanner", stdin=lines.encode())
    assert [line["plan"] is None for line in ran.lines()] == [False, True]
    assert "Line 2: Turn 1: No trip meets a budget of $9" in ran.err
