import pytest

from tests.suppliers.liteapi.stock import hotels_in
from tests.suppliers.liteapi.trip import PARTY, query_for
from wayhold.suppliers import contract


class TestLiteApi(contract.SupplierContract):
    @pytest.fixture
    def hotel(self):
        return hotels_in("Austin", "TX")[0]

    @pytest.fixture(params=[1, 3], ids=["one room", "two rooms"])
    def query(self, request):
        return query_for(travellers=request.param)

    @pytest.fixture
    def party(self, query):
        return PARTY.model_copy(update={"travellers": PARTY.travellers[: query.travellers]})
