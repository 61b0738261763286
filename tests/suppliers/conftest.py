import pytest

from tests.suppliers.spec import SPECS


@pytest.fixture(scope="session")
def specs():
    if not SPECS.is_dir():
        pytest.skip("needs the suppliers' OpenAPI files in ../shared/data/suppliers")
    return SPECS
