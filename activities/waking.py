"""Telling a trip's workflow that the ledger has work for it."""

from datetime import timedelta

from temporalio.client import Client

from wayhold.activities.signatures import TASK_SECONDS, TRIP_WORKFLOW, WAKE_SIGNAL


async def wake(temporal: Client, task_queue: str, trip: str) -> None:
    """Starts the workflow unless it is running. The call carries no command, only the trip's id."""
    await temporal.start_workflow(
        TRIP_WORKFLOW,
        trip,
        # With the queue in the id, a run that waits on a queue with no worker blocks no other.
        id=f"{task_queue}-{trip}",
        task_queue=task_queue,
        task_timeout=timedelta(seconds=TASK_SECONDS),
        start_signal=WAKE_SIGNAL,
        rpc_timeout=timedelta(seconds=5),
    )
