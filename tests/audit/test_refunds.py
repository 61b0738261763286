"""No order of cancellations' answers, as the product records them, raises an alarm."""

import random

from tests.ledger.desk import Shop, item, usd
from tests.ledger.till import CAREFUL, Till
from wayhold.ledger.audit import limits
from wayhold.ledger.audit.live import verify_ledger
from wayhold.trips.booking import Call, Found
from wayhold.trips.money import Money


async def test_answers_that_repeat_disagree_or_are_in_another_currency_verify(pool, monkeypatch):
    monkeypatch.setattr(limits, "check_rules", lambda *_: None)  # One meal is no whole trip.
    shop, rng, fees = Shop(pool), random.Random(1), set()
    for _ in range(8):
        till = await Till.holding(shop, item(await shop.meal(20)))
        await till.approve()
        await till.intend(Call.CONFIRM, CAREFUL)
        await till.hear(Call.CONFIRM, Found.CONFIRMED, price=usd(20))
        for _ in range(5):
            currency = rng.choice(["USD", "USD", "USD", "EUR"])
            amounts = {"price": (20, 25), "fee": (0, 5, 20), "refunded": (0, 10, 15, 30)}
            said = {name: Money.of(rng.choice(some), currency) for name, some in amounts.items()}
            await till.hear(Call.LOOK_UP, Found.CANCELLED, **said)
            fees.add((await till.first()).progress.fee)
    assert len(fees) > 2
    assert (await verify_ledger(pool)).flaws == ()
