"""Reads a folder of tables, a single table or a workbook."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from wayhold.inventory.errors import BadInventory, Faults
from wayhold.inventory.report import OnProgress, Progress
from wayhold.inventory.stock import OPERATOR, Stock
from wayhold.inventory.tables.cities import Cities, Unplaced
from wayhold.inventory.tables.headings import TableKind, is_prose
from wayhold.inventory.tables.offers import read_offer
from wayhold.inventory.tables.prices import Prices
from wayhold.inventory.tables.sheets import MAX_ROWS, WORKBOOKS, Sheet, files_at, text_sheet
from wayhold.inventory.tables.table import Row, Table
from wayhold.trips.places import City


def read_tables(path: Path, known: Mapping[str, City], progress: OnProgress) -> Stock:
    stock, faults = Stock(OPERATOR), Faults()
    tables = []
    for file in files_at(path, stock.notes):
        with faults.of_file():
            for sheet in _sheets(file, stock.notes):
                with faults.of_file():
                    tables.append(Table(sheet))
    faults.refuse_any()
    if sum(table.sheet.size for table in tables) > MAX_ROWS:
        raise BadInventory(
            f"{path}: an import takes at most {MAX_ROWS:,} lines. Import it in parts"
        )
    # Transport comes last: a price in a city says more about which city it is than a fare does.
    tables.sort(key=lambda table: list(TableKind).index(table.kind))

    cities, prices = Cities(known), Prices(tables)
    for table in tables:
        if table.kind is TableKind.CITIES or {"region", "country", "timezone"} & {*table.columns}:
            for row in _rows(table, faults, progress):
                with faults.at(row.where):
                    cities.describe(row)
                    if table.kind is TableKind.CITIES:
                        prices.describe(row)
    _read_rows(tables, cities, prices, stock, faults, progress)
    faults.refuse_any()

    stock.cities = cities.all()
    if not stock.cities:
        raise BadInventory(f"{path}: has no rows under its headers")
    stock.notes += [
        f"Passed over in {table.sheet.label}: {', '.join(table.remarks)}."
        for table in tables
        if table.remarks
    ]
    if found := [f"{city.name} ({city.region}, {city.timezone})" for city in cities.looked_up]:
        stock.notes.append(f"Time zones were looked up for {', '.join(sorted(found))}.")
    return stock


def _sheets(file: Path, notes: list[str]) -> Iterator[Sheet]:
    if file.suffix.lower() in WORKBOOKS:
        # Imported here, as openpyxl takes longer to load than a small CSV file to import.
        from wayhold.inventory.tables.workbook import workbook_sheets

        sheets = workbook_sheets(file, notes)
    else:
        sheets = [text_sheet(file)]
    for sheet in sheets:
        if is_prose(sheet.names[0]):
            notes.append(f"Not read: {sheet.label}.")
        else:
            yield sheet


def _rows(table: Table, faults: Faults, progress: OnProgress) -> Iterator[Row]:
    with faults.of_file():
        for done, row in enumerate(table.rows(faults)):
            if not done % 5_000:
                stage = f"reading {table.sheet.label}"
                progress(Progress(stage=stage, done=done, total=table.sheet.size))
            yield row


def _read_rows(
    tables: Sequence[Table],
    cities: Cities,
    prices: Prices,
    stock: Stock,
    faults: Faults,
    progress: OnProgress,
) -> None:
    seen: dict[str, tuple[str, str]] = {}
    for table in tables:
        for row in _rows(table, faults, progress):
            with faults.at(row.where), suppress(Unplaced):
                if table.kind is TableKind.CITIES:
                    name = row.need("city", str)
                    cities.place(name, prices.currency_of(name))
                    continue
                id, line = read_offer(row, cities, prices)
                if id not in seen:
                    seen[id] = row.where, line
                    stock.lines.append(line)
                elif seen[id][1] == line:
                    stock.skipped[f"{table.kind}: repeat an earlier row"] += 1
                else:
                    raise ValueError(
                        f"the same offer as in {seen[id][0]}, on other terms. "
                        "Remove one, or give each an id of its own"
                    )
