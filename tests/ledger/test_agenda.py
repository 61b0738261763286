"""What the passing of time does to a trip, with the clock moved by hand."""

import datetime as dt

import pytest

from tests.ledger.desk import item, usd
from tests.ledger.till import Till
from wayhold.ledger import agenda, events, quoting
from wayhold.ledger.showing import as_trip
from wayhold.trips.booking import Call, Found
from wayhold.trips.offers import Cancellation

HOUR = dt.timedelta(hours=1)


@pytest.fixture
async def till(shop):
    """A sight that is free to cancel for five more hours, and a dinner that never is."""
    probe = item(await shop.sight(1)).starts.replace(tzinfo=dt.UTC)
    notice = Cancellation(free_hours=(probe - dt.datetime.now(dt.UTC)) // HOUR - 5)
    offers = await shop.sight(10, cancellation=notice), await shop.meal(30)
    return await Till.holding(shop, *map(item, offers))


def task_at(standing, now):
    return agenda.next_up(standing.model_copy(update={"now": now})).task


async def test_an_approval_lapses_once_a_failure_would_cost_more_than_it_said(till):
    assert quoting.quote(await till.standing()).worst_case_loss == usd(0)
    await till.approve()
    s = await till.standing()
    assert task_at(s, s.now + 3 * HOUR).reservation.item.offer.kind == "attraction"
    assert task_at(s, s.now + 5 * HOUR) == events.ApprovalLapsed(
        after=s.seq, worst_case_loss=usd(10)
    )
    assert await till.desk.turn(task_at(s, s.now + 5 * HOUR)) is None
    assert (await till.standing()).status == "held"


async def test_a_half_bought_trip_expires_while_it_can_still_be_undone_for_nothing(till):
    await till.approve()
    sight = agenda.purchases(await till.standing())[0].reservation
    await till.intend(Call.CONFIRM, seen=sight)
    await till.hear(Call.CONFIRM, Found.CONFIRMED, about=sight.id, price=usd(10))
    s = await till.standing()
    assert s.deadline == s.free_until(sight) - HOUR
    assert isinstance(task_at(s, s.deadline), events.TripExpired)


async def test_a_trip_never_waits_for_approval_past_its_start(till):
    s = await till.standing()
    assert s.deadline == s.waiting_since + 72 * HOUR
    starts = s.starts(s.wanted[0])
    assert s.model_copy(update={"waiting_since": starts - HOUR}).deadline == starts


async def test_an_expiry_that_an_approval_overtakes_is_refused(till):
    s = await till.standing()
    expiry = task_at(s, s.deadline)
    await till.approve()
    assert (await till.desk.turn(expiry)).reason == "fenced"


async def test_what_has_begun_is_not_cancelled(till):
    await till.approve()
    for errand in agenda.purchases(await till.standing()):
        r = errand.reservation
        await till.intend(Call.CONFIRM, seen=r)
        await till.hear(Call.CONFIRM, Found.CONFIRMED, about=r.id, price=r.item.price)
    s = await till.standing()
    quote = quoting.cancel_quote(s.model_copy(update={"now": s.begins(r)}))
    assert (quote.lines, len(quote.begun)) == ((), 2)
    assert await till.desk.cancel(quote) is None
    assert as_trip(await till.standing()).spending.paid == usd(40)
