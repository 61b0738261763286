"""Which workflow run is behind an event, and what became of an earlier one."""

from temporalio import activity
from temporalio.client import WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode

from wayhold.ledger.events import Cause
from wayhold.ledger.standing import Standing

_STOPS = {
    WorkflowExecutionStatus.TERMINATED: "its workflow was terminated",
    WorkflowExecutionStatus.CANCELED: "its workflow was cancelled",
    WorkflowExecutionStatus.FAILED: "its workflow failed",
    WorkflowExecutionStatus.TIMED_OUT: "its workflow timed out",
}


def cause() -> Cause:
    info = activity.info()
    return Cause(workflow=info.workflow_id, run=info.workflow_run_id)


async def interruption(s: Standing) -> str | None:
    """What stopped the run that began the trip's open round, if anything did."""
    here = cause()
    if not here.workflow or s.attempt.run in (None, here.run):
        return None
    earlier = activity.client().get_workflow_handle(here.workflow, run_id=s.attempt.run)
    try:
        status = (await earlier.describe()).status
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise
        return "Temporal lost its workflow"
    return _STOPS.get(status) if status else None
