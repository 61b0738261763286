"""The part of a trip's days that has gone, in the solver's terms."""

from collections.abc import Sequence

import numpy as np

from wayhold.planning.solver.arrays import Ints, ints
from wayhold.planning.solver.pins import Claim, Pin
from wayhold.trips import clock
from wayhold.trips.clock import DAY, Slot
from wayhold.trips.money import Money
from wayhold.trips.offers import Stay
from wayhold.trips.present import NIGHT_ENDS, Present
from wayhold.trips.request import Request
from wayhold.trips.rules.wishes import FullDays


class Past:
    def __init__(
        self, request: Request, present: Present, names: Sequence[str], pins: Sequence[Pin]
    ) -> None:
        """The names are the stock's, with the origin last."""
        self._request, dates = request, request.dates
        self.minute = ints(
            [max(0, clock.minute_of(dates[0], present.time_in(name))) for name in names]
        )
        """By city, the first that has not gone, counted from the trip's first midnight."""
        self.excused = {
            (city, day, slot)
            for city, minute in enumerate(self.minute[:-1].tolist())
            for day in range(1, min(minute // DAY + 1, request.nights))
            for slot in FullDays.excused(present, names[city], dates[day])
        }
        """The cities, days and slots that a full day may leave empty."""
        filled: list[set[Slot]] = [set() for _ in dates]
        for item, claim, _ in pins:
            for date in item.dates if claim is Claim.FIXED else ():
                filled[(date - dates[0]).days].add(item.slot)
        short = {
            day
            for day, slot in {(day, slot) for _, day, slot in self.excused}
            if FullDays.gaps(filled[day] | {slot}) != FullDays.gaps(filled[day])
        }
        self.short_days = len(short)
        """How many days may count as full without being so."""
        bare = sum(1 << day for day, slots in enumerate(filled) if Slot.STAY not in slots)
        over = self.days_over(NIGHT_ENDS)[:-1] & bare
        self.blanks = [
            (self._blank(name), days)
            for name, days in zip(names, over.tolist(), strict=False)
            if days
        ]
        """Stays that stand for no bed at all, each with a bit for the nights that are over."""

    def excuses(self, city: int, day: int, slots: Sequence[Slot]) -> bool:
        """Whether a full day can do without a visit in any of the slots."""
        return any((city, day, slot) in self.excused for slot in slots)

    def days_over(self, last_call: int) -> Ints:
        """By city, a bit for each day on which that minute has gone."""
        count = np.clip(-((last_call - self.minute) // DAY), 0, self._request.nights + 1)
        days: Ints = (1 << count) - 1
        return days

    def _blank(self, city: str) -> Stay:
        nothing = Money(minor=0, currency=self._request.trip_currency)
        return Stay(id="", name="", city=city, price=nothing)
