"""The sample: real cities with invented offers, in use until an inventory is imported."""

import asyncio
import hashlib
from functools import cache
from importlib.resources import files

from wayhold.inventory.rows import Pool


@cache
def _digest() -> str:
    """Of the files that make the sample, which is far quicker than making it."""
    made_by = (files(__name__) / name for name in ("world.py", "invention.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in made_by)).hexdigest()


async def ensure_sample(pool: Pool) -> None:
    """Loads this release's sample, unless it is there or an inventory has been imported."""
    settled = "SELECT imported OR sample = $1 FROM wayhold.catalogue"
    if await pool.fetchval(settled, _digest()):
        return
    # Imported here, as nearly every call has returned by now.
    from wayhold.inventory.sample.invention import invent
    from wayhold.inventory.store import open_store

    async with open_store(pool) as store:
        if not store.imported and store.sample != _digest():
            await store.save_sample(await asyncio.to_thread(invent), _digest())
