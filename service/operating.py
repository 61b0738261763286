"""What operators do: settle what Wayhold can't, and say whether money may be spent."""

import asyncio
import datetime as dt
import secrets
import time
from functools import partial
from uuid import UUID

from pydantic import TypeAdapter

from wayhold.ledger.cases import Cases
from wayhold.ledger.commands import Ledger
from wayhold.ledger.controls import Controls, SpendingControls
from wayhold.ledger.queries import Queries
from wayhold.ledger.schedule import Schedule
from wayhold.service.servers import Servers, Unavailable
from wayhold.service.settings import Settings, SettingsError, require_supplier_name
from wayhold.trips import attention
from wayhold.trips.attention import BadRuling, Case, Reason, Ruling

WORKER_SECONDS = 10
"""For one that has just started to show up."""


class Operator:
    """A client's `operator`. Each decision is recorded with the client's actor."""

    def __init__(self, servers: Servers, settings: Settings, actor: str) -> None:
        self._servers, self._settings, self._actor = servers, settings, actor
        pool = servers.pool
        self._ledger, self._queries, self._cases = Ledger(pool), Queries(pool), Cases(pool)
        self._controls, self._schedule = Controls(pool), Schedule(pool)

    async def attention(self) -> list[Case]:
        """All that needs an operator, with the nearest deadline first."""
        overdue_by = max(self._settings.patience_seconds, 60 + 3 * self._settings.sweep_seconds)
        return await self._servers.patiently(
            partial(self._cases.open, dt.timedelta(seconds=overdue_by))
        )

    async def resolve(self, case: UUID, ruling: Ruling) -> bool:
        """False where the ruling has only stopped a purchase from being sent again.

        If its case is still listed a little later, ask the supplier once more and rule again.
        """
        found = await self.case(case)
        assert found.id
        if found.concern == "stray":
            attention.require_fit(found.concern, ruling)
            await self._cases.resolve_stray(found.id, ruling, self._actor)
            await self._wake_unbarred()
            return True
        assert found.trip
        assert found.key
        desk, recorded = self._ledger.desk(found.trip, self._actor), None
        while not recorded:
            s = await self._queries.standing(found.trip)
            if attention.case_id(r := s.reservation(found.key)) != found.id:
                raise _not_open(case)
            recorded = await desk.resolve(r, attention.rule(r, ruling, s.now), ruling)
        await self._servers.wake(found.trip)
        return not (recorded.reservation and recorded.reservation.progress.concern)

    async def case(self, id: UUID) -> Case:
        for case in await self.attention():
            if case.id and str(case.id) == str(id):
                return case
        raise _not_open(id)

    async def spending(self) -> SpendingControls:
        return await self._servers.patiently(self._controls.read)

    async def stop_spending(self, reason: str = "") -> None:
        """No purchase starts after this. Holds, look-ups and cancellations go on."""
        await self._servers.patiently(partial(self._controls.stop, True, self._actor, _why(reason)))

    async def start_spending(self, reason: str = "") -> None:
        await self._controls.stop(False, self._actor, _why(reason))
        await self._wake_unbarred()

    async def allow(self, supplier: str, reason: str = "") -> None:
        """Turns on purchases from an outside supplier, by its name in the workers' settings."""
        require_supplier_name(supplier)
        # Only with external servers can the workers know a supplier that this client doesn't.
        known = self._settings.suppliers
        if supplier not in known and not self._settings.external:
            named = ", ".join(known) or "none"
            raise SettingsError(f"{supplier} is not in WAYHOLD_SUPPLIERS, which names {named}")
        await self._controls.allow(supplier, True, self._actor, _why(reason))
        await self._wake_unbarred()

    async def forbid(self, supplier: str, reason: str = "") -> None:
        require_supplier_name(supplier)
        await self._controls.allow(supplier, False, self._actor, _why(reason))
        await self._wake_unbarred()

    async def vouch(self, reason: str) -> None:
        """States that the ledger knows of every purchase, where the reconciler can't find out."""
        await self._controls.vouch(self._actor, TypeAdapter(Reason).validate_python(reason))
        await self._wake_unbarred()

    async def reconcile(self) -> SpendingControls:
        """Has a worker compare the ledger with every supplier's books now, and waits for that."""
        from temporalio.client import WorkflowFailureError
        from temporalio.service import RPCError

        from wayhold.activities.signatures import RECONCILE_WORKFLOW

        queue = self._settings.task_queue
        deadline = time.monotonic() + WORKER_SECONDS
        while not await self._servers.workers():
            if time.monotonic() > deadline:
                raise Unavailable(f"no worker is on the task queue {queue}: run `wayhold worker`")
            await asyncio.sleep(0.1)
        try:
            await (await self._servers.temporal()).execute_workflow(
                RECONCILE_WORKFLOW,
                True,
                id=f"{queue}-reconcile-{secrets.token_hex(8)}",
                task_queue=queue,
            )
        except (RPCError, WorkflowFailureError) as error:
            raise Unavailable(f"the comparison did not finish: {error}") from error
        return await self.spending()

    async def _wake_unbarred(self) -> None:
        for trip in await self._schedule.unbarred():
            if not await self._servers.wake(trip):
                return  # They look again by themselves within a minute.


def _why(reason: str) -> str:
    return reason and TypeAdapter(Reason).validate_python(reason)


def _not_open(case: UUID) -> BadRuling:
    return BadRuling(f"{case} is no open case, or has changed: see `wayhold attention`")
