"""The best way to spend any stretch of nights in any city, at given prices."""

from collections.abc import Mapping

import numpy as np

from wayhold.planning.solver.arrays import NEVER, Flags, Floats, Ints, ints, run_starts
from wayhold.planning.solver.plan import Run
from wayhold.planning.solver.stock import Stock
from wayhold.trips.offers import Kind


class Stays:
    """The admitted stays, city by city. `insisted` has, by city, offers of which one is a must."""

    def __init__(self, stock: Stock, admitted: Flags, insisted: Mapping[int, Flags]) -> None:
        self.stock = stock
        self.offer = offer = stock.of_kind(Kind.STAY, admitted)
        city = stock.city[offer]
        self.starts = run_starts(city)
        self.cities = city[self.starts]
        self._bounds = city.searchsorted(np.arange(len(stock.names) + 1)).tolist()
        least = ints([stock.stay(each).min_nights for each in offer.tolist()])
        self.shortest = np.maximum(least * ~stock.begun[offer], stock.covers[offer])
        self.streak = np.zeros((stock.nights + 1, len(offer)), dtype=np.int64)
        """By day and stay, how many nights in a row are free."""
        for day in reversed(range(stock.nights)):
            self.streak[day] = (self.streak[day + 1] + 1) * (stock.days[offer] >> day & 1)
        self.kept = np.zeros(self.streak.shape)
        """By day and stay, the value of the kept nights before it."""
        for number, day in stock.kept_nights:
            self.kept[day + 1 :, offer == number] += stock.per_kept
        self.insists = np.zeros(len(stock.names), dtype=bool)
        self.insisted = np.zeros(len(offer), dtype=bool)
        for place, offers in insisted.items():
            self.insists[place] = True
            self.insisted |= offers[offer]

    def of(self, city: int) -> slice:
        return slice(self._bounds[city], self._bounds[city + 1])

    def fit(self, which: slice, days: int | Ints, nights: int) -> Flags:
        return (self.streak[days, which] >= nights) & (self.shortest[which] <= nights)


class Lodging:
    """Tables are by nights, first day and city. Each run pays for one change of hotel."""

    def __init__(self, stays: Stays, priced: Floats, weight: float) -> None:
        self._stays, self._weight, stock = stays, weight, stays.stock
        self._nightly = priced[stays.offer] / stock.covers[stays.offer]
        shape = (stock.longest + 1, stock.nights + 1, len(stock.names))
        self._single, self._single_must = np.full(shape, NEVER), np.full(shape, NEVER)
        self.free = np.full(shape, NEVER)
        self.free[0] = 0
        self._must = np.full(shape, NEVER)
        insists = bool(stays.insists.any())
        for nights in range(1, stock.longest + 1 if len(stays.offer) else 0):
            count = stock.nights + 1 - nights
            runs = self._runs(slice(None), np.arange(count), nights)
            self._single[nights][:count, stays.cities] = np.maximum.reduceat(runs, stays.starts, 1)
            first = np.arange(1, nights + 1)[:, None]
            head, rest = (first, np.arange(count)), (nights - first, first + np.arange(count))
            self.free[nights, :count] = (self._single[head] + self.free[rest]).max(0)
            if insists:
                musts = np.maximum.reduceat(np.where(stays.insisted, runs, NEVER), stays.starts, 1)
                self._single_must[nights][:count, stays.cities] = musts
                self._must[nights, :count] = np.maximum(
                    self._single_must[head] + self.free[rest], self._single[head] + self._must[rest]
                ).max(0)
        self.best = np.where(stays.insists, self._must, self.free)

    def _runs(self, which: slice, days: int | Ints, nights: int) -> Floats:
        """What one run in each of these stays is worth."""
        stays = self._stays
        value = nights * self._nightly[which] - self._weight * stays.stock.hotel_change
        if stays.stock.kept_nights:
            kept = stays.kept[days + nights, which] - stays.kept[days, which]
            value = value + self._weight * kept
        return np.where(stays.fit(which, days, nights), value, NEVER)

    def choose(self, city: int, day: int, last: int) -> list[Run]:
        stays, chosen = self._stays, []
        which, owed = stays.of(city), bool(stays.insists[city])
        while day < last:
            # Longest first, so that a tie never splits a stay.
            first = np.arange(last - day, 0, -1)
            head, rest = (first, day, city), (last - day - first, day + first, city)
            ways = [self._single[head] + (self._must if owed else self.free)[rest]]
            if owed:
                ways.append(self._single_must[head] + self.free[rest])
            pays, at = divmod(int(np.argmax(ways)), len(first))
            nights = int(first[at])
            values = self._runs(which, day, nights)
            if pays:
                values, owed = np.where(stays.insisted[which], values, NEVER), False
            chosen.append(stays.stock.run(int(stays.offer[which][values.argmax()]), day, nights))
            day += nights
        return chosen
