"""Seeded inventories and requests, small enough to search exhaustively and full of corner cases."""

import datetime as dt
import random
from dataclasses import replace
from decimal import Decimal
from itertools import count, permutations
from zoneinfo import ZoneInfo

from wayhold.trips.clock import SITTINGS
from wayhold.trips.money import Money
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import (
    Attraction,
    HouseRule,
    Kind,
    Leg,
    Mode,
    Opening,
    Restaurant,
    Room,
    Stay,
)
from wayhold.trips.places import City
from wayhold.trips.request import Region, Request, RoomWish, Window

HOME = "Home"
CUISINES = ("Thai", "Mexican", "Greek")
ZONES = (
    ["America/Chicago"],
    ["America/Chicago", "America/New_York", "America/Phoenix", "America/Los_Angeles"],
    ["Pacific/Auckland", "Pacific/Honolulu", "Asia/Kolkata", "Europe/London", "America/Havana"],
)
# Clocks change in America within days of the first two, and in Europe of the third.
STARTS = (dt.date(2027, 3, 11), dt.date(2027, 11, 4), dt.date(2027, 3, 26), dt.date(2027, 6, 1))


def usd(dollars):
    return Money.of(dollars, "USD")


def world(seed, stops=(1, 1, 2, 2, 2, 3)):
    """A request and its notepad, for one of these numbers of cities."""
    return _World(seed, stops).make()


def more_wishes(seed, rng):
    """Some that suit the world of that seed."""
    made = _World(seed, (1, 1, 2, 2, 2, 3))
    made.make()
    made.rng = made.counting = rng
    return made.wishes(1)


def overtaken(request, notepad, rng):
    """The notepad after some disruptions, at a moment on the trip's first day or before it."""
    closed = {(offer.id, date) for offer in notepad.offers for date in request.dates}
    closed = frozenset(each for each in sorted(closed) if rng.random() < 0.1)
    return replace(notepad, closed=closed, now=moment(request, notepad, rng, -12, 14))


def moment(request, notepad, rng, first_hour, last_hour):
    zone = ZoneInfo(notepad.cities[HOME].timezone)
    seconds = rng.randint(first_hour * 60, last_hour * 60) * 60 + rng.choice((0, 0, 20))
    return dt.datetime.combine(request.start, dt.time(), zone) + dt.timedelta(seconds=seconds)


class _World:
    def __init__(self, seed, stops):
        self.rng = rng = random.Random(seed)
        self.ids, self.touring, self.has_tours = count(), random.Random(f"tours {seed}"), seed % 2
        self.counting = random.Random(f"rated {seed}")
        self.stops = rng.choice(stops)
        self.nights = self.stops + rng.choice((0, 1, 1, 2) if self.stops < 3 else (0, 1))
        if self.stops == 1 and self.chance(0.2):
            self.nights += 2
        self.start = rng.choice(STARTS) + dt.timedelta(rng.randrange(4))
        self.dates = [self.start + dt.timedelta(day) for day in range(-3, self.nights + 4)]
        self.party = rng.choice((1, 1, 2, 3, 5))
        self.region = self.chance(0.6)
        self.names = list("ABCDEF"[: self.stops + (self.region and self.chance(0.8))])
        self.awkward = rng.choice((0, 0.1, 0.3))
        self.ties = self.chance(0.25)

    def chance(self, share):
        return self.rng.random() < share

    def make(self):
        rng = self.rng
        zones, full_days = rng.choice(ZONES), self.chance(0.5)
        cities = {
            name: City(name=name, region="Land", timezone=rng.choice(zones), full_days=full_days)
            for name in (HOME, *self.names)
        }
        legs = [
            self.leg(here, there)
            for here, there in permutations(cities, 2)
            for _ in range(rng.choice((0, 1, 2, 2, 2, 3) if self.stops > 1 else (2, 3)))
        ]
        stays = [self.stay(city) for city in self.names for _ in range(rng.choice((1, 2, 3, 4)))]
        if self.stops > 3:
            stays = [stay.model_copy(update={"min_nights": 1}) for stay in stays]
        meals = rng.choice((0, 3, 4, 4, 7) if self.stops < 3 else (0, 3, 4))
        meals = rng.choice((0, 0, 2)) if self.stops > 3 else meals
        restaurants = [
            Restaurant(**self.venue(city, 5, 60), cuisines=rng.sample(CUISINES, rng.randrange(3)))
            for city in self.names
            for _ in range(meals and meals + rng.randrange(-1, 2))
        ]
        attractions = [
            Attraction(**self.venue(city, 0, rng.choice((0, 30))))
            for city in self.names
            for _ in range(meals and rng.choice((0, 1, 2, 2, 3, 4)))
        ]
        restaurants, attractions = (list(self.tours(each)) for each in (restaurants, attractions))
        self.offers = [*legs, *stays, *restaurants, *attractions]
        taken = {
            (offer.id, date): rng.randint(1, max(1, offer.capacity))
            for offer in self.offers
            if offer.capacity is not None
            for date in self.dates
            if self.chance(0.3)
        }
        request = Request(
            origin=HOME,
            destination=Region(region="Land", cities=self.stops) if self.region else self.names,
            start=self.start,
            end=self.start + dt.timedelta(self.nights),
            travellers=self.party,
            currency="USD",
            full_days=rng.choice((None, None, None, True, False)),
            if_possible=self.wishes(rng.choice((0, 0, 0, 1, 2, 4))),
            **self.wishes(rng.choice((0, 1, 1, 2, 3))),
        )
        return request, Notepad(cities, legs, stays, restaurants, attractions, taken)

    def terms(self, city, least, most):
        rng, number = self.rng, next(self.ids)
        cents = (
            rng.choice((least, most)) * 100 if self.ties else rng.randint(least * 100, most * 100)
        )
        terms = {
            "id": str(number),
            "name": "Twin" if self.chance(0.05) else f"Offer {number}",
            "city": city,
            "price": Money(minor=cents, currency="USD"),
            "rating": Decimal(rng.choice((0, 40) if self.ties else (0, 10, 27, 35, 44, 50))) / 10,
        }
        if self.chance(self.awkward):
            terms["capacity"] = rng.randint(1, 6)
        if self.chance(self.awkward / 2):
            terms["weekdays"] = rng.sample(range(7), 5)
        if self.chance(self.awkward / 2):
            terms[rng.choice(("first_day", "last_day"))] = rng.choice(self.dates)
        return terms

    def leg(self, here, there):
        rng = self.rng
        mode = rng.choice((Mode.FLIGHT, Mode.FLIGHT, Mode.TRAIN, Mode.BUS, Mode.TAXI, Mode.CAR))
        mode = Mode.CAR if self.awkward == 0.1 and self.chance(0.7) else mode
        minutes = rng.choice((25, 60, 130, 240, 500, 800, 1300, 2300)) + rng.randrange(20)
        timed = self.chance(0.1 if mode in (Mode.CAR, Mode.TAXI) else 0.9) or self.stops > 3
        departs = rng.choice((0, 1440, *range(30, 1440, 65))) if timed else None
        published = timed and self.chance(0.4)
        return Leg(
            **self.terms(here, 20, 300),
            to=there,
            mode=mode,
            serves=4 if mode in (Mode.CAR, Mode.TAXI) else 1,
            minutes=minutes,
            departs=departs,
            arrives=departs + minutes + rng.choice((0, 60, -180, -1300)) if published else None,
        )

    def stay(self, city):
        rng = self.rng
        return Stay(
            **self.terms(city, 40, 300),
            serves=rng.choice((1, 2, 4)),
            room=rng.choice(list(Room)),
            min_nights=rng.choice((1, 1, 1, 1, 2, 3)),
            forbids=rng.sample(list(HouseRule), rng.randrange(3)),
        )

    def venue(self, city, least, most):
        rng, terms = self.rng, self.terms(city, least, most)
        identity = terms["id"]
        if self.chance(self.awkward / 2):
            identity = rng.choice((city, city, "chain"))
        hours = None
        if self.chance(2 * self.awkward):
            stretches = rng.choice(
                (
                    [(420, 900)],
                    [(660, 1380)],
                    [(690, 820), (1110, 1290)],
                    [(545, 1020)],
                    [(400, 470), (520, 665), (900, 1150), (1200, 1440)],
                )
            )
            shut = rng.randrange(10)
            hours = [Opening(day, *each) for day in range(7) if day != shut for each in stretches]
        return {**terms, "venue": identity, "hours": hours}

    def tours(self, venues):
        """Some take longer, and some of those are sold by date, each at one start."""
        rng = self.touring
        for venue in venues:
            if not self.has_tours or rng.random() < 0.4:
                yield venue
                continue
            minutes = rng.choice((60, 75, 90, 120, 180, 240))
            if rng.random() < 0.6:
                yield venue.model_copy(update={"minutes": minutes})
                continue
            for number in range(rng.randint(1, 3)):
                date = self.start + dt.timedelta(rng.randint(0, self.nights))
                sitting = rng.choice(
                    [each for each in SITTINGS.values() if each.kind == venue.kind]
                )
                start = sitting.opens + rng.choice((0, 0, 30, 60))
                terms = {"id": f"{venue.id}.{number}", "first_day": date, "last_day": date}
                terms["hours"] = (Opening(date.weekday(), start, start + minutes),)
                terms["price"] = venue.price + usd(rng.randrange(3))
                yield venue.model_copy(update={**terms, "minutes": minutes})

    def wishes(self, how_many):
        rng, size = self.rng, self.party * self.nights
        local = [offer.name for offer in self.offers if not isinstance(offer, Leg)]
        place = rng.choice(rng.choice((local, local, [*self.names, HOME])))
        time = dt.time(rng.randrange(5, 23), rng.choice((0, 30)))
        window = Window(
            legs=rng.choice(("every", "outbound", "return")),
            event=rng.choice(("departs", "arrives")),
            **{rng.choice(("earliest", "latest")): time},
        )
        kind = rng.choice(list(Kind))
        cap = {Kind.TRANSPORT: 250, Kind.STAY: 150, Kind.MEAL: 50, Kind.ATTRACTION: 15}[kind]
        cuisines = [{"name": rng.choice(CUISINES).lower(), "times": rng.choice((1, 1, 2, 3))}]
        choices = [
            *[("budget", usd(rng.randint(120, 400) * size))] * 4,
            *[("caps", {kind: usd(rng.randint(cap // 3, cap) * size)})] * 2,
            *[("cuisines", cuisines)] * 2,
            *[("include", [place])] * 2,
            ("nightly_cap", usd(rng.randint(80, 300))),
            ("house_rules", [rng.choice(list(HouseRule))]),
            ("room_type", rng.choice(list(RoomWish))),
            ("avoid_cuisines", [rng.choice(CUISINES)]),
            ("banned_modes", [rng.choice(list(Mode))]),
            ("required_modes", rng.sample(list(Mode), 3)),
            ("avoid", [rng.choice((*local, *self.names))]),
            ("city_order", rng.sample(self.names, rng.randint(1, self.stops))),
            ("city_nights", {rng.choice(self.names): rng.randint(1, 2)}),
            ("windows", [window]),
            ("longest_drive_minutes", rng.choice((100, 400, 900))),
            ("min_rating", {kind: rng.choice((2, 3, 4))}),
        ]
        chosen = dict(rng.sample(choices, how_many))
        if how_many and self.counting.random() < 0.25:
            chosen["rated"] = [
                {
                    "kind": self.counting.choice((Kind.MEAL, Kind.MEAL, Kind.ATTRACTION)),
                    "rating": self.counting.choice((2, 3, 4)),
                    "times": self.counting.choice((1, 2, 3, 5)),
                }
            ]
        return chosen
