"""Every way to travel on each day, and the few departure times of each that matter.

For bounds, time is coarse. A day has five sittings; a hop leaves after `before` of them could
have been attended and arrives having missed `missed`, which runs on into the next day.
Every visit counts as the shortest here, which can only loosen a bound.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wayhold.planning.solver.arrays import Flags, Ints, ints, run_starts, spread
from wayhold.planning.solver.plan import Ride
from wayhold.planning.solver.scale import TooLarge
from wayhold.planning.solver.stock import Stock
from wayhold.planning.solver.zones import Zones
from wayhold.trips import clock, score
from wayhold.trips.clock import DAY
from wayhold.trips.offers import Mode
from wayhold.trips.request import Window

SITTINGS = len(clock.SITTINGS)
BEFORE, MISSED = SITTINGS + 1, 2 * SITTINGS + 1
"""How many values each can take. A later arrival counts as having missed two days."""
_FIRST_ENDS = ints([each.opens + clock.SHORTEST_VISIT for each in clock.SITTINGS.values()])
_LAST_STARTS = ints(
    [
        day + each.closes - clock.SHORTEST_VISIT
        for day in (0, DAY)
        for each in clock.SITTINGS.values()
    ]
)
MOST_DEPARTURES = 3_000_000
"""Over all legs and days. It keeps the tables to a few hundred megabytes."""
_TIMES_OF_A_DRIVE = 8
_NICEST = 9 * 60
_UNSET = -(2**40)
OUT, BETWEEN, HOME = range(3)


@dataclass(frozen=True)
class Times:
    """Departures, in rows that lie end to end. Minutes count from the day's own midnight."""

    row: Ints
    departs: Ints
    until: Ints
    since: Ints
    value: Ints


@dataclass(frozen=True)
class Hops:
    """Legs on days at coarse times, sorted by `key`. A node is a city, with or without the car."""

    key: Ints
    offer: Ints
    day: Ints
    target: Ints
    time: Ints
    before: Ints
    missed: Ints
    value: Ints
    leaving: Ints
    """The flat index in an array by `before`, day and node."""
    reaching: Ints
    """The flat index in an array by `missed`, day and node."""


class Transport:
    def __init__(self, stock: Stock, admitted: Flags, windows: Sequence[Window]) -> None:
        self._stock = stock
        self.places = len(stock.names)
        self.nodes = 2 * self.places
        self._list_services(admitted)
        self._list_times(windows)
        self._by_part = self._list_hops()

    def node(self, by_car: bool, city: int) -> int:
        return by_car * self.places + city

    def hops(self, leg: int) -> Hops:
        """Those that can be the trip's leg of this number."""
        return self._by_part[OUT if leg == 0 else HOME if leg == self._stock.stops else BETWEEN]

    def key(self, node: int, day: int, to: int = 0) -> int:
        return (node * len(self._stock.dates) + day) * self.places + to

    def between(self, leg: int, node: int, day: int, to: int) -> slice:
        key = self.key(node, day, to)
        return slice(*self.hops(leg).key.searchsorted((key, key + 1)).tolist())

    def ride(self, offer: int, day: int, time: int) -> Ride:
        times, midnight = self.times, day * DAY
        until, since = midnight + int(times.until[time]), midnight + int(times.since[time])
        return Ride(offer, day, int(times.departs[time]), until, since, int(times.value[time]))

    def all_times(self, node: int, day: int, to: int) -> tuple[Ints, Ints]:
        """Each exact way, as its offer and its index in `times`."""
        key = self.key(node, day, to)
        services = slice(*self._key.searchsorted((key, key + 1)).tolist())
        rows = self._row[services]
        owner, time = spread(self._row_starts[rows], np.diff(self._row_starts)[rows])
        return self._offer[services][owner], time

    def _list_services(self, admitted: Flags) -> None:
        """A service is a leg on a day when the trip could use it."""
        stock, legs = self._stock, self._stock.legs
        source, to, count = stock.city[: len(legs)], stock.to, len(stock.dates)
        part = np.where(source == stock.home, OUT, np.where(to == stock.home, HOME, BETWEEN))
        inner = (1 << stock.nights) - 2 if stock.stops > 1 else 0
        days = stock.days[: len(legs)] & ints([1, inner, 1 << stock.nights])[part]
        usable = np.flatnonzero(admitted & (source != to) & (days != 0))
        each = ints([1 if leg.departs is not None else _TIMES_OF_A_DRIVE for leg in legs])
        if (np.bitwise_count(days) * each)[usable].sum() > MOST_DEPARTURES:
            raise TooLarge(
                "there are too many ways to travel between these cities on these dates; "
                "name the cities, or choose a smaller region"
            )
        which, day = np.nonzero(days[usable, None] >> np.arange(count) & 1)
        offer = usable[which]
        by_car = np.array([leg.mode is Mode.CAR for leg in legs], dtype=bool)[offer]
        key = ((by_car * self.places + source[offer]) * count + day) * self.places + to[offer]
        order = np.argsort(key, kind="stable")
        self._key, self._offer, self._day = key[order], offer[order], day[order]
        self._part = part[self._offer]

    def _list_times(self, windows: Sequence[Window]) -> None:
        """Services whose clocks run alike share one row of times."""
        stock, legs, offer, day = self._stock, self._stock.legs, self._offer, self._day
        cities = stock.notepad.cities
        names = [cities[name].timezone if name in cities else "UTC" for name in stock.names]
        distinct, zone = np.unique(names, return_inverse=True)
        here, there = zone[stock.city[offer]], zone[stock.to[offer]]
        minutes = ints([leg.minutes for leg in legs])[offer]
        fixed = ints([_UNSET if leg.departs is None else leg.departs for leg in legs])[offer]
        for number, pin in stock.pins.items():
            if pin.as_is and number < len(legs):
                fixed[offer == number] = pin.window[0]
        lands = ints([_UNSET if leg.arrives is None else leg.arrives for leg in legs])[offer]
        lead = ints([clock.LEAD[leg.mode] for leg in legs])[offer]
        trail = ints([clock.TRAIL[leg.mode] for leg in legs])[offer]
        kept = np.full(len(offer), _UNSET)
        for (number, when), minute in stock.kept_rides.items():
            kept[(offer == number) & (day == when)] = minute
        horizon = stock.nights + int(minutes.max(initial=0)) // DAY
        zones = Zones(distinct.tolist(), stock.dates[0], horizon)

        midnight = day * DAY
        dawn, dusk = zones.to_utc(here, midnight - 1), zones.to_utc(here, midnight + DAY + 60)
        early, late = (zones.to_wall(there, utc + minutes) for utc in (dawn, dusk))
        steady = (dusk - dawn == DAY + 61) & (late - early == DAY + 61)
        clocks = (here * len(distinct) + there) * len(stock.dates) + day + 1
        soonest = np.clip(stock.soonest[offer] - midnight, 0, DAY + 1)
        alone = (fixed != _UNSET) | (lands != _UNSET) | (kept != _UNSET)
        traits = np.stack(
            [
                np.where(steady, early - midnight, minutes),
                np.where(steady, 0, clocks),
                (lead * DAY + trail) * 3 + self._part,
                soonest,
                np.where(alone, np.arange(len(offer)), -1),
            ]
        )
        order = np.lexsort(traits)
        firsts = run_starts(*traits[:, order])
        self._row = np.empty_like(order)
        self._row[order] = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(order)))
        models = order[firsts]

        counts = np.where(fixed[models] == _UNSET, len(range(0, DAY, clock.DEPARTURE_STEP)), 1)
        row, quarter = spread(np.zeros_like(counts), counts)
        of = models[row]
        free = fixed[of] == _UNSET
        departs = np.where(free, quarter * clock.DEPARTURE_STEP, fixed[of])
        arrives = (early - midnight + 1)[of] + departs
        allowed = departs >= soonest[of]
        odd = np.flatnonzero(~steady[of])
        whose = of[odd]
        wall = midnight[whose] + departs[odd]
        utc = zones.to_utc(here[whose], wall)
        arrives[odd] = zones.to_wall(there[whose], utc + minutes[whose]) - midnight[whose]
        allowed[odd] &= ~free[odd] | (zones.to_wall(here[whose], utc) == wall)
        arrives = np.where(lands[of] == _UNSET, arrives, lands[of])
        for window in windows:
            allowed &= _within(window, self._part[of], departs, arrives) | stock.begun[offer[of]]

        penalty = _steps(score.DEPARTING, departs) + _steps(score.ARRIVING, arrives)
        value = (departs == kept[of]) * stock.per_kept - penalty * stock.scale.per_point
        columns = (row, departs, departs - lead[of], arrives + trail[of], value)
        self.times = Times(*(column[allowed] for column in columns))
        self._row_part = self._part[models]
        self._row_starts = self.times.row.searchsorted(np.arange(len(models) + 1))

    def _list_hops(self) -> list[Hops]:
        times, stock = self.times, self._stock
        part = self._row_part[times.row]
        before = np.where(part == OUT, 0, _FIRST_ENDS.searchsorted(times.until, "right"))
        missed = np.where(part == HOME, 0, _LAST_STARTS.searchsorted(times.since))
        time = undominated(times.row, before, missed, times.value, times.departs)
        # A short hop can leave time for one sitting in both cities. It goes to one or the other.
        contested = ((before == missed + 1) & (part == BETWEEN))[time]
        which, copy = spread(np.zeros_like(time), 1 + contested)
        time, contested = time[which], contested[which]
        before = before[time] - (contested & (copy == 0))
        missed = missed[time] + copy
        starts = times.row[time].searchsorted(np.arange(len(self._row_part) + 1))

        def hops(services: Ints) -> Hops:
            rows = self._row[services]
            owner, at = spread(starts[rows], np.diff(starts)[rows])
            key, day, count = self._key[services], self._day[services], len(stock.dates)
            source = key // (self.places * count)
            target = source // self.places * self.places + key % self.places
            plane = count * self.nodes
            return Hops(
                key=key[owner],
                offer=self._offer[services][owner],
                day=day[owner],
                target=target[owner],
                time=time[at],
                before=before[at],
                missed=missed[at],
                value=times.value[time][at],
                leaving=(before * plane)[at] + (day * self.nodes + source)[owner],
                reaching=(missed * plane)[at] + (day * self.nodes + target)[owner],
            )

        return [hops(np.flatnonzero(self._part == part)) for part in (OUT, BETWEEN, HOME)]


def undominated(row: Ints, before: Ints, missed: Ints, value: Ints, departs: Ints) -> Ints:
    """The departures worth keeping, from rows in order of time.

    Of neighbours that allow the same visits, the best stands for all, at the most humane hour.
    It goes too if the next such group on either side allows as much and is worth as much.
    """
    starts = run_starts(row, before, missed)
    if not len(starts):
        return starts
    sizes = np.diff(starts, append=len(row))
    is_best = value == np.repeat(np.maximum.reduceat(value, starts), sizes)
    awkward = np.where(is_best, np.abs(departs - _NICEST), 2 * DAY)
    chosen: Ints = np.minimum.reduceat(awkward * len(row) + np.arange(len(row)), starts) % len(row)
    row, before, missed, value = row[chosen], before[chosen], missed[chosen], value[chosen]
    same = row[1:] == row[:-1]
    more, fewer, gain = np.diff(before), -np.diff(missed), np.diff(value)
    beaten = np.zeros(len(chosen), dtype=bool)
    beaten[:-1] = same & (more >= 0) & (fewer >= 0) & (gain >= 0)
    beaten[1:] |= same & (more <= 0) & (fewer <= 0) & (gain <= 0)
    return chosen[~beaten]


def _steps(steps: Sequence[tuple[int, int]], minutes: Ints) -> Ints:
    starts, penalties = zip(*steps, strict=True)
    return ints((0, *penalties))[ints(starts).searchsorted(minutes, "right")]


def _within(window: Window, part: Ints, departs: Ints, arrives: Ints) -> Flags:
    minute = departs if window.event == "departs" else arrives
    inside = np.ones(len(minute), dtype=bool)
    if window.earliest is not None:
        inside &= minute >= window.earliest.hour * 60 + window.earliest.minute
    if window.latest is not None:
        inside &= minute <= window.latest.hour * 60 + window.latest.minute
    if window.legs != "every":
        inside |= part != (OUT if window.legs == "outbound" else HOME)
    return inside
