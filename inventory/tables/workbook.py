"""Opens an xlsx workbook as sheets of text."""

import datetime as dt
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from wayhold.inventory.errors import BadInventory
from wayhold.inventory.tables.sheets import (
    MAX_CELL,
    MAX_COLUMNS,
    MAX_FILES,
    TOO_LONG,
    Exact,
    Sheet,
    Unreadable,
    error_cell,
)

MAX_UNPACKED = 64 * 2**20
MAX_CELLS = 10_000_000
"""In a workbook, counting the empty ones above and to the left of others."""

_UNCALCULATED = Unreadable("the formula has no result. Open the workbook and save it again")


class _Budget:
    """A few bytes can place a cell far down or far to the right, so size alone bounds nothing."""

    def __init__(self) -> None:
        self._left = MAX_CELLS

    def spend(self, cells: int, label: str) -> None:
        self._left -= cells
        if self._left < 0:
            raise BadInventory(
                f"{label}: the workbook spans over {MAX_CELLS:,} cells. Save its sheets as CSV"
            )


def workbook_sheets(file: Path, notes: list[str]) -> list[Sheet]:
    try:
        with zipfile.ZipFile(file) as archive:
            # zipfile never gives more than the size that a member declares.
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                raise BadInventory(
                    f"{file.name}: unpacks to over {MAX_UNPACKED >> 20} MB. Save its sheets as CSV"
                )
        with warnings.catch_warnings(action="ignore"):
            return _sheets(file, notes)
    except (BadInventory, OSError):
        raise
    except Exception as error:  # openpyxl has no one exception for a damaged file.
        raise BadInventory(
            f"{file.name}: not a readable xlsx workbook ({type(error).__name__}). "
            "Save it again, without a password"
        ) from error


def _open(file: Path, *, results: bool) -> Any:
    return closing(
        openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False)
    )


def _sheets(file: Path, notes: list[str]) -> list[Sheet]:
    sheets, budget = [], _Budget()
    with _open(file, results=True) as book:
        if len(book.worksheets) > MAX_FILES:
            raise BadInventory(f"{file.name}: has more than {MAX_FILES} sheets")
        for sheet in book.worksheets:
            label = f"{file.name}, sheet {sheet.title!r}"
            if sheet.sheet_state != "visible":
                notes.append(f"Not read, as it is hidden: {label}.")
            elif rows := _rows(file, sheet, label, budget):
                names = [sheet.title, file.stem]
                sheets.append(Sheet(label, names, {"": rows.__iter__}, len(rows)))
    return sheets


def _cells(sheet: Any, label: str) -> Iterator[tuple[int, tuple[Any, ...]]]:
    # The size that a sheet declares is often wrong.
    sheet.reset_dimensions()
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if any(cell.value is not None for cell in cells[MAX_COLUMNS:]):
            raise BadInventory(f"{label}, row {number}: a table has at most {MAX_COLUMNS} columns")
        yield number, cells


def _rows(file: Path, sheet: Any, label: str, budget: _Budget) -> list[tuple[int, list[str]]]:
    rows: dict[int, list[str]] = {}
    for number, cells in _cells(sheet, label):
        budget.spend(len(cells) + 1, label)
        if any(texts := [_text(cell) for cell in cells[:MAX_COLUMNS]]):
            rows[number] = texts
    # The streaming reader shows neither merged cells nor formulas that were never worked out.
    # Both would pass for blanks, and a blank capacity is unlimited.
    with sheet._get_source() as source:
        xml = source.read()
    if re.search(rb"<(\w+:)?f[ >]", xml):
        _mark_uncalculated(file, sheet, label, rows)
    merged = set()
    for found in re.finditer(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', xml):
        left, top, _, bottom = (n or 0 for n in range_boundaries(found[1].decode()))
        if value := "".join(rows.get(top, [])[left - 1 : left]) and rows[top][left - 1]:
            for number in range(top + 1, bottom + 1):
                if number not in rows or (number, left) in merged:
                    break
                merged.add((number, left))
                _put(rows[number], left - 1, value)
    return sorted(rows.items())


def _put(cells: list[str], index: int, value: str) -> None:
    cells += [""] * (index + 1 - len(cells))
    cells[index] = value


def _mark_uncalculated(file: Path, sheet: Any, label: str, rows: dict[int, list[str]]) -> None:
    with _open(file, results=False) as book:
        both = zip(_cells(sheet, label), _cells(book[sheet.title], label), strict=True)
        for (number, results), (_, formulas) in both:
            for index, (result, formula) in enumerate(zip(results, formulas, strict=True)):
                if formula.data_type == "f" and result.value is None and result.data_type == "n":
                    _put(rows.setdefault(number, []), index, _UNCALCULATED)


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case _ if cell.data_type == "e":
            return error_cell(value)
        case bool():
            return "yes" if value else "no"
        case dt.datetime():
            value += dt.timedelta(seconds=30)
            if value.year > 1904:
                timed = value.hour or value.minute or "h" in cell.number_format.lower()
                return f"{value:%Y-%m-%d %H:%M}" if timed else f"{value:%Y-%m-%d}"
            # A time of 24:00 or later is kept as a date at the very start of the calendar.
            return _clock(value - dt.datetime(1899, 12, 31, second=30))
        case dt.time():
            return _clock(dt.datetime.combine(dt.date.min, value) - dt.datetime.min)
        case dt.timedelta():
            return _clock(value)
        case int() | float() if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
            return Exact(f"{value * 100:.15g}%")
        case int() | float():
            return Exact(f"{value:.15g}{_sign(cell.number_format)}")
        # One shared string can fill any number of cells.
        case str() if len(value) > 2 * MAX_CELL:
            return TOO_LONG
    return str(value)


def _clock(span: dt.timedelta) -> str:
    return "{:02}:{:02}".format(*divmod(round(span.total_seconds() / 60), 60))


@lru_cache(maxsize=256)
def _sign(number_format: str) -> str:
    """The currency that a cell's format shows, which is as much a part of it as the number."""
    without_locale = re.sub(r"\[\$-[^\]]*\]|_.", "", number_format)
    found = re.search(r'\[\$([^\]-]+)|"\s*([A-Z]{3})\s*"|([A-Z]*\$|[€£¥₹₩])', without_locale)
    return f" {found[found.lastindex or 0]}" if found else ""
