"""Finds places in text, and the part that the words around give each of them."""

from dataclasses import dataclass
from typing import Literal

from wayhold.planning.reader.draft import Draft
from wayhold.planning.reader.names import country, state
from wayhold.planning.reader.naming import spans_named
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import find, match_at, tag
from wayhold.planning.reader.people import UNITS
from wayhold.planning.reader.tokens import Text, Token
from wayhold.trips.places import City

CITIES = "city|cities|town|towns|destinations|locations|places|stops|locales|spots"
KINDS = (
    "different|distinct|separate|unique|various|diverse|major|other|beautiful|exciting|vibrant"
    "|charming|interesting|key|main|popular|individual|specific|wonderful|lovely|great"
    "|notable|select|selected|additional|more|fascinating|amazing|picturesque|prominent|of"
    "|it|is|the|state|'s"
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
AFTER_PLACE = "to|from|for|on|and|in|with|then|next|between"
LONGEST_NAME = 4

Role = Literal["from", "start", "to", "back", "aside"]
"""A `start` is the origin only where no place is left `from`."""


@dataclass(frozen=True)
class Place:
    """`New York` can be both a city and a region. With neither, the name is unknown."""

    cities: tuple[City, ...] = ()
    region: str | None = None


def tag_places(draft: Draft) -> None:
    text, names = draft.text, draft.names
    index = {form: form for form in (*names.cities, *names.regions)}
    for first, last, form in spans_named(text, index):
        if first is last and _is_ordinary_word(text, first):
            continue
        if first.prev.word in (
            "away from",
            "escape from",
            "break from",
        ) and not first.prev.prev.among("stay|keep|staying"):
            text.rename(first.prev, first.prev, "from")  # One escapes from a place by leaving it.
        place = Place(tuple(names.cities.get(form, ())), names.regions.get(form))
        title = first.prev.prev if first.prev.among("of") else last.next
        if (
            first.prev.among(PREFIXES)
            and not first.prev.prev.among("head|heading")
            and place.cities
        ):
            first, place = first.prev, Place()  # South Bend is not Bend.
        elif title.among("state") and place.region:
            place = Place(region=place.region)
        elif title.among("city") and place.cities:
            place = Place(place.cities)
        text.merge(
            first, title if title is last.next and title.among("state") else last, "PLACE", place
        )


def _is_ordinary_word(text: Text, token: Token) -> bool:
    """Nice and LA are places only where they are written or used as places."""
    if (token.tag == "UNKNOWN" and len(token.word) > 2) or token.capital:
        return False
    if text.written(token).isupper() and token.tag == "UNKNOWN":
        return False
    cued = token.prev.among(f"from|and|>|{TOWARDS}") or token.next.among("to|>")
    describes = token.next.among("PLAIN") and not token.next.among(AFTER_PLACE)
    return not cued or (describes and token.tag != "UNKNOWN")


def tag_areas(draft: Draft) -> None:
    """Counts of cities, and the states that follow cities. Dates must be tagged by now."""
    _tag_counts(draft)
    for token in draft.text.every("PLACE"):
        if token.value.cities and not token.is_merged_away:
            _take_qualifier(draft, token)


def _tag_counts(draft: Draft) -> None:
    text = draft.text
    tag(text, "CITIES", f"a couple|pair of? {KINDS}* {CITIES}", value=2)
    tag(text, "CITIES", f"a trio of {KINDS}* {CITIES}", value=3)
    for found in find(
        text,
        f"n=NUM {KINDS}|,|and* place=PLACE? 's? {KINDS}* {CITIES}",
        "a|any single? place=PLACE? city|town",
        "somewhere|anywhere",
    ):
        place = found.named.get("place")
        placed = place or found.last.after("the|state|of|in|within|across").tag == "PLACE"
        counted = "n" in found.named
        if placed or (counted and found.last.among("city|cities|town|towns|destinations")):
            count = whole(found["n"]) if counted else 1
            text.merge(found.first, place.prev if place else found.last, "CITIES", count)
    for found in find(text, "NUM PLAIN|UNKNOWN PLAIN|UNKNOWN? cities|towns"):
        if not found.first.next.among(f"{UNITS}|and|to|in|for|visiting"):
            # The `coastal` of `2 coastal cities` stays to be reported, and `Texan` is a region.
            text.merge(found.first, found.first, "CITIES", whole(found.first))
            adjective = found.last.prev
            for form, region in draft.names.regions.items():
                if adjective.word.startswith(form[:-1]) and adjective.word.endswith("an"):
                    text.merge(adjective, adjective, "PLACE", Place(region=region))


def _take_qualifier(draft: Draft, city: Token) -> None:
    """`Austin, TX` or `Paris (France)`. `Portland, Maine` is not the Portland of Oregon."""
    text, marked = draft.text, city.next.among(",|(")
    first = last = city.next.next if marked or city.next.among("in") else city.next
    if first.next.tag == "UNKNOWN" and first.capital and state(text.written(first, first.next)):
        last = first.next
    area = text.written(first, last)
    doubtful = first.tag == "PLAIN" and first is last  # IN, OR and ME are also words.
    if first.tag == "PLACE":
        plausible = bool(first.value.region) or len(area) <= len("D.C.")
    elif doubtful:
        shown = area.isupper() or (marked and first.next.tag != "PLACE")
        plausible = len(area) == 2 and shown and bool(state(area))
    else:
        named = first.among("UNKNOWN|PLAIN") and (first.capital or len(area) < 4 or marked)
        plausible = named and bool(state(area) or (marked and country(area)))
    if first.opens_line or first.joined or not plausible:
        return
    inside = tuple(own for own in city.value.cities if draft.names.lies_in(own, area))
    next_stop = first.tag == "PLACE" and (first.value.cities or "CITIES" in text.present)
    if inside or not (doubtful or next_stop):
        closed = city.next.among("(") and last.next.among(")")
        text.merge(city, last.next if closed else last, "PLACE", Place(inside))


def tag_unknown_places(draft: Draft) -> None:
    """A name that the inventory lacks is a place where the words around it need one."""
    text = draft.text
    roles = {role_of(token) for token in text.every("PLACE")}
    for first in text.every("UNKNOWN|new"):
        last = _end_of_name(first)
        if first.is_merged_away or (first.tag != "UNKNOWN" and last is first):
            continue
        lead, beyond = first.before(DECOR), last.next.next
        starts = lead.among(f"from|{LEAVES}") or (last.next.among("to") and beyond.tag == "PLACE")
        is_verb = first.next.among("a|the|my|our") and not first.capital
        goes = lead.among("to|in|visit|visiting") and not is_verb
        in_region = last.next.among(",") and beyond.tag == "PLACE" and not beyond.value.cities
        if in_region and (starts or goes) and first.capital:
            text.merge(first, beyond, "PLACE", Place())
        elif (
            (starts and not roles & {"from", "start"})
            or (goes and "to" not in roles)
            or _is_listed_with_places(first, last)
        ):
            region = draft.names.region_called(text.written(first, last))
            roles.add(role_of(text.merge(first, last, "PLACE", Place(region=region))))


def _end_of_name(first: Token) -> Token:
    last = first
    for token in list(first.ahead())[: LONGEST_NAME - 1]:
        if token.used or not (token.tag == "UNKNOWN" or (token.capital and token.tag == "PLAIN")):
            break
        last = token
    return last


def _is_listed_with_places(first: Token, last: Token) -> bool:
    follows = first.prev.among("and|then|to") and first.prev.before(",|and").tag == "PLACE"
    stands_alone = last.next.tag != "PLAIN" or last.next.among(AFTER_PLACE)
    leads = first.prev.among("to|visit|visiting") and last.after("and|then").tag == "PLACE"
    return first.capital and ((follows and stands_alone) or leads)


def origin_of(text: Text) -> Place | None:
    """The first place that the trip is said to leave from."""
    origins = (token for token in text.every("PLACE") if role_of(token) in ("from", "start"))
    return next((token.value for token in origins), None)


def role_of(token: Token, started: bool = False) -> Role:
    """`started` says that an origin has been named already."""
    lead = token.before(DECOR)
    verb = lead.before("our|my|the|this|trip|journey|travels|adventure|tour|vacation|DATE|on|,")
    if lead.among("from") and started and verb.among(RETURNS):
        return "to"
    if verb.among("located|situated") and verb.prev.tag == "CITIES":
        return "to"
    if _is_left(token, lead, verb):
        return "from"
    if lead.among("in") and verb.among("PERSON|TOTAL") and verb.before("a").among("am|are|is"):
        return "start"
    if lead.among("in|at") and (verb.among(f"{STARTS}|am|are|off|out") or is_setting_off(verb)):
        return "start"
    if lead.among("to|in") and verb.among(RETURNS):
        revisits = verb.among("back") and verb.prev.among("going|go")
        return "back" if started and not revisits else "to"
    elsewhen = verb.among("been|went|lives|live|born|was|were|lived") and lead.among("to|in")
    if elsewhen or token.next.among("style") or (lead.among("am|is") and verb.among("i|name")):
        return "aside"
    onward = (
        token.next.among("to|-")
        or token.next.word == ">"
        or (token.next.joined and token.next.tag == "PLACE")
    )
    return "from" if onward and not started and not lead.among("to|visit|visiting|in") else "to"


def is_setting_off(token: Token) -> bool:
    """`Set out`, `kicks off` and the like are one token."""
    return token.word.endswith((" off", " out"))


def _is_left(token: Token, lead: Token, verb: Token) -> bool:
    origin_words = f"{LEAVES}|{STARTS}|{LIVES}"
    label = token.before(f"{DECOR}|is|be|will|being|point|location|place|as")
    out_of = token.prev.among("of") and (lead.among("out") or is_setting_off(lead))
    lives = lead.among("in|at") and verb.among(f"{LIVES}|{LEAVES}")
    return bool(
        lead.among("from|ex")
        or out_of
        or (lives and not verb.prev.among("PERSON|CHILD|who"))
        or label.among(origin_words)
        or match_at(
            token.next, "based", f"as|is|being the|our|my|a? point|city? of? {origin_words}"
        )
    )
