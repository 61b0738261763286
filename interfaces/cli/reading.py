"""`wayhold show`, `list` and `history`."""

import sys
from argparse import Namespace

from wayhold.interfaces import travelplanner, wording
from wayhold.interfaces.cli import itinerary
from wayhold.interfaces.cli.output import Exit, notice, print_json, print_lines
from wayhold.service import Wayhold, narrate


async def show(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        trip = await client.trip(args.trip)
    if args.format == "json":
        print_json(trip, indent=2)
    elif args.format == "travelplanner":
        print_json({"idx": None, "query": None, "plan": travelplanner.plan(trip)})
    elif args.format == "ics":
        if not trip.items:
            notice(f"Trip {trip.id} is {trip.status}, with nothing to put in a calendar.")
            return Exit.NO_TRIP
        from wayhold.interfaces.ics import calendar

        sys.stdout.buffer.write(calendar(trip))
    else:
        print_lines(itinerary.lines(trip))
    return Exit.DONE


async def list_trips(args: Namespace) -> Exit:
    as_json, listed = args.format == "json", 0
    async with Wayhold.connect(notify=notice) as client:
        async for trip in client.trips(args.status):
            if as_json:
                sys.stdout.buffer.write(b"," if listed else b"[")
                print_json(trip)
            else:
                request = trip.request
                columns = f"{trip.id}  {trip.status:<15} {request.start} to {request.end}"
                print_lines([f"{columns} {trip.total!s:>10}  {wording.journey(request)}"])
            listed += 1
            if listed == args.limit:
                break
    if as_json:
        sys.stdout.buffer.write(b"]\n" if listed else b"[]\n")
    elif not listed:
        notice("No trips.")
    return Exit.DONE


async def history(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        async for event in client.history(args.trip):
            if args.format == "json":
                print_json(event)
                continue
            cause = event.cause
            steps = (("round", cause.round), ("day", cause.day))
            where = " ".join(f"{name} {number}" for name, number in steps if number)
            when = f"{event.time:%Y-%m-%d %H:%M:%S}Z"
            print_lines([f"{event.seq:>3} {when} {where:<14} {event.actor:<14} {narrate(event)}"])
    return Exit.DONE
