"""The local Temporal server: on loopback, headless, and tuned for short workflows."""

import os
import signal
import socket
import zlib
from datetime import timedelta
from itertools import chain

import psutil

from wayhold.service.stack.daemon import Daemon, Started, eventually
from wayhold.service.stack.errors import DiedAtStart, StackError
from wayhold.service.stack.home import Home
from wayhold.service.stack.programs import Programs

HOST = "127.0.0.1"
# Below the ports that systems give to outgoing connections, and clear of Temporal's usual 7233.
PORTS = range(20_000, 32_000)

TUNING = (
    # A power cut may cost Temporal its last commits. That is safe, as the ledger is the truth.
    *("--sqlite-pragma", "journal_mode=WAL"),
    *("--sqlite-pragma", "synchronous=NORMAL"),
    # By default the server hands out a workflow's next task at most 20 times a second.
    *("--dynamic-config-value", "history.transferProcessorMaxPollRPS=1000"),
    # By default a timeout fires up to a second late, which prolongs the stall after a crash.
    *("--dynamic-config-value", 'history.timerProcessorMaxTimeShift="100ms"'),
)


class Temporal:
    def __init__(self, home: Home, programs: Programs) -> None:
        self.daemon = Daemon(home, "temporal", stop_signal=signal.SIGTERM, stop_seconds=5)
        self._programs = programs
        self._folder = home.path / "temporal"
        self._database = self._folder / "temporal.db"
        self._receipt = self._folder / "created"
        self._first_port = PORTS[zlib.crc32(home.name.encode()) % len(PORTS)]

    @property
    def address(self) -> str:
        """Where the server is, or was last, or will first try to be."""
        return f"{HOST}:{self._port()}"

    def has_data(self) -> bool:
        return self._receipt.exists() and self._database.exists()

    def serving(self) -> Started | None:
        return self.daemon.running() if self.has_data() else None

    async def start(self) -> None:
        await self.daemon.stop()
        port = self._port()
        # A server that was killed a moment ago may still be letting go of its port.
        await eventually(lambda: _is_free(port), 0.5)
        try:
            started = await self._launch(_free_port(port))
        except DiedAtStart:
            # Another program may have taken one of its ports between the look and the bind.
            try:
                started = await self._launch(_free_port(port))
            except DiedAtStart as error:
                raise DiedAtStart(
                    f"{error}\nIf its database is damaged, delete {self._folder}: no trip is lost."
                ) from None
        self._receipt.touch()
        self.daemon.record(started)

    def _port(self) -> int:
        started = self.daemon.last_started()
        port = str(started.address).removeprefix(f"{HOST}:") if started else ""
        return int(port) if port.isdecimal() and int(port) in PORTS else self._first_port

    async def _launch(self, port: int) -> Started:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        if not self.has_data():
            # The server takes any file for a finished database, even one it was killed in making.
            for unfinished in (self._receipt, *self._folder.glob(f"{self._database.name}*")):
                unfinished.unlink(missing_ok=True)
        address = f"{HOST}:{port}"

        async def ready(process: psutil.Process) -> bool:
            listening = any(
                connection.status == psutil.CONN_LISTEN and connection.laddr == (HOST, port)
                for connection in process.net_connections("tcp")
            )
            return listening and await _answers(address)

        pid = await self.daemon.start(
            [
                *(self._programs.temporal, "server", "start-dev", "--headless"),
                *("--disable-config-file", "--disable-config-env"),
                *("--ip", HOST, "--port", str(port)),
                # A relative name, as the server puts it into a URL without quoting it.
                *("--db-filename", self._database.name),
                *TUNING,
            ],
            env={"PATH": os.defpath, "HOME": str(self._folder)},
            cwd=self._folder,
            ready=ready,
        )
        return Started(pid, address)


async def _answers(address: str) -> bool:
    from temporalio.api.workflowservice.v1 import CountWorkflowExecutionsRequest
    from temporalio.client import Client
    from temporalio.service import RPCError

    try:
        client = await Client.connect(address)
        await client.workflow_service.count_workflow_executions(
            CountWorkflowExecutionsRequest(namespace="default"), timeout=timedelta(seconds=2)
        )
    except (RPCError, RuntimeError):  # The SDK raises the latter when it cannot connect.
        return False
    return True


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def _free_port(wanted: int) -> int:
    for port in chain(range(wanted, PORTS.stop), range(PORTS.start, wanted)):
        if _is_free(port):
            return port
    raise StackError(f"Temporal can listen on no port from {PORTS[0]} to {PORTS[-1]} of {HOST}")
