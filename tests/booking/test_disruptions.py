import datetime as dt
from zoneinfo import ZoneInfo

import pytest

from tests.booking.scene import HERON, KITES, LARK
from tests.standin.wares import usd
from tests.town import START, request, write_inventory
from wayhold.activities import choosing
from wayhold.activities.search import Search
from wayhold.inventory.catalogue import Catalogue
from wayhold.ledger import agenda
from wayhold.ledger.commands import Ledger
from wayhold.ledger.queries import Queries
from wayhold.service import BadReport
from wayhold.suppliers.directory import Directory


def close(scene, name=LARK.name, on=START, **more):
    return scene.client.disruptions.report(name, on, reason="flooded", **more)


def stays(trip):
    return [(item.name, item.nights) for item in trip.items if item.kind == "stay"]


async def test_every_trip_with_the_hotel_that_night_proposes_its_repair(stage):
    scene = await stage()
    booked, held = await scene.book(budget=usd(570)), await scene.plan()
    later = await scene.book(days_later=1)
    reported = await close(scene, "  lark INN")
    assert set(reported.trips) == {booked.id, held.id}
    assert (await close(scene)).disruption == reported.disruption
    for trip in (booked, held):
        assert stays(await scene.until(trip, "held", version=2)) == [(HERON.name, 1)]
    assert stays(await scene.plan()) == [(HERON.name, 1)]
    assert (await scene.client.trip(later.id)).version == 1

    assert not (await scene.standin.books()).received("cancel")
    quote = await scene.client.quote(booked.id)
    assert [(line.item.disrupted, line.fee) for line in quote.exits] == [(True, usd(0))]
    # This supplier keeps its money all the same, which nobody was shown.
    assert (await scene.confirm(booked)).status == "needs_attention"
    assert [case.concern for case in await scene.operator.attention()] == ["unexpected_fee"]


async def test_a_cancelled_flight_is_refunded_whatever_its_terms(stage):
    scene = await stage()
    trip = await scene.book()
    end = trip.request.end
    await close(scene, "WH 2", end)
    stuck = await scene.until(trip, "needs_attention")
    assert [item.name for item in stuck.items if item.disrupted] == ["WH 2"]
    (case,) = await scene.operator.attention()
    assert (case.concern, case.note) == ("unrepaired", stuck.setback.why_not.summary)

    change = await scene.client.revise(trip.id, "stay one more night")
    assert (change.status, change.fallback.whole) == ("held", False)
    booked = await scene.confirm(trip)
    assert (booked.status, booked.total, booked.spending.fees) == ("booked", usd(620), usd(0))
    assert await scene.operator.attention() == []


async def test_a_trip_with_no_repair_tries_again_on_resume(stage):
    scene = await stage(stays=(LARK,))
    trip = await scene.book()
    await close(scene)
    await scene.until(trip, "needs_attention")
    await scene.standin.stock(HERON)
    (resumed,) = [each async for each in scene.client.resume_all()]
    assert (resumed.status, stays(resumed)) == ("held", [(HERON.name, 1)])


async def test_a_report_that_is_taken_back_costs_a_booked_trip_nothing(stage):
    scene = await stage()
    trip = await scene.book()
    reported = await close(scene)
    await scene.until(trip, "held")
    await scene.client.disruptions.lift(reported.disruption.id, "wrong hotel")
    assert (await scene.until(trip, "booked")).items == trip.items
    assert await scene.client.disruptions.in_force() == []
    await scene.standin.until(lambda books: not books.live_holds)
    assert await scene.bought() == [LARK.id, KITES.id]


async def test_what_is_reported_while_a_trip_is_bought_is_not_bought(stage):
    scene = await stage()
    trip = await scene.plan()
    await scene.standin.script("delay_reply", on="confirm", offer=KITES.id)
    await scene.confirm(trip, wait=False)
    await scene.standin.until(lambda books: books.received("confirm"))
    await close(scene)
    await scene.standin.relent()
    assert stays(await scene.until(trip, "held", version=2)) == [(HERON.name, 1)]
    assert await scene.sent(LARK) == 0


async def test_a_report_during_the_last_purchase_undoes_nothing(stage):
    scene = await stage()
    trip = await scene.plan()
    await scene.standin.script("delay_reply", on="confirm", offer=LARK.id)
    await scene.confirm(trip, wait=False)
    await scene.standin.until(lambda books: len(books.received("confirm")) == 2)
    await close(scene, "WH 1")
    await scene.standin.relent()
    stuck = await scene.until(trip, "needs_attention")
    assert (stuck.spending.paid, stuck.spending.fees) == (usd(520), usd(0))


async def test_a_partly_bought_trip_gives_up_what_is_disrupted_while_it_is_revised(stage):
    scene = await stage("quotes", worker=False)
    async with scene.town.worker():
        trip = await scene.plan()
        await scene.standin.script("sell_out", on="confirm", offer=LARK.id)
        assert (await scene.confirm(trip)).status == "held"
    await scene.client.revise(trip.id, "make it $900", wait=False)
    await close(scene, "WH 2", trip.request.end)
    (news,) = agenda.news(await Queries(scene.town.pool).standing(trip.id))
    assert news.now.progress.loss == "disrupted"


async def test_the_sweep_finds_the_trips_of_a_reporter_that_died(stage):
    scene = await stage()
    trip = await scene.book()
    await scene.rests(trip)
    await scene.town.pool.execute(
        """INSERT INTO wayhold.disruptions (kind, name, city, first_day, last_day, reason, actor)
        VALUES ('stay', 'Lark Inn', 'Austin', $1, $1, 'flooded', 'test')""",
        START,
    )
    await scene.town.sweep()
    await scene.until(trip, "held", version=2)


async def test_a_report_must_name_one_thing(stage):
    scene = await stage()
    with pytest.raises(BadReport, match="no offer or trip has 'Lurk Inn'"):
        await close(scene, "Lurk Inn")
    with pytest.raises(BadReport, match="WH 1 from Denver to Austin"):
        await close(scene, "WH 1", city="Austin")
    with pytest.raises(BadReport, match="before the first"):
        await close(scene, "WH 1", last_day=START - dt.timedelta(1))


async def on_day_two(stage, name, first_day):
    """A booked trip of three nights hears of a disruption at 14:00 on its second day."""
    scene = await stage(worker=False, stays=())
    await scene.client.import_inventory(write_inventory(scene.folder), withdraw_missing=True)
    async with scene.town.worker():
        trip = await scene.confirm(await scene.client.plan(request(), objective="cheapest"))
    pool, day = scene.town.pool, START + dt.timedelta(1)
    await close(scene, name(trip), START + dt.timedelta(first_day), last_day=trip.request.end)

    async def standing():
        now = dt.datetime.combine(day, dt.time(14), ZoneInfo("America/Chicago"))
        return (await Queries(pool).standing(trip.id)).model_copy(update={"now": now})

    for news in agenda.news(await standing()):
        assert await Ledger(pool).desk(trip.id, "test").tell(news)
    s = await standing()
    notepad = await Search(pool, Catalogue(pool), Directory(None, {})).notepad(s)
    return trip, s, choosing.choose(s, notepad)


async def test_a_hotel_that_closes_halfway_keeps_the_nights_that_were_slept(stage):
    trip, s, repair = await on_day_two(stage, lambda _: LARK.name, first_day=0)
    items = repair.itinerary.items
    assert [(i.offer.name, i.nights) for i in items if i.slot == "stay"] == [
        (LARK.name, 1),
        (HERON.name, 2),
    ]
    assert (s.phase, len(items)) == ("planning", len(trip.items) + 1)


async def test_a_meal_that_has_been_eaten_is_not_disrupted(stage):
    def breakfast(trip):
        return next(item.name for item in trip.days[1].items if item.slot == "breakfast")

    _, s, _ = await on_day_two(stage, breakfast, first_day=0)
    assert (s.status, s.version) == ("booked", 1)
