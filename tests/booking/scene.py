"""One night in Austin: flights from the catalogue, and the rest from a stand-in supplier.

The cheapest trip costs $520, and is bought in this order: the museum and the flight out, which are
free to cancel, the flight back, with its fee of $20, and the inn, which is not refundable.
"""

import asyncio
import datetime as dt
from dataclasses import dataclass

from tests.standin.wares import FREE, INN, MUSEUM, PARTY, usd
from tests.town import Town, request
from wayhold.ledger.queries import Queries
from wayhold.service import Ruling, narrate
from wayhold.trips.offers import Cancellation

LARK = INN.model_copy(update={"cancellation": Cancellation(), "capacity": None})
HERON = LARK.model_copy(update={"id": "heron", "name": "Heron Hotel", "price": usd(150)})
KITES = MUSEUM.model_copy(update={"cancellation": FREE})


def write_flights(folder, out="200", terms="free until 24 hours before", seats="", withdrawn="no"):
    (folder / "cities.csv").write_text(
        "city,timezone,full_days\nDenver,America/Denver,no\nAustin,America/Chicago,no\n"
    )
    # A request can name only what the catalogue knows. The supplier's ticket is the cheaper.
    (folder / "attractions.csv").write_text(f"name,city,price,currency\n{KITES.name},Austin,90,USD")
    rows = [
        "mode,name,from,to,days,departs,arrives,price,currency,capacity,cancellation,withdrawn",
        f"flight,WH 1,Denver,Austin,daily,09:00,12:10,{out},USD,{seats},{terms},{withdrawn}",
        f"flight,WH 2,Austin,Denver,daily,17:00,18:15,200,USD,{seats},10% fee,no",
    ]
    (folder / "transport.csv").write_text("\n".join(rows) + "\n")
    return folder


async def eventually(look, seconds=30):
    async with asyncio.timeout(seconds):
        while not (found := await look()):  # noqa: ASYNC110
            await asyncio.sleep(0.03)
    return found


@dataclass
class Scene:
    town: Town
    standin: object
    folder: object

    @property
    def client(self):
        return self.town.client

    @property
    def operator(self):
        return self.town.client.operator

    async def plan(self, wait=True, days_later=0, **wishes):
        asked = request(nights=1, include=[KITES.name], currency="USD", **wishes)
        later = dt.timedelta(days_later)
        asked = asked.model_copy(update={"start": asked.start + later, "end": asked.end + later})
        return await self.client.plan(asked, objective="cheapest", wait=wait)

    async def confirm(self, trip, wait=True):
        quote = await self.client.quote(trip.id)
        return await self.client.confirm(trip.id, quote, party=PARTY, wait=wait)

    async def book(self, **wishes):
        return await self.confirm(await self.plan(**wishes))

    async def cancel(self, trip, wait=True):
        quote = await self.client.cancel_quote(trip.id)
        return await self.client.cancel(trip.id, accept_fees=quote.fees, wait=wait)

    async def until(self, trip, status, version=None):
        async def look():
            now = await self.client.trip(trip.id)
            return now if now.status == status and version in (None, now.version) else None

        try:
            return await eventually(look)
        except TimeoutError:
            history = "\n".join(map(narrate, await self.town.events(trip.id)))
            raise AssertionError(f"the trip never became {status}:\n{history}") from None

    async def rests(self, trip):
        """Returns once its workflow has done all that it will for now."""

        async def look():
            return (await Queries(self.town.pool).head(trip.id)).resting

        await eventually(look)

    async def resolve(self, finding, amount=None):
        (case,) = await self.operator.attention()
        ruling = Ruling(finding=finding, reason="asked the supplier", amount=amount)
        await self.operator.resolve(case.id, ruling)
        return case

    async def reimport(self, **changes):
        await self.client.import_inventory(write_flights(self.folder, **changes))

    async def bought(self):
        """By the supplier's books."""
        return sorted(purchase.offer for purchase in (await self.standin.books()).standing)

    async def sent(self, offer=LARK):
        books = await self.standin.books()
        return sum(call.offer == offer.id for call in books.received("confirm"))

    async def types(self, trip):
        return [event.type for event in await self.town.events(trip.id)]

    async def landed(self):
        """The books, once no request is in flight."""
        return await self.standin.until(lambda b: all(call.answer for call in b.calls if call.key))
