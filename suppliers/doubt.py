"""Whether a failed call may have had an effect depends on how far it had got."""

from collections.abc import Iterator
from contextlib import contextmanager

from wayhold.suppliers.supplier import NotSent, SupplierError


@contextmanager
def only_reading() -> Iterator[None]:
    """Before the one request that has an effect, a failure leaves nothing in doubt."""
    try:
        yield
    except SupplierError as failure:
        raise NotSent(str(failure)) from None


@contextmanager
def after_sending(outcome: object) -> Iterator[None]:
    """After that request, no failure may come out as `NotSent`. `outcome` is what came of it."""
    try:
        yield
    except SupplierError as failure:
        raise SupplierError(f"{outcome}; then, reading it back: {failure}") from None
