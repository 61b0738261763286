"""A trip's history: the events that pass a filter, and runs of them as a reader would skim them."""

import difflib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import get_args
from uuid import UUID

from wayhold.ledger import events
from wayhold.ledger.narration import count
from wayhold.ledger.records import moments, telling
from wayhold.ledger.records.answers import BadQuery, Entry, HistoryFilter, Passage, Routine, When
from wayhold.ledger.records.scenes import Choice, Scene
from wayhold.ledger.records.story import Story
from wayhold.trips.booking import Booking, Call, Found
from wayhold.trips.money import Money

TYPES = sorted(body.model_fields["type"].default for body in get_args(get_args(events.Body)[0]))
_ROUTINE: dict[tuple[Call, Found], Routine] = {
    (Call.HOLD, Found.HELD): "held",
    (Call.EXTEND, Found.HELD): "renewed",
    (Call.CONFIRM, Found.CONFIRMED): "bought",
    (Call.RELEASE, Found.CLOSED): "released",
    (Call.RELEASE, Found.ABSENT): "released",
    (Call.CANCEL, Found.CANCELLED): "cancelled",
}


def entries(story: Story, only: HistoryFilter) -> list[Entry]:
    """Oldest first."""
    named = None if only.item is None else set(story.named(only.item))
    if named == set():
        raise BadQuery(f"trip {story.trip} has never had an item like {str(only.item)[:80]!r}")
    tests = list(_tests(story, only, named))
    scenes = [scene for scene in story.scenes if all(test(scene) for test in tests)]
    routine = dict(_routine(story))

    def entry(scene: Scene) -> Entry:
        items = tuple(
            mention
            for choice, mention in scene.about.items()
            if (named is None or choice in named) and only.day in (None, mention.day)
        )
        return Entry(
            event=scene.event,
            when=scene.when,
            round=scene.round,
            days=tuple(sorted(scene.days)),
            items=items,
            summary=telling.summary(story, scene),
            details=tuple(telling.details(scene, items, narrowed=bool(named or only.day))),
            words=telling.words(story, scene),
            routine=routine.get(scene.body.ticket) if isinstance(scene.body, events.Step) else None,
        )

    return [entry(scene) for scene in scenes[-(only.limit or 0) :]]


def _tests(
    story: Story, only: HistoryFilter, named: set[Choice] | None
) -> Iterator[Callable[[Scene], bool]]:
    if types := {_type(each) for each in only.types}:
        yield lambda scene: scene.event.type in types
    if actors := {actor.strip().casefold() for actor in only.actors}:
        yield lambda scene: not actors.isdisjoint(_names(scene.event.actor))
    if only.round:
        yield lambda scene: scene.round == only.round
    if only.day:
        yield lambda scene: only.day in scene.days
    if only.version:
        yield lambda scene: scene.event.version == only.version
    if named:
        kept = {scene for choice in named for _, scene in choice.reprieves}
        yield lambda scene: scene in kept or not named.isdisjoint(scene.about)
    if only.since is not None:
        yield _bound(only.since, later=True)
    if only.until is not None:
        yield _bound(only.until, later=False)


def _names(actor: str) -> list[str]:
    """`user:ana` answers to `user` and to `ana` too."""
    return [actor.casefold(), *actor.casefold().split(":", 1)]


def _type(asked: str) -> str:
    if (type := asked.strip().lower().replace("-", "_")) in TYPES:
        return type
    near = [each for each in TYPES if type in each] or difflib.get_close_matches(type[:80], TYPES)
    advice = f"did you mean {' or '.join(near)}?" if type and near else f"try {', '.join(TYPES)}"
    raise BadQuery(f"there is no event type {asked[:80]!r}: {advice}")


def _bound(when: When, *, later: bool) -> Callable[[Scene], bool]:
    at = moments.read(when)
    if isinstance(at, moments.Span):
        return lambda s: s.event.time >= at.first if later else s.event.time <= at.last
    if at < 0:
        raise BadQuery(f"events are numbered from 1, so there is no event {at}")
    return lambda s: s.seq >= at if later else s.seq <= at


def _routine(story: Story) -> Iterator[tuple[UUID, Routine]]:
    """By ticket, the calls that changed no price and left nothing to ask about."""
    for choice in story.choices:
        price = choice.first.price
        for scene in choice.scenes:
            body, was, price = scene.body, price, scene.about[choice].price
            if not (isinstance(body, events.SupplierAnswered) and isinstance(body.said, Booking)):
                continue
            progress, deed = body.progress, _ROUTINE.get((body.call, body.said.found))
            following = story.scenes[scene.seq : scene.seq + 1]
            upset = any(each.event.type == "trip_reopened" for each in following)
            if deed and price == was and not (body.late or progress.concern or progress.trouble):
                yield from [(body.ticket, deed)] * (not upset and choice.went is not scene)


def passages(told: Iterable[Entry]) -> Iterator[Passage]:
    """Folds each run of routine calls into one, and puts the days of a round in order."""

    def kind(entry: Entry) -> tuple[object, ...]:
        return entry.event.version, entry.round, entry.routine, bool(entry.event.cause.day)

    for (*_, deed, of_days), group in groupby(told, kind):
        run = list(group)
        if deed and len(run) > 1 and (answers := [e for e in run if "said" in e.event.payload]):
            yield _folded(run, answers)
            continue
        yield from map(Passage.of, sorted(run, key=lambda entry: entry.days) if of_days else run)


def _folded(run: Sequence[Entry], answers: Sequence[Entry]) -> Passage:
    deed = answers[0].routine
    items = list({item.reservation: item for e in answers for item in e.items}.values())
    currency = items[0].price.currency
    total = Money.sum((item.price for item in items), currency)
    summary = f"{deed} {count(len(items), 'item')} for {total}"
    if deed == "renewed":
        summary = f"renewed {count(len(items), 'hold')}, in {count(len(answers), 'call')}"
    elif deed == "released":
        summary = f"released {count(len(items), 'hold')}"
    elif deed == "cancelled":
        stated = (Money.model_validate(e.event.payload["progress"]["fee"]) for e in answers)
        fees = Money.sum(stated, currency)
        summary = f"cancelled {count(len(items), 'purchase')} of {total}, at {fees} in fees"
    return Passage(entries=tuple(run), summary=summary, details=tuple(telling.in_brief(items)))
