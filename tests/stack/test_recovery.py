import asyncio
import json
import shutil
import socket
import subprocess
import sys

import psutil
import pytest

from tests.stack.rig import SERVICES, kill, until
from wayhold.service.stack.daemon import alive


@pytest.fixture
def stranger():
    with subprocess.Popen(
        [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE
    ) as process:
        yield psutil.Process(process.pid)


def point_pid_files_at(rig, pid):
    for name in SERVICES:
        file = rig.home / "run" / f"{name}.json"
        file.write_text(json.dumps({**json.loads(file.read_text()), "pid": pid}))
    for name in ("postmaster.pid", ".s.PGSQL.5432.lock"):
        file = rig.home / "postgres" / name
        file.write_text(f"{pid}\n" + file.read_text().partition("\n")[2])


@pytest.mark.parametrize("name", SERVICES)
async def test_waiting_clients_restart_a_killed_service_once_and_in_the_same_place(rig, name):
    before, endpoints = await rig.pids(), rig.stack.endpoints()
    await rig.kill(name)
    await asyncio.gather(*(rig.stack.heal() for _ in range(5)))
    after = await rig.pids()
    assert [service for service in SERVICES if after[service] != before[service]] == [name]
    assert len(rig.notices) == 1
    assert rig.stack.endpoints() == endpoints
    await rig.assert_working()


async def test_backends_that_outlive_postgres_do_not_keep_it_from_restarting(rig):
    await rig.sql("CREATE TABLE committed AS SELECT 1 AS number")
    pid = await rig.sql("SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'")
    assert pid
    lingering = psutil.Process(pid)
    lingering.suspend()  # As deaf to its parent's death as one in a long query.
    await rig.kill("postgres")
    await rig.stack.heal()
    assert not alive(lingering)
    assert await rig.sql("SELECT number FROM committed") == 1


async def test_after_a_reboot_a_stranger_with_an_old_pid_is_left_alone(rig, stranger):
    endpoints = rig.stack.endpoints()
    keepers = [(await rig.process(name)).parent() for name in SERVICES]
    await kill(keepers + [each for keeper in keepers for each in keeper.children(recursive=True)])
    point_pid_files_at(rig, stranger.pid)

    assert await rig.pids() == dict.fromkeys(SERVICES)
    assert await rig.stack.down() == []
    assert await rig.stack.up() == endpoints
    await rig.assert_working()
    assert alive(stranger)


async def test_processes_are_recognised_where_their_environment_is_hidden(rig, monkeypatch):
    def denied(process):
        raise psutil.AccessDenied(process.pid)

    before = await rig.pids()
    monkeypatch.setattr(psutil.Process, "environ", denied)
    await rig.stack.up()
    assert await rig.pids() == before


async def test_a_zombie_counts_as_dead(rig):
    keeper = (await rig.process("postgres")).parent()
    zombie = await rig.process("postgres")
    keeper.suspend()  # So that it cannot reap its child.
    await rig.kill("postgres")
    assert zombie.status() == psutil.STATUS_ZOMBIE
    assert (await rig.pids())["postgres"] is None
    await rig.stack.up()
    await rig.assert_working()


@pytest.mark.parametrize("content", ["", "4242\n", '{"pid": "x"}', '{"pid": 99999999999999999999}'])
async def test_a_damaged_pid_file_does_not_lead_to_a_second_worker(rig, content):
    old = await rig.process("worker")
    (rig.home / "run" / "worker.json").write_text(content)
    await rig.stack.up()
    assert not alive(old)
    await rig.assert_working()


async def test_temporal_and_its_worker_move_when_its_port_is_taken(rig):
    before = rig.stack.endpoints()
    await rig.kill("temporal")
    host, port = before.temporal_address.split(":")
    await asyncio.sleep(0.1)  # The last of its threads holds the port for a moment longer.
    with socket.create_server((host, int(port))):
        await rig.stack.heal()
    after = rig.stack.endpoints()
    assert after.temporal_address != before.temporal_address
    assert after.database_url == before.database_url
    assert (await rig.process("worker")).environ()["TEMPORAL_ADDRESS"] == after.temporal_address
    await rig.assert_working()


async def test_deleting_temporals_folder_gives_a_new_server_and_worker_on_the_same_ledger(rig):
    before = await rig.pids()
    await (await rig.temporal()).start_workflow("Lost", id="lost", task_queue="nobody")
    shutil.rmtree(rig.home / "temporal")
    await rig.stack.heal()
    after = await rig.pids()
    assert [name for name in SERVICES if after[name] == before[name]] == ["postgres"]
    assert (await (await rig.temporal()).count_workflows()).count == 0


async def test_a_database_that_temporal_never_finished_making_is_made_again(rig):
    await rig.kill("temporal")
    shutil.rmtree(rig.home / "temporal")
    (rig.home / "temporal").mkdir(mode=0o700)
    (rig.home / "temporal" / "temporal.db").write_text("half a database")
    await rig.stack.up()
    await rig.assert_working()


async def test_a_log_stays_within_its_limit_while_nobody_is_watching(rig, monkeypatch):
    monkeypatch.setenv("WAYHOLD_TEST_FAULT", "chatter")
    await rig.stack.up()
    logs = rig.home / "logs"

    def chatter_is_over():
        try:
            return "the end of the chatter" in (logs / "worker.log").read_text()
        except FileNotFoundError:
            return False

    await until(chatter_is_over)
    sizes = {file.name: file.stat().st_size for file in logs.glob("worker.log*")}
    assert set(sizes) == {"worker.log", "worker.log.1"}
    assert max(sizes.values()) <= 5_000_000
