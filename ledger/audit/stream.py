"""One trip's events, each checked against all that came before it."""

import datetime as dt
from typing import Any, NamedTuple, cast

from pydantic import ValidationError

from wayhold.ledger import events
from wayhold.ledger.audit import limits, moves, steps
from wayhold.ledger.audit.dossier import Dossier
from wayhold.ledger.audit.report import Broken, Flaw, require
from wayhold.ledger.events import SCHEMA, Body, Event
from wayhold.ledger.replay.fold import fold
from wayhold.ledger.replay.state import TripState

CLOCK_SLACK = dt.timedelta(minutes=1)
"""A clock may have been corrected since an event, and a standby has its own."""


class Entry(NamedTuple):
    """An event as it was found."""

    fields: dict[str, Any]
    digest: bytes
    """The hash that its other fields give."""
    line: int | None = None

    @property
    def is_intact(self) -> bool:
        return self.fields.get("hash") == self.digest.hex()

    def flaw(self, why: str, trip: str | None = None) -> Flaw:
        seq = self.fields.get("seq")
        return Flaw(
            trip=trip or name(self.fields.get("trip")),
            seq=seq if isinstance(seq, int) and abs(seq) < 2**31 else None,
            type=name(self.fields.get("type")),
            line=self.line,
            why=why,
        )


def name(found: object) -> str | None:
    """A forged event may have anything where a name belongs."""
    return found[:200].encode(errors="replace").decode() if isinstance(found, str) else None


class Stream:
    """After its first flaw it only collects hashes, since no later state can be believed."""

    def __init__(self, trip: str, sealed_until: str = "", now: dt.datetime | None = None) -> None:
        """`now` is by the clock that dated the events, which a file doesn't come with."""
        self.trip = trip
        self.state: TripState | None = None
        self.flaw: Flaw | None = None
        self.hashes: list[bytes] = []
        self.sealed = 0
        """How many of its events are old enough for the seal."""
        self._sealed_until = sealed_until
        self._latest = now and now + CLOCK_SLACK
        self._past = Dossier()
        self._last: Entry | None = None

    def take(self, entry: Entry) -> Body | None:
        """None where the trip has a flaw."""
        self.hashes.append(entry.digest)
        if str(entry.fields.get("time")) <= self._sealed_until:
            self.sealed = len(self.hashes)
        if self.flaw:
            return None
        self._last = entry
        try:
            return self._admit(entry)
        except Broken as broken:
            why = str(broken)
        except ValidationError as error:
            first = error.errors()[0]
            why = f"it is malformed: {'.'.join(map(str, first['loc']))}: {first['msg']}"
        except (LookupError, ValueError, TypeError, ArithmeticError, OSError) as error:
            # Such as a time zone that doesn't exist, or a date at the end of the calendar.
            why = f"it can't be replayed: {error!r}"
        self.flaw = entry.flaw(why[:500], self.trip)
        return None

    def close(self) -> None:
        if self._past.owes_reopening and self._last and not self.flaw:
            self.flaw = self._last.flaw("the trip_reopened that must follow it is missing")

    def _admit(self, entry: Entry) -> Body:
        require(entry.is_intact, "its hash is not that of its content")
        event, t, past = Event.model_validate(entry.fields), self.state, self._past
        _check_link(t, past, event, entry.fields["time"])
        if self._latest and event.time > self._latest:
            raise Broken(f"it is dated {entry.fields['time']}, which is in the future")
        body = event.body
        if t is None:
            require(body.type == "trip_opened", "a trip must start with trip_opened")
        elif "reservation" in event.payload:
            steps.check_step(t, past, cast("events.AnyStep", body))
        else:
            past.owes_reopening = False
            moves.check_move(t, past, event, body)
        if t and body.type == "trip_held":
            limits.check_rules(t, event)
        t = self.state = fold(t, event, body)
        past.note(event, body)
        if body.type == "day_reserved":
            limits.check_claims(t, event.seq)
            limits.check_limits(t)
            limits.check_own_share(t, body)
        elif body.type == "items_carried" or (body.type == "change_dropped" and not t.fallback):
            limits.check_claims(t)
        elif body.type == "trip_opened":
            require(body.request.currency, "its request has no currency")
        return body


def _check_link(t: TripState | None, past: Dossier, event: Event, time: object) -> None:
    seq = t.seq + 1 if t else 1
    if event.seq != seq:
        raise Broken(f"event {seq} belongs here: one is missing, repeated or out of order")
    require(event.previous == (t and t.hash), "it doesn't follow from the event before it")
    if event.schema_version != SCHEMA:
        raise Broken(f"it has schema {event.schema_version}, which this Wayhold doesn't know")
    # A seal compares times as text.
    as_written = isinstance(time, str) and len(time) == 27 and time[10::16] == "TZ"
    require(as_written and event.time.tzinfo == dt.UTC, "its time is not as the ledger writes it")
    require(not t or t.updated <= event.time, "it is earlier than the event before it")
    require(event.key not in past.keys, "an earlier event has its key")
    require("type" not in event.payload, "its payload has a type of its own")
    if past.owes_reopening and event.type != "trip_reopened":
        raise Broken("the event before it spoilt the trip, which was not reopened")
    version = t.version.number if t else 1
    if event.type in ("trip_revised", "trip_reopened"):
        version = past.latest_version + 1
    if event.version != version:
        raise Broken(f"it is of version {event.version}, and the trip is at {version}")
