"""The worker: wires the activities and workflows to one task queue."""

import asyncio
import gc
import logging
import signal
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

from temporalio.client import Client
from temporalio.worker import PollerBehaviorSimpleMaximum, Worker
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from wayhold.activities.bargaining import Bargaining
from wayhold.activities.errands import Errands
from wayhold.activities.messages import Duty, Task
from wayhold.activities.reconciling import Reconciler
from wayhold.activities.retries import Retries
from wayhold.activities.search import Search
from wayhold.activities.signatures import EXPLAIN, SUPPLIERS_LANE, TASK_SECONDS
from wayhold.activities.sweeping import Sweeper
from wayhold.activities.tending import Tending
from wayhold.inventory.catalogue import Catalogue
from wayhold.ledger import database, schema
from wayhold.ledger.commands import Ledger
from wayhold.ledger.disruptions import Disruptions
from wayhold.ledger.queries import Queries
from wayhold.ledger.schedule import Schedule
from wayhold.service import sweep, temporal
from wayhold.service.servers import open_pool
from wayhold.service.settings import Settings, SettingsError
from wayhold.service.suppliers import outside_suppliers
from wayhold.suppliers.built_in import BuiltIn
from wayhold.suppliers.directory import Directory
from wayhold.trips.value import Value
from wayhold.workflows.day import DayWorkflow
from wayhold.workflows.sweep import ReconcileWorkflow, SweepWorkflow
from wayhold.workflows.trip import TripWorkflow

log = logging.getLogger("wayhold.worker")

WORKFLOWS = (TripWorkflow, DayWorkflow, SweepWorkflow, ReconcileWorkflow)
TRIPS_WITH_SUPPLIERS = 32
"""At one time. They mostly wait, so there can be more of them than of solves."""

# These hold no state, and importing them afresh for every run would cost more than the run.
SANDBOX = SandboxedWorkflowRunner(
    restrictions=SandboxRestrictions.default.with_passthrough_modules("pydantic", "wayhold")
)

TUNING: dict[str, Any] = {
    "workflow_runner": SANDBOX,
    "workflow_task_poller_behavior": PollerBehaviorSimpleMaximum(16),
    # Work that a worker has taken is on the clock. What it can't start soon waits in Temporal.
    "max_concurrent_workflow_tasks": 32,
    "max_concurrent_activities": 3,
    # Trips wait for days. Those beyond this many wait in Temporal alone, and are replayed.
    "max_cached_workflows": 256,
    "sticky_queue_schedule_to_start_timeout": timedelta(seconds=1),
    "max_heartbeat_throttle_interval": timedelta(seconds=TASK_SECONDS / 4),
    "graceful_shutdown_timeout": timedelta(seconds=2),
}


@asynccontextmanager
async def working(client: Client, pool: database.Pool, settings: Settings) -> AsyncIterator[None]:
    # Models build their schemas on first use, which solver threads must not race to do.
    for model in _family(Value):
        model.model_rebuild()
    ledger, queries, catalogue = Ledger(pool), Queries(pool), Catalogue(pool)
    schedule, queue = Schedule(pool), settings.task_queue
    async with outside_suppliers(settings) as outside:
        suppliers = Directory(BuiltIn(pool, catalogue), outside)
        search = Search(pool, catalogue, suppliers)
        bargaining = Bargaining(ledger, queries, search)
        errands = Errands(queries, suppliers, timedelta(seconds=settings.patience_seconds))
        planning = Duty(task=Task.PLAN, max_rounds=settings.max_rounds, search=bool(outside))
        tending = Tending(ledger, queries, schedule, errands, planning)
        every = timedelta(seconds=settings.reconcile_seconds)
        reconciler = Reconciler(pool, ledger, suppliers, errands, queue, every)
        sweeper = Sweeper(schedule, Disruptions(pool), reconciler)

        def worker(lane: str, *activities: Callable[..., Any], **options: Any) -> Worker:
            return Worker(
                client,
                task_queue=queue + lane,
                activities=activities,
                interceptors=[Retries()],
                **TUNING | options,
            )

        async with (
            worker(
                "", *bargaining.activities(), tending.read_duty, sweeper.sweep, workflows=WORKFLOWS
            ),
            worker(EXPLAIN.lane, bargaining.explain),
            worker(
                SUPPLIERS_LANE,
                *(search.search, search.search_further, tending.tend, reconciler.reconcile),
                max_concurrent_activities=TRIPS_WITH_SUPPLIERS,
            ),
        ):
            yield


def _family(model: type[Value]) -> Iterator[type[Value]]:
    for child in model.__subclasses__():
        yield child
        yield from _family(child)


async def serve(settings: Settings) -> None:
    """Works for the external servers in the settings until SIGTERM or SIGINT."""
    if not (settings.database_url and settings.temporal_address):
        raise SettingsError(
            "a worker needs WAYHOLD_DATABASE_URL and TEMPORAL_ADDRESS."
            " The local stack has its own: `wayhold up` starts it"
        )
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s %(message)s")
    logging.getLogger("httpx").setLevel(logging.WARNING)  # It would log every request's URL.
    async with await open_pool(settings.database_url) as pool:
        await schema.require_current(pool)
        client = await temporal.connect(settings.temporal_address, external=True)
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with working(client, pool, settings), asyncio.TaskGroup() as tasks:
            # What start-up loaded lives for good; scanning it again would pause trips.
            gc.freeze()
            log.info("working on task queue %s", settings.task_queue)
            keeper = tasks.create_task(
                sweep.keep_scheduled(client, settings.task_queue, settings.sweep_seconds)
            )
            await stop.wait()
            keeper.cancel()


if __name__ == "__main__":
    asyncio.run(serve(Settings.from_env()))
