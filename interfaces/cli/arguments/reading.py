"""The arguments of the commands that read trips and their past."""

from argparse import ArgumentParser

from wayhold.interfaces.cli.arguments.commands import Commands, not_empty, positive
from wayhold.interfaces.cli.arguments.records import TIME
from wayhold.service import Status

ITEM = "part of a name, either end of an id, a booking reference, or a word such as dinner"


def add(commands: Commands) -> None:
    show = commands.add("show", "reading.show", "show a trip", "json", "travelplanner", "ics")
    show.add_argument("trip", metavar="TRIP")
    past = show.add_mutually_exclusive_group().add_argument
    past("--at", metavar="SEQ|TIME", help=f"as it was after that event, or at a time {TIME}")
    past("--version", metavar="N", help="as that version last stood")

    trips = commands.add("list", "reading.list_trips", "list trips, newest first", "json")
    trips.add_argument("--status", choices=[*map(str, Status)], metavar="STATUS")
    trips.add_argument("--limit", type=positive, metavar="N")

    _add_filters(commands.add("history", "history.history", "tell who did what and why", "json"))

    diff = commands.add("diff", "past.diff", "compare two versions of a trip", "json")
    diff.add_argument("trip", metavar="TRIP")
    diff.add_argument("old", nargs="?", metavar="OLD", help="by default, the one NEW came from")
    diff.add_argument("new", nargs="?", metavar="NEW", help="such as 2 or v2")

    why = commands.add("why", "history.why", "trace an item to its decision and purchase", "json")
    why.add_argument("trip", metavar="TRIP")
    why.add_argument("item", nargs="+", type=not_empty, metavar="ITEM", help=ITEM)
    why.add_argument("--day", type=positive, metavar="N", help="where several items fit")


def _add_filters(history: ArgumentParser) -> None:
    add = history.add_argument
    add("trip", metavar="TRIP")
    add("--all", action="store_true", help="list each supplier call, instead of summing them up")
    several = "repeat it, or use commas, for several"
    add("--type", action="extend", type=_list, default=[], help=f"such as rolled_back; {several}")
    add("--actor", action="extend", type=_list, default=[], help="such as coordinator or user")
    for name in ("round", "day"):
        add(f"--{name}", type=positive, metavar="N")
    add("--version", type=lambda text: positive(text.lstrip("vV")), metavar="N")
    add("--item", type=not_empty, help=ITEM)
    add("--since", metavar="SEQ|TIME", help=f"an event's number, or a time {TIME}")
    add("--until", metavar="SEQ|TIME", help="both ends are included")
    add("--limit", type=positive, metavar="N", help="only the latest N events")


def _list(text: str) -> list[str]:
    return [not_empty(each) for each in text.split(",")]
