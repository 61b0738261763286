"""The steps of the bargaining loop. Each reads what it needs from the ledger."""

import asyncio
import datetime as dt
from collections.abc import Callable
from typing import Any

from cachetools import LRUCache
from temporalio import activity

from wayhold.activities import signatures as steps
from wayhold.activities.causes import cause
from wayhold.activities.messages import (
    Assignment,
    DayRef,
    DayReport,
    Failure,
    Review,
    Rollback,
    RoundRef,
    Verdict,
)
from wayhold.activities.search import Search
from wayhold.ledger import agenda
from wayhold.ledger.commands import Ledger, Round
from wayhold.ledger.events import TripFailed, TripHeld, TripInfeasible
from wayhold.ledger.queries import Queries
from wayhold.ledger.standing import Standing
from wayhold.planning import checker, coordinator, day_planner
from wayhold.planning.listing import listing
from wayhold.planning.solver.explain import MARGIN_DAYS, explain
from wayhold.planning.solver.mend import mend
from wayhold.planning.solver.solve import OutOfWork, Solution, Unsatisfiable, solve
from wayhold.planning.solver.today import without_the_past
from wayhold.trips.bargain import Goals, Preference
from wayhold.trips.notepad import Notepad
from wayhold.trips.refusals import Fenced, OverBudget, OverCap
from wayhold.trips.request import Request
from wayhold.trips.reservations import BOUGHT, Reserved
from wayhold.trips.trip import Status
from wayhold.trips.why_not import WhyNot


class Bargaining:
    def __init__(self, ledger: Ledger, queries: Queries, search: Search) -> None:
        self._ledger = ledger
        self._queries = queries
        self._search = search
        # Recorded goals never change, and each of a round's days would read them all.
        self._briefs: LRUCache[RoundRef, tuple[Request, Goals]] = LRUCache(256)

    def activities(self) -> list[Callable[..., Any]]:
        """All but `explain`, which has a queue of its own."""
        return [
            *(self.coordinate, self.roll_back, self.plan_day),
            *(self.checkpoint, self.check, self.give_up),
        ]

    @activity.defn(name=steps.COORDINATE.name)
    async def coordinate(self, ref: RoundRef) -> Assignment:
        round = self._round(ref, "coordinator")
        # The fence goes up first, so that no earlier round can change what is read next.
        if await round.start():
            return Assignment(verdict=Verdict.SETTLED)
        standing = await self._queries.standing(ref.trip)
        request, reserved = standing.asked.request, standing.reservations
        notepad = await self._search.notepad(standing)
        found = await asyncio.to_thread(_choose, standing, notepad)
        first = standing.version == 1
        if isinstance(found, OutOfWork):
            await round.settle(TripFailed(reason=found.reason))
            return Assignment(verdict=Verdict.SETTLED)
        if not isinstance(found, Solution):
            # A repair keeps its holds, which may be all that there is of their offers.
            days = sorted({request.day_of(each.item.date) for each in reserved if first})
            return Assignment(verdict=Verdict.UNSAT, undo=tuple(days))
        proven = found.proven and first and not notepad.silent
        goals = await round.set_goals(
            coordinator.goals_for(found.itinerary, proven, reserved, notepad)
        )
        if isinstance(goals, Fenced):
            return Assignment(verdict=Verdict.SETTLED)
        self._briefs[ref] = request, goals
        return Assignment(rerun=goals.rerun, undo=goals.undo, keep=goals.keep)

    @activity.defn(name=steps.ROLL_BACK.name)
    async def roll_back(self, order: Rollback) -> None:
        round = self._round(order.round, "coordinator")
        await round.rollback(order.days, order.why, keep=order.keep)

    @activity.defn(name=steps.PLAN_DAY.name)
    async def plan_day(self, ref: DayRef) -> DayReport:
        round = self._round(ref.round, "day-planner")
        request, goals = await self._brief(ref.round)

        async def search() -> Notepad:
            return await self._search.notepad(await self._queries.standing(ref.round.trip))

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
        standing = await self._queries.standing(ref.trip)
        if (standing.phase, standing.round) != (Status.PLANNING, ref.number):
            return Review(verdict=Verdict.SETTLED)
        reservations = standing.reservations
        if any(each.unheld for each in reservations) and (entry := agenda.next_up(standing)):
            pause = max((entry.due - standing.now).total_seconds(), 0)
            return Review(verdict=Verdict.UNHELD, pause=pause)
        trip = goals.itinerary(request, [each.item for each in reservations])
        rules = goals.constraints(request)
        upsets = coordinator.upsets(goals, reservations, standing.dropped)
        if violations := upsets or checker.violations(trip, rules):
            await round.report_violations(violations)
            days = sorted({violation.day for violation in violations if violation.day})
            return Review(verdict=Verdict.INVALID, days=tuple(days))
        as_planned = {item.place for item in trip.items} == {item.place for item in goals.items}
        held = TripHeld(
            reservations=tuple(each.id for each in reservations),
            total=trip.cost(),
            proven=goals.proven and as_planned,
            preferences=tuple(
                Preference(wish=wish.describe(), met=wish.holds(trip)) for wish in rules.preferred
            ),
        )
        match await round.settle(held):
            case None:
                return Review(verdict=Verdict.VALID)
            case Fenced():
                return Review(verdict=Verdict.SETTLED)
            case _:
                return Review(verdict=Verdict.INVALID)

    @activity.defn(name=steps.EXPLAIN.name)
    async def explain(self, ref: RoundRef) -> bool:
        """Searches wider and ends the trip with reasons. False if one is possible after all."""
        standing = await self._queries.standing(ref.trip)
        request, today = standing.asked.request, standing.opened.date()
        # What a rival has only reserved may come back, so it can't make this trip infeasible.
        notepad = await self._search.notepad(standing, MARGIN_DAYS, settled_only=True)
        round = self._round(ref, "search-advisor")
        if standing.version > 1 or notepad.silent:
            if isinstance(await asyncio.to_thread(_choose, standing, notepad), Solution):
                return False
            if reason := _dead_end(standing, notepad):
                await round.settle(TripFailed(reason=reason))
                return True
        # Only a historical inventory lets a trip start in the past, and then earlier dates will do.
        earliest = None if request.start < today - dt.timedelta(1) else min(today, request.start)
        found = await asyncio.to_thread(explain, request, notepad, earliest)
        if isinstance(found, WhyNot):
            found = await asyncio.to_thread(
                without_the_past, found, request, notepad, standing.opened
            )
            await round.settle(TripInfeasible(why_not=found))
        elif isinstance(found, OutOfWork):
            await round.settle(TripFailed(reason=found.reason))
        return not isinstance(found, Solution)

    @activity.defn(name=steps.GIVE_UP.name)
    async def give_up(self, failure: Failure) -> None:
        latest = RoundRef(trip=failure.trip, number=(await self._queries.head(failure.trip)).round)
        await self._round(latest, "workflow").settle(TripFailed(reason=failure.reason))

    def _round(self, ref: RoundRef, role: str) -> Round:
        return self._ledger.round(ref.trip, ref.number, role, cause())

    async def _brief(self, ref: RoundRef) -> tuple[Request, Goals]:
        if ref not in self._briefs:
            goals = await self._queries.goals(ref.trip, ref.number)
            if goals is None:
                raise LookupError(f"round {ref.number} of trip {ref.trip} has no goals")
            self._briefs[ref] = (await self._queries.standing(ref.trip)).asked.request, goals
        return self._briefs[ref]


def _choose(s: Standing, notepad: Notepad) -> Solution | Unsatisfiable | OutOfWork:
    """The best trip at first. Once one has been shown, the one that changes it least."""
    request, objective = s.asked.request, s.asked.objective
    if s.version == 1:
        return solve(request, notepad, objective, [each.item for each in s.reservations])
    return mend(
        request,
        notepad,
        objective,
        fixed=[each.item for each in s.reservations if each.state in BOUGHT],
        keep=[each.item for each in s.reservations if each.state not in BOUGHT],
        former=[each.item for each in s.dropped if each.progress.loss],
        spent=s.spent,
    )


def _dead_end(s: Standing, notepad: Notepad) -> str | None:
    """Why there is no trip, where that doesn't show the request to be infeasible."""
    if notepad.silent:
        return f"{listing(notepad.silent, 'and')} did not answer, and there is no trip without that"
    if s.spent.minor or any(each.state in BOUGHT for each in s.reservations):
        if s.over_budget:
            return "it came to cost more than the budget, and no cheaper trip has what was bought"
        return (
            "an item fell through or became dearer, and no valid trip has what was already bought"
        )
    return None
