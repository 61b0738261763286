"""A client's link to Postgres and Temporal, which outlasts a restart of either."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

import asyncpg

from wayhold.ledger import database, schema
from wayhold.ledger.transactions import LedgerBusy
from wayhold.service.settings import Settings
from wayhold.service.stack.errors import StackError
from wayhold.service.stack.local import LocalStack

if TYPE_CHECKING:
    from temporalio.client import Client

Result = TypeVar("Result")
Notify = Callable[[str], None]

PATIENCE_SECONDS = 60
SILENCE_SECONDS = 20


class Unavailable(ConnectionError):
    """A server can't be reached. Whatever the ledger has recorded carries on once it is back."""


async def open_pool(url: str) -> database.Pool:
    try:
        return await database.connect(url)
    except (*database.UNREACHABLE, asyncpg.PostgresError, ValueError) as error:
        raise Unavailable(f"can't connect to Postgres: {str(error) or 'no answer'}") from error


async def migrate(settings: Settings, notify: Notify | None = None) -> list[str]:
    """Brings the database's schema up to date, and names the migrations that this applied."""
    url = settings.database_url or (await LocalStack(settings, notify).up()).database_url
    await (await open_pool(url)).close()
    return await schema.migrate(url)


async def _in_time(call: Awaitable[Result]) -> Result:
    """Doesn't wait for a late call to end: on a silent connection, cancelling hangs as well."""
    task = asyncio.ensure_future(call)
    try:
        done, _ = await asyncio.wait([task], timeout=SILENCE_SECONDS)
    finally:
        task.cancel()
    if not done:
        raise TimeoutError("the server is silent")
    return task.result()


class Servers:
    def __init__(
        self, settings: Settings, stack: LocalStack | None, pool: database.Pool, address: str
    ) -> None:
        self.pool = pool
        self._settings = settings
        self._stack = stack
        self._address = address
        self._temporal: Client | None = None
        self._turn = asyncio.Lock()
        self._healed = 0.0

    @classmethod
    async def reach(cls, settings: Settings, notify: Notify | None) -> "Servers":
        """Starts the local stack, unless the settings name external servers."""
        stack = None
        if settings.database_url and settings.temporal_address:
            url, address = settings.database_url, settings.temporal_address
        else:
            stack = LocalStack(settings, notify)
            endpoints = await stack.up()
            url, address = endpoints.database_url, endpoints.temporal_address
        pool = await open_pool(url)
        try:
            await schema.require_current(pool)
        except BaseException:
            pool.terminate()
            raise
        return cls(settings, stack, pool, address)

    async def temporal(self) -> "Client":
        # Loaded here, so that commands which only read the ledger start in half the time.
        from wayhold.service import temporal

        async with self._turn:
            try:
                self._temporal = self._temporal or await temporal.connect(
                    self._address, external=not self._stack
                )
            except ConnectionError as error:
                # The local server can be restarted. An external one is more likely misaddressed.
                raise error if self._stack else Unavailable(error) from None
            return self._temporal

    async def wake(self, trip: str) -> bool:
        """False if Temporal didn't take the call. The trip is in the ledger, so the sweep will."""
        from temporalio.service import RPCError, RPCStatusCode

        from wayhold.activities.waking import wake

        try:
            await wake(await self.temporal(), self._settings.task_queue, trip)
        except ConnectionError:
            return False
        except RPCError as error:
            lasting = (
                RPCStatusCode.NOT_FOUND,
                RPCStatusCode.PERMISSION_DENIED,
                RPCStatusCode.UNAUTHENTICATED,
            )
            if error.status in lasting:
                raise Unavailable(
                    f"trip {trip} is recorded and will carry on, but Temporal refused"
                    f" this client: {error}"
                ) from error
            return False
        return True

    async def workers(self) -> list[str]:
        from wayhold.service import temporal

        return await temporal.workers(await self.temporal(), self._settings.task_queue)

    async def heal(self) -> None:
        """Restarts what has died in the local stack. Many waiting trips share one attempt."""
        async with self._turn:
            if self._stack and time.monotonic() - self._healed > 1:
                try:
                    await self._stack.heal()
                except StackError:
                    # Another process may have died while this one was starting.
                    await self._stack.heal()
                self._healed = time.monotonic()
                if (address := self._stack.endpoints().temporal_address) != self._address:
                    self._address, self._temporal = address, None

    async def patiently(self, call: Callable[[], Awaitable[Result]]) -> Result:
        """Repeats a call that is safe to repeat, until the servers answer it."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return await _in_time(call())
            except Unavailable:
                raise
            except (*database.UNREACHABLE, LedgerBusy) as error:
                if time.monotonic() > deadline:
                    raise Unavailable(f"no answer for {PATIENCE_SECONDS} s: {error}") from error
            await asyncio.sleep(0.2)
            await self.heal()
