import pytest

from tests.suppliers.octo.outing import PARTY, QUERY, TOWN
from tests.suppliers.octo.sights import sights_of
from tests.suppliers.octo.stand_in import Fault
from wayhold.suppliers import contract

SERVERS = {
    "repeats its answers": ({}, None),
    "refuses repeats": ({"repeated_uuid": "error", "second_confirm": "error"}, None),
    "shortens, forgets and abridges": (
        {"longest_hold": 10, "expired_hold": "forgotten", "repeats_option": False},
        None,
    ),
    "revives holds": ({"expired_hold": "revived", "released_hold": "EXPIRED"}, None),
    "decides later": ({"pending_reads": 0}, None),
    "loses replies": ({}, Fault.LOSE_REPLY),
    "throttles": ({}, Fault.THROTTLE),
}


class TestOcto(contract.SupplierContract):
    @pytest.fixture(params=SERVERS)
    async def supplier(self, request, connect):
        habits, fault = SERVERS[request.param]
        octo, server = await connect(*sights_of(TOWN.name, TOWN.timezone), **habits)
        if fault:
            for call in ("hold", "extend", "confirm", "cancel"):
                server.fail(call, fault)
        return octo

    @pytest.fixture
    def query(self):
        return QUERY

    @pytest.fixture
    def party(self):
        return PARTY
