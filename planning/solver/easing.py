"""Gives up no more of a wish than it must, and writes the result back into the request."""

import dataclasses
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

from wayhold.planning.solver.trials import Trials
from wayhold.trips import clock
from wayhold.trips.offers import ROAD_MODES, Kind
from wayhold.trips.request import Cuisine, Rated, Request
from wayhold.trips.rules import wishes
from wayhold.trips.rules.rule import Wish


class Eased(NamedTuple):
    request: Request
    steps: list[str]
    proven: bool
    """Each amount is known to be the least that works."""


def ease(trials: Trials, dropped: Sequence[Wish]) -> Eased:
    """There must be a trip without the dropped wishes. Money is settled last, given the rest."""
    request, standing, steps, proven = trials.request, trials.rest(dropped), [], True
    last = {wishes.Cap.name: 1, wishes.Budget.name: 2}
    for wish in sorted(dropped, key=lambda wish: last.get(wish.name, 0)):
        milder: Wish | None
        if isinstance(wish, wishes.Budget | wishes.Cap):
            least, certain = trials.least(standing, getattr(wish, "kind", None))
            milder = dataclasses.replace(wish, limit=max(least, wish.limit))
            proven &= certain
        else:
            ladder = _ladder(trials, wish)
            rung = bisect_left(ladder, True, key=lambda each: bool(trials.trip([*standing, each])))
            milder = ladder[rung] if rung < len(ladder) else None
        if milder:
            standing.append(milder)
        if milder != wish:
            steps.append(_advice(milder) if milder else wish.waiver())
            request = request.model_copy(update=_fields(request, wish, milder))
    return Eased(request, steps, proven)


def _ladder(trials: Trials, wish: Wish) -> Sequence[Wish]:
    """Ever milder forms of the wish, each of which lets some offer in."""
    stock = trials.stock
    match wish:
        case wishes.NightlyCap(limit=limit):
            stays = stock.offers[stock.span[Kind.STAY]]
            prices = {stay.price.minor: stay.price for stay in stays if limit < stay.price}
            return [wishes.NightlyCap(prices[minor]) for minor in sorted(prices)]
        case wishes.LongestDrive(minutes=most):
            drives = {leg.minutes for leg in stock.legs if leg.mode in ROAD_MODES}
            return [wishes.LongestDrive(minutes) for minutes in sorted(drives) if minutes > most]
        case wishes.MinRating(kind=kind, rating=least):
            ratings = {offer.rating for offer in stock.offers[stock.span[kind]]}
            lower = sorted((rating for rating in ratings if 0 < rating < least), reverse=True)
            return [wishes.MinRating(kind, rating) for rating in lower]
        case wishes.ServesCuisine(times=times) | wishes.WellRated(times=times):
            return [dataclasses.replace(wish, times=fewer) for fewer in range(times - 1, 0, -1)]
    return []


def _advice(milder: Wish) -> str:
    match milder:
        case wishes.Budget(limit=limit) | wishes.Cap(limit=limit):
            return f"{milder.waiver()} to {limit}"
        case wishes.NightlyCap(limit=limit):
            return f"allow rooms at up to {limit} a night"
        case wishes.LongestDrive(minutes=minutes):
            return f"allow drives of up to {clock.span(minutes)}"
        case wishes.ServesCuisine(cuisine=cuisine, times=1):
            return f"settle for {cuisine} food once"
    return f"settle for {milder.describe()}"


def _fields(request: Request, wish: Wish, milder: Wish | None) -> dict[str, Any]:
    """The fields of the request that change when the wish gives way to a milder one, or to none."""

    def eased(attribute: str) -> Any:
        return getattr(milder, attribute) if milder else None

    def without(field: str, value: object) -> dict[str, Any]:
        return {field: tuple(each for each in getattr(request, field) if each != value)}

    def keyed(field: str, key: object, value: object) -> dict[str, Any]:
        entries = {**getattr(request, field), key: value}
        return {field: {key: value for key, value in entries.items() if value is not None}}

    match wish:
        case wishes.Budget():
            return {"budget": eased("limit")}
        case wishes.Cap(kind=kind):
            return keyed("caps", kind, eased("limit"))
        case wishes.NightlyCap():
            return {"nightly_cap": eased("limit")}
        case wishes.StaysAllow(what=what):
            return without("house_rules", what)
        case wishes.RoomType():
            return {"room_type": None}
        case wishes.MinRating(kind=kind):
            return keyed("min_rating", kind, eased("rating"))
        case wishes.ServesCuisine(cuisine=name, times=times):
            others = without("cuisines", Cuisine(name=name, times=times))["cuisines"]
            fewer = (Cuisine(name=name, times=eased("times")),) if milder else ()
            return {"cuisines": others + fewer}
        case wishes.WellRated(kind=kind, rating=rating, times=times):
            asked = Rated.model_validate({"kind": kind, "rating": rating, "times": times})
            less = (asked.model_copy(update={"times": eased("times")}),) if milder else ()
            return {"rated": without("rated", asked)["rated"] + less}
        case wishes.AvoidCuisine(cuisine=name):
            return without("avoid_cuisines", name)
        case wishes.BannedMode(mode=mode):
            return without("banned_modes", mode)
        case wishes.RequiredModes():
            return {"required_modes": ()}
        case wishes.LongestDrive():
            return {"longest_drive_minutes": eased("minutes")}
        case wishes.TravelWindow(window=window):
            return without("windows", window)
        case wishes.Include(place=place):
            return without("include", place)
        case wishes.Avoid(place=place):
            return without("avoid", place)
        case wishes.CityOrder():
            return {"city_order": ()}
        case wishes.CityNights(city=city):
            return keyed("city_nights", city, None)
        case wishes.FullDays():
            return {"full_days": False}
    raise TypeError(f"the solver can't take the wish {wish.name!r} out of a request")
