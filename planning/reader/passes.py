"""The order in which the rules run, for a first request and for a later turn alike."""

from collections.abc import Sequence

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
from wayhold.planning.reader.corrections import apply_corrections
from wayhold.planning.reader.dates import tag_dates
from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.leftovers import withdraw_doubted
from wayhold.planning.reader.negation import Verdict, judge
from wayhold.planning.reader.numbers import tag_numbers
from wayhold.planning.reader.people import tag_people
from wayhold.planning.reader.phrases import tag_phrases
from wayhold.planning.reader.scope import mark_preferences
from wayhold.planning.reader.tokens import Token
from wayhold.trips.reading import Landmark


def tag_values(draft: Draft, known: Sequence[Landmark]) -> None:
    """A word goes to the first tagger that wants it, so the surest come first."""
    landmarks.tag_landmarks(draft, known)
    tag_numbers(draft.text)
    amounts.tag_amounts(draft.text)
    times.tag_times(draft.text)


def tag_words(draft: Draft) -> None:
    text = draft.text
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


def read_limits(draft: Draft) -> dict[Token, Verdict]:
    """Limits come first, as the `no` of `no drives over 5 hours` does not refuse driving."""
    quality.read_ratings(draft)
    transport.read_longest_drive(draft)
    times.read_windows(draft)
    money.take_negators(draft.text)
    return judge(draft.text)


def read_wishes(draft: Draft, verdicts: dict[Token, Verdict], trip: money.Trip) -> None:
    money.read_amounts(draft, trip)
    lodging.read_rooms(draft, verdicts)
    food.read_cuisines(draft, verdicts)
    transport.read_modes(draft, verdicts)
    landmarks.read_landmarks(draft, verdicts)
    quality.read_pace(draft, verdicts)
    withdraw_doubted(draft, verdicts)
    mark_preferences(draft)
