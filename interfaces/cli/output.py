"""Data goes to stdout and notices to stderr. Exit statuses are part of the interface."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from enum import IntEnum
from pathlib import Path
from typing import BinaryIO

from pydantic_core import to_json

from wayhold.interfaces.cli import itinerary
from wayhold.interfaces.wording import plain
from wayhold.trips.trip import Status, Trip


class Exit(IntEnum):
    DONE = 0
    FAILURE = 1
    BAD_INPUT = 2
    NO_TRIP = 3
    INTERRUPTED = 130


def exit_for(trip: Trip, *will_do: Status) -> Exit:
    """A trip that is bought will always do."""
    if trip.status in (Status.BOOKED, Status.COMPLETED, *will_do):
        return Exit.DONE
    return Exit.NO_TRIP if trip.status == Status.INFEASIBLE else Exit.FAILURE


def carries_on(trip: str) -> str:
    return f"Trip {trip} carries on without this command: `wayhold show {trip}`."


def open_input(name: str) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb")


def print_lines(lines: Iterable[str]) -> None:
    print("\n".join(plain(line).rstrip() for line in lines), flush=True)


def print_json(data: object, indent: int | None = None) -> None:
    """JSON is UTF-8, whatever the terminal's encoding."""
    sys.stdout.buffer.write(to_json(data, indent=indent, inf_nan_mode="null") + b"\n")
    sys.stdout.buffer.flush()


class Listing:
    """Prints entries as they come: as lines of text, or as one JSON array."""

    def __init__(self, format: str) -> None:
        self._as_json = format == "json"
        self.count = 0

    def add(self, entry: object, line: str) -> None:
        if self._as_json:
            sys.stdout.buffer.write(b"," if self.count else b"[")
            print_json(entry)
        else:
            print_lines([line])
        self.count += 1

    def end(self, if_empty: str) -> None:
        if self._as_json:
            sys.stdout.buffer.write(b"]\n" if self.count else b"[]\n")
        elif not self.count:
            notice(if_empty)


def print_trip(trip: Trip, format: str) -> None:
    if format == "json":
        print_json(trip, indent=2)
    else:
        print_lines(itinerary.lines(trip))


def notice(message: str) -> None:
    print("\n".join(map(plain, message.split("\n"))), file=sys.stderr, flush=True)
