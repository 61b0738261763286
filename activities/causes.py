"""What an activity's events name as their cause."""

from temporalio import activity

from wayhold.ledger.events import Cause


def cause() -> Cause:
    info = activity.info()
    return Cause(workflow=info.workflow_id, run=info.workflow_run_id)
