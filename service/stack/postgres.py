"""The local Postgres: private to this user, and fully durable."""

import asyncio
import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from wayhold.service.stack.daemon import Daemon, Started
from wayhold.service.stack.errors import DiedAtStart, StackError
from wayhold.service.stack.home import Home
from wayhold.service.stack.programs import Programs

SOCKET = ".s.PGSQL.5432"
LONGEST_SOCKET_PATH = 103  # macOS's limit, which is the lower one.

# Postgres refuses to run as root. This id is in a range that distributions leave unassigned and
# that rootless containers still map. Unlike `nobody`, it is shared with no other daemon.
UNPRIVILEGED_UID = 65_529

OPTIONS = {
    # The only way in is a socket inside the data folder, which only its owner and root can enter.
    "listen_addresses": "",
    "port": "5432",
    "unix_socket_directories": ".",
    "unix_socket_permissions": "0700",
    "max_connections": "200",
    "jit": "off",
    # A plain fsync on macOS leaves the data in the drive's cache.
    **({"wal_sync_method": "fsync_writethrough"} if sys.platform == "darwin" else {}),
}
INITDB_OPTIONS = (
    *("--username=wayhold", "--auth-local=trust", "--auth-host=reject"),
    # Postgres's own locale sorts the same on every system and across upgrades of its libraries.
    *("--encoding=UTF8", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"),
)
ENVIRONMENT = {"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"}


class Postgres:
    def __init__(self, home: Home, programs: Programs) -> None:
        self.daemon = Daemon(home, "postgres", stop_signal=signal.SIGINT, stop_seconds=60)
        self._programs = programs
        self._data = home.path / "postgres"
        self._as_root = os.geteuid() == 0
        # Clients reach a socket whose path is too long, or reads as a list, through a short link.
        self._socket_folder = self._data
        if len(os.fsencode(self._data / SOCKET)) > LONGEST_SOCKET_PATH or not _fits_url(self._data):
            self._socket_folder = Path(f"/tmp/wayhold-{os.geteuid()}/{home.name}")
        self.url = (
            "postgresql://wayhold@/postgres"
            f"?host={quote(str(self._socket_folder))}&port=5432&sslmode=disable"
        )

    def has_data(self) -> bool:
        return (self._data / "PG_VERSION").exists()

    def serving(self) -> Started | None:
        return self.daemon.running() if (self._data / SOCKET).exists() else None

    def link_socket(self) -> None:
        """Is called before every use, as /tmp is emptied now and then."""
        link = self._socket_folder
        if link == self._data:
            return
        link.parent.mkdir(mode=0o700, exist_ok=True)
        found = link.parent.lstat()
        if found.st_uid != os.geteuid() or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o77:
            raise StackError(
                f"{link.parent} is not a private folder of yours, so Postgres's socket can't be "
                "linked there: remove it, or set WAYHOLD_HOME to a short path"
            )
        try:
            link.symlink_to(self._data)
        except FileExistsError:
            return

    def unlink_socket(self) -> None:
        if self._socket_folder != self._data:
            self._socket_folder.unlink(missing_ok=True)

    async def start(self) -> None:
        await self.daemon.stop()
        if not self.has_data():
            await self._create()
        if self._as_root:
            _hand_over(self._data, UNPRIVILEGED_UID)
        try:
            pid = await self._launch()
        except DiedAtStart:
            # A server that was killed a moment ago may still have held its shared memory.
            pid = await self._launch()
        self.daemon.record(Started(pid, self.url))

    async def migrate(self, fingerprint: str) -> None:
        """Notes which code has migrated this server, so that later commands needn't connect."""
        from wayhold.ledger.database import UNREACHABLE
        from wayhold.ledger.schema import migrate

        for tries_left in reversed(range(100)):
            try:
                await migrate(self.url)
                break
            except UNREACHABLE as error:  # It restarts itself when one of its backends is killed.
                if not (tries_left and self.serving()):
                    raise StackError(
                        f"Postgres does not answer ({error}): see {self.daemon.log}"
                    ) from error
                await asyncio.sleep(0.1)
        if started := self.daemon.last_started():
            self.daemon.record(replace(started, fingerprint=fingerprint))

    async def _launch(self) -> int:
        # Nothing of this server is running, but Postgres would believe a lock file whose pid now
        # belongs to a zombie or a stranger.
        pid_file = self._data / "postmaster.pid"
        for stale in (pid_file, self._data / f"{SOCKET}.lock"):
            stale.unlink(missing_ok=True)

        async def ready(_: object) -> bool:
            try:
                return pid_file.read_bytes().split()[-1:] == [b"ready"]  # As pg_ctl does.
            except FileNotFoundError:
                return False

        options = {**OPTIONS, "cluster_name": self.daemon.mark}
        return await self.daemon.start(
            [
                *(self._programs.postgres, "-D", self._path_from_inside(self._data)),
                *(f"--{name}={value}" for name, value in options.items()),
            ],
            env=ENVIRONMENT,
            cwd=self._data,
            uid=UNPRIVILEGED_UID if self._as_root else None,
            ready=ready,
        )

    async def _create(self) -> None:
        """Builds the data folder aside and renames it, so that a half-made one is never used."""
        import pwd

        if self._data.exists() and any(self._data.iterdir()):
            raise StackError(
                f"{self._data} has files in it but is no Postgres data folder: "
                "move it away, or set WAYHOLD_HOME to another folder"
            )
        for abandoned in self._data.parent.glob("postgres.partial-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = Path(tempfile.mkdtemp(prefix="postgres.partial-", dir=self._data.parent))
        # Unlike the server, initdb insists on a user with a name.
        uid = pwd.getpwnam("nobody").pw_uid if self._as_root else None
        if uid is not None:
            _hand_over(draft, uid)
        command: list[str | Path] = [self._programs.initdb, "-D", self._path_from_inside(draft)]
        try:
            await asyncio.to_thread(
                subprocess.run,
                [*command, *INITDB_OPTIONS],
                env=ENVIRONMENT,
                cwd=draft,
                user=uid,
                group=uid,
                extra_groups=None if uid is None else [],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                check=True,
            )
        except (subprocess.CalledProcessError, PermissionError) as error:
            shutil.rmtree(draft, ignore_errors=True)
            cause = error.stderr.strip() if isinstance(error, subprocess.SubprocessError) else error
            advice = (
                "\nUnder root, Postgres runs as an unprivileged user, who must be able to reach "
                "WAYHOLD_CACHE (and on macOS, WAYHOLD_HOME)."
            )
            raise StackError(
                f"could not create {self._data}: {cause}{advice if self._as_root else ''}"
            ) from error
        draft.replace(self._data)

    def _path_from_inside(self, folder: Path) -> Path:
        """Names a folder for a process that is started in it.

        The unprivileged user may not pass through root's private folders on the way to the data.
        But the process enters the folder before it gives up root, and Linux lets it name the place
        where it stands. So it needs no capability, and no folder's permissions are loosened.
        """
        return Path("/proc/self/cwd") if self._as_root and sys.platform == "linux" else folder


def _fits_url(folder: Path) -> bool:
    return "," not in str(folder) and str(folder).isprintable()


def _hand_over(folder: Path, uid: int) -> None:
    if folder.stat().st_uid != uid:
        for entry in folder.rglob("*"):
            os.chown(entry, uid, uid, follow_symlinks=False)
        os.chown(folder, uid, uid)  # Last, so that an interrupted handover is done again.
