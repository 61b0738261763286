"""Checks a structured request against an inventory, and gives it the inventory's own names."""

import datetime as dt
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from wayhold.planning.listing import listing
from wayhold.planning.reader.lexicon import Lexicon
from wayhold.planning.reader.names import Gazetteer, key, landmark_called
from wayhold.planning.reader.wording import printable, questions, quote, unclear
from wayhold.trips.reading import Landmark, Unclear, Understood
from wayhold.trips.request import Cuisine, Region, Request, Wishes

__all__ = ["questions", "resolve"]


async def resolve(request: Request, lexicon: Lexicon, now: dt.datetime) -> Understood | Unclear:
    """`now` carries its time zone."""
    return await resolve_in(Gazetteer(await lexicon.vocabulary()), request, lexicon, now)


async def resolve_in(
    names: Gazetteer,
    request: Request,
    lexicon: Lexicon,
    now: dt.datetime,
    landmarks: Sequence[Landmark] = (),
    standing: Request | None = None,
    settled: Collection[str] = (),
) -> Understood | Unclear:
    """For a caller that has the vocabulary, and perhaps the landmarks, already.

    In a later turn, `standing` is the request so far, and `settled` the names that are not looked
    up again. Such a trip may have started.
    """
    resolver = Resolver(names, landmarks, settled)
    origin = resolver.city(request.origin)
    destination = resolver.destination(request.destination, origin)
    local = local_time(names, origin, now)
    new_start = standing is None or standing.start != request.start
    if new_start and request.start < local.date() and not names.vocabulary.historical:
        resolver.asked.append(
            f"The departure, {request.start}, is in the past: today is {local.date()}."
            " When does the trip start?"
        )
    if origin is None or destination is None:
        return unclear(resolver.asked)
    currency = resolver.currency(request, destination)
    if resolver.asked:
        return unclear(resolver.asked)

    both = (request, request.if_possible)
    places = [place for wishes in both for place in (*wishes.include, *wishes.avoid)]
    if not landmarks and not all(map(names.cities_called, set(places).difference(settled))):
        resolver.landmarks = await lexicon.landmarks(names.cities_of(destination))
    fields = dict(request) | resolver.wishes(request)
    fields |= {"origin": origin, "destination": destination, "currency": currency}
    if origin in fields["avoid"]:
        resolver.asked.append(f"The trip both starts from {origin} and avoids it. Which holds?")
    try:
        preferences = Wishes(**dict(request.if_possible) | resolver.wishes(request.if_possible))
        resolved = Request(**fields | {"if_possible": preferences})
    except ValidationError as error:
        return questions(error)
    if resolver.asked:
        return unclear(resolver.asked)
    return Understood(request=resolved, unmet=tuple(dict.fromkeys(resolver.unmet)))


def local_time(names: Gazetteer, origin: str | None, now: dt.datetime) -> dt.datetime:
    city = names.by_name.get(origin or "")
    return now.astimezone(ZoneInfo(city.timezone)) if city else now


class Resolver:
    """Looks names up, and collects what it must ask and what it can't apply."""

    def __init__(
        self, names: Gazetteer, landmarks: Sequence[Landmark], settled: Collection[str]
    ) -> None:
        self.names = names
        self.settled = settled
        self.landmarks = landmarks
        self.asked: list[str] = []
        self.unmet: list[str] = []

    def city(self, written: str) -> str | None:
        cities = self.names.cities_called(written)
        if len(cities) == 1:
            return cities[0].name
        self.asked.append(self.names.which_city(written))
        return None

    def destination(
        self, written: Region | tuple[str, ...], origin: str | None
    ) -> Region | tuple[str, ...] | None:
        if not isinstance(written, Region):
            cities = tuple(filter(None, map(self.city, written)))
            return cities if len(cities) == len(written) else None
        name = self.names.region_called(written.region)
        if name is None:
            self.asked.append(self.names.which_region(written.region))
            return None
        region = Region(region=name, cities=written.cities)
        others = [city for city in self.names.cities_of(region) if city != origin]
        if len(others) < region.cities:
            has = f"only {listing(others, 'and')}" if others else "no city but the origin"
            self.asked.append(
                f"The trip asks for {region.cities} in {name}, where the inventory has {has}."
                " How many cities should it visit, and where?"
            )
        return region

    def currency(self, request: Request, destination: Region | tuple[str, ...]) -> str | None:
        sold = self.names.currencies(destination)
        amounts = (*request.amounts(), *request.if_possible.amounts())
        stated = amounts[0].currency if amounts else (request.currency or "").upper()
        if stated and sold and stated not in sold:
            self.asked.append(
                f"The destination's stays are sold in {listing(sold)}, not in {quote(stated)},"
                f" and Wayhold converts no money. What are the amounts in {listing(sold)}?"
            )
        elif not stated and len(sold) != 1:
            stocked = map(self.names.vocabulary.currencies.get, self.names.cities_of(destination))
            self.asked.append(
                f"Which currency is the trip paid in: {listing(sold)}?"
                if any(stocked)
                else "The inventory has no stays at the destination. Where else could the trip go?"
                " If an outside supplier sells them, give a budget or name the currency."
            )
        return stated or next(iter(sold), None)

    def wishes(self, wishes: Wishes) -> dict[str, Any]:
        """The fields that hold names."""
        times: dict[str, int] = {}
        for cuisine in wishes.cuisines:
            for name in self._known([cuisine.name], self._cuisine, "{} food"):
                times[name] = max(cuisine.times, times.get(name, 1))
        order = self._known(wishes.city_order, self._city, "visit {} in the given order")
        return {
            "cuisines": tuple(Cuisine(name=name, times=count) for name, count in times.items()),
            "avoid_cuisines": self._known(wishes.avoid_cuisines, self._cuisine, "no {} food"),
            "include": self._known(wishes.include, self._place, "include {}"),
            "avoid": self._known(wishes.avoid, self._place, "avoid {}"),
            "city_order": order,
            "city_nights": {
                city: nights
                for written, nights in wishes.city_nights.items()
                for city in self._known([written], self._city, f"nights in {{}}: {nights}")
            },
        }

    def _known(
        self, written: Iterable[str], find: Callable[[str], str | None], wish: str
    ) -> tuple[str, ...]:
        found = {name: name if name in self.settled else find(name) for name in written}
        self.unmet += [printable(wish.format(name)) for name, own in found.items() if not own]
        return tuple(dict.fromkeys(filter(None, found.values())))

    def _cuisine(self, written: str) -> str | None:
        name = key(written)
        cuisines = self.names.cuisines
        return cuisines.get(name) or cuisines.get(name.removesuffix(" food"))

    def _city(self, written: str) -> str | None:
        return self.city(written) if self.names.cities_called(written) else None

    def _place(self, written: str) -> str | None:
        return self._city(written) or landmark_called(written, self.landmarks)
