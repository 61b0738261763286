"""A database as plain SQL and COPY text, which any later Postgres can load."""

import io
from importlib.resources import files

import asyncpg

from tests.releases.sets import Dump, Table

# `migrate` makes this much before it runs any script.
PREAMBLE = """CREATE SCHEMA wayhold;
CREATE TABLE wayhold.migrations (
    number integer PRIMARY KEY,
    name text NOT NULL,
    applied timestamptz NOT NULL DEFAULT now())"""
COLUMNS = """SELECT table_name, array_agg(column_name::text ORDER BY ordinal_position)
FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
WHERE table_schema = 'wayhold' AND table_type = 'BASE TABLE' AND is_generated = 'NEVER'
GROUP BY table_name ORDER BY table_name"""
SEQUENCES = """SELECT sequencename, last_value FROM pg_sequences
WHERE schemaname = 'wayhold' AND last_value IS NOT NULL"""


def _scripts(folder):
    scripts = (file for file in folder.iterdir() if file.name.endswith(".sql"))
    in_order = sorted(scripts, key=lambda file: int(file.name.partition("_")[0]))
    return [file.read_text(encoding="utf-8") for file in in_order]


async def dump(pool):
    migrations, tables = files("wayhold.migrations"), {}
    async with pool.acquire() as db, db.transaction(isolation="repeatable_read"):
        await db.execute("SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'")
        for name, columns in await db.fetch(COLUMNS):
            rows = io.BytesIO()
            await db.copy_from_table(name, schema_name="wayhold", columns=columns, output=rows)
            tables[name] = Table(columns=columns, rows=rows.getvalue().decode())
        return Dump(
            schema_scripts=[PREAMBLE, *_scripts(migrations), *_scripts(migrations / "routines")],
            tables=tables,
            sequences=dict(map(tuple, await db.fetch(SEQUENCES))),
        )


async def restore(dump, url):
    """Into an empty database. It uses nothing of the present release."""
    db = await asyncpg.connect(url)
    try:
        for script in dump.schema_scripts:
            await db.execute(script)
        await db.execute("SET session_replication_role = replica")  # No trigger fires.
        for name, table in dump.tables.items():
            await db.execute(f"DELETE FROM wayhold.{name}")
            rows = io.BytesIO(table.rows.encode())
            await db.copy_to_table(name, schema_name="wayhold", columns=table.columns, source=rows)
        for name, value in dump.sequences.items():
            await db.execute("SELECT setval($1, $2)", f"wayhold.{name}", value)
    finally:
        await db.close()
