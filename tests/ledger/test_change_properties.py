"""Trips that share scarce rooms are changed, bought, disrupted and failed in any order.

After each command, a model that reads only what was sent judges what the ledger has made of it.
"""

import datetime as dt
import random
from collections import Counter

from tests.audit.verdict import assert_replays_as_it_stands
from tests.ledger.desk import START, OpenTrip, Shop, numbers, usd
from tests.ledger.model import Model
from tests.ledger.whims import Whims
from wayhold.ledger.controls import Controls
from wayhold.ledger.narration import narrate
from wayhold.ledger.words import Words
from wayhold.trips.offers import Cancellation
from wayhold.trips.request import Objective, Request

WHIMS = 600
AT_ONCE = 3
TO_BE_MET = (
    *("a change that cancels a purchase", "a change dropped after a purchase", "trip_failed"),
    *("holds_expired", "item_restored", "rolled_back", "sold_out", "over_budget", "fenced"),
)
"""A run without these would show too little."""


class Game:
    def __init__(self, shop, offers, dice):
        self.met, self.models, self._taken = Counter(), [], Counter()
        self._shop, self._offers, self._dice = shop, offers, dice

    async def newcomer(self):
        shop, model, history = self._shop, Model(self.met), []
        trip = OpenTrip(shop, f"trip-{next(numbers)}")
        end, places = START + dt.timedelta(2), {"origin": "Denver", "destination": "Austin"}
        request = Request(**places, start=START, end=end, budget=usd(300), currency="USD")
        await shop.ledger.open(trip.id, request, Objective.BEST, Words(asked=""), "test", 72)
        await trip.next_round()
        self.models.append(model)

        async def watch():
            s = await shop.queries.standing(trip.id)
            if s.seq > len(history):
                news = [event async for event in shop.queries.history(trip.id, len(history))]
                history.extend(news)
                try:
                    await self._judge(model, news, s)
                except AssertionError as error:
                    error.add_note("\n".join(f"{e.seq} {narrate(e)}" for e in history[-40:]))
                    raise
            return s

        whims = Whims(trip, self._offers, self._dice, watch)
        await whims.begin()
        return whims

    async def _judge(self, model, news, s):
        for event in news:
            model.follow(event.body)
            self.met[event.payload.get("refusal", {}).get("reason", event.type)] += 1
        pool = self._shop.pool
        model.judge(s, await pool.fetchrow("SELECT * FROM wayhold.trips WHERE id = $1", s.id))
        rows = await pool.fetch("SELECT * FROM wayhold.capacity WHERE taken <> 0")
        taken = Counter({(allotment, night): units for allotment, night, units in rows})
        capacity = {offer.draws_on: offer.capacity for offer in self._offers}
        assert all(units <= capacity[allotment] for (allotment, _), units in taken.items())
        # Nothing else asks whether the rooms are still free.
        assert taken <= self._taken or news[0].type == "day_reserved"
        self._taken = taken
        # A purchase that is still to be cancelled may count for a while too.
        wanted = sum((each.uptake() for each in self.models), Counter())
        assert taken >= wanted
        if not any(each.undoing for each in self.models):
            assert taken == wanted


async def play(pool, seed, whims=WHIMS):
    shop, dice = Shop(pool), random.Random(seed)
    await Controls(pool).vouch("test", "a new database")
    free, half = Cancellation(free_hours=24), Cancellation(fee_percent=50)
    rooms = {"capacity": 2, "serves": 2}
    offers = [
        await shop.stay(40, **rooms, cancellation=free, allotment="inn"),
        await shop.stay(50, **rooms, cancellation=half, allotment="inn"),
        await shop.stay(60, **rooms, cancellation=Cancellation()),
        await shop.meal(10, capacity=3, cancellation=half),
        await shop.meal(20, cancellation=free),
        await shop.sight(5),
    ]
    game = Game(shop, offers, dice)
    trips = [await game.newcomer() for _ in range(AT_ONCE)]
    for _ in range(whims):
        trip = trips[place := dice.randrange(AT_ONCE)]
        await trip.act()
        if trip.now.phase in ("cancelled", "expired") and dice.random() < 0.5:
            await trip.wind_up()
            trips[place] = await game.newcomer()
    for trip in trips:
        await trip.wind_up()
    assert not await pool.fetch("SELECT * FROM wayhold.capacity WHERE taken <> 0")
    await assert_replays_as_it_stands(pool)
    return game.met


async def test_changes_in_any_order_never_break_a_promise(pool):
    met = await play(pool, seed=0)
    assert [name for name in TO_BE_MET if not met[name]] == []
