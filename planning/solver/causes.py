"""What the offers themselves lack, in plain words, where no wish is to blame."""

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from wayhold.planning.listing import listing
from wayhold.planning.solver.stock import destinations
from wayhold.planning.solver.trials import Trials
from wayhold.planning.solver.variants import counted, day
from wayhold.planning.solver.work import Work
from wayhold.trips import clock
from wayhold.trips.itinerary import Itinerary
from wayhold.trips.money import Money
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import Leg, Stay, Terms
from wayhold.trips.request import Region, Request

T = TypeVar("T", bound=Terms)
_IMAGINED = "imagined"
_VAGUE = "the legs and stays on offer don't fit together into a round trip"


def causes(request: Request, notepad: Notepad, work: Work) -> list[str]:
    """For a request that has no trip even with every wish given up."""
    found = list(_plain_gaps(request, notepad)) or _by_supposing(request, notepad, work)
    return [*(found or [_VAGUE]), *left_out(request, notepad)]


def left_out(request: Request, notepad: Notepad) -> Iterator[str]:
    if notepad.other_currencies:
        others = listing(notepad.other_currencies, "and")
        yield f"offers priced in {others} can't be used on a trip in {request.currency}"


def unlimited(notepad: Notepad) -> Notepad | None:
    """As if nothing could sell out, or None if nothing can."""
    offers = notepad.offers
    if all(offer.capacity is None for offer in offers):
        return None
    return replace(
        _any_seats(_any_rooms(notepad)),
        restaurants=_uncapped(notepad.restaurants),
        attractions=_uncapped(notepad.attractions),
    )


def too_few_venues(trip: Itinerary, notepad: Notepad) -> Iterator[str]:
    """Why the days of this trip could not be full."""
    for stop in trip.stops:
        for venues, noun, daily in (
            (notepad.restaurants, "restaurant", len(clock.MEALS)),
            (notepad.attractions, "attraction", 1),
        ):
            count = len({venue.venue for venue in venues if venue.city == stop.city})
            if count < daily * (stop.nights - 1):
                yield (
                    f"{stop.city} has {counted(count, noun)}, "
                    f"too few for {counted(stop.nights - 1, 'full day')}"
                )


def _plain_gaps(request: Request, notepad: Notepad) -> Iterator[str]:
    cities, where, home = destinations(request, notepad), request.destination, request.origin
    if len(cities) < request.city_count:
        if isinstance(where, Region):
            known = counted(len(cities), "city", "cities")
            yield f"the inventory has {known} to visit in {where.region}, not {where.cities}"
        else:
            lacking = listing((city for city in where if city not in cities), "and")
            yield f"the inventory lacks {lacking}"
        return
    there = where.region if isinstance(where, Region) else listing(where)
    out = [leg for leg in notepad.legs if leg.city == home and leg.to in cities]
    back = [leg for leg in notepad.legs if leg.to == home and leg.city in cities]
    for legs, date, way in (
        (out, request.start, f"way from {home} to {there} on {day(request.start)}"),
        (back, request.end, f"way from {there} to {home} on {day(request.end)}"),
    ):
        if not any(leg.runs_on(date) for leg in legs):
            yield f"there is no {way}"
        elif not any(notepad.has(leg, date, request.travellers) for leg in legs):
            yield f"every {way} is {_full(request)}"
    gateways = {leg.to for leg in out if leg.runs_on(request.start)}
    homeward = {leg.city for leg in back if leg.runs_on(request.end)}
    if request.city_count > 1 and len(gateways) == 1 and gateways == homeward:
        yield (
            f"the only way from {home} and back is through {min(gateways)}, "
            "and a trip visits each city once"
        )
    with_stays = {stay.city for stay in notepad.stays}
    bare = [city for city in cities if city not in with_stays]
    if len(cities) - len(bare) < request.city_count:
        yield f"there is no stay in {there if bare == cities else listing(bare)}"


def _full(request: Request) -> str:
    return "sold out" + (f" for a party of {request.travellers}" if request.travellers > 1 else "")


def _by_supposing(request: Request, notepad: Notepad, work: Work) -> list[str]:
    """Supposes better offers, finds the least that gives a trip, and names what that used."""

    def supposing(suppositions: Sequence[Callable[[Notepad], Notepad]]) -> Trials:
        supposed = notepad
        for suppose in suppositions:
            supposed = suppose(supposed)
        return Trials(request, supposed, work)

    def beds_everywhere(notepad: Notepad) -> Notepad:
        dearest = max(stay.price.minor for stay in notepad.stays) * request.travellers
        price = Money(minor=dearest + 1, currency=request.trip_currency)
        imagined = [
            Stay(id=_IMAGINED, name=_IMAGINED, city=city, price=price, serves=request.travellers)
            for city in notepad.cities
        ]
        return replace(notepad, stays=(*notepad.stays, *imagined))

    needed = [beds_everywhere, _any_seats, _any_length, _any_rooms]
    trials = supposing(needed)
    if (trip := trials.trip([])) is None:
        return [_no_route(request, notepad) if trials.impossible([]) else _VAGUE]
    for supposition in list(needed):
        fewer = [each for each in needed if each != supposition]
        if fewer and (still := supposing(fewer).trip([])):
            needed, trip = fewer, still
    return list(dict.fromkeys(_supposed_in(trip, notepad)))


def _supposed_in(trip: Itinerary, notepad: Notepad) -> Iterator[str]:
    request, party = trip.request, trip.request.travellers
    real: dict[str, Leg | Stay] = {leg.id: leg for leg in notepad.legs}
    real |= {stay.id: stay for stay in notepad.stays}
    for item in trip.items:
        offer, city = real.get(item.offer.id), item.offer.city
        if item.offer.id == _IMAGINED:
            yield f"no stay in {city} can be had for the night of {day(item.date)}"
        if offer is None:
            continue
        full = [date for date in item.dates if not notepad.has(offer, date, party)]
        if isinstance(offer, Leg):
            if full:
                way = f"{offer.name} from {city} to {offer.to}"
                yield f"{way} on {day(full[0])} is {_full(request)}"
            continue
        stays = [stay for stay in notepad.stays if stay.city == city]
        gone = [date for date in full if not any(notepad.has(stay, date, party) for stay in stays)]
        if full:
            yield _no_room(request, notepad, stays, (gone or full)[0], anywhere=bool(gone))
        if item.nights < offer.min_nights:
            yield _too_short(offer, item.date, trip, notepad)


def _no_room(
    request: Request, notepad: Notepad, stays: Sequence[Stay], date: dt.date, *, anywhere: bool
) -> str:
    city = stays[0].city
    if not anywhere:
        return f"every stay in {city} that would fit is {_full(request)} on {day(date)}"
    if any(notepad.has(stay, date, 1) for stay in stays):
        party = f"the whole party of {request.travellers}"
        return f"no one stay in {city} has room for {party} on {day(date)}"
    return f"every stay in {city} is sold out on {day(date)}"


def _too_short(stay: Stay, date: dt.date, trip: Itinerary, notepad: Notepad) -> str:
    """Why a stay that the trip needs on that date can't be had for its minimum nights."""
    city, party = stay.city, trip.request.travellers
    nights = sorted(
        night
        for item in trip.items
        if isinstance(item.offer, Stay) and item.offer.city == city
        for night in item.dates
    )
    least = min(other.min_nights for other in notepad.stays if other.city == city)
    if least > len(nights):
        return f"every stay in {city} has a minimum of {least} nights or more"

    def run(can: Callable[[dt.date], bool]) -> list[dt.date]:
        stretches = (list(stretch) for _, stretch in groupby(nights, key=can))
        return next(stretch for stretch in stretches if date in stretch)

    minimum = f"{stay.name} in {city} has a minimum of {stay.min_nights} nights"
    for stretch, how in (
        (run(stay.runs_on), "that rate is on sale"),
        (run(lambda night: notepad.has(stay, night, party)), "it has room"),
    ):
        if len(stretch) < stay.min_nights <= len(nights) and notepad.has(stay, date, party):
            span = " to ".join(map(day, sorted({stretch[0], stretch[-1]})))
            return f"{minimum}, but of the trip's nights {how} only for {span}"
    return f"the stays that are free in {city} have minimum nights that don't fit"


def _no_route(request: Request, notepad: Notepad) -> str:
    where, dates = request.destination, request.dates[1:-1]
    between = f"between {day(request.start)} and {day(request.end)}"
    if isinstance(where, Region):
        there = f"{counted(where.cities, 'city', 'cities')} in {where.region}"
    else:
        there = listing(where, "and")
        links = {
            city
            for leg in notepad.legs
            if leg.city in where and leg.to in where and any(map(leg.runs_on, dates))
            for city in (leg.city, leg.to)
        }
        for city in where if len(where) > 1 else ():
            if city not in links:
                others = listing(other for other in where if other != city)
                return f"there is no way from {city} to {others}, or back, {between}"
    return (
        f"no round trip links {request.origin} with {there} {between}, "
        "with time to make each connection and an own car on every leg or on none"
    )


def _uncapped(offers: Sequence[T]) -> list[T]:
    return [
        offer if offer.capacity is None else offer.model_copy(update={"capacity": None})
        for offer in offers
    ]


def _any_seats(notepad: Notepad) -> Notepad:
    return replace(notepad, legs=_uncapped(notepad.legs))


def _any_rooms(notepad: Notepad) -> Notepad:
    return replace(notepad, stays=_uncapped(notepad.stays))


def _any_length(notepad: Notepad) -> Notepad:
    stays = [stay.model_copy(update={"min_nights": 1}) for stay in notepad.stays]
    return replace(notepad, stays=stays)
