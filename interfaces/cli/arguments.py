"""The commands and their arguments."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from pathlib import Path
from uuid import UUID

from wayhold.service import Finding, Objective, Status


def parser() -> ArgumentParser:
    root = ArgumentParser(
        prog="wayhold",
        description="Durable, constraint-safe trip planning and booking.",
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

    quote = command("quote", "booking.quote", "show a held trip's price and terms", "json")
    confirm = command("confirm", "booking.confirm", "approve a held trip, and buy it", "json")
    cancel = command("cancel", "booking.cancel", "end a trip, showing the fees first", "json")
    erase = command("erase", "booking.erase", "delete a trip's words and travellers' details")
    for each in (quote, confirm, cancel, erase):
        each.add_argument("trip", metavar="TRIP")
    for each in (confirm, cancel):
        each.add_argument("--yes", "-y", action="store_true", help="agree without being asked")
        each.add_argument("--no-wait", action="store_true", help="return once it is recorded")
    _add_approval(confirm)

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

    command("attention", "overseeing.attention", "list what needs an operator", "json")
    _add_ruling(command("resolve", "overseeing.resolve", "settle a case that `attention` lists"))
    _add_switches(
        command("spending", "overseeing.spending", "show, stop or allow spending", "json")
    )
    command("reconcile", "overseeing.reconcile", "compare the ledger with suppliers now", "json")

    command("up", "operating.up", "start the local stack", "json")
    command("down", "operating.down", "stop the local stack")
    command("status", "operating.status", "show which servers are running", "json")
    command("migrate", "operating.migrate", "bring the database's schema up to date")
    command("worker", "operating.worker", "run a worker for external servers")
    return root


def _add_approval(confirm: ArgumentParser) -> None:
    add = confirm.add_argument
    add(
        "--quote",
        type=_not_empty,
        metavar="ID",
        help="approve this quote and no other, without being asked",
    )
    add("--accept-unmet", action="store_true", help="go without the wishes that weren't applied")
    name = '"First Last" or "Last, First"; once for each traveller'
    add("--traveller", action="append", default=[], metavar="NAME", help=name)
    add("--email", help="the first traveller's")
    add("--phone", help="the first traveller's")
    add("--details", metavar="FILE", help="the same as JSON, which keeps them out of the shell")


def _add_ruling(resolve: ArgumentParser) -> None:
    add = resolve.add_argument
    add("case", type=UUID, metavar="CASE")
    add("--as", dest="finding", choices=[*map(str, Finding)], required=True)
    add("--reason", required=True, help="kept for good, so leave out personal details")
    add("--amount", help="what was charged; or, if cancelled, what won't come back")
    add("--reference", help="the supplier's name for the purchase")


def _add_switches(spending: ArgumentParser) -> None:
    actions = spending.add_subparsers(dest="action", metavar="ACTION")
    for action, about in {
        "stop": "start no more purchases",
        "start": "undo `stop`",
        "allow": "turn on purchases from an outside supplier",
        "forbid": "turn them off",
        "vouch": "let spending go on though the reconciler can't finish",
    }.items():
        switch = actions.add_parser(action, help=about, description=about)
        if action in ("allow", "forbid"):
            switch.add_argument("supplier", type=str.lower, metavar="SUPPLIER")
        switch.add_argument("--reason", default="", required=action == "vouch")
        switch.add_argument("--format", choices=("text", "json"), default=SUPPRESS)


def _runs(command: ArgumentParser, run: str, *formats: str) -> ArgumentParser:
    command.set_defaults(run=run)
    if formats:
        command.add_argument("--format", choices=("text", *formats), default="text")
    return command


def _not_empty(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("is empty")
    return text


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("must be a whole number above 0")
    return int(text)
