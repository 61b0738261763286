"""Telling a trip's workflow that the ledger has work for it."""

from datetime import timedelta

from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from wayhold.activities.signatures import TASK_SECONDS, TRIP_WORKFLOW, WAKE_SIGNAL


async def wake(temporal: Client, task_queue: str, trip: str) -> None:
    """Starts the workflow unless it is running. The call carries no command, only the trip's id."""
    await temporal.start_workflow(
        TRIP_WORKFLOW,
        trip,
        id=_workflow_id(task_queue, trip),
        task_queue=task_queue,
        task_timeout=timedelta(seconds=TASK_SECONDS),
        start_signal=WAKE_SIGNAL,
        rpc_timeout=timedelta(seconds=5),
    )


async def is_awake(temporal: Client, task_queue: str, trip: str) -> bool:
    """Whether its workflow is only waiting for a worker, which another signal would set back."""
    try:
        run = await temporal.get_workflow_handle(_workflow_id(task_queue, trip)).describe()
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise
        return False
    return run.close_time is None and run.raw_description.HasField("pending_workflow_task")


def _workflow_id(task_queue: str, trip: str) -> str:
    """With the queue in it, a run that waits on a queue with no worker blocks no other."""
    return f"{task_queue}-{trip}"
