"""Random commands, most of them refused. Whatever the SQL admits, the audit must agree with."""

import random
from contextlib import suppress
from uuid import uuid4

import pytest

from tests.audit.verdict import assert_ledger_verifies
from tests.ledger.desk import START, Shop, item, usd
from tests.ledger.till import AT, NOW
from wayhold.activities.choosing import exit_fees
from wayhold.ledger import events, quoting
from wayhold.ledger.agenda import News
from wayhold.ledger.audit import limits
from wayhold.ledger.controls import Controls
from wayhold.ledger.words import Words
from wayhold.trips import attention, disruptions, steps
from wayhold.trips.bargain import Goals
from wayhold.trips.booking import Booking, Call, Found, Promises
from wayhold.trips.offers import Cancellation
from wayhold.trips.places import City
from wayhold.trips.travellers import Party

TRIPS, STEPS = 4, 90
CITIES = [City(name=name, timezone="UTC") for name in ("Denver", "Austin")]
GOALS = Goals(days=(), rerun=(), undo=(), proven=True, cities=CITIES, declares_full_days=False)
CLOSURE = disruptions.Disruption(
    id=uuid4(),
    kind="stay",
    name="",
    city="",
    to=None,
    reason="",
    actor="",
    first_day=START,
    last_day=START.max,
    reported=NOW,
    lifted=False,
)


class Walk:
    def __init__(self, shop, trip, offers, rng):
        self.trip, self.offers, self.rng = trip, offers, rng
        self.shop, self.desk = shop, shop.ledger.desk(trip.id, "test")

    async def step(self):
        s = await self.shop.queries.standing(self.trip.id)
        usual = {"planning": self.plan, "confirming": self.buy}.get(s.phase, self.decide)
        await self.rng.choices([usual, self.stir, self.turn], [12, 6, 1])[0](s)

    async def plan(self, s):
        rng, trip = self.rng, self.trip
        if not s.attempt.in_round:
            await trip.next_round()
            await trip.round.set_goals(GOALS)
            left = {id: fee for id, fee in exit_fees(s).items() if rng.random() < 0.4}
            await (trip.round.carry(left) if s.fallback else trip.round.checkpoint())
        elif rng.random() < 0.4:
            offer = rng.choice(self.offers)
            nights, party = 1 + (offer.kind == "stay"), s.asked.request.travellers
            await trip.reserve(item(offer, rng.randint(1, 3), nights=nights, travellers=party))
        else:
            total = s.sum(r.item.price for r in s.wanted)
            held = events.TripHeld(reservations=[r.id for r in s.wanted], total=total, proven=True)
            failed = events.TripFailed(reason="", undoes=rng.random() < 0.5)
            ends = events.ChangeDropped(outcome="failed") if s.fallback else failed
            if await trip.round.settle(held if rng.random() < 0.8 else ends):
                await trip.round.rollback([rng.randint(1, 3)], str(s.seq))

    async def decide(self, s):
        if s.phase == "held" and self.rng.random() < 0.6:
            await self.desk.approve(s, quoting.quote(s), Party(), accepts_unmet=False)
        else:
            wishes = {
                "budget": usd(self.rng.choice([40, 90])),
                "travellers": self.rng.randint(1, 2),
            }
            request = s.asked.request.model_copy(update=wishes)
            await self.desk.revise(s, request, Words(asked=""), f"turn-{s.seq}")

    async def buy(self, s):
        for r in s.wanted:
            if r.state != "confirmed":
                if receipt := await self.intend(r, Call.CONFIRM):
                    await self.hear(receipt.reservation, Call.CONFIRM, Found.CONFIRMED, 0)
                return
        total = s.sum(r.item.price for r in s.wanted)
        await self.desk.turn(events.TripBooked(after=s.seq, total=total))

    async def turn(self, s):
        moves = (events.TripResumed, events.TripReopened, events.HoldsExpired)
        dropped = events.ChangeDropped(after=s.seq, outcome="withdrawn")
        await self.desk.turn(self.rng.choice([dropped, *(move(after=s.seq) for move in moves)]))

    async def stir(self, s):
        if not s.everything:
            return
        rng = self.rng
        r, call = rng.choice(s.everything), rng.choice(list(Call))
        if r.progress.concern and rng.random() < 0.7:
            finding = rng.choice(attention.FINDINGS[r.progress.concern])
            amount = r.item.price if finding == "cancelled" else None
            ruling = attention.Ruling(finding=finding, reason="why", amount=amount)
            with suppress(attention.BadRuling):
                await self.desk.resolve(r, attention.rule(r, ruling, NOW), ruling)
        elif r.wanted and rng.random() < 0.2:
            booked = s.phase == "booked" or r.part != "own"
            if r.progress.disruption:
                await self.desk.tell(News(r, r.moved(disruption=None), None))
            elif (struck := disruptions.strike(r, [CLOSURE], s.local_time(r), booked=booked)) != r:
                await self.desk.tell(News(r, struck, CLOSURE))
        elif call not in steps.INTENTS or (receipt := await self.intend(r, call)):
            r = receipt.reservation if call in steps.INTENTS else r
            await self.hear(r, call, rng.choice([*Found, *steps.Silence]), rng.choice([0, 0, 5]))

    async def intend(self, r, call):
        promises = Promises(holds=self.rng.random() < 0.5, deduplicates=self.rng.random() < 0.5)
        return await self.desk.intend(r, steps.intend(r, call, promises, NOW), call, uuid4())

    async def hear(self, r, call, said, dearer):
        if isinstance(said, Found):
            money = {"price": r.item.price + usd(dearer), "fee": usd(dearer), "refunded": usd(5)}
            terms = self.rng.choice([None, Cancellation(fee_percent=10)])
            said = Booking(key=r.id, found=said, cancellation=terms, **money)
        late = self.rng.random() < 0.2
        then = steps.answer(r, call, said, AT, late=late)
        await self.desk.answer(r, then, call, said, uuid4(), late=late)


@pytest.mark.parametrize("seed", range(2))
async def test_the_audit_agrees_with_the_database_on_random_histories(pool, monkeypatch, seed):
    # These trips go nowhere, and the database leaves the rules to the Checker.
    monkeypatch.setattr(limits, "check_rules", lambda *_: None)
    shop, rng = Shop(pool), random.Random(seed)
    await Controls(pool).vouch("test", "a new database")
    offers = [await shop.stay(10, capacity=3), await shop.stay(8), await shop.meal(9, capacity=2)]
    offers += [await shop.leg(10, mode) for mode in ("car", "flight")]
    walks = [Walk(shop, await shop.open(budget=usd(60)), offers, rng) for _ in range(TRIPS)]
    for walk in walks:
        await walk.trip.round.set_goals(GOALS)
    for _ in range(STEPS):
        for walk in walks:
            await walk.step()
    await assert_ledger_verifies(pool)
    for walk in walks:
        await walk.desk.cancel(quoting.cancel_quote(await shop.queries.standing(walk.trip.id)))
    await assert_ledger_verifies(pool)
    assert await pool.fetchval("SELECT count(DISTINCT type) FROM wayhold.events") > 14
