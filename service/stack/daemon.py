"""One background process of the stack: finding, starting and stopping it.

A pid in a file proves nothing, since pids are reused. So every process of the stack bears a mark
that names its home and service, and only a process that bears the mark is trusted or signalled.
The mark also finds what no file knows of: the children of a killed server, or a server whose
starter was interrupted or whose home was deleted.
"""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

import psutil

from wayhold.service.stack.errors import DiedAtStart, StackError
from wayhold.service.stack.home import Home

MARK_VARIABLE = "WAYHOLD_STACK_PROCESS"
KEEPER = Path(__file__).with_name("keeper.py")
START_SECONDS = 120
POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Started:
    """The pid file, which is written once the process is ready."""

    pid: int
    address: str = ""
    fingerprint: str = ""


@dataclass(frozen=True)
class Ended:
    """The keeper's note of how a process ended. A negative code is a signal."""

    pid: int
    code: int
    seconds: float


Note = TypeVar("Note", Started, Ended)


def _read(file: Path, kind: type[Note]) -> Note | None:
    try:
        note = kind(**json.loads(file.read_bytes()))
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
        return None
    return note if isinstance(note.pid, int) and note.pid > 0 else None


def alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def eventually(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(POLL_SECONDS)
    return True


class Daemon:
    def __init__(self, home: Home, name: str, *, stop_signal: int, stop_seconds: float) -> None:
        self.name = name
        self.mark = f"{home.name}-{name}"
        self.log = home.logs / f"{name}.log"
        self._pid_file = home.run / f"{name}.json"
        self._exit_file = home.run / f"{name}.exit"
        self._stop_signal = stop_signal
        self._stop_seconds = stop_seconds

    def last_started(self) -> Started | None:
        return _read(self._pid_file, Started)

    def running(self) -> Started | None:
        started = self.last_started()
        return started if started and self._ours(started.pid) else None

    def ending(self, pid: int) -> Ended | None:
        ended = _read(self._exit_file, Ended)
        return ended if ended and ended.pid == pid else None

    def record(self, started: Started) -> None:
        draft = self._pid_file.with_suffix(".new")
        draft.write_text(json.dumps(asdict(started)))
        draft.replace(self._pid_file)

    async def start(
        self,
        command: Sequence[str | Path],
        *,
        env: Mapping[str, str],
        ready: Callable[[psutil.Process], Awaitable[bool]],
        cwd: Path = Path("/"),
        uid: int | None = None,
    ) -> int:
        """Replaces whatever is left of the service, and gives the new pid once it is ready."""
        await self.stop()
        self._exit_file.unlink(missing_ok=True)
        keeper = await asyncio.to_thread(
            subprocess.run,
            [
                *(sys.executable, "-I", "-S", KEEPER),
                *(self.log, self._exit_file, "-" if uid is None else str(uid)),
                *command,
            ],
            env={**env, MARK_VARIABLE: self.mark},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            start_new_session=True,
            umask=0o077,
        )
        if not keeper.stdout:
            raise StackError(f"could not start {self.name}: {keeper.stderr.strip()}")
        pid = int(keeper.stdout)
        deadline = time.monotonic() + START_SECONDS
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            while alive(process):
                # Linux denies a look at a process that is just ending.
                with suppress(psutil.AccessDenied):
                    if await ready(process):
                        return pid
                if time.monotonic() > deadline:
                    await self.stop()
                    raise StackError(self._with_log(f"was not ready after {START_SECONDS} s"))
                await asyncio.sleep(POLL_SECONDS)
        raise await self.death(pid)

    async def death(self, pid: int) -> DiedAtStart:
        await eventually(lambda: self.ending(pid) is not None, 2)  # Then the log is complete.
        return DiedAtStart(self._with_log("stopped as it started"))

    async def stop(self) -> bool:
        """Leaves no process of the service, and says whether there was any."""
        found = self._all()
        if (started := self.last_started()) and (leader := self._ours(started.pid)):
            with suppress(psutil.NoSuchProcess):
                leader.send_signal(self._stop_signal)
                leader.resume()  # A suspended process would never see the signal.
            await eventually(lambda: not any(map(alive, found)), self._stop_seconds)
        if not await eventually(self._kill_remains(), 10):
            pids = ", ".join(str(process.pid) for process in self._all())
            raise StackError(f"{self.name} will not stop: end process {pids} and try again")
        return bool(found)

    def _kill_remains(self) -> Callable[[], bool]:
        """All three services survive a kill, and lingering Postgres backends heed nothing less."""
        killed: set[psutil.Process] = set()

        def none_left() -> bool:
            for process in self._all():
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(signal.SIGKILL)
                killed.add(process)
            # A dying process loses its mark before it lets go of its ports and shared memory.
            return not any(map(alive, killed))

        return none_left

    def _all(self) -> list[psutil.Process]:
        return [process for pid in psutil.pids() if (process := self._ours(pid))]

    def _ours(self, pid: int) -> psutil.Process | None:
        try:
            process = psutil.Process(pid)
            mine = os.geteuid() in (0, process.uids().real)
            return process if mine and self._marked(process) and alive(process) else None
        except (psutil.Error, ProcessLookupError, OverflowError):
            return None

    def _marked(self, process: psutil.Process) -> bool:
        # Postgres overwrites its environment with its title, so it bears the mark there.
        if process.name() == "postgres":
            return self.mark in " ".join(process.cmdline())
        try:
            return process.environ().get(MARK_VARIABLE) == self.mark
        except psutil.AccessDenied:
            # Linux hides the environment from a command that runs with another group or fewer
            # capabilities. It never hides arguments, and a keeper's name the home and service.
            return any(
                each and each.cmdline()[4:6] == [str(self.log), str(self._exit_file)]
                for each in (process, process.parent())
            )

    def _with_log(self, trouble: str) -> str:
        log = self.log.read_text("utf-8", "replace") if self.log.exists() else ""
        tail = log[-4000:].splitlines()[-20:]
        return "\n  ".join([f"{self.name} {trouble}. The end of {self.log}:", *tail])
