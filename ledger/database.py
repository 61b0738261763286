"""Connections to Postgres."""

from typing import TypeAlias

import asyncpg

Pool: TypeAlias = "asyncpg.Pool[asyncpg.Record]"

UNREACHABLE = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)
"""What a call raises while the server is down or starting. The call may or may not have run."""


async def connect(url: str, *, size: int = 8) -> Pool:
    """Wayhold keeps no session state, so a returned connection needs no resetting round trip."""

    async def leave_as_is(_: object) -> None: ...

    return await asyncpg.create_pool(url, min_size=1, max_size=size, timeout=10, reset=leave_as_is)
