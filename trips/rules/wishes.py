"""Rules that a request can set."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from wayhold.trips import clock
from wayhold.trips.itinerary import Itinerary
from wayhold.trips.money import Money
from wayhold.trips.offers import (
    ROAD_MODES,
    HouseRule,
    Kind,
    Leg,
    Mode,
    Offer,
    Restaurant,
    Room,
    Stay,
)
from wayhold.trips.places import fold
from wayhold.trips.present import Present
from wayhold.trips.request import RoomWish, Window
from wayhold.trips.rules.rule import Counted, Fault, Filter, Wish, share

KINDS = {
    Kind.TRANSPORT: "transport",
    Kind.STAY: "stays",
    Kind.MEAL: "meals",
    Kind.ATTRACTION: "attractions",
}
MODES = {
    Mode.FLIGHT: "flights",
    Mode.TRAIN: "trains",
    Mode.BUS: "buses",
    Mode.CAR: "self-driving",
    Mode.TAXI: "taxis",
}


def serves(offer: Offer, cuisine: str) -> bool:
    return isinstance(offer, Restaurant) and fold(cuisine) in map(fold, offer.cuisines)


def is_place(offer: Offer, place: str) -> bool:
    """A leg stands for the city that it reaches, and any other offer for itself."""
    return fold(place) == fold(offer.to if isinstance(offer, Leg) else offer.name)


@dataclass(frozen=True)
class Budget(Wish):
    name = "budget"
    limit: Money

    def describe(self) -> str:
        return f"a budget of {self.limit}"

    def waiver(self) -> str:
        return "raise the budget"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if trip.cost() > self.limit:
            yield Fault(None, f"the trip costs {trip.cost()}, over {self.describe()}")

    def extent(self, trip: Itinerary) -> str | None:
        return _excess(trip.cost(), self.limit)

    def implies(self, other: Wish) -> bool:
        return isinstance(other, Budget) and self.limit <= other.limit


def _excess(cost: Money, limit: Money) -> str | None:
    return f"{cost - limit} over" if cost > limit else None


@dataclass(frozen=True)
class Cap(Wish):
    name = "cap"
    kind: Kind
    limit: Money

    def describe(self) -> str:
        return f"at most {self.limit} on {KINDS[self.kind]}"

    def waiver(self) -> str:
        return f"raise the cap on {KINDS[self.kind]}"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if trip.cost(self.kind) > self.limit:
            yield Fault(None, f"{trip.cost(self.kind)} goes against: {self.describe()}")

    def extent(self, trip: Itinerary) -> str | None:
        return _excess(trip.cost(self.kind), self.limit)

    def implies(self, other: Wish) -> bool:
        return isinstance(other, Cap) and self.kind == other.kind and self.limit <= other.limit


@dataclass(frozen=True)
class NightlyCap(Filter):
    name = "nightly_cap"
    limit: Money

    def describe(self) -> str:
        return f"at most {self.limit} a night for a room"

    def waiver(self) -> str:
        return f"allow rooms above {self.limit} a night"

    def admits(self, offer: Offer) -> bool:
        return not isinstance(offer, Stay) or offer.price <= self.limit

    def implies(self, other: Wish) -> bool:
        return isinstance(other, NightlyCap) and self.limit <= other.limit


@dataclass(frozen=True)
class StaysAllow(Filter):
    name = "house_rule"
    what: HouseRule

    def describe(self) -> str:
        return f"stays that allow {self.what}"

    def waiver(self) -> str:
        return f"accept stays that forbid {self.what}"

    def admits(self, offer: Offer) -> bool:
        return not isinstance(offer, Stay) or self.what not in offer.forbids


@dataclass(frozen=True)
class RoomType(Filter):
    name = "room_type"
    wanted: RoomWish

    def describe(self) -> str:
        return "no shared rooms" if self.wanted == RoomWish.NOT_SHARED else f"{self.wanted} rooms"

    def waiver(self) -> str:
        if self.wanted == RoomWish.NOT_SHARED:
            return "allow shared rooms"
        return f"allow other than {self.wanted} rooms"

    def admits(self, offer: Offer) -> bool:
        if not isinstance(offer, Stay):
            return True
        if self.wanted == RoomWish.NOT_SHARED:
            return offer.room != Room.SHARED
        return offer.room.value == self.wanted.value

    def implies(self, other: Wish) -> bool:
        unshared = self.wanted != RoomWish.SHARED
        return other == self or (unshared and other == RoomType(RoomWish.NOT_SHARED))


@dataclass(frozen=True)
class MinRating(Filter):
    """An unrated offer fails it."""

    name = "min_rating"
    kind: Kind
    rating: Decimal

    def describe(self) -> str:
        return f"{KINDS[self.kind]} rated {self.rating} or more"

    def waiver(self) -> str:
        return f"allow {KINDS[self.kind]} rated below {self.rating}"

    def admits(self, offer: Offer) -> bool:
        return offer.kind != self.kind or offer.rating >= self.rating

    def implies(self, other: Wish) -> bool:
        if not isinstance(other, MinRating):
            return False
        return self.kind == other.kind and self.rating >= other.rating


@dataclass(frozen=True)
class ServesCuisine(Counted):
    name = "cuisine"
    cuisine: str
    times: int = 1

    def describe(self) -> str:
        food = self.cuisine if self.cuisine.lower().endswith("food") else f"{self.cuisine} food"
        return food + (f" at least {self.times} times" if self.times > 1 else "")

    def waiver(self) -> str:
        return f"do without {self.describe()}"

    def counts(self, offer: Offer) -> bool:
        return serves(offer, self.cuisine)

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if (served := self.count(trip)) < self.times:
            yield Fault(None, f"{self.cuisine} food is served {served} of {self.times} times")

    def implies(self, other: Wish) -> bool:
        if not isinstance(other, ServesCuisine):
            return False
        return fold(self.cuisine) == fold(other.cuisine) and self.times >= other.times


@dataclass(frozen=True)
class WellRated(Counted):
    name = "rated"
    kind: Kind
    rating: Decimal
    times: int

    def describe(self) -> str:
        visits = f"at least {self.times} {KINDS[self.kind]}"
        return f"{visits if self.times > 1 else f'one {self.kind}'} rated {self.rating} or more"

    def waiver(self) -> str:
        return f"do without {self.describe()}"

    def counts(self, offer: Offer) -> bool:
        return offer.kind == self.kind and offer.rating >= self.rating

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if (count := self.count(trip)) < self.times:
            yield Fault(None, f"the trip has {count}, and needs {self.describe()}")

    def implies(self, other: Wish) -> bool:
        if not isinstance(other, WellRated):
            return False
        return self.kind == other.kind and self.rating >= other.rating and self.times >= other.times


@dataclass(frozen=True)
class AvoidCuisine(Filter):
    name = "avoid_cuisine"
    cuisine: str

    def describe(self) -> str:
        return f"no {self.cuisine} restaurants"

    def waiver(self) -> str:
        return f"allow {self.cuisine} restaurants"

    def admits(self, offer: Offer) -> bool:
        return not serves(offer, self.cuisine)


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
class Include(Wish):
    name = "include"
    place: str

    def describe(self) -> str:
        return f"including {self.place}"

    def waiver(self) -> str:
        return f"leave out {self.place}"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if not any(is_place(item.offer, self.place) for item in trip.items):
            yield Fault(None, f"{self.place} is not on the trip")


@dataclass(frozen=True)
class Avoid(Filter):
    name = "avoid"
    place: str

    def describe(self) -> str:
        return f"avoiding {self.place}"

    def waiver(self) -> str:
        return f"allow {self.place}"

    def admits(self, offer: Offer) -> bool:
        return not is_place(offer, self.place)

    def extent(self, trip: Itinerary) -> None:
        return None


@dataclass(frozen=True)
class CityOrder(Wish):
    """These cities are all visited, in this order, with or without others between."""

    name = "city_order"
    cities: tuple[str, ...]

    def describe(self) -> str:
        return ", then ".join(self.cities)

    def waiver(self) -> str:
        return "visit the cities in another order"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if tuple(stop.city for stop in trip.stops if stop.city in self.cities) != self.cities:
            yield Fault(None, f"the route is not {self.describe()}")

    def implies(self, other: Wish) -> bool:
        if not isinstance(other, CityOrder):
            return False
        return tuple(city for city in self.cities if city in other.cities) == other.cities


@dataclass(frozen=True)
class CityNights(Wish):
    name = "city_nights"
    city: str
    nights: int

    def describe(self) -> str:
        return f"{self.nights} night{'s' * (self.nights > 1)} in {self.city}"

    def waiver(self) -> str:
        return f"allow another number of nights in {self.city}"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        if not any((stop.city, stop.nights) == (self.city, self.nights) for stop in trip.stops):
            yield Fault(None, f"the trip does not have {self.describe()}")

    def extent(self, trip: Itinerary) -> str | None:
        nights = sum(stop.nights for stop in trip.stops if stop.city == self.city)
        if nights > self.nights:
            return f"{nights} nights, not {self.nights}"
        return share(nights, self.nights, "nights")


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


@dataclass(frozen=True)
class FullDays(Wish):
    name = "full_days"

    def describe(self) -> str:
        return "three meals and a sight on each day without travel"

    def waiver(self) -> str:
        return "allow days without three meals and a sight"

    def faults(self, trip: Itinerary) -> Iterator[Fault]:
        for date in trip.request.dates:
            filled = {item.slot for item in trip.on(date)}
            for stop in trip.stops:
                if stop.first < date < stop.last:
                    filled |= self.excused(trip.present, stop.city, date)
            if missing := self.gaps(filled):
                yield Fault(date, f"the day has no {' or '.join(missing)}")

    def extent(self, trip: Itinerary) -> str | None:
        days = len(set(trip.request.dates) - {item.date for item, _ in trip.legs})
        return share(days - len(list(self.faults(trip))), days, "days")

    @staticmethod
    def excused(present: Present, city: str, date: dt.date) -> set[clock.Slot]:
        """The slots that count as filled because they are over. A sight is owed until the last."""
        slots = (*clock.MEALS, clock.SIGHTS[-1])
        return {slot for slot in slots if present.is_over(city, date, slot)}

    @staticmethod
    def gaps(filled: set[clock.Slot]) -> list[str]:
        """What a day with these slots filled lacks. A travel day lacks nothing."""
        if clock.Slot.TRANSPORT in filled:
            return []
        meals = [str(meal) for meal in clock.MEALS if meal not in filled]
        return meals + ["sight"] * filled.isdisjoint(clock.SIGHTS)
