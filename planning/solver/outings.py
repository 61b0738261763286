"""The best meals, or the best sights, for any stop in any city, at given prices.

A venue is worth the same in every slot, so the sets that can be seated form a transversal matroid
and taking the best first is optimal. The bound knows which sittings a venue ever serves, and
leaves its exact days and hours to the leaves.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from wayhold.planning.solver.arrays import NEVER, Flags, Floats, Ints, ints, run_starts
from wayhold.planning.solver.scale import SLOTS
from wayhold.planning.solver.stock import Stock
from wayhold.planning.solver.transport import BEFORE, MISSED, SITTINGS
from wayhold.trips import clock
from wayhold.trips.clock import DAY, Slot
from wayhold.trips.offers import Kind

PER_FULL_DAY = {Kind.MEAL: len(clock.MEALS), Kind.ATTRACTION: 1}


class Calendar(NamedTuple):
    """When visits can start, in minutes from the trip's first midnight."""

    stretches: dict[tuple[int, Slot], Sequence[tuple[int, int]]]
    """By day and slot."""
    minutes: int
    """A bit for each."""
    sittings: int
    """A bit for each slot of the kind that is ever served."""
    takes: int
    """The minutes of a visit."""


class Room(NamedTuple):
    """How many visits stops have room for."""

    seats: Ints
    """The distinct counts of each slot."""
    of_stop: Ints
    """Which of them, by nights, `before` and `missed`."""


@lru_cache(maxsize=64)
def room(kind: Kind, longest: int) -> Room:
    nights, before, missed = np.indices((longest + 1, BEFORE, MISSED))
    counts = []
    for slot in SLOTS[kind]:
        shift = SITTINGS - 1 - list(clock.SITTINGS).index(slot)
        ahead = (nights * SITTINGS + before + shift) // SITTINGS - (missed + shift) // SITTINGS
        counts.append(np.maximum(ahead, 0).ravel())
    seats, of_stop = np.unique(np.stack(counts, 1), axis=0, return_inverse=True)
    return Room(seats, of_stop.reshape(nights.shape))


class Venues:
    """The admitted venues of one kind. Offers at the same venue in a city form one group."""

    def __init__(self, stock: Stock, kind: Kind, admitted: Flags) -> None:
        self.stock, self.kind = stock, kind
        self.calendar: dict[int, Calendar] = {}
        self.identity: dict[int, str] = {}
        groups: dict[tuple[int, str], list[int]] = {}
        calendars: dict[object, Calendar] = {}
        self.in_city: list[list[int]] = [[] for _ in stock.names]
        found = stock.of_kind(kind, admitted)
        columns = (found, stock.city[found], stock.days[found], stock.soonest[found])
        for offer, city, days, soonest in zip(*(each.tolist() for each in columns), strict=True):
            venue = stock.venue(offer)
            alike = offer if offer in stock.pins else (venue.hours, venue.minutes, days, soonest)
            calendar = calendars.get(alike)
            if calendar is None:
                calendar = calendars[alike] = self._calendar(offer, days, soonest)
            if calendar.sittings:
                self.calendar[offer], self.identity[offer] = calendar, venue.venue
                self.in_city[city].append(offer)
                groups.setdefault((city, venue.venue), []).append(offer)
        offers_at = Counter(self.identity.values())
        self.alone = {offer for offer, name in self.identity.items() if offers_at[name] == 1}
        """Offers that share their venue with no other."""
        self.members = list(groups.values())
        members = [offer for group in self.members for offer in group]
        self.offer = ints(members)
        sizes = ints([len(group) for group in self.members])
        self.starts = np.cumsum(sizes) - sizes
        self.bonus = np.isin(self.offer, list(stock.kept_venues)) * float(stock.per_kept)
        self._lay_out(ints([self.calendar[offer].sittings for offer in members]))

    def _calendar(self, offer: int, days: int, soonest: int) -> Calendar:
        stretches: dict[tuple[int, Slot], Sequence[tuple[int, int]]] = {}
        minutes = sittings = 0
        stock = self.stock
        venue, pin = stock.venue(offer), stock.pins.get(offer)
        window = pin.window if pin else (0, DAY)
        dates = [(day, date) for day, date in enumerate(stock.dates) if days >> day & 1]
        weekdays = {day % 7: date for day, date in dates}
        for bit, slot in enumerate(SLOTS[self.kind]):
            weekly = {
                day: clock.visit_starts(venue, slot, date, *window)
                for day, date in weekdays.items()
            }
            for day, date in dates:
                free = slot == pin.item.slot if pin else (date, slot) not in stock.standing.closed
                starts = [
                    (max(day * DAY + low, soonest), day * DAY + high)
                    for low, high in weekly[day % 7]
                    if day * DAY + high >= soonest
                ]
                if free and starts:
                    stretches[day, slot] = starts
                    sittings |= 1 << bit
                    for early, late in starts:
                        minutes |= (2 << late) - (1 << early)
        return Calendar(stretches, minutes, sittings, venue.minutes)

    @cached_property
    def stand_ins(self) -> list[list[int]]:
        """By city, the offers that are not pins, best first."""
        stock = self.stock
        return [
            sorted(
                (each for each in offers if each not in stock.pins),
                key=lambda each: -stock.value[each],
            )
            for offers in self.in_city
        ]

    @cached_property
    def fills(self) -> Flags:
        """By day and city, whether each slot that a full day needs has some venue open."""
        stock, slots = self.stock, SLOTS[self.kind]
        served = np.zeros((len(slots), len(stock.dates), len(stock.names)), dtype=bool)
        for city, offers in enumerate(self.in_city):
            cells: set[tuple[int, Slot]] = set()
            for offer in offers:
                cells.update(self.calendar[offer].stretches)
                if len(cells) == len(slots) * len(stock.dates):
                    break
            for day, slot in cells:
                served[slots.index(slot), day, city] = True
        for city, day, slot in stock.past.excused:
            if slot in slots:
                served[slots.index(slot), day, city] = True
        fills: Flags = served.sum(0) >= PER_FULL_DAY[self.kind]
        return fills

    def _lay_out(self, sittings: Ints) -> None:
        city = self.stock.city[self.offer[self.starts]]
        served = np.bitwise_or.reduceat(sittings, self.starts)
        firsts = run_starts(city)
        column = np.arange(len(city)) - np.repeat(firsts, np.diff(firsts, append=len(city)))
        self.grid = np.full((len(self.stock.names), column.max(initial=0) + 1), len(city))
        """Groups by city, padded with one that serves nothing."""
        self.grid[city, column] = np.arange(len(city))
        # Hall's condition need only be tested on unions of what venues serve.
        unions = {0}
        for each in set(served.tolist()):
            unions |= {union | each for union in unions}
        subsets = ints(sorted(unions))
        self.beyond = (np.append(served, 0) & ~subsets[:, None]) != 0
        """By subset of slots and group, whether it serves some other slot."""
        self.inside = subsets[:, None] >> np.arange(len(SLOTS[self.kind])) & 1


class Outings:
    """`best` is by nights, `before`, `missed` and city."""

    def __init__(self, venues: Venues, priced: Floats, weight: float, full_days: bool) -> None:
        self._venues, self._room = venues, room(venues.kind, venues.stock.longest)
        self._offers = priced[venues.offer] + weight * venues.bonus
        groups = np.maximum.reduceat(self._offers, venues.starts)
        values = np.append(groups, NEVER)
        order = np.take_along_axis(venues.grid, np.argsort(-values[venues.grid], 1, "stable"), 1)
        # What the longest stop has no seat for, no other stop has.
        seated = self._taken(order, self._room.seats.max(0, keepdims=True))[0]
        front = np.argsort(~seated, 1, "stable")[:, : max(1, seated.sum(1).max())]
        self._order = np.take_along_axis(np.where(seated, order, len(values) - 1), front, 1)
        ranked = np.append(groups, 0.0)[self._order]

        self._welcome = self._taken(self._order, self._room.seats) & (ranked > 0)
        inner = np.arange(venues.stock.longest + 1) - 1
        full = np.maximum(inner - venues.stock.past.short_days, 0) * full_days
        need = full * PER_FULL_DAY[venues.kind]
        seats = np.repeat(full[:, None], len(SLOTS[venues.kind]), 1)
        self._needed = self._taken(self._order, seats)
        self._needed &= self._needed.cumsum(2) <= need[:, None, None]
        burden = np.einsum("ncj,cj->nc", self._needed, np.minimum(ranked, 0))
        burden[self._needed.sum(2) < need[:, None]] = NEVER
        gain = np.einsum("qcj,cj->qc", self._welcome, ranked)
        self.best: Floats = gain[self._room.of_stop] + burden[:, None, None]

    def _taken(self, order: Ints, seats: Ints) -> Flags:
        """By count of seats, city and place in the order: whether the venue gets a seat."""
        venues = self._venues
        beyond = venues.beyond[:, order].cumsum(2, dtype=np.int32)
        inside = (venues.inside @ seats.T).astype(np.int32)
        rank = (inside[:, :, None, None] + beyond[:, None]).min(0)
        taken: Flags = rank > 0
        taken[..., 1:] = rank[..., 1:] > rank[..., :-1]
        return taken

    def choose(self, city: int, nights: int, before: int, missed: int) -> list[int]:
        venues = self._venues
        taken = self._welcome[self._room.of_stop[nights, before, missed], city]
        chosen = []
        for group in self._order[city, taken | self._needed[nights, city]].tolist():
            members, start = venues.members[group], venues.starts[group]
            best = self._offers[start : start + len(members)].argmax() if members[1:] else 0
            chosen.append(members[best])
        return chosen
