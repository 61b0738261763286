"""Applies the numbered migrations, and after them the routines.

A routine has one text, which replaces the installed one. So a release that changes a routine also
adds a migration, even an empty one.
"""

from importlib.resources import files
from importlib.resources.abc import Traversable

import asyncpg

from wayhold.ledger.database import Pool

LOCK = int.from_bytes(b"wayhold")


class SchemaMismatch(Exception):
    """The database and this release of Wayhold have different schemas."""


def _shipped() -> dict[int, Traversable]:
    return _scripts(files("wayhold.migrations"))


def _scripts(folder: Traversable) -> dict[int, Traversable]:
    scripts = (file for file in folder.iterdir() if file.name.endswith(".sql"))
    return dict(sorted((int(file.name.partition("_")[0]), file) for file in scripts))


def _refuse_newer(applied: int) -> None:
    if applied > max(_shipped()):
        raise SchemaMismatch(
            f"the database has migration {applied}, from a newer Wayhold than this one: upgrade"
        )


async def migrate(url: str) -> list[str]:
    """Applies all that is missing, or nothing, and names it. Processes may race to call this."""
    connection = await asyncpg.connect(url, timeout=10)
    try:
        # Read committed, so that whoever waited for the lock sees what its holder applied.
        async with connection.transaction(isolation="read_committed"):
            await connection.execute("SELECT pg_advisory_xact_lock($1)", LOCK)
            await connection.execute(
                """CREATE SCHEMA IF NOT EXISTS wayhold;
                CREATE TABLE IF NOT EXISTS wayhold.migrations (
                    number integer PRIMARY KEY,
                    name text NOT NULL,
                    applied timestamptz NOT NULL DEFAULT now())"""
            )
            applied = await connection.fetchval("SELECT max(number) FROM wayhold.migrations") or 0
            _refuse_newer(applied)
            missing = {number: file for number, file in _shipped().items() if number > applied}
            for number, file in missing.items():
                await connection.execute(file.read_text(encoding="utf-8"))
                await connection.execute(
                    "INSERT INTO wayhold.migrations VALUES ($1, $2)", number, file.name
                )
            if missing:
                for file in _scripts(files("wayhold.migrations") / "routines").values():
                    await connection.execute(file.read_text(encoding="utf-8"))
        return [file.name for file in missing.values()]
    finally:
        await connection.close()


async def require_current(pool: Pool) -> None:
    try:
        applied = await pool.fetchval("SELECT max(number) FROM wayhold.migrations") or 0
    except asyncpg.UndefinedTableError:
        applied = 0
    _refuse_newer(applied)
    if applied < max(_shipped()):
        raise SchemaMismatch("the database is not up to date: run `wayhold migrate`")
