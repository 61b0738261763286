"""The arguments of `wayhold audit`."""

from wayhold.interfaces.cli.arguments import records
from wayhold.interfaces.cli.arguments.commands import Commands, not_empty


def add(commands: Commands) -> None:
    actions = commands.group("audit", "verify, export or seal the ledger")

    verify = actions.add("verify", "auditing.verify", "check the ledger, or an export", "json")
    add = verify.add_argument
    add("file", nargs="?", type=not_empty, metavar="FILE", help="an export, or - for stdin")
    add("--seal", type=not_empty, metavar="SEAL", help="an earlier seal, or a file with one")
    add("--trip", type=not_empty, metavar="TRIP", help="check only this trip")

    export = actions.add("export", "auditing.export", "print events as JSON Lines, to verify")
    which = export.add_mutually_exclusive_group(required=True)
    which.add_argument("trip", nargs="?", metavar="TRIP")
    which.add_argument("--all", action="store_true", help="every trip, at one moment")
    export.add_argument("--format", choices=("json",), default="json")

    seal = actions.add("seal", "auditing.seal", "print a digest to keep elsewhere", "json")
    seal.add_argument("trip", nargs="?", metavar="TRIP", help="all trips if left out")
    seal.add_argument(
        "--full", action="store_true", help="list each trip too, so that a changed event is named"
    )

    records.add_to_audit(actions)
