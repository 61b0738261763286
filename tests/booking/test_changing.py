"""Later turns on booked trips, judged by the supplier's books too."""

import datetime as dt

import pytest

from tests.booking.scene import HERON, KITES, LARK, eventually
from tests.standin.wares import FREE, PARTY, usd
from wayhold.ledger import agenda, events
from wayhold.ledger.queries import Queries
from wayhold.service import Party, QuoteChanged, Refused, Traveller

HOTEL = "a different hotel in Austin"
EASY_LARK = LARK.model_copy(update={"cancellation": FREE})
COUPLE = Party(
    travellers=(*PARTY.travellers, Traveller(first_name="Second", last_name="Traveller")),
    email=PARTY.email,
)


def names(trip):
    return [item.name for item in trip.items]


async def calls(scene, *kinds):
    return [(c.name, c.offer) for c in (await scene.standin.books()).calls if c.name in kinds]


async def test_a_change_needs_an_approval_and_buys_before_it_cancels(stage):
    scene = await stage()
    trip = await scene.book()
    change = await scene.client.revise(trip.id, HOTEL)
    assert (change.status, change.approved, change.fallback.status) == ("held", False, "booked")
    assert [(item.name, item.exit_fee) for item in change.fallback.left] == [(LARK.name, usd(100))]
    await scene.rests(trip)
    assert await scene.bought() == [LARK.id, KITES.id]

    quote = await scene.client.quote(trip.id)
    assert [line.item.name for line in quote.lines] == [HERON.name]
    figures = quote.total, quote.exit_fees, quote.peak_outlay, quote.worst_case_loss
    assert figures == (usd(570), usd(100), usd(670), usd(0))
    booked = await scene.client.confirm(trip.id, quote)
    assert (booked.status, booked.version, booked.fallback) == ("booked", 2, None)
    assert (booked.spending.paid, booked.spending.fees) == (usd(570), usd(100))
    assert (await calls(scene, "confirm", "cancel"))[2:] == [
        ("confirm", HERON.id),
        ("cancel", LARK.id),
    ]


async def test_fees_count_against_the_budget_and_refunds_to_come_do_not(stage):
    scene = await stage()
    trip = await scene.book(budget=usd(600))
    refused = await scene.client.revise(trip.id, HOTEL)
    assert (refused.status, refused.why_not.minimum_budget) == ("booked", usd(670))

    scene = await stage(stays=(EASY_LARK, HERON))
    trip = await scene.book(budget=usd(600))
    await scene.client.revise(trip.id, HOTEL)
    assert (await scene.client.quote(trip.id)).peak_outlay == usd(670)
    await scene.standin.script("withhold_refund")
    booked = await scene.confirm(trip)
    assert (booked.status, booked.spending.owed) == ("booked", usd(100))


async def test_a_turn_that_the_booking_satisfies_needs_no_approval(stage):
    scene = await stage()
    trip = await scene.book()
    before = await calls(scene, "hold", "confirm", "cancel", "search")
    revised = await scene.client.revise(trip.id, "make it $2,400")
    assert (revised.status, revised.version, revised.items) == ("booked", 2, trip.items)
    assert await calls(scene, "hold", "confirm", "cancel", "search") == before


@pytest.mark.parametrize("outcome", ["withdrawn", "expired"])
async def test_a_change_that_is_not_approved_leaves_the_booking_as_it_was(stage, outcome):
    scene = await stage(approval_hours=(72 if outcome == "withdrawn" else 3 / 3600))
    trip = await scene.book()
    await scene.client.revise(trip.id, HOTEL)
    quote = await scene.client.quote(trip.id)
    if outcome == "withdrawn":
        await scene.client.cancel(trip.id, change_only=True)
    now = await scene.until(trip, "booked")
    assert (now.version, now.items, now.setback.outcome) == (1, trip.items, outcome)
    with pytest.raises(QuoteChanged, match="dropped"):
        await scene.client.confirm(trip.id, quote)
    books = await scene.standin.until(lambda books: not books.live_holds)
    assert len(books.standing) == 2


async def test_a_change_that_cannot_be_bought_undoes_only_itself(stage):
    scene = await stage("quotes", stays=(EASY_LARK, HERON))
    trip = await scene.book()
    await scene.client.revise(trip.id, "one day later")
    for stay in (LARK, HERON):
        await scene.standin.script("sell_out", on="confirm", offer=stay.id)
    while (now := await scene.confirm(trip)).status == "held":
        pass
    assert (now.status, now.version, now.items) == ("booked", 1, trip.items)
    assert now.setback.outcome == "infeasible"
    assert {item.state for item in now.dropped} == {"cancelled"}
    assert await scene.bought() == [LARK.id, KITES.id]


async def test_turns_build_on_a_waiting_change_and_an_impossible_one_leaves_it(stage):
    scene = await stage()
    trip = await scene.book()
    first = await scene.client.revise(trip.id, HOTEL)
    refused = await scene.client.revise(trip.id, "make it $10")
    assert (refused.applied, refused.version, refused.items) == (False, 2, first.items)
    second = await scene.client.revise(trip.id, "make it $700")
    assert (second.items, second.fallback.version) == (first.items, 1)
    back = await scene.client.revise(trip.id, "the Lark Inn is fine after all")
    assert (back.status, back.items) == ("booked", trip.items)


async def test_cancelling_the_trip_during_a_change_shows_and_undoes_both_versions(stage):
    scene = await stage()
    trip = await scene.book()
    await scene.client.revise(trip.id, HOTEL)
    assert (await scene.client.cancel_quote(trip.id)).fees == usd(120)
    with pytest.raises(QuoteChanged):
        await scene.client.cancel(trip.id)
    cancelled = await scene.cancel(trip)
    assert (cancelled.status, cancelled.spending.fees) == ("cancelled", usd(120))
    books = await scene.standin.books()
    assert not [*books.standing, *books.live_holds]


async def test_another_party_is_booked_anew_under_its_own_names(stage):
    roomy = EASY_LARK.model_copy(update={"serves": 2})
    scene = await stage(stays=(roomy,))
    trip = await scene.book()
    change = await scene.client.revise(trip.id, "we're 2 now")
    assert (names(change), len(change.fallback.left)) == (names(trip), 4)
    quote = await scene.client.quote(trip.id)
    with pytest.raises(ValueError, match="for 2, and 1 are named"):
        await scene.client.confirm(trip.id, quote)
    booked = await scene.client.confirm(trip.id, quote, party=COUPLE)
    assert (booked.status, booked.total, booked.spending.fees) == ("booked", usd(940), usd(20))
    assert await scene.bought() == [LARK.id, KITES.id]


async def test_a_dropped_change_is_not_reported_as_made(stage):
    scene = await stage()
    trip = await scene.book()
    await scene.client.revise(trip.id, HOTEL, key="k")
    quote = await scene.client.quote(trip.id)
    await scene.client.cancel(trip.id, change_only=True)
    await scene.client.revise(trip.id, "make it $2,400")
    again = await scene.client.revise(trip.id, HOTEL, key="k")
    assert (again.applied, again.failure) == (False, "it was withdrawn")
    with pytest.raises(QuoteChanged, match="dropped"):
        await scene.client.confirm(trip.id, quote)


async def test_a_refund_that_is_overdue_holds_up_no_later_turn(stage):
    scene = await stage(stays=(EASY_LARK, HERON), patience_seconds=0.2)
    trip = await scene.book()
    await scene.client.revise(trip.id, HOTEL)
    await scene.standin.script("withhold_refund")
    await scene.confirm(trip)
    await scene.until(trip, "needs_attention")
    assert (await scene.client.revise(trip.id, "one day later")).applied


async def test_a_smaller_party_keeps_what_would_cost_more_to_book_again(stage):
    scene = await stage()
    trip = await scene.plan(travellers=2)
    await scene.client.confirm(trip.id, await scene.client.quote(trip.id), party=COUPLE)
    change = await scene.client.revise(trip.id, "it's just me")
    assert {item.name: item.units for item in change.items} == {
        "WH 1": 1,
        LARK.name: 2,
        KITES.name: 1,
        "WH 2": 1,
    }
    booked = await scene.confirm(trip)
    assert (booked.status, booked.total, booked.spending.fees) == ("booked", usd(620), usd(40))


async def test_a_change_is_planned_again_before_its_fees_rise(stage):
    scene = await stage(stays=(EASY_LARK, HERON), approval_hours=24 * 365)
    trip = await scene.book()
    await scene.client.revise(trip.id, HOTEL)
    s = await Queries(scene.town.pool).standing(trip.id)
    free = s.free_until(s.left[0])
    (entry,) = (
        e for e in agenda._turns(s) if isinstance(e.task, events.TripReopened) and e.due < free
    )
    assert entry.due == free - dt.timedelta(minutes=90)


async def test_a_trip_that_is_being_bought_takes_no_turn(stage):
    scene = await stage()
    trip = await scene.plan()
    await scene.standin.script("pend_then_confirm", on="confirm")
    await scene.confirm(trip, wait=False)
    with pytest.raises(Refused, match="being bought"):
        await scene.client.revise(trip.id, HOTEL)


async def test_the_notepad_is_used_first_and_suppliers_are_asked_again_only_on_unsat(stage):
    scene = await stage(stays=(LARK,))
    trip = await scene.plan()
    await scene.standin.stock(HERON)
    await scene.client.revise(trip.id, "make it $2,400")
    assert len(await calls(scene, "search")) == 1
    revised = await scene.client.revise(trip.id, HOTEL)
    assert (HERON.name in names(revised), len(await calls(scene, "search"))) == (True, 2)
    await scene.client.revise(trip.id, "one day later")
    assert len(await calls(scene, "search")) == 3


async def test_a_hold_that_lapses_during_a_failed_turn_is_repaired_afterwards(stage):
    scene = await stage(worker=False, hold_seconds=1)
    async with scene.town.worker():
        trip = await scene.plan()
    await scene.client.revise(trip.id, "make it $10", wait=False)
    await scene.standin.until(lambda books: not books.live_holds)
    await scene.standin.stock(LARK, KITES)
    async with scene.town.worker():

        async def repaired():
            now = await scene.client.trip(trip.id)
            return now.status == "held" and now.version > 2 and now

        assert names(await eventually(repaired)) == names(trip)
