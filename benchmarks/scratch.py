"""A local stack that lasts for one benchmark."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from wayhold.service import Settings
from wayhold.service.stack.local import LocalStack


@asynccontextmanager
async def scratch_settings() -> AsyncIterator[Settings]:
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), cache=Settings.from_env().cache)
        try:
            yield settings
        finally:
            await LocalStack(settings).down()
