"""Verifying, exporting and sealing the ledger."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from wayhold.ledger import database
from wayhold.ledger.audit import stored
from wayhold.ledger.audit.report import AuditReport
from wayhold.ledger.audit.seals import Seal, TripHead
from wayhold.service.servers import Servers, Unavailable


def verify_export(
    source: BinaryIO | Path, *, trip: str | None = None, seal: Seal | str | Path | None = None
) -> AuditReport:
    """Of one export or several in a row, with no server. `trip` leaves out the other trips."""
    # The checks are loaded only by the commands that run them.
    from wayhold.ledger.audit.files import verify_file

    with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
        return verify_file(file, trip=trip, seal=seal)


class Auditor:
    """A client's `audit`. It only reads, and each call sees the ledger at one moment."""

    def __init__(self, servers: Servers) -> None:
        self._pool = servers.pool

    async def verify(
        self, trip: str | None = None, *, seal: Seal | str | Path | None = None
    ) -> AuditReport:
        """Of all trips, or of one. A flaw is in the report, and is never raised."""
        from wayhold.ledger.audit.live import verify_ledger

        with _in_one_go():
            return await verify_ledger(self._pool, trip=trip, seal=seal)

    async def export(self, trip: str | None = None) -> AsyncGenerator[str, None]:
        """Lines of JSON, without their line ends."""
        with _in_one_go():
            async with aclosing(stored.export(self._pool, trip)) as lines:
                async for line in lines:
                    yield line

    async def seal(self, trip: str | None = None) -> Seal:
        """It vouches for nothing: verify against it to learn that what it sealed was sound."""
        with _in_one_go():
            if trip is None:
                return await stored.seal_ledger(self._pool)
            return await stored.seal_trip(self._pool, trip)

    async def heads(self, seal: Seal) -> AsyncGenerator[TripHead, None]:
        """Kept after a fresh seal, one on each line, these name the event that breaks it."""
        with _in_one_go():
            async with aclosing(stored.heads(self._pool, seal)) as heads:
                async for head in heads:
                    yield head


@contextmanager
def _in_one_go() -> Iterator[None]:
    """A snapshot doesn't outlast its connection, so there is nothing to carry on from."""
    try:
        yield
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError):
        raise
    except database.UNREACHABLE as error:
        raise Unavailable(f"the audit was broken off, so run it again: {error}") from error
