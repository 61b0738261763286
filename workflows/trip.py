"""A trip's workflow. It asks the ledger what to do, so a first and a later run are the same."""

from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import ActivityError, FailureError, is_cancelled_exception

from wayhold.activities.messages import Duty, Failure, Task
from wayhold.activities.signatures import (
    GIVE_UP,
    READ_DUTY,
    RECONCILE,
    TEND,
    TRIP_WORKFLOW,
    WAKE_SIGNAL,
)
from wayhold.workflows.bargaining import bargain
from wayhold.workflows.steps import quick, slow

LONGEST_HISTORY = 300
"""Events. A short history is quick to replay on a worker that no longer has the run in memory."""
PAUSE_AFTER_FAULT_SECONDS = 60


@workflow.defn(name=TRIP_WORKFLOW)
class TripWorkflow:
    def __init__(self) -> None:
        self._woken = False

    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self) -> None:
        self._woken = True

    @workflow.run
    async def run(self, trip: str) -> None:
        while workflow.info().get_current_history_length() < LONGEST_HISTORY:
            self._woken = False
            duty = await quick(READ_DUTY, trip)
            match duty.task:
                case Task.PLAN:
                    await self._plan(trip, duty)
                case Task.TEND:
                    await self._tend(trip)
                case Task.REST:
                    if not (duty.reconcile and await slow(RECONCILE, False)):
                        await self._rest(duty.seconds)
                case Task.NOTHING if not self._woken:
                    return
        workflow.continue_as_new(trip)

    async def _plan(self, trip: str, duty: Duty) -> None:
        try:
            if await bargain(trip, duty):
                return
            reason = f"no agreement after {duty.max_rounds} rounds: the history shows each refusal"
        except FailureError as error:  # A local activity's is not wrapped in an ActivityError.
            # Stopping a workflow is no command to the trip: the sweep will start another run.
            if is_cancelled_exception(error):
                raise
            reason = str(_root_cause(error))
        await quick(GIVE_UP, Failure(trip=trip, attempt=duty.attempt, reason=reason))

    async def _tend(self, trip: str) -> None:
        try:
            await slow(TEND, trip)
        except ActivityError as error:
            if is_cancelled_exception(error):
                raise
            # The trip stays due, so `wayhold attention` lists it if this goes on.
            await workflow.sleep(PAUSE_AFTER_FAULT_SECONDS)

    async def _rest(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await workflow.wait_condition(lambda: self._woken, timeout=max(seconds, 0.001))


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(error.__cause__) if error.__cause__ else error
