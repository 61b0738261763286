"""The wishes that lead from an item that the trip has to another, cheaper or better one."""

from decimal import Decimal
from math import ceil

from wayhold.planning.reader.negation import Stance
from wayhold.planning.reader.tokens import Token
from wayhold.planning.reader.turns.turn import Turn
from wayhold.trips.clock import MINUTE
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.offers import Kind, Leg

RATING_STEP = Decimal("0.1")
SAVING = Decimal("0.1")
"""The least share of its price that makes an item cheaper enough to be worth a change."""


def avoid(turn: Turn, items: list[Item], noun: Token) -> None:
    for item in items:
        turn.imply("place", Stance.REFUSE, noun, key=item.offer.name)


def _lowered(amount: Money, price: Money) -> Money:
    """The amount, less the saving on a price that is part of it."""
    return Money(minor=amount.minor - ceil(price.minor * SAVING), currency=amount.currency)


def _others(turn: Turn, items: list[Item]) -> list[Item]:
    return [one for one in turn.ahead if one.offer.kind == items[0].offer.kind and one not in items]


def _release(turn: Turn, items: list[Item]) -> None:
    for item in items:
        turn.lift("include", item.offer.name)


def spend_less(turn: Turn, items: list[Item], noun: Token) -> None:
    """Caps the kind below its cost. One item that is pointed at also has to go."""
    kind = items[0].offer.kind
    price = Money.sum((item.price for item in items), turn.request.trip_currency)
    turn.imply("caps", _lowered(turn.cost(kind), price), noun, key=kind)
    if len(items) == 1 and kind != Kind.TRANSPORT:
        avoid(turn, items, noun)


def _cheaper_stay(turn: Turn, items: list[Item], noun: Token) -> None:
    """A nightly cap binds every stay, so it serves only where the others are cheaper already."""
    limit = _lowered(items[0].offer.price, items[0].offer.price)
    _release(turn, items)
    if len(items) == 1 and all(other.offer.price <= limit for other in _others(turn, items)):
        turn.imply("nightly_cap", limit, noun)
    else:
        spend_less(turn, items, noun)


def _better(turn: Turn, items: list[Item], noun: Token) -> None:
    now = min(item.offer.rating for item in items)
    least = now + RATING_STEP
    if now and least <= 5 and all(other.offer.rating >= least for other in _others(turn, items)):
        _release(turn, items)
        turn.imply("min_rating", least, noun, key=items[0].offer.kind)
    else:
        turn.draft.ask(
            f"The {{}} is {f'rated {now}' if now else 'unrated'}, and a lowest rating binds the"
            ' whole trip. Which rating should that be? Or ask for "a different" one.',
            noun,
        )


WAYS = {"other": avoid, "cheaper": _cheaper_stay, "better": _better}


def retime(turn: Turn, way: str, items: list[Item], noun: Token) -> None:
    """A request can't name a leg, only the times at which the way out and the way home go."""
    origin = turn.request.origin
    for item in items:
        leg, limit = item.offer, item.starts + (MINUTE if way == "later" else -MINUTE)
        timed = isinstance(leg, Leg) and leg.departs is not None and origin in (leg.city, leg.to)
        if way in ("later", "earlier") and timed and limit.date() == item.starts.date():
            legs = "outbound" if leg.city == origin else "return"
            side = "earliest" if way == "later" else "latest"
            turn.imply("window", limit.time(), noun, key=(legs, "departs", side))
        else:
            turn.draft.ask(
                f"The {{}} leaves {leg.city} at {item.starts:%H:%M}. When should the way out or"
                ' the way home leave? Say "a later flight home" or "leave after 2pm".',
                noun,
            )
