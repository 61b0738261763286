"""One trip on a worker in the test's own process, for faults that are aimed and not drawn."""

import asyncio
import copy
import random
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from tests.campaign import market
from tests.campaign.diary import Diary
from tests.campaign.evidence import KEEP_TIME_OF_SALE, gather
from tests.standin.control import StandIn, running
from tests.standin.wares import usd
from tests.town import Town, visit
from wayhold.service import SupplierSettings
from wayhold.trips.offers import BUILT_IN, Cancellation

SUPPLIER = "standin"
TIMEOUT_SECONDS = 1
ROOM = market.offer_for(
    "stay", market.TOWNS[0], "room", price=usd(120), cancellation=Cancellation(free_hours=24)
)
"""The one outside item. It is free to cancel, and so is bought first."""
SUITE = market.offer_for(
    "stay", market.TOWNS[0], "suite", price=usd(150), cancellation=Cancellation(fee_percent=10)
)
"""It is on sale only for a change."""
LISTED = [
    market.Listing(SUPPLIER, ROOM),
    *(
        market.Listing(BUILT_IN, market.offer_for(role, market.TOWNS[0], role, price=usd(price)))
        for role, price in market.PRICES.items()
        if role != "stay"
    ),
]


@dataclass
class Stage:
    town: Town
    standin: StandIn
    diary: Diary

    async def approve(self):
        await self.diary.approve(self.town.client, await self.town.client.quote(self.diary.trip))

    async def outcome(self):
        return await self.diary.wait(self.town.client)

    async def change_hotel(self, budget):
        client, diary = self.town.client, self.diary
        await self.standin.stock(SUITE)
        diary.later_budgets.append(budget)
        turn = f"a different hotel in {market.TOWNS[0]}, and make it ${budget.amount}"
        change = await client.revise(diary.trip, turn)
        await diary.approve(client, await client.quote(diary.trip), change.request)

    async def evidence(self):
        town, listed = self.town, [*LISTED, market.Listing(SUPPLIER, SUITE)]
        diaries = [copy.deepcopy(self.diary)]
        return await gather(town.client, town.pool, {SUPPLIER: self.standin}, listed, diaries)


@asynccontextmanager
async def staged(url, servers, folder, personality, claimed):
    """The trip is held. `claimed` is the personality that the adapter promises."""
    async with asyncio.timeout(120), AsyncExitStack() as opened:
        standin = await opened.enter_async_context(running(personality))
        adapter = standin.options(timeout=TIMEOUT_SECONDS, personality=claimed)
        suppliers = {SUPPLIER: SupplierSettings("standin", adapter)}
        town = await opened.enter_async_context(visit(url, servers, suppliers=suppliers))
        await town.pool.execute(KEEP_TIME_OF_SALE)
        await market.open_market(LISTED, town.client, {SUPPLIER: standin}, folder)
        await opened.enter_async_context(town.worker())
        await town.client.operator.reconcile()
        diary = Diary("traveller@example.com", market.request_for(0, random.Random(0)))
        trip = await town.client.plan(diary.request, objective="cheapest")
        assert trip.status == "held"
        diary.trip = trip.id
        yield Stage(town, standin, diary)
