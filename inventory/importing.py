"""Imports an inventory from files."""

import asyncio
from pathlib import Path

from wayhold.inventory.errors import BadInventory
from wayhold.inventory.report import Counts, ImportReport, OnProgress, Progress
from wayhold.inventory.rows import Pool
from wayhold.inventory.stock import Stock
from wayhold.inventory.store import open_store
from wayhold.inventory.tables.reading import read_tables
from wayhold.inventory.travelplanner.layout import find_database, read_database
from wayhold.trips.places import City

__all__ = ["Counts", "ImportReport", "Progress", "import_inventory"]


async def import_inventory(
    pool: Pool, path: Path, progress: OnProgress | None = None, *, withdraw_missing: bool = False
) -> ImportReport:
    """Adds and updates the offers at `path`, all or nothing. Raises BadInventory.

    `progress` is called on the event loop. `withdraw_missing` takes off sale what the report
    would otherwise count as `missing`.
    """
    loop = asyncio.get_running_loop()

    def tell(step: Progress) -> None:
        if progress:
            loop.call_soon_threadsafe(progress, step)

    async with open_store(pool) as store:
        stock = await asyncio.to_thread(_read, path, await store.known_cities(), tell)
        return await store.save(stock, tell, withdraw_missing=withdraw_missing)


def _read(path: Path, known: dict[str, City], progress: OnProgress) -> Stock:
    try:
        if database := find_database(path):
            return read_database(database, known, progress)
        return read_tables(path, known, progress)
    except OSError as error:
        raise BadInventory(f"{error.filename or path}: {error.strerror or error}") from None
