"""The command line on the sample inventory."""

import datetime as dt
import json
import os
import pty
import re
import subprocess
import sys
from asyncio import to_thread
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

import icalendar
import pytest

from tests.ledger.chain import assert_chained
from tests.town import START, request

END = START + dt.timedelta(3)
TEXT = f"me and my wife, Denver to Austin, {START} to {END}, $3k"


@pytest.fixture(scope="module")
async def trip(wayhold):
    ran = await wayhold("plan", TEXT, "--format", "json", "--key", "first")
    assert (ran.status, ran.err) == (0, "")
    return ran.json()


async def test_a_trip_has_the_fields_that_scripts_rely_on(trip, wayhold):
    assert (trip["status"], trip["version"], trip["proven"]) == ("held", 1, True)
    assert (trip["unmet"], trip["why_not"]) == ([], None)
    asked = {"origin": "Denver", "start": str(START), "end": str(END), "travellers": 2}
    asked["budget"] = {"amount": "3000.00", "currency": "USD"}
    assert asked.items() <= trip["request"].items()
    items = [item for day in trip["days"] for item in day["items"]]
    assert {item["kind"] for item in items} == {"transport", "stay", "meal", "attraction"}
    assert all(re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d", item["starts"]) for item in items)
    assert sum(Decimal(item["price"]["amount"]) for item in items) == Decimal(
        trip["total"]["amount"]
    )
    assert (await wayhold("show", trip["id"], "--format", "json")).json() == trip
    assert os.listdir(wayhold.env["WAYHOLD_HOME"]) == []  # noqa: PTH208


async def test_the_itinerary_starts_with_what_was_understood(wayhold):
    ran = await wayhold("plan", "-", stdin=f"{TEXT}. We want a hotel with a pool.".encode())
    lines = ran.out.splitlines()
    assert lines[0].startswith("Denver to Austin, ")
    assert lines[0].endswith("2 travellers")
    assert lines[1] == "Must have: a budget of $3,000"
    assert re.fullmatch(r'Not applied: ".*pool"', lines[2])
    assert re.search(r"Total +\$[\d,.]+ +of \$3,000", ran.out)
    assert "sample" in lines[-1]


def on_a_terminal(words, env):
    """What a terminal on stderr shows, and stdout."""
    screen, terminal = pty.openpty()
    with subprocess.Popen(words, env=env, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # How Linux ends a terminal's output.
            while more := os.read(screen, 4096):
                shown += more
        os.close(screen)
        return shown.decode(), process.stdout.read().decode()


async def test_a_terminal_shows_the_days_filling_in(wayhold):
    words = [sys.executable, "-P", "-m", "wayhold.interfaces.cli.main", "plan", TEXT]
    shown, out = await to_thread(
        on_a_terminal, words, {**os.environ, **wayhold.env, "TERM": "xterm"}
    )
    assert "Planning Denver to Austin" in shown
    assert "✓" in shown
    assert "is held" in out
    assert "\x1b" not in out


async def test_history_and_list_print_json(trip, wayhold):
    ran = await wayhold("history", trip["id"], "--format", "json")
    assert_chained(ran.out.splitlines())
    assert ran.lines()[-1]["type"] == "trip_held"
    assert "valid, and held at $" in (await wayhold("history", trip["id"])).out
    assert trip["id"] in [each["id"] for each in (await wayhold("list", "--format", "json")).json()]
    assert (await wayhold("list", "--status", "booked", "--format", "json")).json() == []


async def test_the_calendar_has_each_item_at_its_real_time(trip, wayhold):
    ran = await wayhold("show", trip["id"], "--format", "ics")
    events = icalendar.Calendar.from_ical(ran.out).walk("VEVENT")
    items = [item for day in trip["days"] for item in day["items"]]
    assert [str(event["uid"]) for event in events] == [item["reservation"] for item in items]
    assert events[0].end - events[0].start == dt.timedelta(minutes=items[0]["offer"]["minutes"])


async def test_no_valid_trip_exits_3_and_its_advice_works(wayhold, tmp_path):
    ran = await wayhold("plan", TEXT.replace("$3k", "$100"), "--format", "json")
    why_not = ran.json()["why_not"]
    assert (ran.status, why_not["conflicts"]) == (3, ["a budget of $100"])
    (tmp_path / "raised.json").write_text(json.dumps(why_not["changes"][0]["request"]))
    raised = await wayhold("plan", "--request", tmp_path / "raised.json", "--format", "json")
    assert (raised.status, raised.json()["total"]) == (0, why_not["minimum_budget"])


@pytest.mark.parametrize(
    ("words", "stdin", "cause"),
    [
        ([f"Denver to Atlantis, {START} to {END}"], b"", "Atlantis"),
        ([f"Denver to Austin, {END} to {START}"], b"", "before"),
        ([f"Denver to Austin, {START} to {END}, budget -$500"], b"", "negative"),
        (["-"], b"x" * 10_000_000, "10,000"),
        (["--request", "-"], b" " * 10_000_000, "limit"),
        (
            ["--request", "-"],
            request().model_dump_json().replace("budget", "bugdet").encode(),
            "bugdet",
        ),
        ([f"{TEXT}, no flights", "--key", "first"], b"", "another request"),
    ],
    ids=["city", "dates", "budget", "text", "file", "field", "key"],
)
async def test_bad_input_exits_2_with_the_cause(trip, wayhold, words, stdin, cause):
    ran = await wayhold("plan", *words, "--format", "json", stdin=stdin)
    assert (ran.status, ran.json()["status"]) == (2, "unclear")
    assert cause in " ".join(ran.json()["questions"])


async def test_a_batch_exits_0_with_a_line_for_each(wayhold):
    lines = f"{json.dumps({'idx': 7, 'query': TEXT})}\nbroken\n".encode()
    ran = await wayhold("plan", "--batch", "-", "--format", "travelplanner", stdin=lines)
    planned, broken = ran.lines()
    assert (ran.status, planned["idx"], planned["query"]) == (0, 7, TEXT)
    assert [day["current_city"] for day in planned["plan"]] == [
        *("from Denver to Austin", "Austin", "Austin", "from Austin to Denver")
    ]
    assert broken == {"idx": 2, "query": None, "plan": None}
    assert "Line 2" in ran.err


@pytest.mark.parametrize(
    "words", [("show", "nope"), ("plan", "--batch", "nope"), ("inventory", "import", "nope")]
)
async def test_something_missing_is_named(wayhold, words):
    ran = await wayhold(*words)
    assert (ran.status, ran.out) == (2, "")
    assert "nope" in ran.err


async def test_an_external_database_is_migrated_only_on_command(wayhold, database_url):
    empty = {"WAYHOLD_DATABASE_URL": database_url}
    for command in ("list", "worker"):
        ran = await wayhold(command, **empty)
        assert (ran.status, "wayhold migrate" in ran.err) == (1, True)
    assert "0001" in (await wayhold("migrate", **empty)).err
    assert (await wayhold("status", "--format", "json", **empty)).json()["workers"]


async def test_the_readme_examples_plan_trips(wayhold):
    root = Path(__file__).parents[2]
    (text,) = re.findall(r"^\./run wayhold plan '(.*)'$", (root / "README.md").read_text(), re.M)
    trip = (await wayhold("plan", text, "--format", "json")).json()
    assert (trip["status"], trip["unmet"]) == ("held", [])
    (program,) = re.findall(r"```python\n(.*?)```", (root / "docs/client.md").read_text(), re.S)
    env = {**os.environ, **wayhold.env}
    ran = await to_thread(
        subprocess.run, [sys.executable, "-Pc", program], env=env, capture_output=True
    )
    assert b"held" in ran.stdout, ran.stderr.decode()
