"""A stand-in OCTO server on 127.0.0.1, held to the official spec. It needs the `specs` fixture.

async with stand_in(sights_of("Austin", "America/Chicago"), longest_hold=30) as server:
    supplier = Octo(server.options)
"""

from collections import defaultdict, deque
from contextlib import asynccontextmanager
from enum import Enum, auto

from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.suppliers.octo.books import Books, Habits, Refusal
from tests.suppliers.spec import Referee

KEY = "stand-in-key"
PREFIX = "/octo"
ROUTES = {
    "products": ("GET", "/products/"),
    "product": ("GET", "/products/{id}"),
    "availability": ("POST", "/availability/"),
    "hold": ("POST", "/bookings/"),
    "listing": ("GET", "/bookings/"),
    "read": ("GET", "/bookings/{uuid}"),
    "extend": ("POST", "/bookings/{uuid}/extend"),
    "confirm": ("POST", "/bookings/{uuid}/confirm"),
    "cancel": ("POST", "/bookings/{uuid}/cancel"),
}


class Fault(Enum):
    NONE = auto()
    LOSE_REQUEST = auto()
    LOSE_REPLY = auto()
    """After the books have changed."""
    CRASH_BEFORE = auto()
    CRASH_AFTER = auto()
    THROTTLE = auto()
    FORBID = auto()


class StandIn:
    def __init__(self, books, referee):
        self.books = books
        self.referee = referee
        self.options = {"key": KEY, "per_second": "1000"}
        """For the adapter. The `url` is added once the server listens."""
        self.calls = []
        """The name in `ROUTES` of each request."""
        self.before = {}
        """By call, a function of the body that runs once, just before the books are touched."""
        self.rewrite = {}
        """By call, a function that changes each successful reply in place."""
        self._faults = defaultdict(deque)

    def fail(self, call, *faults):
        """The next requests of that kind meet these, one each."""
        self._faults[call].extend(faults)
        if Fault.THROTTLE in faults:
            # The spec says nothing of rate limits.
            self.referee.excused.add(f"{' '.join(ROUTES[call])} reply 429: status")

    async def handle(self, request):
        call = request.match_info.route.name
        self.calls.append(call)
        fault = self._faults[call].popleft() if self._faults[call] else Fault.NONE
        if fault is Fault.THROTTLE:
            return web.Response(status=429, headers={"Retry-After": "0"})
        body = await request.json() if request.method == "POST" else None
        if fault in (Fault.LOSE_REQUEST, Fault.LOSE_REPLY):
            request.transport.abort()
        try:
            if fault is Fault.FORBID or request.headers.get("Authorization") != f"Bearer {KEY}":
                raise Refusal("FORBIDDEN")
            if fault in (Fault.LOSE_REQUEST, Fault.CRASH_BEFORE):
                raise Refusal("INTERNAL_SERVER_ERROR")
            self.before.pop(call, lambda _: None)(body)
            reply = self._carry_out(call, request, body)
            if fault is Fault.CRASH_AFTER:
                raise Refusal("INTERNAL_SERVER_ERROR")
        except Refusal as refusal:
            return web.json_response(refusal.body, status=400)
        self.rewrite.get(call, lambda _: None)(reply)
        asked = request.headers["Octo-Capabilities"]
        assert {"octo/pricing", "octo/content"} <= set(asked.split(",")), "replies use both"
        return web.json_response(reply, headers={"Octo-Capabilities": asked})

    def _carry_out(self, call, request, body):
        arguments = list(request.match_info.values())
        if call == "listing":
            arguments.append(request.query)
        elif call != "cancel" and body is not None:
            arguments.append(body)
        return getattr(self.books, call)(*arguments)


@asynccontextmanager
async def stand_in(sights, **habits):
    """Takes the fields of `Habits`. Leaving it fails if anything went against the spec."""
    with Referee("octo-openapi.yaml", prefix=PREFIX) as referee:
        server = StandIn(Books(sights, Habits(**habits)), referee)
        app = web.Application(middlewares=[referee.middleware])
        for call, (method, path) in ROUTES.items():
            app.router.add_route(method, PREFIX + path, server.handle, name=call)
        async with TestServer(app, host="127.0.0.1") as listening:
            server.options["url"] = str(listening.make_url(PREFIX))
            yield server
