"""The Postgres and Temporal programs, installed once for all of a user's homes."""

import asyncio
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from wayhold.service.stack.errors import StackError

# A data folder can be opened only by the major version of Postgres that made it.
PACKAGES = ("postgresql 18.*", "temporalio-cli >=1.7,<2")
FOLDER = "postgres18-temporal1"


class Programs:
    def __init__(self, cache: Path) -> None:
        self.prefix = cache.resolve() / FOLDER
        self.initdb = self.prefix / "bin" / "initdb"
        self.postgres = self.prefix / "bin" / "postgres"
        self.temporal = self.prefix / "bin" / "temporal"
        self.receipt = self.prefix / "installed"

    def installed(self) -> bool:
        return all(
            file.exists() for file in (self.receipt, self.initdb, self.postgres, self.temporal)
        )

    async def install(self, notify: Callable[[str], None] | None) -> None:
        if self.installed():
            return
        if notify:
            notify(f"Installing Postgres and Temporal from conda-forge into {self.prefix} (once)")
        # A process of its own has its own umask, and leaves no download threads in the caller's.
        installer = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "wayhold.service.stack.installer"),
            *(self.prefix.parent, "progress" if notify else "quiet"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=None if notify else subprocess.STDOUT,
            umask=0o022,
        )
        try:
            complaint, _ = await installer.communicate()
        except asyncio.CancelledError:
            if installer.returncode is None:
                installer.terminate()
            await installer.wait()
            raise
        if not self.installed():
            cause = complaint.decode(errors="replace").strip() or "the installer was stopped"
            raise StackError(
                f"could not install Postgres and Temporal into {self.prefix}: {cause}\n"
                "It takes access to conda-forge and 1 GB of disk. Try again, set WAYHOLD_CACHE to "
                "another folder, or set WAYHOLD_DATABASE_URL and TEMPORAL_ADDRESS to use your own "
                "servers."
            )
