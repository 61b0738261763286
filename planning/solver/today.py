"""Mends the explanation of a trip that starts today, where the clock is no wish to drop."""

import datetime as dt
from zoneinfo import ZoneInfo

from wayhold.planning.solver.solve import Solution, solve
from wayhold.planning.solver.variants import day
from wayhold.trips.notepad import Notepad
from wayhold.trips.request import Objective, Request, Window
from wayhold.trips.why_not import Change, WhyNot, summary

READING_TIME = dt.timedelta(minutes=2)


def without_the_past(
    why_not: WhyNot, request: Request, notepad: Notepad, asked: dt.datetime
) -> WhyNot:
    """A change that would take a departure that has gone gives way to starting tomorrow."""
    local = asked.astimezone(ZoneInfo(notepad.cities[request.origin].timezone)).replace(tzinfo=None)

    def is_the_clock(window: Window) -> bool:
        if not (window.earliest and (window.legs, window.event) == ("outbound", "departs")):
            return False
        return abs(dt.datetime.combine(request.start, window.earliest) - local) <= READING_TIME

    def can_be_made(change: Change) -> bool:
        changed = change.request
        return changed.start != request.start or any(map(is_the_clock, changed.windows))

    if not any(map(is_the_clock, request.windows)) or all(map(can_be_made, why_not.changes)):
        return why_not
    changes = list(filter(can_be_made, why_not.changes))
    start, end = request.start + dt.timedelta(1), request.end + dt.timedelta(1)
    windows = tuple(window for window in request.windows if not is_the_clock(window))
    tomorrow = request.model_copy(update={"start": start, "end": end, "windows": windows})
    if isinstance(found := solve(tomorrow, notepad, Objective.CHEAPEST), Solution):
        advice = f"go from {day(start)} to {day(end)}"
        changes = [change for change in changes if change.description != advice]
        changes.append(Change(description=advice, request=tomorrow, total=found.itinerary.cost()))
    reason = f"It is already {local:%H:%M} in {request.origin}, and no trip that fits leaves later."
    return why_not.model_copy(
        update={"summary": summary(reason, changes), "changes": tuple(changes)}
    )
