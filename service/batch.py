"""Planning many trips from JSON Lines."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from pydantic import BaseModel, JsonValue, ValidationError
from pydantic_core import to_json

from wayhold.service.approvals import Refused
from wayhold.service.client import Wayhold
from wayhold.service.keys import KeyConflict
from wayhold.service.requests import MAX_BYTES, parse_request
from wayhold.trips.difference import Revised
from wayhold.trips.reading import Unclear
from wayhold.trips.request import Objective, Request
from wayhold.trips.trip import Status, Trip

AT_ONCE = 12
READ_AHEAD = 256
"""Answers kept waiting behind a slow trip."""
MAX_TURNS = 50


class Line(BaseModel):
    """Other keys are ignored, so a benchmark's answers never reach the planner."""

    idx: JsonValue = None
    query: JsonValue = None
    request: JsonValue = None
    then: JsonValue = None

    @property
    def turns(self) -> list[str] | None:
        """None where they are malformed."""
        given = [self.then] if isinstance(self.then, str) else self.then or []
        if not isinstance(given, list) or len(given) > MAX_TURNS:
            return None
        texts = [turn for turn in given if isinstance(turn, str)]
        return texts if texts == given else None

    def asked(self) -> str | Request | Unclear:
        if self.turns is None:
            return _unclear(f'"then" must be a list of up to {MAX_TURNS} texts.')
        if isinstance(self.query, str) and self.request is None:
            return self.query
        if self.request is None or self.query is not None:
            return _unclear('A line needs either "query", a text, or "request", an object.')
        return parse_request(to_json(self.request))


@dataclass(frozen=True)
class Answer:
    line: int
    """In the file, counting from 1."""
    idx: JsonValue
    """The line's own, or else its place among the lines that aren't blank."""
    query: str | None
    result: Trip | Unclear
    """After the last turn."""
    not_applied: tuple[str, ...] = ()
    """Why the trip doesn't meet each of the later turns that it doesn't."""


async def plan_batch(
    client: Wayhold,
    lines: BinaryIO,
    *,
    objective: Objective = Objective.BEST,
    key: str | None = None,
    wait: bool = True,
) -> AsyncIterator[Answer]:
    """One answer for each line, in order. With a `key`, running it again plans nothing twice."""
    places = asyncio.Semaphore(AT_ONCE)

    async def begin(
        asked: str | Request, turns: dict[int, str], key: str | None
    ) -> tuple[Trip | Unclear, dict[int, str]]:
        """The trip, and the turns that are left once one has answered any question."""
        openings = [(asked, turns)]
        if isinstance(asked, str):
            openings += [
                (f"{asked}\n{answer}", {n: turn for n, turn in turns.items() if n != number})
                for number, answer in turns.items()
            ]
        questions = None
        for opening, rest in openings:
            try:
                trip = await client.plan(opening, objective=objective, key=key, wait=wait)
            except KeyConflict as conflict:
                trip = _unclear(str(conflict))
            if not isinstance(trip, Unclear):
                return trip, rest
            questions = questions or trip
        return questions or trip, {}

    async def converse(place: int, line: Line) -> tuple[Trip | Unclear, tuple[str, ...]]:
        if isinstance(asked := line.asked(), Unclear):
            return asked, ()
        turns = dict(enumerate(line.turns or [], start=1))
        trip, turns = await begin(asked, turns, key and f"{key}/{place}")
        if isinstance(trip, Unclear):
            return trip, ()
        missed: list[str] = []
        for number, turn in turns.items():
            waits = wait or number < max(turns)
            revised = await client.revise(trip.id, turn, key=key and str(number), wait=waits)
            if isinstance(revised, Unclear):
                where = f"Trip {trip.id} stands as it was before turn {number}, which is unclear."
                return Unclear(questions=(where, *revised.questions)), ()
            trip = revised
            # With no version to go back to, a turn stays in the request for the next to build on.
            if revised.status not in (Status.INFEASIBLE, Status.FAILED) and (
                why := _why_not(revised)
            ):
                missed.append(f"Turn {number}: {why}")
        return trip, tuple(missed)

    async def answer(place: int, number: int, line: Line | Unclear) -> Answer:
        if isinstance(line, Unclear):
            return Answer(number, place, None, line)
        idx = place if line.idx is None else line.idx
        query = line.query if isinstance(line.query, str) else None
        try:
            async with places:
                return Answer(number, idx, query, *await converse(place, line))
        except (KeyConflict, Refused) as error:
            return Answer(number, idx, query, _unclear(str(error)))

    pending: asyncio.Queue[asyncio.Future[Answer] | None] = asyncio.Queue(READ_AHEAD)

    async def read_on() -> None:
        source = enumerate(_parse(lines), start=1)
        try:
            # In a thread, so that answers go out while a pipe is waiting for its next line.
            while following := await asyncio.to_thread(next, source, None):
                place, (number, line) = following
                await pending.put(asyncio.create_task(answer(place, number, line)))
        finally:
            await pending.put(None)

    reader = asyncio.create_task(read_on())
    try:
        while task := await pending.get():
            yield await task
        await reader
    finally:
        reader.cancel()
        while not pending.empty():
            if task := pending.get_nowait():
                task.cancel()


def _parse(lines: BinaryIO) -> Iterator[tuple[int, Line | Unclear]]:
    for number, raw in enumerate(iter(lambda: lines.readline(MAX_BYTES + 1), b""), start=1):
        if len(raw) > MAX_BYTES:
            while raw and not raw.endswith(b"\n"):
                raw = lines.readline(MAX_BYTES)
            yield number, _unclear(f"Line {number} is over the limit of {MAX_BYTES:,} bytes.")
            continue
        try:
            if text := raw.decode("utf-8-sig").strip():
                yield number, Line.model_validate_json(text)
        except UnicodeDecodeError:
            yield number, _unclear(f"Line {number} is not UTF-8 text: save the file as UTF-8.")
        except ValidationError as error:
            cause = error.errors()[0]["msg"].replace("at line 1 column", "at column")
            yield number, _unclear(f"Line {number} is not a JSON object. {cause}.")


def _why_not(revised: Revised) -> str | None:
    return revised.why_not.summary if revised.why_not else revised.failure


def _unclear(question: str) -> Unclear:
    return Unclear(questions=(question,))
