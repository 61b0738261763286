"""The contract suite passes the stand-in supplier, and catches adapters that break a promise."""

import inspect
from contextlib import aclosing, asynccontextmanager
from uuid import uuid4

import pytest

from tests.standin.adapter import Adapter
from tests.standin.control import running
from tests.standin.faults import Fault
from tests.standin.wares import PARTY, QUERY, WARES, usd
from tests.standin.wire import Personality
from wayhold.suppliers.contract import SupplierContract
from wayhold.suppliers.trial import Trial, item_for
from wayhold.trips.booking import Booking, Found


@pytest.fixture
def query():
    return QUERY


@pytest.fixture
def party():
    return PARTY


@pytest.fixture(scope="module", params=[*Personality, "pending"])
async def supplier(request):
    personality = Personality.HOLDS if request.param == "pending" else request.param
    async with running(personality) as standin, aclosing(standin.adapter()) as adapter:
        await standin.stock(*WARES)
        if request.param == "pending":
            await standin.script(Fault.PEND_THEN_CONFIRM, times=None, seconds=0.02)
        yield adapter
        books = await standin.books()
        assert not books.live_holds + books.standing + books.bought_twice


class TestStandIn(SupplierContract):
    pass


class ClaimsToDeduplicate(Adapter):
    really = Personality.CARELESS_QUOTES

    def __init__(self, options):
        super().__init__({**options, "personality": Personality.QUOTES})


class ClaimsToHold(Adapter):
    really = Personality.QUOTES

    def __init__(self, options):
        super().__init__({**options, "personality": Personality.HOLDS})


class ReleaseCancels(Adapter):
    """And says that the purchase stands."""

    async def confirm(self, order, party):
        self.sold = order
        return await super().confirm(order, party)

    async def release(self, key, reference):
        booking = await super().release(key, reference)
        if booking.found is Found.CONFIRMED:
            await self.cancel(self.sold)
        return booking


class NeedsAReference(Adapter):
    async def look_up(self, order):
        if order.reference is None:
            return Booking(key=order.key, found=Found.ABSENT)
        return await super().look_up(order)


class ChargesTheFeeTwice(Adapter):
    async def cancel(self, order):
        again = (await self.look_up(order)).found is Found.CANCELLED
        booking = await super().cancel(order)
        twice = {"fee": booking.fee * 2, "refunded": booking.refunded - booking.fee}
        return booking.model_copy(update=twice if again else {})


class RefundsTooMuch(Adapter):
    async def cancel(self, order):
        booking = await super().cancel(order)
        return booking.model_copy(update={"refunded": booking.price})


class ListsNoPurchases(Adapter):
    async def bookings(self, since):
        async for booking in super().bookings(since):
            if booking.found is not Found.CONFIRMED:
                yield booking


class PaysAnyPrice(Adapter):
    async def confirm(self, order, party):
        item = order.item.requoted(usd(9999), order.item.offer.cancellation)
        return await super().confirm(order.model_copy(update={"item": item}), party)


class NamesTheTraveller(Adapter):
    async def confirm(self, order, party):
        booking = await super().confirm(order, party)
        return booking.model_copy(update={"reference": party.travellers[0].last_name.upper()})


class InventsIds(Adapter):
    async def search(self, query):
        offers = await super().search(query)
        return [offer.model_copy(update={"id": str(uuid4())}) for offer in offers]


class SellsElsewhere(Adapter):
    async def search(self, query):
        return [offer.model_copy(update={"city": "Reno"}) for offer in await super().search(query)]


@asynccontextmanager
async def on_trial(adapter):
    async with (
        running(getattr(adapter, "really", Personality.HOLDS)) as standin,
        aclosing(adapter(standin.options())) as supplier,
    ):
        await standin.stock(*WARES)
        items = [item_for(offer, QUERY) for offer in WARES]
        yield standin, Trial(supplier, QUERY, PARTY, items, patience=0)


@pytest.mark.parametrize(
    ("adapter", "test", "message"),
    [
        (ClaimsToDeduplicate, "repeated_confirm", "expected one purchase under a key, got 2"),
        (ClaimsToDeduplicate, "at_the_same_time", "expected one purchase under a key, got 4"),
        (ClaimsToHold, "released_hold", "after a release: expected REFUSED or CLOSED, got HELD"),
        (ReleaseCancels, "never_cancels", "expected CONFIRMED, got CANCELLED"),
        (NeedsAReference, "hold_is_found", "expected HELD, got ABSENT"),
        (NeedsAReference, "purchase_is_found", "by key alone: expected CONFIRMED, got ABSENT"),
        (ChargesTheFeeTwice, "one_fee", r"expected the same fee, \$5, got \$10"),
        (RefundsTooMuch, "one_fee", "expected fee and refund within the price"),
        (ListsNoPurchases, "bookings_lists", "expected a CONFIRMED entry"),
        (PaysAnyPrice, "never_above", r"at most \$199.99, got \$200"),
        (NamesTheTraveller, "purchase_is_found", "expected no personal data"),
        (InventsIds, "lasting_id", "expected the same ids"),
        (SellsElsewhere, "keeps_to_the_query", "expected a city of"),
    ],
)
async def test_a_broken_adapter_fails_and_leaves_nothing_behind(adapter, test, message):
    (check,) = [method for name, method in inspect.getmembers(SupplierContract()) if test in name]
    async with on_trial(adapter) as (standin, trial):
        with pytest.raises(AssertionError, match=message):
            await check(trial)
        await trial.clean_up()
        books = await standin.books()
    assert not books.live_holds + books.standing


async def test_a_purchase_that_cannot_be_undone_is_named_in_a_warning():
    async with on_trial(Adapter) as (standin, trial):
        await standin.script(Fault.REFUSE_CANCEL, times=None)
        order, _ = await trial.bought((await trial.held())[0])
        with pytest.warns(UserWarning, match=str(order.key)):
            await trial.clean_up()


@pytest.mark.parametrize("offer", WARES, ids=lambda offer: offer.kind)
async def test_an_item_of_each_kind_can_be_made_and_bought(offer):
    item = item_for(offer, QUERY)
    async with on_trial(Adapter) as (_, trial):
        order, _ = await trial.held(lambda each: each != item)
        assert (await trial.bought(order))[1].price == item.price
