"""Records what makes a trip be planned again: a later turn, or `resume`."""

import datetime as dt
from dataclasses import dataclass

from wayhold.inventory.catalogue import Catalogue
from wayhold.ledger import events
from wayhold.ledger.commands import Ledger
from wayhold.ledger.queries import Queries
from wayhold.ledger.replay.past import standing_at
from wayhold.ledger.showing import as_trip
from wayhold.ledger.standing import Standing
from wayhold.ledger.words import Words
from wayhold.service import keys
from wayhold.service.approvals import Refused
from wayhold.trips.difference import Difference, Revised
from wayhold.trips.reading import Unclear, Understood
from wayhold.trips.request import Request
from wayhold.trips.reservations import BOUGHT
from wayhold.trips.trip import Status, Trip

MAX_VERSIONS = 500
_REVISABLE = (Status.HELD, Status.BOOKED, Status.INFEASIBLE, Status.FAILED)


class StillPlanning(Refused):
    """A turn is said of a version, so it waits for one."""


@dataclass(frozen=True)
class Asked:
    """A turn that the ledger has."""

    seq: int
    before: Trip
    """The trip that it was said of."""


class Revisions:
    def __init__(self, ledger: Ledger, queries: Queries, catalogue: Catalogue, actor: str) -> None:
        self._ledger = ledger
        self._queries = queries
        self._catalogue = catalogue
        self._actor = actor

    async def ask(self, trip: str, turn: str | Request, key: str) -> Asked | Unclear:
        """A known key is answered without reading again: "a day later" must not apply twice."""
        key = f"revise/{key}"
        while True:
            s = await self._queries.standing(trip)
            if known := await self._queries.words(trip, key):
                if not keys.is_same(known[1], turn):
                    raise keys.KeyConflict(f"the key belongs to another turn of trip {trip}")
                return Asked(
                    known[0], as_trip(await standing_at(self._queries, trip, known[0] - 1))
                )
            _require_revisable(s)
            read = await self._read(turn, s)
            if isinstance(read, Unclear):
                return read
            words = Words(asked=keys.said(turn), unmet=_unmet(s, read))
            receipt = await self._ledger.desk(trip, self._actor).revise(s, read.request, words, key)
            if receipt.is_new:
                return Asked(receipt.seq, as_trip(s))

    async def outcome(self, trip: Trip, asked: Asked) -> Revised:
        """Of the turn, as far as it has got."""
        version, applied, told = 0, False, {}
        async for event in self._queries.history(trip.id, asked.seq - 1):
            version = version or event.version
            if event.type == "trip_held":
                applied = True
            elif event.type in ("trip_infeasible", "trip_failed") and not applied:
                break
            elif event.type == "change_dropped" and event.payload["back_to"] < version:
                dropped = events.ChangeDropped.model_validate(event.payload)
                failure = (
                    None if dropped.why_not else dropped.failure or f"it was {dropped.outcome}"
                )
                applied, told = False, {"why_not": dropped.why_not, "failure": failure}
                break
        difference = Difference.between(asked.before, trip) if applied else None
        return Revised(**dict(trip) | told, applied=applied, difference=difference)

    async def resume(self, trip: str) -> None:
        """A trip that has not stopped needs no event."""
        while True:
            s = await self._queries.standing(trip)
            if s.phase == Status.FAILED or (s.phase == Status.INFEASIBLE and s.is_repair):
                move: events.Turn = events.TripResumed(after=s.seq)
            elif s.phase == Status.BOOKED and s.spoilt:
                move = events.TripReopened(after=s.seq)
            else:
                return
            if not await self._ledger.desk(trip, self._actor).turn(move):
                return

    async def _read(self, turn: str | Request, s: Standing) -> Understood | Unclear:
        from wayhold.planning.reader.turns.read import read_turn, resolve_turn

        request, now = s.asked.request, dt.datetime.now().astimezone()
        items = [item for r in s.wanted for item in r.items]
        if isinstance(turn, Request):
            return await resolve_turn(turn, request, self._catalogue, now, items)
        return await read_turn(keys.said(turn), request, items, self._catalogue, now)


def _unmet(s: Standing, read: Understood) -> tuple[str, ...]:
    """What was not applied stays listed until a booking has accepted that, or a turn answers it."""
    from wayhold.planning.reader.party import UNCOUNTED

    earlier = () if s.phase == Status.BOOKED else as_trip(s).unmet
    if read.request.travellers != s.asked.request.travellers:
        earlier = tuple(words for words in earlier if not words.startswith(UNCOUNTED))
    return tuple(dict.fromkeys(earlier + read.unmet))


def _require_revisable(s: Standing) -> None:
    if s.awaits_operator:
        raise Refused(f"trip {s.id} is waiting for an operator: see `wayhold attention`")
    if s.phase == Status.PLANNING:
        raise StillPlanning(f"trip {s.id} is still being planned")
    if s.phase == Status.CONFIRMING:
        raise Refused(f"trip {s.id} is being bought: revise it once that is over")
    if s.phase == Status.FAILED and any(r.state in BOUGHT for r in s.wanted):
        raise Refused(f"trip {s.id} failed when it was partly bought: resume or cancel it first")
    if s.phase not in _REVISABLE:
        raise Refused(f"trip {s.id} is {s.phase}, so it can't be revised: plan a new one")
    if s.version >= MAX_VERSIONS:
        raise Refused(f"trip {s.id} has reached the limit of {MAX_VERSIONS} versions")
