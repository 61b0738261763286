"""A sheet with its header found, and the values in its rows."""

import datetime as dt
import difflib
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import TypeVar

from wayhold.inventory.errors import BadInventory, Faults, quoted
from wayhold.inventory.tables import amounts, times
from wayhold.inventory.tables.headings import (
    COLUMNS,
    REMARKS,
    REQUIRED,
    TableKind,
    heading,
    kind_named,
    mode_named,
)
from wayhold.inventory.tables.sheets import (
    MAX_CELL,
    MAX_COLUMNS,
    TOO_LONG,
    Exact,
    Sheet,
    Unreadable,
    error_cell,
)
from wayhold.trips.places import fold

T = TypeVar("T")

HEADER_WITHIN = 30

_BLANKS = frozenset({"", "-", "–", "—", "n/a", "na", "null"})
_ERRORS = frozenset({"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"})
_NUMBERS = ("price", "rating", "capacity", "seats", "km", "miles", "minutes")
_SUMS = ("total", "totals", "subtotal", "grand total")
_DATES = ("date", "valid_from", "valid_to", "departs", "arrives")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\xad"))


def _tidy(cell: str) -> str:
    if isinstance(cell, Exact | Unreadable):
        return cell
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE))
    if cell in _ERRORS:
        return error_cell(cell)
    return " ".join(cell.split())


def _known(cells: Sequence[str], kind: TableKind) -> set[str]:
    headings = (heading(cell, kind) for cell in cells[:MAX_COLUMNS] if cell)
    return {found.column for found in headings if found} - {REMARKS}


def _top(sheet: Sheet) -> list[tuple[str, int, list[str]]]:
    """The rows that may be the header, under each separator."""
    top, refusals = [], []
    for separator, read in sheet.readings.items():
        try:
            for number, cells in islice((row for row in read() if any(row[1])), HEADER_WITHIN):
                top.append((separator, number, [_tidy(cell) for cell in cells]))
        except BadInventory as refusal:
            # Quotation marks look misplaced under the wrong separator.
            refusals.append(refusal)
    if refusals and not any(_known(cells, kind) for *_, cells in top for kind in TableKind):
        raise refusals[0]
    return top


class Table:
    def __init__(self, sheet: Sheet) -> None:
        """Raises BadInventory unless the header is that of one kind of table."""
        self.sheet = sheet
        self.mode = next(filter(None, map(mode_named, sheet.names)), None)
        named = next(filter(None, map(kind_named, sheet.names)), None)
        kinds = [named] if named else list(TableKind)
        top = _top(sheet)
        if not top:
            raise BadInventory(f"{sheet.label}: the file is empty")
        self._separator, self._header_line, self._header = max(
            top, key=lambda row: max(len(_known(row[2], kind)) for kind in kinds)
        )
        self.kind = named or self._kind_by_header()
        self.columns: dict[str, int] = {}
        self.remarks: list[str] = []
        self.currency: str | None = None
        self._unknown: list[int] = []
        self._read_header()

    def _refuse(self, cause: str) -> BadInventory:
        return BadInventory(f"{self.sheet.where(self._header_line)}: {cause}")

    def _kind_by_header(self) -> TableKind:
        known = {kind: len(_known(self._header, kind)) for kind in TableKind}
        best = [kind for kind in TableKind if known[kind] == max(known.values())]
        if known[best[0]] and (len(best) == 1 or best[0] is TableKind.CITIES):
            return best[0]
        raise self._refuse(
            "neither the name nor the header tells what this table holds. "
            f"Name it after one of {', '.join(TableKind)}"
        )

    def _read_header(self) -> None:
        if any(self._header[MAX_COLUMNS:]):
            raise self._refuse(f"a table has at most {MAX_COLUMNS} columns")
        for index, text in enumerate(self._header[:MAX_COLUMNS]):
            if not (found := heading(text, self.kind)):
                self._unknown.append(index)
            elif found.column == REMARKS:
                self.remarks.append(text)
            elif found.column in self.columns:
                first = self._header[self.columns[found.column]]
                raise self._refuse(f"{quoted(first)} and {quoted(text)} are the same column")
            else:
                self.columns[found.column] = index
                self.currency = self.currency or found.currency
        if lacking := [column for column in REQUIRED[self.kind] if column not in self.columns]:
            others = [quoted(self._header[i]) for i in self._unknown if self._header[i]][:8]
            raise self._refuse(
                f"a table of {self.kind} needs a header with {', '.join(lacking)}"
                + (f" (found instead: {', '.join(others)})" if others else "")
            )

    def _body(self) -> Iterator[tuple[int, list[str]]]:
        header = [fold(cell) for cell in self._header]
        place = self.columns["to" if self.kind is TableKind.TRANSPORT else "city"]
        for number, raw in self.sheet.readings[self._separator]():
            cells = [_tidy(cell) for cell in raw] if number > self._header_line else []
            city = fold("".join(cells[place : place + 1]))
            header_again = city == header[place] and [fold(cell) for cell in cells] == header
            sums = city in ("", *_SUMS) and fold(next(filter(None, cells), "")) in _SUMS
            if any(cells) and not header_again and not sums:
                yield number, cells

    def rows(self, faults: Faults) -> Iterator["Row"]:
        """A value under an unknown heading is a fault: it may be a term, and must not be lost."""
        unknown = list(self._unknown)
        for number, cells in self._body():
            where = self.sheet.where(number)
            for index in [i for i in unknown if any(cells[i : i + 1])]:
                # An unnamed first column of numbers is the index that data frames write.
                if index or self._header[0] or not cells[0].isdigit():
                    unknown.remove(index)
                    faults.add(*self._unknown_column(index, where))
            if any(cells[len(self._header) :]):
                faults.add(
                    where,
                    f"{len(cells)} cells under {len(self._header)} headings. "
                    "Put quotation marks around a value that holds the separator",
                )
            else:
                yield Row(self, where, cells)

    def _unknown_column(self, index: int, where: str) -> tuple[str, str]:
        if not (text := self._header[index]):
            return where, f"column {index + 1} has a value but no heading"
        known = COLUMNS[self.kind]
        close = difflib.get_close_matches(fold(text)[:80], known, 1, 0.7)
        hint = f"Did you mean {close[0]}?" if close else f"They are {', '.join(known)}."
        return self.sheet.where(self._header_line), (
            f"{quoted(text)} is not a column of {self.kind}. {hint} "
            "Start a heading with # to have its column passed over"
        )

    def heading(self, column: str) -> str:
        """As the operator wrote it."""
        return self._header[self.columns[column]] if column in self.columns else ""

    def cells(self, *columns: str) -> Iterator[str]:
        indexes = [self.columns[column] for column in columns if column in self.columns]
        if indexes:
            yield from (row[i] for _, row in self._body() for i in indexes if any(row[i : i + 1]))

    @cached_property
    def _marks(self) -> dict[str, set[str | None]]:
        return {
            column: set(map(amounts.decimal_mark, self.cells(column))) - {None}
            for column in _NUMBERS
        }

    def decimal_mark(self, column: str, digits: str, sign: str | None) -> str | None:
        """What settles `1.234` or `1,234`: the column, else the table, else how it is written."""
        marks = self._marks.get(column) or set().union(*self._marks.values())
        if marks:
            return next(iter(marks)) if len(marks) == 1 else None
        # Where the comma separates cells or follows these signs, it isn't the decimal mark.
        return "." if "," in digits and (self._separator == "," or sign in list("$£¥₹")) else None

    @cached_property
    def date_order(self) -> times.Order | None:
        orders = set(map(times.date_order, self.cells(*_DATES))) - {None}
        return orders.pop() if len(orders) == 1 else None


class Row:
    """Every reader gives None for a blank cell, and raises a ValueError that names the column."""

    def __init__(self, table: Table, where: str, cells: list[str]) -> None:
        self.table, self.where, self._cells = table, where, cells

    def read(self, column: str, parse: Callable[[str], T]) -> T | None:
        index = self.table.columns.get(column)
        if index is None or index >= len(self._cells):
            return None
        text = self._cells[index]
        if text.lower() in _BLANKS:
            return None
        try:
            if isinstance(text, Unreadable):
                raise ValueError(text)
            if len(text) > MAX_CELL:
                raise ValueError(TOO_LONG)
            if not text.isprintable() and any(unicodedata.category(c) == "Cc" for c in text):
                raise ValueError(f"{quoted(text)} holds a control character")
            return parse(text)
        except ValueError as cause:
            raise ValueError(f"{column}: {cause}") from None

    def need(self, column: str, parse: Callable[[str], T]) -> T:
        if (value := self.read(column, parse)) is None:
            raise ValueError(f"{column}: is empty")
        return value

    def text(self, column: str) -> str | None:
        return self.read(column, str)

    def amount(self, column: str, text: str) -> tuple[Decimal, str | None]:
        """The number in a cell's text, and the sign or unit beside it."""
        digits, sign = amounts.split_sign(text)
        return amounts.number(digits, lambda: self.table.decimal_mark(column, digits, sign)), sign

    def number(self, column: str, text: str, units: Sequence[str] = ()) -> Decimal:
        value, unit = self.amount(column, text)
        if unit and unit.lower() not in units:
            raise ValueError(f"{quoted(text)} is not a number")
        return value

    def whole(self, column: str, least: int, most: int, units: Sequence[str] = ()) -> int | None:
        def parse(text: str) -> int:
            value = self.number(column, text, units)
            if value != int(value) or not least <= value <= most:
                raise ValueError(f"{quoted(text)} is not a whole number from {least} to {most:,}")
            return int(value)

        return self.read(column, parse)

    def date(self, column: str) -> dt.date | None:
        return self.read(column, lambda text: times.date(text, lambda: self.table.date_order))

    def moment(self, column: str) -> times.Moment | None:
        def parse(text: str) -> times.Moment | None:
            if fold(text) in ("any", "any time", "anytime", "on demand"):
                return None
            return times.moment(text, lambda: self.table.date_order)

        return self.read(column, parse)
