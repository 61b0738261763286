"""`wayhold plan`."""

import signal
import sys
from argparse import Namespace

from wayhold.interfaces import travelplanner
from wayhold.interfaces.cli import itinerary
from wayhold.interfaces.cli.output import (
    Exit,
    carries_on,
    exit_for,
    notice,
    open_input,
    print_json,
    print_lines,
)
from wayhold.service import KeyConflict, Objective, Request, Status, Trip, Unclear, Wayhold
from wayhold.service.batch import Answer, plan_batch
from wayhold.service.requests import MAX_BYTES, parse_request


async def plan(args: Namespace) -> Exit:
    if args.batch is not None:
        return await _batch(args)
    asked = asked_in(args)
    result = asked if isinstance(asked, Unclear) else await _plan(asked, args)
    if args.format == "json":
        print_json(result, indent=2)
    elif args.format == "travelplanner":
        _print_benchmark_line(Answer(1, None, asked if isinstance(asked, str) else None, result))
    elif isinstance(result, Unclear):
        notice("\n".join(["No trip was opened.", *(f"  - {q}" for q in result.questions)]))
    else:
        print_lines(itinerary.lines(result))
    if isinstance(result, Unclear):
        return Exit.BAD_INPUT
    return exit_for(result, Status.PLANNING, Status.HELD, Status.CONFIRMING)


def asked_in(args: Namespace) -> str | Request | Unclear:
    if args.request is not None:
        with open_input(args.request) as file:
            return parse_request(file.read(MAX_BYTES + 1))
    return sys.stdin.read(MAX_BYTES) if args.text == "-" else str(args.text)


async def _plan(asked: str | Request, args: Namespace) -> Trip | Unclear:
    async with Wayhold.connect(notify=notice) as client:
        try:
            trip = await client.plan(asked, objective=args.objective, key=args.key, wait=False)
        except KeyConflict as conflict:
            return Unclear(questions=(str(conflict),))
        if isinstance(trip, Unclear) or args.no_wait or trip.status != Status.PLANNING:
            return trip
        try:
            if not sys.stderr.isatty():
                return await client.wait(trip.id)
            from wayhold.interfaces.cli.live import follow

            return await follow(client, trip)
        except BaseException:
            notice(carries_on(trip.id))
            raise


async def _batch(args: Namespace) -> Exit:
    # A read from a terminal or pipe can't be cancelled, and every answer so far has been flushed.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with open_input(args.batch) as lines:
        async with Wayhold.connect(notify=notice) as client:
            objective, wait = Objective(args.objective), not args.no_wait
            answers = plan_batch(client, lines, objective=objective, key=args.key, wait=wait)
            async for answer in answers:
                if args.format == "travelplanner":
                    _print_benchmark_line(answer)
                else:
                    missed = {"not_applied": answer.not_applied} if answer.not_applied else {}
                    print_json(
                        {"idx": answer.idx, **answer.result.model_dump(mode="json"), **missed}
                    )
    return Exit.DONE


def _print_benchmark_line(answer: Answer) -> None:
    """The format has no place for reasons, so they are notices."""
    result = answer.result
    if isinstance(result, Unclear):
        days, notes = None, list(result.questions)
    else:
        days, notes = travelplanner.plan(result), [f'Not applied: "{w}".' for w in result.unmet]
        if answer.not_applied:
            days, notes = None, [*notes, *answer.not_applied]
        elif days is None:
            cause = result.why_not.summary if result.why_not else result.failure or ""
            notes.append(f"Trip {result.id} is {result.status}. {cause}")
    if notes:
        notice(f"Line {answer.line}: {' '.join(notes)}")
    print_json({"idx": answer.idx, "query": answer.query, "plan": days})
