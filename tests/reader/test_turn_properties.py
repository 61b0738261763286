"""What holds for any later turn, and for any request that it changes."""

import datetime as dt
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reader.shelf import NOW, Shelf
from tests.reader.standing import TRIPS, may, request, usd
from tests.reader.test_properties import PIECES, pick, seeded, wait_for
from wayhold.planning.listing import listing
from wayhold.planning.reader.turns.read import read_turn, resolve_turn
from wayhold.planning.solver import easing, variants
from wayhold.trips.offers import HouseRule, Kind, Mode
from wayhold.trips.reading import Unclear, Understood
from wayhold.trips.request import Request, RoomWish
from wayhold.trips.rules import wishes
from wayhold.trips.rules.constraints import constraints

amounts = st.integers(5000, 900_000).map(lambda cents: usd(Decimal(cents) / 100))
ratings = pick(["3", "3.5", "4.0", "4.7"]).map(Decimal)
PLACES = [
    "Texas Capitol",
    "Lola's Café",
    "Juniper & Rye",
    "Private Room",
    "Cozy *2BR* loft, no. 5!",
]


def some(*values):
    return st.lists(pick(values), unique=True, max_size=3)


@st.composite
def windows(draw):
    early, late = dt.time(draw(st.integers(5, 11)), 15), dt.time(draw(st.integers(12, 23)))
    sides = draw(pick([{"earliest": early}, {"latest": late}, {"earliest": early, "latest": late}]))
    legs, event = draw(pick(["every", "outbound", "return"])), draw(pick(["departs", "arrives"]))
    return {"legs": legs, "event": event} | sides


@st.composite
def requests(draw):
    """Resolved requests, with any of the wishes that a request can hold."""
    cities = ["Austin", "San Antonio", "Houston"]
    modes, places = draw(st.permutations(list(Mode))), draw(st.permutations(PLACES))
    food = draw(st.permutations(["Mexican", "BBQ", "Fast Food", "Indian"]))
    counts = st.integers(1, 4)
    rated = {"kind": pick([Kind.MEAL, Kind.ATTRACTION]), "rating": ratings, "times": counts}
    optional = {
        "travellers": st.integers(2, 6),
        "budget": amounts,
        "caps": st.dictionaries(pick(list(Kind)), amounts),
        "nightly_cap": amounts,
        "house_rules": some(*HouseRule),
        "room_type": pick(list(RoomWish)),
        "cuisines": st.just([{"name": name, "times": draw(counts)} for name in food[:2]]),
        "avoid_cuisines": some(*food[2:]),
        "banned_modes": some(*modes[:3]),
        "required_modes": some(*modes[3:]),
        "include": some(*places[:2]),
        "avoid": some(*places[2:]),
        "city_order": st.just(cities[:2]),
        "city_nights": st.just({"Austin": 2}),
        "windows": st.lists(windows(), max_size=2, unique_by=lambda w: (w["legs"], w["event"])),
        "longest_drive_minutes": pick([45, 300, 842]),
        "min_rating": st.dictionaries(pick(list(Kind)), ratings),
        "rated": st.lists(st.fixed_dictionaries(rated), max_size=2, unique_by=lambda r: r["kind"]),
        "full_days": st.just(True),
        "if_possible": st.just({"cuisines": ["French"], "house_rules": []}),
    }
    where = draw(pick([cities, {"region": "Texas", "cities": 3}]))
    fields = {name: draw(values) for name, values in optional.items() if draw(st.booleans())}
    return request(destination=where, end=may(11), **fields)


def turned(text, old, items=()):
    answer = wait_for(read_turn(text, old, items, Shelf(), NOW))
    assert isinstance(answer, Understood), (text, answer)
    assert answer.unmet == (), text
    return answer.request


def milder_forms(wish):
    """What an explanation can ease a wish to. None gives it up."""
    match wish:
        case wishes.Budget(limit=limit):
            return [wishes.Budget(limit + usd("934.5"))]
        case wishes.Cap(kind=kind, limit=limit):
            return [wishes.Cap(kind, limit + usd(70))]
        case wishes.NightlyCap(limit=limit):
            return [None, wishes.NightlyCap(limit + usd(9))]
        case wishes.LongestDrive(minutes=minutes):
            return [None, wishes.LongestDrive(minutes + 60), wishes.LongestDrive(minutes + 7)]
        case wishes.MinRating(kind=kind, rating=rating):
            return [None, wishes.MinRating(kind, rating - Decimal("0.3"))]
        case wishes.ServesCuisine(cuisine=name, times=times):
            return [None, *(wishes.ServesCuisine(name, fewer) for fewer in range(1, times))]
        case wishes.WellRated(kind=kind, rating=rating, times=times):
            return [None, *(wishes.WellRated(kind, rating, fewer) for fewer in range(1, times))]
    return [None]


def eased(old, wish, milder):
    advice = easing._advice(milder) if milder else wish.waiver()
    return advice, old.model_copy(update=easing._fields(old, wish, milder))


def trip_changes(old):
    fewer = variants.fewer_cities(old)
    return [
        # No trip gives its only city just some of its nights, so that is never advised.
        *(one for one in fewer if one.request.city_count > 1 or not one.request.city_nights),
        *variants.other_dates(old, None),
        *variants.other_length(old, None, moves_start=True),
        *variants.smaller_party(old),
    ]


@settings(seeded, max_examples=20)
@given(requests())
def test_each_piece_of_advice_typed_back_gives_its_request(old):
    hard = constraints(old, False).hard
    steps = [eased(old, wish, milder) for wish in hard for milder in milder_forms(wish)]
    for advice, new in (*steps, *trip_changes(old)):
        assert turned(advice, old) == new, advice


@settings(seeded, max_examples=50)
@given(requests(), st.data())
def test_advice_in_several_steps_typed_back_gives_its_request(old, data):
    first, new = data.draw(pick([("", old), *trip_changes(old)]))
    steps, hard = [first] * bool(first), constraints(new, False).hard
    for wish in (
        data.draw(st.lists(pick(hard), unique=True, min_size=1, max_size=4)) if hard else ()
    ):
        advice, new = eased(new, wish, data.draw(pick(milder_forms(wish))))
        steps.append(advice)
    if steps:
        text = listing(steps, "and")
        assert turned(text[0].upper() + text[1:] + ".", old) == new, text


TURNS = {
    "make it $9,400": {"budget"},
    "no budget limit": {"budget"},
    "no more than $300 on food": {"caps"},
    "under $95 a night": {"nightly_cap"},
    "we're 7 now": {"travellers"},
    "my sister is joining": {"travellers"},
    "the dog is coming": {"house_rules"},
    "no longer need to smoke": {"house_rules"},
    "shared rooms are OK": {"room_type"},
    "we want an entire home": {"room_type"},
    "we'd like Italian food twice": {"cuisines"},
    "never mind the Mexican food": {"cuisines"},
    "no seafood": {"avoid_cuisines"},
    "no flights": {"banned_modes", "required_modes"},
    "drop the rating": {"min_rating", "rated"},
    "one day later": {"start", "end"},
    "stay one more night": {"end"},
    "leave from Colorado Springs": {"origin"},
    "home by 11:30pm": {"windows"},
    "no drives over 6 hours": {"longest_drive_minutes"},
    "we must see the Barton Springs Pool": {"include"},
    "Chinese at least four times if possible": {"if_possible"},
}


@settings(seeded, max_examples=50)
@given(requests(), st.lists(pick(sorted(TURNS)), min_size=1, max_size=4, unique=True), st.data())
def test_several_changes_at_once_are_the_same_as_each_in_turn_and_touch_nothing_else(
    old, texts, data
):
    touched, new = set(), old
    texts = [
        text
        for text in texts
        if touched.isdisjoint(TURNS[text]) and not touched.update(TURNS[text])
    ]
    for text in texts:
        new = turned(text, new)
    assert turned(data.draw(pick([". ", "; ", ", "])).join(texts), old) == new
    assert {
        name for name in Request.model_fields if getattr(old, name) != getattr(new, name)
    } <= touched


UNDONE = {
    "add $300": "$300 less",
    "one more person": "one fewer person",
    "Tom is joining": "my brother can't come",
    "a week later": "a week earlier",
    "stay two more nights": "come home two days early",
    "we'd like Italian": "never mind the Italian food",
    "no seafood": "seafood is fine after all",
    "Chinese twice if possible": "forget the Chinese food",
    "we must see the Barton Springs Pool": "no need to see the Barton Springs Pool",
    "avoid Four Oaks Inn": "Four Oaks Inn is fine",
    "at least 5 restaurants rated 4.2 or more": "drop the 5 restaurants rated 4.2 or more",
}


@settings(seeded, max_examples=50)
@given(requests(), pick(sorted(UNDONE)))
def test_adding_a_thing_and_taking_it_back_restores_the_request(old, text):
    old = old.model_copy(update={"budget": old.budget or usd(900)})
    assert turned(text, old) != old
    assert turned(UNDONE[text], turned(text, old)) == old


TURN_PIECES = """
drop forget never mind longer instead of swap change add another different cheaper better later
earlier more less fewer % hotel flight dinner museum Lark Inn Houston Dallas day last first only
allow any fine joining come can't Tom rating cap order reverse keep same move push back half double
"""


@settings(seeded, max_examples=300)
@given(
    st.one_of(st.text(), st.lists(pick((PIECES + TURN_PIECES).split()), max_size=12).map(" ".join)),
    pick(sorted(TRIPS)),
)
def test_any_turn_gets_a_printable_answer(text, trip):
    answer = wait_for(read_turn(text, *TRIPS[trip], Shelf(), NOW))
    said = answer.questions if isinstance(answer, Unclear) else answer.unmet
    assert all(line and line.isprintable() for line in said)
    assert said or not isinstance(answer, Unclear)


@settings(seeded, max_examples=50)
@given(requests())
def test_the_same_request_given_again_is_unchanged(old):
    assert wait_for(resolve_turn(old, old, Shelf(), NOW)) == Understood(request=old)
