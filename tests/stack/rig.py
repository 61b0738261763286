"""A stack in a home of its own, with ways to look at it and to break it."""

import asyncio
import os
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

import asyncpg
import psutil
from temporalio.client import Client

from wayhold.service.settings import Settings
from wayhold.service.stack.daemon import alive, eventually
from wayhold.service.stack.local import LocalStack

STAND_IN = (sys.executable, "-I", "-S", "-u", str(Path(__file__).with_name("stand_in_worker.py")))
SERVICES = ("postgres", "temporal", "worker")

CLIENT = f"""
import asyncio, sys
from wayhold.service.settings import Settings
from wayhold.service.stack import worker
from wayhold.service.stack.local import LocalStack

worker.COMMAND = {STAND_IN!r}
print(asyncio.run(LocalStack(Settings.from_env(), print).up()), flush=True)
"""


class Rig:
    def __init__(self, home, **settings):
        self.home = home
        self.settings = replace(Settings.from_env(), home=home, **settings)
        self.notices = []
        self.stack = LocalStack(self.settings, self.notices.append)

    async def pids(self):
        return {service.name: service.pid for service in (await self.stack.status()).services}

    async def process(self, name):
        return psutil.Process((await self.pids())[name] or -1)

    async def kill(self, *names):
        pids = await self.pids()
        await kill(psutil.Process(pids[name]) for name in names if pids[name])

    async def sql(self, statement):
        connection = await asyncpg.connect(self.stack.endpoints().database_url)
        try:
            return await connection.fetchval(statement)
        finally:
            await connection.close()

    async def temporal(self):
        return await Client.connect(self.stack.endpoints().temporal_address)

    async def assert_working(self):
        assert all((await self.pids()).values())
        assert await self.sql("SELECT count(*) FROM wayhold.migrations") > 0
        assert (await (await self.temporal()).count_workflows()).count >= 0

    def client(self, then="", env=None, **options):
        """Another process that brings this stack up, as a command does."""
        return subprocess.Popen(
            [sys.executable, "-P", "-c", CLIENT + then],
            env={**os.environ, **self.settings.to_env(), **(env or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **options,
        )


@asynccontextmanager
async def rigged(home, **settings):
    rig = Rig(home, **settings)
    try:
        yield rig
    finally:
        await rig.kill("temporal")  # Its orderly stop takes over a second.
        await rig.stack.down()


async def kill(processes):
    processes = list(processes)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    await until(lambda: not any(map(alive, processes)))


async def until(condition):
    assert await eventually(condition, 300)


async def output_of(client):
    """Returns only once every holder of the client's pipe has closed it."""
    output, _ = await asyncio.to_thread(client.communicate, timeout=300)
    assert client.returncode == 0, output
    return output
