import datetime as dt
from contextlib import aclosing
from zoneinfo import ZoneInfo

import pytest

from tests.booking.scene import HERON, KITES, LARK
from tests.standin.wares import PARTY, QUERY, usd
from tests.town import START, request, write_inventory
from wayhold.activities import choosing
from wayhold.activities.search import Search
from wayhold.inventory.catalogue import Catalogue
from wayhold.ledger import agenda
from wayhold.ledger.commands import Ledger
from wayhold.ledger.events import TripCompleted
from wayhold.ledger.queries import Queries
from wayhold.service import BadReport
from wayhold.suppliers.directory import Directory
from wayhold.suppliers.trial import Trial, item_for


def close(scene, name=LARK.name, on=START, **more):
    return scene.client.disruptions.report(name, on, reason="flooded", **more)


def stays(trip):
    return [(item.name, item.nights) for item in trip.items if item.kind == "stay"]


async def test_every_trip_with_the_hotel_that_night_proposes_its_repair(stage):
    scene = await stage()
    booked, held = await scene.book(budget=usd(570)), await scene.plan()
    later = await scene.book(days_later=1)
    await scene.standin.stock(LARK.model_copy(update={"id": "loud", "name": "LARK INN"}))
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


async def test_a_held_trip_that_a_mistaken_report_ended_can_be_resumed(stage):
    scene = await stage()
    trip = await scene.plan()
    reported = await close(scene, "WH 1")
    await scene.until(trip, "infeasible")
    await scene.client.disruptions.lift(reported.disruption.id, "it flies")
    resumed = await scene.client.resume(trip.id)
    assert (resumed.status, resumed.total) == ("held", trip.total)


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


class UnderWay:
    """A booked trip of three nights, with the clock moved by hand and no worker."""

    @classmethod
    async def of(cls, stage):
        self = cls()
        self.scene = scene = await stage(worker=False, stays=())
        await scene.client.import_inventory(write_inventory(scene.folder), withdraw_missing=True)
        async with scene.town.worker():
            self.trip = await scene.confirm(
                await scene.client.plan(request(), objective="cheapest")
            )
        self.desk = Ledger(scene.town.pool).desk(self.trip.id, "test")
        return self

    async def close(self, name, night):
        return await close(self.scene, name, START + dt.timedelta(night - 1))

    async def at(self, day, hour):
        """The trip then, once it has heard the news."""
        now = dt.datetime.combine(
            START + dt.timedelta(day - 1), dt.time(hour), ZoneInfo("America/Chicago")
        )
        while True:
            s = await Queries(self.scene.town.pool).standing(self.trip.id)
            if not (news := next(agenda.news(s := s.model_copy(update={"now": now})), None)):
                return s
            assert await self.desk.tell(news)

    async def repair(self, day, hour):
        s, pool = await self.at(day, hour), self.scene.town.pool
        notepad = await Search(pool, Catalogue(pool), Directory(None, {})).notepad(s)
        items = choosing.choose(s, notepad).itinerary.items
        return [(i.offer.name, i.nights, i.price) for i in items if i.slot == "stay"]


AROUND_NIGHT_TWO = [(LARK.name, 1, usd(300)), (HERON.name, 1, usd(150)), (LARK.name, 1, usd(0))]


@pytest.mark.parametrize("heard", [(0, 12), (2, 14), (3, 1)])
async def test_a_hotel_that_closes_for_a_night_keeps_the_others_as_paid(stage, heard):
    trip = await UnderWay.of(stage)
    await trip.close(LARK.name, night=2)
    await trip.at(*heard)
    assert await trip.repair(*max(heard, (2, 14))) == AROUND_NIGHT_TWO


async def test_a_stay_with_a_closed_night_is_repaired_and_shown_in_pieces(stage):
    trip = await UnderWay.of(stage)
    await trip.close(LARK.name, night=2)
    await trip.at(2, 14)
    async with trip.scene.town.worker():
        # By the real clock the stay has not begun, so the report is taken as it was heard.
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(agenda, "news", lambda _: iter(()))
            patch.setattr(choosing, "NOTICE", dt.timedelta(61))
            await trip.scene.client.resume(trip.trip.id)
            booked = await trip.scene.confirm(trip.trip)
    assert [(i.name, i.nights, i.price) for i in booked.items if i.nights] == AROUND_NIGHT_TWO
    assert (booked.status, booked.total) == ("booked", trip.trip.total + usd(150))


async def test_lifting_the_report_gives_a_stay_its_nights_back(stage):
    trip = await UnderWay.of(stage)
    reported = await trip.close(LARK.name, night=2)
    await trip.at(2, 14)
    await trip.scene.client.disruptions.lift(reported.disruption.id, "wrong hotel")
    assert await trip.repair(2, 15) == [(LARK.name, 3, usd(300))]


async def test_what_is_over_is_not_disrupted(stage):
    trip = await UnderWay.of(stage)
    breakfast = next(item for item in trip.trip.days[1].items if item.slot == "breakfast")
    await trip.close(breakfast.name, night=2)
    await trip.close(LARK.name, night=1)
    s = await trip.at(2, 14)
    assert (s.status, s.version) == ("booked", 1)


async def test_a_trip_that_ends_with_no_repair_gets_the_refund(stage):
    scene = await stage()
    trip = await scene.book()
    await close(scene, "WH 2", trip.request.end)
    await scene.until(trip, "needs_attention")
    s = await Queries(scene.town.pool).standing(trip.id)
    await Ledger(scene.town.pool).desk(trip.id, "test").turn(TripCompleted(after=s.seq))
    await scene.client.resume(trip.id)
    await scene.rests(trip)
    ended = await scene.client.trip(trip.id)
    assert (ended.status, ended.spending.paid, ended.spending.fees) == (
        "completed",
        usd(320),
        usd(0),
    )


async def test_a_report_that_is_lifted_while_the_repair_is_planned_leaves_no_fee_unshown(stage):
    scene = await stage()
    trip = await scene.book()
    await scene.standin.script("delay_reply", on="hold", offer=HERON.id)
    reported = await close(scene)
    await scene.standin.until(lambda books: len(books.received("hold")) == 3)
    await scene.client.disruptions.lift(reported.disruption.id, "wrong hotel")
    await scene.standin.relent()
    assert (await scene.until(trip, "booked")).items == trip.items


async def test_a_suppliers_cancellation_waits_for_the_last_purchase(stage):
    scene = await stage()
    trip = await scene.book()
    await scene.client.revise(trip.id, "a different hotel in Austin")
    await scene.standin.script("delay_reply", on="confirm", offer=HERON.id)
    await scene.confirm(trip, wait=False)
    await scene.standin.until(lambda books: len(books.received("confirm")) == 3)
    museum = next(item for item in trip.items if item.kind == "attraction")
    async with aclosing(scene.standin.adapter()) as supplier:
        order = Trial(supplier, QUERY, PARTY, [LARK], 1).order(item_for(LARK, QUERY))
        await supplier.cancel(order.model_copy(update={"key": museum.reservation}))
    await scene.operator.reconcile()
    await scene.standin.relent()
    await scene.until(trip, "booked", version=2)
    await scene.operator.reconcile()
    assert (await scene.until(trip, "held")).fallback.version == 2
