"""The Constraint Manager: which rules a request brings, and how firmly."""

from collections.abc import Iterator
from dataclasses import dataclass

from wayhold.trips.itinerary import Itinerary
from wayhold.trips.request import Request, Wishes
from wayhold.trips.rules import wishes
from wayhold.trips.rules.rule import Counted, Wish


@dataclass(frozen=True)
class Constraints:
    """On top of the common-sense rules, which always hold."""

    hard: tuple[Wish, ...]
    preferred: tuple[Wish, ...]

    def fulfilment(self, trip: Itinerary) -> tuple[int, int]:
        """How many preferences the trip meets, and its visits towards the counted ones left."""
        unmet = [wish for wish in self.preferred if not wish.holds(trip)]
        towards = sum(wish.count(trip) for wish in unmet if isinstance(wish, Counted))
        return len(self.preferred) - len(unmet), towards


def constraints(request: Request, declares_full_days: bool) -> Constraints:
    hard = list(stated(request, request.origin))
    preferred = list(stated(request.if_possible, request.origin))
    if request.full_days is not False:
        firm = request.full_days or declares_full_days
        (hard if firm else preferred).append(wishes.FullDays())
    return Constraints(tuple(dict.fromkeys(hard)), tuple(dict.fromkeys(preferred)))


def stated(asked: Wishes, origin: str) -> Iterator[Wish]:
    if asked.budget:
        yield wishes.Budget(asked.budget)
    yield from (wishes.Cap(*cap) for cap in sorted(asked.caps.items()))
    if asked.nightly_cap:
        yield wishes.NightlyCap(asked.nightly_cap)
    yield from map(wishes.StaysAllow, asked.house_rules)
    if asked.room_type:
        yield wishes.RoomType(asked.room_type)
    yield from (wishes.MinRating(*least) for least in sorted(asked.min_rating.items()))
    yield from (wishes.ServesCuisine(cuisine.name, cuisine.times) for cuisine in asked.cuisines)
    yield from (wishes.WellRated(each.kind, each.rating, each.times) for each in asked.rated)
    yield from map(wishes.AvoidCuisine, asked.avoid_cuisines)
    yield from map(wishes.BannedMode, asked.banned_modes)
    if asked.required_modes:
        yield wishes.RequiredModes(asked.required_modes, origin)
    if asked.longest_drive_minutes:
        yield wishes.LongestDrive(asked.longest_drive_minutes)
    yield from (wishes.TravelWindow(window, origin) for window in asked.windows)
    yield from map(wishes.Include, asked.include)
    yield from map(wishes.Avoid, asked.avoid)
    if asked.city_order:
        yield wishes.CityOrder(asked.city_order)
    yield from (wishes.CityNights(*stop) for stop in sorted(asked.city_nights.items()))
