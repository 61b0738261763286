"""Finds the inventory's own name for what somebody wrote."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from babel import Locale
from babel.core import get_global

from wayhold.planning.listing import listing
from wayhold.planning.reader.wording import quote
from wayhold.trips.places import City, fold
from wayhold.trips.reading import Landmark, Vocabulary
from wayhold.trips.request import Region

MAX_SHOWN = 30
SHORT_FORMS = {"saint": "st", "sainte": "ste", "ft": "fort", "mt": "mount", "and": ""}
NICKNAMES = {
    "new york": ("nyc", "new york city", "big apple"),
    "new york city": ("nyc", "new york", "big apple"),
    "los angeles": ("la",),
    "san francisco": ("sf", "san fran"),
    "washington": ("dc", "washington dc"),
    "washington dc": ("dc", "washington"),
    "las vegas": ("vegas",),
    "philadelphia": ("philly",),
    "new orleans": ("nola",),
    "salt lake city": ("slc", "salt lake"),
    "oklahoma city": ("okc",),
    "kansas city": ("kc",),
    "atlanta": ("atl",),
    "indianapolis": ("indy",),
}
CUISINE_FORMS = (
    ("bbq", "barbecue", "barbeque"),
    ("cafe", "coffee", "coffee shop"),
    ("seafood", "sea food"),
    ("bakery", "bakeries"),
    ("steakhouse", "steak", "steak house"),
)
COUNTRIES = {"usa": "US", "us": "US", "america": "US", "uk": "GB", "england": "GB"}


def key(name: str) -> str:
    """Equal for `St. Louis` and `saint louis`, or `Washington, D.C.` and `washington dc`."""
    words = (SHORT_FORMS.get(word, word) for word in fold(name).split())
    return re.sub(r"\b(\w) (?=\w\b)", r"\1", " ".join(filter(None, words)))


@cache
def _states() -> dict[str, str]:
    import us  # Slow to load, and few requests need it.

    states = (*us.states.STATES_AND_TERRITORIES, us.states.DC)
    return {key(form): key(state.name) for state in states for form in (state.abbr, state.name)}


def state(written: str) -> str | None:
    """The key of the US state with that name or postal code."""
    return _states().get(key(written))


def country(written: str) -> str | None:
    """The ISO code of the country with that English name."""
    return COUNTRIES.get(key(written)) or _countries().get(key(written))


@cache
def _countries() -> dict[str, str]:
    return {key(name): code for code, name in Locale("en").territories.items() if code.isalpha()}


class Gazetteer:
    """A vocabulary, indexed by `key`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.by_name = {city.name: city for city in vocabulary.cities}
        self.cities: dict[str, list[City]] = defaultdict(list)
        self.regions: dict[str, str] = {}
        for city in vocabulary.cities:
            # A second Portland is `Portland, ME` or `Portland (Maine)`, and still a Portland.
            for form in {key(city.name), key(re.split(r"[,(]", city.name)[0])}:
                self.cities[form].append(city)
        for region in sorted({city.region for city in vocabulary.cities if city.region}):
            self.regions[key(region)] = region
        for name, nicknames in NICKNAMES.items():
            for nickname in nicknames if name in self.cities else ():
                self.cities.setdefault(nickname, self.cities[name])
        self.cuisines = {key(cuisine): cuisine for cuisine in vocabulary.cuisines}
        for form, cuisine in list(self.cuisines.items()):
            kin = next((forms for forms in CUISINE_FORMS if form in forms), (form,))
            for other in (*kin, form.removesuffix("s"), *(f"{word}s" for word in kin)):
                self.cuisines.setdefault(other, cuisine)

    def cities_called(self, written: str) -> list[City]:
        """Takes `Austin`, `Austin, TX` or `Austin, Texas`. An inventory's exact name wins."""
        exact = [city for city in self.cities.get(key(written), ()) if city.name == written]
        if found := exact or self.cities.get(key(written)):
            return found
        words = key(written).split()
        for cut in range(len(words) - 1, 0, -1):
            if cities := self.cities.get(" ".join(words[:cut])):
                return [city for city in cities if self.lies_in(city, " ".join(words[cut:]))]
        return []

    def lies_in(self, city: City, area: str) -> bool:
        region = key(city.region or "")
        if region == key(area) or (state(area) and state(area) == state(region)):
            return True
        return country(area) == str(get_global("zone_territories").get(city.timezone))

    def region_called(self, written: str) -> str | None:
        name = key(written).removeprefix("state of ").removesuffix(" state")
        if name in self.regions:
            return self.regions[name]
        same = (region for region in self.regions.values() if state(region) == state(name))
        return next(same, None) if state(name) else None

    def cities_of(self, destination: Region | Sequence[str]) -> list[str]:
        if not isinstance(destination, Region):
            return list(destination)
        return [city.name for city in self.vocabulary.cities if city.region == destination.region]

    def currencies(self, destination: Region | Sequence[str]) -> list[str]:
        """Those in which the trip's stays can be paid."""
        known = self.vocabulary.currencies
        sold = [set(known[city]) for city in self.cities_of(destination) if known.get(city)]
        if not sold:
            return sorted({code for codes in known.values() for code in codes})
        shared = set() if isinstance(destination, Region) else set.intersection(*sold)
        return sorted(shared or set.union(*sold))

    def which_city(self, written: str) -> str:
        """The question to ask about a name that is not exactly one city's."""
        if len(namesakes := self.cities.get(key(written), [])) > 1:
            return f"Which {quote(written)} do you mean: {listing(map(_in_full, namesakes))}?"
        if region := self.region_called(written):
            return (
                f"{region} is a region, not a city. Which city do you mean?"
                f" It has {_some(self.cities_of(Region(region=region)))}."
            )
        bare = key(written.split(",")[0])
        forms = [bare] if bare in self.cities else _near(bare, self.cities)
        near = dict.fromkeys(_in_full(city) for form in forms for city in self.cities[form])
        return self._unknown("city", written, list(near))

    def which_region(self, written: str) -> str:
        near = [self.regions[form] for form in _near(written, self.regions)]
        return self._unknown("region", written, near)

    def _unknown(self, what: str, written: str, near: Sequence[str]) -> str:
        question = f"The inventory has no {what} called {quote(written)}. " + (
            f"Did you mean {listing(near[:4])}?" if near else f"Which {what} do you mean?"
        )
        if self.vocabulary.sample:
            cities = _some([_in_full(city) for city in self.vocabulary.cities])
            question += (
                f" Only the sample inventory is loaded, with {cities}."
                " Load another with `wayhold inventory import`."
            )
        return question


def landmark_key(name: str) -> str:
    return key(name).removeprefix("the ")


def landmark_called(written: str, landmarks: Iterable[Landmark]) -> str | None:
    """The landmark with that name, or else the only one with those words in its name."""
    wanted = landmark_key(written)
    partly = set()
    for landmark in landmarks:
        name = landmark_key(landmark.name)
        if name == wanted:
            return landmark.name
        if f" {wanted} " in f" {name} ":
            partly.add(landmark.name)
    return partly.pop() if len(partly) == 1 else None


def _near(written: str, forms: Iterable[str]) -> list[str]:
    from difflib import get_close_matches  # Only mistakes pay for loading it.

    wanted = key(written)
    longer = [form for form in forms if f" {wanted} " in f" {form} "]
    return [*get_close_matches(wanted, list(forms), cutoff=0.75), *longer]


def _in_full(city: City) -> str:
    plain = city.region and key(city.region) not in key(city.name)
    return f"{city.name} ({city.region})" if plain else city.name


def _some(names: Sequence[str]) -> str:
    more = [f"{len(names) - MAX_SHOWN} more"] if len(names) > MAX_SHOWN else []
    return listing([*sorted(names)[:MAX_SHOWN], *more] or ["no cities"], "and")
