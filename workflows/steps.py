"""How workflows run activities."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

from wayhold.activities.signatures import TASK_SECONDS, Argument, Result, Step

# No limit on attempts: an activity itself marks the failures that waiting won't cure.
RETRY = RetryPolicy(
    initial_interval=timedelta(milliseconds=200), maximum_interval=timedelta(seconds=2)
)


async def quick(step: Step[Argument, Result], argument: Argument) -> Result:
    """Short ledger work, as a local activity. Run one at a time, or replay may reorder them."""
    result: Result = await workflow.execute_local_activity(
        step.name,
        argument,
        result_type=step.result,
        start_to_close_timeout=timedelta(seconds=30),
        retry_policy=RETRY,
    )
    return result


async def slow(step: Step[Argument, Result], argument: Argument) -> Result:
    """Work of unknown length. A heartbeat tells a dead worker from a busy one."""
    result: Result = await workflow.execute_activity(
        step.name,
        argument,
        result_type=step.result,
        task_queue=workflow.info().task_queue + step.lane,
        start_to_close_timeout=timedelta(hours=step.hours),
        heartbeat_timeout=timedelta(seconds=TASK_SECONDS),
        retry_policy=RETRY,
    )
    return result
