"""The check against the spec can fail."""

import httpx
import pytest

from tests.suppliers.octo.outing import sight
from tests.suppliers.octo.stand_in import KEY, stand_in

HEADERS = {"Authorization": f"Bearer {KEY}", "Octo-Capabilities": "octo/pricing,octo/content"}


async def test_every_departure_from_the_spec_is_named_and_only_the_named_is_excused(specs):
    async def misbehave():
        async with (
            stand_in([sight()]) as server,
            httpx.AsyncClient(base_url=server.options["url"], trust_env=False) as client,
        ):
            server.referee.excused.add("GET /products/ request: query page undeclared")
            server.rewrite["products"] = lambda rows: rows[0].update(locale=None, stars=5)
            await client.get("products/", params={"page": 2, "size": 9}, headers=HEADERS)
            await client.get("tours", headers=HEADERS)
            await client.post("bookings/", json={"uuid": "7", "productId": "x", "unitItems": [{}]})

    with pytest.raises(AssertionError) as raised:
        await misbehave()
    assert {line.split("  ")[0] for line in str(raised.value).splitlines()[1:]} == {
        "GET /products/ request: query size undeclared",
        "GET /products/ reply 200: $[].locale type",
        "GET /products/ reply 200: $[].stars undeclared",
        "GET /octo/tours request: path",
        "POST /bookings/ request: credentials",
        "POST /bookings/ request: header Octo-Capabilities required",
        "POST /bookings/ request: $.uuid format",
        "POST /bookings/ request: $.optionId required",
        "POST /bookings/ request: $.unitItems[].unitId required",
    }
