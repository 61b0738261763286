"""Planning many trips from JSON Lines."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from pydantic import BaseModel, JsonValue, ValidationError
from pydantic_core import to_json

from wayhold.service.client import KeyConflict, Wayhold
from wayhold.service.requests import MAX_BYTES, parse_request
from wayhold.trips.reading import Unclear
from wayhold.trips.request import Objective, Request
from wayhold.trips.trip import Trip

AT_ONCE = 12
READ_AHEAD = 256
"""Answers kept waiting behind a slow trip."""


class Line(BaseModel):
    """Other keys are ignored, so a benchmark's answers never reach the planner."""

    idx: JsonValue = None
    query: JsonValue = None
    request: JsonValue = None
    then: JsonValue = None

    def asked(self) -> str | Request | Unclear:
        if self.then:
            return _unclear('This release can\'t apply later turns ("then"): say it all at once.')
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

    async def plan(place: int, asked: str | Request | Unclear) -> Trip | Unclear:
        if isinstance(asked, Unclear):
            return asked
        own_key = key and f"{key}/{place}"
        try:
            async with places:
                return await client.plan(asked, objective=objective, key=own_key, wait=wait)
        except KeyConflict as conflict:
            return _unclear(str(conflict))

    async def answer(place: int, number: int, line: Line | Unclear) -> Answer:
        if isinstance(line, Unclear):
            return Answer(number, place, None, line)
        idx = place if line.idx is None else line.idx
        query = line.query if isinstance(line.query, str) else None
        return Answer(number, idx, query, await plan(place, line.asked()))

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


def _unclear(question: str) -> Unclear:
    return Unclear(questions=(question,))
