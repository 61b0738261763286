"""The arguments of the commands that plan, book and change a trip."""

from argparse import ArgumentParser

from wayhold.interfaces.cli.arguments.commands import Commands, not_empty
from wayhold.service import Objective


def add(commands: Commands) -> None:
    plan = commands.add("plan", "planning.plan", "plan and hold a trip", "json", "travelplanner")
    asked = plan.add_mutually_exclusive_group(required=True)
    asked.add_argument("text", nargs="?", metavar="TEXT", help="the request, or - to read stdin")
    asked.add_argument("--request", metavar="FILE", help="a request as JSON")
    asked.add_argument("--batch", metavar="FILE", help="JSON Lines in, a line out for each")
    plan.add_argument("--objective", choices=[*map(str, Objective)], default="best")
    plan.add_argument("--policy", choices=["solver"], default="solver")
    plan.add_argument("--key", help="the same key gives the same trip")
    plan.add_argument("--no-wait", action="store_true", help="return once the trip is recorded")

    revise = commands.add("revise", "revising.revise", "apply a later turn to a trip", "json")
    revise.add_argument("trip", metavar="TRIP")
    turn = revise.add_mutually_exclusive_group(required=True)
    turn.add_argument("text", nargs="?", metavar="TEXT", help="what changes, or - to read stdin")
    turn.add_argument("--request", metavar="FILE", help="the whole new request, as JSON")
    revise.add_argument("--key", help="the same key applies the turn once")
    resume = commands.add("resume", "revising.resume", "carry on from the ledger", "json")
    which = resume.add_mutually_exclusive_group(required=True)
    which.add_argument("trip", nargs="?", metavar="TRIP")
    which.add_argument("--all", action="store_true", help="every failed or unfinished trip")

    quote = commands.add("quote", "booking.quote", "show a held trip's price and terms", "json")
    confirm = commands.add("confirm", "booking.confirm", "approve a held trip, and buy it", "json")
    cancel = commands.add("cancel", "booking.cancel", "end a trip, showing the fees first", "json")
    erase = commands.add("erase", "booking.erase", "delete a trip's words and travellers' details")
    for each in (quote, confirm, cancel, erase):
        each.add_argument("trip", metavar="TRIP")
    for each in (confirm, cancel):
        each.add_argument("--yes", "-y", action="store_true", help="agree without being asked")
    for each in (revise, resume, confirm, cancel):
        each.add_argument("--no-wait", action="store_true", help="return once it is recorded")
    cancel.add_argument(
        "--change", action="store_true", help="drop only the change that is under way"
    )
    _add_approval(confirm)


def _add_approval(confirm: ArgumentParser) -> None:
    add = confirm.add_argument
    add(
        "--quote",
        type=not_empty,
        metavar="ID",
        help="approve this quote and no other, without being asked",
    )
    add("--accept-unmet", action="store_true", help="go without the wishes that weren't applied")
    name = '"First Last" or "Last, First"; once for each traveller'
    add("--traveller", action="append", default=[], metavar="NAME", help=name)
    add("--email", help="the first traveller's")
    add("--phone", help="the first traveller's")
    add("--details", metavar="FILE", help="the same as JSON, which keeps them out of the shell")
