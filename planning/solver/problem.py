"""Wishes, encoded for the search. Each kind but `Filter` and `Counted` has its case here."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from wayhold.planning.solver.arrays import Flags, Ints, ints
from wayhold.planning.solver.footing import AllIn
from wayhold.planning.solver.lodging import Stays
from wayhold.planning.solver.outings import Venues
from wayhold.planning.solver.pins import Claim
from wayhold.planning.solver.scale import SLOTS
from wayhold.planning.solver.stock import Stock
from wayhold.planning.solver.tours import Tours
from wayhold.planning.solver.transport import Transport
from wayhold.trips.offers import Kind
from wayhold.trips.places import fold
from wayhold.trips.request import Window
from wayhold.trips.rules import wishes
from wayhold.trips.rules.rule import Counted, Filter, Wish


class Row(NamedTuple):
    """Over every leg, night and visit of a trip, `uses` adds up to at most `limit`."""

    uses: Ints
    limit: int
    money: bool = False
    priced: bool = True
    """False where a multiplier could not tighten any bound."""


class Towards(NamedTuple):
    """So many visits between some counted wishes, of which none need be met."""

    wishes: Sequence[Counted]
    times: int


class Problem:
    """The trips over a stock that meet some wishes, all of them hard."""

    def __init__(self, stock: Stock, demands: Sequence[Wish | Towards]) -> None:
        self.stock = stock
        self.floor = stock.scale.floor
        self.full_days = False
        self.rows: list[Row] = []
        self.nights = np.ones((stock.longest + 1, stock.nights + 1, len(stock.names)), dtype=bool)
        """By number of nights, first day and city, whether there may be such a stop."""
        self.nights[0] = self.nights[..., stock.home] = False
        self.required: list[frozenset[int]] = []
        """The route visits a city from each of these."""
        self._orders: list[list[int]] = []
        self._windows: list[Window] = []
        self._insisted: dict[int, Flags] = {}
        self._admitted = stock.days != 0
        for wish in demands:
            if isinstance(wish, Filter):
                self._admitted &= stock.remember(wish, partial(self._admits, wish))
        for wish in demands:
            self._encode(wish)
        self._fix()
        self.uses = np.array([row.uses for row in self.rows], dtype=np.int64).reshape(
            len(self.rows), len(stock.offers)
        )
        self.limits = ints([row.limit for row in self.rows])
        self._gather()
        if self.full_days:
            self._span_no_gap()

    def _admits(self, wish: Filter) -> Flags:
        admitted: Flags = np.array(list(map(wish.admits, self.stock.offers)), dtype=bool)
        return admitted | self.stock.begun

    def _encode(self, wish: Wish | Towards) -> None:
        stock = self.stock
        match wish:
            case Filter():
                pass
            case wishes.Budget(limit=limit):
                self._afford(limit.minor, all_in=isinstance(wish, AllIn))
            case wishes.Cap(kind=kind, limit=limit):
                self.rows.append(Row(stock.cost_of(kind), limit.minor, money=True))
            case Counted() if wish.times > 1 and wish.times > stock.most_visits(wish):
                self.required.append(frozenset())
            case Counted():
                self._at_least(wish.times, stock.counted(wish))
            case Towards(wishes=counted, times=times):
                self._at_least(times, np.sum(list(map(stock.counted, counted)), 0))
            case wishes.Include(place=place):
                self._include(place)
            case wishes.CityOrder(cities=names):
                order = [self._require(name) for name in names]
                if len(set(order)) < len(order):
                    self.required.append(frozenset())
                self._orders.append(order)
            case wishes.CityNights(city=name, nights=nights):
                self.nights[np.arange(stock.longest + 1) != nights, :, self._require(name)] = False
            case wishes.TravelWindow(window=window):
                self._windows.append(window)
            case wishes.FullDays():
                self.full_days = True
            case _:
                raise TypeError(f"the solver has no encoding for the wish {wish.name!r}")

    def _afford(self, limit: int, all_in: bool) -> None:
        stock, scale = self.stock, self.stock.scale
        uses, limit = (stock.outlay, limit - stock.sunk) if all_in else (stock.cost, limit)
        cheapest = stock.value_is_cost and (all_in or not stock.sunk)
        self.rows.append(Row(uses, limit, money=True, priced=not cheapest))
        if cheapest:
            self.floor = max(self.floor, scale.certain - limit * scale.step + scale.tie_floor - 1)

    def _fix(self) -> None:
        """The stock has cleared the dates of fixed legs and stays, and every night needs a bed."""
        stock = self.stock
        nights, first, city = np.indices(self.nights.shape, sparse=True)
        visits = np.zeros(len(stock.offers), dtype=bool)
        for offer, (item, claim, _) in stock.pins.items():
            if claim is not Claim.FIXED:
                continue
            day = stock.day_of(item.date)
            spans = (first < day) & (day < first + nights)
            if item.offer.kind is Kind.TRANSPORT:
                self.nights &= ~spans
            elif item.offer.kind in SLOTS:
                touches = (first <= day) & (day <= first + nights)
                self.nights &= np.where(city == self._require(item.offer.city), touches, ~spans)
                visits[offer] = True
        if stock.standing.misfits:
            self.required.append(frozenset())
        if visits.any():
            self._at_least(int(visits.sum()), visits)

    def _at_least(self, times: int, counts: Flags | Ints) -> None:
        uses = -counts.astype(np.int64) * self._admitted
        self.rows.append(Row(uses, -times))
        self.required.append(frozenset(self.stock.city[uses < 0].tolist()) - {self.stock.home})

    def _include(self, place: str) -> None:
        stock, legs = self.stock, self.stock.span[Kind.TRANSPORT]
        if fold(place) == fold(stock.names[stock.home]):
            return
        offers = self._admitted & stock.remember(
            ("place", place),
            lambda: np.array([wishes.is_place(each, place) for each in stock.offers], dtype=bool),
        )
        local = frozenset(stock.city[legs.stop :][offers[legs.stop :]].tolist())
        self.required.append(local | frozenset(stock.to[offers[legs]].tolist()))
        if local:
            self.rows.append(Row(-offers.astype(np.int64), -1))
        # A multiplier would pay for every night there, so the lodging tables insist on one run.
        if len(local) == 1 and offers.sum() == offers[stock.span[Kind.STAY]].sum():
            self._insisted.setdefault(min(local), offers)

    def _require(self, name: str) -> int:
        city = self.stock.index.get(name, self.stock.home)
        self.required.append(frozenset({city}) - {self.stock.home})
        return city

    def _gather(self) -> None:
        stock, admitted, windows = self.stock, self._admitted, tuple(self._windows)
        legs = admitted[stock.span[Kind.TRANSPORT]].copy()
        for order in self._orders:
            place = np.full(len(stock.names), -1)
            place[order] = np.arange(1, len(order) + 1)
            place[stock.home] = 0
            source, to = place[stock.city[: len(legs)]], place[stock.to]
            legs &= (source < 0) | (to < 0) | (to == (source + 1) % (len(order) + 1))
        self.transport = stock.remember(
            (Kind.TRANSPORT, legs.tobytes(), windows), partial(Transport, stock, legs, windows)
        )
        self.stays = Stays(stock, admitted, self._insisted)
        self.venues = [
            stock.remember(
                (kind, admitted[stock.span[kind]].tobytes()), partial(Venues, stock, kind, admitted)
            )
            for kind in SLOTS
        ]
        self.tours = Tours(stock, self.transport, self.required, self._orders)

    def _span_no_gap(self) -> None:
        """The bounds don't know on which days venues open, and would lead to many such stops."""
        gaps = ~np.logical_and(*(kind.fills for kind in self.venues))
        if gaps[:, : self.stock.home].any():
            so_far = gaps.cumsum(0)
            nights, first = np.indices(self.nights.shape[:2])
            self.nights &= (
                so_far[np.clip(first + nights - 1, 0, self.stock.nights)] <= so_far[first]
            )

    def within_limits(self, offers: Sequence[int]) -> bool:
        return bool((self.uses[:, offers].sum(1) <= self.limits).all())
