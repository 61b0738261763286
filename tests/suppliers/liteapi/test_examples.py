"""The specs' own examples break their schemas in places. The adapter has to read both."""

import datetime as dt
from decimal import Decimal
from uuid import UUID

import pytest

from tests.suppliers.liteapi.stand_in import Trap
from tests.suppliers.liteapi.trip import PARTY, bought, held, query_for, usd
from tests.suppliers.spec import load
from wayhold.suppliers.liteapi.books import booking
from wayhold.suppliers.liteapi.replies import Data, Prebook, Record, Rows
from wayhold.suppliers.liteapi.rooms import Product
from wayhold.trips.booking import Found


def example(operation, spec="booking"):
    """The last of its examples of success."""
    method, path = operation.lower().split()[0], operation.split()[1]
    replies = load(f"liteapi-{spec}.json").document["paths"][path][method]["responses"]
    content = replies["200"]["content"]["application/json"]
    return content.get("example") or [*content["examples"].values()][-1]["value"]


@pytest.fixture
def contradicts(referee):
    """Excuses these faults, and fails unless they are exactly the ones met."""

    def name(operation, *faults):
        referee.excused |= {f"{operation} reply 200: $.{fault}" for fault in faults}

    yield name
    assert set(referee.violations) == referee.excused


async def test_the_example_search_is_read(supplier, server, contradicts):
    totals = ("offerRetailRate", "suggestedSellingPrice", "offerInitialPrice")
    contradicts("POST /hotels/rates", *(f"data[].roomTypes[].{name} type" for name in totals))
    server.next("rates", Trap(200, body=example("POST /hotels/rates", "search")))
    (stay,) = await supplier.search(query_for(nights=1))
    assert (stay.price, stay.rating) == (usd("163.66") + usd("43.61"), Decimal("4.25"))
    # The example prebook is of this rate, and spells the room's name otherwise.
    prebook = Data[Prebook].model_validate(example("POST /rates/prebook")).data
    assert Product.of(prebook.hotel_id, prebook.room_types[0].rates) == Product.named(stay.id)


async def test_the_example_purchase_is_read(supplier, server, contradicts):
    nulls = ("cancelledAt", "refundedAt", "cancelledBy")
    extras = ("bookedRooms[].mappedRoomId", "addons", "suggestedSellingPrice")
    contradicts("POST /rates/book", *(f"data.{name} type" for name in nulls))
    contradicts("POST /rates/book", *(f"data.{name} undeclared" for name in extras))
    server.next("book", Trap(200, body=example("POST /rates/book")))
    answer = await supplier.confirm(await held(supplier), PARTY)
    assert (answer.found, answer.price) == (Found.CONFIRMED, usd(100))


async def test_the_example_list_spells_the_booking_id_otherwise(supplier, server, contradicts):
    nulls = ("cancelled_at", "refunded_at", "voucher_id", "voucher_transation_id")
    contradicts("GET /bookings/", *(f"data[].{name} type" for name in nulls))
    contradicts("GET /bookings/", "data[].bookingId required", "data[].booking_Id undeclared")
    rows = example("GET /bookings/")
    assert Rows.model_validate(rows).data[0].booking_id == rows["data"][0]["booking_Id"]
    order = await bought(supplier)
    row = rows["data"][0] | {"booking_Id": order.reference, "client_reference": str(order.key)}
    server.next("list_all", Trap(200, body={"count": 1, "data": [row]}))
    since = dt.datetime.fromisoformat(row["created_at"])
    assert [booking.key async for booking in supplier.bookings(since)] == [order.key]


def test_the_example_cancellations_are_refunded_in_full_even_with_an_amount_of_zero(specs):
    for given in (
        example("GET /bookings")["data"][0],
        example("GET /bookings/{bookingId}")["data"],
    ):
        read = booking(UUID(int=1), Record.model_validate(given))
        assert (read.found, read.fee.minor, read.refunded) == (Found.CANCELLED, 0, read.price)
