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
        resized = swap.old and swap.new and swap.old.units != swap.new.units
        for sign, item in (("-", swap.old), ("+", swap.new)):
            if item:
                yield f"  {sign} {_row(item)}{f' ×{item.units}' if resized else ''}"
    kept = wording.count(difference.kept, "item")
    if altered := sum(swap.change == "altered" for swap in difference.swaps):
        kept += f" kept as they were, and {altered} altered"
    elif difference.swaps:
        kept += " kept"
    else:
        yield f"Nothing else changes: all {kept} stay, at {difference.new_total}."
        return
    old, new = difference.old_fees, difference.new_fees
    fees = f", and cancellation fees from {old} to {new}" * (old != new)
    yield f"{kept}. The total goes from {difference.old_total} to {difference.new_total}{fees}."


def _row(item: TripItem) -> str:
    date = item.starts.date()
    return (
        f"{wording.date(date):<10} {wording.times(item, date):<14} {wording.label(item):<9}"
        f" {item.price!s:>9}  {item.name.strip()} ({wording.details(item)})"
    )
