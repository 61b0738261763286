"""TravelPlanner's metrics for a file of plans."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import computed_field

from wayhold.research.travelplanner.files import BadScoreInput
from wayhold.research.travelplanner.pairing import pair, read_submissions
from wayhold.research.travelplanner.queries import read_queries
from wayhold.research.travelplanner.rules import COMMONSENSE, HARD, hard_rules_of, judge
from wayhold.research.travelplanner.sandbox import Sandbox
from wayhold.trips.value import Value

__all__ = ["BadScoreInput", "PlanScore", "Report", "Tally", "find_database", "score_files"]


class Tally(Value):
    passed: int
    of: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def rate(self) -> float:
        return self.passed / self.of

    def __str__(self) -> str:
        return f"{self.rate:.2%} ({self.passed}/{self.of})"


class PlanScore(Value):
    idx: int
    """The query's own `idx`, or else its place in the queries file, counting from 1."""
    line: int | None
    """Where the plan is in its file. None for a query that no line answers."""
    verdicts: dict[str, bool] | None
    """The rules that were judged. None if no plan was delivered."""
    passed: bool


class Report(Value):
    delivery: Tally
    commonsense_micro: Tally
    commonsense_macro: Tally
    hard_micro: Tally
    hard_macro: Tally
    final: Tally
    rules: dict[str, Tally]
    """Each rule that any query has, over all the plans that had to meet it."""
    flights: int
    """How many flights the database has. Scores on part of the official file say so."""
    notes: tuple[str, ...]
    plans: tuple[PlanScore, ...]


def find_database(queries: Path) -> Path | None:
    folder = queries.parent / "database"
    return folder if folder.is_dir() else None


def score_files(plans: Path, queries: Path, database: Path) -> Report:
    """Each line of `plans` counts once, and so does each query that has no line."""
    asked = read_queries(queries)
    submissions = read_submissions(plans)
    pairing = pair(plans, submissions, asked)
    flown = {day.flight_number for each in submissions for day in each.days or ()}
    sandbox = Sandbox(database, {number for number in flown if number})

    scores = []
    commonsense: list[dict[str, bool]] = []
    hard: list[dict[str, bool]] = []
    unanswered = sorted(set(range(len(asked))) - set(pairing.places))
    for place, submission in (
        *zip(pairing.places, submissions, strict=True),
        *((place, None) for place in unanswered),
    ):
        query = asked[place]
        days = submission.days if submission else None
        verdicts = {} if days is None else judge(query, days, sandbox)
        # A rule that was not judged counts as failed.
        commonsense.append({name: verdicts.get(name, False) for name in COMMONSENSE})
        hard.append({name: verdicts.get(name, False) for name in hard_rules_of(query)})
        scores.append(
            PlanScore(
                idx=place + 1 if query.idx is None else query.idx,
                line=submission.line if submission else None,
                verdicts=verdicts or None,
                passed=all(commonsense[-1].values()) and all(hard[-1].values()),
            )
        )

    by_rule = {
        name: _tally(marks[name] for marks in commonsense + hard if name in marks)
        for name in (*COMMONSENSE, *HARD)
    }
    missing = [f"{len(unanswered)} of the queries have no plan"] if unanswered else []
    return Report(
        delivery=_tally(score.verdicts is not None for score in scores),
        commonsense_micro=_tally(mark for marks in commonsense for mark in marks.values()),
        commonsense_macro=_tally(all(marks.values()) for marks in commonsense),
        hard_micro=_tally(mark for marks in hard for mark in marks.values()),
        hard_macro=_tally(all(marks.values()) for marks in hard),
        final=_tally(score.passed for score in scores),
        rules={name: tally for name, tally in by_rule.items() if tally.of},
        flights=sandbox.flight_count,
        notes=(*pairing.notes, *missing),
        plans=tuple(scores),
    )


def _tally(marks: Iterable[bool]) -> Tally:
    listed = list(marks)
    return Tally(passed=sum(listed), of=len(listed))
