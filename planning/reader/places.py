"""Where the trip starts, where it goes, and which cities it takes in or leaves out."""

from dataclasses import dataclass, field
from itertools import pairwise

from wayhold.planning.reader.draft import Claim, Draft, corrects
from wayhold.planning.reader.names import country, state
from wayhold.planning.reader.naming import spans_named
from wayhold.planning.reader.negation import Stance, Verdict
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.party import UNITS
from wayhold.planning.reader.patterns import find, match_at
from wayhold.planning.reader.tokens import Text, Token, use
from wayhold.trips.places import City
from wayhold.trips.request import MAX_CITIES, Region

CITIES = "city|cities|town|towns|destinations|locations|places|stops|locales|spots"
KINDS = (
    "different|distinct|separate|unique|various|diverse|major|other|beautiful|exciting|vibrant"
    "|charming|interesting|key|main|popular|individual|specific|wonderful|lovely|great|scenic"
    "|notable|select|selected|additional|more|fascinating|amazing|picturesque|prominent|of|it|is|the"
)
LEAVES = "depart|departs|departing|departure|leave|leaves|leaving|exiting"
STARTS = (
    "start|starts|starting|begin|begins|beginning|commence|commences|commencing|originate"
    "|originates|originating|initiate|initiating|embark|embarking|launch|launching|started"
)
RETURNS = "back|return|returning|returns|home"
LIVES = "live|living|based|located|reside|residing|origin|home|hometown|currently|source"
TOWARDS = (
    "to|in|into|toward|towards|for|visit|visiting|visits|see|seeing|explore|exploring|tour|touring"
    "|destination|at|via|through|then|including|include|cover|covering|around|across|of"
)
PREFIXES = "north|south|east|west|new|fort|port|lake|san|santa|st|saint"
DECOR = "the|city|town|of|beautiful|sunny|lovely|vibrant|charming|scenic|bustling|great|state|:"


@dataclass(frozen=True)
class Place:
    """`New York` can be both a city and a region. With neither, the name is unknown."""

    cities: tuple[City, ...] = ()
    region: str | None = None


@dataclass
class Route:
    origin: str | None = None
    destination: Region | tuple[str, ...] | None = None
    stops: dict[Token, str] = field(default_factory=dict)
    """Each mention of a city to visit."""


def tag_places(draft: Draft) -> None:
    text, names = draft.text, draft.names
    index = {form: form for form in (*names.cities, *names.regions)}
    for first, last, form in spans_named(text, index):
        cued = first.prev.among(f"from|{TOWARDS}") or first.next.among("to")
        common = first is last and (first.tag != "UNKNOWN" or len(form) == 2)
        if common and not (first.capital or text.written(first).isupper() or cued):
            continue
        if common and first.tag != "UNKNOWN" and first.next.among("PLAIN") and not first.capital:
            if not first.next.among("to|from|for|on|and|in|with|then|next"):
                continue
        place = Place(tuple(names.cities.get(form, ())), names.regions.get(form))
        if (
            first.prev.among(PREFIXES)
            and place.cities
            and not first.prev.prev.among("head|heading")
        ):
            first, place = first.prev, Place()
        if (suffix := last.next).among("state") and place.region:
            last, place = suffix, Place(region=place.region)
        elif first.prev.among("of") and first.prev.prev.among("state") and place.region:
            place = Place(region=place.region)
        elif place.cities and (
            suffix.among("city") or first.prev.prev.among("city") and first.prev.among("of")
        ):
            place = Place(place.cities)
        text.merge(first, last, "PLACE", place)


def tag_areas(draft: Draft) -> None:
    """Counts of cities, and the states that follow cities. Dates must be tagged by now."""
    counted = _tag_counts(draft)
    for token in draft.text.every("PLACE"):
        if token.prev.next is token:
            _take_qualifier(draft, token, counted)


def _tag_counts(draft: Draft) -> bool:
    for found in find(
        draft.text,
        f"a couple|pair of? {KINDS}* {CITIES}",
        f"a trio of {KINDS}* {CITIES}",
        f"n=NUM {KINDS}|,|and* place=PLACE? 's? {KINDS}* noun={CITIES}",
        "n=a|any single? place=PLACE? noun=city|town",
        "somewhere|anywhere",
    ):
        number, noun = found.named.get("n"), found.named.get("noun")
        if noun and not noun.among("city|cities|town|towns|destinations"):
            if not (
                noun.after("the|state|of|in|within|across").tag == "PLACE" or "place" in found.named
            ):
                continue
        if not (number and number.tag == "NUM") and not found.first.next.among("couple|pair|trio"):
            if found.last.after("in|within").tag != "PLACE" and "place" not in found.named:
                continue
        count = {"couple": 2, "pair": 2, "trio": 3}.get(found.first.next.word)
        count = count or (whole(number) if number and number.tag == "NUM" else 1)
        last = found["place"].prev if "place" in found.named else found.last
        draft.text.merge(found.first, last, "CITIES", count)
    for found in find(draft.text, "n=NUM PLAIN|UNKNOWN PLAIN|UNKNOWN? cities|towns"):
        # The `coastal` of `2 coastal cities` stays, to be reported.
        if not found.first.next.among(f"{UNITS}|and|to|in|for|visiting"):
            draft.text.merge(found.first, found.first, "CITIES", whole(found["n"]))
            adjective = found.last.prev
            for form, region in draft.names.regions.items():
                if adjective.word.startswith(form[:-1]) and adjective.word.endswith("an"):
                    draft.text.merge(adjective, adjective, "PLACE", Place(region=region))  # Texan
    return "CITIES" in draft.text.present


def _take_qualifier(draft: Draft, token: Token, counted: bool) -> None:
    """`Austin, TX`, `Portland (Oregon)`, `Paris, France`."""
    place: Place = token.value
    area = token.after(",|(|in")
    if not place.cities or area.opens_line or area.prev.prev.start > token.end:
        return
    marked = token.next.among(",|(")
    written = draft.text.written(area)
    if area.tag == "PLACE":
        if not area.value.region and len(written) > 4:
            return
    elif area.tag == "UNKNOWN" or area.among("new") or (len(written) == 2 and written.isalpha()):
        if area.tag != "UNKNOWN" and not (written.isupper() or area.capital or marked):
            return
        if area.next.tag == "UNKNOWN" and state(draft.text.written(area, area.next)):
            area = area.next
            written = draft.text.written(area.prev, area)
        if not (state(written) or (marked and country(written))):
            return
    else:
        return
    inside = tuple(city for city in place.cities if draft.names.lies_in(city, written))
    if not inside:
        a_city = area.tag == "PLACE" and (area.value.cities or counted or token.next.among("in"))
        if a_city or area.tag == "PLAIN":
            return
    elif area.tag == "PLAIN" and not written.isupper() and area.next.tag == "PLACE":
        return
    last = area.next if token.next.among("(") and area.next.among(")") else area
    draft.text.merge(token, last, "PLACE", Place(inside))


def read_route(draft: Draft, verdicts: dict[Token, Verdict]) -> Route:
    _tag_unknown_places(draft)
    roles: dict[str, list[Token]] = {"from": [], "start": [], "back": [], "to": [], "aside": []}
    for token in draft.text.every("PLACE"):
        roles[_role(token, bool(roles["from"] or roles["start"]))].append(token)
    # `From Denver, starting in Austin` names the first stop, and `from Austin to Dallas` a later leg.
    origins = roles["from"] or roles["start"]
    visits = sorted(roles["to"] + roles["start"] * bool(roles["from"]), key=lambda t: t.start)
    reached = {token.value: token.start for token in reversed(visits)}
    legs = [t for t in origins[1:] if reached.get(t.value, t.start) < t.start]
    claims = [Claim(_city(draft, token), token, token) for token in origins if token not in legs]
    route = Route()
    if origin := draft.settle(claims, "the origin"):
        route.origin = origin.value
        if (other := origin.first.next.next).tag == "PLACE" and origin.first.next.among("or"):
            draft.ask("Which city does the trip start from: {}?", origin.first, other)
    else:
        draft.asked.append("Which city does the trip start from?")
    for token in roles["back"]:
        if _city(draft, token) != route.origin and route.origin:
            draft.ask(
                "Wayhold plans round trips. Should this one end at its origin, not {}?", token
            )
    for token in (*origins, *roles["back"]):
        use(token)
    _read_destination(draft, route, visits, verdicts)
    for token in roles["aside"]:
        if {city.name for city in token.value.cities} & {route.origin, *route.stops.values()}:
            use(token)
    for found in find(draft.text, "airport|area"):
        if found.first.prev.tag == "PLACE":
            found.use()
    return route


def _tag_unknown_places(draft: Draft) -> None:
    """A name that the inventory lacks is a place where the words around it need one."""
    text = draft.text
    known = {_role(token, False) for token in text.every("PLACE")}
    for token in text.every("UNKNOWN|new"):
        if token.prev.next is not token or token.tag == "PLACE":
            continue
        last = token
        for later in list(token.ahead())[:3]:
            if later.used or not (
                later.tag == "UNKNOWN" or (later.capital and later.tag == "PLAIN")
            ):
                break
            last = later
        if token.tag != "UNKNOWN" and last is token:
            continue
        lead, area = token.before(DECOR), last.after(",")
        placed = area.tag == "PLACE" and area.value.region and not area.value.cities
        listed = token.capital and (
            (
                lead.among("and|then|to")
                and lead.before(",|and").tag == "PLACE"
                and last.next.tag != "PLAIN"
            )
            or (
                lead.among("and|then|to")
                and lead.before(",|and").tag == "PLACE"
                and last.next.among("from|on|for|in|with|between")
            )
            or (
                last.next.among("and|then")
                and last.next.next.tag == "PLACE"
                and lead.among("to|visit|visiting")
            )
        )
        starts = lead.among(f"from|{LEAVES}") or (
            last.next.among("to") and last.next.next.tag == "PLACE"
        )
        goes = lead.among("to|in|visit|visiting") and (
            token.capital or not token.next.among("a|the|my|our")
        )
        if placed and (starts or goes) and last.next is not area:
            text.merge(token, area, "PLACE", Place())
        elif listed or (starts and not known & {"from", "start"}) or (goes and "to" not in known):
            region = draft.names.region_called(text.written(token, last))
            text.merge(token, last, "PLACE", Place(region=region))
            known.add(_role(token, False))


def origin_of(text: Text) -> Place | None:
    """The first place that the trip is said to leave from."""
    return next(
        (t.value for t in text.every("PLACE") if _role(t, False) in ("from", "start")), None
    )


def _role(token: Token, started: bool) -> str:
    lead = token.before(DECOR)
    verb = lead.before(
        "our|my|the|this|trip|journey|travels|adventure|tour|vacation|off|out|DATE|on|,"
    )
    if (
        lead.among("from|ex")
        or (lead.among("out") and token.prev.among("of"))
        or lead.among(LEAVES)
    ):
        return "from"
    if lead.word.endswith(" out") and token.prev.among("of"):
        return "from"
    label = token.before(f"{DECOR}|is|be|will|being|point|location|place|as")
    if label.among(f"{LEAVES}|{STARTS}|{LIVES}") or token.next.among("based"):
        return "from"
    if match_at(token.next, f"as|is|being the|our|my|a? {STARTS}|{LEAVES}|{LIVES}"):
        return "from"
    if lead.among("in|at"):
        if verb.among(f"{LIVES}|{LEAVES}") and not verb.prev.among("PERSON|who"):
            return "from"
        if verb.among(STARTS) or verb.word.endswith((" off", " out")) or verb.among("am|are"):
            return "start"
        if verb.among("lives|live|born|up|was|were|lived"):
            return "aside"
    if lead.among("to|in") and verb.among(RETURNS):
        return (
            "back" if started and not (verb.among("back") and verb.prev.among("going|go")) else "to"
        )
    if verb.among("been|went") or token.next.among("style") or lead.among("am|is|named"):
        return "to" if token.before(f"{DECOR}|is").among("destination") else "aside"
    onward = token.next.among("to|-") or (token.next.joined and token.next.tag == "PLACE")
    if onward and not started and not lead.among("to|visit|visiting|in"):
        return "from"
    return "to"


def _city(draft: Draft, token: Token) -> str:
    """The inventory's name, or else the words as written, with a question about them."""
    if len(token.value.cities) == 1:
        return str(token.value.cities[0].name)
    written = draft.text.written(token)
    draft.asked.append(draft.names.which_city(written))
    return written


def _read_destination(
    draft: Draft, route: Route, visits: list[Token], verdicts: dict[Token, Verdict]
) -> None:
    counts = [Claim(token.value, token, token) for token in draft.text.every("CITIES")]
    for claim in counts:
        use(claim.first)
        doubt = claim.first.before("or|to|-")
        if (
            doubt.among("MORE|LESS")
            and not doubt.among("over|within")
            or (doubt.tag == "NUM" and not doubt.used)
        ):
            draft.ask(
                "Exactly how many cities should the trip visit? It says {}.", doubt, claim.last
            )
    counted = draft.settle(counts, "the number of cities")
    regions, stops = _sort_visits(draft, route, visits, verdicts, counted)
    region = draft.settle(regions, "the region")
    route.stops = {stop.first: stop.value for stop in stops}
    named = tuple(dict.fromkeys(route.stops.values()))
    count = counted.value if counted else len(named)
    outside = [
        stop
        for stop in stops
        if region
        and stop.value in draft.names.by_name
        and draft.names.by_name[stop.value].region != region.value
    ]
    if region and outside:
        draft.ask(
            f"{{}} is not in {region.value}. Which cities should the trip visit?", outside[0].first
        )
    elif named and count == len(named):
        route.destination = named
    elif region and counted and len(named) < count <= MAX_CITIES:
        route.destination = Region(region=region.value, cities=count)
    elif counted and not 1 <= (count or 0) <= MAX_CITIES:
        draft.ask(f"A trip visits 1 to {MAX_CITIES} cities, not {{}}. How many?", counted.first)
    elif region and not counted:
        draft.asked.append(f"Which cities in {region.value} should the trip visit, or how many?")
    elif counted:
        draft.ask("Which are the {}? Name them all, or name a region.", counted.first)
    else:
        draft.asked.append(
            "Where does the trip go? Name a city, or a number of cities in a region."
        )
    for stop in stops:
        subject = "place" if isinstance(route.destination, Region) else "stop"
        draft.wish(subject, Stance.WANT, stop.first, key=stop.value)
    _read_order(draft, stops)


def _sort_visits(
    draft: Draft,
    route: Route,
    visits: list[Token],
    verdicts: dict[Token, Verdict],
    counted: Claim | None,
) -> tuple[list[Claim], list[Claim]]:
    """The regions and the cities to visit. Cities to skip become wishes."""
    regions: list[Claim] = []
    stops: list[Claim] = []
    only_one = (
        len({token.value.region or token.value for token in visits if _is_wanted(token, verdicts)})
        == 1
    )
    for token in visits:
        place: Place = token.value
        verdict = verdicts.get(token, Verdict(Stance.WANT))
        counts_it = (
            token.before("the|in|within|across|around|throughout|of|state|located|cities").tag
            == "CITIES"
        )
        as_region = (
            counts_it or token.next.among(CITIES) or (only_one and counted and counted.value != 1)
        )
        if verdict.stance == Stance.REFUSE:
            if place.cities:
                verdict.use()
                draft.wish("place", Stance.REFUSE, token, key=_city(draft, token))
            continue
        if verdict.stance == Stance.UNSURE and not only_one and regions + stops:
            continue
        use(token)
        if place.region and (not place.cities or as_region):
            regions.append(Claim(place.region, token, token))
        elif not place.cities and counts_it:
            draft.asked.append(draft.names.which_region(draft.text.written(token)))
            regions.append(Claim(draft.text.written(token), token, token))
        elif verdict.stance == Stance.EASY and regions:
            verdict.use()
        else:
            stop = Claim(_city(draft, token), token, token)
            if stops and stop.value != stops[-1].value and _replaces(stop, stops[-1]):
                stops.pop()
            elif stops and token.before("maybe|to|perhaps").among("or|/"):
                draft.ask("Which city should the trip visit: {}?", stops[-1].first, token)
            if stop.value != route.origin or (len(visits) == 1 and not counted):
                stops.append(stop)
    return regions, stops


def _is_wanted(token: Token, verdicts: dict[Token, Verdict]) -> bool:
    return token not in verdicts or verdicts[token].stance != Stance.REFUSE


def _replaces(later: Claim, earlier: Claim) -> bool:
    adds = any(
        t.among("also|add|and|too|then")
        for t in (*later.first.behind("FIX|PLACE"), later.first.next)
    )
    return corrects(later, earlier) and not adds


def _read_order(draft: Draft, stops: list[Claim]) -> None:
    firsts = list({stop.value: stop for stop in reversed(stops)}.values())[::-1]
    firsts.sort(key=lambda stop: stop.first.start)
    if len(firsts) < 2:
        return
    in_order = next(find(draft.text, "in that|this order"), None)
    order: list[Claim] = []
    for earlier, later in pairwise(stops):
        between = [token for token in later.first.behind("PLACE")]
        words = {token.word for token in between}
        chained = earlier.first.next.among("to") and earlier.first.next.next is later.first
        if "after" in words and len(between) == 1:
            order = [later, earlier]
        elif (
            in_order
            or chained
            or words
            & {"then", "followed", "before", "finally", "afterwards", "after", "onward", "onwards"}
        ):
            order += [
                stop for stop in (earlier, later) if stop.value not in [s.value for s in order]
            ]
    for stop in stops if not order else ():
        token = stop.first
        first = token.next.among("first") or token.before("in|at|to|visit|stop|is").among(
            f"first|{STARTS}"
        )
        last = token.next.among("last") or token.before("in|at").among(
            "end|ending|finish|finishing"
        )
        if (first or last) and len(firsts) == 2:
            order = sorted(firsts, key=lambda other: (other.value == stop.value) != first)
        elif first or last:
            token.used = False  # An order among the others is not given, so it is reported.
    if order:
        draft.wish("city_order", tuple(stop.value for stop in order), order[-1].first)
