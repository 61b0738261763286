from asyncio import gather

import pytest

from tests.booking.scene import HERON, KITES, LARK
from tests.ledger.chain import assert_chained
from tests.standin.faults import Fault
from tests.standin.wares import FREE, PARTY, usd
from tests.town import request
from wayhold.service import Incomplete, Party, QuoteChanged, Refused, Traveller, Wayhold
from wayhold.trips.offers import Cancellation


async def test_a_trip_is_bought_once_with_what_risks_least_first(stage):
    scene = await stage()
    trip = await scene.plan()
    assert (trip.status, trip.total, await scene.bought()) == ("held", usd(520), [])
    assert len((await scene.standin.books()).live_holds) == 2
    quote = await scene.client.quote(trip.id)
    order = [KITES.name, "WH 1", "WH 2", LARK.name]
    assert [line.item.name for line in quote.lines] == order
    assert (quote.total, quote.worst_case_loss) == (usd(520), usd(20))

    async with Wayhold.connect(scene.town.settings) as elsewhere:
        clients = (scene.client, elsewhere) * 2
        ends = await gather(*(each.confirm(trip.id, quote, party=PARTY) for each in clients))
    assert {(end.status, end.spending.paid) for end in ends} == {("booked", usd(520))}
    assert (await scene.client.confirm(trip.id, quote)).status == "booked"
    assert await scene.bought() == ["inn", "museum"]
    events = await scene.town.events(trip.id)
    assert [event.type for event in events].count("trip_approved") == 1
    intents = [e.body for e in events if e.type == "supplier_called" and e.body.call == "confirm"]
    assert [intent.name for intent in intents] == order
    assert all(item.reference for item in ends[0].items)


async def test_an_approval_that_lacks_something_records_nothing(stage):
    scene = await stage()
    trip = await scene.plan()
    quote = await scene.client.quote(trip.id)
    two = PARTY.model_copy(update={"travellers": PARTY.travellers * 2})
    for party, cause in ((None, "email and names"), (two, "2 are named")):
        with pytest.raises(Incomplete, match=cause):
            await scene.client.confirm(trip.id, quote, party=party)
    with pytest.raises(QuoteChanged):
        await scene.client.confirm(trip.id, "another", party=PARTY)
    await scene.operator.forbid("acme")
    with pytest.raises(Refused, match="spending allow acme"):
        await scene.confirm(trip)
    await scene.operator.allow("acme")
    await scene.operator.stop_spending()
    with pytest.raises(Refused, match="stopped"):
        await scene.confirm(trip)
    assert "trip_approved" not in await scene.types(trip)

    await scene.operator.start_spending()
    await scene.confirm(trip)
    other = Party(travellers=PARTY.travellers, email="other@example.com")
    with pytest.raises(Refused, match="other travellers' details"):
        await scene.client.confirm(trip.id, quote, party=other)


@pytest.mark.parametrize(
    ("change", "total"), [({"out": "210"}, 530), ({"terms": "free until 48 hours before"}, 520)]
)
async def test_an_import_that_worsens_an_item_needs_a_new_approval(stage, change, total):
    scene = await stage()
    trip = await scene.plan()
    quote = await scene.client.quote(trip.id)
    await scene.reimport(**change)
    changed = await scene.client.confirm(trip.id, quote, party=PARTY)
    assert (changed.status, changed.version, changed.total) == ("held", 2, usd(total))
    assert changed.spending.paid == usd(0)
    assert [i.reservation for i in changed.items] == [i.reservation for i in trip.items]
    with pytest.raises(QuoteChanged):
        await scene.client.confirm(trip.id, quote)
    again = await scene.client.confirm(trip.id, await scene.client.quote(trip.id))
    assert (again.status, again.spending.paid) == ("booked", usd(total))


async def test_a_lower_price_is_covered_and_is_what_is_paid(stage):
    scene = await stage("quotes")
    trip = await scene.plan()
    quote = await scene.client.quote(trip.id)
    await scene.reimport(out="180")
    await scene.standin.stock(LARK.model_copy(update={"price": usd(90), "cancellation": FREE}))
    assert (await scene.client.quote(trip.id)).total == usd(500)
    end = await scene.client.confirm(trip.id, quote.id, party=PARTY)
    assert (end.status, end.version, end.spending.paid) == ("booked", 1, usd(490))


@pytest.mark.parametrize("call", ["extend", "confirm"])
async def test_a_price_that_rises_after_approval_is_never_paid_unasked(stage, call):
    scene = await stage("quotes")
    trip = await scene.plan()
    await scene.standin.script(Fault.CHANGE_PRICE, on=call, offer=LARK.id, percent=20)
    asked = await scene.confirm(trip)
    assert (asked.status, asked.total) == ("held", usd(540))
    # The check of every hold comes before the first purchase.
    assert asked.spending.paid == usd(0 if call == "extend" else 420)
    assert "inn" not in await scene.bought()
    if call == "confirm":
        other = Party(
            travellers=[Traveller(first_name="Other", last_name="Name")], email=PARTY.email
        )
        with pytest.raises(Refused, match="other travellers' names"):
            await scene.client.confirm(trip.id, await scene.client.quote(trip.id), party=other)
    end = await scene.confirm(trip)
    assert (end.status, await scene.bought()) == ("booked", ["inn", "museum"])


async def test_a_price_that_breaks_the_budget_is_replaced_within_it(stage):
    scene = await stage("quotes")
    trip = await scene.plan(budget=usd(570))
    await scene.standin.script(Fault.CHANGE_PRICE, on="extend", offer=LARK.id, percent=60)
    asked = await scene.confirm(trip)
    assert (asked.status, asked.total) == ("held", usd(570))
    assert HERON.name in [item.name for item in asked.items]


async def test_worse_terms_from_a_supplier_need_a_new_approval(stage):
    scene = await stage("quotes")
    trip = await scene.plan()
    terms = Cancellation(fee_percent=50)
    await scene.standin.script(Fault.CHANGE_TERMS, on="extend", offer=KITES.id, terms=terms)
    assert (await scene.confirm(trip)).status == "held"
    assert (await scene.client.quote(trip.id)).worst_case_loss == usd(30)
    assert await scene.bought() == []


async def test_details_are_erased_and_the_history_stays_whole(stage):
    scene = await stage()
    await scene.standin.script(Fault.PEND_THEN_CONFIRM, offer=LARK.id)
    trip = await scene.confirm(await scene.plan(), wait=False)
    with pytest.raises(Refused, match="being bought"):
        await scene.client.erase(trip.id)
    await scene.standin.calm()
    assert (await scene.client.wait(trip.id)).status == "booked"
    assert {each.email for each in (await scene.standin.books()).purchases} == {PARTY.email}

    await scene.client.erase(trip.id)
    pool = scene.town.pool
    for (table,) in await pool.fetch("SELECT tablename FROM pg_tables WHERE schemaname='wayhold'"):
        found = f"SELECT count(*) FROM wayhold.{table} t WHERE t::text ~ 'example.com|Traveller'"
        assert await pool.fetchval(found) == 0, table
    assert_chained(event.model_dump_json() for event in await scene.town.events(trip.id))
    assert (await scene.cancel(trip)).status == "cancelled"


async def test_a_key_still_gives_its_trip_once_the_words_are_erased(stage):
    scene = await stage()
    asked = request(nights=1, currency="USD")
    trip = await scene.client.plan(asked, key="order-7")
    await scene.client.erase(trip.id)
    assert (await scene.client.plan(asked, key="order-7")).id == trip.id
