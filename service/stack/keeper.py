"""The parent of one background process: `keeper.py LOG EXIT_FILE UID|- PROGRAM ARGUMENT…`.

It detaches, starts the program and prints its pid. From then on it copies the program's output
into a log of bounded size, and at the end it writes down how the program ended. It runs as a plain
script on the standard library, so it starts quickly and outlives upgrades of the package.
"""

import json
import logging
import os
import subprocess
import sys
import threading
import time
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import IO

LOG_BYTES = 5_000_000


def copy(output: IO[bytes], log: str) -> None:
    # The handler survives a full disk, so the program never blocks on a pipe that nobody reads.
    handler = RotatingFileHandler(log, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
    handler.terminator = ""
    while line := output.readline(65_536):
        handler.handle(logging.makeLogRecord({"msg": line.decode(errors="replace")}))


def stop_without(home: Path, child: "subprocess.Popen[bytes]") -> None:
    """People delete a temporary home without stopping it. Nothing should run on for ever."""
    while home.exists():
        time.sleep(1)
    child.terminate()


def keep(log: str, exit_file: str, uid: str, *command: str) -> None:
    user = None if uid == "-" else int(uid)
    began = time.monotonic()
    try:
        child = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            user=user,
            group=user,
            extra_groups=None if user is None else [],
        )
    except OSError as error:
        sys.exit(str(error))
    os.chdir("/")
    copying = threading.Thread(target=copy, args=(child.stdout, log))
    copying.start()
    threading.Thread(target=stop_without, args=(Path(exit_file).parent, child), daemon=True).start()

    # The caller reads until both streams close.
    print(child.pid, flush=True)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nowhere, stream.fileno())

    code = child.wait()
    ending = {"pid": child.pid, "code": code, "seconds": time.monotonic() - began}
    copying.join(timeout=0.5)  # The program's own children may keep the pipe open.
    Path(exit_file).write_text(json.dumps(ending))


if __name__ == "__main__" and os.fork() == 0:
    keep(*sys.argv[1:])
