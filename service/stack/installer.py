"""The process that downloads the programs: `installer CACHE progress|quiet`."""

import asyncio
import os
import shutil
import signal
import sys
from pathlib import Path

import rattler
from filelock import FileLock
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress

from wayhold.service.stack.programs import PACKAGES, Programs


class DownloadBar(rattler.InstallerReporter):
    """One bar for the bytes of all packages."""

    def __init__(self, progress: Progress, total: int) -> None:
        self._progress = progress
        self._task = progress.add_task("Downloading", total=total)
        self._received: dict[int, int] = {}

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._progress.advance(self._task, progress - self._received.get(download_idx, 0))
        self._received[download_idx] = progress


async def download(prefix: Path, scratch: Path, *, show_progress: bool) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        PACKAGES,
        gateway=rattler.Gateway(cache_dir=scratch / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    columns = ("{task.description}", BarColumn(), DownloadColumn())
    with Progress(*columns, console=Console(stderr=True), disable=not show_progress) as progress:
        if show_progress:
            progress.console.show_cursor()  # Or Ctrl-C would leave the terminal without one.
        total = sum(record.size or 0 for record in records)
        bar = DownloadBar(progress, total)  # type: ignore[abstract]  # The rest default to no-ops.
        await rattler.install(records, prefix, cache_dir=scratch / "packages", reporter=bar)


def install(cache: Path, *, show_progress: bool) -> None:
    programs = Programs(cache)
    scratch = cache / "downloads.partial"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "install.lock"):
        if programs.installed():
            return
        # The programs have their prefix written into them, so they can't be built aside and moved.
        # Instead the receipt comes last, and whatever is found without one is thrown away.
        programs.receipt.unlink(missing_ok=True)
        for leftover in (programs.prefix, scratch):
            shutil.rmtree(leftover, ignore_errors=True)
        asyncio.run(download(programs.prefix, scratch, show_progress=show_progress))
        shutil.rmtree(scratch)
        os.sync()  # After a power cut, a receipt must not vouch for files that were never written.
        programs.receipt.write_text("\n".join(PACKAGES) + "\n")


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ending at any point is safe, and quiet.
    try:
        install(Path(sys.argv[1]), show_progress=sys.argv[2] == "progress")
    except Exception as error:  # rattler's errors share no narrower class.
        print(error)
        sys.exit(1)
