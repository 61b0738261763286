"""Which of a request's wishes an item serves, and which it goes against."""

from collections.abc import Iterator

from wayhold.ledger import events
from wayhold.ledger.records.scenes import Choice, Scene
from wayhold.ledger.records.story import Story
from wayhold.trips.itinerary import Item
from wayhold.trips.offers import ROAD_MODES, Kind, Leg
from wayhold.trips.rules import wishes
from wayhold.trips.rules.constraints import stated
from wayhold.trips.rules.rule import Counted, Filter, Wish


def served(story: Story, choice: Choice) -> Iterator[str]:
    """By the latest request under which the trip had it."""
    held = story.held_with(choice)
    request, item = (held[-1][0] if held else choice.made).request, choice.item
    if isinstance(item.offer, Leg):
        yield f"getting from {item.offer.city} to {item.offer.to}"
    for asked, firmness in ((request, ""), (request.if_possible, ", if possible")):
        for wish in stated(asked, request.origin):
            if _serves(wish, item):
                yield wish.describe() + firmness
    goals = next(
        (s.body for s in story.rounds[choice.made.round] if s.event.type == "goals_set"), None
    )
    if isinstance(goals, events.GoalsSet) and item.offer.kind in (Kind.MEAL, Kind.ATTRACTION):
        travels = any(isinstance(e.offer, Leg) and e.date == item.date for e in goals.goals.items)
        if request.full_days is not False and not travels:
            yield wishes.FullDays().describe()


def _serves(wish: Wish, item: Item) -> bool:
    """A filter that lets every item of this kind through is not served by it."""
    offer = item.offer
    match wish:
        case Counted():
            return wish.counts(offer)
        case Filter() if not wish.admits(offer):
            return False
        case wishes.Include(place=place):
            return wishes.is_place(offer, place)
        case wishes.MinRating(kind=kind) | wishes.Cap(kind=kind):
            return offer.kind == kind
        case wishes.NightlyCap() | wishes.StaysAllow() | wishes.RoomType():
            return offer.kind == Kind.STAY
        case wishes.CityNights(city=city):
            return offer.kind == Kind.STAY and offer.city == city
        case wishes.AvoidCuisine():
            return offer.kind == Kind.MEAL
        case _ if not isinstance(offer, Leg):
            return False
        case wishes.TravelWindow():
            # A leg that the window doesn't bind is allowed even at impossible hours.
            return not (wish.allows(offer, -1, -1) and wish.allows(offer, 10**6, 10**6))
        case wishes.RequiredModes(origin=origin):
            return origin in (offer.city, offer.to)
        case wishes.LongestDrive():
            return offer.mode in ROAD_MODES
        case wishes.CityOrder(cities=cities):
            return offer.to in cities
        case _:
            return isinstance(wish, wishes.BannedMode)


def unwanted(story: Story, choice: Choice, scene: Scene) -> str:
    """Why the version that the scene belongs to has no use for the item."""
    request, item = scene.request, choice.item
    went = choice.absence(scene)
    if went and went.seq < scene.seq and isinstance(went.body, events.Step):
        return f"after event {went.seq}"
    for wish in stated(request, request.origin):
        if isinstance(wish, Filter) and not wish.admits(item.offer):
            return f"since it goes against: {wish.describe()}"
    if item.date < request.start or item.dates[-1] > request.end:
        return "since the dates have changed"
    if choice.holding and choice.holding.travellers != request.travellers:
        return "since the party has changed"
    if story.scene(scene.turn).event.version == scene.event.version:
        return f"to meet the turn at event {scene.turn}"
    return "to make way for the repair"
