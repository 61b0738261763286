"""Reads a later turn into the whole changed request.

A turn goes through the first request's rules, and a few of its own for differences. It states
only what changes: every field that it doesn't speak of stays exactly as it was.
"""

import datetime as dt
from collections.abc import Sequence

from pydantic import ValidationError

from wayhold.planning.reader import landmarks, lodging, money, passes
from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.leftovers import leftovers
from wayhold.planning.reader.lexicon import Lexicon
from wayhold.planning.reader.tokens import Text
from wayhold.planning.reader.turns import (
    asides,
    company,
    cues,
    doubts,
    dropping,
    lifting,
    remarks,
    shifts,
    stops,
    sums,
)
from wayhold.planning.reader.turns.exchanges import read_exchanges
from wayhold.planning.reader.turns.joining import read_joining
from wayhold.planning.reader.turns.merging import merge
from wayhold.planning.reader.turns.pointing import tag_days, tag_own_names
from wayhold.planning.reader.turns.schedule import read_schedule
from wayhold.planning.reader.turns.spelling import mended
from wayhold.planning.reader.turns.standing import landmarks_of, names_for, resolve_change
from wayhold.planning.reader.turns.turn import Turn
from wayhold.planning.reader.wording import questions, quote, unclear, unreadable
from wayhold.trips.itinerary import Item
from wayhold.trips.reading import Landmark, Unclear, Understood
from wayhold.trips.request import Request

EXAMPLES = (
    'Say what should change, such as "make it $2,400", "one day later" or "a different hotel".'
)


async def read_turn(
    text: str, request: Request, items: Sequence[Item], lexicon: Lexicon, now: dt.datetime
) -> Understood | Unclear:
    """`request` is resolved, `items` are what the trip has, and `now` carries its time zone."""
    if refusal := unreadable(text, "change", EXAMPLES):
        return refusal
    names = await names_for(request, items, lexicon)
    text = mended(text, names.cuisines)
    known = landmarks_of(request, items, names)
    turn = Turn(Draft(Text(text), names, now), request, items, known)
    unmet = _read(turn, known)
    if landmarks.may_name_one(turn.text) or turn.draft.asked:
        # The trip's own names come first, so that `the museum` is the one that it has.
        cities = (
            *names.cities_of(request.destination),
            *names.cities_of(turn.now_has("destination")),
        )
        listed = await lexicon.landmarks([c for c in dict.fromkeys(cities) if c in names.by_name])
        known = [*known, *listed]
        turn = Turn(Draft(Text(text), names, now), request, items, known)
        unmet = _read(turn, known)
    if turn.draft.asked:
        return unclear(turn.draft.asked)
    try:
        asked = Request.model_validate(turn.fields())
    except ValidationError as error:
        return questions(error)
    if not (turn.understood or turn.trip or turn.draft.wishes) or (unmet and asked == request):
        return unclear([f"Wayhold can't apply {quote(text)} to the trip. {EXAMPLES}"])
    resolved = await resolve_change(names, asked, request, known, lexicon, now)
    if isinstance(resolved, Unclear):
        return resolved
    return Understood(
        request=resolved.request, unmet=tuple(dict.fromkeys((*unmet, *resolved.unmet)))
    )


async def resolve_turn(
    asked: Request, request: Request, lexicon: Lexicon, now: dt.datetime, items: Sequence[Item] = ()
) -> Understood | Unclear:
    """For a whole new request. With `items`, it can name those that are in no catalogue."""
    names = await names_for(request, items, lexicon)
    return await resolve_change(
        names, asked, request, landmarks_of(request, items, names), lexicon, now
    )


def _read(turn: Turn, known: Sequence[Landmark]) -> list[str]:
    """Changes the turn's terms, and gives what is unmet."""
    draft, text = turn.draft, turn.text
    tag_own_names(turn)
    passes.tag_values(draft, known)
    doubts.ask_about_enquiries(turn)
    steps = sums.tag_steps(text)
    shifts.tag_shifts(text, turn.request.start)
    company.tag_company(text)
    stops.tag_stops(text)
    tag_days(text)
    cues.tag_cues(text)
    passes.tag_words(draft)
    sums.tag_lone_amounts(turn)
    cues.tag_swaps(text)
    remarks.skip_old_values(turn)

    doubts.ask_about_wording(turn)
    asides.hand_back_asides(text)
    joined = read_joining(turn)
    lifting.read_allowances(turn)
    cues.tag_permissions(text)
    read_exchanges(turn)
    asides.hand_back_complaints(text)
    dropping.mark_dropped(turn)
    lifting.read_topics(turn)
    remarks.skip_the_budget(turn)
    shifts.read_shifts(turn)
    verdicts = passes.read_limits(draft)
    lifting.lift_refusals_in_lists(turn, verdicts)
    read_schedule(turn, stops.read_stops(turn, verdicts))
    lodging.read_house_rules(draft, verdicts)
    remarks.read_refused_rules(turn, verdicts)
    company.read_company(turn, verdicts, joined)
    cues.excuse_verbs(text)
    currency = [turn.request.trip_currency]
    trip = money.Trip(max(turn.now_has("travellers"), 1), max(turn.nights, 1), currency, [])
    passes.read_wishes(draft, verdicts, trip)
    doubts.doubt_wishes(turn)
    sums.apply_steps(turn, steps)
    dropping.report_undropped(turn)
    if not draft.asked:
        merge(turn)
        shifts.fit_nights(turn)
    cues.excuse_verbs(text)
    remarks.expose_changes(turn)
    return leftovers(draft)
