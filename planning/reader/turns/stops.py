"""The origin and the cities after a turn."""

from wayhold.planning.reader.draft import Claim
from wayhold.planning.reader.negation import Stance, Verdict
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.places import CITIES, role_of, tag_unknown_places
from wayhold.planning.reader.route import WITHIN, Route, city_of, read_count, read_order
from wayhold.planning.reader.tokens import SEGMENT_ENDS, Text, Token, use
from wayhold.planning.reader.turns.cities import change_cities
from wayhold.planning.reader.turns.cues import Drop
from wayhold.planning.reader.turns.pointing import NOUN
from wayhold.planning.reader.turns.turn import Turn, beside, set_aside
from wayhold.trips.request import Region


def tag_stops(text: Text) -> None:
    for found in find(text, "NUM of the|our|my|those NUM? cities|stops|destinations"):
        if found.first.value == 1 and found.last.next.among("has|must|should|needs|is|to|be"):
            text.rename(found.first, found.last, "include")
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
    dropped = draft.dropped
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
        if city.value in turn.cities and _only_locates(token):
            token.used = len(turn.cities) == 1 and token not in dropped
            continue
        stance.use()
        use(token)
        is_rule = token in dropped and (
            stance.stance == Stance.REFUSE or dropped[token].value == Drop.WAIVE
        )
        if stance.stance == Stance.EASY:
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
    swapped = (city for city in gone if dropped.get(city.first, city.first).value == Drop.SWAP)
    if not (wanted or region) and (old := next(swapped, None)):
        draft.ask("Which city of the inventory takes the place of {}?", old.first)
    change_cities(turn, wanted, gone, region, _count(turn))
    _read_order(turn, wanted)
    return Route(
        turn.now_has("origin"), turn.now_has("destination"), {c.first: c.value for c in wanted}
    )


def _tag_unknown(turn: Turn) -> None:
    """Only a capitalised word is taken for a city that the inventory lacks."""
    if not turn.text.every("LANDMARK|CUISINE"):
        with set_aside([word for word in turn.text.every("UNKNOWN|new") if not word.capital]):
            tag_unknown_places(turn.draft)


def _only_locates(city: Token) -> bool:
    """The city of `no Thai in Houston` and `forget the hotel in Houston` is not what changes."""
    before = [word for word in city.behind(SEGMENT_ENDS) if not word.among("stay|return")]
    about_a_thing = any(word.among(f"{NOUN}|CUISINE|ROOM|RULE|LANDMARK") for word in before)
    placed = city.prev.among("in|at|to") and not beside(city, "night|nights|first|last|before|then")
    return (about_a_thing and placed) or city.next.among(NOUN)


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
