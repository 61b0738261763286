import pytest

from tests.suppliers.liteapi import stand_in as liteapi
from tests.suppliers.liteapi.stock import Room, hotels_in
from tests.suppliers.octo import stand_in as octo
from tests.suppliers.octo.outing import sight
from tests.suppliers.spec import Referee
from tests.suppliers.trips.market import Market
from tests.town import visit, write_inventory
from wayhold.service import Settings, SupplierSettings


@pytest.fixture
def patience():
    return Settings.patience_seconds


@pytest.fixture
async def closed_market(specs, new_database, servers, tmp_path, patience):
    """Purchases are not yet allowed. There is one hotel, with one room at $100 a night."""
    write_inventory(tmp_path)
    for sold_outside in ("stays.csv", "attractions.csv"):
        (tmp_path / sold_outside).unlink()
    (hotel,) = hotels_in("Austin", "TX", count=1)
    hotel.rooms = [Room()]
    museums = [sight(f"museum-{number}") for number in range(6)]
    with Referee("liteapi-search.json", "liteapi-booking.json", prefix=liteapi.PREFIX) as referee:
        async with (
            liteapi.stand_in([hotel], [referee.middleware]) as hotels,
            octo.stand_in(museums, expired_hold="revived") as sights,
        ):
            suppliers = {
                "hotels": SupplierSettings("liteapi", hotels.options),
                "sights": SupplierSettings("octo", sights.options),
            }
            url = await new_database()
            async with (
                visit(url, servers, suppliers=suppliers, patience_seconds=patience) as town,
                town.worker(),
            ):
                await town.client.import_inventory(tmp_path)
                yield Market(town, hotels, sights)


@pytest.fixture
async def market(closed_market):
    for name in closed_market.town.settings.suppliers:
        await closed_market.client.operator.allow(name)
    return closed_market
