import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from tests.stack.rig import SERVICES, output_of, rigged, until
from wayhold.service.stack.daemon import alive


@pytest.fixture
def empty_cache():
    # Not under pytest's private folder: as root, Postgres's own user must reach its programs.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder) / "the cache"


def pull_the_plug(client):
    os.killpg(client.pid, signal.SIGKILL)
    client.communicate()


async def test_first_commands_at_once_share_one_install_after_an_interrupted_one(
    tmp_path, empty_cache
):
    async with (
        rigged(tmp_path / "one", cache=empty_cache) as one,
        rigged(tmp_path / "two", cache=empty_cache) as two,
    ):
        interrupted = one.client(umask=0o077)
        await until(
            lambda: any(empty_cache.glob("*/bin/*")) or interrupted.poll() is not None,
        )
        assert interrupted.poll() is None, interrupted.stdout.read()
        pull_the_plug(interrupted)
        assert not any(empty_cache.glob("*/installed"))

        clients = [rig.client(umask=0o077) for rig in (one, one, two)]
        outputs = [await output_of(client) for client in clients]

        assert sum(output.count("Downloading") for output in outputs) == 1
        assert sum(output.count("Started Postgres") for output in outputs[:2]) == 1
        assert [output.splitlines()[-1] for output in outputs] == [
            str(rig.stack.endpoints()) for rig in (one, one, two)
        ]
        await one.assert_working()
        await two.assert_working()
        assert set((await one.pids()).values()).isdisjoint((await two.pids()).values())


async def test_an_awkward_home_survives_an_interrupted_initdb_and_its_own_deletion(
    servers, tmp_path
):
    home = tmp_path / ("too long for a socket, " * 5) / "what's this? #1 100% é"
    async with rigged(home) as rig:
        interrupted = rig.client()
        await until(lambda: any(home.glob("postgres*/PG_VERSION")))
        pull_the_plug(interrupted)
        assert not (home / "postgres").exists()

        await rig.stack.up()
        await rig.assert_working()
        assert {each.name for each in home.iterdir()} == {"logs", "postgres", "run", "temporal"}

        orphans = [await rig.process(name) for name in SERVICES]
        shutil.rmtree(home)
        await rig.stack.up()
        await rig.assert_working()
        assert not any(map(alive, orphans))

        orphans = [await rig.process(name) for name in SERVICES]
        shutil.rmtree(home)
        await until(lambda: not any(map(alive, orphans)))
