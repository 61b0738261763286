"""One call to a supplier: the intent, the call and the answer, in that order."""

import asyncio
import datetime as dt
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar
from uuid import UUID, uuid4

from wayhold.ledger.agenda import Errand
from wayhold.ledger.booking import Desk
from wayhold.ledger.database import UNREACHABLE
from wayhold.ledger.queries import Queries
from wayhold.ledger.standing import Standing
from wayhold.ledger.transactions import LedgerBusy, Receipt
from wayhold.suppliers.directory import Directory
from wayhold.suppliers.supplier import CALL_SECONDS, Order
from wayhold.trips import steps
from wayhold.trips.booking import Booking, Call
from wayhold.trips.reservations import Reservation
from wayhold.trips.steps import Silence
from wayhold.trips.travellers import Party
from wayhold.trips.trouble import Moment

Result = TypeVar("Result")

FRESH_SECONDS = 10
"""An intent that is older, say after the worker was paused, is not acted on."""
IN_FLIGHT = dt.timedelta(seconds=FRESH_SECONDS + CALL_SECONDS)
"""For this long after its intent, a worker may still be making a call."""
OUTAGE_SECONDS = 120
FIRST_HOLD_PATIENCE = dt.timedelta(seconds=20)


class Errands:
    def __init__(self, queries: Queries, suppliers: Directory, patience: dt.timedelta) -> None:
        self._queries = queries
        self._suppliers = suppliers
        self._patience = patience
        self.in_flight = min(patience, IN_FLIGHT)

    async def run(self, desk: Desk, s: Standing, errand: Errand, party: Party) -> Receipt | None:
        """None, with no call made, where the ledger refuses the intent."""
        r, call, ticket, began = errand.reservation, errand.call, uuid4(), time.monotonic()
        step = r.step
        if call in steps.INTENTS:
            supplier = self._suppliers.all.get(r.item.offer.supplier)
            intent = steps.intend(r, call, (supplier or r.progress).promises, s.now)
            receipt = await _through_outage(partial(desk.intend, r, intent, call, ticket))
            if receipt is None or receipt.reservation is None:
                return None
            r, step = receipt.reservation, step + 1
        said: Booking | Silence = Silence.NOT_SENT
        if time.monotonic() - began < FRESH_SECONDS:
            said = await self._suppliers.call(call, order_for(s, r), party)
        at = self.moment(s, r, time.monotonic() - began)
        return await self.record(desk, r, call, said, at, step, ticket)

    async def record(
        self,
        desk: Desk,
        r: Reservation,
        call: Call,
        said: Booking | Silence,
        at: Moment,
        step: int | None,
        ticket: UUID,
    ) -> Receipt:
        """`step` is where the reservation stood when the call was made, if that is known."""
        while True:
            late = r.step != step
            then = steps.answer(r, call, said, at, late=late)
            answer = partial(desk.answer, r, then, call, said, ticket, late=late)
            if receipt := await _through_outage(answer):
                return receipt
            tried, r = r, await _through_outage(partial(self._queries.reservation, desk.trip, r.id))
            if r.step == tried.step:
                raise RuntimeError(f"the ledger refuses the answer {said} about {r.id}")

    def moment(self, s: Standing, r: Reservation, seconds_later: float = 0) -> Moment:
        # Someone is waiting for a plan or a change. A repair has more to lose, so it waits longer.
        first = min(self._patience, FIRST_HOLD_PATIENCE)
        return Moment(
            now=s.now + dt.timedelta(seconds=seconds_later),
            patience=self._patience,
            hold_patience=self._patience if s.is_repair else first,
            approved=s.approved_loss is not None,
            begins=s.begins(r),
            repairable=s.has_booking and s.reconciled,
        )


def order_for(s: Standing, r: Reservation) -> Order:
    return Order(
        key=r.id,
        item=r.item,
        travellers=r.travellers,
        starts=s.begins(r),
        reference=r.progress.reference,
        disrupted=r.progress.disruption is not None,
    )


async def _through_outage(command: Callable[[], Awaitable[Result]]) -> Result:
    """Only this process knows its ticket and the answer. A fresh try would start in doubt."""
    deadline = time.monotonic() + OUTAGE_SECONDS
    while True:
        try:
            return await command()
        except (*UNREACHABLE, LedgerBusy):
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(0.2)
