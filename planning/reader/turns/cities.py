"""The destination, once cities have been added, skipped or swapped."""

from wayhold.planning.listing import listing
from wayhold.planning.reader.draft import Claim
from wayhold.planning.reader.negation import Stance
from wayhold.planning.reader.tokens import CLAUSE_ENDS
from wayhold.planning.reader.turns.cues import SWAPS
from wayhold.planning.reader.turns.turn import Turn, beside
from wayhold.trips.request import MAX_CITIES, Region

ADDS = "add|adding|also|too|as well|include|including|plus|stop|throw|fit|squeeze|then|via"
REPLACES = f"instead|{SWAPS}|make it|make that|destination|destinations|rather"
ONLY = "only|just"


def change_cities(
    turn: Turn, wanted: list[Claim], gone: list[Claim], region: str | None, count: int | None
) -> None:
    where, asked = turn.request.destination, turn.draft.asked
    if count is not None and not 1 <= count <= MAX_CITIES:
        asked.append(f"A trip visits 1 to {MAX_CITIES} cities, not {count}. How many?")
        return
    names = list(dict.fromkeys(city.value for city in wanted))
    whole_list = count == len(names) or any(_is_whole_list(turn, city, gone) for city in wanted)
    regions = {
        turn.draft.names.by_name[name].region for name in names if name in turn.draft.names.by_name
    }
    if names and whole_list:
        _set_cities(turn, names)
    elif region and not (names and count is None and regions == {region}):
        _set_region(turn, Region(region=region, cities=count or turn.request.city_count))
        _pick(turn, wanted, gone)
    elif isinstance(where, Region) and regions <= {where.region}:
        new = [c for c in wanted if c.value not in turn.stops and beside(c.first, "add|adding")]
        more = len(new) if turn.stops and not gone else 0
        if count or more:
            turn.trip["destination"] = where.model_copy(
                update={"cities": count or where.cities + more}
            )
        _pick(turn, wanted, gone)
    elif isinstance(where, Region) and not turn.stops:
        asked.append(
            f"The trip stays in {where.region}, which doesn't have {listing(names, 'and')}."
            " Which cities should it visit?"
        )
    elif wanted or gone or count:
        _edit_list(turn, wanted, gone, count)


def _is_whole_list(turn: Turn, city: Claim, gone: list[Claim]) -> bool:
    """`Only Austin`, `change the destination to Dallas`, or `Dallas instead` of the one city."""
    token = city.first
    if token.before("in|to|visit|do|see|go|want|stay").among(ONLY) or token.next.among("only"):
        return True
    replaces = beside(token, REPLACES) and not gone and not beside(token, ADDS)
    sole = turn.request.city_count == 1 and city.value not in turn.cities
    routed = "origin" in turn.trip and token.prev.among("to") and token.prev.prev.tag == "PLACE"
    return bool(routed or (replaces and (sole or beside(token, "destination|destinations"))))


def _edit_list(turn: Turn, wanted: list[Claim], gone: list[Claim], count: int | None) -> None:
    draft, cities = turn.draft, list(turn.cities)
    leaving = [city.value for city in gone if city.value in cities]
    new = list({city.value: city for city in wanted if city.value not in cities}.values())
    kept = {city.value for city in wanted} >= set(cities)
    for city in new:
        said = beside(city.first, ADDS, CLAUSE_ENDS) or beside(
            city.first, "before|after|first|last"
        )
        if not (gone or kept or said or count):
            draft.ask(f"Is {{}} as well as {listing(cities, 'and')}, or instead?", city.first)
    for old, city in zip(leaving, new, strict=False):
        cities[cities.index(old)] = city.value
        if len(leaving) == len(new):
            _rename(turn, old, city.value)
    cities = [name for name in cities if name not in leaving]
    cities += [city.value for city in new if city.value not in cities]
    if not cities:
        draft.asked.append("That leaves no city to visit. Where does the trip go instead?")
    elif count and count != len(cities):
        draft.asked.append(
            f"The trip visits {listing(cities, 'and')}. Which {count} should it visit?"
        )
    else:
        _set_cities(turn, cities)


def _rename(turn: Turn, old: str, new: str) -> None:
    """A city that stands in for another takes its nights and its place in the order."""
    for terms in (turn.hard, turn.soft):
        if nights := terms.get("city_nights", old):
            terms.drop("city_nights", old)
            terms.put("city_nights", new, nights)
        if old in (order := terms.get("city_order") or ()):
            terms.put("city_order", None, tuple(new if city == old else city for city in order))


def _set_cities(turn: Turn, cities: list[str]) -> None:
    same = isinstance(turn.request.destination, tuple) and set(cities) == set(turn.cities)
    turn.trip["destination"] = turn.request.destination if same else tuple(cities)
    for city in cities:
        turn.lift("avoid", city)
    _forget(turn, set(turn.draft.names.by_name) - set(cities))


def _set_region(turn: Turn, region: Region) -> None:
    turn.trip["destination"] = region
    _forget(turn, set(turn.draft.names.by_name) - set(turn.draft.names.cities_of(region)))


def _forget(turn: Turn, cities: set[str]) -> None:
    """Takes out the hard wishes about cities that the trip no longer visits."""
    for field in ("include", "city_nights"):
        for city in cities.intersection(turn.hard.keys_of(field)):
            turn.hard.drop(field, city)
    if not cities.isdisjoint(order := turn.hard.get("city_order") or ()):
        turn.hard.put("city_order", None, tuple(city for city in order if city not in cities))


def _pick(turn: Turn, wanted: list[Claim], gone: list[Claim]) -> None:
    """In a region, the planner picks the cities, so these are wishes."""
    for city in wanted:
        if not beside(city.first, "night|nights"):
            turn.draft.wish("place", Stance.WANT, city.first, key=city.value)
    for city in gone:
        if (
            city.first.prev.word.startswith("leave out")
            and city.value not in turn.stops
            and turn.lift("include", city.value)
        ):
            continue
        _forget(turn, {city.value})
        turn.lift("include", city.value)
        turn.hard.put("avoid", city.value)
