"""The steps of the bargaining loop. Each reads what it needs from the ledger."""

import asyncio
import datetime as dt
from collections.abc import Callable
from functools import partial
from typing import Any

from cachetools import LRUCache
from temporalio import activity

from wayhold.activities import signatures as steps
from wayhold.activities.messages import (
    Assignment,
    DayRef,
    DayReport,
    Duty,
    Failure,
    Review,
    Rollback,
    RoundRef,
    Verdict,
)
from wayhold.activities.search import Search
from wayhold.ledger.commands import Ledger, Round
from wayhold.ledger.events import Cause, TripFailed, TripHeld, TripInfeasible
from wayhold.ledger.queries import Queries
from wayhold.planning import checker, coordinator, day_planner
from wayhold.planning.solver.explain import MARGIN_DAYS, explain
from wayhold.planning.solver.solve import OutOfWork, Solution, solve
from wayhold.trips.bargain import Goals, Preference
from wayhold.trips.refusals import Fenced, HoldingsChanged, OverBudget, OverCap
from wayhold.trips.request import Request
from wayhold.trips.reservations import Reserved
from wayhold.trips.trip import Status
from wayhold.trips.why_not import WhyNot


class Bargaining:
    def __init__(self, ledger: Ledger, queries: Queries, search: Search, max_rounds: int) -> None:
        self._ledger = ledger
        self._queries = queries
        self._search = search
        self._max_rounds = max_rounds
        # Recorded goals never change, and each of a round's days would read them all.
        self._briefs: LRUCache[RoundRef, tuple[Request, Goals]] = LRUCache(256)

    def activities(self) -> list[Callable[..., Any]]:
        """All but `explain`, which has a queue of its own."""
        return [
            *(self.read_duty, self.coordinate, self.roll_back, self.plan_day),
            *(self.checkpoint, self.check, self.give_up),
        ]

    @activity.defn(name=steps.READ_DUTY.name)
    async def read_duty(self, trip: str) -> Duty:
        head = await self._queries.head(trip)
        planning = head.status == Status.PLANNING
        return Duty(planning=planning, last_round=head.round, max_rounds=self._max_rounds)

    @activity.defn(name=steps.COORDINATE.name)
    async def coordinate(self, ref: RoundRef) -> Assignment:
        round = self._round(ref, "coordinator")
        # The fence goes up first, so that no earlier round can change what is read next.
        if await round.start():
            return Assignment(verdict=Verdict.SETTLED)
        standing = await self._queries.standing(ref.trip)
        request, reserved = standing.asked.request, [each.item for each in standing.reservations]
        notepad = await self._search.notepad(ref.trip, request)
        found = await asyncio.to_thread(solve, request, notepad, standing.asked.objective, reserved)
        if isinstance(found, OutOfWork):
            await round.settle(TripFailed(reason=found.reason))
            return Assignment(verdict=Verdict.SETTLED)
        if not isinstance(found, Solution):
            days = sorted({request.day_of(item.date) for item in reserved})
            return Assignment(verdict=Verdict.UNSAT, undo=tuple(days))
        goals = await round.set_goals(
            coordinator.goals_for(found.itinerary, found.proven, reserved, notepad)
        )
        if isinstance(goals, Fenced):
            return Assignment(verdict=Verdict.SETTLED)
        self._briefs[ref] = request, goals
        return Assignment(rerun=goals.rerun, undo=goals.undo)

    @activity.defn(name=steps.ROLL_BACK.name)
    async def roll_back(self, order: Rollback) -> None:
        await self._round(order.round, "coordinator").rollback(order.days, order.why)

    @activity.defn(name=steps.PLAN_DAY.name)
    async def plan_day(self, ref: DayRef) -> DayReport:
        round = self._round(ref.round, "day-planner")
        request, goals = await self._brief(ref.round)
        search = partial(self._search.notepad, ref.round.trip, request)
        outcome = await day_planner.plan_day(request, goals, ref.day, round, search)
        if isinstance(outcome, Reserved):
            return DayReport(day=ref.day)
        await round.report_infeasible(ref.day, outcome)
        deficit = outcome.deficit if isinstance(outcome, OverBudget | OverCap) else None
        return DayReport(day=ref.day, infeasible=outcome.reason, deficit=deficit)

    @activity.defn(name=steps.CHECKPOINT.name)
    async def checkpoint(self, ref: RoundRef) -> None:
        await self._round(ref, "coordinator").checkpoint()

    @activity.defn(name=steps.CHECK.name)
    async def check(self, ref: RoundRef) -> Review:
        """Judges what the ledger has reserved, not what was proposed, and holds it if valid."""
        round = self._round(ref, "checker")
        request, goals = await self._brief(ref)
        reservations = (await self._queries.standing(ref.trip)).reservations
        trip = goals.itinerary(request, [each.item for each in reservations])
        rules = goals.constraints(request)
        if violations := checker.violations(trip, rules):
            await round.report_violations(violations)
            days = sorted({violation.day for violation in violations if violation.day})
            return Review(verdict=Verdict.INVALID, days=tuple(days))
        held = TripHeld(
            reservations=tuple(each.id for each in reservations),
            total=trip.cost(),
            proven=goals.proven and trip == goals.itinerary(request, goals.items),
            preferences=tuple(
                Preference(wish=wish.describe(), met=wish.holds(trip)) for wish in rules.preferred
            ),
        )
        match await round.settle(held):
            case None:
                return Review(verdict=Verdict.VALID)
            case HoldingsChanged():
                return Review(verdict=Verdict.INVALID)
            case _:
                return Review(verdict=Verdict.SETTLED)

    @activity.defn(name=steps.EXPLAIN.name)
    async def explain(self, ref: RoundRef) -> bool:
        """Searches wider and ends the trip with reasons. False if one is possible after all."""
        standing = await self._queries.standing(ref.trip)
        request, today = standing.asked.request, standing.opened.date()
        # What a rival has only reserved may come back, so it can't make this trip infeasible.
        notepad = await self._search.notepad(ref.trip, request, MARGIN_DAYS, settled_only=True)
        # Only a historical inventory lets a trip start in the past, and then earlier dates will do.
        earliest = None if request.start < today - dt.timedelta(1) else min(today, request.start)
        found = await asyncio.to_thread(explain, request, notepad, earliest)
        round = self._round(ref, "search-advisor")
        if isinstance(found, WhyNot):
            await round.settle(TripInfeasible(why_not=found))
        elif isinstance(found, OutOfWork):
            await round.settle(TripFailed(reason=found.reason))
        return not isinstance(found, Solution)

    @activity.defn(name=steps.GIVE_UP.name)
    async def give_up(self, failure: Failure) -> None:
        latest = RoundRef(trip=failure.trip, number=(await self._queries.head(failure.trip)).round)
        await self._round(latest, "workflow").settle(TripFailed(reason=failure.reason))

    def _round(self, ref: RoundRef, role: str) -> Round:
        info = activity.info()
        cause = Cause(workflow=info.workflow_id, run=info.workflow_run_id)
        return self._ledger.round(ref.trip, ref.number, role, cause)

    async def _brief(self, ref: RoundRef) -> tuple[Request, Goals]:
        if ref not in self._briefs:
            goals = await self._queries.goals(ref.trip, ref.number)
            if goals is None:
                raise LookupError(f"round {ref.number} of trip {ref.trip} has no goals")
            self._briefs[ref] = (await self._queries.standing(ref.trip)).asked.request, goals
        return self._briefs[ref]
