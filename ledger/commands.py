"""The ledger's commands for planning. Each is one transaction, and safe to send again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar
from uuid import UUID

from wayhold.ledger import events
from wayhold.ledger.booking import Desk
from wayhold.ledger.database import Pool
from wayhold.ledger.events import Body, Cause, Outcome
from wayhold.ledger.keys import new_key
from wayhold.ledger.transactions import Command, Receipt, Transactions
from wayhold.ledger.words import Private, Words
from wayhold.trips.bargain import Goals, Violation
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.refusals import Fenced, Refusal
from wayhold.trips.request import Objective, Request
from wayhold.trips.reservations import Reservation, Reserved, State

Recorded = TypeVar("Recorded", bound=Body)


class Ledger:
    def __init__(self, pool: Pool) -> None:
        self._transactions = Transactions(pool)

    async def open(
        self,
        trip: str,
        request: Request,
        objective: Objective,
        words: Words,
        actor: str,
        approval_hours: float,
    ) -> bool:
        """False where another call opened this trip first, which then stands as it is."""
        private = Private.of(words)
        body = events.TripOpened(
            request=request,
            objective=objective,
            words=private.digest,
            unmet=len(words.unmet),
            approval_seconds=round(approval_hours * 3600),
        )
        command = Command(trip=trip, key="open", actor=actor, body=body, private=private)
        return (await self._transactions.run(command)).is_new

    async def mark(self) -> str:
        return await self._transactions.mark()

    def round(self, trip: str, number: int, actor: str, cause: Cause | None = None) -> "Round":
        return Round(self._transactions, trip, number, actor, cause or Cause())

    def desk(self, trip: str, actor: str, cause: Cause | None = None) -> Desk:
        return Desk(self._transactions, trip, actor, cause or Cause())


@dataclass(frozen=True)
class Round:
    """Commands in the name of one round. Once a later round starts, new ones are `Fenced`.

    Keys name the intent (round, day, try), so a repeated step gets its recorded answer back.
    """

    transactions: Transactions
    trip: str
    number: int
    actor: str
    cause: Cause

    async def start(self) -> Fenced | None:
        """The ledger grants only the number after the trip's latest."""
        recorded = await self._record("start", events.RoundStarted())
        return recorded if isinstance(recorded, Fenced) else None

    async def set_goals(self, goals: Goals) -> Goals | Fenced:
        recorded = await self._record("goals", events.GoalsSet(goals=goals))
        return recorded if isinstance(recorded, Fenced) else recorded.goals

    async def check(self, day: int, items: Sequence[Item]) -> Refusal | None:
        """What `reserve` would say now. Nothing is written."""
        outcome = await self._reserve(day, "check", items, dry_run=True)
        return None if isinstance(outcome, Reserved) else outcome

    async def reserve(
        self, day: int, items: Sequence[Item], attempt: int = 1
    ) -> Reserved | Refusal:
        """All of the items or none."""
        return await self._reserve(day, f"try-{attempt}", items)

    async def report_infeasible(self, day: int, refusal: Refusal) -> None:
        await self._run(f"day-{day}/infeasible", events.DayInfeasible(refusal=refusal), day)

    async def report_violations(self, violations: Iterable[Violation]) -> None:
        await self._run("check", events.CheckFailed(violations=tuple(violations)))

    async def checkpoint(self) -> int | Fenced:
        """Marks where the round stands, and gives the seq to roll back to."""
        receipt = await self._run("checkpoint", events.Checkpoint())
        return _fenced(receipt) or receipt.seq

    async def rollback(
        self, days: Iterable[int], why: str, to: int = 0, keep: Iterable[UUID] = ()
    ) -> events.RolledBack | Fenced:
        """Releases what those days reserved after the checkpoint `to`. `why` names the intent."""
        body = events.RolledBack(days=tuple(days), to=to, keep=tuple(keep))
        return await self._record(f"rollback/{why}", body)

    async def carry(self, left: Mapping[UUID, Money | None]) -> Refusal | None:
        """Has a change keep all of its fallback's reservations but those, given with their fees."""
        return (await self._run("carry", events.ItemsCarried(left=dict(left)))).refusal

    async def settle(self, outcome: Outcome | events.ChangeDropped) -> Refusal | None:
        """Ends planning, and in the same transaction lets go of what the trip has no use for."""
        return (await self._run(outcome.type, outcome)).refusal

    async def _reserve(
        self, day: int, step: str, items: Sequence[Item], *, dry_run: bool = False
    ) -> Reserved | Refusal:
        mark = await self.transactions.mark()
        wanted = tuple(
            events.NewReservation(id=new_key(mark, self.trip), item=item) for item in items
        )
        receipt = await self.transactions.run(
            self._command(f"day-{day}/{step}", events.DayReserved(reservations=wanted), day),
            shared=(item.offer.draws_on for item in items if item.offer.capacity is not None),
            dry_run=dry_run,
        )
        if receipt.refusal:
            return receipt.refusal
        assert isinstance(receipt.body, events.DayReserved)
        return Reserved(
            reservations=tuple(
                Reservation(
                    id=made.id, item=made.item, state=receipt.states.get(made.id, State.RESERVED)
                )
                for made in receipt.body.reservations
            )
        )

    async def _record(self, step: str, body: Recorded) -> Recorded | Fenced:
        receipt = await self._run(step, body)
        if fenced := _fenced(receipt):
            return fenced
        assert isinstance(receipt.body, type(body))
        return receipt.body

    async def _run(self, step: str, body: Body, day: int | None = None) -> Receipt:
        return await self.transactions.run(self._command(step, body, day))

    def _command(self, step: str, body: Body, day: int | None) -> Command:
        return Command(
            trip=self.trip,
            key=f"round-{self.number}/{step}",
            actor=self.actor,
            cause=self.cause.model_copy(update={"round": self.number, "day": day}),
            body=body,
        )


def _fenced(receipt: Receipt) -> Fenced | None:
    return receipt.refusal if isinstance(receipt.refusal, Fenced) else None
