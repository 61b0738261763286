"""Says each episode's turns to Wayhold, as text, and writes down its answers."""

import asyncio
import datetime as dt
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import groupby

from wayhold.research.flex.episodes import Episode
from wayhold.research.travelplanner.plans import Day, read_days
from wayhold.service import Objective, Revised, Status, Trip, Unclear, Wayhold

Export = Callable[[Trip], object]
"""Gives a trip in the benchmark's plan format."""


@dataclass(frozen=True)
class Answer:
    """The trip after one turn. Where the turn came to nothing, it is the trip from before."""

    days: tuple[Day, ...] = ()
    travellers: int = 0
    choices: frozenset[tuple[dt.date, str, str]] = frozenset()
    """The date, slot and offer of each item."""
    reservations: frozenset[tuple[object, ...]] = frozenset()
    unmet: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()
    no_trip: str | None = None
    """Why no trip meets the turn."""
    seconds: float = 0


@dataclass(frozen=True)
class Transcript:
    episode: Episode
    answers: list[Answer]
    """Only the first, if that opened no trip."""
    afresh: list[Answer]
    """For each later turn that was said."""
    unbudgeted: Answer | None


class Conversations:
    def __init__(self, client: Wayhold, objective: Objective, export: Export) -> None:
        self._client = client
        self._objective = objective
        self._export = export

    async def hold(
        self, episodes: Sequence[Episode], at_once: int, progress: Callable[[int], None]
    ) -> list[Transcript]:
        """In the episodes' order. Every trip is cancelled, even if this is interrupted."""
        by_query = groupby(enumerate(episodes), key=lambda each: each[1].query.idx)
        waiting = (list(group) for _, group in by_query)
        transcripts: dict[int, Transcript] = {}

        async def work() -> None:
            for group in waiting:
                planned: dict[str, Answer] = {}
                for place, episode in group:
                    transcripts[place] = await self._converse(episode, planned)
                    progress(len(transcripts))

        try:
            async with asyncio.TaskGroup() as tasks:
                for _ in range(min(at_once, len(episodes))):
                    tasks.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return [transcripts[place] for place in sorted(transcripts)]

    async def _converse(self, episode: Episode, planned: dict[str, Answer]) -> Transcript:
        async def afresh(text: str) -> Answer:
            if text not in planned:
                async with self._opened(text) as (_, planned[text]):
                    pass
            return planned[text]

        first, *later = episode.turns
        async with self._opened(first.text) as (trip, answer):
            answers, planned[first.text] = [answer], answer
            if isinstance(trip, Unclear):
                return Transcript(episode, answers, [], None)
            for turn in later:
                began = time.monotonic()
                revised = await self._client.revise(trip.id, turn.text)
                trip = trip if isinstance(revised, Unclear) else revised
                answers.append(self._answer(revised, trip, began))
        fresh = [await afresh(turn.afresh) for turn in later]
        unbudgeted = await afresh(episode.unbudgeted) if episode.unbudgeted else None
        return Transcript(episode, answers, fresh, unbudgeted)

    @asynccontextmanager
    async def _opened(self, text: str) -> AsyncIterator[tuple[Trip | Unclear, Answer]]:
        began = time.monotonic()
        opening = asyncio.ensure_future(
            self._client.plan(text, objective=self._objective, wait=False)
        )
        try:
            # Shielded, since a trip whose id never came back could not be cancelled.
            trip = await asyncio.shield(opening)
            if isinstance(trip, Unclear):
                yield trip, Answer(questions=trip.questions, seconds=time.monotonic() - began)
            else:
                trip = await self._client.wait(trip.id)
                yield trip, self._answer(trip, trip, began)
        finally:
            if isinstance(opened := await opening, Trip):
                await self._client.cancel(opened.id, wait=False)

    def _answer(self, said: Trip | Unclear, trip: Trip, began: float) -> Answer:
        no_trip = None
        if isinstance(said, Trip) and not (
            said.applied if isinstance(said, Revised) else said.status == Status.HELD
        ):
            no_trip = said.why_not.summary if said.why_not else said.failure or said.status
        return Answer(
            days=read_days(self._export(trip)) or (),
            travellers=trip.request.travellers,
            choices=frozenset(
                (day.date, item.slot, item.offer.id) for day in trip.days for item in day.items
            ),
            reservations=frozenset(
                (item.reservation, item.starts, item.ends, item.price.minor) for item in trip.items
            ),
            unmet=trip.unmet,
            questions=said.questions if isinstance(said, Unclear) else (),
            no_trip=no_trip,
            seconds=time.monotonic() - began,
        )
