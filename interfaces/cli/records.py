"""`wayhold audit rebuild`, `spending` and `feed`."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterator

from pydantic_core import to_json

from wayhold.interfaces import spreadsheet, wording
from wayhold.interfaces.cli.history import SHORT_HASH
from wayhold.interfaces.cli.output import Exit, notice, print_json, print_lines
from wayhold.service import FeedEntry, Movement, Rebuilt, Repair, Wayhold, narrate

SHOWN_REPAIRS = 40
LONGEST_VALUE = 60
QUIET_SECONDS = 10


async def rebuild(args: Namespace) -> Exit:
    spoke = time.monotonic()

    def progress(trips: int) -> None:
        nonlocal spoke
        if time.monotonic() - spoke > QUIET_SECONDS:
            spoke = time.monotonic()
            notice(f"Compared {wording.count(trips, 'trip')} so far.")

    async with Wayhold.connect(notify=notice) as client:
        rebuilt = await client.records.rebuild(args.trip, progress=progress)
    if args.format == "json":
        print_json(rebuilt, indent=2)
    else:
        print_lines(_report(rebuilt))
    return Exit.DONE


def _report(rebuilt: Rebuilt) -> Iterator[str]:
    shown = rebuilt.repairs[:SHOWN_REPAIRS]
    for repair in shown:
        yield from _repair(repair)
    if rebuilt.rows > len(shown):
        yield f"and {rebuilt.rows - len(shown):,} more"
    outcome = f"{wording.count(rebuilt.rows, 'row')} repaired" if shown else "nothing differed"
    events, trips = wording.count(rebuilt.events, "event"), wording.count(rebuilt.trips, "trip")
    yield f"Replayed {events} of {trips}: {outcome}."


def _repair(repair: Repair) -> Iterator[str]:
    def brief(value: object) -> str:
        text = to_json(value).decode()
        return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}…"

    trip = f" of trip {repair.trip}" * (repair.trip not in (None, repair.key))
    yield f"{repair.fault:<8} {repair.table} {repair.key}{trip}"
    for column, (was, now) in repair.columns.items():
        yield f"           {column} was {brief(was)}, and the events give {brief(now)}"


async def spending(args: Namespace) -> Exit:
    write, as_csv = sys.stdout.buffer.write, args.format == "csv"
    # Nothing is written until the trip and the period are known to be good.
    header = (spreadsheet.BYTE_ORDER_MARK + ",".join(Movement.model_fields) + "\r\n") * as_csv
    text = wording.plain if sys.stdout.isatty() else str
    async with Wayhold.connect(notify=notice) as client:
        async for movement in client.records.spending(
            args.trip, since=args.since, until=args.until
        ):
            if not as_csv:
                write(to_json(movement) + b"\n")
                continue
            cells = movement.model_dump(mode="json") | {"amount": movement.amount}
            row = spreadsheet.row(text(c) if isinstance(c, str) else c for c in cells.values())
            write((header + row).encode())
            header = ""
    write(header.encode())
    sys.stdout.buffer.flush()
    return Exit.DONE


async def feed(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        async for entry in client.records.feed(args.after, follow=args.follow):
            if args.format == "json":
                line = f'{{"cursor": "{entry.cursor}", "event": {entry.json}}}\n'
                sys.stdout.buffer.write(line.encode())
            else:
                print(wording.plain(_line(entry)))
            if args.follow:
                sys.stdout.flush()
    sys.stdout.flush()
    return Exit.DONE


def _line(entry: FeedEntry) -> str:
    event = entry.event
    return (
        f"{entry.cursor} {event.trip} {event.seq:>3} {event.hash[:SHORT_HASH]}"
        f" {event.time:%Y-%m-%dT%H:%M:%S.%fZ} {event.actor:<14} {narrate(event)}"
    )
