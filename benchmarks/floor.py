"""Temporal's floor for a week's trip: seven children, each with three idle local activities."""

import asyncio
from datetime import timedelta

from temporalio import activity, workflow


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
    @workflow.run
    async def run(self) -> None:
        await asyncio.gather(*(workflow.execute_child_workflow(IdleDay.run) for _ in range(7)))
