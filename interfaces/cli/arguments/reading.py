"""The arguments of the commands that read trips and their past."""

from wayhold.interfaces.cli.arguments.commands import Commands, positive
from wayhold.service import Status


def add(commands: Commands) -> None:
    show = commands.add("show", "reading.show", "show a trip", "json", "travelplanner", "ics")
    show.add_argument("trip", metavar="TRIP")
    trips = commands.add("list", "reading.list_trips", "list trips, newest first", "json")
    trips.add_argument("--status", choices=[*map(str, Status)], metavar="STATUS")
    trips.add_argument("--limit", type=positive, metavar="N")
    history = commands.add("history", "reading.history", "print a trip's events", "json")
    history.add_argument("trip", metavar="TRIP")
