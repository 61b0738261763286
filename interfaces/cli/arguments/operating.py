"""The arguments of operators' commands."""

import datetime as dt
from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from uuid import UUID

from wayhold.interfaces.cli.arguments.commands import Commands
from wayhold.service import Finding


def add(commands: Commands) -> None:
    inventory = commands.group("inventory", "manage offers")
    load = inventory.add("import", "inventory.load", "load or update offers", "json")
    load.add_argument("path", type=Path, metavar="PATH", help="a folder, CSV file or workbook")
    load.add_argument(
        "--withdraw-missing", action="store_true", help="take offers that it leaves out off sale"
    )

    commands.add("attention", "overseeing.attention", "list what needs an operator", "json")
    _add_ruling(
        commands.add("resolve", "overseeing.resolve", "settle a case that `attention` lists")
    )
    _add_switches(
        commands.add("spending", "overseeing.spending", "show, stop or allow spending", "json")
    )
    commands.add(
        "reconcile", "overseeing.reconcile", "compare the ledger with suppliers now", "json"
    )

    _add_disruptions(commands.group("disruption", "report a cancelled flight or a closed place"))

    commands.add("up", "operating.up", "start the local stack", "json")
    commands.add("down", "operating.down", "stop the local stack")
    commands.add("status", "operating.status", "show which servers are running", "json")
    commands.add("migrate", "operating.migrate", "bring the database's schema up to date")
    commands.add("worker", "operating.worker", "run a worker for external servers")


def _add_ruling(resolve: ArgumentParser) -> None:
    add = resolve.add_argument
    add("case", type=UUID, metavar="CASE")
    add("--as", dest="finding", choices=[*map(str, Finding)], required=True)
    add("--reason", required=True, help="kept for good, so leave out personal details")
    add("--amount", help="what was charged; or, if cancelled, what won't come back")
    add("--reference", help="the supplier's name for the purchase")


def _add_disruptions(actions: Commands) -> None:
    report = actions.add("report", "disrupting.report", "have its trips repaired", "json")
    add, date = report.add_argument, dt.date.fromisoformat
    add("name", metavar="NAME", help="as `show` gives it, or an offer's id")
    add("--on", type=date, required=True, metavar="YYYY-MM-DD", help="the first day or night")
    add("--until", type=date, metavar="YYYY-MM-DD", help="the last, if it is not the same")
    add("--city", help="where it is, or departs from")
    add("--to", metavar="CITY", help="where a leg goes")
    actions.add("list", "disrupting.in_force", "list those in force", "json")
    lift = actions.add("lift", "disrupting.lift", "take a report back", "json")
    lift.add_argument("id", type=UUID, metavar="ID")
    for each in (report, lift):
        each.add_argument("--reason", required=True, help="kept for good")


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
