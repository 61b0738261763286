"""The bargaining loop between the Coordinator and the days."""

import asyncio
from datetime import timedelta
from uuid import UUID

from temporalio import workflow

from wayhold.activities.messages import DayRef, DayReport, Duty, Rollback, RoundRef, Verdict
from wayhold.activities.signatures import (
    CARRY_OVER,
    CHECK,
    CHECKPOINT,
    COORDINATE,
    EXPLAIN,
    ROLL_BACK,
    SEARCH,
    SEARCH_FURTHER,
    TASK_SECONDS,
    TEND,
)
from wayhold.workflows.day import DayWorkflow
from wayhold.workflows.steps import quick, slow

LONGEST_PAUSE_SECONDS = 5


async def bargain(trip: str, duty: Duty) -> bool:
    """False if the rounds run out before the trip is settled."""
    first = duty.last_round + 1
    for number in range(first, first + duty.max_rounds):
        round = RoundRef(trip=trip, number=number)
        if duty.search:
            await slow(SEARCH, trip)
        match await _play(round):
            case Verdict.VALID | Verdict.SETTLED:
                return True
            case Verdict.UNSAT:
                if duty.search:
                    await slow(SEARCH_FURTHER, trip)
                if await slow(EXPLAIN, round):
                    return True
                # A rival that is still planning is in the way. Having let go of everything, each
                # waits a different time, so that they don't split the last seats again.
                longest = min(LONGEST_PAUSE_SECONDS, 0.25 * (number - first + 1))
                await workflow.sleep(workflow.random().uniform(0.05, longest))
            case Verdict.INVALID:
                await quick(CHECKPOINT, round)
    return False


async def _play(round: RoundRef) -> Verdict:
    goals = await slow(COORDINATE, round)
    await _roll_back(round, goals.undo, "goals", goals.keep)
    if goals.verdict:
        return goals.verdict
    if goals.carries:
        await quick(CARRY_OVER, round)
    reports = await asyncio.gather(*(_plan_day(round, day) for day in goals.rerun))
    if any(report.infeasible for report in reports):
        return Verdict.INVALID
    while (review := await quick(CHECK, round)).verdict == Verdict.UNHELD:
        if workflow.info().is_continue_as_new_suggested():
            return Verdict.SETTLED  # For this run. The next one keeps what is reserved.
        if review.pause:
            await workflow.sleep(min(review.pause, LONGEST_PAUSE_SECONDS))
        else:
            await slow(TEND, round.trip)
    await _roll_back(round, review.days, "violations")
    return review.verdict


async def _plan_day(round: RoundRef, day: int) -> DayReport:
    return await workflow.execute_child_workflow(
        DayWorkflow.run,
        DayRef(round=round, day=day),
        id=f"{workflow.info().workflow_id}-round-{round.number}-day-{day}",
        task_timeout=timedelta(seconds=TASK_SECONDS),
    )


async def _roll_back(
    round: RoundRef, days: tuple[int, ...], why: str, keep: tuple[UUID, ...] = ()
) -> None:
    if days:
        await quick(ROLL_BACK, Rollback(round=round, days=days, why=why, keep=keep))
