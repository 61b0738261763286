"""The folder that holds one local stack."""

import hashlib
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from wayhold.service.stack.errors import StackError


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.logs = self.path / "logs"
        self.run = self.path / "run"
        # Tells this stack's processes from those of other homes, even once the folder is gone.
        self.name = "wayhold-" + hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """Lets one command at a time change the stack. The lock dies with its holder."""
        from filelock import AsyncFileLock

        for folder in (self.path, self.run, self.logs):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Under `sudo`, going on would leave the owner with files that they cannot open.
        if self.run.stat().st_uid != os.geteuid():
            raise StackError(
                f"{self.path} holds another user's stack: "
                "run Wayhold as that user, or set WAYHOLD_HOME to a folder of your own"
            )
        async with AsyncFileLock(self.run / "lock", run_in_executor=False):
            yield
