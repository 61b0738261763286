"""Finds the trips that are due and that nothing has moved."""

from datetime import timedelta

from temporalio import activity

from wayhold.activities.messages import Swept
from wayhold.activities.reconciling import Reconciler
from wayhold.activities.signatures import SWEEP
from wayhold.activities.waking import is_awake, wake
from wayhold.ledger.disruptions import Disruptions
from wayhold.ledger.schedule import Schedule


class Sweeper:
    def __init__(
        self, schedule: Schedule, disruptions: Disruptions, reconciler: Reconciler
    ) -> None:
        self._schedule = schedule
        self._disruptions = disruptions
        self._reconciler = reconciler

    @activity.defn(name=SWEEP.name)
    async def sweep(self, quiet_seconds: float) -> Swept:
        await self._schedule.note_imports()
        await self._disruptions.sweep()
        trips = await self._schedule.stalled(timedelta(seconds=quiet_seconds))
        temporal, queue = activity.client(), activity.info().task_queue
        for trip in trips:
            if not await is_awake(temporal, queue, trip):
                await wake(temporal, queue, trip)
        return Swept(woken=len(trips), reconcile=await self._reconciler.is_due())
