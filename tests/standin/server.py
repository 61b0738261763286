"""The stand-in supplier over HTTP on 127.0.0.1. As a program it prints its URL and then serves."""

import argparse
import asyncio
import datetime as dt
import signal
from contextlib import asynccontextmanager
from uuid import UUID

from aiohttp import web

from tests.standin.books import Received
from tests.standin.faults import Fault, Rule
from tests.standin.shop import Shop
from tests.standin.wire import BOOKINGS, OFFERS, Message, Personality
from wayhold.suppliers.supplier import Query
from wayhold.trips.booking import Call, Found

KEY = "stand-in-key"


class Server:
    def __init__(self, shop):
        self._shop, self._mischief = shop, shop.mischief

    def routes(self):
        return [
            web.post("/search", self._search),
            web.get("/bookings", self._bookings),
            web.post(f"/{{call:{'|'.join(Call)}}}", self._call),
            web.post("/control/{order:stock|call_off|rule|relent|calm}", self._control),
            web.get("/control/books", self._books),
        ]

    async def _search(self, request):
        query = Query.model_validate_json(await request.read())

        def work(_):
            self._shop.expire_holds()
            return OFFERS.dump_json(self._shop.shelves.search(query))

        return await self._serve(request, Received(name="search"), work)

    async def _bookings(self, request):
        since = dt.datetime.fromisoformat(request.query["since"])
        call = Received(name="bookings")
        return await self._serve(
            request, call, lambda _: BOOKINGS.dump_json(self._shop.bookings(since))
        )

    async def _call(self, request):
        shop, message = self._shop, Message.model_validate_json(await request.read())
        about = {"name": request.match_info["call"], "key": message.key}
        about["offer"] = shop.offer_of(message)

        def arrive_again():
            shop.books.calls.append(again := Received(**about))
            shop.answer(message, again)

        def work(call):
            booking = shop.answer(message, call)
            # REFUSED promises that the call did nothing, which a late copy of it could belie.
            may_repeat = shop.personality.deduplicates and booking.found is not Found.REFUSED
            if may_repeat and (rule := self._mischief.draw(Fault.DUPLICATE, call)):
                if rule.seconds:
                    self._mischief.at_end(rule, arrive_again)
                else:
                    arrive_again()
            return booking.model_dump_json().encode()

        return await self._serve(request, Received(**about), work)

    async def _serve(self, request, call, work):
        """aiohttp lets a handler finish after its caller has gone, as a real supplier would."""
        self._shop.books.calls.append(call)
        draw = self._mischief.draw
        if rule := draw(Fault.RATE_LIMIT, call):
            return web.Response(status=429, headers={"Retry-After": str(int(rule.seconds or 0))})
        if draw(Fault.DROP_REQUEST, call):
            return _hang_up(request)
        if rule := draw(Fault.DELAY_REQUEST, call):
            await self._mischief.wait_out(rule)
        body = work(call)
        if draw(Fault.DROP_REPLY, call):
            return _hang_up(request)
        if draw(Fault.SERVER_ERROR, call):
            return web.Response(status=500)
        if rule := draw(Fault.DELAY_REPLY, call):
            await self._mischief.wait_out(rule)
        return web.json_response(body=body)

    async def _control(self, request):
        given = await request.json()
        match request.match_info["order"]:
            case "stock":
                offers = OFFERS.validate_python(given["offers"])
                self._shop.shelves.stock(offers, given["hold_seconds"])
            case "call_off":
                self._shop.called_off.add((given["offer"], dt.date.fromisoformat(given["date"])))
            case "rule":
                self._mischief.add(Rule(**given))
            case "relent":
                self._mischief.relent(given)
            case "calm":
                self._mischief.calm()
        # Delayed calls are carried out first, so that the books show them once this has answered.
        await asyncio.sleep(0)
        return web.Response()

    async def _books(self, request):
        self._shop.expire_holds()
        books, key = self._shop.books, request.query.get("key")
        return web.json_response(text=(books.under(UUID(key)) if key else books).model_dump_json())


def _hang_up(request):
    if request.transport:
        request.transport.close()
    return web.Response()


@asynccontextmanager
async def serving(personality, key=KEY, port=0):
    """Gives the URL."""

    @web.middleware
    async def guard(request, handler):
        if request.headers.get("Authorization") != f"Bearer {key}":
            raise web.HTTPUnauthorized
        try:
            return await handler(request)
        except ConnectionResetError:  # The caller died halfway through its request.
            return _hang_up(request)

    shop = Shop(Personality(personality))
    app = web.Application(middlewares=[guard], client_max_size=2**26)
    app.add_routes(Server(shop).routes())
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port, backlog=1024).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        shop.mischief.calm()
        await runner.cleanup()


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--personality", choices=list(map(str, Personality)), default="holds")
    parser.add_argument("--key", default=KEY)
    parser.add_argument("--port", type=int, default=0, help="by default, any that is free")
    options = vars(parser.parse_args())
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    async with serving(**options) as url:
        print(url, flush=True)
        await stopped.wait()


if __name__ == "__main__":
    asyncio.run(main())
