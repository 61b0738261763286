"""Traces one item to the decision, the approval and the supplier calls behind it."""

from collections.abc import Iterator

from wayhold.ledger import events
from wayhold.ledger.narration import count, narrate
from wayhold.ledger.records import serving, telling
from wayhold.ledger.records.answers import Approval, BadQuery, Decision, Link, Provenance
from wayhold.ledger.records.scenes import Choice, Scene
from wayhold.ledger.records.story import Story
from wayhold.trips.money import Money

MOST_CANDIDATES = 20
Said = tuple[Scene, str, str]
_ROLES = {
    "supplier_called": "called",
    "supplier_answered": "answered",
    "operator_resolved": "ruled",
    "item_disrupted": "disrupted",
    "item_restored": "restored",
    "reservation_refused": "refused",
    "check_failed": "checked",
}


def trace(story: Story, asked: str, day: int | None) -> Provenance:
    choice, namesakes = _find(story, asked, day)
    made, holding = choice.made, choice.holding
    earlier = _replaced(story, choice)
    said = sorted(_links(story, choice, earlier), key=lambda each: each[0].seq)
    progress = holding and holding.progress
    return Provenance(
        trip=story.trip,
        item=choice.mention(),
        supplier=choice.item.offer.supplier,
        reference=progress and progress.purchase,
        state=holding and holding.state,
        on_trip=choice.on_trip,
        decision=Decision(
            turn=made.turn,
            version=made.event.version,
            round=made.round or 0,
            by="coordinator" if isinstance(made.body, events.GoalsSet) else "day-planner",
            seq=made.seq,
            refusals=tuple(refusal.seq for refusal in choice.refusals),
            replaces=tuple(each.mention() for each in earlier),
        ),
        wishes=tuple(serving.served(story, choice)),
        approval=_approval(choice),
        links=tuple(
            Link.model_validate(
                {"role": role, "when": scene.when, "text": text}
                | scene.event.model_dump(include={"seq", "hash", "actor"})
            )
            for scene, role, text in said
        ),
        namesakes=tuple(each.mention() for each in namesakes),
    )


def _find(story: Story, asked: str, day: int | None) -> tuple[Choice, list[Choice]]:
    named = story.named(asked, closest=True, day=day)
    # The same item may have been proposed, or reserved, in several rounds.
    ranked = sorted(named, key=lambda c: (c.on_trip, bool(c.holding), not c.dropped, c.made.seq))
    found = list({(c.item.offer.id, c.item.date, c.item.slot): c for c in ranked}.values())
    if not found:
        where = f" on day {day}" * (day is not None)
        raise BadQuery(f"trip {story.trip} has never had an item like {asked[:80]!r}{where}")
    standing = [each for each in found if each.on_trip and not each.went]
    if len(found) == 1:
        return found[0], []
    if len(standing) == 1 and len({each.item.offer.name for each in found}) == 1:
        return standing[0], [each for each in found if each not in standing]
    found.sort(key=lambda each: (each.day, each.item.starts))
    lines = [f"  {_candidate(each)}" for each in found[:MOST_CANDIDATES]]
    more = [f"  and {len(found) - len(lines)} more"] * (len(found) > len(lines))
    head = f"{asked[:80]!r} fits {len(found)} items. Give more of the name, its day or its id:"
    raise BadQuery("\n".join([head, *lines, *more]))


def _candidate(choice: Choice) -> str:
    item, holding = choice.mention(), choice.holding
    fate = f"{holding.state}, {holding.id}" if holding else "never reserved"
    return f"day {item.day} {item.slot}: {item.name} ({fate})"


def _rivals(one: Choice, other: Choice) -> bool:
    return one.first.slot == other.first.slot and bool({*one.first.dates} & {*other.first.dates})


def _replaced(story: Story, choice: Choice) -> dict[Choice, Scene]:
    """What last had its place, and why that went: one item, or for a stay maybe several."""
    found: dict[Choice, Scene] = {}
    for other in reversed(story.choices[: story.choices.index(choice)]):
        went = _made_room(other, choice)
        if not went or any(_rivals(other, each) for each in found):
            continue
        # One that was refused only along with the rest of its day has not been replaced.
        if other.holding or other.first.place != choice.first.place:
            found[other] = went
    return dict(reversed(found.items()))


def _made_room(other: Choice, choice: Choice) -> Scene | None:
    """Why an earlier rival was out of the way. A change that was over by then has no say."""
    if not _rivals(choice, other) or (other.dropped and other.dropped.seq < choice.made.seq):
        return None
    went = other.absence(choice.made)
    return None if went and choice.dropped and choice.dropped.seq < went.seq else went


def _links(story: Story, choice: Choice, earlier: dict[Choice, Scene]) -> Iterator[Said]:
    made, turn = choice.made, story.scene(choice.made.turn)
    words = telling.words(story, turn)
    asked = "; ".join(telling.details(turn, (), narrowed=False))
    yield turn, "asked", f'"{words}"' if words and not words.startswith("{") else asked
    for other, went in earlier.items():
        yield went, "replaces", f"{other.mention().name}, {_fate(story, other, went)}"
    for refusal in choice.refusals:
        if refusal not in earlier.values():
            yield refusal, "refused", _said(choice, refusal)
    where = f"day {made.about[choice].day} in round {made.round}, for version {made.event.version}"
    for scene in choice.scenes:
        price, id = scene.about[choice].price, scene.about[choice].reservation
        match scene.body:
            case events.GoalsSet():
                yield scene, "proposed", f"the Coordinator's goal for {where}"
            case events.DayReserved():
                own = f", as the day's own substitute on {where}" * (scene is made)
                yield scene, "reserved", f"at {price}{own}"
            case events.TripApproved(exit_fees=fees) if id and (fee := fees.get(id)):
                yield scene, "approved", f"cancelling it, at a fee of {fee}"
            case events.TripApproved(version=version, total=total):
                yield scene, "approved", f"at {price}, in version {version} at {total}"
            case _ if role := _ROLES.get(scene.event.type):
                yield scene, role, _said(choice, scene)
            case events.ItemsCarried() | events.Releasing():
                yield scene, "dropped", _departure(story, choice, scene)
    yield from _checked(story, choice)
    yield from _kept(choice)
    for later in story.choices[story.choices.index(choice) + 1 :] if choice.went else ():
        if later.holding and _rivals(choice, later) and later.dropped is choice.dropped:
            yield story.scene(later.holding.seq), "replaced", f"by {later.mention().name}"
            break


def _checked(story: Story, choice: Choice) -> Iterator[Said]:
    for scene, held in story.held_with(choice)[:1]:
        items = count(len(held.reservations), "item")
        yield scene, "checked", f"version {scene.event.version} is valid: {items} at {held.total}"


def _kept(choice: Choice) -> Iterator[Said]:
    for left, scene in choice.reprieves:
        unpaid = f", and the fee of {fee} was not paid" if (fee := _exit_fee(choice, left)) else ""
        why = f"version {scene.event.version} has it after all"
        if isinstance(body := scene.body, events.ChangeDropped):
            why = f"change {body.outcome}, so version {body.back_to} stands"
        yield scene, "kept", f"it stayed on the trip{unpaid}: {why}"


def _exit_fee(choice: Choice, scene: Scene) -> Money | None:
    assert isinstance(scene.body, events.ItemsCarried)
    fee = scene.body.left[choice.holding.id] if choice.holding else None
    return fee if fee and fee.minor else None


def _fate(story: Story, choice: Choice, went: Scene) -> str:
    if isinstance(went.body, events.ItemsCarried | events.Releasing):
        return _departure(story, choice, went)
    how = "lost" if isinstance(went.body, events.Step) else "refused"
    return f"which was {how}: {_said(choice, went)}"


def _said(choice: Choice, scene: Scene) -> str:
    """Without what a link's item and role already say."""
    said = narrate(scene.event, scene.body)
    return said.removeprefix(f"{choice.item.offer.name}: ").removeprefix("refused: ")


def _departure(story: Story, choice: Choice, scene: Scene) -> str:
    body, version = scene.body, scene.event.version
    if isinstance(body, events.ItemsCarried):
        cost = f", at a fee of {fee}" if (fee := _exit_fee(choice, scene)) else ""
        return f"left out of version {version}{cost}, {serving.unwanted(story, choice, scene)}"
    if isinstance(body, events.RolledBack):
        return telling.summary(story, scene)
    if isinstance(body, events.TripHeld | events.TripBooked):
        return f"let go as version {version} takes over"
    return f"let go: {narrate(scene.event, body)}"


def _approval(choice: Choice) -> Approval | None:
    found = None
    for scene in choice.scenes:
        if isinstance(scene.body, events.TripApproved):
            event, price = scene.event, scene.about[choice].price
            found = Approval(seq=event.seq, actor=event.actor, time=event.time, price=price)
        elif isinstance(scene.body, events.Step) and scene.body.progress.sent:
            break
    return found
