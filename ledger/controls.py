"""The stop switch, the suppliers that may be bought from, and the reconciler's last word."""

import datetime as dt
from collections.abc import Sequence

from wayhold.ledger.database import Pool
from wayhold.trips.value import Value

RECENT_DECISIONS = 20
TRY_AGAIN = "obstacle = NULL, tried = NULL"
"""For a decision that may have cleared the reconciler's way."""


class Decision(Value):
    time: dt.datetime
    actor: str
    decision: str
    reason: str


class SpendingControls(Value):
    stopped: bool
    allowed: tuple[str, ...]
    """The outside suppliers from which purchases are on."""
    reconciled: bool
    """The ledger has been compared with every supplier since Postgres was started or restored."""
    obstacle: str | None
    """What the reconciler last met."""
    tried: dt.datetime | None
    decisions: tuple[Decision, ...]
    """The latest, newest first."""


class Pass(Value):
    """What one run of the reconciler starts from."""

    incarnation: str
    now: dt.datetime
    created: dt.datetime
    first_tried: dt.datetime
    """When the reconciler first met this incarnation."""
    may_be_in_flight: bool
    """A lost intent could be on its way to a supplier that would sell the item twice."""
    allowed: tuple[str, ...]
    compared: dict[str, dt.datetime]


class Controls:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def read(self) -> SpendingControls:
        return SpendingControls.model_validate_json(
            await self._pool.fetchval(
                """SELECT json_build_object('stopped', stopped, 'allowed', allowed, 'tried', tried,
                    'reconciled', (SELECT reconciled FROM wayhold.reconciliation),
                    'obstacle', obstacle,
                    'decisions', ARRAY(SELECT to_jsonb(d) - 'number' FROM wayhold.decisions d
                        ORDER BY number DESC LIMIT $1))
                FROM wayhold.controls""",
                RECENT_DECISIONS,
            )
        )

    async def stop(self, stopped: bool, actor: str, reason: str) -> None:
        decision = "stopped spending" if stopped else "started spending"
        await self._decide("stopped = $4", decision, actor, reason, stopped)

    async def allow(self, supplier: str, allowed: bool, actor: str, reason: str) -> None:
        change = f"allowed = array_remove(allowed, $4::text) || $5::text[], {TRY_AGAIN}"
        decision = f"{'allowed' if allowed else 'forbade'} purchases from {supplier}"
        await self._decide(change, decision, actor, reason, supplier, [supplier] * allowed)

    async def vouch(self, actor: str, reason: str) -> None:
        decision = "vouched for the ledger without the reconciler"
        await self._decide("vouched = wayhold.incarnation()", decision, actor, reason)

    async def pass_is_due(self, every: dt.timedelta, retry: dt.timedelta) -> bool:
        due: bool = await self._pool.fetchval(
            """SELECT tried_in IS DISTINCT FROM wayhold.incarnation() OR tried IS NULL
                OR tried < now() - CASE
                    WHEN vouched = wayhold.incarnation() THEN $1::interval ELSE $2::interval END
            FROM wayhold.controls""",
            *(every, retry),
        )
        return due

    async def begin_pass(self) -> Pass:
        return Pass.model_validate_json(
            await self._pool.fetchval(
                """SELECT json_build_object('incarnation', wayhold.incarnation(), 'now', now(),
                    'created', created, 'allowed', allowed, 'compared', compared,
                    'first_tried',
                    CASE WHEN tried_in = wayhold.incarnation() THEN first_tried ELSE now() END,
                    'may_be_in_flight', (vouched <> wayhold.incarnation() AND EXISTS (
                        SELECT FROM wayhold.trips t JOIN wayhold.reservations r ON r.trip = t.id
                        WHERE t.status IN ('planning', 'held', 'confirming', 'needs_attention')
                            AND r.supplier = ANY (allowed) AND r.wanted AND r.state = 'held'
                            AND r.progress->'promises'->'deduplicates' = 'false')) IS TRUE)
                FROM wayhold.controls"""
            )
        )

    async def end_pass(
        self, began: Pass, compared: Sequence[str], obstacle: str | None, *, vouches: bool
    ) -> None:
        """A pass that spans a restart doesn't count: its findings may have been rolled back."""
        await self._pool.execute(
            """UPDATE wayhold.controls SET tried = now(), tried_in = $1, obstacle = $4,
                first_tried = $5, vouched = CASE WHEN $6 THEN $1 ELSE vouched END,
                compared = compared || (
                    SELECT coalesce(jsonb_object_agg(name, $2::timestamptz), '{}')
                    FROM unnest($3::text[]) name)
            WHERE wayhold.incarnation() = $1""",
            *(began.incarnation, began.now, compared, obstacle, began.first_tried, vouches),
        )

    async def _decide(
        self, change: str, decision: str, actor: str, reason: str, *values: object
    ) -> None:
        await self._pool.execute(
            f"""WITH changed AS (UPDATE wayhold.controls SET {change})
            INSERT INTO wayhold.decisions (actor, decision, reason) VALUES ($1, $2, $3)""",
            *(actor, decision, reason, *values),
        )
