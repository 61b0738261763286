"""The local stack's worker process."""

import os
import signal
import sys

import psutil

from wayhold.service.settings import Settings
from wayhold.service.stack.daemon import Daemon, Started, eventually
from wayhold.service.stack.fingerprint import digest
from wayhold.service.stack.home import Home

COMMAND = (sys.executable, "-P", "-m", "wayhold.service.worker")
# These would send the worker to the user's other servers, or with the keys to them.
WITHHELD = ("TEMPORAL_", "PG")
# A change to any of these calls for a new worker.
WATCHED = ("WAYHOLD_", "TEMPORAL_", "OPENAI_", "OTEL_", "PYTHONPATH")
EARLY_SECONDS = 30


class Worker:
    """Each method takes settings that name the local servers as if they were external."""

    def __init__(self, home: Home) -> None:
        self.daemon = Daemon(home, "worker", stop_signal=signal.SIGTERM, stop_seconds=10)

    def serving(self, settings: Settings) -> bool:
        """Whether a worker takes tasks from the right queue, whatever code it runs."""
        started = self.daemon.running()
        return started is not None and started.address == _queue_address(settings)

    def current(self, settings: Settings, code: str) -> bool:
        started = self.daemon.running()
        return started is not None and started.fingerprint == _fingerprint(settings, code)

    async def start(self, settings: Settings, code: str) -> None:
        async def connected(process: psutil.Process) -> bool:
            return any(
                f"{peer.ip}:{peer.port}" == settings.temporal_address
                for connection in process.net_connections("tcp")
                if (peer := connection.raddr)
            )

        probation = self._probation()
        pid = await self.daemon.start(COMMAND, env=_environment(settings), ready=connected)
        self.daemon.record(Started(pid, _queue_address(settings), _fingerprint(settings, code)))
        if probation and await eventually(lambda: not self.daemon.running(), probation):
            raise await self.daemon.death(pid)

    def _probation(self) -> float:
        """How long to watch a new worker.

        One that crashes soon after it connects would be restarted for ever while its client waits.
        So the successor of such a worker is watched for longer than that one lived.
        """
        last = self.daemon.last_started()
        if last is None or self.daemon.running():
            return 0
        ended = self.daemon.ending(last.pid)
        if ended is None or ended.code in (0, -signal.SIGTERM, -signal.SIGKILL):
            return 0
        return ended.seconds + 1 if ended.seconds < EARLY_SECONDS else 0


def _queue_address(settings: Settings) -> str:
    return f"{settings.temporal_address}/{settings.task_queue}"


def _environment(settings: Settings) -> dict[str, str]:
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith(WITHHELD)},
        **settings.to_env(),
        "TEMPORAL_CONFIG_FILE": os.devnull,
        "PYTHONUNBUFFERED": "1",
    }


def _fingerprint(settings: Settings, code: str) -> str:
    variables = _environment(settings).items()
    return digest(code, sorted(item for item in variables if item[0].startswith(WATCHED)))
