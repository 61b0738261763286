"""A trip's past: at an event, or as one of its versions last stood."""

import datetime as dt
import re
from collections.abc import Mapping, Sequence

from wayhold.ledger.events import ChangeDropped, Event
from wayhold.ledger.records import moments
from wayhold.ledger.records.answers import BadQuery, Comparison, Past, When
from wayhold.ledger.replay.fold import fold
from wayhold.ledger.replay.past import as_standing
from wayhold.ledger.showing import as_trip
from wayhold.ledger.words import Words
from wayhold.trips.difference import Difference
from wayhold.trips.trip import Status, Trip

_DROPPED_AS = {"withdrawn": Status.CANCELLED}
_ENDINGS = ("trip_cancelled", "trip_expired")


class Versions:
    def __init__(self, events: Sequence[Event], words: Mapping[int, Words]) -> None:
        self._events, self._words = events, words
        self._last: dict[int, int] = {}
        self._whole: dict[int, int] = {}
        """The same, but before a cancellation or expiry let everything go."""
        self._parent: dict[int, int] = {}
        self._dropped: dict[int, Event] = {}
        self._current, ended = 0, False
        for event, following in zip(events, [*events[1:], None], strict=True):
            self._parent.setdefault(event.version, self._current)
            self._current = event.version
            ended = ended or event.type in _ENDINGS
            if event.type == "change_dropped":
                self._dropped[event.version], self._current = event, event.payload["back_to"]
            # What the ledger reopens at once has never stood.
            if not (following and following.key == f"{event.key}/reopen"):
                self._last[self._current] = event.seq
                if not ended:
                    self._whole[self._current] = event.seq

    def at(self, when: When, now: dt.datetime) -> Past:
        seq = moments.seq_at(self._events, when, now)
        return self._past(self._trip(seq), seq)

    def version(self, version: int | str) -> Past:
        return self._stood(self._number(version), self._last)

    def compare(self, old: int | str | None, new: int | str | None) -> Comparison:
        latest = max(self._parent)
        after = self._number(new) if new is not None else latest if old is None else self._current
        before = self._parent[after] if old is None else self._number(old)
        if not before:
            trip = self._events[0].trip
            raise BadQuery(f"trip {trip} has no earlier version to compare with: {self._has()}")
        pasts = [self._stood(number, self._whole) for number in (before, after)]
        was, now = (past.trip for past in pasts)
        difference = dict(Difference.between(was, now))
        planned = all(_has_itinerary(past) for past in pasts)
        return Comparison(
            **difference | ({} if planned else {"swaps": (), "kept": 0}),
            old_status=was.status,
            new_status=now.status,
            has_itineraries=planned,
            notes=tuple(dict.fromkeys(filter(None, map(self._note, pasts)))),
        )

    def _number(self, version: int | str) -> int:
        found = re.fullmatch(r"[vV]?([0-9]{1,9})", str(version).strip())
        if not found or int(found[1]) not in self._parent:
            trip = self._events[0].trip
            raise BadQuery(f"trip {trip} has no version {str(version)[:40]!r}: {self._has()}")
        return int(found[1])

    def _has(self) -> str:
        latest = max(self._parent)
        return f"it has versions 1 to {latest}" if latest > 1 else "it has only version 1"

    def _stood(self, number: int, last: Mapping[int, int]) -> Past:
        trip = self._trip(last[number])
        if not (event := self._dropped.get(number)):
            return self._past(trip, last[number])
        body = event.body
        assert isinstance(body, ChangeDropped)
        status = _DROPPED_AS.get(body.outcome) or Status(body.outcome)
        if trip.status == Status.PLANNING:
            nothing = trip.total * 0
            breakdown = dict.fromkeys(trip.breakdown, nothing)
            trip = trip.model_copy(update={"days": (), "total": nothing, "breakdown": breakdown})
        ending = {"status": status, "why_not": body.why_not, "failure": body.failure}
        trip = trip.model_copy(update={**ending, "fallback": None, "deadline": None})
        return self._past(trip, event.seq, dropped=True)

    def _trip(self, seq: int) -> Trip:
        state = None
        for event in self._events[:seq]:
            state = fold(state, event, event.body)
        assert state
        return as_trip(as_standing(state, self._words.get(state.version.asked)))

    def _past(self, trip: Trip, seq: int, *, dropped: bool = False) -> Past:
        when = moments.stamps(self._events)[seq - 1]
        return Past(trip=trip, seq=seq, when=when, latest=len(self._events), dropped=dropped)

    def _note(self, past: Past) -> str | None:
        trip = past.trip
        why = trip.why_not.summary if trip.why_not else trip.failure or ""
        if event := self._dropped.get(trip.version):
            outcome, back_to = event.payload["outcome"], event.payload["back_to"]
            fate = f"was dropped ({outcome}) at event {event.seq}, so version {back_to} stood"
        elif trip.status in (Status.INFEASIBLE, Status.FAILED):
            fate = "failed" if trip.failure else "was infeasible"
        elif trip.status == Status.PLANNING:
            fate = "is being planned" if past.seq == past.latest else "was never fully planned"
        elif trip.fallback:
            took = "has not taken" if trip.version == self._current else "never took"
            fate = f"{took} over from version {trip.fallback.version}"
        else:
            return None
        return f"Version {trip.version} {fate}. {why}".strip()


def _has_itinerary(past: Past) -> bool:
    trip = past.trip
    return bool(trip.items) and trip.status not in (Status.PLANNING, Status.FAILED)
