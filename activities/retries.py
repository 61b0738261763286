"""Decides which failures are worth waiting out, and keeps long activities visibly alive."""

import asyncio
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.service import RPCError
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from wayhold.activities.signatures import TASK_SECONDS
from wayhold.inventory.errors import UnknownCity
from wayhold.ledger.database import UNREACHABLE
from wayhold.ledger.transactions import LedgerBusy

TRIES_FOR_A_FAULT = 3


class Retries(Interceptor):
    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Retries(next)


class _Retries(ActivityInboundInterceptor):
    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        pulse = None if activity.info().is_local else asyncio.create_task(_pulse())
        try:
            return await super().execute_activity(input)
        except (*UNREACHABLE, LedgerBusy, RPCError) as error:
            # An outage is no fault of the trip's, so it is retried for as long as it lasts.
            raise ApplicationError(
                f"waiting for a server: {error!r}", category=ApplicationErrorCategory.BENIGN
            ) from None
        except UnknownCity as error:
            raise ApplicationError(str(error), non_retryable=True) from None
        except Exception as error:
            # The details could be large or personal, so they go to the log and not into history.
            activity.logger.exception("activity failed")
            raise ApplicationError(
                f"{type(error).__name__} in {activity.info().activity_type}: see the worker's log",
                non_retryable=activity.info().attempt >= TRIES_FOR_A_FAULT,
            ) from None
        finally:
            if pulse:
                pulse.cancel()


async def _pulse() -> None:
    while True:
        await asyncio.sleep(TASK_SECONDS / 4)
        activity.heartbeat()
