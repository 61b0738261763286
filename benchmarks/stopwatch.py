"""Times one call on a worker that has come to rest."""

import asyncio
import time
from collections.abc import Awaitable
from typing import TypeVar

Result = TypeVar("Result")


async def timed(seconds: list[float], call: Awaitable[Result]) -> Result:
    await asyncio.sleep(0.3)  # The workflow goes on for a moment after the ledger has answered.
    began = time.perf_counter()
    result = await call
    seconds.append(time.perf_counter() - began)
    return result
