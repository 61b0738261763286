"""`wayhold history` and `why`."""

import shutil
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterable, Iterator

from wayhold.interfaces import wording
from wayhold.interfaces.cli.output import Exit, notice, print_json, print_lines
from wayhold.service import Entry, HistoryFilter, Passage, Provenance, Wayhold

SHORT_HASH = 7
LONGEST_WORDS = 400
NARROWEST = 60


async def history(args: Namespace) -> Exit:
    named = ("round", "day", "version", "item", "since", "until", "limit")
    only = HistoryFilter(
        types=args.type, actors=args.actor, **{name: getattr(args, name) for name in named}
    )
    async with Wayhold.connect(notify=notice) as client:
        if args.format == "json" and only == HistoryFilter():
            async for event in client.history(args.trip):
                print_json(event)
            return Exit.DONE
        if args.all or args.format == "json" or only.types or only.item or only.limit:
            passages = [Passage.of(e) for e in await client.records.history(args.trip, only)]
        else:
            passages = await client.records.digest(args.trip, only)
    if not passages:
        notice("No event passes those filters.")
    elif args.format == "json":
        for passage in passages:
            print_json(passage.entries[0].event)
    else:
        print_lines(_fitted(_lines(passages, whole=args.all)))
        if any(len(passage.entries) > 1 for passage in passages):
            notice("Routine supplier calls are summed up: `--all` lists each.")
    return Exit.DONE


def _fitted(lines: Iterable[str]) -> Iterator[str]:
    """On a terminal, a long line goes on indented, which keeps the numbers easy to follow."""
    width = max(shutil.get_terminal_size().columns, NARROWEST)
    for line in map(wording.plain, lines):
        if len(line) <= width or not sys.stdout.isatty():
            yield line
        else:
            yield from textwrap.wrap(
                line, width, subsequent_indent=" " * 20, break_on_hyphens=False
            )


def _lines(passages: list[Passage], *, whole: bool) -> Iterator[str]:
    seqs = [_seqs(passage.entries) for passage in passages]
    width = max(map(len, seqs))
    actors = max(len(passage.entries[-1].event.actor) for passage in passages)
    indent = " " * (width + SHORT_HASH + 4)
    version = round = None
    for seq, passage in zip(seqs, passages, strict=True):
        entry = passage.entries[-1]
        event = entry.event
        if event.version != version:
            yield from [""] * bool(version)
            again = " again" * (event.version < (version or 0))
            yield f"Version {event.version}{again}" + f", round {entry.round}" * bool(entry.round)
        elif entry.round != round:
            yield f"Round {entry.round}" if entry.round else "After planning"
        version, round = event.version, entry.round
        day = f"day {event.cause.day}: " if event.cause.day else ""
        if len(passage.entries) == 1 and "step" in event.payload and entry.items:
            day = f"{entry.items[0].when}: "
        yield (
            f"  {seq:>{width}} {event.hash[:SHORT_HASH]} {entry.when} {event.actor:<{actors}}"
            f"  {day}{passage.summary}"
        )
        details = [*_words(entry, whole=whole), *passage.details]
        yield from (f"{indent}  {detail}" for detail in details)


def _seqs(entries: tuple[Entry, ...]) -> str:
    return "-".join(dict.fromkeys(str(entries[end].event.seq) for end in (0, -1)))


def _words(entry: Entry, *, whole: bool) -> Iterable[str]:
    if not entry.words:
        return []
    cut = len(entry.words) > LONGEST_WORDS and not whole
    return [f'"{entry.words[:LONGEST_WORDS]}…"' if cut else f'"{entry.words}"']


async def why(args: Namespace) -> Exit:
    async with Wayhold.connect(notify=notice) as client:
        traced = await client.records.why(args.trip, " ".join(args.item), day=args.day)
    if args.format == "json":
        print_json(traced, indent=2)
    else:
        print_lines(_fitted(_trace(traced)))
    return Exit.DONE


def _trace(traced: Provenance) -> Iterator[str]:
    item = traced.item
    yield f"{item.name}: day {item.day} {item.slot}, {wording.date(item.date)}, {item.price}"
    if traced.state is None:
        yield "It was proposed, and never reserved."
    else:
        booking = f", booking {traced.reference}" * bool(traced.reference)
        where = "On the trip" if traced.on_trip else "No longer on the trip"
        yield f"{where}: {traced.state} at {traced.supplier}{booking}"
        yield f"Reservation {item.reservation}"
    if traced.wishes:
        yield f"It serves: {'; '.join(traced.wishes)}"
    yield ""
    width = len(str(traced.links[-1].seq))
    actors = max(len(link.actor) for link in traced.links)
    for link in traced.links:
        yield (
            f"  {link.seq:>{width}} {link.hash[:SHORT_HASH]} {link.when} {link.actor:<{actors}}"
            f"  {link.role:<9} {link.text}"
        )
    if traced.state and not traced.approval:
        yield from ("", "Nobody has approved it.")
    for other in traced.namesakes:
        same_day = other.day == item.day and other.reservation
        ask = f"`wayhold why {traced.trip} {same_day}`" if same_day else f"`--day {other.day}`"
        yield f"The trip once had it on {wording.date(other.date)} too: {ask}."
