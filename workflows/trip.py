"""A trip's workflow. It asks the ledger what to do, so a first and a later run are the same."""

from temporalio import workflow
from temporalio.exceptions import ActivityError, ChildWorkflowError, is_cancelled_exception

from wayhold.activities.messages import Duty, Failure
from wayhold.activities.signatures import GIVE_UP, READ_DUTY, TRIP_WORKFLOW, WAKE_SIGNAL
from wayhold.workflows.bargaining import bargain
from wayhold.workflows.steps import quick


@workflow.defn(name=TRIP_WORKFLOW)
class TripWorkflow:
    def __init__(self) -> None:
        self._woken = False

    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self) -> None:
        self._woken = True

    @workflow.run
    async def run(self, trip: str) -> None:
        while True:
            self._woken = False
            duty = await quick(READ_DUTY, trip)
            if duty.planning:
                await self._plan(trip, duty)
            elif not self._woken:
                return

    async def _plan(self, trip: str, duty: Duty) -> None:
        try:
            if await bargain(trip, duty):
                return
            reason = f"no agreement after {duty.max_rounds} rounds: the history shows each refusal"
        except (ActivityError, ChildWorkflowError) as error:
            # Stopping a workflow is no command to the trip: the sweep will start another run.
            if is_cancelled_exception(error):
                raise
            reason = str(_root_cause(error))
        await quick(GIVE_UP, Failure(trip=trip, reason=reason))


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(error.__cause__) if error.__cause__ else error
