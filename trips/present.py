"""The present moment on a trip's clocks: what has begun, and what is over."""

import datetime as dt
from collections.abc import Mapping
from typing import NamedTuple
from zoneinfo import ZoneInfo

from wayhold.trips import clock
from wayhold.trips.clock import Slot
from wayhold.trips.places import City

NIGHT_ENDS = clock.DAY + 6 * 60
"""Until then a bed is still worth having."""
LAST_CALL = {Slot.TRANSPORT: clock.DAY, Slot.STAY: NIGHT_ENDS} | {
    slot: sitting.closes - clock.SHORTEST_VISIT for slot, sitting in clock.SITTINGS.items()
}
"""The last minute at which anything can start in each slot."""


class Present(NamedTuple):
    now: dt.datetime | None
    """With a time zone. None: no time has passed."""
    cities: Mapping[str, City]

    def time_in(self, city: str) -> dt.datetime:
        """The first whole minute on the city's clock that has not gone."""
        if self.now is None or city not in self.cities:
            return dt.datetime.min
        local = self.now.astimezone(ZoneInfo(self.cities[city].timezone)).replace(tzinfo=None)
        return local + (dt.datetime.min - local) % clock.MINUTE

    def is_over(self, city: str, date: dt.date, slot: Slot) -> bool:
        """Whether it is too late to fill the slot there."""
        return self.now is not None and clock.at(date, LAST_CALL[slot]) < self.time_in(city)
