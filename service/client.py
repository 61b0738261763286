"""The Python client. Every other interface is a shell over it."""

import asyncio
import datetime as dt
import getpass
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Self

from wayhold.inventory.catalogue import Catalogue
from wayhold.inventory.report import ImportReport, OnProgress
from wayhold.ledger.commands import Ledger
from wayhold.ledger.events import Event
from wayhold.ledger.queries import Queries
from wayhold.ledger.showing import as_trip
from wayhold.ledger.words import Words
from wayhold.service import approvals, keys
from wayhold.service.approvals import Approvals
from wayhold.service.auditing import Auditor
from wayhold.service.disrupting import DisruptionDesk
from wayhold.service.following import Follower
from wayhold.service.operating import Operator
from wayhold.service.records import Records
from wayhold.service.revising import Revisions, StillPlanning
from wayhold.service.servers import Notify, Servers
from wayhold.service.settings import Settings
from wayhold.trips.difference import Revised
from wayhold.trips.money import Money
from wayhold.trips.quotes import CancelQuote, Quote
from wayhold.trips.reading import Unclear, Understood
from wayhold.trips.request import Objective, Request
from wayhold.trips.travellers import Party
from wayhold.trips.trip import Status, Summary, Trip

RESUMED_AT_ONCE = 12


class Wayhold:
    """Get one from `Wayhold.connect()`. Tasks on one event loop may share it."""

    def __init__(
        self, servers: Servers, settings: Settings, actor: str, notify: Notify | None
    ) -> None:
        self.operator = Operator(servers, settings, actor)
        self.audit = Auditor(servers)
        self.records = Records(servers)
        self.disruptions = DisruptionDesk(servers, actor)
        self._servers = servers
        self._settings = settings
        self._actor = actor
        self._follower = Follower(servers, notify)
        self._ledger = Ledger(servers.pool)
        self._queries = Queries(servers.pool)
        self._catalogue = Catalogue(servers.pool)
        self._approvals = Approvals(self._ledger, self._queries, actor)
        self._revisions = Revisions(self._ledger, self._queries, self._catalogue, actor)

    @classmethod
    @asynccontextmanager
    async def connect(
        cls,
        settings: Settings | None = None,
        *,
        actor: str | None = None,
        notify: Notify | None = None,
    ) -> AsyncIterator[Self]:
        """Starts the local stack unless the settings name external servers.

        `actor` is recorded on the events that this client causes, and `notify` gets notices.
        """
        settings = settings or Settings.from_env()
        servers = await Servers.reach(settings, notify)
        try:
            yield cls(servers, settings, actor or _login(), notify)
        finally:
            servers.pool.terminate()

    async def plan(
        self,
        asked: str | Request,
        *,
        objective: Objective | str = Objective.BEST,
        key: str | None = None,
        wait: bool = True,
    ) -> Trip | Unclear:
        """Plans and holds a trip. The same `key` gives the same trip, however often it is sent."""
        id = keys.digest(key)
        unclear = await self._servers.patiently(
            partial(self._open, id, asked, Objective(objective), keyed=key is not None)
        )
        if unclear:
            return unclear
        return await self._carry_out(id, wait)

    async def revise(
        self, trip: str, turn: str | Request, *, key: str | None = None, wait: bool = True
    ) -> Revised | Unclear:
        """Applies a later turn, or a whole new request, changing as little as it can.

        If no trip meets it, the version before stands. A booked trip's change comes back `held`,
        for `confirm`. The same `key` applies the turn once, however often it is sent.
        """
        ask = partial(self._revisions.ask, trip, turn, keys.digest(key))
        while True:
            try:
                asked = await self._servers.patiently(ask)
                break
            except StillPlanning:
                await self._follower.up_to_date(trip)
        if isinstance(asked, Unclear):
            return asked
        after = await self._carry_out(trip, wait)
        return await self._servers.patiently(partial(self._revisions.outcome, after, asked))

    async def resume(self, trip: str, *, wait: bool = True) -> Trip:
        """Carries on from the ledger, keeping the finished days. It is safe in any status."""
        await self._servers.patiently(partial(self._revisions.resume, trip))
        return await self._carry_out(trip, wait)

    async def resume_all(self, *, wait: bool = True) -> AsyncIterator[Trip]:
        """Each trip that has failed, lacks a repair or is under way, oldest first."""
        trips = await self._servers.patiently(self._queries.unfinished)
        for start in range(0, len(trips), RESUMED_AT_ONCE):
            some = trips[start : start + RESUMED_AT_ONCE]
            for trip in await asyncio.gather(*(self.resume(id, wait=wait) for id in some)):
                yield trip

    async def quote(self, trip: str) -> Quote:
        """What `confirm` would buy. It waits for planning, new prices and known disruptions."""
        return approvals.quote(await self._follower.up_to_date(trip))

    async def confirm(
        self,
        trip: str,
        quote: Quote | str,
        *,
        party: Party | None = None,
        accept_unmet: bool = False,
        wait: bool = True,
    ) -> Trip:
        """Approves the quote, given whole or by its id, and buys. Repeating it buys nothing more.

        The trip comes back `held` where it has changed in a way that needs a new approval.
        """
        quoted = quote if isinstance(quote, str) else Quote.model_validate(quote).id
        party = None if party is None else Party.model_validate(party)
        await self._servers.patiently(
            partial(self._approvals.approve, trip, quoted, party, accept_unmet=accept_unmet)
        )
        return await self._carry_out(trip, wait)

    async def cancel_quote(self, trip: str, *, change_only: bool = False) -> CancelQuote:
        return approvals.cancel_quote(await self._follower.now(trip), change_only=change_only)

    async def cancel(
        self,
        trip: str,
        *,
        accept_fees: Money | None = None,
        change_only: bool = False,
        wait: bool = True,
    ) -> Trip:
        """Ends the trip, whatever it is doing. Raises `QuoteChanged` if that costs more in fees.

        With `change_only`, it drops the change that is under way, and the version before stands.
        """
        accept_fees = None if accept_fees is None else Money.model_validate(accept_fees)
        await self._servers.patiently(
            partial(self._approvals.cancel, trip, accept_fees, change_only=change_only)
        )
        return await self._carry_out(trip, wait)

    async def erase(self, trip: str) -> None:
        """Deletes the request's words and the travellers' details. The history stays whole."""
        await self._servers.patiently(partial(self._approvals.erase, trip))

    async def read(self, asked: str | Request) -> Understood | Unclear:
        """What `plan` would understand. No trip is opened."""
        from wayhold.inventory.sample import ensure_sample

        await ensure_sample(self._servers.pool)
        now = dt.datetime.now().astimezone()
        if isinstance(asked, Request):
            from wayhold.planning.reader.resolve import resolve

            return await resolve(asked, self._catalogue, now)
        from wayhold.planning.reader.read import read

        return await read(asked, self._catalogue, now)

    async def wait(self, trip: str) -> Trip:
        """The trip once it has an outcome, or needs a person. Cancelling this leaves it running."""
        return as_trip(await self._follower.outcome(trip))

    async def watch(self, trip: str) -> AsyncIterator[Trip]:
        """The trip each time it is seen to change, ending with what `wait` gives."""
        async for _ in self._follower.moves(trip):
            yield await self.trip(trip)

    async def trip(self, trip: str) -> Trip:
        return as_trip(await self._follower.now(trip))

    def trips(self, status: Status | str | None = None) -> AsyncIterator[Summary]:
        """Newest first."""
        return self._queries.trips(None if status is None else Status(status))

    def history(self, trip: str, after: int = 0) -> AsyncIterator[Event]:
        """The trip's events after that seq, oldest first."""
        return self._queries.history(trip, after)

    async def import_inventory(
        self,
        path: Path | str,
        progress: OnProgress | None = None,
        *,
        withdraw_missing: bool = False,
    ) -> ImportReport:
        """Loads all of the offers or none. Raises `BadInventory` with each bad row's cause."""
        from wayhold.inventory.importing import import_inventory

        return await import_inventory(
            self._servers.pool, Path(path), progress, withdraw_missing=withdraw_missing
        )

    async def workers(self) -> list[str]:
        """The workers that Temporal has seen on the task queue in the last few minutes."""
        return await self._servers.workers()

    async def _carry_out(self, trip: str, wait: bool) -> Trip:
        await self._servers.wake(trip)
        return await (self.wait(trip) if wait else self.trip(trip))

    async def _open(
        self, id: str, asked: str | Request, objective: Objective, *, keyed: bool
    ) -> Unclear | None:
        # A known key is answered without reading again: "next Friday" may have moved since.
        if keyed and await self._is_open(id, asked, objective):
            return None
        said = keys.said(asked)
        understood = await self.read(asked if isinstance(asked, Request) else said)
        if isinstance(understood, Unclear):
            return understood
        # A wrong address must show before a trip is left waiting on it.
        await self._servers.temporal()
        words = Words(asked=said, unmet=understood.unmet)
        hours = self._settings.approval_hours
        if not await self._ledger.open(
            id, understood.request, objective, words, self._actor, hours
        ):
            await self._is_open(id, asked, objective)
        return None

    async def _is_open(self, id: str, asked: str | Request, objective: Objective) -> bool:
        """Raises `KeyConflict` if it was opened for something else."""
        if not (opened := await self._queries.words(id, "open")):
            return False
        standing = await self._queries.standing(id)
        if standing.asked.objective != objective or not keys.is_same(opened[1], asked):
            raise keys.KeyConflict(
                f"the key belongs to trip {id}, which was opened with another request or"
                " objective: use a new key"
            )
        return True


def _login() -> str:
    try:
        return f"user:{getpass.getuser()}"
    except (KeyError, OSError):  # A container's uid may have no name.
        return "user"
