"""Where a set is recorded: the booking tests' scene, with trips whose fate the date can't change.

A trip is either in 2080 or long past, and waits for its approval either for seconds or for 50
years. So a set opens the same way on the day that it is recorded and decades later.
"""

import datetime as dt
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field, replace

import pytest

from tests.booking.scene import KITES, Scene, write_flights
from tests.town import request
from wayhold.activities import retries
from wayhold.ledger.commands import Ledger
from wayhold.ledger.words import Words

ACTOR = "user:traveller"
FAR_AHEAD, LONG_AGO = dt.date(2080, 1, 10), dt.date(2020, 1, 10)
FIFTY_YEARS = 50 * 365 * 86_400


def write_inventory(folder):
    """Its stays are dearer than the stand-in supplier's, and the cheaper has one room."""
    (write_flights(folder, seats=50) / "stays.csv").write_text(
        "name,price,capacity,city,room,sleeps,currency,cancellation\n"
        "Wren Lodge,200,1,Austin,private,2,USD,free until 24 hours before\n"
        "Owl Motel,250,,Austin,private,2,USD,10% fee\n"
    )
    return folder


@dataclass
class Studio(Scene):
    fates: dict = field(default_factory=dict)
    """What trips that are cut off halfway become, once a worker carries them on."""
    _weeks: int = 0

    async def open(self, id, *, start=None, approval_seconds=FIFTY_YEARS, wait=True, **wishes):
        """Unless it is given one, each has a week of its own, out of the others' way."""
        self._weeks += 1
        start = start or FAR_AHEAD + dt.timedelta(weeks=self._weeks)
        asked = request(include=[KITES.name], currency="USD", **wishes)
        asked = asked.model_copy(update={"start": start, "end": start + dt.timedelta(1)})
        words, hours = Words(asked=f"The trip called {id}"), approval_seconds / 3600
        await Ledger(self.town.pool).open(id, asked, "cheapest", words, ACTOR, hours)
        return await self.client.resume(id, wait=wait)

    async def booked(self, id, **wishes):
        return await self.confirm(await self.open(id, **wishes))

    @asynccontextmanager
    async def worker(self, **settings):
        async with replace(self.town, settings=replace(self.town.settings, **settings)).worker():
            yield


@contextmanager
def bug(owner, name):
    """That function raises, and its step gives up at once."""

    def broken(*_):
        raise ZeroDivisionError

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(retries, "TRIES_FOR_A_FAULT", 1)
        patch.setattr(owner, name, broken)
        yield
