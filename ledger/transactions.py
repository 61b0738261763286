"""Runs commands as serializable transactions, and retries the ones that collide."""

import asyncio
import random
from collections.abc import Iterable
from contextlib import AsyncExitStack
from typing import Any
from uuid import UUID
from weakref import WeakValueDictionary

import asyncpg
from pydantic_core import to_json

from wayhold.ledger.database import Pool
from wayhold.ledger.events import SCHEMA, Body, Cause, ReservationRefused
from wayhold.ledger.words import Private
from wayhold.trips.money import AS_MINOR
from wayhold.trips.refusals import Refusal
from wayhold.trips.reservations import Reservation, State
from wayhold.trips.value import Value

MAX_ATTEMPTS = 40
LONGEST_PAUSE = 0.1


class LedgerBusy(Exception):
    """Other transactions kept winning. Nothing was written, and the command can be sent again."""


class UnknownTrip(LookupError):
    def __init__(self, trip: str) -> None:
        super().__init__(f"there is no trip {trip[:80]!r}: `wayhold list` shows the trips")


class Command(Value):
    trip: str
    key: str
    actor: str
    cause: Cause = Cause()
    body: Body
    private: Private | None = None

    def for_database(self) -> dict[str, Any]:
        command = self.model_dump(mode="json", context=AS_MINOR)
        payload = command.pop("body")
        return command | {"type": payload.pop("type"), "schema": SCHEMA, "payload": payload}


class Receipt(Value):
    """What the command's key stands for: what was recorded now, or on an earlier try."""

    seq: int = 0
    """0 where nothing was recorded."""
    is_new: bool = False
    """This very call recorded it."""
    body: Body
    states: dict[UUID, State] = {}
    """Where reservations recorded on an earlier try stand now."""
    reservation: Reservation | None = None
    """After a step, as it now stands."""
    head: int = 0
    """And the trip's latest seq."""

    @property
    def refusal(self) -> Refusal | None:
        return self.body.refusal if isinstance(self.body, ReservationRefused) else None


class Transactions:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._mark = ""

    async def mark(self) -> str:
        """The hex digits that start each of this installation's reservation ids."""
        self._mark = self._mark or await self._pool.fetchval("SELECT mark FROM wayhold.controls")
        return self._mark

    async def run(
        self, command: Command, *, shared: Iterable[str] = (), dry_run: bool = False
    ) -> Receipt:
        """`shared` names the finite allotments that the command draws on."""
        text = to_json(command.for_database()).decode()
        # Commands for the same rows would only abort each other, so within a process they queue.
        # A lock in the database wouldn't help: the snapshot is taken before it is granted.
        async with AsyncExitStack() as turns:
            for row in (f"trip {command.trip}", *(f"allotment {id}" for id in sorted(set(shared)))):
                await turns.enter_async_context(self._turns.setdefault(row, asyncio.Lock()))
            for attempt in range(MAX_ATTEMPTS):
                try:
                    reply = await self._pool.fetchval("CALL wayhold.command($1, $2)", text, dry_run)
                except (asyncpg.SerializationError, asyncpg.DeadlockDetectedError):
                    await asyncio.sleep(random.uniform(0, min(LONGEST_PAUSE, 0.001 * 2**attempt)))
                except asyncpg.ReadOnlySQLTransactionError:
                    # After a failover these connections lead to what is now a standby.
                    await self._pool.expire_connections()
                    raise
                except asyncpg.NoDataFoundError:
                    raise UnknownTrip(command.trip) from None
                else:
                    return Receipt.model_validate_json(reply)
        raise LedgerBusy(f"trip {command.trip} lost to other transactions {MAX_ATTEMPTS} times")
