from contextlib import asynccontextmanager

import pytest

from tests.campaign.stage import staged
from tests.standin.adapter import register


@pytest.fixture(scope="module")
def stage_for(new_database, servers, tmp_path_factory):
    """`async with stage_for(personality)` gives a stage in a database of its own."""

    @asynccontextmanager
    async def stage(personality, claimed=None):
        url, folder = await new_database(), tmp_path_factory.mktemp("catalogue")
        async with staged(url, servers, folder, personality, claimed or personality) as ready:
            yield ready

    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(register(tmp_path_factory.mktemp("adapters"))[0])
        yield stage
