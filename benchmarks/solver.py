"""Times the solver alone, preparation included, on generated requests like TravelPlanner's.

./run python benchmarks/solver.py [--inventory FOLDER] [--requests N] [--seed S] [--revisions]
"""

import argparse
import asyncio
import datetime as dt
import gc
import random
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from scratch import scratch_settings

from wayhold.inventory.catalogue import Catalogue
from wayhold.inventory.importing import import_inventory
from wayhold.ledger.database import connect
from wayhold.planning.checker import violations
from wayhold.planning.solver.explain import MARGIN_DAYS, explain
from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.mend import mend
from wayhold.planning.solver.solve import OutOfWork, Solution, solve
from wayhold.service.stack.local import LocalStack
from wayhold.trips.clock import Slot
from wayhold.trips.itinerary import Itinerary
from wayhold.trips.money import Money
from wayhold.trips.notepad import Notepad
from wayhold.trips.offers import HouseRule, Mode
from wayhold.trips.reading import Vocabulary
from wayhold.trips.request import Objective, Region, Request, RoomWish
from wayhold.trips.rules.constraints import constraints

T = TypeVar("T")
CUISINES = ("American", "Chinese", "French", "Indian", "Italian", "Mediterranean", "Mexican")
PERCENTS = (100, 105, 120, 300)
"""Budgets, against the least that the trip can cost."""


def requests(
    vocabulary: Vocabulary, rng: random.Random, shapes: list[tuple[int, int]], region: str | None
) -> Iterator[Request]:
    """Each shape is nights and cities. With no region given, any that is large enough."""
    first = dt.date(2022, 3, 1) if vocabulary.historical else dt.date(2030, 3, 1)
    sizes = Counter(city.region for city in vocabulary.cities if city.region)
    while True:
        (nights, cities), start = rng.choice(shapes), first + dt.timedelta(rng.randrange(24))
        where = region or rng.choice([name for name in sizes if sizes[name] >= cities])
        yield Request(
            origin=rng.choice([city.name for city in vocabulary.cities if city.region != where]),
            destination=Region(region=where, cities=cities),
            start=start,
            end=start + dt.timedelta(nights),
            travellers=rng.choice((1, 1, 2, 2, 3, 4, 5, 6, 7, 8)),
            currency="USD",
            cuisines=rng.sample(CUISINES, rng.choice((0, 0, 2, 4))),
            house_rules=rng.sample(list(HouseRule), rng.randrange(2)),
            room_type=rng.choice((None, None, None, *RoomWish)),
            banned_modes=rng.choice(((), (), (), (Mode.FLIGHT,), (Mode.CAR,))),
        )


def turns(trip: Itinerary, notepad: Notepad) -> dict[str, tuple[Request, Notepad, Footing]]:
    """Later turns for a booked trip whose flights can't be refunded."""
    request, day = trip.request, dt.timedelta(1)
    fees = {item: item.price for item, leg in trip.legs if leg.mode == Mode.FLIGHT}
    footing = Footing(trip.cost() * 0, keep=trip.items, fees=fees, before=request)
    hotel = [item.offer.name for item in trip.items if item.slot == Slot.STAY][-1]
    changes: dict[str, dict[str, Any]] = {
        "already met": {"budget": trip.cost()},
        "a tenth less money": {"budget": Money(minor=trip.cost().minor * 9 // 10, currency="USD")},
        "two more people": {"travellers": request.travellers + 2},
        "a day later": {"start": request.start + day, "end": request.end + day},
        "a night fewer": {"end": request.end - day},
        "another hotel": {"avoid": [hotel]},
        "another mode": {"banned_modes": [trip.legs[0][1].mode]},
        "a preference": {"if_possible": {"rated": [{"rating": "4.8", "times": request.nights}]}},
    }
    made = {
        name: (Request.model_validate({**dict(request), **change}), notepad, footing)
        for name, change in changes.items()
    }
    noon = dt.datetime.combine(request.dates[request.nights // 2], dt.time(18), dt.UTC)
    later = replace(notepad, now=noon)
    begun = [item for item in trip.items if item.has_begun(later.present)]
    made["under way"] = made["another hotel"][0], later, replace(footing, fixed=begun)
    return made


class Timings:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.unproven: Counter[str] = Counter()
        self.out_of_work: Counter[str] = Counter()

    def time(self, name: str, call: Callable[[], T]) -> T:
        began = time.thread_time()
        found = call()
        self.seconds[name].append(time.thread_time() - began)
        self.unproven[name] += isinstance(found, Solution) and not found.proven
        self.out_of_work[name] += isinstance(found, OutOfWork)
        return found

    def solve(self, name: str, request: Request, pad: Notepad, objective: Objective) -> int | None:
        found = self.time(name, lambda: solve(request, pad, objective))
        if not isinstance(found, Solution):
            return None
        rules = constraints(request, pad.declares_full_days(request.origin))
        if broken := violations(found.itinerary, rules):
            raise AssertionError(f"{broken} for {request!r}")
        return found.itinerary.cost().minor

    def measure(self, request: Request, notepad: Notepad) -> None:
        """A request with no trip counts under `cheapest`, and is then explained."""

        def within(minor: int) -> Request:
            return request.model_copy(update={"budget": Money(minor=minor, currency="USD")})

        least = self.solve("cheapest", request, notepad, Objective.CHEAPEST)
        if least is None:
            self.time("explain, other causes", lambda: explain(request, notepad))
            return
        for percent in PERCENTS:
            name, tight = f"best, budget {percent}%", within(least * percent // 100)
            if self.solve(name, tight, notepad, Objective.BEST) is None:
                print(f"No trip was found within a budget that has one: {tight!r}")
        self.time("explain, $1 short", lambda: explain(within(least - 100), notepad))

    def revise(self, request: Request, notepad: Notepad) -> None:
        for objective in Objective:
            if isinstance(found := solve(request, notepad, objective), Solution):
                for name, (asked, offers, footing) in turns(found.itinerary, notepad).items():
                    revision = partial(mend, asked, offers, objective, footing)
                    self.time(f"{objective}, {name}", revision)

    def report(self, title: str) -> None:
        print(f"\n{title:<32}  runs  median     p95   worst  unproven  out of work")
        for name, seconds in sorted(self.seconds.items()):
            ranked = sorted(seconds)
            figures = (statistics.median(ranked), ranked[len(ranked) * 95 // 100], ranked[-1])
            times = "".join(f"{figure * 1e3:>8.0f}" for figure in figures)
            counts = f"{self.unproven[name]:>10}{self.out_of_work[name]:>13}"
            print(f"{name:<32}{len(ranked):>6}{times}{counts}", flush=True)


def groups(count: int) -> list[tuple[str, list[tuple[int, int]], str | None, int]]:
    return [
        ("3, 5 or 7 days in any state", [(2, 1), (4, 2), (6, 3)], None, count),
        ("7 days, 3 cities in Texas", [(6, 3)], "Texas", count),
        ("30 nights, 6 cities in Texas", [(30, 6)], "Texas", max(1, count // 10)),
    ]


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inventory", type=Path, default=Path("../shared/data/travelplanner"))
    parser.add_argument("--requests", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--revisions", action="store_true", help="time later turns instead")
    args = parser.parse_args()
    async with scratch_settings() as settings:
        endpoints = await LocalStack(settings).up(worker=False)
        async with await connect(endpoints.database_url) as pool:
            await import_inventory(pool, args.inventory)
            catalogue = Catalogue(pool)
            vocabulary = await catalogue.vocabulary()
            print("Milliseconds of the solving thread's processor time.")
            for title, shapes, region, count in groups(args.requests):
                timings = Timings()
                made = requests(vocabulary, random.Random(args.seed), shapes, region)
                measure, done = timings.revise if args.revisions else timings.measure, 0
                while done < count:
                    request = next(made)
                    notepad = await catalogue.search(request, MARGIN_DAYS)
                    # Most pairs of origin and state have no leg, which is too easy to time.
                    if any(leg.city == request.origin for leg in notepad.legs):
                        # A full collection of the catalogue's cache is not the solver's time.
                        gc.freeze()
                        measure(request, notepad)
                        done += 1
                        gc.unfreeze()
                timings.report(title)


if __name__ == "__main__":
    asyncio.run(main())
