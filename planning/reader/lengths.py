"""How long the trip is, and how many nights go to each city."""

from itertools import pairwise

from wayhold.planning.reader.draft import Claim, Draft, corrects
from wayhold.planning.reader.numbers import whole
from wayhold.planning.reader.patterns import Match, find
from wayhold.planning.reader.route import Route
from wayhold.planning.reader.tokens import Token
from wayhold.trips.request import Region

LENGTHS = (
    "n=NUM|a|an|single full|whole|entire|consecutive|fun|filled|straight|calendar*"
    " unit=day|days|night|nights|week|weeks|fortnight long?",
    "unit=weeklong",
    "unit=week long",
)


def read_lengths(draft: Draft, route: Route, has_length: bool = False) -> list[Claim]:
    """Each stated length, as the numbers of nights that it can mean, the usual one first.

    Where the trip `has_length` already, `Dallas for 2 nights` is about that city.
    """
    lengths: list[Claim] = []
    stays: dict[str, Claim] = {}
    several = isinstance(route.destination, Region) or len(route.destination or ()) > 1
    stated = list({found["unit"]: found for found in [*find(draft.text, *LENGTHS)][::-1]}.values())
    for found in reversed(stated):
        first, unit = found.first, found["unit"]
        count = whole(first) if "n" in found.named else 1
        city = _city_of(found, route, has_length or len(stated) > 1) if several else None
        before = first.before("or|to|-")
        bounded = before.among("MORE|LESS") and not before.among("over|within")
        if _is_rate(found) or (city and bounded):
            continue
        if bounded or (before.tag == "NUM" and not before.used and before is not first.prev):
            draft.ask("Exactly how long is {}?", before, found.last)
        elif count is None:
            draft.ask("How many nights is {}?", first, found.last)
        elif city and unit.among("day|days"):
            draft.ask(f"How many nights in {city} is {{}}?", first, found.last)
        elif city:
            stays[city] = Claim(_nights(count, unit)[0], first, found.last)
            draft.wish("city_nights", stays[city].value, first, found.last, key=city)
        else:
            found.use()
            lengths.append(Claim(_nights(count, unit), first, found.last))
    for found in find(draft.text, "NUM in") if stays else ():
        # `3 nights in Boston, 2 in Providence` gives its unit once.
        if (city := route.stops.get(found.last.next)) and (count := whole(found.first)):
            stays[city] = Claim(count, found.first, found.first)
            draft.wish("city_nights", count, found.first, key=city)
    corrected = {earlier for earlier, later in pairwise(lengths) if corrects(later, earlier)}
    if isinstance(route.destination, tuple) and stays.keys() == set(route.destination):
        parts = sorted(stays.values(), key=lambda part: part.first.start)
        lengths.append(Claim((sum(part.value for part in parts),), parts[0].first, parts[-1].last))
    return [length for length in lengths if length not in corrected]


def _is_rate(found: Match) -> bool:
    """`A night` is a price's unit, and `Thai one night` an occasion, unlike `a night in Austin`."""
    is_article = found.first.among("a|an") and found["unit"].among("day|night")
    is_article |= found.first.word == "one" and found.first.prev.among("CUISINE|UNKNOWN")
    return is_article and not found.last.next.among("in")


def _nights(count: int, unit: Token) -> tuple[int, ...]:
    if unit.among("night|nights"):
        return (count,)
    if unit.among("day|days"):
        return (count - 1,)
    days = count * (14 if unit.among("fortnight") else 7)
    return days, days - 1


def _city_of(found: Match, route: Route, has_others: bool) -> str | None:
    """The city of `2 nights in Austin` or `Austin for 2 nights`, unless it is one of a list."""
    after = found.last.after("in|at|stay|spent|of|it|them|that|those")
    if after in route.stops and after is not found.last.next:
        listed = after.after(",|and") in route.stops
        return None if listed else route.stops[after]
    before = found.first.before("for|(|:|-")
    if before not in route.stops:
        return None
    listed = before.before(",|and|to") in route.stops
    its_own = (has_others or isinstance(route.destination, Region)) and not listed
    return route.stops[before] if its_own or found.first.prev.among("(") else None
