"""`clock.arrival` and `clock.departures` for many legs at once."""

import datetime as dt
from collections.abc import Iterator, Sequence
from zoneinfo import ZoneInfo

import numpy as np

from wayhold.planning.solver.arrays import Ints, ints
from wayhold.trips import clock

_ZONE = 2**40
"""Sets the zones apart in one sorted array of minutes."""
_BEFORE = -3 * clock.DAY


class Zones:
    """Offsets from UTC over some days. All times are minutes from the first date's midnight."""

    def __init__(self, names: Sequence[str], start: dt.date, days: int) -> None:
        universal, local, offsets = [], [], []
        for number, name in enumerate(names):
            before = None
            for minute, offset in _changes(ZoneInfo(name), start, days):
                universal.append(number * _ZONE + minute)
                # A wall time that is skipped or repeated keeps the earlier offset.
                local.append(universal[-1] + (offset if before is None else max(before, offset)))
                offsets.append(offset)
                before = offset
        self._universal, self._local, self._offsets = ints(universal), ints(local), ints(offsets)

    def to_utc(self, zone: Ints, wall: Ints) -> Ints:
        return wall - self._offsets[np.searchsorted(self._local, zone * _ZONE + wall, "right") - 1]

    def to_wall(self, zone: Ints, utc: Ints) -> Ints:
        at = np.searchsorted(self._universal, zone * _ZONE + utc, "right") - 1
        return utc + self._offsets[at]


def _changes(zone: ZoneInfo, start: dt.date, days: int) -> Iterator[tuple[int, int]]:
    """The offset at first and after each change, with the minute in UTC from which it holds."""

    def offset(minute: int) -> int:
        moment = clock.at(start, minute).replace(tzinfo=dt.UTC).astimezone(zone)
        return (moment.utcoffset() or dt.timedelta()) // clock.MINUTE

    current = offset(_BEFORE)
    yield _BEFORE, current
    for low in range(_BEFORE, (days + 3) * clock.DAY, clock.DAY):
        high = low + clock.DAY
        if offset(high) != current:
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if offset(middle) == current else (low, middle)
            current = offset(high)
            yield high, current
