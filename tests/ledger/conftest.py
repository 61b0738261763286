import pytest

from tests.ledger.desk import Shop
from wayhold.ledger.database import connect


@pytest.fixture(scope="package")
async def shop(new_database):
    async with await connect(await new_database(), size=16) as pool:
        yield Shop(pool)
