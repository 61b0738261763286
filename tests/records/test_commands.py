"""The records through the command line."""

import csv
import io
from asyncio import gather
from decimal import Decimal

from wayhold.interfaces.cli import past


async def test_history_is_short_as_text_and_unchanged_as_json(saga, wayhold):
    text, json, bad = await gather(
        wayhold("history", saga.id),
        wayhold("history", saga.id, "--format", "json", "--type", "trip_opened,trip_revised"),
        wayhold("history", saga.id, "--type", "booked"),
    )
    events = await saga.town.events(saga.id)
    assert {"Version 1", "Round 2", "Version 2 again"} < set(text.out.splitlines())
    assert events[0].hash[:7] in text.out
    assert "about to confirm" not in text.out
    asked = [event for event in events if "words" in event.payload]
    assert json.lines() == [event.model_dump(mode="json") for event in asked]
    assert (bad.status, bad.out, "trip_booked" in bad.err) == (2, "", True)


async def test_the_past_says_so_and_invites_no_command(saga):
    for seq in (5, *saga.seen):
        then = await saga.records.trip_at(saga.id, seq)
        first, *lines, last = past.lines(then)
        assert first.startswith("This is the past") == (seq < max(saga.seen))
        assert "`wayhold" not in "".join(lines)
        assert last.startswith(f"`wayhold show {saga.id}`")


async def test_show_diff_and_why_answer(saga, wayhold):
    first = min(saga.seen)
    shown, diff, why = await gather(
        wayhold("show", saga.id, "--at", first, "--format", "json"),
        wayhold("diff", saga.id, "v1", 2),
        wayhold("why", saga.id, "swift", "house"),
    )
    assert shown.json() == saga.seen[first].model_dump(mode="json")
    assert "This is the past" in shown.err
    assert "+ avoiding Heron Hotel" in diff.out
    assert "Crane Lodge, which was lost: disrupted" in why.out


async def test_the_audit_exports_and_rebuilds(saga, wayhold):
    spending, feed, rebuild = await gather(
        wayhold("audit", "spending", saga.id),
        wayhold("audit", "feed", "--format", "json"),
        wayhold("audit", "rebuild"),
    )
    assert spending.out.startswith("\ufefftime,trip,")
    rows = list(csv.DictReader(io.StringIO(spending.out[1:], newline="")))
    paid = saga.seen[max(saga.seen)].spending.paid
    assert sum(Decimal(row["amount"]) for row in rows) == paid.amount
    events = [line["event"] for line in feed.lines() if line["event"]["trip"] == saga.id]
    assert events == [event.model_dump(mode="json") for event in await saga.town.events(saga.id)]
    assert rebuild.out.endswith("of 2 trips: nothing differed.\n")
