"""Exports, as they are saved and as they are tampered with."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.audit.forging import rechained, rehashed, remarked, verify
from wayhold.ledger.audit.lines import LONGEST_LINE
from wayhold.service import Unreadable


def place(report):
    return report.first.trip, report.first.seq, report.first.line


def joined(lines, end="\n"):
    return "".join(line + end for line in lines)


def dumped(lines, **style):
    return joined(json.dumps(json.loads(line), **style) for line in lines).encode()


def test_an_export_verifies_and_says_that_shared_capacity_was_not_checked(histories):
    report = verify(histories.lines)
    assert (report.ok, report.events, report.trips) == (True, len(histories.lines), 6)
    assert "Capacity shared with other trips was not checked" in report.not_checked[0]


def test_every_line_is_an_event_and_none_has_personal_data(histories):
    assert all({"seq", "type", "time", "hash"} <= event.keys() for event in histories.events())
    text = joined(histories.lines)
    assert not [word for word in ("@", "different hotel", "given", "salt") if word in text]


@pytest.mark.parametrize(
    "save",
    [
        lambda lines: joined(lines, "\r\n").encode(),
        lambda lines: joined(lines).encode("utf-8-sig"),
        lambda lines: joined(lines, "\r\n").encode("utf-16"),
        lambda lines: b"\n" + joined(lines, "\n \n").encode(),
        lambda lines: "\n".join(lines).encode(),
        lambda lines: dumped(lines, sort_keys=True, separators=(",", ":")),
        lambda lines: dumped(lines, sort_keys=True, indent=2),
    ],
    ids=["crlf", "bom", "utf-16", "blank lines", "no last break", "jq -cS", "jq -S"],
)
def test_a_file_verifies_the_same_however_it_was_saved(histories, save):
    assert verify(save(histories.lines), seal=histories.seal) == verify(
        histories.lines, seal=histories.seal
    )


def test_exports_in_a_row_verify_and_match_the_seal_in_any_order(histories):
    exports = [remarked(histories.events(name)) for name in histories.ids]
    earlier = remarked(histories.events("changed")[:3])
    saved = (joined(map(json.dumps, each)).encode("utf-8-sig") for each in [earlier, *exports])
    report = verify(b"".join(saved), seal=histories.seal)
    assert (report.ok, report.events, report.trips) == (True, len(histories.lines), 6)


def test_two_exports_of_a_trip_must_agree(histories):
    events = histories.events("changed")
    other = rechained([*events[:4], events[4] | {"actor": "someone"}, *events[5:]])
    assert place(verify(remarked(events) + other)) == (histories.ids["changed"], 5, None)


@pytest.mark.parametrize(
    "field",
    ["trip", "version", "type", "schema", "time", "actor", "cause", "key", "payload", "previous"],
)
def test_an_edit_names_its_event_and_only_its_trip(histories, field):
    events = histories.events()
    edited = histories.events("changed")[4]
    line = events.index(edited) + 1
    events[line - 1][field] = 7
    report = verify(events)
    assert (place(report), report.bad_trips) == ((edited["trip"], 5, line), 1)
    assert report.first.why == "its hash is not that of its content"


@pytest.mark.parametrize(
    ("tamper", "seq", "line", "why"),
    [
        (lambda e: e[:5] + e[6:], 7, 6, "event 6 belongs here"),
        (lambda e: e[1:], 2, 1, "event 1 belongs here"),
        (lambda e: [*e[:5], e[6], e[5], *e[7:]], 7, 6, "event 6 belongs here"),
        (lambda e: e[:6] + e[5:], 6, 7, "event 7 belongs here"),
        (lambda e: [*e[:5], rehashed(e[5] | {"actor": "x"}), *e[6:]], 7, 7, "doesn't follow"),
        (lambda e: e[:5], 6, 6, "cut short"),
    ],
    ids=["delete", "delete the first", "reorder", "insert", "rehash one", "cut the tail"],
)
def test_tampering_with_lines_names_the_first_bad_event(histories, tamper, seq, line, why):
    report = verify(tamper(remarked(histories.events("changed"))))
    assert place(report) == (histories.ids["changed"], seq, line)
    assert why in report.first.why


def test_an_export_fails_wherever_it_is_cut(histories):
    lines = [
        json.dumps(e)
        for e in remarked(histories.events("infeasible") + histories.events("resumed"))
    ]
    assert verify(lines).ok
    for kept, line in enumerate(lines):
        assert not verify(lines[:kept]).ok
        assert not verify(joined(lines[:kept]).encode() + line[:-1].encode()).ok
        assert not verify(lines[:kept] + lines[kept + 1 :]).ok
        assert not verify(lines[:kept] + lines).ok or not kept


def test_a_trip_that_is_taken_out_of_an_export_is_missed(histories):
    for id in histories.ids.values():
        assert not verify([each for each in histories.events() if each["trip"] != id]).ok


def test_bad_trips_are_counted(histories):
    events = [each | {"actor": "x"} if each["seq"] > 1 else each for each in histories.events()]
    assert verify(events).bad_trips == len(verify(events).flaws) == 6
    assert verify(events, trip=histories.ids["resumed"]).bad_trips == 1


def test_a_history_is_not_an_export(histories):
    events = histories.events("changed")
    for event in events:
        del event["export"]
    report = verify(events)
    assert (report.ok, report.bad_trips) == (False, 0)
    assert "not an export: use `wayhold audit export`" in report.first.why


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda line: '{"actor": "a decoy", ' + line[1:], "a key twice"),
        (lambda line: json.dumps(rehashed(json.loads(line) | {"note": 1})), "malformed: note"),
        (lambda line: line.replace('"last"', '"note": 1, "last"'), "`export` field is malformed"),
        (lambda line: line[:-1] + " " * LONGEST_LINE + "}", "longer than"),
        (lambda line: '{"a": ' + "[" * 100_000, "nested too deeply"),
        (lambda line: line.replace('"seq": 2', '"seq": 2.0'), "only whole"),
        (lambda line: line.replace('"seq": 2', '"seq": ' + "9" * 5000), "can't hold"),
        (lambda line: line.replace('"actor": "', '"actor": "\\ud800'), "can't hold"),
        (lambda line: "[]", "not a JSON object"),
    ],
)
def test_a_line_that_readers_could_disagree_on_is_refused(histories, spoil, why):
    first, second, *rest = histories.lines
    report = verify([first, spoil(second), *rest])
    assert report.first.line == 2
    assert why in report.first.why


@pytest.mark.parametrize("content", [b"trip,seq\n", b"\x1f\x8b\x08\x00\xff", b"[{}]"])
def test_another_kind_of_file_is_unreadable(content):
    with pytest.raises(Unreadable, match="not JSON Lines"):
        verify(content)


def spots(value):
    members = value.items() if isinstance(value, dict) else enumerate(value)
    for key, member in members:
        yield value, key
        if isinstance(member, dict | list):
            yield from spots(member)


ODD = [
    None,
    True,
    -1,
    0,
    10**30,
    "",
    "\x00",
    "9999-12-31",
    "0001-01-01T00:00",
    "../x",
    [],
    {},
    [[]],
]


@settings(max_examples=100)
@given(rng=st.randoms(use_true_random=True))
def test_a_forger_can_put_anything_anywhere_and_get_a_report(histories, rng):
    events = histories.events(rng.choice(["disrupted", "revised", "infeasible"]))
    holder, key = rng.choice(list(spots(rng.choice(events)["payload"])) or [({}, 0)])
    before, holder[key] = repr(events), rng.choice(ODD)
    report = verify(rechained(events), seal=histories.full_seal, trip=events[0]["trip"])
    assert report.ok == (repr(events) == before)


def test_checking_a_file_loads_no_database_or_workflow_client():
    code = """import sys, wayhold.ledger.audit.files
assert not {"asyncpg", "temporalio", "wayhold.service"} & sys.modules.keys()"""
    assert subprocess.run([sys.executable, "-P", "-c", code], check=False).returncode == 0
