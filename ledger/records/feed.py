"""All trips' events in one order, in which a late commit comes later instead of being skipped."""

import re
from typing import NamedTuple

from wayhold.ledger.database import Pool
from wayhold.ledger.records.answers import BadQuery, FeedEntry

PAGE = 1000
NOW = "now"
_CURSOR = re.compile(r"([0-9a-f]{8})-(0|[1-9][0-9]{0,17})-([0-9a-f]{16})")
_DIGEST = "lpad(to_hex(digest), 16, '0')"


class Cursor(NamedTuple):
    ledger: str
    position: int = 0
    digest: str = "0" * 16

    def __str__(self) -> str:
        return f"{self.ledger}-{self.position}-{self.digest}"

    @classmethod
    def of(cls, text: str) -> "Cursor":
        if not (found := _CURSOR.fullmatch(text.strip())):
            raise BadQuery(
                f"{text[:80]!r} is not a cursor: give one that the feed has printed, or `{NOW}`"
            )
        return cls(found[1], int(found[2]), found[3])


class Feed:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def number(self) -> None:
        """Adds all that is committed to the feed."""
        await self._pool.execute("CALL wayhold.number_events()")

    async def cursor(self, after: str | None) -> str:
        """The start for None, and the present end for `now`."""
        if after not in (None, NOW):
            return str(Cursor.of(after))
        ((mark, position, digest),) = await self._pool.fetch(
            f"""SELECT mark, position, {_DIGEST} FROM wayhold.controls
            LEFT JOIN (SELECT * FROM wayhold.feed ORDER BY position DESC LIMIT 1) last ON $1""",
            after == NOW,
        )
        return str(Cursor(mark, position, digest) if position else Cursor(mark))

    async def page(self, after: str) -> list[FeedEntry]:
        """The cursor is checked every time, since a follower may outlast a restore."""
        cursor = Cursor.of(after)
        ((mark, digest, rows),) = await self._pool.fetch(
            f"""SELECT mark, (SELECT {_DIGEST} FROM wayhold.feed WHERE position = $1), ARRAY(
                SELECT (mark || '-' || position || '-' || {_DIGEST}, (
                    SELECT wayhold.envelope(e) || jsonb_build_object('hash', encode(hash, 'hex'))
                    FROM wayhold.events e WHERE (trip, seq) = (f.trip, f.seq))::text)
                FROM wayhold.feed f WHERE position > $1 ORDER BY position LIMIT $2)
            FROM wayhold.controls""",
            *(cursor.position, PAGE),
        )
        if mark != cursor.ledger:
            raise BadQuery(f"the cursor {cursor} is from another ledger: this one's start {mark}-")
        if cursor != (Cursor(mark, cursor.position, digest) if digest else Cursor(mark)):
            raise BadQuery(
                f"this ledger does not have the events that led up to the cursor {cursor}. If it"
                " has been restored from a backup, give a cursor from before that was taken, or"
                " start again with none"
            )
        for due, (found, _) in enumerate(rows, cursor.position + 1):
            if Cursor.of(found).position != due:
                raise BadQuery(
                    f"position {due} has been removed from wayhold.feed, so an event would be"
                    " skipped. Run `wayhold audit verify`. Then empty wayhold.feed and"
                    " wayhold.numbered, and start again with no cursor"
                )
        if gone := next((cursor for cursor, event in rows if event is None), None):
            raise BadQuery(f"the event at {gone} has been removed: run `wayhold audit verify`")
        return [FeedEntry(*row) for row in rows]
