"""`wayhold revise` and `resume`."""

import asyncio
from argparse import Namespace
from collections.abc import Iterator

from wayhold.interfaces.cli import changes, itinerary, situation
from wayhold.interfaces.cli.output import (
    Exit,
    Listing,
    carries_on,
    exit_for,
    notice,
    print_json,
    print_lines,
    print_trip,
)
from wayhold.interfaces.cli.planning import asked_in
from wayhold.service import KeyConflict, Revised, Status, Trip, Unclear, Wayhold

_UNDER_WAY = (Status.PLANNING, Status.HELD, Status.CONFIRMING)


async def revise(args: Namespace) -> Exit:
    turn = asked_in(args)
    if isinstance(turn, Unclear):
        return _unclear(turn, args)
    async with Wayhold.connect(notify=notice) as client:
        try:
            trip = await client.revise(args.trip, turn, key=args.key, wait=not args.no_wait)
        except KeyConflict as conflict:
            trip = Unclear(questions=(str(conflict),))
        except asyncio.CancelledError:
            notice(f"The turn may be recorded already. {carries_on(args.trip)}")
            raise
    if isinstance(trip, Unclear):
        return _unclear(trip, args)
    if args.format == "json":
        print_json(trip, indent=2)
    else:
        print_lines(_revised(trip))
    if trip.why_not:
        return Exit.NO_TRIP
    return Exit.DONE if trip.applied or (args.no_wait and not trip.failure) else Exit.FAILURE


async def resume(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        if not args.all:
            trip = await client.resume(args.trip, wait=not args.no_wait)
            print_trip(trip, args.format)
            return _exit_for(trip)
        listing, failed = Listing(args.format), False
        async for trip in client.resume_all(wait=not args.no_wait):
            why = trip.failure or (trip.setback.reason if trip.setback else "")
            listing.add(trip, f"{trip.id}  {trip.status:<15} {why}")
            failed |= _exit_for(trip) == Exit.FAILURE
    listing.end("No trip has failed or is unfinished.")
    return Exit.FAILURE if failed else Exit.DONE


def _exit_for(trip: Trip) -> Exit:
    return exit_for(trip, *_UNDER_WAY, Status.CANCELLING, Status.CANCELLED)


def _unclear(unclear: Unclear, args: Namespace) -> Exit:
    if args.format == "json":
        print_json(unclear, indent=2)
    else:
        notice("\n".join(["Nothing was changed.", *(f"  - {q}" for q in unclear.questions)]))
    return Exit.BAD_INPUT


def _revised(trip: Revised) -> Iterator[str]:
    if trip.applied or trip.status in (Status.INFEASIBLE, Status.FAILED, Status.PLANNING):
        yield from itinerary.lines(trip)
        if trip.difference and trip.difference.old_total.minor:
            yield ""
            yield from changes.lines(trip.difference)
        return
    if trip.why_not:
        yield f"That change is not possible. {trip.why_not.summary}"
        yield from situation.ways_out(trip.why_not, trip)
        if trip.why_not.changes:
            yield "The change is not kept, so say it again together with one of these."
    elif trip.failure:
        yield f"That change was dropped: {trip.failure}"
    yield f"Trip {trip.id} is {situation.status(trip)}, as version {trip.version}."
