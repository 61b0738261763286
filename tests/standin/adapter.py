"""Wayhold's adapter for the stand-in supplier, and its registration as an entry point."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, PositiveFloat

from tests.standin.wire import BOOKINGS, OFFERS, Message, Personality
from wayhold.suppliers.http import Link
from wayhold.suppliers.supplier import SupplierError
from wayhold.trips.booking import Booking, Call, Promises

ROOT = Path(__file__).resolve().parents[2]
PER_SECOND = 100_000


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    url: str
    key: str
    personality: Personality
    """What the adapter promises. A test may give the server another, to make that a lie."""
    timeout: PositiveFloat = 10
    needs: str = ""
    """Such as `names,email`."""


class Adapter:
    def __init__(self, options):
        given = Options(**options)
        self.promises = Promises(
            holds=given.personality.holds,
            deduplicates=given.personality.deduplicates,
            needs=tuple(filter(None, given.needs.split(","))),
        )
        headers = {"Authorization": f"Bearer {given.key}"}
        self._link = Link(given.url, headers, PER_SECOND, given.timeout)

    async def search(self, query):
        reply = await self._send("POST", "/search", content=query.model_dump_json())
        return OFFERS.validate_json(reply)

    async def hold(self, order):
        return await self._about(Call.HOLD, order)

    async def extend(self, order):
        return await self._about(Call.EXTEND, order)

    async def confirm(self, order, party):
        return await self._about(Call.CONFIRM, order, party)

    async def release(self, key, reference):
        return await self._call(Call.RELEASE, Message(key=key, reference=reference))

    async def cancel(self, order):
        return await self._about(Call.CANCEL, order)

    async def look_up(self, order):
        return await self._about(Call.LOOK_UP, order)

    async def bookings(self, since):
        reply = await self._send("GET", "/bookings", params={"since": since.isoformat()})
        for booking in BOOKINGS.validate_json(reply):
            yield booking

    async def aclose(self):
        await self._link.aclose()

    async def _about(self, call, order, party=None):
        message = Message(key=order.key, reference=order.reference, order=order, party=party)
        return await self._call(call, message)

    async def _call(self, call, message):
        reply = await self._send("POST", f"/{call}", content=message.model_dump_json())
        return Booking.model_validate_json(reply)

    async def _send(self, method, path, **options):
        reply = await self._link.request(method, path, **options)
        if not reply.is_success:
            raise SupplierError(f"the stand-in answered {reply.status_code}")
        return reply.content


def register(folder, names=("standin",)):
    """Writes a dist-info folder, and gives the folders for `sys.path` or PYTHONPATH.

    Give a name for each stand-in that one worker is to use.
    """
    info = Path(folder) / "wayhold_standin-0.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: wayhold-standin\nVersion: 0\n")
    points = "".join(f"{name} = {__name__}:Adapter\n" for name in names)
    (info / "entry_points.txt").write_text(f"[wayhold.suppliers]\n{points}")
    return [str(folder), str(ROOT)]
