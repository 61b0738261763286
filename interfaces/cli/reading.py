"""`wayhold show` and `list`."""

import sys
from argparse import Namespace

from wayhold.interfaces import travelplanner, wording
from wayhold.interfaces.cli import itinerary
from wayhold.interfaces.cli.output import Exit, Listing, notice, print_json, print_lines
from wayhold.service import Wayhold


async def show(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        if args.at is None and args.version is None:
            trip = await client.trip(args.trip)
        else:
            from wayhold.interfaces.cli import past

            then = await client.records.trip_at(args.trip, args.at, version=args.version)
            trip = then.trip
            if args.format == "text":
                print_lines(past.lines(then))
                return Exit.DONE
            notice(past.heading(then))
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
    listing = Listing(args.format)
    async with Wayhold.connect(notify=notice) as client:
        async for trip in client.trips(args.status):
            request = trip.request
            columns = f"{trip.id}  {trip.status:<15} {request.start} to {request.end}"
            listing.add(trip, f"{columns} {trip.total!s:>10}  {wording.journey(request)}")
            if listing.count == args.limit:
                break
    listing.end("No trips.")
    return Exit.DONE
