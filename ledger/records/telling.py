"""What an event comes to, given the events before it."""

from collections.abc import Iterable, Iterator

from wayhold.ledger import events
from wayhold.ledger.narration import narrate
from wayhold.ledger.records.answers import Mention
from wayhold.ledger.records.story import Scene, Story
from wayhold.trips.difference import _asked as asked_for


def summary(story: Story, scene: Scene) -> str:
    why = _why(story, scene)
    return narrate(scene.event, scene.body) + f", because {why}" * bool(why)


def _why(story: Story, scene: Scene) -> str | None:
    match scene.body:
        case events.RolledBack():
            for earlier in reversed(story.rounds[scene.round]):
                if earlier.seq < scene.seq and isinstance(earlier.body, events.CheckFailed):
                    return f"the check failed (event {earlier.seq})"
                if earlier.seq < scene.seq and isinstance(earlier.body, events.GoalsSet):
                    return f"the goals have changed (event {earlier.seq})"
            return "the round found no valid trip"
        case events.TripReopened(after=after) if scene.event.actor == "ledger":
            names = [mention.name for mention in scene.about.values()]
            if isinstance(story.scene(after).body, events.Step):
                return f"of what became of {names[0]} (event {after})"
            return f"the version that stands again has changed meanwhile (event {after})"
    return None


def details(scene: Scene, items: Iterable[Mention], *, narrowed: bool) -> Iterator[str]:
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
        case events.ItemsCarried() | events.Releasing():
            yield from by_day(items)


def by_day(items: Iterable[Mention]) -> Iterator[str]:
    days: dict[int, list[str]] = {}
    for item in items:
        days.setdefault(item.day, []).append(item.name)
    return (f"day {day}: {'; '.join(names)}" for day, names in sorted(days.items()))


def words(story: Story, scene: Scene) -> str | None:
    said = story.words.get(scene.seq)
    return said.asked if said else None
