import asyncio
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest

import wayhold.service
from tests.stack.rig import output_of
from wayhold.service.settings import Settings, SettingsError, SupplierSettings
from wayhold.service.stack import worker
from wayhold.service.stack.daemon import alive
from wayhold.service.stack.local import LocalStack, StackError

REAL_COMMAND = worker.COMMAND


async def test_the_worker_gets_the_local_servers_and_none_of_the_users_keys(rig, monkeypatch):
    monkeypatch.setenv("TEMPORAL_API_KEY", "for another server")
    monkeypatch.setenv("PGPASSWORD", "for another server")
    await rig.kill("worker")
    endpoints = await rig.stack.up()
    environment = (await rig.process("worker")).environ()
    assert Settings.from_env(environment) == replace(rig.settings, **vars(endpoints))
    assert "for another server" not in environment.values()


async def test_up_replaces_a_worker_with_other_settings_and_heal_does_not(rig):
    old = await rig.process("worker")
    await LocalStack(replace(rig.settings, max_rounds=3)).up()
    new = await rig.process("worker")
    assert not alive(old)
    assert new.environ()["WAYHOLD_MAX_ROUNDS"] == "3"
    await rig.stack.heal()
    assert await rig.process("worker") == new


async def test_an_edit_to_the_code_replaces_the_worker_and_nothing_else(rig, tmp_path):
    copy = tmp_path / "wayhold" / "service"
    shutil.copytree(Path(wayhold.service.__file__).parent, copy)

    async def pids_after_up():
        await output_of(rig.client(env={"PYTHONPATH": str(tmp_path)}))
        return await rig.pids()

    first = await pids_after_up()
    assert await pids_after_up() == first
    with (copy / "settings.py").open("a") as source:
        source.write("# An edit.\n")
    edited = await pids_after_up()
    assert [name for name in first if edited[name] != first[name]] == ["worker"]


async def test_a_worker_that_dies_at_start_is_an_error_with_the_end_of_its_log(rig, monkeypatch):
    monkeypatch.setenv("WAYHOLD_TEST_FAULT", "before connecting")
    for attempt in (rig.stack.up, rig.stack.heal):
        with pytest.raises(StackError, match=r"(?s)worker\.log:.*fails before connecting$"):
            await attempt()


async def test_a_worker_that_keeps_crashing_is_not_restarted_for_ever(rig, monkeypatch):
    monkeypatch.setenv("WAYHOLD_TEST_FAULT", "after connecting")

    async def wait_for_a_trip():
        await rig.stack.up()
        for _ in range(600):
            await asyncio.sleep(0.1)
            await rig.stack.heal()

    with pytest.raises(StackError, match=r"fails after connecting$"):
        await wait_for_a_trip()


async def test_the_real_worker_polls_its_queue_and_stops_when_asked(rig, monkeypatch):
    monkeypatch.setattr(worker, "COMMAND", REAL_COMMAND)
    await LocalStack(replace(rig.settings, task_queue="real")).up()
    request = DescribeTaskQueueRequest(
        namespace="default",
        task_queue=TaskQueue(name="real"),
        task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
    )
    service = (await rig.temporal()).workflow_service
    async with asyncio.timeout(60):
        while not (await service.describe_task_queue(request)).pollers:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    real = await rig.process("worker")
    await rig.stack.down()
    assert not alive(real)
    assert json.loads((rig.home / "run" / "worker.exit").read_text())["code"] == 0


async def test_a_mistyped_supplier_costs_neither_the_worker_nor_the_stop_switch(rig):
    working, notices = await rig.process("worker"), []
    mistyped = replace(rig.settings, suppliers={"tours": SupplierSettings("otco")})
    async with wayhold.service.Wayhold.connect(mistyped, notify=notices.append) as client:
        await client.operator.stop_spending()
        assert (await client.operator.spending()).stopped
        with pytest.raises(SettingsError, match="which names tours"):
            await client.operator.allow("tour")
    assert "no adapter named 'otco'" in notices[0]
    assert await rig.process("worker") == working
    await rig.kill("worker")
    with pytest.raises(SettingsError, match="otco"):
        await LocalStack(mistyped).heal()
