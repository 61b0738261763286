"""What holds for any request, however it is worded."""

import asyncio
import datetime as dt

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reader.shelf import NOW, Shelf, trip, understood
from wayhold.planning.reader.read import read
from wayhold.planning.reader.resolve import resolve
from wayhold.trips.reading import Unclear

seeded = settings(derandomize=True, max_examples=250, deadline=None, database=None)
pick = st.sampled_from

WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
ORIGINS = ["Denver", "St. Louis", "New York", "Washington", "Kansas City", "Walla Walla"]
DESTINATIONS = ["Austin", "San Antonio", "Fort Myers", "Martha's Vineyard", "Bend", "Mission"]
ROUTES = ["from {} to {}", "{} to {}", "leaving {} for {}", "starting in {} and heading to {}"]
TOURS = [
    "from {} to {n} cities in {}",
    "departing from {} and visiting {n} different cities across {}",
    "from {} to {}, covering {n} cities",
]
PARTIES = ["for {} people", "there are {} of us", "a group of {}", "party of {}", "{} adults"]
BUDGETS = ["budget ${:,}", "we can spend up to {} dollars", "no more than ${}", "{} USD in total"]
WISHES = {
    "house_rules": [
        ({"pets"}, ["my dog is coming", "a pet-friendly hotel", "pets must be allowed"]),
        ({"smoking"}, ["rooms that allow smoking", "we are smokers"]),
        ({"parties"}, ["we want to host parties", "lodging where parties are permitted"]),
        ({"visitors"}, ["visitors must be allowed", "we will have guests over"]),
    ],
    "room_type": [
        ("private", ["a private room", "we prefer private rooms"]),
        ("entire", ["entire rooms", "the whole place to ourselves"]),
        ("not shared", ["no shared rooms", "non-shared rooms", "we won't share a room"]),
    ],
    "banned_modes": [
        ({"flight"}, ["no flights", "we'd rather not fly", "flying is not an option"]),
        ({"car"}, ["no self-driving", "we don't want to drive", "avoid driving"]),
    ],
    "cuisines": [
        ({"Italian"}, ["we love Italian food", "we want to try Italian cuisine"]),
        ({"French", "BBQ"}, ["we like French food and barbecue", "we enjoy BBQ and French"]),
    ],
    "avoid_cuisines": [({"Seafood"}, ["no seafood", "we don't eat seafood"])],
    "nightly_cap": [(180, ["under $180 a night", "hotels at most $180 per night"])],
    "longest_drive_minutes": [(300, ["no drives over 5 hours", "drives of at most five hours"])],
    "min_rating": [({"stay": 4}, ["4-star hotels", "hotels rated 4 or higher"])],
    "windows": [({"return arrives -20:00"}, ["home by 8pm", "we need to be back before 20:00"])],
}
UNKNOWN_WISHES = ["sauna", "wheelchair access", "late checkout", "gluten-free menu", "sea view"]
ASKING = ["{}", "we need {}", "with {}", "{} please", "no {}", "{} if possible", "must have {}"]


def ordinal(day):
    ending = "th" if 10 < day < 20 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    return f"{day}{ending}"


def datings(start, end):
    nights = (end - start).days
    return [
        f"from {start:%B} {ordinal(start.day)} to {end:%B} {ordinal(end.day)}, {end.year}",
        f"{start} to {end}",
        f"{start.day} {start:%b} - {end.day} {end:%b}",
        f"{nights} nights from {start:%B} {start.day}",
        f"for {nights + 1} days starting on the {ordinal(start.day)} of {start:%B}",
        f"leaving {start:%A}, {start:%b} {start.day} and returning {end:%b} {end.day}",
    ]


@st.composite
def requests(draw):
    """The parts of a request's text, and what they mean."""
    origin, start = draw(pick(ORIGINS)), NOW.date() + dt.timedelta(draw(st.integers(1, 360)))
    end = start + dt.timedelta(draw(st.integers(3, 30)))
    if draw(st.booleans()):
        destination = draw(pick(DESTINATIONS))
        route = draw(pick(ROUTES)).format(origin, destination)
    else:
        region, count = draw(pick([("Texas", 3), ("New York", 3), ("Washington", 2)]))
        route = draw(pick(TOURS)).format(origin, region, n=draw(pick([count, WORDS[count]])))
        destination = f"{count} in {region}"
    size, budget = draw(st.integers(2, 9)), draw(st.integers(100, 99_999))
    parts = [
        draw(pick(datings(start, end))),
        draw(pick(PARTIES)).format(draw(pick([size, WORDS[size]]))),
        draw(pick(BUDGETS)).format(budget),
    ]
    expected = trip(destination, str(start), str(end), size, origin, budget=budget)
    for name in draw(st.lists(pick(sorted(WISHES)), unique=True, max_size=5)):
        expected[name], wordings = draw(pick(WISHES[name]))
        parts.append(draw(pick(wordings)))
    return [route, *draw(st.permutations(parts))], expected


def joined(data, parts):
    text = data.draw(pick([". ", ", ", "; ", "\n- "])).join(parts)
    return data.draw(pick([str, str.lower, str.upper]))(text)


def wait_for(coroutine):
    """On a loop of its own, which leaves the suite's loop as it is."""
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(coroutine)


@seeded
@given(requests(), st.data())
def test_a_request_in_any_wording_and_order_reads_back_exactly(request, data):
    parts, expected = request
    assert wait_for(understood(joined(data, parts))) == expected


@seeded
@given(requests(), pick(UNKNOWN_WISHES), pick(ASKING), st.data())
def test_an_unknown_wish_is_reported_and_changes_nothing_else(request, wish, asking, data):
    parts, expected = request
    parts.insert(data.draw(st.integers(1, len(parts))), asking.format(wish))
    answer = wait_for(understood(joined(data, parts)))
    assert isinstance(answer, dict), answer
    assert wish in " ".join(answer.pop("unmet")).lower()
    assert answer == expected


PIECES = """
Denver Austin Texas Springfield New York from to in and or but not no then for with the a of if
possible actually May Feb 29 31 0 1 2 3.5 7 2027 99999999999999999999999 3/4 13/13/13 0000-00-00
1st 0th $ € k - , . ( ) : / + per night person days nights week cities people adults kids aged year
old my wife me we dog fly drive hours over under star rated Italian twice room private shared by
before after between 9 pm 25:61 leave home next Friday weekend tomorrow budget food see Alamo
"""


@seeded
@given(
    st.one_of(st.text(), st.lists(pick(PIECES.split()), max_size=30).map(" ".join)), st.booleans()
)
def test_any_text_gets_a_printable_answer(noise, after_a_trip):
    text = "Denver to Austin May 3-7 " * after_a_trip + noise
    answer = wait_for(read(text, Shelf(), NOW))
    said = answer.questions if isinstance(answer, Unclear) else answer.unmet
    assert all(line and line.isprintable() for line in said)
    assert said or not isinstance(answer, Unclear)


@settings(seeded, max_examples=30)
@given(requests())
def test_resolving_what_was_read_changes_nothing(request):
    answer = wait_for(read(". ".join(request[0]), Shelf(), NOW))
    assert wait_for(resolve(answer.request, Shelf(), NOW)) == answer
