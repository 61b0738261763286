"""Reads the files that are given to the scorer, naming the file and line of any fault."""

import ast
import csv
import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

LONGEST_LINE = 2_000_000


class BadScoreInput(Exception):
    """A file of plans, of queries or of the database cannot be scored."""

    def __init__(self, file: Path, line: int | None, cause: str) -> None:
        super().__init__(f"{file}, line {line}: {cause}" if line else f"{file}: {cause}")


@contextmanager
def _opened(file: Path) -> Iterator[TextIO]:
    try:
        # Bytes that are not UTF-8 are found line by line, where the line can be named.
        with file.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as stream:
            yield stream
    except OSError as error:
        raise BadScoreInput(file, None, error.strerror or str(error)) from None


def lines(file: Path) -> Iterator[str]:
    with _opened(file) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(LONGEST_LINE + 1), ""), 1):
            if len(line) > LONGEST_LINE:
                raise BadScoreInput(file, number, f"longer than {LONGEST_LINE:,} characters")
            try:
                line.encode()
            except UnicodeEncodeError:
                raise BadScoreInput(file, number, "not UTF-8: save the file as UTF-8") from None
            yield line


def json_lines(file: Path) -> Iterator[tuple[int, dict[str, object]]]:
    for number, line in enumerate(lines(file), 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large a value"
            raise BadScoreInput(
                file, number, f"not JSON ({cause}): each line must be one object"
            ) from None
        if not isinstance(value, dict):
            raise BadScoreInput(file, number, "each line must be one JSON object")
        yield number, value


def table(file: Path, *columns: str, whole_rows: bool) -> Iterator[tuple[int, list[str]]]:
    """The named cells of each row. `whole_rows` leaves out rows with an empty cell anywhere."""
    rows = csv.reader(lines(file))
    try:
        header = next(rows, [])
        if missing := [column for column in columns if column not in header]:
            raise BadScoreInput(file, 1, f"no column {missing[0]!r}: use the benchmark's own file")
        places = [header.index(column) for column in columns]
        for row in filter(None, rows):
            if len(row) != len(header):
                raise BadScoreInput(file, rows.line_num, f"{len(row)} cells, not {len(header)}")
            if not whole_rows or all(row):
                yield rows.line_num, [row[place] for place in places]
    except csv.Error as error:
        raise BadScoreInput(file, rows.line_num, str(error)) from None


def unquoted(value: object) -> object:
    """Copies of the benchmark hold lists and objects as such, or as JSON or Python in a string."""
    if not isinstance(value, str):
        return value
    for parse in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):  # Of odd escapes in venues' names.
                return parse(value)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            continue
    return value
