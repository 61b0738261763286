"""Books trips through a storm of faults, and judges the outcome by the suppliers' own books."""

import argparse
import asyncio
import os
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from tests.campaign import report
from tests.campaign.campaign import run

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def at_least(least):
    def number(text):
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return number


async def interruptibly(campaign):
    """Only the first signal counts, so that a second can't cut the clearing up short."""
    task, loop = asyncio.ensure_future(campaign), asyncio.get_running_loop()
    stop = asyncio.Event()
    for number in STOP_SIGNALS:
        loop.add_signal_handler(number, stop.set)
    watcher = asyncio.create_task(stop.wait())
    await asyncio.wait([task, watcher], return_when=asyncio.FIRST_COMPLETED)
    task.cancel()
    await asyncio.wait([task])
    return None if stop.is_set() else task.result()


def main():
    parser = argparse.ArgumentParser("python -m tests.campaign", description=__doc__)
    parser.add_argument("--trips", type=at_least(10), default=1000, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--workers", type=at_least(2), default=3, help="default: %(default)s")
    parser.add_argument("--keep", action="store_true", help="keep the logs of a pass too")
    options, began = parser.parse_args(), time.monotonic()

    def say(text):
        print(f"{time.monotonic() - began:5.0f} s  {text}", flush=True)

    # The user's own servers and suppliers must be out of reach.
    for name in list(os.environ):
        if name.startswith(("WAYHOLD_", "TEMPORAL_", "PG")) and name != "WAYHOLD_CACHE":
            del os.environ[name]
    os.environ["TEMPORAL_CONFIG_FILE"] = os.devnull
    home = Path(tempfile.mkdtemp(prefix="wayhold-campaign-"))
    say(f"{options.trips:,} trips with seed {options.seed}, in {home}")
    result = asyncio.run(interruptibly(run(**vars(options), home=home, say=say)))
    if result is None:
        say(f"Interrupted. The logs are in {home / 'logs'}")
        return 130
    print(*report.lines(result), sep="\n")
    if result.violations or any(report.shortfalls(result)):
        say(f"FAILED. The logs are in {home / 'logs'}")
        return 1
    if not options.keep:
        shutil.rmtree(home)
    say("Passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
