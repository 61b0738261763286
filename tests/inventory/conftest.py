import itertools

import pytest

from tests.inventory.files import CITIES, write
from wayhold.inventory.importing import import_inventory


@pytest.fixture
def load(pool, tmp_path):
    numbers = itertools.count()

    def load(withdraw_missing=False, **tables):
        folder = write(tmp_path / str(next(numbers)), **{"cities": CITIES} | tables)
        return import_inventory(pool, folder, withdraw_missing=withdraw_missing)

    return load
