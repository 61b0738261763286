from asyncio import gather

import pytest

from wayhold.ledger import schema
from wayhold.ledger.database import connect


async def test_racing_migrations_apply_each_file_once(database_url):
    applied = await gather(*(schema.migrate(database_url) for _ in range(4)))
    assert sorted(map(bool, applied)) == [False, False, False, True]
    names = max(applied)
    assert [int(name[:4]) for name in names] == list(range(1, len(names) + 1))


async def test_an_empty_database_asks_for_migrate(database_url):
    async with await connect(database_url) as pool:
        with pytest.raises(schema.SchemaMismatch, match="wayhold migrate"):
            await schema.require_current(pool)


async def test_a_database_from_a_newer_release_is_refused(new_database):
    url = await new_database()
    async with await connect(url) as pool:
        await pool.execute("INSERT INTO wayhold.migrations VALUES (9999, 'future')")
        for refuses in (schema.require_current(pool), schema.migrate(url)):
            with pytest.raises(schema.SchemaMismatch, match="newer"):
                await refuses
