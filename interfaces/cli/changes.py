"""The difference between two versions of a trip, as text."""

from collections.abc import Iterator

from wayhold.interfaces import wording
from wayhold.trips.difference import Difference
from wayhold.trips.trip import TripItem


def lines(difference: Difference) -> Iterator[str]:
    yield f"From version {difference.old_version} to version {difference.new_version}:"
    yield from (f"  - {asked}" for asked in difference.no_longer_asked)
    yield from (f"  + {asked}" for asked in difference.newly_asked)
    for swap in difference.swaps:
        for sign, item in (("-", swap.old), ("+", swap.new)):
            if item:
                yield f"  {sign} {_row(item)}"
    kept = wording.count(difference.kept, "item")
    if not difference.swaps:
        yield f"Nothing else changes: all {kept} stay, at {difference.new_total}."
    else:
        yield f"{kept} kept. The total goes from {difference.old_total} to {difference.new_total}."


def _row(item: TripItem) -> str:
    return (
        f"{wording.date(item.starts.date()):<10} {item.starts:%H:%M} {wording.label(item):<9}"
        f" {item.price!s:>9}  {item.name.strip()} ({wording.details(item)})"
    )
