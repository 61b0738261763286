import datetime as dt

import pytest

from tests.town import request
from wayhold.ledger.records import moments
from wayhold.service import BadQuery, Money

NOON = dt.datetime(2027, 5, 3, 12, tzinfo=dt.UTC)


async def test_the_past_is_what_the_client_was_shown_then(saga):
    for seq, shown in saga.seen.items():
        assert (await saga.records.trip_at(saga.id, seq)).trip == shown


async def test_the_time_printed_for_an_event_selects_it(saga):
    events = await saga.town.events(saga.id)
    for crowding in (1, 200):
        began = events[0].time
        crowded = [
            e.model_copy(update={"time": began + (e.time - began) / crowding}) for e in events
        ]
        selected = [moments.seq_at(crowded, when, began) for when in moments.stamps(crowded)]
        assert selected == [event.seq for event in events]
    entry = (await saga.records.history(saga.id))[20]
    assert (await saga.records.trip_at(saga.id, entry.when)).seq == 21


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [
        ("2027-05-03T12:00", 60),
        (" 2027-05-03 12:00 UTC", 60),
        ("2027-05-03t12:00:00z", 1),
        ("2027-05-03T14:00:00+02:00", 1),
        ("2027-05-03 7:00 -0500", 60),
        ("2027-05-03T12:00:00.000Z", 0.001),
        ("2027-05-03T12:00:00,000000000", 0.000001),
        (NOON.replace(tzinfo=None), 0.000001),
        ("2027-05-03-12:00", 86_400),
    ],
)
def test_a_time_stands_for_all_that_its_digits_cover(typed, seconds):
    assert moments.read(typed) == (NOON, NOON + dt.timedelta(seconds=seconds) - moments.TICK)


async def test_today_means_the_trip_as_it_is(saga):
    today = dt.datetime.now(dt.UTC).date()
    assert (await saga.records.trip_at(saga.id, str(today))).seq == max(saga.seen)


@pytest.mark.parametrize(
    ("at", "advice"),
    [
        (0, r"has events 1 to \d+, and no event 0"),
        ("-1", "no event -1"),
        ("99999", "no event 99999"),
        ("2001-01-01", "was not opened until"),
        ("2999-01-01", "in the future"),
        ("9999-12-31T23:59-05:00", "no such time"),
        ("2027-05-03T25:00", "no such time"),
        ("14:30", "is not a time"),
        ("9" * 5000, "is not a time"),
    ],
    ids=lambda each: str(each)[:20],
)
async def test_a_moment_that_the_trip_never_had_is_an_error(saga, at, advice):
    with pytest.raises(BadQuery, match=advice):
        await saga.records.trip_at(saga.id, at)


async def test_each_version_is_given_as_it_last_stood(saga):
    one, two, three, four = [
        await saga.records.trip_at(saga.id, version=number) for number in (1, "2", "v3", "V4")
    ]
    assert one.trip == saga.seen[min(saga.seen)]
    assert (two.trip.status, any(item.disrupted for item in two.trip.items)) == ("booked", False)
    assert (three.dropped, three.trip.status, three.trip.items) == (True, "infeasible", [])
    assert four.trip == saga.seen[max(saga.seen)]
    with pytest.raises(BadQuery, match="it has versions 1 to 4"):
        await saga.records.trip_at(saga.id, version=5)


async def test_diff_compares_the_latest_version_with_the_one_it_came_from(saga):
    compared = await saga.records.diff(saga.id)
    assert (compared.old_version, compared.new_version, compared.notes) == (2, 4, ())
    assert (compared.swaps[0].old.name, compared.swaps[0].new.name) == (
        "Crane Lodge",
        "Swift House",
    )
    assert (await saga.records.diff(saga.id, "v1")).new_version == 4


async def test_diff_with_a_dropped_version_compares_the_requests_and_says_why(saga):
    compared = await saga.records.diff(saga.id, 2, 3)
    assert (compared.newly_asked, compared.swaps) == (("a budget of $100",), ())
    assert "dropped (infeasible)" in compared.notes[0]


async def test_a_cancellation_does_not_empty_the_diff(copy):
    before = await copy.records.diff(copy.id)
    await copy.town.client.cancel(copy.id, accept_fees=Money.of(1000, "USD"), wait=False)
    assert await copy.records.diff(copy.id) == before


async def test_a_withdrawn_change_keeps_the_itinerary_that_it_had(copy):
    client = copy.town.client
    async with copy.town.worker():
        proposed = await client.revise(copy.id, "avoid Casa Verde")
        await client.cancel(copy.id, change_only=True)
    compared = await copy.records.diff(copy.id)
    assert (compared.swaps, compared.new_status) == (proposed.difference.swaps, "cancelled")
    assert "dropped (withdrawn)" in compared.notes[0]


async def test_a_first_version_has_nothing_to_be_compared_with(town):
    await town.open("alone", request())
    with pytest.raises(BadQuery, match="it has only version 1"):
        await town.client.records.diff("alone")
