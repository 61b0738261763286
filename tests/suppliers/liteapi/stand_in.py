"""A stand-in for LiteAPI's two servers, on 127.0.0.1, with books of its own.

async with stand_in(hotels_in("Austin", "TX")) as server:
    supplier = LiteApi(server.options)
    server.next("book", Trap(400, 2014, commits=True))
"""

import datetime as dt
import math
from collections import defaultdict, deque
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace

from aiohttp import web

from tests.suppliers.liteapi.stock import BOARDS, Purchase, Sale

KEY = "stand-in-secret"
PREFIX = "/v3.0"
METRES_A_DEGREE = 111_000


@dataclass(frozen=True)
class Trap:
    """What one request gets in place of its answer. With no status, the line goes dead."""

    status: int | None = None
    code: int | None = None
    commits: bool = False
    """The request has its effect all the same."""
    body: object = None
    retry_after: int = 0


def error(status, code, description="refused by the stand-in"):
    if status in (204, 304):
        return web.Response(status=status)
    return web.json_response({"error": {"code": code, "message": description}}, status=status)


class StandIn:
    def __init__(self, hotels):
        self.hotels = list(hotels)
        self.purchases = []
        self.requests = []
        """The name of each operation asked for, with its body or else its query."""
        self.options = {"key": KEY, "per_second": "2000"}
        self.at_prebook = {}
        """Fields of `Room` that turn out to be otherwise than the search said."""
        self.pays_refunds = True
        self.longest_list = None
        self.now = lambda: dt.datetime.now(dt.UTC)
        self._offers = {}
        self._prebooks = {}
        self._traps = defaultdict(deque)

    def next(self, operation, *traps):
        """For the coming requests of one operation, a method's name here. None lets one through."""
        self._traps[operation].extend(traps)

    def asked(self, operation):
        return [given for name, given in self.requests if name == operation]

    def route(self, method, path, operation):
        async def handle(request):
            given = await request.json() if request.method == "POST" else dict(request.query)
            self.requests.append((operation.__name__, given))
            if request.headers.get("X-API-Key") != KEY:
                return error(401, 401)
            traps = self._traps[operation.__name__]
            trap = traps.popleft() if traps else None
            if not trap or trap.commits:
                reply = operation(given, **request.match_info)
            if not trap:
                return reply
            if trap.status is None:
                request.transport.abort()
                # Nobody gets this reply, but a spec's referee sees it, so it is one the spec lists.
                return reply if trap.commits else error(401, 401)
            if trap.body is not None:
                return web.json_response(trap.body, status=trap.status)
            reply = error(trap.status, trap.code or trap.status)
            if trap.status == 429:
                reply.headers["Retry-After"] = str(trap.retry_after)
            return reply

        return web.route(method, PREFIX + path, handle)

    def rates(self, body):
        first = body.get("offset", 0)
        hotels = [hotel for hotel in self.hotels if _is_asked(hotel, body)]
        if not (hotels := hotels[first : first + body.get("limit", 200)]):
            failure = {"code": 4000, "description": "hotel ids not found"}
            return web.json_response({"error": failure}, status=400)
        if not (hotels := [hotel for hotel in hotels if hotel.rooms]):
            return error(204, 2001)
        page = {"data": [{"hotelId": h.id, "roomTypes": self._offer(h, body)} for h in hotels]}
        if body.get("includeHotelData") or "hotelIds" not in body:
            page["hotels"] = [{"id": h.id, "name": h.name, "rating": h.rating} for h in hotels]
        return web.json_response(page)

    def _offer(self, hotel, body):
        dates = [dt.date.fromisoformat(body[name]) for name in ("checkin", "checkout")]
        adults = tuple(room["adults"] for room in body["occupancies"])
        sales = [Sale(hotel, room, *dates, adults, body["currency"]) for room in hotel.rooms]
        offers = []
        for sale in sorted(sales, key=lambda sale: sale.price)[: body.get("maxRatesPerHotel")]:
            self._offers[id := f"offer-{len(self._offers)}"] = sale
            offers.append({"offerId": id, "roomTypeId": f"type-of-{id}", "rates": sale.rates()})
        return offers

    def prebook(self, body):
        if not (sale := self._offers.get(body["offerId"])):
            return error(400, 4002)
        if sale.room not in sale.hotel.rooms:
            return error(408, 4040)
        offered = replace(sale, room=replace(sale.room, **self.at_prebook))
        self._prebooks[id := f"pre-{len(self.requests)}"] = (sale, offered)
        return self.show_prebook({}, id)

    def show_prebook(self, _, id):
        if id not in self._prebooks:
            return error(400, 4002)
        asked, sale = self._prebooks[id]
        prebook = sale.summary() | {
            "prebookId": id,
            "hotelId": sale.hotel.id,
            "price": float(sale.price),
            "roomTypes": [{"rates": sale.rates(f" - {BOARDS[sale.room.board].capitalize()}")}],
            "priceDifferencePercent": int(100 * (sale.price - asked.price) / asked.price),
            "cancellationChanged": sale.room.tiers != asked.room.tiers,
            "boardChanged": sale.room.board != asked.room.board,
        }
        return web.json_response({"data": prebook})

    def book(self, body):
        key = body.get("clientReference")
        if key and any(purchase.key == key for purchase in self.purchases):
            return error(400, 4005)
        _, sale = self._prebooks.get(body["prebookId"], (None, None))
        rooms = [guest["occupancyNumber"] for guest in body["guests"]]
        if not sale or rooms != list(range(1, len(sale.adults) + 1)):
            return error(400, 4002)
        self.purchases.append(Purchase(len(self.purchases) + 1, sale, body, self.now()))
        return web.json_response({"data": self.purchases[-1].receipt()})

    def find(self, query):
        found = [p for p in self.purchases if p.key == query["clientReference"]]
        return web.json_response(
            {"data": [p.summary() | {"clientReference": p.key} for p in found]}
        )

    def show(self, _, id):
        purchase = self._purchase(id)
        return web.json_response({"data": purchase.record()}) if purchase else error(204, 204)

    def list_all(self, query):
        first, last = (dt.date.fromisoformat(query[name]) for name in ("startDate", "endDate"))
        rows = [
            p.row() for p in self.purchases if p.sale.checkin <= last and first <= p.sale.checkout
        ]
        return web.json_response({"count": len(rows), "data": rows[: self.longest_list]})

    def cancel(self, _, id):
        if not (purchase := self._purchase(id)):
            return error(204, 204)
        if purchase.status != "CONFIRMED":
            return error(304, 304)
        purchase.cancelled = self.now()
        purchase.fee = purchase.sale.fee_at(purchase.cancelled)
        purchase.status = "CANCELLED_WITH_CHARGES" if purchase.fee else "CANCELLED"
        refund = purchase.sale.price - purchase.fee
        if self.pays_refunds:
            purchase.refunded = refund
        answer = {
            "bookingId": id,
            "status": purchase.status,
            "cancellation_fee": float(purchase.fee),
            "refund_amount": float(refund),
            "currency": purchase.sale.currency,
        }
        return web.json_response({"data": answer})

    def _purchase(self, id):
        return next((purchase for purchase in self.purchases if purchase.id == id), None)


def _is_asked(hotel, body):
    if "hotelIds" in body:
        return hotel.id in body["hotelIds"]
    degrees = math.dist((hotel.latitude, hotel.longitude), (body["latitude"], body["longitude"]))
    return degrees * METRES_A_DEGREE <= body["radius"]


@asynccontextmanager
async def stand_in(hotels, middlewares=()):
    server = StandIn(hotels)
    sites = {
        "search_url": [("POST", "/hotels/rates", server.rates)],
        "booking_url": [
            ("POST", "/rates/prebook", server.prebook),
            ("GET", "/prebooks/{id}", server.show_prebook),
            ("POST", "/rates/book", server.book),
            ("GET", "/bookings", server.find),
            ("GET", "/bookings/", server.list_all),
            ("GET", "/bookings/{id}", server.show),
            ("PUT", "/bookings/{id}", server.cancel),
        ],
    }
    async with AsyncExitStack() as stack:
        for option, routes in sites.items():
            app = web.Application(middlewares=middlewares)
            app.add_routes(server.route(*route) for route in routes)
            runner = web.AppRunner(app, access_log=None)
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            server.options[option] = f"http://127.0.0.1:{runner.addresses[0][1]}{PREFIX}"
        yield server
