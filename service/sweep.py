"""Keeps the sweep's Temporal Schedule in place."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleIntervalSpec,
    SchedulePolicy,
    ScheduleSpec,
    ScheduleUpdate,
)
from temporalio.service import RPCError

from wayhold.activities.signatures import TASK_SECONDS
from wayhold.workflows.sweep import SweepWorkflow

log = logging.getLogger(__name__)


async def keep_scheduled(temporal: Client, task_queue: str, seconds: float) -> None:
    """Runs until cancelled, since Temporal can lose the schedule along with its database."""
    id, every = f"{task_queue}-sweep", timedelta(seconds=max(seconds, 1))
    schedule = Schedule(
        action=ScheduleActionStartWorkflow(
            SweepWorkflow.run,
            seconds,
            id=id,
            task_queue=task_queue,
            task_timeout=timedelta(seconds=TASK_SECONDS),
        ),
        spec=ScheduleSpec(intervals=[ScheduleIntervalSpec(every)]),
        policy=SchedulePolicy(catchup_window=max(every, timedelta(seconds=10))),
    )
    current = False
    while True:
        try:
            with suppress(ScheduleAlreadyRunningError):
                await temporal.create_schedule(id, schedule, trigger_immediately=True)
                current = True
            if not current:
                await temporal.get_schedule_handle(id).update(lambda _: ScheduleUpdate(schedule))
                current = True
        except RPCError as error:
            log.warning("can't schedule the sweep yet: %s", error)
        await asyncio.sleep(every.total_seconds())
