from contextlib import AsyncExitStack

import pytest

from tests.audit.verdict import assert_ledger_verifies
from tests.booking.scene import HERON, KITES, LARK, Scene, write_flights
from tests.standin.adapter import register
from tests.standin.control import running
from tests.town import assert_projections_add_up, visit
from wayhold.service import SupplierSettings


@pytest.fixture(scope="package", autouse=True)
def adapter_paths(tmp_path_factory):
    paths = register(tmp_path_factory.mktemp("entry-point"))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(paths[0])
        yield paths


@pytest.fixture
async def stage(new_database, servers, tmp_path):
    """`await stage(personality, …)` gives a scene. It is checked and taken down afterwards."""
    async with AsyncExitStack() as stack:

        async def stage(
            personality="holds",
            *,
            stays=(LARK, HERON),
            hold_seconds=600,
            reply_seconds=10,
            worker=True,
            audited=True,
            **settings,
        ):
            standin = await stack.enter_async_context(running(personality))
            await standin.stock(*stays, KITES, hold_seconds=hold_seconds)
            options = standin.options(timeout=reply_seconds, needs="names,email")
            suppliers = {"acme": SupplierSettings("standin", options)}
            town = await stack.enter_async_context(
                visit(await new_database(), servers, suppliers=suppliers, **settings)
            )
            await town.client.import_inventory(write_flights(tmp_path))
            await town.client.operator.allow("acme")
            stack.push_async_callback(assert_projections_add_up, town.pool)
            if audited:
                stack.push_async_callback(assert_ledger_verifies, town.pool)
            if worker:
                await stack.enter_async_context(town.worker())
            stack.push_async_callback(standin.calm)
            return Scene(town, standin, tmp_path)

        yield stage
