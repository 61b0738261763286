"""The campaign's worker processes."""

import asyncio
import signal
import sys
from collections import Counter
from contextlib import asynccontextmanager, suppress
from enum import StrEnum
from uuid import UUID

from tests.standin.adapter import ROOT

MOST_EXITS = 5


class PlantedBug(Exception):
    """The one error that a worker may meet."""


class Seam(StrEnum):
    BEFORE_INTENT = "before the intent"
    """The worker has read the trip, and will act on what it read."""
    AFTER_INTENT = "after the intent"
    BEFORE_CALL = "before the call"
    """It has found its intent fresh enough to act on."""
    AFTER_CALL = "after the call"
    """Only it knows the answer."""


class Worker:
    """Whenever its process ends, another takes its place."""

    def __init__(self, environment, log):
        self.log = log
        self.buying = Counter()
        self.exits = []
        """The status of each process that ended without being killed."""
        self._environment = environment
        self._process = None
        self._halted, self._started = asyncio.Event(), asyncio.Event()

    async def keep_running(self):
        while True:
            with self.log.open("ab") as log:
                self._process = process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-m", "tests.campaign.worker"),
                    cwd=ROOT,
                    env=self._environment,
                    stdin=asyncio.subprocess.PIPE,
                    stdout=asyncio.subprocess.PIPE,
                    stderr=log,
                    # In a group of its own, a frozen worker is hung up on if the campaign dies.
                    process_group=0,
                )
            try:
                await self._listen(process.stdout)
                if await process.wait() != -signal.SIGKILL:
                    self.exits.append(process.returncode)
                if len(self.exits) == MOST_EXITS:
                    raise RuntimeError(f"a worker keeps ending by itself: see {self.log}")
            finally:
                self._signal(signal.SIGKILL)
                await process.wait()
                self.buying.clear()

    async def ready(self):
        """Once the latest process takes tasks."""
        await self._started.wait()

    async def freeze(self, seam, call, seconds):
        """False where it didn't pass the seam in time, and is frozen wherever it was."""
        self._halted.clear()
        self._process.stdin.write(f"{seam} {call}\n".encode())
        with suppress(TimeoutError):
            await asyncio.wait_for(self._halted.wait(), seconds)
        self._signal(signal.SIGSTOP)
        return self._halted.is_set()

    def thaw(self):
        self._process.stdin.write(b"\n")
        self._signal(signal.SIGCONT)

    def kill(self):
        self._started.clear()
        self._signal(signal.SIGKILL)

    def _signal(self, number):
        with suppress(ProcessLookupError):
            self._process.send_signal(number)

    async def _listen(self, lines):
        async for line in lines:
            match line.decode().split():
                case ["started"]:
                    self._started.set()
                case ["halted"]:
                    self._halted.set()
                case ["buying", key]:
                    self.buying[UUID(key)] += 1
                case ["done", key]:
                    self.buying[UUID(key)] -= 1


@asynccontextmanager
async def crewed(count, environment, logs):
    workers = [Worker(environment, logs / f"worker-{n + 1}.log") for n in range(count)]
    async with asyncio.TaskGroup() as tasks:
        keepers = [tasks.create_task(worker.keep_running()) for worker in workers]
        yield workers
        for keeper in keepers:
            keeper.cancel()
