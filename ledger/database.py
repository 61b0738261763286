"""Connections to Postgres."""

from typing import TypeAlias

import asyncpg

Pool: TypeAlias = "asyncpg.Pool[asyncpg.Record]"

UNREACHABLE = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.TransactionRollbackError,
    asyncpg.LockNotAvailableError,
    asyncpg.PostgresSystemError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)
"""Raised while the server is down, starting or failing over. The call may or may not have run."""


async def connect(url: str, *, size: int = 8) -> Pool:
    """Wayhold keeps no session state, so a returned connection needs no resetting round trip."""

    async def leave_as_is(_: object) -> None: ...

    # With no minimum, the pool doesn't reconnect on its own and log each failure in an outage.
    pool = await asyncpg.create_pool(url, min_size=0, max_size=size, timeout=10, reset=leave_as_is)
    async with pool.acquire():
        return pool
