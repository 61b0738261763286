"""`mend` against the exhaustive search, on seeded later turns."""

import datetime as dt
import random
from dataclasses import replace

from pydantic import ValidationError

from tests.solver.mending import cents, equals_the_oracle, fees_of, under_way
from tests.solver.worlds import more_wishes
from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.solve import Solution, solve
from wayhold.trips.request import Objective, Region, Request, Wishes


def is_exact(request, notepad, seed):
    """Revises the trip of each objective twice over, and returns the outcomes."""
    rng, outcomes = random.Random(seed), []
    for objective in Objective:
        found = solve(request, notepad, objective)
        for _ in range(2 * isinstance(found, Solution)):
            trip = found.itinerary
            try:
                asked = Request.model_validate({**dict(request), **_turn(trip, seed, rng)})
            except ValidationError:
                continue
            keep = [item for item in trip.items if rng.random() < 0.95]
            former = [item for item in trip.items if item not in keep]
            spent = cents(rng.choice((0, 0, 2500)))
            offers, footing = notepad, Footing(spent, (), keep, former, fees_of(keep, rng), request)
            if rng.random() < 0.3:
                offers, footing = under_way(request, notepad, footing, rng)
            if not isinstance(asked.destination, Region):
                offers = _only(offers, {asked.origin, *asked.destination})
            outcomes.append(equals_the_oracle(asked, offers, objective, footing))
    return outcomes


def _only(notepad, names):
    """What a search for these cities finds."""
    cities = {name: city for name, city in notepad.cities.items() if name in names}
    offers = [it for it in notepad.offers if {it.city, getattr(it, "to", it.city)} <= names]
    return replace(notepad, cities=cities).holding(offers)


def _turn(trip, seed, rng):
    request, day = trip.request, dt.timedelta(rng.choice((1, -1)))
    cities = [stop.city for stop in trip.stops]
    return rng.choice(
        [
            {"start": request.start + day, "end": request.end + day},
            {"end": request.end + day},
            {"start": request.start + day},
            {"travellers": request.travellers + day.days},
            {"budget": cents(trip.cost().minor * rng.choice((80, 95, 130)) // 100)},
            {"avoid": [rng.choice(trip.items).offer.name]},
            {"destination": rng.choice((cities[1:], Region(region="Land", cities=len(cities))))},
            {name: getattr(Wishes(), name) for name in Wishes.model_fields if rng.random() < 0.7},
            more_wishes(seed, rng),
            more_wishes(seed, rng),
            {"if_possible": more_wishes(seed, rng)},
        ]
    )
