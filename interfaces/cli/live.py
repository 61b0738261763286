"""Shows a trip's days filling in while it is planned."""

from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from wayhold.interfaces import wording
from wayhold.service import Trip, Wayhold, narrate


async def follow(client: Wayhold, trip: Trip) -> Trip:
    console = Console(stderr=True)
    seen = 0
    with Live(_board(trip), console=console, transient=True, redirect_stdout=False) as live:
        async for trip in client.watch(trip.id):  # noqa: B020
            live.update(_board(trip), refresh=True)
            async for event in client.history(trip.id, after=seen):
                seen = event.seq
                if event.type == "day_infeasible":
                    news = f"Round {event.cause.round}, day {event.cause.day} {narrate(event)}"
                    console.print(Text(wording.plain(news), style="yellow"))
    return trip


def _board(trip: Trip) -> Group:
    title = f"Planning {wording.journey(trip.request)}, round {max(trip.rounds, 1)}: {trip.total}"
    rows = []
    for day in trip.days:
        names = ", ".join(item.name.strip() for item in day.items)
        row = wording.plain(f"{'✓' if names else '·'} {wording.date(day.date):<11} {names}")
        rows.append(Text(row, style="" if names else "dim", no_wrap=True, overflow="ellipsis"))
    return Group(Spinner("dots", Text(wording.plain(title))), *rows)
