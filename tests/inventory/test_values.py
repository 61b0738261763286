"""Single cells, as people write them."""

import datetime as dt
from contextlib import suppress
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from wayhold.inventory.tables import amounts, policies, times
from wayhold.inventory.tables.hours import opening_hours
from wayhold.trips.offers import Cancellation, HouseRule, Room

WEEK = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def unsettled():
    return None


def number(text):
    return amounts.number(amounts.split_sign(" ".join(text.split()))[0], unsettled)


@given(
    st.integers(0, 10**11),
    st.sampled_from(["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "pt_BR"]),
    st.sampled_from(["{}", "${}", "{} €", "EUR {}", "{}USD", "US$ {}", "{} kr."]),
)
def test_an_amount_reads_the_same_in_any_locale(cents, locale, shape):
    amount = Decimal(cents).scaleb(-2)
    pattern = "#,##,##0.00" if locale == "en_IN" else "#,##0.00"
    assert number(shape.format(format_decimal(amount, pattern, locale))) == amount


@pytest.mark.parametrize(
    ("text", "value"),
    [("1.234.567", "1234567"), ("0,125", "0.125"), ("120,-", "120"), ("1.32E+02", "132")],
)
def test_other_spellings_of_numbers(text, value):
    assert number(text) == Decimal(value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *[(text, "ambiguous") for text in ("1.234", "1,234")],
        *[(text, "negative") for text in ("-5", "$-5", "(5.00)", "−5")],
        *[(text, "not a number") for text in ("1,2,3", "12 34", "NaN", "1.2.3", "80-90", "$5€")],
    ],
)
def test_a_doubtful_number_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        number(text)


@given(
    st.dates(dt.date(2000, 1, 1), dt.date(2049, 12, 31)),
    st.sampled_from(
        [
            *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%B %d, %Y"),
            *("%A, %d %B %Y", "%Y-%m-%d 00:00:00", "%Y-%m-%dT00:00:00", "%d-%b-%y"),
        ]
    ),
)
def test_a_date_reads_the_same_however_it_is_spelt(date, shape):
    assert times.date(date.strftime(shape), unsettled) == date


@given(st.dates(dt.date(2000, 1, 1), dt.date(2099, 1, 1)), st.sampled_from(["%d/%m", "%m/%d"]))
def test_a_date_with_slashes_is_right_or_refused(date, shape):
    text = date.strftime(f"{shape}/%Y")
    order = "day first" if shape == "%d/%m" else "month first"
    assert times.date(text, lambda: order) == date
    if date.day > 12 or date.day == date.month:
        assert times.date(text, unsettled) == date
    else:
        with pytest.raises(ValueError, match="ambiguous"):
            times.date(text, unsettled)


@pytest.mark.parametrize("text", ["May 3", "May 2027", "2027-02-30", "47647", "3 May 2027 14:00"])
def test_a_partial_or_impossible_date_is_refused(text):
    with pytest.raises(ValueError, match="not a date"):
        times.date(text, unsettled)


CLOCKS = ["%H:%M", "%H:%M:00", "%H.%M", "%Hh%M", "%H%M", "%I:%M %p", "%I:%M%p", "%I.%M %p"]


def written(minute, shape):
    return dt.time(*divmod(minute % 1440, 60)).strftime(shape)


@given(st.integers(0, 1439), st.sampled_from(CLOCKS))
def test_a_time_reads_the_same_however_it_is_spelt(minute, shape):
    assert times.clock(written(minute, shape)) == minute
    assert times.moment(f"{written(minute, shape)} +1", unsettled) == (minute, None, 1)


@pytest.mark.parametrize(
    ("text", "minute"), [("9pm", 1260), ("12 a.m.", 0), ("noon", 720), ("24:00", 1440), ("14", 840)]
)
def test_other_spellings_of_times(text, minute):
    assert times.clock(text) == minute


@pytest.mark.parametrize(
    "text", ["25:00", "13pm", "9:75", "9.5", "09:00Z", "2030-06-10T09:00+01:00"]
)
def test_an_impossible_or_foreign_time_is_refused(text):
    with pytest.raises(ValueError, match="time"):
        times.moment(text, unsettled)


@pytest.mark.parametrize(
    "text", ["1:30", "01:30:00", "1h30", "1 h 30 min", "90 mins", "1.5 hours", "1,5h", "PT1H30M"]
)
def test_spellings_of_a_duration(text):
    assert times.duration(text) == 90


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Mon to Wed", (0, 1, 2)),
        ("Fri–Mon", (0, 4, 5, 6)),
        ("Tuesdays and Thurs.", (1, 3)),
        ("weekends", (5, 6)),
        ("Every day except Sat/Sun", (0, 1, 2, 3, 4)),
    ],
)
def test_spellings_of_weekdays(text, days):
    assert times.weekdays(text) == days


@given(
    st.dictionaries(
        st.integers(0, 6),
        st.lists(st.tuples(st.integers(0, 95), st.integers(1, 95)), min_size=1, max_size=3),
        min_size=1,
    ),
    st.sampled_from(["%Hh%M", "%I:%M %p", "%I:%M%p"]),
    st.sampled_from(["-", " – ", " to "]),
    st.sampled_from(["; ", ", ", " "]),
)
def test_opening_hours_cover_just_the_times_written(week, shape, dash, between):
    text = between.join(
        f"{WEEK[day]} "
        + ", ".join(
            written(15 * start, shape) + dash + written(15 * (start + length), shape)
            for start, length in stretches
        )
        for day, stretches in week.items()
    )
    hours = opening_hours(text)
    quarters = [96 * d + q for d, opens, closes in hours for q in range(opens // 15, closes // 15)]
    assert quarters == sorted(
        {
            (96 * day + start + step) % (7 * 96)
            for day, stretches in week.items()
            for start, length in stretches
            for step in range(length)
        }
    )
    assert not {(day, closes) for day, _, closes in hours} & {(d, opens) for d, opens, _ in hours}


@pytest.mark.parametrize(
    ("text", "monday", "saturday"),
    [
        ("Mon-Fri 9:00-17:00; Sat 10am-2pm", [(9, 17)], [(10, 14)]),
        ("9:00-17:00 Mon-Fri, 10:00-14:00 Sat", [(9, 17)], [(10, 14)]),
        ("Fri 18:00-02:00", [], [(0, 2)]),
        ("12:00-15:00; 15:00-22:00", [(12, 22)], [(12, 22)]),
        ("Daily 11-2pm and 5-10pm", [(11, 14), (17, 22)], [(11, 14), (17, 22)]),
        ("9am-5, closed Mondays", [], [(9, 17)]),
        ("10:00-18:00 except Mon", [], [(10, 18)]),
        ("Daily except Mon 10:00-18:00", [], [(10, 18)]),
        ("Mon: Closed; Tue-Sun: noon to midnight", [], [(12, 24)]),
        ("Sat 10:00-14:00; daily 09:00-17:00", [(9, 17)], [(10, 14)]),
        ("Daily 12:00-15:00; Sat 18:00-22:00", [(12, 15)], [(12, 15), (18, 22)]),
        ("Mo-Sa 08:00-20:00; Su off", [(8, 20)], [(8, 20)]),
        ("Open 24 hours", [(0, 24)], [(0, 24)]),
        ("closed", [], []),
    ],
)
def test_spellings_of_opening_hours(text, monday, saturday):
    hours = opening_hours(text)
    on = [[(a / 60, b / 60) for day, a, b in hours if day == wanted] for wanted in (0, 5)]
    assert on == [monday, saturday]


@pytest.mark.parametrize(
    "text",
    ["9-5", "Mon-Fri", "closed Mon", "summer 9:00-17:00", "from 9:00", "Mon 9:00-26:00", ";"],
)
def test_doubtful_opening_hours_are_refused(text):
    with pytest.raises(ValueError, match="'"):
        opening_hours(text)


@pytest.mark.parametrize(
    ("text", "hours", "fee"),
    [
        ("Non-refundable", None, 100),
        ("free", 0, 0),
        ("Free cancellation up to 2 days before check-in", 48, 100),
        ("free until 24h, then 50 % fee", 24, 50),
        ("25% fee", None, 25),
    ],
)
def test_spellings_of_cancellation_terms(text, hours, fee):
    assert policies.cancellation(text) == Cancellation(free_hours=hours, fee_percent=fee)


@pytest.mark.parametrize(
    ("text", "forbids"),
    [
        ("No pets, smoking or parties", {"pets", "smoking", "parties"}),
        ("Non-smoking; pets welcome", {"smoking"}),
        ("no smoking, pets allowed", {"smoking"}),
        ("Children under 10 not allowed & No visitors", {HouseRule.CHILDREN, "visitors"}),
    ],
)
def test_spellings_of_house_rules(text, forbids):
    assert policies.forbidden(text) == forbids


@pytest.mark.parametrize("text", ["pets", "pets on request", "no shoes"])
def test_a_doubtful_house_rule_is_refused(text):
    with pytest.raises(ValueError, match="'"):
        policies.forbidden(text)


def test_spellings_of_a_room_type_are_one():
    assert policies.room("Entire home/apt") == policies.room("ENTIRE") == (Room.ENTIRE, "")
    assert policies.room("Double with shared bath")[0] is Room.PRIVATE


PIECES = ["Mon", "daily", "closed", "am", "noon", "May", "free", "no", "pets", "1", "24", "0", "30"]


@given(st.lists(st.sampled_from([*PIECES, *"-:.,;/ +%$hE٣²"]) | st.text(max_size=2)).map("".join))
def test_any_cell_is_read_or_refused_with_a_reason(text):
    readers = [number, times.clock, times.duration, times.weekdays, opening_hours]
    readers += [policies.cancellation, policies.forbidden, policies.room]
    readers += [lambda t: times.date(t, unsettled), lambda t: times.moment(t, unsettled)]
    for read in readers:
        with suppress(ValueError):
            assert read(text) is not None
