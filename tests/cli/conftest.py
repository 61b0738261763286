import asyncio
import json
import os
import sys
from dataclasses import dataclass

import pytest

from tests.town import visit


@dataclass
class Ran:
    status: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)

    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@dataclass
class Shell:
    env: dict

    async def __call__(self, *words, stdin=b"", **env):
        """Runs `wayhold` as a process of its own."""
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "wayhold.interfaces.cli.main", *map(str, words)),
            env={**os.environ, **self.env, **env},
            **dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE),
        )
        out, err = await asyncio.wait_for(process.communicate(stdin), 120)
        assert b"Traceback" not in err, err.decode()
        return Ran(process.returncode, out.decode(), err.decode())


@pytest.fixture(scope="module")
async def town(new_database, servers):
    async with visit(await new_database(), servers) as town, town.worker():
        yield town


@pytest.fixture(scope="module")
def wayhold(town, tmp_path_factory):
    """The command, with this module's servers as external ones."""
    return Shell(town.settings.to_env() | {"WAYHOLD_HOME": str(tmp_path_factory.mktemp("unused"))})
