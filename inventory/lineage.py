"""Which rooms or seats each row of an import sells, and which stored offers it replaces.

The ledger counts units by allotment and date, and can't merge two counts later. So the rows of a
family share an allotment from the start, unless they are separate things on sale on one date.
"""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from wayhold.inventory.errors import BadInventory

K = TypeVar("K")


class When(NamedTuple):
    first: dt.date | None
    last: dt.date | None
    weekdays: tuple[int, ...] = ()
    """Empty for every day."""


@dataclass(slots=True, eq=False)
class Member:
    """A stored offer or a row of the import."""

    id: str
    allotment: str
    """For a row that is new, or has new days, a name that no other allotment has."""
    size: int
    """A leg's departure time, or the travellers to a room."""
    has_id: bool
    """Whether the operator gave it one."""
    when: When
    capacity: float
    on_sale: bool
    left_out: bool
    """On sale, and not in the import."""
    days: int = 0
    """`when`, as bits of the family's calendar."""


class _Calendar:
    """Days as bits. Long gaps between the dates given lose whole weeks, so open ends are cheap."""

    def __init__(self, dates: Iterable[dt.date]) -> None:
        self._bits: dict[dt.date | None, int] = {}
        bit, before = 0, dt.date.min.toordinal() - 14
        for date in sorted(set(dates)):
            gap, before = date.toordinal() - before, date.toordinal()
            self._bits[date] = bit = bit + min(gap, 14 + gap % 7)
        self._end = bit + 7
        self._mondays = (128 ** (self._end // 7 + 1) - 1) // 127
        self._known: dict[When, int] = {}

    def days(self, when: When) -> int:
        if when not in self._known:
            first, last = self._bits.get(when.first, 0), self._bits.get(when.last, self._end)
            week = sum(1 << day for day in when.weekdays or range(7))
            self._known[when] = ((2 << last) - (1 << first)) & self._mondays * week
        return self._known[when]


class _Allotment:
    """The import's rows that draw on one."""

    def __init__(self) -> None:
        self.rows: list[Member] = []
        self._days = self._days_with_ids = 0
        self._days_by_size: defaultdict[int, int] = defaultdict(int)

    def add(self, row: Member) -> None:
        self.rows.append(row)
        self._days |= row.days
        self._days_with_ids |= row.days if row.has_id else 0
        self._days_by_size[row.size] |= row.days

    def admits(self, row: Member, days: int) -> bool:
        """Whether nothing that is surely another thing draws on it on those days."""
        others = self._days & ~self._days_by_size.get(row.size, 0)
        return not days & (others | (self._days_with_ids if row.has_id else 0))


class Family:
    """Offers of one name and sort in one place. Making it sets each row's allotment."""

    def __init__(
        self,
        name: str,
        stored: Sequence[Member],
        rows: Sequence[Member],
        booked: Mapping[str, Sequence[dt.date]],
        today: dt.date,
    ) -> None:
        self._name, members = name, (*stored, *rows)
        nights = {each.allotment: booked.get(each.allotment, ()) for each in stored}
        calendar = _Calendar(
            [today, *(date for each in members for date in each.when[:2] if date)]
            + [date for dates in nights.values() for date in dates]
        )
        for member in members:
            member.days = calendar.days(member.when)
        self._future = calendar.days(When(today, None))
        self._booked = {
            name: sum(calendar.days(When(date, date)) for date in dates)
            for name, dates in nights.items()
        }
        self._allotments: defaultdict[str, _Allotment] = defaultdict(_Allotment)
        self._by_size: defaultdict[int, dict[str, None]] = defaultdict(dict)
        self._by_days = _grouped((each.days, each) for each in stored)
        self._overlaps: dict[int, list[Member]] = {}
        for each in stored:
            self._by_size[each.size][each.allotment] = None

        self.doubtful = False
        """Whether rows that look separate share, as trips have units that may be either's."""
        self.replaced: dict[Member, Member] = {}
        """By stored offer, a row that takes over some of its days."""
        before = {each.id: each for each in stored}
        self._assign(sorted(rows, key=lambda row: (-row.capacity, row.id)), before)

    def updates(self) -> dict[str, str]:
        """By a new row's id, that of the stored offer which it carries on."""
        return {row.id: old.id for old, row in self.replaced.items() if row in self._new}

    def loses_days(self) -> bool:
        """Whether a replaced offer had days to come on which nothing takes its place."""
        covered = {
            name: _union(self._allotments[name].rows)
            for name in {row.allotment for row in self.replaced.values()}
        }
        return any(
            old.days & self._future & ~covered[row.allotment] for old, row in self.replaced.items()
        )

    def _assign(self, rows: Sequence[Member], before: Mapping[str, Member]) -> None:
        self._new = {row for row in rows if row.id not in before}
        arriving = []
        for row in rows:
            if (old := before.get(row.id)) and old.on_sale and old.days == row.days:
                self._draw(row, old.allotment)
            else:
                arriving.append(row)
        waiting = []
        for row in arriving:
            old = before.get(row.id)
            if old and self._admits(old.allotment, row):
                self._draw(row, old.allotment)
            elif old and self._booked[old.allotment] & row.days:
                self._draw(row, old.allotment)
                self.doubtful = True
            else:
                waiting.append(row)
        waiting = self._inherit(self._inherit(waiting, same_size=True), same_size=False)
        waiting = [row for row in waiting if not self._shares_in_doubt(row)]
        for alike in _grouped((row.size, row) for row in waiting).values():
            self._join_or_start(alike)
        self._replace(arriving)

    def _draw(self, row: Member, allotment: str) -> None:
        row.allotment = allotment
        self._allotments[allotment].add(row)
        self._by_size[row.size][allotment] = None

    def _admits(self, allotment: str, row: Member) -> bool:
        return self._allotments[allotment].admits(row, row.days)

    def _overlapping(self, row: Member) -> list[Member]:
        if row.days not in self._overlaps:
            self._overlaps[row.days] = [
                old for days, stored in self._by_days.items() if days & row.days for old in stored
            ]
        return self._overlaps[row.days]

    def _inherit(self, rows: Sequence[Member], *, same_size: bool) -> list[Member]:
        """Gives rows the allotments that were sold on their days. Returns those that got none."""

        def ranked(row: Member) -> list[Member]:
            return sorted(
                (
                    old
                    for old in self._overlapping(row)
                    if (old.size == row.size) == same_size and self._admits(old.allotment, row)
                ),
                key=lambda old: (
                    _apart(old, row),
                    not old.on_sale,
                    old.capacity != row.capacity,
                    not self._booked[old.allotment] & row.days,
                ),
            )

        groups = _grouped(((row.size, row.days, row.has_id, row.capacity), row) for row in rows)
        choices = [(alike, ranked(alike[0])) for alike in groups.values()]
        choices.sort(key=lambda each: _apart(each[0][0], each[1][0]) if each[1] else math.inf)
        waiting = []
        for alike, stored in choices:
            # Alike rows are refused by the same allotments, so each goes on where the last stopped.
            names = (old.allotment for old in stored)
            for row in alike:
                if name := next((name for name in names if self._admits(name, row)), None):
                    self._draw(row, name)
                else:
                    waiting.append(row)
        return waiting

    def _shares_in_doubt(self, row: Member) -> bool:
        """Where one offer becomes two, what trips have of it may belong to either."""
        for old in self._overlapping(row):
            if not (old.left_out and self._booked[old.allotment] & old.days & row.days):
                continue
            heirs = (
                heir
                for heir in self._allotments[old.allotment].rows
                if _apart(heir, old) < _apart(row, old)
                or (_apart(heir, old) == _apart(row, old) and heir.capacity >= old.capacity)
            )
            if self._booked[old.allotment] & old.days & row.days & ~_union(heirs):
                self._draw(row, old.allotment)
                self.doubtful = True
                return True
        return False

    def _join_or_start(self, rows: Sequence[Member]) -> None:
        """Rows of one size join the nearest allotment that is idle on their days, or start one."""
        size, days = rows[0].size, _union(rows)
        nearest = sorted(self._by_size, key=lambda other: abs(other - size))
        idle = iter(dict.fromkeys(name for other in nearest for name in self._by_size[other]))
        for alike in _grouped(((row.days, row.has_id), row) for row in rows).values():
            own = iter(list(self._by_size[size]))
            for row in alike:
                self._draw(
                    row,
                    next((name for name in own if self._admits(name, row)), None)
                    or next((n for n in idle if self._allotments[n].admits(row, days)), None)
                    or row.allotment,
                )

    def _replace(self, arriving: Sequence[Member]) -> None:
        left_out = [old for stored in self._by_days.values() for old in stored if old.left_out]
        drawing = _grouped((row.allotment, row) for row in arriving)
        sized = _grouped((row.size, row) for row in arriving if row in self._new)
        for old in left_out:
            heirs = [row for row in drawing.get(old.allotment, ()) if row.days & old.days]
            if heirs:
                self.replaced[old] = min(heirs, key=lambda row: _apart(row, old))
            elif merged := next(_merging(old, sized.get(old.size, ())), None):
                if self._booked[old.allotment] & old.days & merged.days:
                    raise BadInventory(
                        f"{self._name}: one row replaces several offers, and what trips have of "
                        "them could be sold again. Keep a row for each, or first import those "
                        "that are gone with withdrawn set to yes"
                    )
                self.replaced[old] = merged


def _merging(old: Member, rows: Iterable[Member]) -> Iterator[Member]:
    """Rows that may take in the offer's units, although they draw on another allotment."""
    for row in rows:
        if row.days & old.days and (not (row.has_id and old.has_id) or row.capacity > old.capacity):
            yield row


def _apart(one: Member, other: Member) -> int:
    return abs(one.size - other.size)


def _union(rows: Iterable[Member]) -> int:
    days = 0
    for row in rows:
        days |= row.days
    return days


def _grouped(pairs: Iterable[tuple[K, Member]]) -> dict[K, list[Member]]:
    groups: dict[K, list[Member]] = {}
    for key, member in pairs:
        groups.setdefault(key, []).append(member)
    return groups
