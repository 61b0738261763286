"""Where the trip starts, where it goes, and which cities it takes in or leaves out."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

from wayhold.planning.reader.draft import Claim, Draft, replaces
from wayhold.planning.reader.negation import Stance, Verdict
from wayhold.planning.reader.patterns import find
from wayhold.planning.reader.places import CITIES, STARTS, Place, Role, role_of, tag_unknown_places
from wayhold.planning.reader.tokens import Token, use
from wayhold.trips.request import MAX_CITIES, Region

THEN = "then|followed|before|finally|afterwards|after|onward|onwards"
WITHIN = "the|in|within|across|around|throughout|of|state|located|cities"


@dataclass
class Route:
    origin: str | None = None
    destination: Region | tuple[str, ...] | None = None
    stops: dict[Token, str] = field(default_factory=dict)
    """Each mention of a city to visit."""


def read_route(draft: Draft, verdicts: dict[Token, Verdict]) -> Route:
    tag_unknown_places(draft)
    roles: dict[Role, list[Token]] = defaultdict(list)
    for token in draft.text.every("PLACE"):
        roles[role_of(token, bool(roles["from"] or roles["start"]))].append(token)
    # After `from Denver`, `starting in Austin` names the first stop.
    visits = roles["to"] + (roles["start"] if roles["from"] else [])
    visits.sort(key=lambda token: token.start)
    route = Route(_read_origin(draft, roles["from"] or roles["start"], visits))
    for token in roles["back"]:
        use(token)
        if route.origin and city_of(draft, token) != route.origin:
            draft.ask("Wayhold plans round trips. Can this one end at its origin, not {}?", token)
    _read_destination(draft, route, visits, verdicts)
    on_route = {route.origin, *route.stops.values()}
    for token in roles["aside"]:
        if any(city.name in on_route for city in token.value.cities):
            use(token)
    for token in draft.text.every("airport"):
        token.used = token.prev.tag == "PLACE"
    return route


def _read_origin(draft: Draft, origins: list[Token], visits: list[Token]) -> str | None:
    reached = {token.value: token.start for token in reversed(visits)}
    claims: list[Claim] = []
    for token in origins:
        use(token)
        later_leg = claims and reached.get(token.value, token.start) < token.start
        if not later_leg:
            claims.append(Claim(city_of(draft, token), token, token))
        if token.next.among("or") and token.next.next.tag == "PLACE":
            draft.ask("Which city does the trip start from: {}?", token, token.next.next)
    if origin := draft.settle(claims, "the origin"):
        return str(origin.value)
    draft.asked.append("Which city does the trip start from?")
    return None


def city_of(draft: Draft, token: Token) -> str:
    """The inventory's name, or else the words as written, with a question about them."""
    if len(token.value.cities) == 1:
        return str(token.value.cities[0].name)
    written = draft.text.written(token)
    draft.ask_lazily(partial(draft.names.which_city, written))
    return written


def read_count(draft: Draft) -> Claim | None:
    counts = []
    for token in draft.text.every("CITIES"):
        use(token)
        before = token.before("or|to|-")
        bounded = before.among("MORE|LESS") and not before.among("over|within")
        if bounded or (before.tag == "NUM" and before is not token.prev):
            draft.ask("Exactly how many cities should the trip visit? It says {}.", before, token)
        elif not 1 <= (token.value or 0) <= MAX_CITIES:
            draft.ask(f"A trip visits 1 to {MAX_CITIES} cities, not {{}}. How many?", token)
        else:
            counts.append(Claim(token.value, token, token))
    return draft.settle(counts, "the number of cities")


def _read_destination(
    draft: Draft, route: Route, visits: list[Token], verdicts: dict[Token, Verdict]
) -> None:
    count = read_count(draft)
    regions, stops = _sort_visits(draft, visits, verdicts, count)
    if len(visits) > 1 or count:
        stops = [stop for stop in stops if stop.value != route.origin]  # The way home.
    region = draft.settle(regions, "the region")
    route.stops = {stop.first: stop.value for stop in stops}
    named = tuple(dict.fromkeys(route.stops.values()))
    cities = [draft.names.by_name[name] for name in named if name in draft.names.by_name]
    outside = [city.name for city in cities if region and city.region != region.value]
    if region and outside:
        draft.asked.append(f"{outside[0]} is not in {region.value}. Where does the trip go?")
    elif named and (count is None or count.value == len(named)):
        route.destination = named
    elif region and count and count.value > len(named):
        route.destination = Region(region=region.value, cities=count.value)
    elif count:
        draft.ask("Which are the {}? Name them all, or name a region.", count.first)
    elif region:
        draft.asked.append(f"Which cities in {region.value} should the trip visit, or how many?")
    else:
        draft.asked.append("Where does the trip go? Name a city, or so many cities in a region.")
    for stop in stops:
        subject = "place" if isinstance(route.destination, Region) else "stop"
        draft.wish(subject, Stance.WANT, stop.first, key=stop.value)
    if len(named) > 1:
        read_order(draft, stops, named)


def _sort_visits(
    draft: Draft, visits: list[Token], verdicts: dict[Token, Verdict], count: Claim | None
) -> tuple[list[Claim], list[Claim]]:
    """The regions and the cities to visit. Cities to skip become wishes."""
    regions: list[Claim] = []
    stops: list[Claim] = []
    verdicts = {token: verdicts.get(token, Verdict(Stance.WANT)) for token in visits}
    wanted = [token.value for token in visits if verdicts[token].stance != Stance.REFUSE]
    sole = len({place.region or place for place in wanted}) == 1
    for token, verdict in verdicts.items():
        place: Place = token.value
        counted = token.before(WITHIN).tag == "CITIES" or token.next.among(CITIES)
        if verdict.stance == Stance.REFUSE:
            if place.cities:
                verdict.use()
                draft.wish("place", Stance.REFUSE, token, key=city_of(draft, token))
            continue
        if verdict.stance == Stance.UNSURE and not sole and (regions or stops):
            continue
        use(token)
        if place.region and (counted or not place.cities or (sole and count and count.value > 1)):
            regions.append(Claim(place.region, token, token))
        elif counted and not place.cities:
            regions.append(Claim(written := draft.text.written(token), token, token))
            draft.ask_lazily(partial(draft.names.which_region, written))
        elif not (verdict.stance == Stance.EASY and regions):
            stop = Claim(city_of(draft, token), token, token)
            if stops and replaces(stop, stops[-1]):
                stops.pop()
            elif stops and token.before("maybe|to|perhaps").among("or|/"):
                draft.ask("Which city should the trip visit: {}?", stops[-1].first, token)
            stops.append(stop)
    return regions, stops


def read_order(draft: Draft, stops: list[Claim], named: tuple[str, ...]) -> None:
    as_listed = any(find(draft.text, "in that|this order"))
    order: list[str] = []
    for earlier, later in pairwise(stops):
        between = list(later.first.behind("PLACE"))
        link = between[0] if len(between) == 1 else later.first
        if link.among("after|via|through"):
            order += [later.value, earlier.value]
        elif as_listed or link.among("to") or any(token.among(THEN) for token in between):
            order += [earlier.value, later.value]
    for stop in () if order else stops:
        token, lead = stop.first, stop.first.before("in|at|to|visit|stop|is")
        first = token.next.among("first") or lead.among(f"first|{STARTS}")
        last = token.next.among("last") or lead.among("end|ending|finish|finishing")
        if (first or last) and len(named) == 2:
            order = list(named if (named[0] == stop.value) == first else reversed(named))
        elif first or last:
            token.used = False  # A request can't hold half an order, so it is reported.
    if order:
        draft.wish("city_order", tuple(dict.fromkeys(order)), stops[-1].first)
