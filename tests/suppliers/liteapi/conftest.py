from contextlib import AsyncExitStack

import pytest

from tests.suppliers.liteapi.stand_in import PREFIX, stand_in
from tests.suppliers.liteapi.stock import Room, hotels_in
from tests.suppliers.spec import Referee
from wayhold.suppliers.liteapi.adapter import LiteApi


@pytest.fixture
def referee(specs):
    with Referee("liteapi-search.json", "liteapi-booking.json", prefix=PREFIX) as referee:
        yield referee


@pytest.fixture
def hotel():
    """It has one room, at $100 a night."""
    (hotel,) = hotels_in("Austin", "TX", count=1)
    hotel.rooms = [Room()]
    return hotel


@pytest.fixture
async def server(referee, hotel):
    async with stand_in([hotel], [referee.middleware]) as server:
        yield server


@pytest.fixture
async def configured(server):
    async with AsyncExitStack() as stack:

        def configure(**options):
            supplier = LiteApi(server.options | options)
            stack.push_async_callback(supplier.aclose)
            return supplier

        yield configure


@pytest.fixture
def supplier(configured):
    return configured()
