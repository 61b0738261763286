"""Reads a request written in ordinary English.

Rules tag what they recognise and then use it up. What is left over is harmless filler, or is
reported, so no wish is lost for want of a rule.
"""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from wayhold.planning.reader import landmarks, lodging, money, passes
from wayhold.planning.reader.assembly import assemble
from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.leftovers import leftovers
from wayhold.planning.reader.lexicon import Lexicon
from wayhold.planning.reader.names import Gazetteer
from wayhold.planning.reader.party import read_party
from wayhold.planning.reader.period import read_period
from wayhold.planning.reader.resolve import resolve_in
from wayhold.planning.reader.route import Route, read_route
from wayhold.planning.reader.tokens import Text
from wayhold.planning.reader.wording import questions, unclear, unreadable
from wayhold.trips.reading import Landmark, Unclear, Understood
from wayhold.trips.request import Request

EXAMPLE = "Denver to Austin, May 3 to 7, 2 people, budget $2,000"


@dataclass
class Reading:
    draft: Draft
    route: Route
    fields: dict[str, Any]
    unmet: list[str]


async def read(text: str, lexicon: Lexicon, now: dt.datetime) -> Understood | Unclear:
    """`now` carries its time zone."""
    if refusal := unreadable(text, "request", f'Describe a trip, such as "{EXAMPLE}".'):
        return refusal
    names = Gazetteer(await lexicon.vocabulary())
    known: Sequence[Landmark] = ()
    reading = _read(Draft(Text(text), names, now), known)
    if landmarks.may_name_one(reading.draft.text) and (cities := _cities(reading)):
        # A name such as `Seattle Art Museum` changes what its words mean, so start again.
        known = await lexicon.landmarks(cities)
        reading = _read(Draft(Text(text), names, now), known)
    if reading.draft.asked:
        return unclear(reading.draft.asked)
    try:
        request = Request.model_validate(reading.fields)
    except ValidationError as error:
        return questions(error)
    resolved = await resolve_in(names, request, lexicon, now, known)
    if isinstance(resolved, Unclear):
        return resolved
    unmet = tuple(dict.fromkeys((*reading.unmet, *resolved.unmet)))
    return Understood(request=resolved.request, unmet=unmet)


def _cities(reading: Reading) -> list[str]:
    route, names = reading.route, reading.draft.names
    cities = (*names.cities_of(route.destination or ()), *route.stops.values())
    return [city for city in dict.fromkeys(cities) if city in names.by_name]


def _read(draft: Draft, known: Sequence[Landmark]) -> Reading:
    passes.tag_values(draft, known)
    passes.tag_words(draft)
    verdicts, names = passes.read_limits(draft), draft.names
    route = read_route(draft, verdicts)
    period = read_period(draft, route)
    lodging.read_house_rules(draft, verdicts)
    travellers = read_party(draft, verdicts)
    nights = max((period[1] - period[0]).days, 1) if period else 1
    sold = names.currencies(route.destination or ())
    at_origin = names.currencies([route.origin] if route.origin else ())
    passes.read_wishes(draft, verdicts, money.Trip(travellers, nights, sold, at_origin))
    unmet = leftovers(draft)
    start, end = period or (None, None)
    trip = {"origin": route.origin, "destination": route.destination, "travellers": travellers}
    return Reading(draft, route, assemble(draft) | trip | {"start": start, "end": end}, unmet)
