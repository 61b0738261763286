"""Wakes trips that have work and no workflow doing it, and has the books compared."""

from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import WorkflowAlreadyStartedError

from wayhold.activities.signatures import RECONCILE, RECONCILE_WORKFLOW, SWEEP
from wayhold.workflows.steps import slow


@workflow.defn(name=RECONCILE_WORKFLOW)
class ReconcileWorkflow:
    @workflow.run
    async def run(self, even_if_not_due: bool) -> None:
        await slow(RECONCILE, even_if_not_due)


@workflow.defn
class SweepWorkflow:
    @workflow.run
    async def run(self, quiet_seconds: float) -> int:
        swept = await slow(SWEEP, quiet_seconds)
        if swept.reconcile:
            # It outlives this run, so that a slow supplier delays no later sweep.
            with suppress(WorkflowAlreadyStartedError):
                await workflow.start_child_workflow(
                    ReconcileWorkflow.run,
                    False,
                    id=f"{workflow.info().task_queue}-reconcile",
                    parent_close_policy=workflow.ParentClosePolicy.ABANDON,
                )
        return swept.woken
