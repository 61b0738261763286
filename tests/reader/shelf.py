"""A small inventory to read against, and a short way to write what should be understood."""

import datetime as dt

from wayhold.planning.reader.read import read
from wayhold.trips.places import City
from wayhold.trips.reading import Landmark, Unclear, Vocabulary

NOW = dt.datetime(2027, 1, 13, 17, 20, tzinfo=dt.UTC)
"""A Wednesday, at 10:20 in Denver."""

REGIONS = {
    ("Colorado", "America/Denver"): ["Denver", "Colorado Springs", "Durango"],
    ("Texas", "America/Chicago"): ["Austin", "Dallas", "Houston", "San Antonio", "Mission"],
    ("New York", "America/New_York"): ["New York", "Buffalo", "Albany", "Rochester"],
    ("Washington", "America/Los_Angeles"): ["Seattle", "Spokane", "Walla Walla"],
    ("District of Columbia", "America/New_York"): ["Washington"],
    ("Missouri", "America/Chicago"): ["St. Louis", "Kansas City"],
    ("California", "America/Los_Angeles"): ["Los Angeles", "San Francisco", "San Diego"],
    ("Oregon", "America/Los_Angeles"): ["Portland", "Bend"],
    ("Illinois", "America/Chicago"): ["Chicago", "Springfield, IL"],
    ("Massachusetts", "America/New_York"): ["Boston", "Martha's Vineyard", "Springfield, MA"],
    ("Florida", "America/New_York"): ["Miami", "Orlando", "Fort Myers", "Tampa"],
    ("Louisiana", "America/Chicago"): ["New Orleans"],
    ("Île-de-France", "Europe/Paris"): ["Paris"],
    ("Provence", "Europe/Paris"): ["Nice"],
    ("England", "Europe/London"): ["London"],
    ("Quebec", "America/Toronto"): ["Montréal"],
    ("Ontario", "America/Toronto"): ["Toronto"],
    ("Geneva", "Europe/Zurich"): ["Geneva"],
}
CITIES = tuple(
    City(name=name, region=region, timezone=zone)
    for (region, zone), names in REGIONS.items()
    for name in names
)
ABROAD = {
    "Paris": ("EUR",),
    "Nice": ("EUR",),
    "London": ("GBP",),
    "Montréal": ("CAD",),
    "Toronto": ("CAD",),
    "Geneva": ("CHF", "EUR"),
}
CUISINES = ("American", "BBQ", "Chinese", "French", "Indian", "Italian", "Mediterranean", "Mexican")
VOCABULARY = Vocabulary(
    cities=CITIES,
    cuisines=(*CUISINES, "Seafood", "Pizza", "Fast Food"),
    currencies={city.name: ABROAD.get(city.name, ("USD",)) for city in CITIES},
)
LANDMARKS = [
    Landmark(name=name, city=city, kind=kind)
    for name, city, kind in [
        ("The Alamo", "San Antonio", "attraction"),
        ("Texas Capitol", "Austin", "attraction"),
        ("Barton Springs Pool", "Austin", "attraction"),
        ("Museum of Mexican Art", "Austin", "attraction"),
        ("Museum of Kites", "Austin", "attraction"),
        ("Juniper & Rye", "Austin", "meal"),
        ("Lola's Café", "Austin", "meal"),
        ("Four Oaks Inn", "Austin", "stay"),
        ("Private Room", "Austin", "stay"),
        ("Space Needle", "Seattle", "attraction"),
        ("Houston Zoo", "Houston", "attraction"),
    ]
]


class Shelf:
    def __init__(self, vocabulary=VOCABULARY, **changes):
        self.known = vocabulary.model_copy(update=changes)
        self.asked_for = []

    async def vocabulary(self):
        return self.known

    async def landmarks(self, cities):
        self.asked_for.append(list(cities))
        return [landmark for landmark in LANDMARKS if landmark.city in cities]


def summary(wishes):
    """The wishes that are set, in plain values whose order doesn't matter."""
    plain = {}
    for name, value in wishes.model_dump(mode="json", exclude_defaults=True).items():
        own = getattr(wishes, name)
        if name in ("budget", "nightly_cap"):
            value = float(own.amount)
        elif name == "caps":
            value = {str(kind): float(money.amount) for kind, money in own.items()}
        elif name == "min_rating":
            value = {str(kind): float(rating) for kind, rating in own.items()}
        elif name == "cuisines":
            value = {one.name if one.times == 1 else f"{one.name} x{one.times}" for one in own}
        elif name == "rated":
            value = {f"{one.kind} {float(one.rating)} x{one.times}" for one in own}
        elif name == "windows":
            value = {_window(window) for window in own}
        elif name == "destination":
            value = " + ".join(own) if isinstance(own, tuple) else f"{own.cities} in {own.region}"
        elif name == "if_possible":
            value = summary(own)
        elif isinstance(value, list) and name != "city_order":
            value = set(value)
        if (name, value) not in (("currency", "USD"), ("if_possible", {})):
            plain[name] = value
    return plain


def _window(window):
    earliest, latest = (
        f"{time:%H:%M}" if time else "" for time in (window.earliest, window.latest)
    )
    return f"{window.legs} {window.event} {earliest}-{latest}"


async def understood(text, shelf=None, now=NOW):
    """What was read, as `summary` gives it with any `unmet`; or the questions, as one string."""
    answer = await read(text, shelf or Shelf(), now)
    if isinstance(answer, Unclear):
        return " ".join(answer.questions)
    return summary(answer.request) | ({"unmet": list(answer.unmet)} if answer.unmet else {})


def trip(destination="Austin", start="05-03", end="05-07", travellers=1, origin="Denver", **wishes):
    """The `summary` of a trip, by default from Denver to Austin, 3 to 7 May 2027, for one."""
    start, end = (date if len(date) == 10 else f"2027-{date}" for date in (start, end))
    party = {"travellers": travellers} if travellers > 1 else {}
    return (
        {"origin": origin, "destination": destination, "start": start, "end": end} | party | wishes
    )


class Asks:
    """Equal to any questions that hold these words."""

    def __init__(self, words):
        self.words = words

    def __eq__(self, questions):
        return isinstance(questions, str) and self.words in questions

    def __repr__(self):
        return f"a question with {self.words!r}"
