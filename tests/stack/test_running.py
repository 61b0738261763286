import os
import signal
import stat
import sys
from dataclasses import replace

import psutil
import pytest

from tests.stack.rig import SERVICES, Rig, output_of
from wayhold.service.stack.daemon import alive
from wayhold.service.stack.local import Endpoints, LocalStack, StackError


async def test_up_changes_nothing_and_says_nothing_when_all_is_running(rig):
    before = await rig.pids()
    assert await rig.stack.up() == rig.stack.endpoints()
    assert await rig.pids() == before
    assert rig.notices == []


async def test_up_imports_nothing_heavy_when_all_is_running(rig):
    heavy = {"filelock", "ortools", "rattler", "rich", "temporalio"}
    output = await output_of(rig.client(then=f"print(sorted({heavy} & set(sys.modules)))"))
    assert output.splitlines() == [str(rig.stack.endpoints()), "[]"]


async def test_down_stops_everything_and_only_up_brings_it_back_with_its_data(rig):
    endpoints = rig.stack.endpoints()
    await rig.sql("CREATE TABLE kept AS SELECT 7 AS number")
    await (await rig.temporal()).start_workflow("Kept", id="kept", task_queue="nobody")
    keepers = [(await rig.process(name)).parent() for name in SERVICES]
    processes = keepers + [child for keeper in keepers for child in keeper.children(recursive=True)]

    assert await rig.stack.down() == ["worker", "temporal", "postgres"]
    assert not any(map(alive, processes))
    assert "database system is shut down" in (rig.home / "logs" / "postgres.log").read_text()
    await rig.stack.heal()
    assert await rig.pids() == dict.fromkeys(SERVICES)
    assert await rig.stack.down() == []

    assert await rig.stack.up() == endpoints
    [notice] = rig.notices
    assert "Started Postgres, Temporal and a worker" in notice
    assert "`wayhold down`" in notice
    assert await rig.sql("SELECT number FROM kept") == 7
    kept = await (await rig.temporal()).get_workflow_handle("kept").describe()
    assert kept.workflow_type == "Kept"


async def test_status_names_each_service_with_its_address_and_log(rig):
    status, endpoints = await rig.stack.status(), rig.stack.endpoints()
    assert [(each.running, each.address, each.log.name) for each in status.services] == [
        (True, endpoints.database_url, "postgres.log"),
        (True, endpoints.temporal_address, "temporal.log"),
        (True, f"{endpoints.temporal_address}/wayhold", "worker.log"),
    ]


async def test_status_down_and_heal_create_nothing(tmp_path):
    rig = Rig(tmp_path / "unused")
    assert await rig.pids() == dict.fromkeys(SERVICES)
    assert await rig.stack.down() == []
    await rig.stack.heal()
    assert not rig.home.exists()


async def test_with_external_servers_nothing_is_started(tmp_path):
    external = Endpoints(f"postgresql:///trips?host={tmp_path}", "127.0.0.1:1")
    rig = Rig(tmp_path / "unused", **vars(external))
    assert await rig.stack.up() == external
    await rig.stack.heal()
    assert not rig.home.exists()


async def test_postgres_is_durable_and_reached_only_through_a_private_socket(rig):
    for setting in ("fsync", "synchronous_commit", "full_page_writes"):
        assert await rig.sql(f"SHOW {setting}") == "on"
    assert await rig.sql("SHOW listen_addresses") == ""
    assert (rig.home / "postgres" / ".s.PGSQL.5432").is_socket()
    assert 0 not in (await rig.process("postgres")).uids()
    for folder in (rig.home.parent, rig.home, *rig.home.iterdir()):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700, folder
    assert {"postgres", "temporal"} <= {folder.name for folder in rig.home.iterdir()}


async def test_temporal_listens_only_on_loopback(rig):
    connections = (await rig.process("temporal")).net_connections("inet")
    listening = {each.laddr.ip for each in connections if each.status == psutil.CONN_LISTEN}
    assert listening == {"127.0.0.1"}


@pytest.mark.parametrize("sent", [signal.SIGHUP, signal.SIGINT])
async def test_a_closed_terminal_or_ctrl_c_ends_only_the_client(rig, sent):
    await rig.kill("worker")
    waits = (
        "import signal; signal.signal(signal.SIGINT, signal.SIG_DFL);"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL); print('waiting', flush=True); signal.pause()"
    )
    with rig.client(then=waits) as client:
        assert "waiting\n" in client.stdout
        before = await rig.pids()
        for pid in before.values():
            assert os.getsid(pid) not in (client.pid, os.getsid(0))
        os.killpg(client.pid, sent)
        client.communicate(timeout=60)  # Would not return while a server held the pipe.
    assert client.returncode == -sent
    assert await rig.pids() == before
    await rig.assert_working()


async def test_a_home_that_cannot_be_made_is_named_in_the_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StackError, match=r"cannot use .*file/home.*WAYHOLD_HOME"):
        await Rig(tmp_path / "file" / "home").stack.up()


async def test_files_that_are_not_a_database_are_never_replaced(rig, tmp_path):
    notes = tmp_path / "postgres" / "notes.txt"
    notes.parent.mkdir()
    notes.write_text("mine")
    with pytest.raises(StackError, match="is no Postgres data folder"):
        await Rig(tmp_path).stack.up()
    assert notes.read_text() == "mine"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder to another user")
async def test_root_does_not_take_over_the_home_of_another_user(tmp_path):
    (tmp_path / "run").mkdir()
    os.chown(tmp_path / "run", 12345, 12345)
    with pytest.raises(StackError, match="another user's stack"):
        await Rig(tmp_path).stack.up()


async def test_a_failed_install_says_where_and_what_to_do(tmp_path):
    (tmp_path / "file").touch()
    settings = replace(Rig(tmp_path / "home").settings, cache=tmp_path / "file" / "cache")
    with pytest.raises(StackError, match=r"(?s)could not install.*Not a directory.*WAYHOLD_CACHE"):
        await LocalStack(settings).up()


def test_windows_is_told_what_to_use_instead(tmp_path, monkeypatch):
    settings = Rig(tmp_path).settings
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        with pytest.raises(StackError, match="on Windows, use WSL"):
            LocalStack(settings)
