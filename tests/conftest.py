"""Real servers for every test that needs them, started once for the whole run."""

import itertools
import os
import signal
from pathlib import Path

import asyncpg
import hypothesis
import pytest

from wayhold.ledger.database import connect
from wayhold.ledger.schema import migrate
from wayhold.service.settings import Settings
from wayhold.service.stack.local import LocalStack

hypothesis.settings.register_profile("wayhold", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("wayhold")

TRAVELPLANNER = Path(__file__).resolve().parents[2] / "shared" / "data" / "travelplanner"


def pytest_configure():
    # The servers are detached, so a run that is told to end must still get to stop them.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def no_settings_of_the_user(tmp_path_factory):
    """No test may reach the user's own stack or servers. Only downloaded programs are shared."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("WAYHOLD_", "TEMPORAL_", "PG")) and name != "WAYHOLD_CACHE":
                patch.delenv(name)
        patch.setenv("WAYHOLD_HOME", str(tmp_path_factory.mktemp("default-home")))
        patch.setenv("TEMPORAL_CONFIG_FILE", os.devnull)
        yield


@pytest.fixture(scope="session")
async def servers(no_settings_of_the_user, tmp_path_factory):
    """Endpoints of Postgres and Temporal, with no worker."""
    home = tmp_path_factory.mktemp("servers")
    stack = LocalStack(Settings.from_env({**os.environ, "WAYHOLD_HOME": str(home)}))
    try:
        yield await stack.up(worker=False)
    finally:
        await stack.down()


class Databases:
    """Makes and drops databases on the run's server."""

    def __init__(self, url):
        self._url = url
        self._numbers = itertools.count()
        self._names = {}

    def url_of(self, name):
        return self._url.replace("/postgres?", f"/{name}?", 1)

    async def create(self, template):
        name = f"test_{next(self._numbers)}"
        await self.run(f"CREATE DATABASE {name} TEMPLATE {template}")
        url = self.url_of(name)
        self._names[url] = name
        return url

    async def drop(self, url):
        await self.run(f"DROP DATABASE {self._names.pop(url)} WITH (FORCE)")

    async def drop_all(self):
        for url in list(self._names):
            await self.drop(url)

    async def run(self, statement):
        connection = await asyncpg.connect(self._url)
        try:
            await connection.execute(statement)
        finally:
            await connection.close()


@pytest.fixture(scope="session")
async def databases(servers):
    databases = Databases(servers.database_url)
    await databases.run("CREATE DATABASE migrated")
    await migrate(databases.url_of("migrated"))
    yield databases
    await databases.drop_all()


@pytest.fixture(scope="session")
def new_database(databases):
    """`await new_database()` is the URL of a fresh, migrated database that lasts for the run."""
    return lambda: databases.create("migrated")


@pytest.fixture
async def database_url(databases):
    """A fresh database with nothing in it."""
    url = await databases.create("template0")
    yield url
    await databases.drop(url)


@pytest.fixture
async def pool(databases):
    """A pool on a fresh, migrated database, which is not that of `database_url`."""
    url = await databases.create("migrated")
    pool = await connect(url)
    yield pool
    pool.terminate()
    await databases.drop(url)


@pytest.fixture(scope="session")
def travelplanner():
    if not TRAVELPLANNER.is_dir():
        pytest.skip("needs TravelPlanner's data in ../shared/data/travelplanner")
    return TRAVELPLANNER
