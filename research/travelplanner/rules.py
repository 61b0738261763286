"""The benchmark's 13 rules.

They give the official evaluator's verdicts, lenient ones included, so they are no guide to what a
valid trip is. Where that evaluator would stop with an exception, the rule fails.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from wayhold.research.travelplanner.plans import FIELDS, MEALS, Day, name_and_city
from wayhold.research.travelplanner.queries import Query
from wayhold.research.travelplanner.sandbox import Sandbox, Stay

ROOM_TYPES = {
    "entire room": "Entire home/apt",
    "private room": "Private room",
    "shared room": "Shared room",
}
BANNED_WORDS = {"no flight": "Flight", "no self-driving": "Self-driving"}
# The benchmark's annotation tool wrote this as the city of each day after a trip's end.
UNUSED_DAY = "You don't need to fill in"


@dataclass(frozen=True)
class Case:
    query: Query
    days: Sequence[Day]
    sandbox: Sandbox

    @property
    def cities(self) -> list[str]:
        return [city for day in self.days for city in day.cities]

    @property
    def stays(self) -> list[Stay]:
        """One for each night. Needs `in_sandbox` to have passed."""
        return [self.sandbox.stays.matching(day.stay)[0] for day in self.days if day.stay]


def _all_differ(entries: Iterable[str]) -> bool:
    listed = list(entries)
    return len(set(listed)) == len(listed)


def _sets_out_properly(case: Case) -> bool:
    """Every day's place can be read, and any travel on the first day leaves from the origin."""
    first = case.days[0]
    return all(day.cities for day in case.days) and (
        not first.travels or first.cities[0] == case.query.org
    )


def route(case: Case) -> bool:
    cities, states = case.cities, case.sandbox.states
    if not _sets_out_properly(case) or len(cities) < 3 or cities[0] != cities[-1]:
        return False
    visits = [(city, len(list(mentions))) for city, mentions in groupby(cities)]
    if len(visits) > 1:
        *outward, (_, mentions_at_end) = visits
        if mentions_at_end > 1 or not _all_differ(city for city, _ in outward):
            return False
        # A city is arrived at and left, so one mention means a jump.
        if any(mentions == 1 for _, mentions in outward[1:]):
            return False
    return all(city in states for city in cities) and (
        case.query.days <= 3 or all(states[city] == case.query.dest for city in cities[1:-1])
    )


def restaurants(case: Case) -> bool:
    return _all_differ(meal for day in case.days for meal in day.meals)


def attractions(case: Case) -> bool:
    return _all_differ(sight for day in case.days for sight in day.attractions)


def min_nights(case: Case) -> bool:
    if any(day.fields.get("accommodation") is None for day in case.days):
        return False
    for entry, nights in groupby(day.stay for day in case.days):
        found = case.sandbox.stays.matching(entry)
        if len(found) == 1 and len(list(nights)) < found[0].minimum_nights:
            return False
    return True


def modes(case: Case) -> bool:
    def mode(text: str) -> str | None:
        return next((word for word in ("taxi", "self-driving", "flight") if word in text), None)

    used = {mode(day.transport.lower()) for day in case.days}
    mixed = "self-driving" in used and not used.isdisjoint({"taxi", "flight"})
    return bool(case.days[0].transport) and not mixed


def in_city(case: Case) -> bool:
    def passes(day: Day) -> bool:
        # On a day without travel the official evaluator takes each letter for a city.
        cities = day.cities if day.travels else tuple(day.cities[0])
        venues = day.meals + day.attractions
        return (
            (not day.transport or all(city in day.transport for city in cities))
            and all(any(city in venue for city in cities) for venue in venues)
            and (not day.stay or cities[-1] in day.stay)
        )

    return all(day.cities and passes(day) for day in case.days)


def _transport_cost(day: Day, sandbox: Sandbox, party: int) -> float | None:
    """None if the sandbox lacks it. A flight's date is ignored, and an unknown mode is free."""
    if (number := day.flight_number) is not None:
        return sandbox.fares[number] * party if (number, *day.leg) in sandbox.flights else None
    for word, dollars_a_km, seats in (("self-driving", 0.05, 5), ("taxi", 1, 4)):
        if word in day.transport.lower():
            km = sandbox.roads.get(day.leg)
            return None if km is None else int(km * dollars_a_km) * math.ceil(party / seats)
    return 0


def in_sandbox(case: Case) -> bool:
    sandbox = case.sandbox
    return all(
        "transportation" in day.fields
        and _transport_cost(day, sandbox, party=1) is not None
        and all(map(sandbox.restaurants.matching, day.meals))
        and all(map(sandbox.attractions.matching, day.attractions))
        and (not day.stay or sandbox.stays.matching(day.stay))
        for day in case.days
    )


def complete(case: Case) -> bool:
    def has_all_it_needs(day: Day) -> bool:
        # Each need has its own test of a travel day. "Sacramento (California)" passes one.
        leaves, arrives = "from " in day.place, " to " in day.place
        needs = {
            "transportation": leaves or "to " in day.place,
            "attraction": not (leaves or arrives),
            **dict.fromkeys(MEALS, not leaves),
        }
        return (
            len(day.fields) == len(FIELDS)
            and not day.place.startswith(UNUSED_DAY)
            and not any(needed and day.blank(field) for field, needed in needs.items())
        )

    query, days = case.query, case.days
    return (
        len(days) == query.days
        and _sets_out_properly(case)
        and len(set(case.cities) - {query.org}) == query.visiting_city_number
        and all(map(has_all_it_needs, days))
        and not any(day.blank("accommodation") for day in days[:-1])
        and sum(day.filled for day in days) >= 3 * query.days
    )


def total_cost(case: Case) -> float:
    sandbox, party = case.sandbox, case.query.people_number
    meals = [sandbox.restaurants.matching(meal)[0] for day in case.days for meal in day.meals]
    return (
        sum(_transport_cost(day, sandbox, party) or 0 for day in case.days)
        + sum(meal.price * party for meal in meals)
        + sum(stay.price * math.ceil(party / stay.sleeps) for stay in case.stays)
    )


def budget(case: Case) -> bool:
    return total_cost(case) <= case.query.budget


def house_rule(case: Case) -> bool:
    ban = f"No {case.query.local_constraint.house_rule}"
    return not any(ban in stay.house_rules for stay in case.stays)


def room_type(case: Case) -> bool:
    wanted = case.query.local_constraint.room_type
    booked = {stay.room_type for stay in case.stays}
    if wanted in ROOM_TYPES:
        return booked <= {ROOM_TYPES[wanted]}
    return ROOM_TYPES["shared room"] not in booked


def cuisine(case: Case) -> bool:
    # A meal in the origin city doesn't count, and neither does the rest of that day's meals.
    menus = [
        case.sandbox.restaurants.matching(meal)[0].cuisines
        for day in case.days
        for meal in takewhile(lambda meal: name_and_city(meal)[1] != case.query.org, day.meals)
    ]
    wanted = case.query.local_constraint.cuisine or ()
    return all(any(kind in menu for menu in menus) for kind in wanted)


def transport(case: Case) -> bool:
    ban = case.query.local_constraint.transportation
    return ban is None or not any(BANNED_WORDS[ban] in day.transport for day in case.days)


def _by_name(*rules: Callable[[Case], bool]) -> dict[str, Callable[[Case], bool]]:
    return {rule.__name__: rule for rule in rules}


COMMONSENSE = _by_name(
    route, restaurants, attractions, min_nights, modes, in_city, in_sandbox, complete
)
HARD = _by_name(budget, house_rule, room_type, cuisine, transport)


def hard_rules_of(query: Query) -> list[str]:
    wishes = query.local_constraint
    asked = {
        "budget": True,
        "house_rule": wishes.house_rule,
        "room_type": wishes.room_type,
        "cuisine": wishes.cuisine,
        "transport": wishes.transportation,
    }
    return [name for name in HARD if asked[name]]


def judge(query: Query, days: Sequence[Day], sandbox: Sandbox) -> dict[str, bool]:
    """Hard rules are judged only for a plan that is complete and in the sandbox."""
    if not days:
        return dict.fromkeys(COMMONSENSE, False)
    case = Case(query, days[: query.days], sandbox)
    verdicts = {name: rule(case) for name, rule in COMMONSENSE.items()}
    if verdicts["complete"] and verdicts["in_sandbox"]:
        verdicts |= {name: HARD[name](case) for name in hard_rules_of(query)}
    return verdicts
