"""Why a request has no valid trip, and the smallest changes that would give it one."""

import datetime as dt
from collections.abc import Iterator, Sequence
from itertools import islice

from wayhold.planning.listing import listing
from wayhold.planning.solver import causes, variants
from wayhold.planning.solver.easing import ease
from wayhold.planning.solver.footing import Footing
from wayhold.planning.solver.obstacles import obstacles, unhindered
from wayhold.planning.solver.scale import TooLarge
from wayhold.planning.solver.solve import NOTHING_FOUND, OutOfWork, Solution
from wayhold.planning.solver.trials import Trials
from wayhold.planning.solver.variants import MARGIN_DAYS, Variant
from wayhold.planning.solver.work import TO_FIND, TO_IMPROVE, Work
from wayhold.trips.notepad import Notepad
from wayhold.trips.request import Request
from wayhold.trips.rules import wishes
from wayhold.trips.rules.rule import Counted, Wish
from wayhold.trips.why_not import Change, WhyNot, summary

__all__ = ["MARGIN_DAYS", "explain"]

MOST_WISH_CHANGES = 5
_MOST_CONFLICTS = 3
_FOR_WISHES = 4 * TO_IMPROVE
_FOR_CAUSES = 2 * TO_IMPROVE
_FOR_A_KIND_OF_VARIANT = TO_IMPROVE
_FOR_AN_EXTRA = TO_IMPROVE // 15
"""For each kind of variant, once some change is already known to work."""
_Tried = Iterator[tuple[str, Trials]]


def explain(
    request: Request,
    notepad: Notepad,
    earliest: dt.date | None = None,
    footing: Footing | None = None,
) -> WhyNot | Solution | OutOfWork:
    """The notepad reaches `MARGIN_DAYS` either side. No suggestion starts before `earliest`.

    If there is a trip after all, the answer is the first one found. With a footing, the
    answer holds for what is fixed, spent and due in fees, and `mend` has solved each change.
    """
    try:
        return _explain(request, notepad, earliest, footing)
    except TooLarge as error:
        return OutOfWork(str(error))


def _explain(
    request: Request, notepad: Notepad, earliest: dt.date | None, footing: Footing | None
) -> WhyNot | Solution | OutOfWork:
    trials = Trials(request, notepad, Work(to_find=TO_FIND), footing)
    if trip := trials.trip(trials.wishes, effort=TO_FIND):
        return Solution(trip, proven=False)
    if not trials.impossible(trials.wishes):
        return OutOfWork(NOTHING_FOUND)

    trials.work = Work(to_find=_FOR_WISHES)
    conflict, *others = list(islice(trials.conflicts(), _MOST_CONFLICTS)) or [[]]
    changes, minimum_budget = [], None
    for dropped in islice(trials.corrections() if conflict else (), MOST_WISH_CHANGES):
        eased = ease(trials, dropped)
        if total := trials.total(eased.request):
            advice = listing(eased.steps, "and")
            changes.append(Change(description=advice, request=eased.request, total=total))
            if eased.proven and [wish.name for wish in dropped] == [wishes.Budget.name]:
                minimum_budget = eased.request.budget

    for kind in _kinds_of_variant(trials, earliest):
        work = Work(to_find=_FOR_AN_EXTRA if changes else _FOR_A_KIND_OF_VARIANT)
        changes += islice(_working(_tried(kind, trials, work)), 1)
    for kind in () if changes else _kinds_of_variant(trials, earliest):
        work = Work(to_find=_FOR_A_KIND_OF_VARIANT)
        changes += islice(_eased_too(_tried(kind, trials, work)), 1)
        if changes:
            break

    work = Work(to_find=_FOR_CAUSES)
    if conflict:
        conflicts = [wish.describe() for wish in conflict]
        reason = " ".join(
            _unmet(each, trials) + _sentence(obstacles(trials, each, work))
            for each in (conflict, *others)
        )
        if any(_may_lack_offers(wish) for each in (conflict, *others) for wish in each):
            reason += _sentence(list(causes.left_out(request, notepad)))
    else:
        conflicts = obstacles(trials, (), work) or causes.causes(
            request, unhindered(notepad, footing), Work(to_find=_FOR_CAUSES)
        )
        reason = f"No trip is possible: {'; '.join(conflicts)}."
    return WhyNot(
        summary=summary(reason, changes),
        conflicts=tuple(conflicts),
        changes=tuple(changes),
        minimum_budget=minimum_budget,
    )


def _sentence(clauses: Sequence[str]) -> str:
    text = "; ".join(clauses)
    return text and f" {text[0].upper()}{text[1:]}."


def _may_lack_offers(wish: Wish) -> bool:
    return isinstance(wish, Counted | wishes.Include | wishes.FullDays)


def _unmet(conflict: Sequence[Wish], trials: Trials) -> str:
    if list(conflict) == [wishes.FullDays()] and (trip := trials.trip([])):
        lacking = "; ".join(causes.too_few_venues(trip, unhindered(trials.notepad, trials.footing)))
        return f"No trip has {conflict[0].describe()}{lacking and ': '}{lacking}."
    if len(conflict) > 1:
        return f"No trip meets these together: {'; '.join(wish.describe() for wish in conflict)}."
    lead = "" if isinstance(conflict[0], wishes.Budget) else " this wish:"
    return f"No trip meets{lead} {conflict[0].describe()}."


def _kinds_of_variant(trials: Trials, earliest: dt.date | None) -> Iterator[Iterator[Variant]]:
    request, notepad, footing = trials.request, trials.notepad, trials.footing
    held = footing.held if footing else []
    begun = any(item.has_begun(notepad.present) for item in held)
    movable = not begun and (bool(held) or variants.dates_matter(request, notepad))
    yield variants.fewer_cities(request)
    if movable:
        yield variants.other_dates(request, earliest)
    yield variants.other_length(request, None if begun else earliest, moves_start=movable)
    # Leaving someone behind is advice only where there is no room for them, never to save money.
    if request.travellers > 1 and (roomy := causes.unlimited(notepad)):
        supposed = Trials(request, roomy, Work(to_find=_FOR_A_KIND_OF_VARIANT), footing)
        if supposed.trip(() if trials.impossible(()) else supposed.wishes):
            yield variants.smaller_party(request)


def _tried(kind: Iterator[Variant], asked: Trials, work: Work) -> _Tried:
    for advice, request in kind:
        if work.left(has_trip=False) <= 0:
            return
        yield advice, Trials(request, asked.notepad, work, asked.footing)


def _working(tried: _Tried) -> Iterator[Change]:
    for advice, trials in tried:
        if trials.trip(trials.wishes) and (total := trials.total(trials.request)):
            yield Change(description=advice, request=trials.request, total=total)


def _eased_too(tried: _Tried) -> Iterator[Change]:
    """Variants that work only if some wishes give way as well."""
    for advice, trials in tried:
        for dropped in trials.corrections() if trials.trip([]) else ():
            eased = ease(trials, dropped)
            if total := trials.total(eased.request):
                description = listing([advice, *eased.steps], "and")
                yield Change(description=description, request=eased.request, total=total)
