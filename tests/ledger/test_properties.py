"""Random commands from concurrent clients, judged by replaying the events in Python."""

import random
from asyncio import gather
from collections import Counter

import pytest

from tests.ledger.chain import assert_chained
from tests.ledger.desk import NIGHTS, item, usd
from wayhold.ledger import events
from wayhold.ledger.commands import Ledger
from wayhold.trips.clock import MEALS, SIGHTS
from wayhold.trips.refusals import SoldOut


async def stock(shop, rng):
    def capacity():
        return rng.choice([None, 1, 2, 3])

    return [
        *[
            await shop.stay(
                rng.randint(20, 90), capacity=capacity(), min_nights=rng.randint(1, 2), serves=2
            )
            for _ in range(4)
        ],
        *[
            await shop.meal(rng.randint(5, 40), capacity=capacity(), venue=f"v{rng.randint(1, 6)}")
            for _ in range(8)
        ],
        *[await shop.sight(rng.randint(0, 9), capacity=capacity()) for _ in range(3)],
        *[await shop.leg(rng.randint(10, 80), mode) for mode in ("car", "flight", "taxi")],
    ]


async def client(shop, rng, trips, offers):
    ledger = Ledger(shop.pool)
    for _ in range(40):
        trip, travellers = rng.choice(trips)
        latest = (await shop.queries.head(trip.id)).round
        round = ledger.round(trip.id, latest - (rng.random() < 0.1), "test")
        day, roll = rng.randint(1, NIGHTS - 2), rng.random()
        if roll < 0.75:
            items = [
                item(
                    offer,
                    day,
                    rng.choice({"meal": MEALS, "attraction": SIGHTS}.get(offer.kind, [None])),
                    rng.randint(1, 3) if offer.kind == "stay" else 1,
                    travellers,
                )
                for offer in rng.sample(offers, rng.randint(1, 2))
            ]
            await round.reserve(day, items, attempt=rng.randint(1, 12))
        elif roll < 0.92:
            await round.rollback([day], str(rng.random()))
        elif roll < 0.995:
            await ledger.round(trip.id, latest + 1, "test").start()
        else:
            await round.settle(events.TripFailed(reason="test", undoes=True))


def assert_invariants(request, items):
    spent = Counter()
    for each in items:
        spent[each.offer.kind] += each.price.minor
        assert each.nights >= getattr(each.offer, "min_nights", 1)
    assert spent.total() <= request.budget.minor
    assert all(spent[kind] <= cap.minor for kind, cap in request.caps.items())
    slots = [(date, each.slot) for each in items for date in each.dates]
    venues = [(each.offer.kind, each.offer.venue) for each in items if hasattr(each.offer, "venue")]
    assert len(slots) == len(set(slots))
    assert len(venues) == len(set(venues))
    modes = {each.offer.mode for each in items if each.offer.kind == "transport"}
    assert modes == {"car"} or "car" not in modes


def replay(history):
    """Checks every step, and gives the items that stand at the end."""
    request, live, round, ended = history[0].body.request, {}, 0, False
    for event in history[1:]:
        body = event.body
        round += isinstance(body, events.RoundStarted)
        if not isinstance(body, events.ReservationRefused):
            assert (event.cause.round, ended) == (round, False)
        if isinstance(body, events.DayReserved):
            live |= {made.id: made.item for made in body.reservations}
        for id in getattr(body, "released", ()):
            del live[id]
        ended |= isinstance(body, events.TripFailed)
        assert not (ended and live)
        assert_invariants(request, live.values())
    return live


@pytest.mark.parametrize("seed", range(6))
async def test_concurrent_clients_never_break_an_invariant(shop, seed):
    rng = random.Random(seed)
    offers, trips = await stock(shop, rng), []
    for _ in range(4):
        travellers = rng.randint(1, 3)
        limits = {"budget": usd(rng.randint(150, 700)), "caps": {"meal": usd(rng.randint(40, 150))}}
        trips.append((await shop.open(travellers=travellers, **limits), travellers))
    await gather(*(client(shop, random.Random(rng.random()), trips, offers) for _ in range(8)))

    taken, bodies = Counter(), []
    for trip, _ in trips:
        history = await trip.events()
        assert_chained(event.model_dump_json() for event in history)
        bodies += [event.body for event in history]
        live = replay(history)
        assert {each.id: each.item for each in await trip.reservations()} == live
        assert (await trip.set_aside()).minor == sum(each.price.minor for each in live.values())
        for each in live.values():
            if each.offer.capacity is not None:
                taken.update({(each.offer, date): each.units for date in each.dates})
    assert all(units <= offer.capacity for (offer, _), units in taken.items())
    rows = await shop.pool.fetch(
        "SELECT * FROM wayhold.capacity WHERE allotment = ANY ($1) AND taken <> 0",
        [offer.id for offer in offers],
    )
    assert {(offer, date): units for offer, date, units in rows} == {
        (offer.id, date): units for (offer, date), units in taken.items()
    }
    assert any(isinstance(body, events.DayReserved) for body in bodies)
    assert any(isinstance(getattr(body, "refusal", None), SoldOut) for body in bodies)
