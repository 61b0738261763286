"""What a turn can't change about a trip that stands, and what it needn't look up again."""

import datetime as dt
from collections.abc import Sequence

from wayhold.planning.reader.lexicon import Lexicon
from wayhold.planning.reader.names import Gazetteer
from wayhold.planning.reader.resolve import local_time, resolve_in
from wayhold.planning.reader.turns.sums import other_currency
from wayhold.planning.reader.wording import unclear
from wayhold.trips.itinerary import Item
from wayhold.trips.offers import Kind
from wayhold.trips.reading import Landmark, Unclear, Understood
from wayhold.trips.request import Request


def places_of(request: Request) -> list[str]:
    both = (request, request.if_possible)
    return [place for wishes in both for place in (*wishes.include, *wishes.avoid)]


def landmarks_of(request: Request, items: Sequence[Item], names: Gazetteer) -> list[Landmark]:
    """Those that the trip has or names. An outside supplier's are in no catalogue."""
    offers = [item.offer for item in items if item.offer.kind != Kind.TRANSPORT]
    had = {one.name: Landmark(name=one.name, city=one.city, kind=one.kind) for one in offers}
    named = (
        place for place in places_of(request) if place not in had and place not in names.by_name
    )
    return [*had.values(), *(Landmark(name=name, city="", kind=Kind.ATTRACTION) for name in named)]


async def names_for(request: Request, items: Sequence[Item], lexicon: Lexicon) -> Gazetteer:
    vocabulary = await lexicon.vocabulary()
    served = (
        name for item in items if item.offer.kind == Kind.MEAL for name in item.offer.cuisines
    )
    cuisines = dict.fromkeys((*served, *vocabulary.cuisines, *_cuisines_of(request)))
    return Gazetteer(vocabulary.model_copy(update={"cuisines": tuple(cuisines)}))


def _cuisines_of(request: Request) -> list[str]:
    both = (request, request.if_possible)
    wanted = [cuisine.name for wishes in both for cuisine in wishes.cuisines]
    return wanted + [name for wishes in both for name in wishes.avoid_cuisines]


async def resolve_change(
    names: Gazetteer,
    asked: Request,
    request: Request,
    known: Sequence[Landmark],
    lexicon: Lexicon,
    now: dt.datetime,
) -> Understood | Unclear:
    currency, amounts = request.trip_currency, (*asked.amounts(), *asked.if_possible.amounts())
    stated = amounts[0].currency if amounts else (asked.currency or currency).upper()
    if stated != currency:
        return unclear([other_currency(currency, "each amount")])
    local = local_time(names, request.origin, now)
    if refusal := not names.vocabulary.historical and _travelled(
        names, asked, request, local.date()
    ):
        return unclear([refusal])
    settled = {*(landmark.name for landmark in known), *_cuisines_of(request)}
    asked = asked.model_copy(update={"currency": currency})
    return await resolve_in(names, asked, lexicon, now, standing=request, settled=settled)


def _travelled(names: Gazetteer, new: Request, old: Request, today: dt.date) -> str | None:
    """The question to ask where the change is to days that are over."""
    same_origin = any(city.name == old.origin for city in names.cities_called(new.origin))
    if old.start < today and not (new.start == old.start and same_origin):
        return (
            f"The trip left {old.origin} on {old.start}, and that can't change."
            " Should it end on another day?"
        )
    if new.end != old.end and new.end < today:
        return f"The return, {new.end}, is in the past: today is {today}. When does the trip end?"
    return None
