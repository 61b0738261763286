"""Reads a request written in ordinary English.

Rules tag what they recognise and then use it up. What is left over is harmless filler, or is
reported, so no wish is lost for want of a rule.
"""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from wayhold.planning.reader import (
    amounts,
    food,
    landmarks,
    lodging,
    money,
    places,
    quality,
    times,
    transport,
)
from wayhold.planning.reader.assembly import assemble
from wayhold.planning.reader.corrections import apply_corrections
from wayhold.planning.reader.dates import tag_dates
from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.leftovers import leftovers, withdraw_doubted
from wayhold.planning.reader.lexicon import Lexicon
from wayhold.planning.reader.names import Gazetteer
from wayhold.planning.reader.negation import judge
from wayhold.planning.reader.numbers import tag_numbers
from wayhold.planning.reader.party import read_party
from wayhold.planning.reader.people import tag_people
from wayhold.planning.reader.period import read_period
from wayhold.planning.reader.phrases import tag_phrases
from wayhold.planning.reader.resolve import resolve_in
from wayhold.planning.reader.route import Route, read_route
from wayhold.planning.reader.scope import mark_preferences
from wayhold.planning.reader.tokens import Text
from wayhold.planning.reader.wording import questions, unclear
from wayhold.trips.reading import Landmark, Unclear, Understood
from wayhold.trips.request import MAX_TEXT, Request

EXAMPLE = "Denver to Austin, May 3 to 7, 2 people, budget $2,000"


@dataclass
class Reading:
    draft: Draft
    route: Route
    fields: dict[str, Any]
    unmet: list[str]


async def read(text: str, lexicon: Lexicon, now: dt.datetime) -> Understood | Unclear:
    """`now` carries its time zone."""
    if len(text) > MAX_TEXT:
        limit = f"The request has {len(text):,} characters, and the limit is {MAX_TEXT:,}."
        return unclear([f"{limit} Shorten it."])
    if not any(map(str.isalnum, text)):
        return unclear([f'The request is empty. Describe a trip, such as "{EXAMPLE}".'])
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
    _tag(draft, known)
    text, names = draft.text, draft.names
    # Limits come first, as the `no` of `no drives over 5 hours` does not refuse driving.
    quality.read_ratings(draft)
    transport.read_longest_drive(draft)
    times.read_windows(draft)
    money.take_negators(text)
    verdicts = judge(text)
    route = read_route(draft, verdicts)
    period = read_period(draft, route)
    lodging.read_house_rules(draft, verdicts)
    travellers = read_party(draft, verdicts)
    nights = max((period[1] - period[0]).days, 1) if period else 1
    sold = names.currencies(route.destination or ())
    at_origin = names.currencies([route.origin] if route.origin else ())
    money.read_amounts(draft, money.Trip(travellers, nights, sold, at_origin))
    lodging.read_rooms(draft, verdicts)
    food.read_cuisines(draft, verdicts)
    transport.read_modes(draft, verdicts)
    landmarks.read_landmarks(draft, verdicts)
    quality.read_pace(draft, verdicts)
    withdraw_doubted(draft, verdicts)
    mark_preferences(draft)
    unmet = leftovers(draft)
    start, end = period or (None, None)
    trip = {"origin": route.origin, "destination": route.destination, "travellers": travellers}
    return Reading(draft, route, assemble(draft) | trip | {"start": start, "end": end}, unmet)


def _tag(draft: Draft, known: Sequence[Landmark]) -> None:
    """A word goes to the first tagger that wants it, so the surest come first."""
    text = draft.text
    landmarks.tag_landmarks(draft, known)
    tag_numbers(text)
    amounts.tag_amounts(text)
    times.tag_times(text)
    tag_phrases(text)
    quality.tag_ratings(text)
    places.tag_places(draft)
    tag_dates(draft)
    places.tag_areas(draft)
    food.tag_cuisines(draft)
    transport.tag_modes(draft)
    lodging.tag_lodging(text)
    quality.tag_pace(text)
    tag_people(text)
    amounts.tag_bare_amounts(text)
    apply_corrections(text)
