"""Tests that a supplier's adapter must pass. They need pytest and pytest-asyncio.

They buy and cancel for real, and a cancellation can carry a fee: use a sandbox account, never a
live one. Each test undoes what it made, and warns of anything that the supplier would not undo.

    from wayhold.suppliers import contract

    class TestAcme(contract.SupplierContract):
        @pytest_asyncio.fixture
        async def supplier(self):
            async with contextlib.aclosing(Acme({"key": os.environ["ACME_SANDBOX_KEY"]})) as acme:
                yield acme

        @pytest.fixture
        def query(self):
            return Query(origin=DENVER, destinations=(AUSTIN,), start=START, end=END,
                         travellers=1, currency="USD")

        @pytest.fixture
        def party(self):
            traveller = Traveller(first_name="Sample", last_name="Traveller")
            return Party(travellers=(traveller,), email="sample@example.com")

The items to hold are made from the search's offers. To choose others, define the fixture `items`.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Sequence

import pytest
import pytest_asyncio

from wayhold.suppliers.expectations import (
    expect,
    expect_expiry,
    expect_price,
    expect_refund,
    expect_same,
)
from wayhold.suppliers.supplier import Order, Query, Supplier, SupplierError
from wayhold.suppliers.trial import BOUGHT, Trial, after, by_key, dates_of, item_for
from wayhold.trips.booking import Booking, Found
from wayhold.trips.itinerary import Item
from wayhold.trips.money import Money
from wayhold.trips.offers import Leg
from wayhold.trips.travellers import Party

GONE = (Found.CLOSED, Found.ABSENT)
TURNED_DOWN = (Found.REFUSED, Found.CLOSED)


@pytest.mark.asyncio
class SupplierContract:
    """Subclass it under a name that starts with `Test`, with `supplier`, `query` and `party`."""

    patience: float = 120
    """Seconds for which a purchase may stay PENDING."""

    @pytest_asyncio.fixture
    async def items(self, supplier: Supplier, query: Query) -> Sequence[Item]:
        """What the tests may hold. Each takes one, free to cancel where it has the choice."""
        return [item for offer in await supplier.search(query) if (item := item_for(offer, query))]

    @pytest_asyncio.fixture
    async def trial(
        self, supplier: Supplier, query: Query, party: Party, items: Sequence[Item]
    ) -> AsyncIterator[Trial]:
        trial = Trial(supplier, query, party, items, self.patience)
        yield trial
        await trial.clean_up()

    async def test_search_keeps_to_the_query(self, trial: Trial) -> None:
        query = trial.query
        offers = await trial.supplier.search(query)
        assert offers, "expected offers: choose a query that the supplier has some for"
        visited = {city.name for city in query.destinations}
        for offer in offers:
            places, allowed = {offer.city}, visited
            if isinstance(offer, Leg):
                places, allowed = {offer.city, offer.to}, {query.origin.name, *visited}
            assert places <= allowed, f"{offer.id}: expected a city of {allowed}, got {places}"
            assert dates_of(offer, query), f"{offer.id}: expected it to run on the query's dates"
            assert offer.price.currency == query.currency, (
                f"{offer.id}: expected a price in {query.currency}, got {offer.price.currency}"
            )

    async def test_search_gives_each_offer_one_lasting_id(self, trial: Trial) -> None:
        first, second = [await trial.supplier.search(trial.query) for _ in range(2)]
        shared = [id for id, count in Counter(offer.id for offer in first).items() if count > 1]
        assert not shared, f"expected each id once, but offers share {shared}"
        # Offers may come and go between two searches, so only what both list is compared.
        before = {(offer.city, offer.name, offer.id) for offer in first}
        now = {(offer.city, offer.name, offer.id) for offer in second}
        in_both = {each[:2] for each in before} & {each[:2] for each in now}
        renamed = in_both - {each[:2] for each in before & now}
        assert in_both, "expected a second search to find some of the same offers"
        assert not renamed, f"expected the same ids from a second search, but not so for {renamed}"

    async def test_a_hold_is_on_the_suppliers_price(self, trial: Trial) -> None:
        order, held = await trial.held()
        expect_expiry(held, trial.supplier.promises)
        await trial.release(order)
        inflated = order.item.price * 10 + Money(minor=1, currency=trial.query.currency)
        order = trial.order(order.item.requoted(inflated, held.cancellation))
        again = expect(await trial.hold(order), "hold of an item with a stale price", Found.HELD)
        assert again.price != inflated, "hold: expected today's price, got the order's own back"

    async def test_a_hold_of_an_unknown_offer_is_refused(self, trial: Trial) -> None:
        item = trial.items[0]
        offer = item.offer.model_copy(update={"id": "no-such-offer"})
        order = trial.order(item.model_copy(update={"offer": offer}))
        expect(await trial.hold(order), "hold of an offer that doesn't exist", Found.REFUSED)

    async def test_a_hold_is_found_by_its_key_alone(self, trial: Trial) -> None:
        order, held = await trial.held()
        allowed = (Found.HELD,) if trial.supplier.promises.holds else (Found.HELD, Found.ABSENT)
        for asked in (by_key(order), order):
            found = expect(await trial.look_up(asked), "look_up of a hold", *allowed)
            if trial.supplier.promises.holds:
                expect_same(found, held, "look_up of a hold", "reference", "price", "expires")

    async def test_a_hold_can_be_extended_and_then_bought(self, trial: Trial) -> None:
        order, held = await trial.held()
        extended = expect(await trial.extend(order), "extend of a fresh hold", Found.HELD)
        expect_expiry(extended, trial.supplier.promises)
        if trial.supplier.promises.holds:
            expect_same(extended, held, "extend of a real hold", "price")
        await trial.bought(after(order, extended))

    async def test_an_unknown_key_is_absent(self, trial: Trial) -> None:
        order = trial.order(trial.items[0])
        expect(await trial.look_up(order), "look_up of an unknown key", Found.ABSENT)
        expect(await trial.release(order), "release of an unknown key", *GONE)

    async def test_a_release_can_be_repeated(self, trial: Trial) -> None:
        order, _ = await trial.held()
        expect(await trial.release(order), "release of a hold", *GONE)
        expect(await trial.release(order), "a second release", *GONE)
        expect(await trial.look_up(order), "look_up after a release", *GONE)

    async def test_a_hold_whose_answers_were_lost_is_released_by_its_key(
        self, trial: Trial
    ) -> None:
        order = by_key((await trial.held())[0])
        expect(await trial.hold(order), "a second hold with one key", Found.HELD, Found.REFUSED)
        expect(await trial.release(order), "release by key alone", *GONE)
        expect(await trial.look_up(order), "look_up after a release by key alone", *GONE)
        if trial.supplier.promises.holds:
            for booking in await trial.listed(order.key):
                expect(booking, "bookings after a release by key alone", *GONE)

    async def test_a_released_hold_cannot_be_bought(self, trial: Trial) -> None:
        order, _ = await trial.held()
        released, promises = await trial.release(order), trial.supplier.promises
        if promises.holds:
            expect(await trial.extend(order), "extend after a release", *TURNED_DOWN)
        elif not (promises.deduplicates and released.found is Found.CLOSED):
            pytest.skip("the supplier only quotes, and a release doesn't close the key")
        expect(await trial.confirm(order), "confirm after a release", *TURNED_DOWN)
        expect(await trial.look_up(order), "look_up after a release and a confirm", *GONE)

    async def test_a_purchase_is_found_by_its_key_alone(self, trial: Trial) -> None:
        held, _ = await trial.held()
        order, bought = await trial.bought(held)
        expect_price(bought, held)
        # A caller that lost the purchase's answer has only the hold's reference, or none.
        for how, asked in (("key alone", by_key(order)), ("its hold", held), ("reference", order)):
            when = f"look_up of a purchase by {how}"
            found = expect(await trial.look_up(asked), when, Found.CONFIRMED)
            expect_same(found, bought, when, "reference", "price")

    async def test_a_purchase_needs_only_the_details_promised(self, trial: Trial) -> None:
        needs, party = trial.supplier.promises.needs, trial.party
        least = Party(
            travellers=party.travellers if "names" in needs else (),
            email=party.email if "email" in needs else None,
            phone=party.phone if "phone" in needs else None,
        )
        await trial.bought((await trial.held())[0], least)

    async def test_a_purchase_is_never_above_the_orders_price(self, trial: Trial) -> None:
        order, held = await trial.held(lambda item: not item.price.minor)
        price = order.item.price
        if not price.minor:
            pytest.skip("every item is free")
        lower = order.item.requoted(
            price - Money(minor=1, currency=price.currency), held.cancellation
        )
        order = order.model_copy(update={"item": lower})
        answer = await trial.decided(order, await trial.confirm(order))
        expect(answer, "confirm below the supplier's price", Found.CONFIRMED, *TURNED_DOWN)
        if answer.found is Found.CONFIRMED:
            expect_price(answer, order)
        else:
            found = await trial.look_up(by_key(order))
            expect(found, "look_up after a confirm was turned down", Found.HELD, *GONE)

    async def test_a_release_never_cancels_a_purchase(self, trial: Trial) -> None:
        held, _ = await trial.held()
        order, _ = await trial.bought(held)
        for asked in (order, held, by_key(order)):
            expect(await trial.release(asked), "release of a purchase", Found.CONFIRMED)
            expect(await trial.look_up(order), "look_up of a released purchase", Found.CONFIRMED)

    async def test_a_repeated_confirm_buys_once(self, trial: Trial) -> None:
        held = await _held_where_deduplicated(trial)
        order, bought = await trial.bought(held)
        await _check_bought_once(trial, order, bought, await trial.confirm(held))
        if (await trial.cancel(order)).found is Found.CANCELLED:
            late = await trial.confirm(held)
            expect(late, "confirm after a cancellation", Found.CANCELLED, Found.REFUSED)
            await _check_bought_once(trial, order, bought, late)

    async def test_confirms_at_the_same_time_buy_once(self, trial: Trial) -> None:
        order = await _held_where_deduplicated(trial)
        calls = [trial.confirm(order) for _ in range(4)]
        answers = []
        for outcome in await asyncio.gather(*calls, return_exceptions=True):
            if isinstance(outcome, Booking):
                answers.append(outcome)
            elif not isinstance(outcome, SupplierError):  # One that lost the race may not know.
                raise outcome
        found = await trial.decided(order, await trial.look_up(by_key(order)))
        expect(found, "look_up after confirms at the same time", Found.CONFIRMED)
        await _check_bought_once(trial, order, found, *answers)

    async def test_a_repeated_cancel_charges_one_fee(self, trial: Trial) -> None:
        order, bought = await trial.bought((await trial.held(_fee_first))[0])
        first = expect(await trial.cancel(order), "cancel", Found.CANCELLED, Found.REFUSED)
        if first.found is Found.REFUSED:
            expect(await trial.look_up(order), "look_up after a refused cancel", Found.CONFIRMED)
            pytest.skip("the supplier refused to cancel: give `items` that it will")
        expect_same(first, bought, "cancel", "reference", "price")
        answers = {
            "cancel": first,
            "a second cancel": await trial.cancel(after(order, first)),
            "look_up of a cancellation": await trial.look_up(by_key(order)),
        }
        for when, answer in answers.items():
            expect(answer, when, Found.CANCELLED)
            expect_same(answer, first, when, "reference", "price", "fee")
            expect_refund(answer, order, when)

    async def test_bookings_lists_holds_purchases_and_cancellations(self, trial: Trial) -> None:
        async def check_listed(booking: Booking, *figures: str) -> None:
            listed = [one for one in await trial.listed(booking.key) if one.found is booking.found]
            assert listed, f"bookings: expected a {booking.found.name} entry for {booking.key}"
            expect_same(listed[-1], booking, "bookings", "reference", "price", *figures)

        order, held = await trial.held()
        if trial.supplier.promises.holds:
            await check_listed(held)
        order, bought = await trial.bought(order)
        await check_listed(bought)
        if (cancelled := await trial.cancel(order)).found is Found.CANCELLED:
            await check_listed(cancelled, "fee")


def _fee_first(item: Item) -> int:
    """A second fee shows only where there is a first, and room in the price for another."""
    if not (terms := item.offer.cancellation):
        return 3
    if terms.free_hours is not None or terms.fee_percent == 0:
        return 1
    return 0 if terms.fee_percent < 100 else 2


async def _held_where_deduplicated(trial: Trial) -> Order:
    if not trial.supplier.promises.deduplicates:
        pytest.skip("the supplier doesn't promise to deduplicate")
    return (await trial.held())[0]


async def _check_bought_once(trial: Trial, order: Order, *answers: Booking) -> None:
    for answer in answers:
        expect(answer, "a repeated confirm", *BOUGHT, Found.REFUSED)
    seen = (*answers, *await trial.listed(order.key))
    # A purchase that is still PENDING may go by its hold's reference.
    purchases = {one.reference for one in seen if one.found in (Found.CONFIRMED, Found.CANCELLED)}
    assert len(purchases) == 1, f"expected one purchase under a key, got {len(purchases)}"
