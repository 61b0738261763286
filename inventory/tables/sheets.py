"""Finds the files of an inventory, and opens each as rows of text."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from wayhold.inventory.csvfile import records
from wayhold.inventory.errors import BadInventory

MAX_FILES = 200
MAX_BYTES = 200 * 2**20
MAX_ROWS = 1_000_000
MAX_COLUMNS = 200
MAX_CELL = 300

SEPARATORS = ",;\t|"
TEXT_FILES = (".csv", ".tsv")
WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_TABLES = (".xls", ".xlsb", ".ods", ".numbers")

Rows = Callable[[], Iterator[tuple[int, list[str]]]]
"""Reads the rows from the top, each with its number."""


remembered = lru_cache(maxsize=8192, typed=True)
"""For readers of cells, which repeat a lot. Typed, as an Exact reads differently from its text."""


class Exact(str):
    """A workbook's number, written with a decimal point and no thousands separator."""


class Unreadable(str):
    """Why a workbook's cell has no value."""


TOO_LONG = Unreadable(f"longer than {MAX_CELL} characters")


def error_cell(shown: str) -> Unreadable:
    return Unreadable(f"the cell shows the error {shown}")


class Sheet(NamedTuple):
    label: str
    """For messages."""
    names: Sequence[str]
    """What may tell its kind, the surest first."""
    readings: dict[str, Rows]
    """By separator. A workbook has one reading, under the empty string."""
    size: int
    """Its lines or rows."""

    def where(self, number: int) -> str:
        return f"{self.label}, {'row' if '' in self.readings else 'line'} {number}"


def files_at(path: Path, notes: list[str]) -> list[Path]:
    if path.is_dir():
        files = _files_in(path, notes)
    elif path.is_file():
        files = [path]
    else:
        raise BadInventory(f"{path}: there is no such file or folder")
    for file in files:
        if file.suffix.lower() not in (*TEXT_FILES, *WORKBOOKS, ".txt"):
            raise BadInventory(f"{file.name}: save it as .csv or .xlsx")
    if not files:
        raise BadInventory(f"{path}: holds no .csv or .xlsx file, and no TravelPlanner database")
    if len(files) > MAX_FILES or sum(file.stat().st_size for file in files) > MAX_BYTES:
        raise BadInventory(
            f"{path}: an import takes at most {MAX_FILES} files and {MAX_BYTES >> 20} MB. "
            "Import it in parts"
        )
    return files


def _files_in(folder: Path, notes: list[str]) -> list[Path]:
    # Hidden files, and the lock files of an open spreadsheet, are nobody's inventory.
    entries = sorted(e for e in folder.iterdir() if not e.name.startswith((".", "~$")))
    tables = (*TEXT_FILES, *WORKBOOKS, *_OTHER_TABLES)
    files = [entry for entry in entries if entry.suffix.lower() in tables and entry.is_file()]
    if others := sorted({entry.name for entry in entries} - {file.name for file in files}):
        more = f" and {len(others) - 10} more" if len(others) > 10 else ""
        notes.append(f"Not read: {', '.join(others[:10])}{more}.")
    return files


def text_sheet(file: Path) -> Sheet:
    readings: dict[str, Rows] = {s: partial(records, file, s, padded=True) for s in SEPARATORS}
    with file.open("rb") as bytes:
        blocks = iter(partial(bytes.read, 2**20), b"")
        lines = sum(max(block.count(b"\n"), block.count(b"\r")) for block in blocks)
    return Sheet(file.name, [file.stem], readings, lines)
