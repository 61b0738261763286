"""The origin and the cities after a turn."""

from wayhold.planning.listing import listing
from wayhold.planning.reader.draft import Claim
from wayhold.planning.reader.negation import Stance, Verdict
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.places import CITIES, role_of, tag_unknown_places
from wayhold.planning.reader.route import WITHIN, Route, city_of, read_count, read_order
from wayhold.planning.reader.tokens import CLAUSE_ENDS, Text, Token, use
from wayhold.planning.reader.turns.cues import SWAPS, Drop
from wayhold.planning.reader.turns.lifting import scopes
from wayhold.planning.reader.turns.turn import Turn, beside
from wayhold.trips.request import MAX_CITIES, Region

ADDS = "add|adding|also|too|as well|include|including|plus|stop|throw|fit|squeeze|then|via"
REPLACES = f"instead|{SWAPS}|make it|make that|destination|destinations|rather"
ONLY = "only|just"


def tag_stops(text: Text) -> None:
    for found in find(text, "n=NUM more|extra city|cities", "add n=NUM|a|another city|cities"):
        text.merge(found.first, found.last, "STOPS", whole(found["n"]))
    for found in find(
        text,
        "n=NUM less|fewer city|cities",
        "n=NUM city|cities less|fewer",
        "drop|remove|skip|cut n=NUM|a city|cities",
    ):
        text.merge(found.first, found.last, "STOPS", -(whole(found["n"]) or 0))
    for found in find(
        text,
        "reverse|flip|swap|switch|change the? city? order|route|cities of? the? cities|around?",
        "in? the? reverse|opposite|other|another|different order",
        "the other way round|around",
    ):
        if not found.last.next.among("to|:") and not (
            found.first.among("change") and found.last.among("cities|route")
        ):
            text.merge(found.first, found.last, "REVERSE")


def read_stops(turn: Turn, verdicts: dict[Token, Verdict]) -> Route:
    draft, request = turn.draft, turn.request
    _tag_unknown(turn)
    dropped = {word: cue for cue, words in scopes(turn) for word in words}
    gone: list[Claim] = []
    wanted: list[Claim] = []
    region = None
    for token in turn.text.every("PLACE"):
        place, stance = token.value, verdicts.get(token, Verdict(Stance.WANT))
        counted = token.before(WITHIN).tag == "CITIES" or token.next.among(CITIES)
        if stance.stance == Stance.UNSURE or role_of(token, started=True) == "aside":
            continue
        if place.region and (counted or not place.cities):
            if stance.stance == Stance.WANT:
                use(token)
                region = region if token in dropped else place.region
            continue
        city = Claim(city_of(draft, token), token, token)
        stance.use()
        use(token)
        is_rule = token in dropped and (
            stance.stance == Stance.REFUSE or dropped[token].value == Drop.WAIVE
        )
        if stance.stance == Stance.EASY or beside(token, "allow"):
            turn.lift("avoid", city.value)
        elif is_rule and isinstance(request.destination, Region):
            turn.lift("avoid" if stance.stance == Stance.REFUSE else "include", city.value)
        elif token in dropped and any(t.among("night|nights|order") for t in token.behind("DROP")):
            wanted.append(city)
        elif stance.stance == Stance.REFUSE or token in dropped:
            gone.append(city)
        elif _is_origin(turn, token, city.value):
            turn.trip["origin"] = city.value
        elif role_of(token, started=True) == "back" and city.value not in (
            turn.now_has("origin"),
            *turn.cities,
        ):
            draft.ask("Wayhold plans round trips. Can this one end at its origin, not {}?", token)
        elif city.value != turn.now_has("origin"):
            wanted.append(city)
    if any(city.value == request.origin for city in gone):
        gone = [city for city in gone if city.value != request.origin]
        if "origin" not in turn.trip and len(wanted) == 1:
            turn.trip["origin"] = wanted.pop().value
        elif "origin" not in turn.trip:
            draft.asked.append("Which city does the trip start from?")
    _change(turn, wanted, gone, region, _count(turn))
    _read_order(turn, wanted)
    return Route(
        turn.now_has("origin"), turn.now_has("destination"), {c.first: c.value for c in wanted}
    )


def _tag_unknown(turn: Turn) -> None:
    """Only a capitalised word is taken for a city that the inventory lacks."""
    plain = [word for word in turn.text.every("UNKNOWN|new") if not word.capital]
    for word in plain:
        word.used = True
    if not turn.text.every("LANDMARK|CUISINE"):
        tag_unknown_places(turn.draft)
    for word in plain:
        word.used = False


def _is_origin(turn: Turn, token: Token, city: str) -> bool:
    """`From Boulder`, unlike the `from Austin` of a leg between two stops."""
    named = beside(token, "origin") or (
        beside(token, "departure|starting") and beside(token, "city|point")
    )
    role = role_of(token, started=token.next.among("to") and city in turn.cities)
    return bool(named) or (role in ("from", "start") and city not in turn.cities)


def _count(turn: Turn) -> int | None:
    count = read_count(turn.draft)
    for token in turn.text.every("STOPS"):
        use(token)
        return int(turn.request.city_count + (token.value or 0))
    return int(count.value) if count else None


def _change(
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
            f"{listing(names, 'and')} is not all in {where.region}. Which cities should the trip visit?"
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


def _read_order(turn: Turn, wanted: list[Claim]) -> None:
    where = turn.now_has("destination")
    named = where if isinstance(where, tuple) else turn.cities
    if wanted and len({*named, *(city.value for city in wanted)}) > 1:
        read_order(turn.draft, wanted, named)
    for token in turn.text.every("REVERSE"):
        use(token)
        order = tuple(turn.stops) or turn.held("city_order")
        vague = "another" in token.word or "different" in token.word or "change" in token.word
        if vague and turn.lift("city_order") and len(turn.stops) != 2:
            continue
        if order and len(order) > 1 and (len(order) == 2 or not vague):
            turn.draft.wish("city_order", order[::-1], token)
        else:
            turn.draft.ask("Which order is {}? Name the cities, as in Austin then Dallas.", token)
