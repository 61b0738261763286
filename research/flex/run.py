"""Runs episodes through a client, and scores them."""

import shlex
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from wayhold.research.flex.conversing import Conversations, Export
from wayhold.research.flex.episodes import Episode
from wayhold.research.flex.judging import Judge
from wayhold.research.flex.report import Report
from wayhold.service import Objective, Unclear, Wayhold

PROBES = 20


class NotImported(Exception):
    """The inventory is not the one that the queries are about."""


async def run_episodes(
    client: Wayhold,
    episodes: Sequence[Episode],
    database: Path,
    export: Export,
    *,
    objective: Objective = Objective.BEST,
    at_once: int = 4,
    progress: Callable[[int], None] = lambda done: None,
) -> Report:
    """`export` is `wayhold.interfaces.travelplanner.plan`."""
    Judge(database)  # A fault in its files should show now, and not after the run.
    await _require_inventory(client, episodes, database)
    began = time.monotonic()
    transcripts = await Conversations(client, objective, export).hold(episodes, at_once, progress)
    seconds = time.monotonic() - began
    judge = Judge(database, transcripts)
    scores = [judge.score(transcript) for transcript in transcripts]
    return Report.of(scores, objective, judge.sandbox.flight_count, seconds)


async def _require_inventory(client: Wayhold, episodes: Sequence[Episode], database: Path) -> None:
    """Any other inventory has questions about the benchmark's cities, or its dates in the past."""
    question = ""
    for episode in episodes[:: len(episodes) // PROBES + 1]:
        read = await client.read(episode.turns[0].text)
        if not isinstance(read, Unclear):
            return
        question = question or f'Query {episode.query.idx} is unclear: "{read.questions[0]}"'
    raise NotImported(
        "TravelPlanner's database does not seem to be imported: run"
        f" `wayhold inventory import {shlex.quote(str(database))}`. {question}"
    )
