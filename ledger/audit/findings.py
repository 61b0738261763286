"""What an audit keeps across trips. It is on disk, so that memory doesn't grow with the ledger."""

import datetime as dt
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from wayhold.ledger.audit import seals
from wayhold.ledger.audit.report import MOST_FLAWS, AuditReport, Flaw, Unreadable
from wayhold.ledger.audit.seals import MARK, Digest, Seal, TripHead
from wayhold.ledger.audit.stream import Stream

_SIZE = 32
_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE seen (trip TEXT PRIMARY KEY, hashes BLOB, sealed INTEGER, head TEXT);
    CREATE TABLE heads (trip TEXT PRIMARY KEY, seq INTEGER, hash TEXT, marks TEXT);
    CREATE TABLE bad (trip TEXT PRIMARY KEY);
"""


@contextmanager
def findings(seal: Seal | str | Path | None, only: str | None) -> Iterator["Findings"]:
    try:
        with closing(sqlite3.connect("")) as scratch:
            scratch.executescript(_TABLES)
            yield Findings(scratch, seal, only)
    except sqlite3.OperationalError as error:
        raise OSError(f"the audit can't keep its notes, so change TMPDIR: {error}") from error


class Findings:
    def __init__(
        self, scratch: sqlite3.Connection, seal: Seal | str | Path | None, only: str | None
    ) -> None:
        """`only` is the one trip that is audited."""
        self.scratch, self.only = scratch, only
        self.flaws: list[Flaw] = []
        self.not_checked: list[str] = []
        self.advice = ""
        """Told once, with the first flaw that says that the seal has more trips than are here."""
        self.seal = None if seal is None else self._read(seal)

    def stream(self, trip: str, now: dt.datetime | None = None) -> Stream:
        return Stream(trip, self.seal.until if self.seal else "", now)

    def add(self, flaw: Flaw) -> None:
        """One for each trip is enough."""
        is_new = flaw.trip is None or bool(
            self.scratch.execute("INSERT OR IGNORE INTO bad VALUES (?)", (flaw.trip,)).rowcount
        )
        if is_new and len(self.flaws) < MOST_FLAWS:
            self.flaws.append(flaw)

    def close(self, stream: Stream) -> None:
        """A trip that comes again, in a later export, must agree with itself as far as both go."""
        stream.close()
        if stream.flaw:
            self.add(stream.flaw)
        hashes, query = b"".join(stream.hashes), "SELECT hashes FROM seen WHERE trip = ?"
        (earlier,) = self.scratch.execute(query, (stream.trip,)).fetchone() or (b"",)
        if seq := _first_difference(earlier, hashes, _SIZE):
            self.add(Flaw(trip=stream.trip, seq=seq, why="two exports of the trip disagree on it"))
        if len(hashes) > len(earlier):
            head = stream.hashes[stream.sealed - 1].hex()
            row = stream.trip, hashes, stream.sealed, head
            self.scratch.execute("INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?)", row)

    def has(self, table: str) -> bool:
        return self.scratch.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() is not None

    def lone_trip(self) -> str | None:
        """The only trip that was read, where the seal is the whole ledger's."""
        trips = self.scratch.execute("SELECT trip FROM seen LIMIT 2").fetchall()
        is_lone = len(trips) == 1 and self.only is None and self.seal and self.seal.time
        return trips[0][0] if is_lone else None

    def report(self) -> AuditReport:
        if self.seal:
            self._check_heads()
            if self.seal.time and self.only is None:
                self._check_digest(self.seal)
        else:
            self.not_checked.append(
                "Only an earlier seal (--seal) would show a history that was rewritten whole."
            )
        trips, events, bad = self.scratch.execute(
            f"""SELECT count(*), coalesce(sum(length(hashes)), 0) / {_SIZE},
                (SELECT count(*) FROM bad) FROM seen"""
        ).fetchone()
        return AuditReport(
            ok=not self.flaws,
            events=events,
            trips=trips,
            bad_trips=bad,
            first=self.flaws[0] if self.flaws else None,
            flaws=tuple(self.flaws),
            seal=str(self.seal) if self.seal and not self.flaws else None,
            not_checked=tuple(self.not_checked),
        )

    def _read(self, given: Seal | str | Path) -> Seal:
        lines = seals.read(given)
        seal = next(lines)
        assert isinstance(seal, Seal)
        self.scratch.executemany(
            "INSERT OR REPLACE INTO heads VALUES (:trip, :seq, :hash, :marks)",
            (dict(head) for head in lines if isinstance(head, TripHead)),
        )
        if seal.trip is not None and not self.has("heads"):
            head = seal.trip, seal.events, seal.digest
            self.scratch.execute("INSERT INTO heads VALUES (?, ?, ?, '')", head)
        heads = self.scratch.execute("SELECT seq, hash FROM heads ORDER BY trip")
        if seal.trip is not None:
            agrees = heads.fetchmany(2) == [(seal.events, seal.digest)]
        else:
            agrees = not self.has("heads") or _matches(seal, Digest(heads))
        if not agrees:
            raise Unreadable("the seal's list of trips is cut short or has been changed")
        if self.only is not None:
            self.scratch.execute("DELETE FROM heads WHERE trip <> ?", (self.only,))
            if not self.has("heads"):
                raise Unreadable(
                    f"the seal doesn't list trip {self.only}: that takes its own seal, or one"
                    " made with --full. A short seal of the ledger checks only all trips together"
                )
        return seal

    def _check_heads(self) -> None:
        for trip, seq, head, marks, hashes in self.scratch.execute(
            """SELECT trip, seq, hash, marks, coalesce(hashes, x'')
            FROM heads LEFT JOIN seen USING (trip) ORDER BY trip"""
        ):
            if hashes[(seq - 1) * _SIZE : seq * _SIZE].hex() == head:
                continue
            marked = bytes.fromhex(marks[: len(marks) // 2 * 2])
            has = len(hashes) // _SIZE
            if changed := _first_difference(marked, hashes, MARK):
                self.add(Flaw(trip=trip, seq=changed, why="it is not the event that was sealed"))
            elif not has:
                why, self.advice = f"the seal has this trip, and it is missing{self.advice}", ""
                self.add(Flaw(trip=trip, why=why))
            elif has < seq:
                why = f"it is missing, and the seal has the trip up to event {seq}"
                self.add(Flaw(trip=trip, seq=has + 1, why=why))
            else:
                why = "it or an earlier event has been rewritten since the seal"
                self.add(Flaw(trip=trip, seq=seq, why=why))

    def _check_digest(self, seal: Seal) -> None:
        query = "SELECT sealed, head FROM seen WHERE sealed > 0 ORDER BY trip"
        found = Digest(self.scratch.execute(query))
        if _matches(seal, found):
            return
        if self.has("heads"):
            for trip, seq in self.scratch.execute(
                """SELECT trip, coalesce(seq, 0) + 1 FROM seen LEFT JOIN heads USING (trip)
                WHERE sealed > coalesce(seq, 0) ORDER BY trip"""
            ):
                self.add(
                    Flaw(trip=trip, seq=seq, why="it is dated before the seal, which lacks it")
                )
            if self.flaws:
                return
        if found.events == seal.events:
            what = "some have been rewritten"
        else:
            what = f"it has {seal.events:,}, and here are {found.events:,}"
        why = f"the events up to {seal.until} don't match the seal: {what}"
        if self.advice and found.events < seal.events:
            self.add(Flaw(why=f"{why}{self.advice}, with a seal made with --full or of that trip"))
        else:
            self.add(Flaw(why=why + ". Only a seal made with --full can name the trip"))


def _matches(seal: Seal, found: Digest) -> bool:
    return (found.events, str(found)) == (seal.events, seal.digest)


def _first_difference(starts: bytes, hashes: bytes, width: int) -> int | None:
    """The seq of the first hash that doesn't start as `starts` has it, `width` bytes for each."""
    for n in range(min(len(starts) // width, len(hashes) // _SIZE)):
        if not hashes.startswith(starts[n * width : (n + 1) * width], n * _SIZE):
            return n + 1
    return None
