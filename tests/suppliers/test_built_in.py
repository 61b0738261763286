"""The built-in supplier passes the contract suite that adapters are held to."""

import datetime as dt

import pytest

from tests.town import START, write_inventory
from wayhold.inventory.catalogue import Catalogue
from wayhold.inventory.importing import import_inventory
from wayhold.ledger.database import connect
from wayhold.suppliers.built_in import BuiltIn
from wayhold.suppliers.contract import SupplierContract
from wayhold.suppliers.supplier import Query
from wayhold.trips.places import City
from wayhold.trips.travellers import Party

STAYS = """name,price,city,room,sleeps,currency,cancellation
Lark Inn,100,Austin,private,2,USD,free until 48 hours before
Heron Hotel,150,Austin,private,2,USD,25% fee
"""


class TestBuiltIn(SupplierContract):
    @pytest.fixture(scope="class")
    @staticmethod
    async def supplier(new_database, tmp_path_factory):
        folder = write_inventory(tmp_path_factory.mktemp("inventory"))
        (folder / "stays.csv").write_text(STAYS)
        async with await connect(await new_database()) as pool:
            await import_inventory(pool, folder)
            yield BuiltIn(pool, Catalogue(pool))

    @pytest.fixture
    def query(self):
        return Query(
            origin=City(name="Denver", timezone="America/Denver"),
            destinations=(City(name="Austin", timezone="America/Chicago"),),
            start=START,
            end=START + dt.timedelta(3),
            travellers=2,
            currency="USD",
        )

    @pytest.fixture
    def party(self):
        return Party()
