"""A cheap digest of the installed code, to tell whether a running process is out of date."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def code_fingerprint() -> str:
    """Changes with any file of Wayhold, with the interpreter, and with any library's version."""
    # Links are followed, so for an editable install this is the checkout itself.
    root = Path(__file__).resolve().parents[2]
    packages = [marker.parent for marker in root.glob("*/py.typed")]
    files = sorted(file for package in packages for file in _files(str(package)))
    libraries = sorted(Path(sysconfig.get_path("purelib")).glob("*.dist-info"))
    return digest(sys.prefix, sys.version, files, [library.name for library in libraries])


def _files(folder: str) -> Iterator[tuple[str, int, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(".") or entry.name == "__pycache__":
                continue
            if entry.is_dir():
                yield from _files(entry.path)
            elif entry.is_file():
                found = entry.stat()
                yield entry.path, found.st_size, found.st_mtime_ns
