"""The Checker. It is always code, whoever proposed the trip."""

from wayhold.trips.bargain import Violation
from wayhold.trips.itinerary import Itinerary
from wayhold.trips.rules.common_sense import COMMON_SENSE
from wayhold.trips.rules.constraints import Constraints


def violations(trip: Itinerary, constraints: Constraints) -> list[Violation]:
    """Every broken hard rule, with its day. None means that the trip is valid."""
    return [
        Violation(rule=rule.name, day=date and trip.request.day_of(date), detail=detail)
        for rule in (*COMMON_SENSE, *constraints.hard)
        for date, detail in rule.faults(trip)
    ]
