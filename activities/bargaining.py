"""The steps of the bargaining loop. Each reads what it needs from the ledger."""

import asyncio
from collections.abc import Callable
from typing import Any

from cachetools import LRUCache
from temporalio import activity

from wayhold.activities import choosing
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
from wayhold.ledger.events import TripHeld
from wayhold.ledger.queries import Queries
from wayhold.planning import checker, coordinator, day_planner
from wayhold.planning.solver.explain import MARGIN_DAYS, explain
from wayhold.planning.solver.solve import OutOfWork, Solution
from wayhold.trips.bargain import Goals, Preference
from wayhold.trips.notepad import Notepad
from wayhold.trips.refusals import Fenced, OverBudget, OverCap
from wayhold.trips.request import Request
from wayhold.trips.reservations import Reserved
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
            *(self.coordinate, self.roll_back, self.carry_over, self.plan_day),
            *(self.checkpoint, self.check, self.give_up),
        ]

    @activity.defn(name=steps.COORDINATE.name)
    async def coordinate(self, ref: RoundRef) -> Assignment:
        round = self._round(ref, "coordinator")
        # The fence goes up first, so that no earlier round can change what is read next.
        if await round.start():
            return Assignment(verdict=Verdict.SETTLED)
        s = await self._queries.standing(ref.trip)
        request, notepad = s.asked.request, await self._search.notepad(s)
        earlier = s.attempt.type == "trip_resumed" and await self._queries.latest_goals(ref.trip)
        found = await asyncio.to_thread(
            choosing.choose, s, notepad, earlier.items if earlier else ()
        )
        if isinstance(found, OutOfWork):
            await round.settle(choosing.ending(s, found.reason))
            return Assignment(verdict=Verdict.SETTLED)
        if not isinstance(found, Solution):
            # A repair keeps its holds, which may be all that there is of their offers, and a trip
            # that only lacks a supplier's answer keeps its days.
            lets_go = choosing.is_afresh(s) and not notepad.silent
            days = sorted({request.day_of(each.item.date) for each in s.own if lets_go})
            return Assignment(verdict=Verdict.UNSAT, undo=tuple(days))
        proven = found.proven and not notepad.silent
        goals = await round.set_goals(
            coordinator.goals_for(found.itinerary, proven, s.own, choosing.keepable(s), notepad)
        )
        if isinstance(goals, Fenced):
            return Assignment(verdict=Verdict.SETTLED)
        self._briefs[ref] = request, goals
        keep = (r.id for r in s.own if request.day_of(r.item.date) in goals.undo)
        return Assignment(
            rerun=goals.rerun,
            undo=goals.undo,
            keep=tuple(id for id in keep if id in goals.keep),
            carries=bool(s.left) or any(r.id not in goals.keep for r in s.inherited),
        )

    @activity.defn(name=steps.ROLL_BACK.name)
    async def roll_back(self, order: Rollback) -> None:
        round = self._round(order.round, "coordinator")
        await round.rollback(order.days, order.why, keep=order.keep)

    @activity.defn(name=steps.CARRY_OVER.name)
    async def carry_over(self, ref: RoundRef) -> None:
        _, goals = await self._brief(ref)
        fees = choosing.exit_fees(await self._queries.standing(ref.trip))
        left = {id: fee for id, fee in fees.items() if id not in goals.keep}
        await self._round(ref, "coordinator").carry(left)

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
        if not (standing.attempt.in_round and standing.round == ref.number):
            return Review(verdict=Verdict.SETTLED)
        reservations = standing.reservations
        if any(each.unheld for each in reservations) and (entry := agenda.next_up(standing)):
            pause = max((entry.due - standing.now).total_seconds(), 0)
            return Review(verdict=Verdict.UNHELD, pause=pause)
        if standing.fees_hold_until and standing.fees_hold_until <= standing.now:
            return Review(verdict=Verdict.INVALID)
        trip = goals.itinerary(request, [item for each in reservations for item in each.items])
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
                Preference(wish=wish.describe(), met=wish.holds(trip), extent=wish.extent(trip))
                for wish in rules.preferred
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
        s = await self._queries.standing(ref.trip)
        request, round = s.asked.request, self._round(ref, "search-advisor")
        # What a rival has only reserved may come back, so it can't make this trip infeasible.
        notepad = await self._search.notepad(s, MARGIN_DAYS, settled_only=True)
        if notepad.silent or not choosing.is_afresh(s):
            if isinstance(await asyncio.to_thread(choosing.choose, s, notepad), Solution):
                return False
            if outcome := choosing.dead_end(s, notepad):
                await round.settle(outcome)
                return True
        earliest = None if s.is_historical else min(s.now.date(), request.start)
        footing = choosing.footing(s) if s.fallback or s.spent.minor else None
        found = await asyncio.to_thread(explain, request, notepad, earliest, footing)
        if isinstance(found, Solution):
            return False
        await round.settle(choosing.ending(s, found if isinstance(found, WhyNot) else found.reason))
        return True

    @activity.defn(name=steps.GIVE_UP.name)
    async def give_up(self, failure: Failure) -> None:
        s = await self._queries.standing(failure.trip)
        if (s.phase, s.attempt.seq) == (Status.PLANNING, failure.attempt):
            number = s.round + (not s.attempt.in_round)
            round = self._round(RoundRef(trip=s.id, number=number), "workflow")
            await round.start()
            await round.settle(choosing.ending(s, failure.reason))

    def _round(self, ref: RoundRef, role: str) -> Round:
        return self._ledger.round(ref.trip, ref.number, role, cause())

    async def _brief(self, ref: RoundRef) -> tuple[Request, Goals]:
        if ref not in self._briefs:
            goals = await self._queries.goals(ref.trip, ref.number)
            if goals is None:
                raise LookupError(f"round {ref.number} of trip {ref.trip} has no goals")
            self._briefs[ref] = (await self._queries.standing(ref.trip)).asked.request, goals
        return self._briefs[ref]
