"""`wayhold inventory import`."""

from argparse import Namespace
from collections.abc import Iterator

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from wayhold.interfaces.cli.output import Exit, notice, print_json, print_lines
from wayhold.interfaces.wording import plain
from wayhold.service import ImportReport, Progress, Wayhold


async def load(args: Namespace) -> Exit:
    args.path.stat()  # A mistyped path is not worth starting servers for.
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
    bar = Bar(*columns, TimeElapsedColumn(), console=console, transient=True)
    bar.disable = not console.is_terminal
    task = bar.add_task("starting", total=None)

    def show(step: Progress) -> None:
        if bar.disable and plain(step.stage) != bar.tasks[0].description:
            notice(step.stage)
        bar.tasks[0].total = step.total
        bar.update(task, description=plain(step.stage), completed=step.done)

    async with Wayhold.connect(notify=notice) as client:
        with bar:
            report = await client.import_inventory(
                args.path, show, withdraw_missing=args.withdraw_missing
            )
    if args.format == "json":
        print_json(report, indent=2)
    else:
        print_lines(_lines(report))
    return Exit.DONE


def _lines(report: ImportReport) -> Iterator[str]:
    yield f"Imported {report.source}, with {report.cities:,} cities."
    for kind, counts in report.offers.items():
        if said := [f"{number:,} {what}" for what, number in counts if number]:
            yield f"  {kind:<11}{', '.join(said)}"
    if any(counts.missing for counts in report.offers.values()):
        yield "Missing offers are still on sale. `--withdraw-missing` takes them off."
    if report.skipped:
        yield "Skipped:"
        yield from (f"  {rows:>7,}  {reason}" for reason, rows in report.skipped.items())
    yield from report.notes
