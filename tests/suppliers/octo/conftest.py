from contextlib import AsyncExitStack, aclosing

import pytest

from tests.suppliers.octo.outing import QUERY, order_for, sight
from tests.suppliers.octo.stand_in import stand_in
from wayhold.suppliers.octo.adapter import Octo
from wayhold.trips.booking import Found


@pytest.fixture
async def connect(specs):
    """`await connect(*sights, **habits)` is an adapter and the stand-in that it talks to."""
    async with AsyncExitStack() as stack:

        async def connect(*sights, options=None, **habits):
            server = await stack.enter_async_context(stand_in(sights or [sight()], **habits))
            octo = Octo(server.options | (options or {}))
            return await stack.enter_async_context(aclosing(octo)), server

        yield connect


@pytest.fixture
def ordered(connect):
    """Also an order for the first offer."""

    async def ordered(*sights, **habits):
        octo, server = await connect(*sights, **habits)
        return octo, server, order_for((await octo.search(QUERY))[0])

    return ordered


@pytest.fixture
def held(ordered):
    """With that order held, and on the hold's terms."""

    async def held(*sights, **habits):
        octo, server, order = await ordered(*sights, **habits)
        hold = await octo.hold(order)
        assert hold.found is Found.HELD
        server.calls.clear()
        item = order.item.requoted(hold.price, hold.cancellation)
        return octo, server, order.model_copy(update={"item": item, "reference": hold.reference})

    return held
