"""The parts of a trip's story: its events, and the items that they are about."""

import datetime as dt
from dataclasses import dataclass, field

from wayhold.ledger.events import Body, Event
from wayhold.ledger.records.answers import Mention
from wayhold.ledger.replay.state import Holding
from wayhold.trips.itinerary import Item
from wayhold.trips.request import Request


@dataclass(eq=False)
class Choice:
    """An item that the Coordinator proposed, or that a day reserved."""

    first: Item
    made: "Scene"
    """The goals that proposed it, or the reservation of a substitute."""
    day: int
    """By the latest request that has its date."""
    refusals: list["Scene"] = field(default_factory=list)
    """Those that a substitute follows."""
    holding: Holding | None = None
    references: set[str] = field(default_factory=set)
    scenes: list["Scene"] = field(default_factory=list)
    went: "Scene | None" = None
    """The first event to put it off the trip, if it has not come back."""
    absences: list[tuple["Scene", "Scene"]] = field(default_factory=list)
    """Earlier values of `went`, each with the event that undid it."""
    left: "Scene | None" = None
    """The latest event by which a change leaves it out, unless that has been undone."""
    reprieves: list[tuple["Scene", "Scene"]] = field(default_factory=list)
    """Earlier values of `left`, each with the event that kept it after all."""
    dropped: "Scene | None" = None
    """The end of the change that chose it, if that never took over."""

    @property
    def item(self) -> Item:
        return self.holding.item if self.holding else self.first

    @property
    def on_trip(self) -> bool:
        return bool(self.holding and self.holding.wanted)

    def absence(self, at: "Scene") -> "Scene | None":
        """What had put it off the trip at that event, or else did so next."""
        return next((went for went, back in self.absences if back.seq > at.seq), self.went)

    def comes_back(self, scene: "Scene") -> None:
        if self.went:
            self.absences.append((self.went, scene))
        self.went = None

    def mention(self, scene: "Scene | None" = None) -> Mention:
        item = self.item
        return Mention(
            name=item.offer.name.strip(),
            day=scene.day_of(item.date) if scene else self.day,
            date=item.date,
            slot=item.slot,
            price=item.price,
            reservation=self.holding and self.holding.id,
        )


@dataclass(eq=False)
class Scene:
    event: Event
    body: Body
    when: str
    round: int | None
    turn: int
    """The seq of the request that its version has."""
    request: Request
    before: Request | None
    """That of the version before this event."""
    days: set[int] = field(default_factory=set)
    about: dict[Choice, Mention] = field(default_factory=dict)

    @property
    def seq(self) -> int:
        return self.event.seq

    def day_of(self, date: dt.date) -> int | None:
        request = self.request
        return request.day_of(date) if request.start <= date <= request.end else None
