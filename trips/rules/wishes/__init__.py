"""Rules that a request can set."""

from wayhold.trips.rules.wishes.lodging import RoomType, StaysAllow
from wayhold.trips.rules.wishes.route import Avoid, CityNights, CityOrder, Include, is_place
from wayhold.trips.rules.wishes.spending import KINDS, Budget, Cap, NightlyCap
from wayhold.trips.rules.wishes.travel import (
    MODES,
    BannedMode,
    LongestDrive,
    RequiredModes,
    TravelWindow,
)
from wayhold.trips.rules.wishes.visits import (
    AvoidCuisine,
    FullDays,
    MinRating,
    ServesCuisine,
    WellRated,
    serves,
)

__all__ = [
    "KINDS",
    "MODES",
    "Avoid",
    "AvoidCuisine",
    "BannedMode",
    "Budget",
    "Cap",
    "CityNights",
    "CityOrder",
    "FullDays",
    "Include",
    "LongestDrive",
    "MinRating",
    "NightlyCap",
    "RequiredModes",
    "RoomType",
    "ServesCuisine",
    "StaysAllow",
    "TravelWindow",
    "WellRated",
    "is_place",
    "serves",
]
