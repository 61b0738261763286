from asyncio import gather
from uuid import uuid4

import pytest

from tests.ledger.desk import item, usd
from wayhold.ledger import transactions
from wayhold.ledger.events import TripFailed, TripHeld
from wayhold.ledger.transactions import LedgerBusy, UnknownTrip
from wayhold.trips import refusals as no
from wayhold.trips.reservations import Reserved, State


async def test_check_answers_as_reserve_would_and_writes_nothing(shop):
    trip, room = await shop.open(budget=usd(100)), await shop.stay(60, capacity=1)
    before = await trip.events()
    assert await trip.round.check(1, [item(room)]) is None
    assert await trip.round.check(1, [item(room, nights=2)]) == no.OverBudget(deficit=usd(20))
    assert await trip.events() == before
    assert isinstance(await trip.reserve(item(room)), Reserved)


async def test_a_repeated_step_gets_its_recorded_choice_in_its_current_state(shop):
    trip, chosen, other = await shop.open(), await shop.meal(10), await shop.meal(20)
    first = await trip.round.reserve(1, [item(chosen)])
    assert await trip.round.reserve(1, [item(other)]) == first
    assert await trip.set_aside() == usd(10)
    await trip.round.rollback([1], "test")
    (again,) = (await trip.round.reserve(1, [item(chosen)])).reservations
    assert (again.id, again.state) == (first.reservations[0].id, State.RELEASED)
    assert await trip.set_aside() == usd(0)


async def test_a_repeated_step_gets_its_recorded_refusal(shop):
    trip = await shop.open(budget=usd(5))
    refusal = await trip.round.reserve(1, [item(await shop.meal(10))])
    assert await trip.round.reserve(1, [item(await shop.meal(1))]) == refusal


async def test_one_step_sent_from_many_processes_at_once_reserves_once(shop):
    trip, meal = await shop.open(), await shop.meal(10)
    outcomes = await gather(*(trip.elsewhere().reserve(1, [item(meal)]) for _ in range(12)))
    assert all(outcome == outcomes[0] for outcome in outcomes)
    assert await trip.set_aside() == usd(10)


async def test_a_stale_round_can_do_nothing(shop):
    trip, meal = await shop.open(), await shop.meal(10)
    stale = trip.round
    await trip.next_round()
    await trip.reserve(item(await shop.meal(7), day=2))
    fenced = no.Fenced(round=2, status="planning")
    assert await stale.reserve(1, [item(meal)]) == fenced
    assert await stale.rollback([2], "test") == fenced
    assert await stale.checkpoint() == fenced
    assert await stale.settle(TripFailed(reason="late")) == fenced
    assert await trip.set_aside() == usd(7)


async def test_the_ledger_grants_only_the_next_round_number(shop):
    trip = await shop.open()
    assert isinstance(await shop.ledger.round(trip.id, 3, "test").start(), no.Fenced)
    assert await trip.round.start() is None
    assert [event.type for event in await trip.events()] == ["trip_opened", "round_started"]


async def test_a_rollback_releases_only_those_days_and_only_after_the_checkpoint(shop):
    trip = await shop.open()
    await trip.reserve(item(await shop.meal(1), day=1))
    checkpoint = await trip.round.checkpoint()
    sight = await shop.sight(10)
    undone = await trip.reserve(item(sight, day=1))
    await trip.reserve(item(await shop.meal(100), day=2))
    rollback = await trip.round.rollback([1], "test", to=checkpoint)
    assert rollback.released == (undone.reservations[0].id,)
    assert await trip.set_aside() == usd(101)
    assert isinstance(await trip.reserve(item(sight, day=1)), Reserved)


async def test_a_trip_is_held_with_exactly_what_was_checked(shop):
    trip = await shop.open()
    await trip.reserve(item(await shop.meal(10)), item(await shop.sight(0)))
    ids = [each.id for each in await trip.reservations()]
    for wrong_ids, total in ((ids[:1], 10), ([*ids, uuid4()], 10), (ids, 9)):
        held = TripHeld(reservations=wrong_ids, total=usd(total), proven=True)
        assert await trip.round.settle(held) == no.HoldingsChanged()
    assert await trip.round.settle(TripHeld(reservations=ids, total=usd(10), proven=True)) is None
    assert {each.state for each in await trip.reservations()} == {State.HELD}
    assert await trip.reserve(item(await shop.meal(1), day=2)) == no.Fenced(round=1, status="held")


@pytest.mark.parametrize(("undoes", "kept"), [(True, 0), (False, 60)])
async def test_a_failed_trip_keeps_what_it_has_unless_that_is_of_no_use(shop, undoes, kept):
    trip, room = await shop.open(), await shop.stay(60, capacity=1)
    await trip.reserve(item(room))
    await trip.round.settle(TripFailed(reason="test", undoes=undoes))
    assert await trip.set_aside() == usd(kept)
    assert isinstance(await (await shop.open()).reserve(item(room)), Reserved) == undoes


async def test_running_out_of_retries_is_busy_and_never_sold_out(shop, monkeypatch):
    monkeypatch.setattr(transactions, "MAX_ATTEMPTS", 1)
    hotel = await shop.stay(80, capacity=100)
    trips = [await shop.open() for _ in range(30)]
    outcomes = await gather(*(t.reserve(item(hotel)) for t in trips), return_exceptions=True)
    assert set(map(type, outcomes)) == {Reserved, LedgerBusy}


async def test_an_unknown_trip_is_named(shop):
    with pytest.raises(UnknownTrip, match="nowhere"):
        await shop.ledger.round("nowhere", 1, "test").start()
    with pytest.raises(UnknownTrip):
        await shop.queries.standing("nul\0")
