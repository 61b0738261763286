"""`wayhold quote`, `confirm`, `cancel` and `erase`."""

import asyncio
import signal
import sys
from argparse import Namespace
from collections.abc import Iterable

from wayhold.interfaces.cli import quotes
from wayhold.interfaces.cli.output import (
    Exit,
    carries_on,
    exit_for,
    notice,
    open_input,
    print_json,
    print_lines,
    print_trip,
)
from wayhold.interfaces.wording import plain
from wayhold.service import Incomplete, Party, Status, Traveller, Trip, Wayhold
from wayhold.service.approvals import require_complete
from wayhold.service.requests import MAX_BYTES

SLOW_SECONDS = 10


async def quote(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        shown = await client.quote(args.trip)
    if args.format == "json":
        print_json(shown, indent=2)
    else:
        print_lines(quotes.to_buy(shown))
    return Exit.DONE


async def confirm(args: Namespace) -> Exit:
    party = _party(args)
    async with Wayhold.connect(notify=notice) as client:
        trip = await client.trip(args.trip)
        changing = trip.version if trip.fallback else 0
        if trip.approved:
            await client.confirm(trip.id, args.quote or "", party=party, wait=False)
        elif not await _approve(client, trip, party, args):
            notice("Nothing was approved.")
            return Exit.FAILURE
        trip = await _outcome(client, trip.id, args)
        while trip.status == Status.HELD and not (args.yes or args.quote):
            notice("The trip has changed, and the approval doesn't cover that.")
            if not await _approve(client, trip, party, args):
                break
            trip = await _outcome(client, trip.id, args)
    print_trip(trip, args.format)
    if trip.status == Status.HELD:
        notice(f"The trip has changed, and needs a new approval: `wayhold confirm {trip.id}`.")
    elif trip.version < changing:
        notice("The change could not be bought.")
        return Exit.FAILURE
    elif trip.approved and trip.status not in (Status.BOOKED, Status.COMPLETED):
        ends = f"wayhold cancel {trip.id}{' --change' * bool(trip.fallback)}"
        notice(f"The approval stands, and may yet be carried out: `{ends}` ends it.")
    return exit_for(trip, Status.CONFIRMING, Status.PLANNING) if args.no_wait else exit_for(trip)


async def cancel(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        trip = await client.trip(args.trip)
        if trip.status != Status.CANCELLED:
            shown = await client.cancel_quote(trip.id, change_only=args.change)
            if trip.fallback and not args.change:
                notice(
                    f"This ends the whole trip, with its {trip.fallback.status} version"
                    f" {trip.fallback.version}. To drop only the change, add --change."
                )
            _tell(quotes.to_cancel(shown))
            if not (args.yes or _asks(f"Cancel {'the change to ' * args.change}trip {trip.id}?")):
                notice("Nothing was cancelled.")
                return Exit.FAILURE
            await client.cancel(
                trip.id, accept_fees=shown.fees, change_only=args.change, wait=False
            )
            trip = await _outcome(client, trip.id, args)
    print_trip(trip, args.format)
    # A booked trip that had lost an item needs attention whether or not its change is dropped.
    stuck = any(item.concern for item in (*trip.items, *trip.dropped))
    return Exit.FAILURE if stuck else Exit.DONE


async def erase(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        await client.erase(args.trip)
    notice("Erased the request's words and the travellers' details. Suppliers keep their own copy.")
    return Exit.DONE


async def _approve(client: Wayhold, seen: Trip, party: Party | None, args: Namespace) -> bool:
    shown = await client.quote(seen.id)
    _tell(quotes.to_buy(shown))
    if args.yes and not args.quote and shown.version != seen.version:
        notice(f"The trip has just changed, from {seen.total} to {shown.total}: read it again.")
        return False
    accept_unmet = args.accept_unmet
    if not (args.yes or args.quote):
        # What is missing is said before the question, and the answer accepts what was shown.
        if party or not shown.has_details:
            require_complete(shown, party or Party(), seen.request.travellers, accept_unmet=True)
        without = ", without those wishes" * bool(shown.unmet)
        if not (accept_unmet := _asks(f"{quotes.question(shown)}{without}?")):
            return False
    await client.confirm(
        seen.id, args.quote or shown, party=party, accept_unmet=accept_unmet, wait=False
    )
    return True


async def _outcome(client: Wayhold, trip: str, args: Namespace) -> Trip:
    if args.no_wait:
        return await client.trip(trip)
    slow = f"Waiting for a supplier. It is safe to stop waiting. {carries_on(trip)}"
    reminder = asyncio.get_running_loop().call_later(SLOW_SECONDS, notice, slow)
    try:
        return await client.wait(trip)
    except BaseException:
        notice(carries_on(trip))
        raise
    finally:
        reminder.cancel()


def _asks(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    # The event loop's own handler would only take effect once a line has been typed.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        answer = sys.stdin.readline(100)
    finally:
        signal.signal(signal.SIGINT, handler)
    if not sys.stdin.isatty():
        notice("" if answer else "There is nobody to ask: --yes answers in advance.")
    return answer.strip().lower() in ("y", "yes")


def _tell(lines: Iterable[str]) -> None:
    notice("\n".join(plain(line).rstrip() for line in lines))


def _party(args: Namespace) -> Party | None:
    stated = args.traveller or args.email or args.phone
    if args.details is None:
        travellers = tuple(map(_traveller, args.traveller))
        return Party(travellers=travellers, email=args.email, phone=args.phone) if stated else None
    if stated:
        raise Incomplete("give the travellers' details in --details or in options, not in both")
    with open_input(args.details) as file:
        return Party.model_validate_json(file.read(MAX_BYTES).decode("utf-8-sig"))


def _traveller(name: str) -> Traveller:
    parts = name.split(",")[::-1] if "," in name else name.split()
    if len(parts) != 2:
        raise Incomplete('write a traveller as "First Last" or, with more words, as "Last, First"')
    return Traveller(first_name=parts[0], last_name=parts[1])
