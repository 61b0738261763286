"""One day of one round."""

from temporalio import workflow

from wayhold.activities.messages import DayRef, DayReport
from wayhold.activities.signatures import PLAN_DAY
from wayhold.workflows.steps import quick


@workflow.defn
class DayWorkflow:
    @workflow.run
    async def run(self, day: DayRef) -> DayReport:
        return await quick(PLAN_DAY, day)
