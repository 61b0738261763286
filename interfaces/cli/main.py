"""Parses the command line, runs the command and turns errors into messages."""

import asyncio
import io
import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from importlib import import_module
from pathlib import Path

from asyncpg import PostgresError

from wayhold import service
from wayhold.interfaces.cli.output import Exit, notice
from wayhold.service import Objective, Status
from wayhold.service.stack.errors import StackError

BAD_INPUT = (
    *(service.BadInventory, service.SettingsError, service.UnknownTrip),
    *(FileNotFoundError, IsADirectoryError, NotADirectoryError, UnicodeDecodeError),
)
FAILURES = (OSError, PostgresError, service.SchemaMismatch, StackError)


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="wayhold",
        description="Durable, constraint-safe trip planning.",
        epilog="Exit status: 0 done, 1 failure, 2 bad or unclear input, 3 no valid trip.",
    )
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: str, about: str, *formats: str) -> ArgumentParser:
        return _runs(commands.add_parser(name, help=about, description=about), run, *formats)

    plan = command("plan", "planning.plan", "plan and hold a trip", "json", "travelplanner")
    asked = plan.add_mutually_exclusive_group(required=True)
    asked.add_argument("text", nargs="?", metavar="TEXT", help="the request, or - to read stdin")
    asked.add_argument("--request", metavar="FILE", help="a request as JSON")
    asked.add_argument("--batch", metavar="FILE", help="JSON Lines in, a line out for each")
    plan.add_argument("--objective", choices=[*map(str, Objective)], default="best")
    plan.add_argument("--policy", choices=["solver"], default="solver")
    plan.add_argument("--key", help="the same key gives the same trip")
    plan.add_argument("--no-wait", action="store_true", help="return once the trip is recorded")

    show = command("show", "reading.show", "show a trip", "json", "travelplanner", "ics")
    show.add_argument("trip", metavar="TRIP")
    trips = command("list", "reading.list_trips", "list trips, newest first", "json")
    trips.add_argument("--status", choices=[*map(str, Status)], metavar="STATUS")
    trips.add_argument("--limit", type=_positive, metavar="N")
    history = command("history", "reading.history", "print a trip's events", "json")
    history.add_argument("trip", metavar="TRIP")

    inventory = commands.add_parser("inventory", help="manage offers")
    actions = inventory.add_subparsers(required=True, metavar="ACTION")
    load = _runs(
        actions.add_parser("import", help="load or update offers"), "inventory.load", "json"
    )
    load.add_argument("path", type=Path, metavar="PATH", help="a folder, CSV file or workbook")
    load.add_argument(
        "--withdraw-missing", action="store_true", help="take offers that it leaves out off sale"
    )

    score = command("score", "scoring.score", "score plans by TravelPlanner's metrics", "json")
    score.add_argument("plans", type=Path, metavar="PLANS")
    score.add_argument("--queries", type=Path, required=True, metavar="FILE")
    score.add_argument("--database", type=Path, metavar="FOLDER", help="if not beside the queries")

    command("up", "operating.up", "start the local stack", "json")
    command("down", "operating.down", "stop the local stack")
    command("status", "operating.status", "show which servers are running", "json")
    command("migrate", "operating.migrate", "bring the database's schema up to date")
    command("worker", "operating.worker", "run a worker for external servers")
    return root


def _runs(command: ArgumentParser, run: str, *formats: str) -> ArgumentParser:
    command.set_defaults(run=run)
    if formats:
        command.add_argument("--format", choices=("text", *formats), default="text")
    return command


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("must be a whole number above 0")
    return int(text)


def run(args: Namespace) -> Exit:
    # Each command's module is loaded only when it runs, to keep start-up short.
    module, _, function = args.run.partition(".")
    try:
        return Exit(asyncio.run(getattr(import_module(f"{__package__}.{module}"), function)(args)))
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would flush stdout again on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.FAILURE
    except (*BAD_INPUT, *FAILURES) as error:
        notice(f"wayhold: {error}")
        return Exit.BAD_INPUT if isinstance(error, BAD_INPUT) else Exit.FAILURE


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    sys.exit(run(parser().parse_args()))


if __name__ == "__main__":
    main()
