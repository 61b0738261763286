"""The arguments of the audit commands that read or rebuild the whole ledger."""

from wayhold.interfaces.cli.arguments.commands import Commands

TIME = "such as 2027-05-03, 2027-05-03T14:30 or 2027-05-03T14:30+02:00; UTC if it has no zone"


def add_to_audit(actions: Commands) -> None:
    rebuild = actions.add(
        "rebuild", "records.rebuild", "rebuild the projections from the events", "json"
    )
    rebuild.add_argument("trip", nargs="?", metavar="TRIP", help="all trips if left out")

    spending = actions.add("spending", "records.spending", "export each movement of money")
    spending.add_argument("trip", nargs="?", metavar="TRIP", help="all trips if left out")
    spending.add_argument("--since", metavar="TIME", help=TIME)
    spending.add_argument("--until", metavar="TIME", help="inclusive: a date means all of that day")
    spending.add_argument("--format", choices=("csv", "json"), default="csv")

    feed = actions.add("feed", "records.feed", "print all trips' events, with cursors", "json")
    feed.add_argument("--after", metavar="CURSOR", help="that of the last event handled, or `now`")
    feed.add_argument("--follow", action="store_true", help="keep waiting for new events")
