"""A trip's events, tied to the items, days and rounds that each is about."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from wayhold.ledger import events
from wayhold.ledger.events import Event
from wayhold.ledger.records import moments
from wayhold.ledger.records.scenes import Choice, Scene
from wayhold.ledger.replay.fold import fold
from wayhold.ledger.replay.state import Holding, TripState
from wayhold.ledger.words import Words
from wayhold.trips.bargain import Goals
from wayhold.trips.itinerary import Item
from wayhold.trips.offers import Kind, Leg, Mode
from wayhold.trips.places import fold as folded
from wayhold.trips.refusals import OfferRefused
from wayhold.trips.reservations import PAID, Part

SHORTEST_ID = 4
_SORTS = {"hotel": Kind.STAY, "restaurant": Kind.MEAL, "sight": Kind.ATTRACTION, "drive": Mode.CAR}


class Story:
    def __init__(self, history: Sequence[Event], words: Mapping[int, Words]) -> None:
        self.trip, self.words = history[0].trip, words
        self.scenes: list[Scene] = []
        self.choices: list[Choice] = []
        self.rounds: dict[int | None, list[Scene]] = {}
        self._reserved: dict[UUID, Choice] = {}
        self._proposed: list[Choice] = []
        self._refusals: dict[int | None, list[Scene]] = {}
        state: TripState | None = None
        for event, when in zip(history, moments.stamps(history), strict=True):
            body, before = event.body, state.request if state else None
            state = fold(state, event, body)
            # Holds are taken in a round, though not in its name.
            round = event.cause.round or (state.round if state.open_round else None)
            version = state.versions[event.version]
            scene = Scene(event, body, when, round, version.asked, version.asking.request, before)
            self.scenes.append(scene)
            self.rounds.setdefault(round, []).append(scene)
            self._tie(scene, state)

    def scene(self, seq: int) -> Scene:
        return self.scenes[seq - 1]

    def held_with(self, choice: Choice) -> list[tuple[Scene, events.TripHeld]]:
        id = choice.holding and choice.holding.id
        return [
            (scene, scene.body)
            for scene in self.scenes
            if isinstance(scene.body, events.TripHeld) and id in scene.body.reservations
        ]

    def named(self, text: str, *, closest: bool = False, day: int | None = None) -> list[Choice]:
        """`closest` takes the first to fit of a reference, a name, its part, an id and a sort."""
        asked, name = text.strip().casefold(), folded(text).casefold()
        digits = asked.replace("-", "")
        ranks: list[list[Choice]] = [[], [], [], [], []]
        for each in (c for c in self.choices if asked and day in (None, c.day)):
            called = folded(each.item.offer.name).casefold()
            id = each.holding.id.hex if each.holding and len(digits) >= SHORTEST_ID else ""
            tests = (
                asked in each.references,
                name == called,
                name in called,
                id and (id.startswith(digits) or id.endswith(digits)),  # A trip's ids start alike.
                _SORTS.get(asked, asked) in _sorts(each.item),
            )
            if rank := next((rank for rank, met in enumerate(tests, 1) if met), 0):
                ranks[rank - 1].append(each)
        found = [rank for rank in ranks if rank]
        return [each for rank in found[: 1 if closest else None] for each in rank]

    def _tie(self, scene: Scene, state: TripState) -> None:
        day = scene.event.cause.day
        scene.days |= {day} if day else set()
        match body := scene.body:
            case events.RoundStarted():
                self._proposed, self._refusals = [], {}
            case events.GoalsSet(goals=goals):
                self._propose(scene, goals)
            case events.DayReserved(reservations=made):
                for each in made:
                    self._reserve(scene, state.reservations[each.id])
            case events.ReservationRefused(refusal=no) | events.DayInfeasible(refusal=no):
                offer = no.offer if isinstance(no, OfferRefused) else None
                for choice in self._proposed:
                    if choice.day == day and offer in (None, choice.first.offer.id):
                        _concerns(scene, choice, goes=not choice.holding)
                self._refusals.setdefault(day, []).append(scene)
            case events.RolledBack(days=days):
                scene.days |= set(days)
            case events.CheckFailed(violations=violations):
                scene.days |= {each.day for each in violations if each.day}
                # A violation gives no id, and for a lost hold no day, but starts with the name.
                had = [self._reserved[id] for id in state.wanted]
                for choice in (*self._proposed, *had):
                    if any(v.detail.startswith(f"{choice.item.offer.name} ") for v in violations):
                        _concerns(scene, choice)
            case events.ItemsCarried(left=left):
                for id in left:
                    _concerns(scene, self._reserved[id], goes=True)
                    self._reserved[id].left = scene
            case events.ChangeDropped(back_to=back_to):
                self._drop(scene, back_to)
            case events.TripApproved():
                unbought = (r.id for r in state.holdings if r.state not in PAID)
                for id in (*unbought, *body.exit_fees):
                    _concerns(scene, self._reserved[id])
            case events.Step(progress=progress):
                choice = self._reserved[body.reservation]
                names = (progress.reference, progress.purchase, progress.code)
                choice.references |= {name.casefold() for name in names if name}
                _concerns(scene, choice, goes=_is_blow(scene))
            case events.TripReopened() if scene.event.actor == "ledger":
                for choice in self.scene(body.after).about:
                    _concerns(scene, choice)
        for id in getattr(body, "released", ()):
            _concerns(scene, self._reserved[id], goes=True)
        if isinstance(body, events.ItemsCarried | events.ChangeDropped | events.ItemRestored):
            for id, holding in state.wanted.items():
                if holding.part != Part.LEFT:
                    _keep(scene, self._reserved[id], whole=not holding.progress.disruption)
        if scene.before != state.request:
            for id in state.wanted:
                choice = self._reserved[id]
                choice.day = scene.day_of(choice.item.date) or choice.day

    def _drop(self, scene: Scene, back_to: int) -> None:
        for choice in self.choices:
            went = choice.went
            if choice.made.event.version > back_to:
                choice.dropped = choice.dropped or scene
            elif went and went.event.version > back_to and went.event.type == "items_carried":
                # Lost while it was left out: now that loss is why the trip lacks it.
                later = (each for each in choice.scenes if each.seq > went.seq)
                if blow := next(filter(_is_blow, later), None):
                    choice.comes_back(scene)
                    choice.went = blow

    def _propose(self, scene: Scene, goals: Goals) -> None:
        scene.days |= {*goals.rerun, *goals.undo}
        for goal in goals.days:
            for item in goal.items:
                if item.slot not in goal.kept:
                    self._proposed.append(choice := Choice(item, scene, goal.day))
                    self.choices.append(choice)
                    _concerns(scene, choice)

    def _reserve(self, scene: Scene, holding: Holding) -> None:
        item, day = holding.item, scene.event.cause.day
        choice = next(
            (c for c in self._proposed if c.first.place == item.place and not c.holding), None
        )
        if choice is None:
            # A refused substitute is in no goal, so its refusal is about no item that is known.
            refusals = [
                refusal
                for refusal in self._refusals.get(day, ())
                if all(other.first.slot == item.slot for other in refusal.about)
            ]
            choice = Choice(item, scene, scene.request.day_of(item.date), refusals)
            self.choices.append(choice)
        choice.holding, choice.went = holding, None
        self._reserved[holding.id] = choice
        _concerns(scene, choice)


def _concerns(scene: Scene, choice: Choice, *, goes: bool = False) -> None:
    if choice not in scene.about:
        mention = scene.about[choice] = choice.mention(scene)
        scene.days |= {mention.day} if mention.day else set()
        choice.scenes.append(scene)
    if goes:
        choice.went = choice.went or scene


def _is_blow(scene: Scene) -> bool:
    body = scene.body
    return isinstance(body, events.Step) and bool(body.progress.loss or body.progress.disruption)


def _keep(scene: Scene, choice: Choice, *, whole: bool) -> None:
    if choice.left:
        choice.reprieves.append((choice.left, scene))
        choice.left = None
    if whole:
        choice.comes_back(scene)


def _sorts(item: Item) -> list[str]:
    return [item.slot, item.offer.kind, *([item.offer.mode] if isinstance(item.offer, Leg) else [])]
