"""An operator who calls off an item of some trips, for all who have it, and often takes it back."""

import asyncio
import random
from contextlib import suppress

from wayhold.service import BadReport, Unavailable

TRIPS_A_DISRUPTION = 8
LIFTED = 0.6


class Disruptor:
    def __init__(self, client, standins, listed, seed):
        self.closed = set()
        """The names and dates of the disruptions in force."""
        self._reported = set()
        self._client, self._standins, self._listed, self._seed = client, standins, listed, seed

    async def strike(self, journey):
        """While the trip is held, while it is being bought or changed, or once it is booked."""
        dice = random.Random(f"{self._seed} disruption {journey.diary.email}")
        if not journey.planned.is_set():
            return
        # Progress, and not the clock, sets the moment, so that a slow machine sees the same.
        approvals = dice.choice((0, 1, 1, 2, 2, 3))
        while len(journey.diary.approvals) < approvals and not journey.at_rest.is_set():  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        await asyncio.sleep(dice.uniform(0, 1))
        items = (await _patiently(self._client.trip, journey.diary.trip)).items
        item = dice.choice(items) if items else None
        if not item or (place := (item.name, item.starts.date())) in self._reported:
            return
        self._reported.add(place)
        for each in self._listed:
            if each.offer.name == item.name and each.supplier in self._standins:
                await self._standins[each.supplier].call_off(each.offer.id, item.starts.date())
        desk = self._client.disruptions
        try:
            reported = await _patiently(desk.report, *place, reason="called off")
        except BadReport:  # No trip has the outside offer any more.
            return
        self.closed.add(place)
        if dice.random() < LIFTED:
            await asyncio.sleep(dice.expovariate(0.7))
            await _patiently(desk.lift, reported.disruption.id, "back on")
            self.closed.remove(place)


def misjudged(trip, closed):
    """The items that are shown as disrupted and are not, or the other way round."""
    return [i for i in trip.items if i.disrupted != ((i.name, i.starts.date()) in closed)]


async def _patiently(act, *details, **named):
    while True:
        with suppress(Unavailable):
            return await act(*details, **named)
        await asyncio.sleep(0.2)
