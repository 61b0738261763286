"""Where a city is. A search by name takes a country but no state, so Wayhold gives a point."""

import datetime as dt
import re
from zoneinfo import ZoneInfo

from babel.core import get_global

from wayhold.inventory import gazetteer
from wayhold.inventory.gazetteer import Town
from wayhold.trips.places import City, fold

FAR_LARGER = 10


def locate(city: City) -> Town | None:
    """None where the gazetteer has no such town, or a namesake could as well be meant."""
    # A second Portland has a name of its own, such as "Portland, ME" or "Portland (Maine)".
    name, *suffix = re.split(r"\s*[,()]\s*", city.name)
    region = city.region or "".join(suffix)
    zone = get_global("zone_aliases").get(city.timezone, city.timezone)
    territory = get_global("zone_territories").get(zone)
    state = gazetteer.state_code(region) if territory == "US" else None
    country = "US" if state else gazetteer.country_code(region) or territory
    for spelling in (city.name, name, fold(name).removesuffix(f" {fold(region)}")):
        named = gazetteer.towns_named(spelling, country, state)
        if towns := [town for town in named if _clocks(town.timezone) == _clocks(city.timezone)]:
            largest, *others = towns
            alone = all(other.population * FAR_LARGER <= largest.population for other in others)
            return largest if alone else None
    return None


def _clocks(zone: str) -> list[dt.timedelta | None]:
    """An inventory may well give Detroit the zone of New York."""
    year = dt.date.today().year
    return [ZoneInfo(zone).utcoffset(dt.datetime(year, month, 1)) for month in (1, 7)]
