"""How a test runs a stand-in supplier: stocks it, makes it misbehave and reads its books.

async with running(Personality.QUOTES) as standin:
    await standin.stock(inn, museum)
    await standin.script(Fault.DROP_REPLY, on=Call.CONFIRM, offer=inn.id)
    ...  # Book a trip, with the settings `standin.environment()`.
    assert not (await standin.books()).bought_twice
"""

import asyncio
import sys
from contextlib import asynccontextmanager, suppress

import aiohttp

from tests.standin.adapter import ROOT, Adapter
from tests.standin.books import Books
from tests.standin.faults import Fault, Rule
from tests.standin.server import KEY, serving
from tests.standin.wire import OFFERS, Personality


class StandIn:
    def __init__(self, url, personality, session):
        self.url, self.personality, self._session = url, personality, session

    def options(self, **others):
        """The adapter's. Others are `timeout` and `needs`."""
        options = {"url": self.url, "key": KEY, "personality": self.personality, **others}
        return {name: str(value) for name, value in options.items()}

    def environment(self, name="standin", **others):
        """The same, as Wayhold's settings."""
        options = self.options(**others).items()
        return {f"WAYHOLD_SUPPLIER_{name}_{option}".upper(): value for option, value in options}

    def adapter(self, **others):
        """The caller closes it."""
        return Adapter(self.options(**others))

    async def stock(self, *offers, hold_seconds=600):
        """An offer replaces the one with its id. What is held or sold stays taken."""
        listed = OFFERS.dump_python(list(offers), mode="json")
        await self._tell("stock", {"offers": listed, "hold_seconds": hold_seconds})

    async def call_off(self, offer, date):
        """From now on, cancelling a purchase of the offer with that id for that date is free."""
        await self._tell("call_off", {"offer": offer, "date": date.isoformat()})

    async def script(self, fault, **details):
        """For the next call that matches. The details are a `Rule`'s."""
        await self._tell("rule", Rule(fault=fault, **details).model_dump(mode="json"))

    async def at_random(self, rates, seed, seconds=1, **details):
        """Each fault strikes that share of the calls that it can, until `calm`."""
        for fault, rate in rates.items():
            await self.script(fault, times=None, rate=rate, seed=seed, seconds=seconds, **details)

    async def relent(self, *faults):
        """Ends those lasting faults, or all: delayed calls land, refunds are paid, and so on."""
        await self._tell("relent", faults or list(Fault))

    async def calm(self):
        """Relents, and forgets every rule."""
        await self._tell("calm", {})

    async def books(self, key=None):
        """All of them, or what they have under one key."""
        about = {"key": str(key)} if key else {}
        async with self._session.get("/control/books", params=about) as reply:
            return Books.model_validate_json(await reply.read())

    async def until(self, condition, seconds=30):
        """The books, once the condition is true of them."""
        async with asyncio.timeout(seconds):
            while not condition(books := await self.books()):  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        return books

    async def _tell(self, order, given):
        async with self._session.post(f"/control/{order}", json=given):
            pass


@asynccontextmanager
async def running(personality=Personality.HOLDS, own_process=False):
    async with (
        (_spawned if own_process else serving)(personality) as url,
        aiohttp.ClientSession(
            url, headers={"Authorization": f"Bearer {KEY}"}, raise_for_status=True
        ) as session,
    ):
        yield StandIn(url, Personality(personality), session)


@asynccontextmanager
async def _spawned(personality):
    command = (sys.executable, "-m", "tests.standin.server", "--personality", personality)
    process = await asyncio.create_subprocess_exec(
        *command, cwd=ROOT, stdout=asyncio.subprocess.PIPE
    )
    try:
        url = (await process.stdout.readline()).decode().strip()
        assert url, "the stand-in supplier ended before it served: see its error output"
        yield url
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.wait()
