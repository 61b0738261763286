"""What buying or cancelling a trip would cost, as text."""

from collections.abc import Iterator

from wayhold.interfaces import wording
from wayhold.trips.quotes import CancelQuote, Line, Quote
from wayhold.trips.reservations import State


def to_buy(quote: Quote) -> Iterator[str]:
    yield f"Trip {quote.trip}, version {quote.version}, in the order of purchase:"
    for line in quote.lines:
        bought = "already bought; " * (line.item.state == State.CONFIRMED)
        yield _row(line, f"{bought}{wording.terms(line)}")
    if quote.exits:
        yield f"And then, cancelled from version {quote.replaces}:"
        for line in quote.exits:
            why = "disrupted, so no fee is expected" if line.item.disrupted else f"fee {line.fee}"
            yield _row(line, why)
    yield ""
    yield f"Total of the whole trip: {quote.total}" if quote.replaces else f"Total: {quote.total}"
    if quote.exits:
        yield f"Cancellation fees: {quote.exit_fees}"
        yield f"Peak outlay, before any refund: {quote.peak_outlay}"
    if quote.spent.minor:
        yield f"Also spent, on purchases that were undone: {quote.spent}"
    yield f"Worst-case loss, if a purchase fails and the rest are undone: {quote.worst_case_loss}"
    if quote.unmet:
        yield "Not applied: " + "; ".join(f'"{words}"' for words in quote.unmet)
    if any(line.item.offer.source == "sample" for line in quote.lines):
        yield "Sample offers are invented: buying one gets no real ticket, room or table."
    for stray in quote.strays:
        yield (
            f"Warning: {stray.supplier} already has the purchase {stray.booking.reference}"
            f" ({stray.booking.price}) for this trip. It may be one of these, and isn't counted."
        )
    if quote.needs:
        yield f"The suppliers need the travellers' {' and '.join(quote.needs)}."
    until = f", good until {wording.moment(quote.deadline)} at the latest" if quote.deadline else ""
    yield f"Quote {quote.id}{until}."


def question(quote: Quote) -> str:
    if quote.replaces:
        return f"Make this change, for a trip of {quote.total} and {quote.exit_fees} in fees"
    return f"Buy this for {quote.total}"


def to_cancel(quote: CancelQuote) -> Iterator[str]:
    for line in quote.lines:
        if line.fee.minor:
            yield _row(line, f"fee {line.fee}")
    for item in quote.begun:
        yield f"  {item.name.strip()} has begun, and is not cancelled."
    if quote.fees.minor:
        yield f"Cancelling costs up to {quote.fees} in fees. The other {quote.refund} is not lost."
    else:
        yield "Cancelling costs nothing."
    if quote.spares:
        yield f"Version {quote.spares} stands."


def _row(line: Line, remark: str) -> str:
    item = line.item
    return (
        f"  {wording.date(item.starts.date()):<11} {wording.label(item):<9} {item.price!s:>9}  "
        f"{item.name.strip()} ({remark})"
    )
