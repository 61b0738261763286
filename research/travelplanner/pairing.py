"""Finds the query that each line of a plans file answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wayhold.research.travelplanner.files import BadScoreInput, json_lines
from wayhold.research.travelplanner.plans import Day, read_days
from wayhold.research.travelplanner.queries import Query


@dataclass(frozen=True)
class Submission:
    line: int
    idx: int | None
    text: str
    days: tuple[Day, ...] | None


@dataclass(frozen=True)
class Pairing:
    places: list[int]
    """For each submission, the index of its query."""
    notes: list[str]


def read_submissions(file: Path) -> list[Submission]:
    submissions = []
    any_plan_key = False
    for line, fields in json_lines(file):
        any_plan_key |= "plan" in fields
        text = fields.get("query")
        submissions.append(
            Submission(
                line,
                _idx(file, line, fields.get("idx")),
                _squeezed(text) if isinstance(text, str) else "",
                read_days(fields.get("plan")),
            )
        )
    if not any_plan_key:
        raise BadScoreInput(
            file, None, 'no line has a "plan": `wayhold plan --format travelplanner` writes them'
        )
    return submissions


def pair(file: Path, submissions: Sequence[Submission], queries: Sequence[Query]) -> Pairing:
    """By `idx` where a line has one; else by the query's text; else by the order of lines."""
    with_text: dict[str, list[int]] = {}
    for place, query in enumerate(queries):
        if text := _squeezed(query.query):
            with_text.setdefault(text, []).append(place)

    notes = []
    from_zero = queries[0].idx is None and any(
        _counts_from_zero(submission, with_text.get(submission.text, []))
        for submission in submissions
    )
    if from_zero:
        notes.append("idx was read as counting from 0")
    numbered = {
        place + (0 if from_zero else 1) if query.idx is None else query.idx: place
        for place, query in enumerate(queries)
    }

    places = []
    for order, submission in enumerate(submissions):
        same_text = with_text.get(submission.text, [])
        if submission.idx is None:
            place = same_text[0] if same_text and order not in same_text else order
            if place >= len(queries):
                cause = f"a plan with no idx, after the last of the {len(queries)} queries"
                raise BadScoreInput(file, submission.line, cause)
        elif submission.idx not in numbered:
            cause = f"no query has idx {submission.idx} ({min(numbered)} to {max(numbered)} exist)"
            raise BadScoreInput(file, submission.line, cause)
        else:
            place = numbered[submission.idx]
            if same_text and place not in same_text:
                cause = f"idx {submission.idx} and the text in `query` belong to different queries"
                raise BadScoreInput(file, submission.line, cause)
        places.append(place)

    strangers = sum(1 for each in submissions if each.text and each.text not in with_text)
    if with_text and strangers:
        notes.append(
            f"the `query` text of {strangers} of the plans is not in the queries file: "
            "check that it is the right file"
        )
    return Pairing(places, notes)


def _counts_from_zero(submission: Submission, same_text: list[int]) -> bool:
    idx = submission.idx
    return idx is not None and (idx == 0 or (idx in same_text and idx - 1 not in same_text))


def _idx(file: Path, line: int, given: object) -> int | None:
    if given is None:
        return None
    digits = str(given).removesuffix(".0")  # As pandas writes a column that has gaps.
    if not digits.isdecimal() or len(digits) > 18:
        raise BadScoreInput(file, line, f"idx must be a whole number, not {given!r:.40}")
    return int(digits)


def _squeezed(text: str) -> str:
    return " ".join(text.split())
