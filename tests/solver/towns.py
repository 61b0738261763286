"""Small hand-made notepads, for cases whose right answer can be worked out by eye."""

import datetime as dt
from itertools import count

from tests.solver.worlds import HOME, usd
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import Attraction, Leg, Mode, Restaurant, Stay
from wayhold.trips.places import City
from wayhold.trips.request import Request

MAY_3 = dt.date(2027, 5, 3)
_ids = count()


def may(day):
    return MAY_3.replace(day=day)


def ask(nights=2, to="Avon", **wishes):
    end = MAY_3 + dt.timedelta(nights)
    return Request(origin=HOME, destination=to, start=MAY_3, end=end, currency="USD", **wishes)


def _terms(name, city, dollars):
    return {"id": f"{name} {next(_ids)}", "name": name, "city": city, "price": usd(dollars)}


def leg(here, there, dollars=50, hours=3, mode=Mode.CAR, **terms):
    terms.setdefault("serves", 4 if mode in (Mode.CAR, Mode.TAXI) else 1)
    return Leg(**_terms(mode, here, dollars), to=there, mode=mode, minutes=hours * 60, **terms)


def both_ways(here, there, *args, **terms):
    return [leg(here, there, *args, **terms), leg(there, here, *args, **terms)]


def stay(name, dollars, city="Avon", **terms):
    return Stay(**_terms(name, city, dollars), **terms)


def restaurant(name, dollars, city="Avon", **terms):
    return Restaurant(**_terms(name, city, dollars), venue=f"{city}/{name}", **terms)


def sight(name, dollars=0, city="Avon", **terms):
    return Attraction(**_terms(name, city, dollars), venue=f"{city}/{name}", **terms)


def notepad(*offers, full_days=False, **rest):
    """With a $50 drive each way between home and Avon, unless other legs are given."""
    legs = [each for each in offers if isinstance(each, Leg)] or both_ways(HOME, "Avon")
    names = dict.fromkeys((HOME, *(city for each in legs for city in (each.city, each.to))))
    return Notepad(
        {
            name: City(name=name, region="Land", timezone="America/Chicago", full_days=full_days)
            for name in names
        },
        legs,
        *(
            [each for each in offers if isinstance(each, kind)]
            for kind in (Stay, Restaurant, Attraction)
        ),
        **rest,
    )
