"""Makes the sample's offers, the same on every machine."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import permutations, product
from typing import Any, TypeVar

from wayhold.inventory.rows import AnyOffer, digest, to_line, venue_of
from wayhold.inventory.sample import world
from wayhold.inventory.sample.world import Place
from wayhold.inventory.stock import SAMPLE, Stock
from wayhold.trips.money import Money
from wayhold.trips.offers import (
    Attraction,
    Cancellation,
    HouseRule,
    Leg,
    Mode,
    Opening,
    Restaurant,
    Room,
    Stay,
)
from wayhold.trips.places import City

T = TypeVar("T")

# The longest trip has 31 days, and eats three times and sees up to two sights on each.
CAFES, RESTAURANTS, SIGHTS = 36, 72, 64
LONGEST_DRIVE_KM, LONGEST_TAXI_KM, SHORTEST_FLIGHT_KM = 1900, 350, 200

_FREE_UNTIL_A_DAY_BEFORE = Cancellation(free_hours=24)
_FREE = Cancellation(free_hours=0, fee_percent=0)
_NO_REFUND = Cancellation()


class _Dice:
    """Seeded by a name, so that one offer's figures don't hang on the others or on Python."""

    def __init__(self, *name: object) -> None:
        self._left = int.from_bytes(hashlib.sha512(repr(name).encode()).digest())

    def between(self, least: int, most: int) -> int:
        self._left, roll = divmod(self._left, most - least + 1)
        return least + roll

    def pick(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def about(self, dollars: float, percent: int = 15) -> Money:
        return _usd(dollars * self.between(100 - percent, 100 + percent) / 100)

    def rating(self, least: int, most: int) -> Decimal:
        return Decimal(min(self.between(least, most), 49)).scaleb(-1)


def _usd(dollars: float) -> Money:
    return Money(minor=100 * round(dollars), currency="USD")


def invent() -> Stock:
    cities = [
        City(name=place.name, region=place.state, timezone=place.timezone, full_days=True)
        for place in world.PLACES
    ]
    return Stock(SAMPLE, cities, [to_line(offer) for offer in offers()])


def offers() -> Iterator[AnyOffer]:
    for place in world.PLACES:
        names = _names(place)
        yield from _stays(place, names)
        yield from _cafes(place, names)
        yield from _restaurants(place, names)
        yield from _sights(place, names)
    for here, there in permutations(world.PLACES, 2):
        km = _km(here, there)
        yield from _flights(here, there, km)
        yield from _roads(here, there, round(km * 1.2))
        yield from _trains(here, there, round(km * 1.15))


def _names(place: Place) -> Iterator[str]:
    names = map(" ".join, product(world.FIRST_WORDS, world.SECOND_WORDS))
    return iter(sorted(names, key=lambda name: digest(place.name, name)))


def _terms(place: Place, name: str, *identity: object) -> dict[str, Any]:
    id = digest(SAMPLE, place.name, name, *identity)
    return {"id": id, "source": SAMPLE, "name": name, "city": place.name}


def _venue(place: Place, name: str) -> dict[str, Any]:
    return _terms(place, name) | {"venue": venue_of(name, place.name)}


def _week(opens: float, closes: float, shut: int | None = None) -> tuple[Opening, ...]:
    stretch = round(opens * 60), round(closes * 60)
    return tuple(Opening(day, *stretch) for day in range(7) if day != shut)


def _stays(place: Place, names: Iterator[str]) -> Iterator[Stay]:
    for what, room, sleeps, dollars, nights in world.LODGINGS:
        name = f"{next(names)} {what}"
        dice = _Dice(place.name, name)
        odds = {HouseRule.SMOKING: 80, HouseRule.PARTIES: 65, HouseRule.PETS: 45}
        odds |= {HouseRule.VISITORS: 15, HouseRule.CHILDREN: 60 if room == Room.SHARED else 10}
        # One stay of each room type allows everything, so no house rule shuts out a city.
        easy_going = what in ("Bunkhouse", "Motor Lodge", "Cottage")
        forbids = [rule for rule in HouseRule if dice.between(1, 100) <= odds[rule]]
        stars = 35 + min(dollars // 30, 8)
        yield Stay(
            **_terms(place, name),
            price=dice.about(dollars * place.dearness / 100),
            room=Room(room),
            serves=sleeps,
            min_nights=nights,
            forbids=() if easy_going else tuple(forbids),
            rating=dice.rating(stars, stars + 7),
            cancellation=dice.pick(
                (
                    _FREE_UNTIL_A_DAY_BEFORE,
                    Cancellation(free_hours=48, fee_percent=50),
                    Cancellation(free_hours=120, fee_percent=50),
                    _NO_REFUND,
                )
            ),
        )


def _cafes(place: Place, names: Iterator[str]) -> Iterator[Restaurant]:
    for number in range(CAFES):
        what, cuisines = world.BREAKFASTS[number % len(world.BREAKFASTS)]
        name = f"{next(names)} {what}"
        dice = _Dice(place.name, name)
        yield Restaurant(
            **_venue(place, name),
            price=dice.about(13 * place.dearness / 100, 40),
            cuisines=cuisines,
            rating=dice.rating(36, 48),
            hours=_week(dice.pick((6, 6.5, 7, 7.5)), dice.pick((11, 11.5, 12, 14))),
            cancellation=_FREE,
        )


def _restaurants(place: Place, names: Iterator[str]) -> Iterator[Restaurant]:
    kitchens = list(world.KITCHENS.items())
    for number in range(RESTAURANTS):
        tier, kitchen = divmod(number, len(kitchens))
        cuisine, styles = kitchens[kitchen]
        name = f"{next(names)} {styles[tier % len(styles)]}"
        dice = _Dice(place.name, name)
        dollars = (14, 18, 23, 30, 42, 68)[tier]
        formal = dollars > 40
        if formal:
            hours = _week(17, 23, shut=dice.pick((0, 1, None)))
        elif tier == 3:
            hours = tuple(sorted(_week(11.5, 14.5) + _week(17.5, 22)))
        else:
            hours = _week(11, dice.pick((21, 22, 23)), shut=dice.pick((0, 6, *[None] * 6)))
        meatless = cuisine in ("Indian", "Mediterranean", "Thai") and tier % 2
        yield Restaurant(
            **_venue(place, name),
            price=dice.about(dollars * place.dearness / 100),
            cuisines=(cuisine, "Vegetarian") if meatless else (cuisine,),
            rating=dice.rating(35 + tier, 45 + tier),
            hours=hours,
            cancellation=Cancellation(free_hours=24, fee_percent=25) if formal else _FREE,
        )


def _sights(place: Place, names: Iterator[str]) -> Iterator[Attraction]:
    for number in range(SIGHTS):
        what, dollars, opens, closes = world.SIGHTS[number % len(world.SIGHTS)]
        name = f"{next(names)} {what}"
        dice = _Dice(place.name, name)
        yield Attraction(
            **_venue(place, name),
            price=dice.about(dollars * place.dearness / 100, 25),
            rating=dice.rating(39, 49) if dollars else dice.rating(36, 47),
            hours=_week(opens, closes, shut=dice.pick((0, 1, None, None)) if dollars else None),
            cancellation=_FREE_UNTIL_A_DAY_BEFORE if dollars else _FREE,
        )


def _km(here: Place, there: Place) -> int:
    north, other = math.radians(here.latitude), math.radians(there.latitude)
    apart = math.cos(math.radians(here.longitude - there.longitude))
    cosine = math.sin(north) * math.sin(other) + math.cos(north) * math.cos(other) * apart
    return round(6371 * math.acos(cosine))


def _flights(here: Place, there: Place, km: int) -> Iterator[Leg]:
    if km < SHORTEST_FLIGHT_KM:
        return
    hours = (6, 9, 13, 16, 19) if here.hub and there.hub else (7, 12, 17)
    route = world.PLACES.index(here) * len(world.PLACES) + world.PLACES.index(there)
    # The wind is from the west.
    speed = 840 if there.longitude > here.longitude else 770
    for number, hour in enumerate(hours):
        dice = _Dice(here.name, there.name, hour)
        fare = (62 + km * 0.062) * (1 if here.hub or there.hub else 1.2)
        saver = number in (0, 4)
        yield Leg(
            **_terms(here, f"{dice.pick(world.AIRLINES)} {100 + 5 * route + number}"),
            mode=Mode.FLIGHT,
            to=there.name,
            price=dice.about(fare * (0.85 if saver else 1.05)),
            departs=60 * hour + 5 * dice.between(0, 17),
            minutes=5 * round((38 + 60 * km / speed) / 5),
            km=km,
            cancellation=_NO_REFUND if saver else Cancellation(free_hours=72, fee_percent=50),
        )


def _roads(here: Place, there: Place, km: int) -> Iterator[Leg]:
    for mode, name, longest, serves, dollars in (
        (Mode.CAR, "Own car", LONGEST_DRIVE_KM, 5, 0.12 * km),
        (Mode.TAXI, "Taxi", LONGEST_TAXI_KM, 4, 15 + 1.3 * km),
    ):
        if km <= longest:
            yield Leg(
                **_terms(here, name, there.name),
                mode=mode,
                to=there.name,
                price=_usd(dollars),
                serves=serves,
                minutes=5 * round((10 + 60 * km / 103) / 5),
                km=km,
                cancellation=_FREE if mode is Mode.CAR else Cancellation(free_hours=2),
            )


def _trains(here: Place, there: Place, km: int) -> Iterator[Leg]:
    for (line, stops), hour in product(world.RAILWAYS.items(), (8, 12, 17)):
        if here.name in stops and there.name in stops:
            dice = _Dice(line, here.name, there.name, hour)
            yield Leg(
                **_terms(here, line, there.name, hour),
                mode=Mode.TRAIN,
                to=there.name,
                price=dice.about(12 + 0.15 * km),
                departs=60 * hour + 5 * dice.between(0, 11),
                minutes=5 * round((15 + 60 * km / 105) / 5),
                km=km,
                cancellation=Cancellation(free_hours=24, fee_percent=25),
            )
