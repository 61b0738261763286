"""Wakes trips that have work and no workflow doing it."""

from temporalio import workflow

from wayhold.activities.signatures import WAKE_STALLED
from wayhold.workflows.steps import slow


@workflow.defn
class SweepWorkflow:
    @workflow.run
    async def run(self, quiet_seconds: float) -> int:
        return await slow(WAKE_STALLED, quiet_seconds)
