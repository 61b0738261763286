"""`wayhold disruption`."""

from argparse import Namespace

from wayhold.interfaces import wording
from wayhold.interfaces.cli.output import Exit, notice, print_json, print_lines
from wayhold.service import Disruption, Reported, Wayhold


async def report(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        reported = await client.disruptions.report(
            args.name, args.on, args.until, reason=args.reason, city=args.city, to=args.to
        )
    return _tell(reported, args)


async def lift(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        return _tell(await client.disruptions.lift(args.id, args.reason), args)


async def in_force(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        found = await client.disruptions.in_force()
    if args.format == "json":
        print_json(found, indent=2)
    elif found:
        print_lines(map(_row, found))
    else:
        notice("No disruptions.")
    return Exit.DONE


def _tell(reported: Reported, args: Namespace) -> Exit:
    if args.format == "json":
        print_json(reported, indent=2)
        return Exit.DONE
    print_lines([_row(reported.disruption), *(f"  {trip}" for trip in reported.trips)])
    repaired = f"It touches {wording.count(len(reported.trips), 'trip')}."
    notice(repaired + " `wayhold show` gives each one's repair." * bool(reported.trips))
    return Exit.DONE


def _row(d: Disruption) -> str:
    days = f"{d.first_day}" + f" to {d.last_day}" * (d.last_day > d.first_day)
    return f"{d.id}  {d.subject}, {days}: {'lifted' if d.lifted else d.reason}"
