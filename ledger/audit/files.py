"""Verifies an export, with no server."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from pydantic import ConfigDict, ValidationError

from wayhold.ledger.audit import lines
from wayhold.ledger.audit.findings import Findings, findings
from wayhold.ledger.audit.report import AuditReport, Broken, Flaw, Unreadable
from wayhold.ledger.audit.seals import Seal
from wayhold.ledger.audit.stream import Entry, Stream, name
from wayhold.trips.value import Value

_NO_EXPORT = (
    "it has no `export` field, so the file can't show that it is whole. What `history` and"
    " `audit feed` print is not an export: use `wayhold audit export`"
)


class Place(Value):
    """A line's `export` field, which isn't hashed. By it a file shows that it is whole."""

    model_config = ConfigDict(strict=True)

    line: int
    lines: int
    last: int
    """The seq of the trip's last event."""


def verify_file(
    file: BinaryIO, *, trip: str | None = None, seal: Seal | str | Path | None = None
) -> AuditReport:
    with findings(seal, trip) as found:
        reader = _Reader(found)
        for number, document in lines.documents(file):
            reader.read(number, document)
        reader.finish()
        if lone := found.lone_trip():
            found.advice = f". The file has one trip: to check only that, add `--trip {lone}`"
        found.not_checked += [
            "Capacity shared with other trips was not checked: that takes the whole ledger.",
            "The projections, the private table and operators' decisions are in no export.",
        ]
        return found.report()


class _Reader:
    def __init__(self, found: Findings) -> None:
        self._found = found
        self._stream: Stream | None = None
        self._trip: str | None = None
        self._place: Place | None = None
        self._line = 0
        self._unmarked: Flaw | None = None

    def read(self, number: int, document: str) -> None:
        if not self._line and not document.startswith("{"):
            raise Unreadable("this is not JSON Lines, as `wayhold audit export` prints them")
        try:
            fields = lines.parse(document)
            mark, stated = fields.pop("export", None), fields.pop("hash", None)
            digest = hashlib.sha256(lines.as_hashed(fields)).digest()
        except Broken as broken:
            self._line = number
            self._found.add(_refusal(number, document, str(broken)))
            return
        fields["hash"] = stated
        entry = Entry(fields, digest, number)
        place = self._place_of(entry, mark)
        trip, starts = name(fields.get("trip")) or "(unnamed)", fields.get("seq") == 1
        if trip == self._trip:
            is_next = starts and (place.line == 1 if place else not self._place)
        else:
            # A line whose trip was edited is a flaw of the trip that it stands in.
            is_next = starts or entry.is_intact or self._trip is None
        if is_next:
            self._next_trip(trip)
        if self._stream and not self._stream.take(entry) and self._stream.flaw:
            self._found.add(self._stream.flaw)
        elif place and not self._unmarked and not _follows(place, self._place):
            self._found.add(Flaw(line=number, why=_gap(place, self._place)))
        self._place, self._line = place, number

    def finish(self) -> None:
        found = self._found
        self._next_trip(None)
        if not self._line:
            found.add(Flaw(why="the file is empty"))
        elif self._place and self._place.line < self._place.lines:
            found.add(Flaw(line=self._line, why=_cut_short(self._place)))
        if self._unmarked:
            found.add(self._unmarked)
        if found.only and not (found.flaws or found.seal or found.has("seen")):
            raise Unreadable(f"the file has no trip {found.only[:80]!r}")

    def _place_of(self, entry: Entry, mark: object) -> Place | None:
        try:
            return Place.model_validate(mark)
        except ValidationError:
            if mark is not None:
                self._found.add(Flaw(line=entry.line, why="its `export` field is malformed"))
            elif not self._unmarked:
                # Told last, since the events may show something worse.
                self._unmarked = Flaw(line=entry.line, why=_NO_EXPORT)
            return None

    def _next_trip(self, trip: str | None) -> None:
        if stream := self._stream:
            has, place = len(stream.hashes), self._place
            if place and has < place.last:
                cut = "the export" if place.line < place.lines else "the ledger or its export"
                why = f"it is missing: {cut} is cut short, and had the trip up to {place.last}"
                self._found.add(Flaw(trip=stream.trip, seq=has + 1, line=self._line + 1, why=why))
            elif place and has > place.last:
                why = "the export says that the trip ended before it"
                self._found.add(Flaw(trip=stream.trip, seq=has, line=self._line, why=why))
            self._found.close(stream)
        self._trip, self._stream = trip, None
        if trip is not None and self._found.only in (None, trip):
            self._stream = self._found.stream(trip)


def _follows(place: Place, before: Place | None) -> bool:
    if before is None or before.line == before.lines:
        return place.line == 1 <= place.lines
    return place.line == before.line + 1 <= place.lines == before.lines


def _gap(place: Place, before: Place | None) -> str:
    if before and place.line == 1:
        return _cut_short(before)
    due = before.line % max(before.lines, 1) + 1 if before else 1
    return f"it is line {place.line} of its export, where line {due} belongs: some are missing"


def _cut_short(last: Place) -> str:
    return f"the export is cut short: it has {last.line:,} of its {last.lines:,} lines"


def _refusal(number: int, document: str, why: str) -> Flaw:
    """Names the event, if a laxer reader can."""
    fields = {}
    with suppress(ValueError, TypeError, RecursionError):
        fields = dict(json.loads(document))
    return Entry(fields, b"", number).flaw(why)
