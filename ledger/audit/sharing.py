"""Capacity across trips.

Two transactions that change the same night's row can't overlap, so the times of their events give
the order in which they happened.
"""

import datetime as dt
import sqlite3
from collections import Counter
from collections.abc import Iterator

from wayhold.ledger.audit import limits
from wayhold.ledger.audit.report import Flaw
from wayhold.ledger.audit.stored import Snapshot, pages
from wayhold.ledger.events import Body
from wayhold.ledger.replay.state import Night, TripState


class Sharing:
    def __init__(self, scratch: sqlite3.Connection) -> None:
        self._scratch = scratch
        self._shares = Counter[Night]()
        self._shape: list[object] = []
        scratch.executescript(
            """CREATE TABLE moves (allotment, date, time, units, capacity, trip, seq);
            CREATE TABLE counted (allotment, date, taken);"""
        )

    def note(self, t: TripState, body: Body) -> None:
        """After each event of one trip after another."""
        if t.seq == 1:
            self._shares, self._shape = Counter(), []
        shape: list[object] = [(r, r.part) for r in t.finite.values()]
        if shape == self._shape:
            return
        shares, time = t.shares(), t.updated.isoformat(timespec="microseconds")
        stated = limits.capacities(body) if body.type == "day_reserved" else {}
        self._scratch.executemany(
            "INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                (night.allotment, str(night.date), time, units, _most(stated, night), t.id, t.seq)
                for night in shares.keys() | self._shares.keys()
                if (units := shares[night] - self._shares[night])
            ),
        )
        self._shares, self._shape = shares, shape

    def oversold(self) -> Iterator[Flaw]:
        """Only reserving is judged. A hold that a late answer brings back is a fact."""
        for allotment, date, taken, capacity, trip, seq in self._scratch.execute(
            """SELECT allotment, date, taken, capacity, trip, seq FROM (
                SELECT *, sum(units) OVER (PARTITION BY allotment, date ORDER BY time) AS taken
                FROM moves)
            WHERE units > 0 AND taken > capacity ORDER BY time"""
        ):
            why = limits.oversold(Night(allotment, dt.date.fromisoformat(date)), taken, capacity)
            yield Flaw(trip=trip, seq=seq, type="day_reserved", why=why)

    async def miscounted(self, db: Snapshot) -> Iterator[Flaw]:
        query = "SELECT allotment, to_char(date, 'YYYY-MM-DD'), taken FROM wayhold.capacity"
        async for rows in pages(db, query):
            self._scratch.executemany("INSERT INTO counted VALUES (?, ?, ?)", map(tuple, rows))
        return (
            Flaw(
                why=f"wayhold.capacity has {taken} of {allotment} taken on {date},"
                f" and the events give {units}"
            )
            for allotment, date, taken, units in self._scratch.execute(
                """SELECT allotment, date, sum(taken), sum(units) FROM (
                    SELECT allotment, date, taken, 0 AS units FROM counted
                    UNION ALL SELECT allotment, date, 0, units FROM moves)
                GROUP BY allotment, date HAVING sum(taken) <> sum(units)"""
            )
        )


def _most(stated: dict[Night, int], night: Night) -> int | None:
    """SQLite's integers have 64 bits."""
    return min(stated[night], 2**62) if night in stated else None
