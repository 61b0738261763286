"""The ledger's commands for a trip that has been planned. Each is safe to send again."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from wayhold.ledger import events
from wayhold.ledger.agenda import News
from wayhold.ledger.events import Body, Cause
from wayhold.ledger.standing import Standing
from wayhold.ledger.transactions import Command, Receipt, Transactions
from wayhold.ledger.words import Private, Words
from wayhold.trips.attention import Ruling
from wayhold.trips.booking import Booking, Call
from wayhold.trips.quotes import CancelQuote, Quote
from wayhold.trips.refusals import Refusal
from wayhold.trips.request import Request
from wayhold.trips.reservations import Reservation
from wayhold.trips.steps import Silence
from wayhold.trips.travellers import Party


@dataclass(frozen=True)
class Desk:
    """A step's receipt is None where another step came first: read the trip again."""

    transactions: Transactions
    trip: str
    actor: str
    cause: Cause

    async def approve(
        self, seen: Standing, quote: Quote, party: Party, *, accepts_unmet: bool
    ) -> Refusal | None:
        private = Private.of(party)
        body = events.TripApproved(
            version=quote.version,
            items=tuple(each.item for each in seen.wanted),
            total=quote.total,
            worst_case_loss=quote.worst_case_loss,
            exit_fees={line.item.reservation: line.fee for line in quote.exits},
            peak_outlay=quote.peak_outlay,
            accepts_unmet=accepts_unmet,
            party=private.digest,
        )
        return (await self._run(f"after-{seen.seq}/approve", body, private)).refusal

    async def revise(self, seen: Standing, request: Request, words: Words, key: str) -> Receipt:
        """A key that has been used gives the turn that it was used for."""
        private = Private.of(words)
        body = events.TripRevised(
            of=seen.version,
            request=request,
            words=private.digest,
            unmet=len(words.unmet),
            objective=seen.asked.objective,
            approval_seconds=seen.asked.approval_seconds,
        )
        return await self._run(key, body, private)

    async def cancel(self, quote: CancelQuote) -> Refusal | None:
        body = events.TripCancelled(
            fees=quote.fees,
            shown=tuple(line.item.reservation for line in quote.lines),
            keep=tuple(item.reservation for item in quote.begun),
        )
        return (await self._run("cancel", body)).refusal

    async def erase(self, seen: Standing) -> Refusal | None:
        return (await self._run(f"after-{seen.seq}/erase", events.DetailsErased())).refusal

    async def turn(self, body: events.Turn) -> Refusal | None:
        return (await self._run(f"after-{body.after}/{body.type}", body)).refusal

    async def intend(
        self, was: Reservation, now: Reservation, call: Call, ticket: UUID
    ) -> Receipt | None:
        return await self._step(events.SupplierCalled(**_step(was, now), call=call, ticket=ticket))

    async def answer(
        self,
        was: Reservation,
        now: Reservation,
        call: Call,
        said: Booking | Silence,
        ticket: UUID,
        *,
        late: bool,
    ) -> Receipt | None:
        return await self._step(
            events.SupplierAnswered(
                **_step(was, now), call=call, said=said, late=late, ticket=ticket
            )
        )

    async def resolve(self, was: Reservation, now: Reservation, ruling: Ruling) -> Receipt | None:
        body = events.OperatorResolved(**_step(was, now), ruling=ruling, ticket=uuid4())
        return await self._step(body)

    async def tell(self, news: News) -> Receipt | None:
        step = _step(news.was, news.now) | {"ticket": uuid4()}
        if news.disruption is None:
            return await self._step(events.ItemRestored(**step))
        return await self._step(events.ItemDisrupted(**step, disruption=news.disruption))

    async def _step(self, body: events.AnyStep) -> Receipt | None:
        receipt = await self._run(f"{body.reservation}/step-{body.step}", body)
        recorded = receipt.body
        return (
            receipt
            if isinstance(recorded, events.Step) and recorded.ticket == body.ticket
            else None
        )

    async def _run(self, key: str, body: Body, private: Private | None = None) -> Receipt:
        return await self.transactions.run(
            Command(
                trip=self.trip,
                key=key,
                actor=self.actor,
                cause=self.cause,
                body=body,
                private=private,
            )
        )


def _step(was: Reservation, now: Reservation) -> dict[str, Any]:
    return {
        "reservation": was.id,
        "name": was.item.offer.name,
        "step": was.step + 1,
        "state": now.state,
        "progress": now.progress,
        "item": None if now.item == was.item else now.item,
    }
