"""A tiny invented database in the benchmark's layout, and a scorer over it."""

import json

import pytest

from tests.research.specimens import DATABASE, QUERY
from wayhold.research.travelplanner.score import score_files


@pytest.fixture
def database(tmp_path):
    for name, text in DATABASE.items():
        file = tmp_path / "database" / name
        file.parent.mkdir(parents=True)
        file.write_text(text)
    return tmp_path / "database"


@pytest.fixture
def score(database, tmp_path):
    """Scores lines, each of which is written as JSON unless it is text already."""

    def write(name, lines):
        texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
        (tmp_path / name).write_text("\n".join(texts), "utf-8", "surrogateescape")
        return tmp_path / name

    def score(plans, queries=(QUERY,)):
        return score_files(write("plans.jsonl", plans), write("queries.jsonl", queries), database)

    return score
