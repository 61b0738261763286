import asyncio
import threading

import pytest

from tests.town import visit
from wayhold.activities import choosing


@pytest.fixture
async def idle_town(new_database, servers):
    async with visit(await new_database(), servers) as town:
        yield town


@pytest.fixture
async def town(idle_town):
    async with idle_town.worker():
        yield idle_town


class Gap:
    """Stops the next solve after it has searched and chosen, and before anything is reserved."""

    def __init__(self, solve):
        self._solve = solve
        self._reached, self._closed = threading.Event(), threading.Event()

    def __call__(self, *args):
        found = self._solve(*args)
        if not self._reached.is_set():
            self.found = found
            self._reached.set()
            assert self._closed.wait(60)
        return found

    async def __aenter__(self):
        assert await asyncio.to_thread(self._reached.wait, 60)

    async def __aexit__(self, *_):
        self._closed.set()


@pytest.fixture
def gap(monkeypatch):
    monkeypatch.setattr(choosing, "solve", gap := Gap(choosing.solve))
    return gap
