"""`wayhold diff`, and a trip's past as text."""

from argparse import Namespace
from collections.abc import Iterator

from wayhold.interfaces.cli import changes, itinerary
from wayhold.interfaces.cli.output import Exit, notice, print_json, print_lines
from wayhold.service import Comparison, Past, Wayhold


def heading(past: Past) -> str:
    trip, event = past.trip, f"event {past.seq} of {past.latest}, {past.when}"
    if past.dropped:
        return f"This is the past: version {trip.version}, a change that was dropped at {event}."
    if past.seq == past.latest:
        return f"Version {trip.version} after {event}. Nothing has happened since."
    return f"This is the past: version {trip.version} as it stood after {event}."


def lines(past: Past) -> Iterator[str]:
    trip = past.trip
    yield from (heading(past), "")
    subject = f"Version {trip.version}" if past.dropped else f"Trip {trip.id}"
    was = "was" if past.seq < past.latest or past.dropped else "is"
    yield from itinerary.lines(trip, f"{subject} {was}")
    yield f"`wayhold show {trip.id}` gives the trip as it is now."


async def diff(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        compared = await client.records.diff(args.trip, args.old, args.new)
    if args.format == "json":
        print_json(compared, indent=2)
    else:
        print_lines(_comparison(compared))
    return Exit.DONE


def _comparison(compared: Comparison) -> Iterator[str]:
    *told, totals = changes.lines(compared)
    yield from told
    yield totals if compared.has_itineraries else "There are no two itineraries to compare."
    yield from compared.notes
