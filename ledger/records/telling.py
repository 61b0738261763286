"""What an event comes to, given the events before it."""

from collections.abc import Iterable, Iterator, Sequence

from wayhold.ledger import events
from wayhold.ledger.narration import narrate
from wayhold.ledger.records.answers import Mention
from wayhold.ledger.records.scenes import Scene
from wayhold.ledger.records.story import Story
from wayhold.trips.difference import asked_for
from wayhold.trips.money import Money

FEW = 8


def summary(story: Story, scene: Scene) -> str:
    why = _why(story, scene)
    return narrate(scene.event, scene.body) + f", because {why}" * bool(why)


def _why(story: Story, scene: Scene) -> str | None:
    match scene.body:
        case events.RolledBack():
            return _rollback(story, scene)
        case events.TripReopened(after=after) if scene.event.actor == "ledger":
            return f"{_upset(story.scene(after).body)} (event {after})"
    return None


def _rollback(story: Story, scene: Scene) -> str:
    before = {s.event.type: s for s in story.rounds[scene.round] if s.seq < scene.seq}
    if failed := before.get("check_failed"):
        return f"the check failed (event {failed.seq})"
    why = "the goals have changed" if "goals_set" in before else "the round found no valid trip"
    for earlier in story.rounds.get((scene.round or 0) - 1, ()):
        if isinstance(earlier.body, events.DayInfeasible):
            return f"{why}: {earlier.body.refusal} (event {earlier.seq})"
        if isinstance(earlier.body, events.CheckFailed) and earlier.body.violations:
            return f"{why}: {earlier.body.violations[0].detail} (event {earlier.seq})"
    return why


def _upset(body: events.Body) -> str:
    match body:
        case events.ItemDisrupted(name=name):
            return f"{name} was disrupted"
        case events.ItemRestored(name=name):
            return f"{name} is back"
        case events.Step(name=name, progress=progress):
            lost = f"was lost ({progress.loss})"
            return f"{name} {lost if progress.loss else 'changed its price or terms'}"
    return "the version that stands again has changed meanwhile"


def details(scene: Scene, items: Sequence[Mention], *, narrowed: bool) -> Iterator[str]:
    """`narrowed`: the reader has asked about these items in particular."""
    match scene.body:
        case events.TripOpened(request=request):
            yield f"read as: {'; '.join(asked_for(request))}"
        case events.TripRevised(request=request) if scene.before:
            was, now = list(asked_for(scene.before)), list(asked_for(request))
            yield from (f"- {each}" for each in was if each not in now)
            yield from (f"+ {each}" for each in now if each not in was)
            yield from ["the request stays as it was"] * (was == now)
        case events.GoalsSet() | events.TripApproved() if narrowed:
            yield from by_day(items)
        case events.ItemsCarried() | events.RolledBack():
            yield from by_day(items)
        case events.Releasing():
            yield from by_day(items) if narrowed else in_brief(items)


def in_brief(items: Sequence[Mention]) -> Iterator[str]:
    """Many items have been named before, so each day's total will do."""
    if len(items) <= FEW:
        return by_day(items)
    totals = (
        f"{day}: {Money.sum((item.price for item in found), found[0].price.currency)}"
        for day, found in _days(items).items()
    )
    return iter(["; ".join(totals)])


def by_day(items: Iterable[Mention]) -> Iterator[str]:
    return (f"{day}: {'; '.join(i.name for i in found)}" for day, found in _days(items).items())


def _days(items: Iterable[Mention]) -> dict[str, list[Mention]]:
    days: dict[str, list[Mention]] = {}
    for item in sorted(items, key=lambda item: item.date):
        days.setdefault(item.when, []).append(item)
    return days


def words(story: Story, scene: Scene) -> str | None:
    said = story.words.get(scene.seq)
    return said.asked if said else None
