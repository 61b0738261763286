"""A deploy must not break the workflows that an earlier release left running."""

import json
from dataclasses import replace
from typing import get_type_hints

import pytest
from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import (
    Interceptor,
    Replayer,
    WorkflowInboundInterceptor,
    WorkflowOutboundInterceptor,
)
from temporalio.workflow import NondeterminismError

from tests.releases.anonymity import traces_in
from wayhold.activities import signatures
from wayhold.activities.bargaining import Bargaining
from wayhold.activities.reconciling import Reconciler
from wayhold.activities.search import Search
from wayhold.activities.sweeping import Sweeper
from wayhold.activities.tending import Tending
from wayhold.service.worker import SANDBOX, WORKFLOWS
from wayhold.workflows import bargaining, steps, trip

STEPS = {step.name: step for step in vars(signatures).values() if isinstance(step, signatures.Step)}
ACTIVITIES = {
    name: getattr(owner, name)
    for owner in (Bargaining, Reconciler, Search, Sweeper, Tending)
    for name in STEPS
    if hasattr(owner, name)
}


def histories(release, story=""):
    runs = (each for each in release.histories if each.workflow_id.endswith(story))
    return [WorkflowHistory.from_json(each.workflow_id, each.history) for each in runs]


async def replay(histories):
    """They are of one set, and so of one task queue."""
    queue = histories[0].events[0].workflow_execution_started_event_attributes.task_queue.name

    # The replayer makes up a task queue, and the ids of some child workflows have its name.
    class OnItsQueue(WorkflowOutboundInterceptor):
        def info(self):
            return replace(super().info(), task_queue=queue)

    class Inbound(WorkflowInboundInterceptor):
        def init(self, outbound):
            super().init(OnItsQueue(outbound))

    class AsRecorded(Interceptor):
        def workflow_interceptor_class(self, input):
            return Inbound

    async def each():
        for history in histories:
            yield history

    await Replayer(
        workflows=WORKFLOWS,
        workflow_runner=SANDBOX,
        data_converter=pydantic_data_converter,
        interceptors=[AsRecorded()],
    ).replay_workflows(each())


def messages(release):
    """Each recorded argument and result of a step. A local activity's argument is not recorded."""
    for history in histories(release):
        names = {}
        for event in history.events:
            fields = getattr(event, kind := event.WhichOneof("attributes"))
            if kind == "activity_task_scheduled_event_attributes":
                names[event.event_id] = fields.activity_type.name
                yield fields.activity_type.name, "argument", fields.input.payloads
            elif kind == "activity_task_completed_event_attributes":
                yield names[fields.scheduled_event_id], "result", fields.result.payloads
            elif kind == "marker_recorded_event_attributes" and "result" in fields.details:
                marker = json.loads(fields.details["data"].payloads[0].data)
                yield marker["activity_type"], "result", fields.details["result"].payloads


async def test_every_recorded_history_replays(release):
    await replay(histories(release))


async def with_no_checkpoint(step, argument):
    return None if step is signatures.CHECKPOINT else await steps.quick(step, argument)


@pytest.mark.parametrize(
    ("story", "change"),
    [
        ("second-round", (bargaining, "quick", with_no_checkpoint)),
        ("second-round", (bargaining, "quick", steps.slow)),
        ("infeasible", (bargaining, "SEARCH_FURTHER", signatures.SEARCH)),
        ("changed", (bargaining, "CARRY_OVER", replace(signatures.CARRY_OVER, name="carry"))),
        ("booked", (trip, "LONGEST_HISTORY", 200)),
    ],
    ids=["step dropped", "step no longer local", "other step", "step renamed", "limit lowered"],
)
async def test_a_changed_workflow_is_caught(newest, monkeypatch, story, change):
    await replay(runs := histories(newest, story))
    monkeypatch.setattr(*change)
    with pytest.raises(NondeterminismError):
        await replay(runs)


async def test_recorded_arguments_and_results_still_parse(release):
    for name, role, payloads in messages(release):
        argument, _ = get_type_hints(ACTIVITIES[name]).values()
        kind = argument if role == "argument" else STEPS[name].result
        (value,) = await pydantic_data_converter.decode(payloads, [kind])
        assert isinstance(value, kind), (name, role)


def test_the_newest_set_has_every_step(newest):
    assert {name for name, role, _ in messages(newest) if role == "result"} == set(STEPS)


def test_the_newest_set_has_every_workflow_and_trips_that_end_in_every_way(newest):
    endings = {
        (
            history.events[0].workflow_execution_started_event_attributes.workflow_type.name,
            history.events[-1].WhichOneof("attributes").removesuffix("_event_attributes"),
        )
        for history in histories(newest)
    }
    ways = ("continued_as_new", "terminated", "canceled")
    assert endings >= {
        *((workflow.__name__, "workflow_execution_completed") for workflow in WORKFLOWS),
        *(("TripWorkflow", f"workflow_execution_{way}") for way in ways),
        ("TripWorkflow", "timer_started"),
        ("DayWorkflow", "workflow_execution_failed"),
    }


def test_no_set_names_the_machine_that_recorded_it(release):
    assert not traces_in(release)
    for trace in ("4242@laptop", 'File "/home/ann/x"', "user:ann"):
        assert traces_in(release.model_copy(update={"seal": trace, "histories": []}))
