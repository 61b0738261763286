"""The stand-in judges Wayhold, so its faults and its books are tested too."""

import asyncio
import os
import sys
from contextlib import aclosing, asynccontextmanager

import pytest

from tests.standin.adapter import Adapter, register
from tests.standin.control import running
from tests.standin.faults import Fault
from tests.standin.wares import INN, MUSEUM, PARTY, QUERY, usd
from tests.standin.wire import Personality
from wayhold.suppliers.supplier import NotSent, SupplierError
from wayhold.suppliers.trial import Trial, item_for
from wayhold.trips.booking import Call, Found

ONE_ROOM = INN.model_copy(update={"capacity": 1})


@asynccontextmanager
async def selling(personality="holds", offer=INN, hold_seconds=600, own_process=False, **options):
    async with (
        running(personality, own_process) as standin,
        aclosing(standin.adapter(**options)) as adapter,
    ):
        await standin.stock(offer, hold_seconds=hold_seconds)
        yield standin, Trial(adapter, QUERY, PARTY, [item_for(offer, QUERY)], patience=5)


async def hold_another(trial):
    return await trial.hold(trial.order(trial.items[0]))


async def test_a_process_of_its_own_keeps_books_of_a_purchase_and_its_refund():
    async with selling(offer=MUSEUM, own_process=True) as (standin, trial):
        order, _ = await trial.bought((await trial.held())[0])
        await trial.cancel(order)
        books = await standin.books()
    (sale,) = books.purchases
    assert [call.name for call in books.calls] == ["hold", "confirm", "cancel"]
    assert (sale.key, sale.offer, sale.date) == (order.key, "museum", QUERY.start)
    assert (sale.amount, sale.fee, sale.refunded) == (usd(20), usd(5), usd(15))
    assert books.spent(PARTY.email) == usd(5)
    assert not books.live_holds + books.standing


@pytest.mark.parametrize(
    ("fault", "purchases"),
    [(Fault.DROP_REQUEST, 0), (Fault.DROP_REPLY, 1), (Fault.SERVER_ERROR, 1)],
)
async def test_a_failed_call_leaves_its_outcome_unknown(fault, purchases):
    async with selling() as (standin, trial):
        await standin.script(fault, on=Call.CONFIRM)
        order, _ = await trial.held()
        with pytest.raises(SupplierError) as error:
            await trial.confirm(order)
        books = await standin.books()
    assert not isinstance(error.value, NotSent)
    assert (len(books.purchases), books.faults) == (purchases, {fault: 1})


@pytest.mark.parametrize(
    ("fault", "meanwhile"),
    [(Fault.DELAY_REQUEST, Found.ABSENT), (Fault.DELAY_REPLY, Found.CONFIRMED)],
)
async def test_a_delayed_purchase_lands_though_the_caller_gave_up(fault, meanwhile):
    async with selling("quotes", timeout=0.5) as (standin, trial):
        await standin.script(fault, on=Call.CONFIRM)
        order, _ = await trial.held()
        with pytest.raises(SupplierError, match="Timeout"):
            await trial.confirm(order)
        assert (await trial.look_up(order)).found is meanwhile
        await standin.relent()
        assert len((await standin.books()).standing) == 1


@pytest.mark.parametrize("personality", Personality)
async def test_only_a_careless_personality_buys_twice_and_it_gets_no_duplicates(personality):
    async with selling(personality) as (standin, trial):
        await standin.script(Fault.DUPLICATE, on=Call.CONFIRM)
        order, _ = await trial.held()
        await trial.confirm(order)
        await trial.confirm(order)
        books = await standin.books()
    seen = (len(books.received(Call.CONFIRM)), books.bought_twice)
    assert seen == ((3, []) if personality.deduplicates else (2, [order.key]))


async def test_a_refused_purchase_is_not_made_later_by_a_duplicate():
    async with selling("quotes") as (standin, trial):
        order, _ = await trial.held()
        await standin.script(Fault.SELL_OUT)
        await standin.script(Fault.DUPLICATE, seconds=60)
        assert (await trial.confirm(order)).found is Found.REFUSED
        await standin.relent()
        assert not (await standin.books()).purchases


async def test_a_call_that_is_turned_away_does_nothing():
    async with selling("careless-quotes") as (standin, trial):
        await standin.script(Fault.RATE_LIMIT, on=Call.CONFIRM, times=2)
        await trial.bought((await trial.held())[0])
        books = await standin.books()
    assert (len(books.received(Call.CONFIRM)), len(books.purchases)) == (3, 1)


@pytest.mark.parametrize(
    ("fault", "end", "room"),
    [
        (Fault.PEND_THEN_CONFIRM, Found.CONFIRMED, Found.REFUSED),
        (Fault.PEND_THEN_REJECT, Found.CLOSED, Found.HELD),
    ],
)
async def test_a_pending_purchase_is_decided_later(fault, end, room):
    async with selling(offer=ONE_ROOM) as (standin, trial):
        await standin.script(fault, seconds=0.05)
        order, _ = await trial.held()
        pending = await trial.confirm(order)
        assert pending.found is Found.PENDING
        assert (await trial.decided(order, pending)).found is end
        assert (await hold_another(trial)).found is room


@pytest.mark.parametrize("fault", [Fault.CHANGE_PRICE, Fault.CHANGE_TERMS, Fault.SELL_OUT])
@pytest.mark.parametrize("personality", [Personality.HOLDS, Personality.QUOTES])
async def test_a_change_spoils_a_quote_and_not_a_real_hold(personality, fault):
    async with selling(personality) as (standin, trial):
        order, first = await trial.held()
        await standin.script(fault)
        second = await hold_another(trial)
        assert (second.price, second.cancellation) != (first.price, first.cancellation)
        answer = await trial.confirm(order)
        assert answer.found is (Found.CONFIRMED if personality.holds else Found.REFUSED)
        await standin.relent(fault)
        assert (await trial.bought(order))[1].price == usd(200)


async def test_a_hold_takes_the_last_room_until_it_lapses():
    async with selling(offer=ONE_ROOM, hold_seconds=1) as (standin, trial):
        order, _ = await trial.held()
        assert (await hold_another(trial)).found is Found.REFUSED
        assert not await trial.supplier.search(QUERY.model_copy(update={"end": QUERY.start}))
        await standin.until(lambda books: not books.live_holds)
        assert (await trial.confirm(order)).found is Found.CLOSED
        assert (await hold_another(trial)).found is Found.HELD


async def test_a_fault_waits_for_its_call_and_its_offer():
    async with selling() as (standin, trial):
        await standin.script(Fault.DROP_REQUEST, offer=MUSEUM.id)
        await standin.script(Fault.EXPIRE_HOLD, on=Call.CONFIRM, offer=INN.id)
        order, _ = await trial.held()
        assert (await trial.extend(order)).found is Found.HELD
        assert (await trial.confirm(order)).found is Found.CLOSED
        assert (await standin.books()).faults == {Fault.EXPIRE_HOLD: 1}


async def test_it_can_overcharge_refuse_to_cancel_and_withhold_the_refund():
    async with selling() as (standin, trial):
        for fault in (Fault.OVERCHARGE, Fault.REFUSE_CANCEL, Fault.WITHHOLD_REFUND):
            await standin.script(fault)
        order, bought = await trial.bought((await trial.held())[0])
        assert bought.price == usd(220)
        assert (await trial.cancel(order)).found is Found.REFUSED
        assert (await trial.cancel(order)).refunded == usd(0)
        assert (await standin.books()).spent() == usd(220)
        await standin.relent(Fault.WITHHOLD_REFUND)
        assert (await trial.look_up(order)).refunded == usd(220)


async def test_what_it_has_called_off_is_refunded_whatever_the_terms():
    async with selling(offer=MUSEUM) as (standin, trial):
        order, _ = await trial.bought((await trial.held())[0])
        await standin.call_off(MUSEUM.id, order.item.date)
        await trial.cancel(order)
        (purchase,) = (await standin.books()).purchases
    assert (purchase.fee, purchase.refunded) == (usd(0), MUSEUM.price)
    assert purchase.at <= purchase.confirmed_at < purchase.cancelled_at


async def test_a_seed_gives_the_same_faults_again():
    async def struck(seed):
        async with selling("quotes") as (standin, trial):
            await standin.at_random({Fault.DUPLICATE: 0.3}, seed)
            for _ in range(20):
                await hold_another(trial)
            await standin.calm()
            await hold_another(trial)
            return [call.faults for call in (await standin.books()).calls]

    assert await struck(1) == await struck(1) != await struck(2)


async def test_a_wrong_key_is_turned_away_and_a_wrong_option_is_named_without_its_value():
    async with selling(key="another") as (standin, trial):
        with pytest.raises(NotSent):
            await hold_another(trial)
        with pytest.raises(ValueError, match="personality") as error:
            Adapter(standin.options(personality="a-secret"))
        assert "a-secret" not in str(error.value)


async def test_another_process_finds_the_adapter_as_an_entry_point(tmp_path):
    script = (
        "from importlib.metadata import entry_points as points;"
        "print(points(group='wayhold.suppliers')['standin'].load().__module__)"
    )
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(register(tmp_path))}
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", script, env=env, cwd="/", stdout=asyncio.subprocess.PIPE
    )
    assert (await process.communicate())[0].decode().strip() == Adapter.__module__
