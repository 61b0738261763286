import pytest

from tests.stack.rig import STAND_IN, rigged
from wayhold.service.stack import worker


@pytest.fixture(autouse=True)
def stand_in(monkeypatch):
    monkeypatch.setattr(worker, "COMMAND", STAND_IN)


@pytest.fixture(scope="package")
async def shared_rig(tmp_path_factory):
    private = tmp_path_factory.mktemp("stack")
    private.chmod(0o700)
    async with rigged(private / "my home") as rig:
        yield rig


@pytest.fixture
async def rig(stand_in, shared_rig):
    """A running stack, which each test may leave in any state."""
    await shared_rig.stack.up()
    shared_rig.notices.clear()
    return shared_rig
