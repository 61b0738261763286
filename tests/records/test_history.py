import pytest

from wayhold.service import BadQuery, HistoryFilter, UnknownTrip


async def told(saga, **only):
    return await saga.records.history(saga.id, HistoryFilter(**only))


def types(entries):
    return [entry.event.type for entry in entries]


async def test_with_no_filter_it_has_every_event_unchanged(saga):
    assert [entry.event for entry in await told(saga)] == await saga.town.events(saga.id)


async def test_a_rollback_says_what_went_and_why(saga):
    (rollback,) = await told(saga, types=["rolled-back"], item="casa verde")
    assert "because the goals have changed: Lark Inn is sold out" in rollback.summary
    assert rollback.details == (f"day {rollback.items[0].day}: Casa Verde",)


async def test_a_turn_shows_its_words_and_what_they_changed(saga):
    turn, _ = await told(saga, types=["trip_revised"])
    assert turn.words == "Raise the budget to $2,000, and avoid Heron Hotel"
    assert turn.details == ("- a budget of $915", "+ a budget of $2,000", "+ avoiding Heron Hotel")
    assert "Raise the budget" not in turn.event.model_dump_json()


async def test_erased_words_are_gone_from_the_history_and_from_why(copy):
    await copy.town.client.erase(copy.id)
    assert not any(entry.words for entry in await told(copy))
    assert "Raise the" not in (await copy.records.why(copy.id, "swift")).model_dump_json()


async def test_a_day_has_its_supplier_calls_and_rollbacks(saga):
    (rollback,) = await told(saga, types=["rolled_back"], item="casa verde")
    day = rollback.items[0].day
    assert "rolled_back" in types(await told(saga, day=day))
    bought = await told(saga, day=day, types=["supplier_answered"], version=2)
    booked = next(t for t in saga.seen.values() if t.status == "booked")
    assert {e.items[0].reservation for e in bought} == {
        item.reservation for item in booked.days[day - 1].items
    }


async def test_filters_combine(saga):
    assert types(await told(saga, actors=["user"], version=2)) == ["trip_revised", "trip_approved"]
    assert types(await told(saga, round=1, day=1, actors=["Day-Planner"])) == [
        "reservation_refused",
        "day_infeasible",
    ]
    assert [e.event.seq for e in await told(saga, since="3", until=9, limit=2)] == [8, 9]
    assert await told(saga, round=1, version=2) == []


async def test_a_printed_time_bounds_just_its_event(saga):
    for entry in (await told(saga))[::9]:
        assert await told(saga, since=entry.when, until=entry.when) == [entry]


async def test_a_reference_finds_the_events_from_before_it_was_given(saga):
    swift = next(i for i in saga.seen[max(saga.seen)].items if i.name == "Swift House")
    assert types(await told(saga, item=swift.reference.lower())) == [
        *("goals_set", "day_reserved", "trip_approved", "supplier_called", "supplier_answered")
    ]


async def test_routine_calls_are_folded_and_no_event_is_lost(saga):
    passages = await saga.records.digest(saga.id)
    seqs = sorted(entry.event.seq for passage in passages for entry in passage.entries)
    assert seqs == list(range(1, max(saga.seen) + 1))
    assert [passage.summary for passage in passages if len(passage.entries) > 1] == [
        "bought 16 items for $955",
        "bought 2 items for $490",
        "cancelled 1 purchase of $480, at $0 in fees",
    ]


@pytest.mark.parametrize(
    ("only", "advice"),
    [
        ({"types": ["rollback"]}, "did you mean rolled_back"),
        ({"types": ["xyzzy"]}, "try approval_lapsed"),
        ({"item": "zebra"}, "never had an item"),
        ({"since": "yesterday"}, "is not a time such as"),
        ({"until": "2027-02-30"}, "no such time"),
    ],
)
async def test_a_filter_that_makes_no_sense_is_an_error(saga, only, advice):
    with pytest.raises(BadQuery, match=advice):
        await told(saga, **only)


async def test_an_unknown_trip_has_no_history(saga):
    with pytest.raises(UnknownTrip):
        await saga.records.history("no\0ne")
