"""A held trip, and short ways to buy it with no supplier behind them."""

import datetime as dt
from uuid import uuid4

from tests.ledger.desk import usd
from wayhold.ledger import events, quoting
from wayhold.ledger.commands import Ledger
from wayhold.ledger.controls import Controls
from wayhold.trips import steps
from wayhold.trips.bargain import Goals
from wayhold.trips.booking import Booking, Promises
from wayhold.trips.places import City
from wayhold.trips.travellers import Party
from wayhold.trips.trouble import Moment

CARELESS = Promises(holds=False, deduplicates=False)
CAREFUL = Promises(holds=False, deduplicates=True)
NOW = dt.datetime.now(dt.UTC)
AT = Moment(NOW, dt.timedelta(hours=1), dt.timedelta(hours=1), approved=True, begins=NOW)


class Till:
    def __init__(self, shop, trip):
        self.shop, self.trip = shop, trip

    @classmethod
    async def holding(cls, shop, *items):
        await Controls(shop.pool).vouch("test", "a new database")
        trip = await shop.open(budget=usd(50))
        cities = [City(name=name, timezone="UTC") for name in ("Denver", "Austin")]
        await trip.round.set_goals(
            Goals(days=(), rerun=(), undo=(), proven=True, cities=cities, declares_full_days=False)
        )
        ids = [made.id for made in (await trip.reserve(*items)).reservations]
        total = await trip.set_aside()
        # Only the ledger may say that an approval covers a trip, whatever is claimed here.
        held = events.TripHeld(reservations=ids, total=total, proven=True, becomes="confirming")
        assert await trip.round.settle(held) is None
        return cls(shop, trip)

    @property
    def desk(self):
        return Ledger(self.shop.pool).desk(self.trip.id, "test")

    async def standing(self):
        return await self.shop.queries.standing(self.trip.id)

    async def first(self):
        return (await self.standing()).everything[0]

    async def approve(self, seen=None):
        seen = seen or await self.standing()
        return await self.desk.approve(seen, quoting.quote(seen), Party(), accepts_unmet=False)

    async def intend(self, call, promises=CARELESS, seen=None):
        r = seen or await self.first()
        return await self.desk.intend(r, steps.intend(r, call, promises, NOW), call, uuid4())

    async def hear(self, call, found, about=None, **figures):
        r = (await self.standing()).reservation(about) if about else await self.first()
        said = Booking(key=r.id, found=found, **figures)
        then = steps.answer(r, call, said, AT, late=False)
        assert await self.desk.answer(r, then, call, said, uuid4(), late=False)
