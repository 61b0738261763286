"""Temporal's floors: workflows of the same shape as the work, doing nothing."""

import asyncio
import dataclasses
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import Worker

from wayhold.service.worker import SANDBOX, TUNING

QUEUE = "floor"


@activity.defn
async def nothing() -> None:
    return None


@workflow.defn
class IdleDay:
    @workflow.run
    async def run(self) -> None:
        for _ in range(3):
            await workflow.execute_local_activity(
                nothing, start_to_close_timeout=timedelta(seconds=30)
            )


@workflow.defn
class IdleTrip:
    """Seven children, each with three local activities."""

    @workflow.run
    async def run(self) -> None:
        await asyncio.gather(*(workflow.execute_child_workflow(IdleDay.run) for _ in range(7)))


@workflow.defn
class IdleSaga:
    """One activity for each purchase, in turn."""

    @workflow.run
    async def run(self, purchases: int) -> None:
        for _ in range(purchases):
            await workflow.execute_activity(nothing, start_to_close_timeout=timedelta(seconds=30))


def worker(client: Client) -> Worker:
    """It gets every advantage: it runs in the caller's process, so it can start eagerly."""
    sandbox = dataclasses.replace(
        SANDBOX, restrictions=SANDBOX.restrictions.with_passthrough_modules("floor")
    )
    return Worker(
        client,
        task_queue=QUEUE,
        workflows=[IdleTrip, IdleDay, IdleSaga],
        activities=[nothing],
        **TUNING | {"workflow_runner": sandbox},
    )
