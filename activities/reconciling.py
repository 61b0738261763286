"""Compares the ledger with suppliers' own books."""

import asyncio
import datetime as dt
import logging
from collections.abc import AsyncIterator
from uuid import UUID, uuid4

from temporalio import activity

from wayhold.activities.causes import cause
from wayhold.activities.errands import Errands, order_for
from wayhold.activities.signatures import RECONCILE
from wayhold.activities.waking import wake
from wayhold.ledger.cases import Cases
from wayhold.ledger.commands import Ledger
from wayhold.ledger.controls import Controls, Pass
from wayhold.ledger.database import Pool
from wayhold.ledger.notes import Notes
from wayhold.ledger.queries import Queries
from wayhold.ledger.schedule import Schedule
from wayhold.suppliers.directory import Directory, describe
from wayhold.suppliers.supplier import SupplierError
from wayhold.trips import steps
from wayhold.trips.booking import Booking, Call, Found
from wayhold.trips.reservations import UNBOUGHT_ENDS, Reservation, State
from wayhold.trips.steps import Silence
from wayhold.trips.travellers import Party

log = logging.getLogger("wayhold.reconciler")

OVERLAP = dt.timedelta(minutes=15)
"""A pass reads this far back into the last one, for slow commits and clocks that disagree."""
RETRY = dt.timedelta(seconds=5)
ENTRY_SECONDS = 240
PAGE = 200
NOTES_KEPT = dt.timedelta(hours=1)
_SALES = (Found.PENDING, Found.CONFIRMED, Found.CANCELLED)


class Reconciler:
    def __init__(
        self,
        pool: Pool,
        ledger: Ledger,
        suppliers: Directory,
        errands: Errands,
        task_queue: str,
        every: dt.timedelta,
    ) -> None:
        self._ledger, self._suppliers, self._errands = ledger, suppliers, errands
        self._task_queue, self._every = task_queue, every
        self._queries, self._cases, self._controls = Queries(pool), Cases(pool), Controls(pool)
        self._schedule, self._notes = Schedule(pool), Notes(pool)
        self._running = asyncio.Lock()

    async def is_due(self) -> bool:
        return await self._controls.pass_is_due(self._every, RETRY)

    @activity.defn(name=RECONCILE.name)
    async def reconcile(self, even_if_not_due: bool) -> bool:
        """Whether the ledger is now vouched for."""
        if even_if_not_due or not self._running.locked():
            async with self._running:
                if even_if_not_due or await self.is_due():
                    await self._pass()
        return (await self._controls.read()).reconciled

    async def _pass(self) -> None:
        """Wakes the trips that it has news for, or has let spend again."""
        before, began = await self._controls.read(), await self._controls.begin_pass()
        names = sorted({*self._suppliers.outside, *began.allowed})
        obstacles = await asyncio.gather(*(self._compare(name, began) for name in names))
        compared = [name for name, met in zip(names, obstacles, strict=True) if not met]
        if await self._cases.strays():
            obstacles.append("`wayhold attention` lists purchases that no trip accounts for")
        # Books that show nothing prove nothing while a purchase may still be on its way to them.
        early = began.may_be_in_flight and began.now < began.first_tried + self._errands.in_flight
        obstacle = "; ".join(filter(None, obstacles)) or None
        await self._controls.end_pass(began, compared, obstacle, vouches=not (early or obstacle))
        if not (before.reconciled or early or obstacle):
            for trip in await self._schedule.unbarred():
                await wake(activity.client(), self._task_queue, trip)
        await self._notes.discard(NOTES_KEPT)

    async def _compare(self, name: str, began: Pass) -> str | None:
        """What kept the comparison from being whole, if anything did."""
        if name not in self._suppliers.outside:
            return (
                f"{name} is allowed, but is not among the worker's WAYHOLD_SUPPLIERS:"
                f" add it there, or run `wayhold spending forbid {name}`"
            )
        mark, since = await self._ledger.mark(), began.compared.get(name, began.created) - OVERLAP
        sold: dict[UUID, str | None] = {}
        hitch = None
        try:
            async for page in self._pages(name, since):
                ours = [booking for booking in page if booking.key.hex.startswith(mark)]
                known = await self._cases.known(name, [booking.key for booking in ours])
                for booking in ours:
                    met = await self._account_for(name, booking, known.get(booking.key), sold)
                    hitch = hitch or met
        except SupplierError as error:
            log.warning("can't read the books of %s: %s", name, error)
            return f"the books of {name} can't be read: see the worker's log"
        return hitch

    async def _pages(self, name: str, since: dt.datetime) -> AsyncIterator[list[Booking]]:
        """What was read before a failure still counts."""
        page: list[Booking] = []
        try:
            listing = aiter(self._suppliers.outside[name].bookings(since))
            while booking := await asyncio.wait_for(anext(listing, None), ENTRY_SECONDS):
                page.append(booking)
                if len(page) == PAGE:
                    yield page
                    page = []
        except Exception as error:
            yield page
            raise SupplierError(describe(error)) from None
        yield page

    async def _account_for(
        self,
        name: str,
        booking: Booking,
        known: tuple[str, Reservation] | None,
        sold: dict[UUID, str | None],
    ) -> str | None:
        """Why the next pass must look at it again, if it must."""
        if booking.found in _SALES:
            twice = booking.found != Found.PENDING and (
                sold.setdefault(booking.key, _purchase(known) or booking.reference)
                != booking.reference
            )
            if known is None or twice:
                await self._cases.note_stray(name, booking)
            else:
                return await self._tell(*known, booking)
        elif booking.found == Found.HELD and self._suppliers.outside[name].promises.holds:
            if known and known[1].state in UNBOUGHT_ENDS:
                return await self._tell(*known, booking)
            orphan = known is None or _is_second_hold(known[1], booking)
            if orphan and isinstance(await self._suppliers.release(name, booking), Silence):
                return f"{name} did not answer the release of an orphan hold"
        return None

    async def _tell(self, trip: str, r: Reservation, booking: Booking) -> str | None:
        """A listing may be older than the ledger, so it counts as a late answer."""
        as_recorded = (Found.CONFIRMED, r.item.price, r.progress.code)
        if (
            r.state == State.CONFIRMED
            and (booking.found, booking.price, booking.code) == as_recorded
        ):
            return None
        s = await self._queries.standing(trip)
        at = self._errands.moment(s, r)
        loses = booking.found == Found.CANCELLED and r.wanted and r.state == State.CONFIRMED
        if loses and s.is_all_but_booked and s.reconciled:
            # Undoing the trip now would lose more than was approved. A booked one gets a repair.
            return f"a cancellation waits for the last purchase of trip {trip}"

        def is_news(said: Booking) -> bool:
            return steps.answer(r, Call.LOOK_UP, said, at, late=True) != r

        if booking.found == Found.CANCELLED and is_news(booking):
            # Some suppliers list a cancellation with no price. A look-up has the order to go by.
            said = await self._suppliers.call(Call.LOOK_UP, order_for(s, r), Party())
            if isinstance(said, Silence):
                raise SupplierError(f"the cancellation of {r.id} can't be looked up")
            booking = said
        if is_news(booking):
            desk = self._ledger.desk(trip, "reconciler", cause())
            await self._errands.record(desk, r, Call.LOOK_UP, booking, at, None, uuid4())
            await wake(activity.client(), self._task_queue, trip)
        return None


def _purchase(known: tuple[str, Reservation] | None) -> str | None:
    """The reference of the purchase that the ledger has under a key."""
    return known and known[1].progress.purchase


def _is_second_hold(r: Reservation, booking: Booking) -> bool:
    """A hold that was sent again because the first, which has now landed, seemed lost."""
    return (
        not r.progress.promises.deduplicates
        and r.state in (State.HELD, State.CONFIRMED, State.CANCELLED)
        and booking.reference not in (None, r.progress.reference)
    )
