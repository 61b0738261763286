"""Wishes about legs."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass

from wayhold.trips import clock
from wayhold.trips.itinerary import Itinerary
from wayhold.trips.offers import (
    ROAD_MODES,
    Leg,
    Mode,
    Offer,
)
from wayhold.trips.request import Window
from wayhold.trips.rules.rule import Fault, Filter, Wish, share

MODES = {
    Mode.FLIGHT: "flights",
    Mode.TRAIN: "trains",
    Mode.BUS: "buses",
    Mode.CAR: "self-driving",
    Mode.TAXI: "taxis",
}


@dataclass(frozen=True)
class BannedMode(Filter):
    name = "banned_mode"
    mode: Mode

    def describe(self) -> str:
        return f"no {MODES[self.mode]}"

    def waiver(self) -> str:
        return f"allow {MODES[self.mode]}"

    def admits(self, offer: Offer) -> bool:
        return not isinstance(offer, Leg) or offer.mode != self.mode


@dataclass(frozen=True)
class RequiredModes(Filter):
    """Binds the legs from and to the origin. Between destinations, any mode will do."""

    name = "required_modes"
    modes: tuple[Mode, ...]
    origin: str

    def describe(self) -> str:
        return f"out and home by {' or '.join(self.modes)}"

    def waiver(self) -> str:
        return f"allow other than {' or '.join(MODES[mode] for mode in self.modes)}"

    def admits(self, offer: Offer) -> bool:
        if not isinstance(offer, Leg) or self.origin not in (offer.city, offer.to):
            return True
        return offer.mode in self.modes

    def extent(self, trip: Itinerary) -> str | None:
        ends = [leg for _, leg in trip.legs if self.origin in (leg.city, leg.to)]
        return None if self.holds(trip) else share(sum(map(self.admits, ends)), len(ends), "legs")

    def implies(self, other: Wish) -> bool:
        return isinstance(other, RequiredModes) and set(self.modes) <= set(other.modes)


@dataclass(frozen=True)
class LongestDrive(Filter):
    name = "longest_drive"
    minutes: int

    def describe(self) -> str:
        return f"no drive over {clock.span(self.minutes)}"

    def waiver(self) -> str:
        return f"allow drives over {clock.span(self.minutes)}"

    def admits(self, offer: Offer) -> bool:
        if not isinstance(offer, Leg) or offer.mode not in ROAD_MODES:
            return True
        return offer.minutes <= self.minutes

    def implies(self, other: Wish) -> bool:
        return isinstance(other, LongestDrive) and self.minutes <= other.minutes


@dataclass(frozen=True)
class TravelWindow(Wish):
    name = "window"
    window: Window
    origin: str

    def describe(self) -> str:
        window = self.window
        legs = {"every": "every leg", "outbound": "the way out", "return": "the way home"}
        limits = [
            f"{word} {time:%H:%M}"
            for word, time in (("no earlier than", window.earliest), ("by", window.latest))
            if time is not None
        ]
        return f"{legs[window.legs]} {window.event} {' and '.join(limits)}"

    def waiver(self) -> str:
        return f"drop the wish that {self.describe()}"

    def allows(self, leg: Leg, departs: int, arrives: int) -> bool:
        """Times count from the departure date, so an overnight arrival misses any latest time."""
        window = self.window
        if not self._binds(leg):
            return True
        minute = departs if window.event == "departs" else arrives
        return (window.earliest is None or minute >= _minutes(window.earliest)) and (
            window.latest is None or minute <= _minutes(window.latest)
        )

    def _binds(self, leg: Leg) -> bool:
        ends = {"every": self.origin, "outbound": leg.city, "return": leg.to}
        return ends[self.window.legs] == self.origin

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        for item, leg in trip.legs:
            times = (clock.minute_of(item.date, moment) for moment in (item.starts, item.ends))
            if not self.allows(leg, *times) and not item.has_begun(trip.present):
                yield Fault(item.date, f"{leg.name} goes against: {self.describe()}")

    def extent(self, trip: Itinerary) -> str | None:
        legs = sum(self._binds(item.offer) for item in trip.ahead if isinstance(item.offer, Leg))
        return share(legs - len(list(self.faults(trip))), legs, "legs")

    def implies(self, other: Wish) -> bool:
        if not isinstance(other, TravelWindow):
            return False
        mine, theirs = self.window, other.window
        return (
            mine.event == theirs.event
            and mine.legs in ("every", theirs.legs)
            and (mine.earliest or dt.time.min) >= (theirs.earliest or dt.time.min)
            and (not theirs.latest or (mine.latest or dt.time.max) <= theirs.latest)
        )


def _minutes(time: dt.time) -> int:
    return time.hour * 60 + time.minute
