"""Brings the local stack to the state that a command needs.

Every command passes through here, so the case in which all is running takes no lock, opens no
connection and imports nothing heavy.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from wayhold.service.settings import Settings, SettingsError
from wayhold.service.stack.errors import StackError
from wayhold.service.stack.fingerprint import code_fingerprint
from wayhold.service.stack.home import Home
from wayhold.service.stack.postgres import Postgres
from wayhold.service.stack.programs import Programs
from wayhold.service.stack.temporal import Temporal
from wayhold.service.stack.worker import Worker
from wayhold.service.suppliers import check_suppliers

if TYPE_CHECKING:
    from wayhold.service.stack.status import StackStatus

__all__ = ["Endpoints", "LocalStack", "StackError"]


@dataclass(frozen=True)
class Endpoints:
    database_url: str
    temporal_address: str


class LocalStack:
    def __init__(self, settings: Settings, notify: Callable[[str], None] | None = None) -> None:
        if sys.platform == "win32":
            raise StackError(
                "the local stack runs on Linux and macOS: on Windows, use WSL, or set "
                "WAYHOLD_DATABASE_URL and TEMPORAL_ADDRESS to use your own servers"
            )
        self._settings = settings
        self._notify = notify
        self._home = Home(settings.home)
        self._programs = Programs(settings.cache)
        self._postgres = Postgres(self._home, self._programs)
        self._temporal = Temporal(self._home, self._programs)
        self._worker = Worker(self._home)
        self._with_worker = True
        # Exists from `up` until `down`, and so tells a crash from a deliberate stop.
        self._wanted = self._home.run / "wanted"

    def endpoints(self) -> Endpoints:
        """Where the servers are now. Temporal moves if its port is taken while it is stopped."""
        return Endpoints(
            self._settings.database_url or self._postgres.url,
            self._settings.temporal_address or self._temporal.address,
        )

    async def up(self, worker: bool = True) -> Endpoints:
        """Installs, starts and migrates whatever needs it. With external servers, does nothing."""
        self._with_worker = worker
        if self._settings.external:
            return self.endpoints()
        with self._explained():
            self._postgres.link_socket()
            code = code_fingerprint()
            if not (self._wanted.exists() and self._in_order(code)):
                async with self._home.locked():
                    self._wanted.touch()
                    await self._repair(code)
            return self.endpoints()

    async def heal(self) -> None:
        """Restarts what has died since `up`, unless the stack was stopped on purpose.

        It leaves a live worker of other code or settings alone. Otherwise two waiting clients
        could keep replacing each other's.
        """
        with self._explained():
            if self._settings.external or not self._wanted.exists():
                return
            self._postgres.link_socket()
            if not self._in_order(code=None):
                async with self._home.locked():
                    if self._wanted.exists():
                        await self._repair(code=None)

    async def down(self) -> list[str]:
        """Stops the stack, keeps its data, and names the services that were running."""
        with self._explained():
            if not self._home.run.exists():
                return await self._stop()  # Its processes may have outlived a deleted home.
            async with self._home.locked():
                self._wanted.unlink(missing_ok=True)
                return await self._stop()

    async def status(self) -> "StackStatus":
        from wayhold.service.stack.status import ServiceStatus, StackStatus

        def of(service: Postgres | Temporal | Worker) -> ServiceStatus:
            started = service.daemon.running()
            return ServiceStatus(
                name=service.daemon.name,
                running=started is not None,
                pid=started.pid if started else None,
                address=started.address if started else None,
                log=service.daemon.log,
            )

        with self._explained():
            return StackStatus(
                home=self._home.path,
                postgres=of(self._postgres),
                temporal=of(self._temporal),
                worker=of(self._worker),
            )

    def _in_order(self, code: str | None) -> bool:
        """`code` is the fingerprint that schema and worker must have, or None if any will do."""
        return self._migrated(code) and bool(self._temporal.serving()) and self._staffed(code)

    def _migrated(self, code: str | None) -> bool:
        started = self._postgres.serving()
        return started is not None and (
            started.fingerprint == code if code else bool(started.fingerprint)
        )

    def _staffed(self, code: str | None) -> bool:
        if not self._with_worker:
            return True
        settings = self._worker_settings()
        return self._worker.current(settings, code) if code else self._worker.serving(settings)

    def _worker_settings(self) -> Settings:
        return replace(
            self._settings, database_url=self._postgres.url, temporal_address=self._temporal.address
        )

    async def _repair(self, code: str | None) -> None:
        started = []
        if not (self._postgres.has_data() and self._temporal.has_data()):
            # A worker sets up its sweep when it starts, so an empty server needs a new worker.
            await self._worker.daemon.stop()
        for name, server in (("Postgres", self._postgres), ("Temporal", self._temporal)):
            if not server.serving():
                await self._programs.install(self._notify)
                await server.start()
                started.append(name)
        outdated = not self._staffed(code) and await self._worker_can_start(code)
        if outdated:
            await self._worker.daemon.stop()  # Older code must not meet a newer schema.
        if not self._migrated(code):
            await self._postgres.migrate(code or code_fingerprint())
        if outdated:
            await self._worker.start(self._worker_settings(), code or code_fingerprint())
            started.append("a worker")
        if started and self._notify:
            *others, last = started
            names = f"{', '.join(others)} and {last}" if others else last
            self._notify(
                f"Started {names} in the background, in {self._home.path}. "
                "`wayhold down` stops the local stack."
            )

    async def _worker_can_start(self, code: str | None) -> bool:
        """A mistyped option must not cost a working worker, or keep an operator from the ledger."""
        try:
            await check_suppliers(self._settings)
        except SettingsError as error:
            if code is None:
                raise  # A trip is waiting, and there is no worker for it.
            if self._notify:
                self._notify(f"The worker was not started with these settings: {error}")
            return False
        return True

    async def _stop(self) -> list[str]:
        daemons = (self._worker.daemon, self._temporal.daemon, self._postgres.daemon)
        stopped = [daemon.name for daemon in daemons if await daemon.stop()]
        self._postgres.unlink_socket()
        return stopped

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StackError(
                f"cannot use {self._home.path} for the local stack: {error}. "
                "Put that right, or set WAYHOLD_HOME to another folder."
            ) from error
