"""Derives every episode from a file of queries."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from random import Random

from wayhold.research.flex.details import (
    GLOBAL,
    LOCAL,
    DatedQuery,
    Detail,
    Preference,
    read_dated_queries,
)
from wayhold.research.flex.sentences import Speaker
from wayhold.trips.value import Value

CUISINES = ("American", "Chinese", "French", "Indian", "Italian", "Mediterranean", "Mexican")
"""Those that the benchmark's queries ask for."""
RATINGS = (3.5, 4.0, 4.5)


class Scenario(StrEnum):
    LOCAL_ADD = "local_add"
    GLOBAL_ADD = "global_add"
    LOCAL_THEN_GLOBAL = "local_then_global"
    GLOBAL_THEN_LOCAL = "global_then_local"
    PRIORITY = "priority"


class Turn(Value):
    text: str
    tells: Detail | Preference | None
    """None for a first turn."""
    so_far: DatedQuery
    """What has been told, this turn included."""
    afresh: str
    """All of that, as a first turn."""


class BatchLine(Value):
    """For `wayhold plan --batch`, which ignores the scenario."""

    idx: int
    query: str
    then: tuple[str, ...]
    scenario: Scenario


class Episode(Value):
    scenario: Scenario
    turns: tuple[Turn, ...]
    unbudgeted: str | None = None
    """In the priority task, the whole request but for its budget."""

    @property
    def query(self) -> DatedQuery:
        return self.turns[-1].so_far

    @property
    def line(self) -> BatchLine:
        first, *later = (turn.text for turn in self.turns)
        return BatchLine(idx=self.query.idx, query=first, then=tuple(later), scenario=self.scenario)


def derive(queries: Path, seed: int = 0, limit: int | None = None) -> list[Episode]:
    """In the file's order. With a limit, a sample of that many, which the seed chooses too."""
    episodes = [each for query in read_dated_queries(queries) for each in episodes_of(query, seed)]
    if limit is None or limit >= len(episodes):
        return episodes
    return [episodes[place] for place in sorted(Random(seed).sample(range(len(episodes)), limit))]


def episodes_of(query: DatedQuery, seed: int) -> Iterator[Episode]:
    local = [detail for detail in query.details if detail in LOCAL]
    whole = [detail for detail in query.details if detail in GLOBAL]
    orders: dict[Scenario, list[tuple[Detail, ...]]] = {
        Scenario.LOCAL_ADD: [(one,) for one in local],
        Scenario.GLOBAL_ADD: [(one,) for one in whole],
        Scenario.LOCAL_THEN_GLOBAL: [(one, two) for one in local for two in whole],
        Scenario.GLOBAL_THEN_LOCAL: [(one, two) for one in whole for two in local],
    }
    key = f"{seed}/{query.idx}"
    for scenario, withheld in orders.items():
        for order in withheld:
            turns = [_first(query.without(order), key)]
            for told, detail in enumerate(order, start=1):
                so_far = query.without(order[told:])
                text = Speaker(so_far, f"{key}/{'/'.join(order)}/{told}").later(detail)
                afresh = _first(so_far, key).text
                turns.append(Turn(text=text, tells=detail, so_far=so_far, afresh=afresh))
            yield Episode(scenario=scenario, turns=tuple(turns))
    yield from _priorities(query, key)


def _first(query: DatedQuery, key: str) -> Turn:
    """The same request has the same words in every episode, so it is planned afresh only once."""
    text = Speaker(query, f"{key}/{'+'.join(query.details)}").request()
    return Turn(text=text, tells=None, so_far=query, afresh=text)


def _priorities(query: DatedQuery, key: str) -> Iterator[Episode]:
    dice, speaker = Random(f"{key}/priority"), Speaker(query, f"{key}/preference")
    first, unbudgeted = _first(query, key), _first(query.without([Detail.BUDGET]), key)
    most = max(2, query.days + 1)
    for wish in (
        Preference(cuisine=dice.choice(CUISINES), times=dice.randint(2, most)),
        Preference(rating=dice.choice(RATINGS), times=dice.randint(2, most)),
    ):
        text = speaker.later(wish)
        later = Turn(text=text, tells=wish, so_far=query, afresh=f"{first.text} {text}")
        yield Episode(
            scenario=Scenario.PRIORITY, turns=(first, later), unbudgeted=f"{unbudgeted.text} {text}"
        )
