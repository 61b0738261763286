"""`wayhold audit verify`, `export` and `seal`."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import aclosing
from pathlib import Path

from wayhold.interfaces.cli.output import Exit, notice, open_input, print_json, print_lines
from wayhold.interfaces.wording import count
from wayhold.service import AuditReport, Seal, Unreadable, Wayhold, verify_export


async def verify(args: Namespace) -> Exit:
    seal = args.seal and _seal(args.seal)
    try:
        if args.file:
            with open_input(args.file) as file:
                report = verify_export(file, trip=args.trip, seal=seal)
        else:
            async with Wayhold.connect(notify=notice) as client:
                report = await client.audit.verify(args.trip, seal=seal)
    except PermissionError as error:
        raise Unreadable(str(error)) from None
    if args.format == "json":
        print_json(report, indent=2)
    else:
        print_lines(_lines(report))
    return Exit.DONE if report.ok else Exit.FAILURE


def _seal(given: str) -> str | Path:
    if given.lstrip().startswith((Seal.PREFIX + "/", "{")):
        return given
    if not os.path.exists(given):  # noqa: PTH110 (`Path` raises on a long name)
        raise Unreadable(f"{given[:80]!r} is neither a seal from `wayhold audit seal` nor a file")
    return Path(given)


def _lines(report: AuditReport) -> Iterator[str]:
    checked = f"{count(report.events, 'event')} of {count(report.trips, 'trip')}"
    if report.ok:
        yield f"Verified {checked}." + " They match the seal." * bool(report.seal)
    else:
        yield f"FAILED: {report.first}"
        yield from (f"  also: {flaw}" for flaw in report.flaws[1:])
        yield f"Read {checked}." + f" {count(report.bad_trips, 'trip')} failed." * bool(
            report.bad_trips
        )
    yield from report.not_checked


async def export(args: Namespace) -> Exit:
    lines = 0
    async with (
        Wayhold.connect(notify=notice) as client,
        aclosing(client.audit.export(args.trip)) as export,
    ):
        async for line in export:
            sys.stdout.buffer.write(f"{line}\n".encode())
            lines += 1
    sys.stdout.buffer.flush()
    if not lines:
        notice("The ledger has no events.")
    return Exit.DONE


async def seal(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        made = await client.audit.seal(args.trip)
        if args.format == "json":
            print_json(made)
        else:
            print_lines([str(made)])
        if args.full:
            async with aclosing(client.audit.heads(made)) as heads:
                async for head in heads:
                    print_json(head)
    notice(
        f"It covers {count(made.events, 'event')}. Keep it out of the database's reach, and give it"
        " to `wayhold audit verify --seal`."
    )
    return Exit.DONE
