"""Connecting to Temporal."""

from datetime import timedelta

from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, DescribeTaskQueueRequest
from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError

from wayhold.service.settings import SettingsError


async def connect(address: str, *, external: bool) -> Client:
    """Temporal's standard settings apply to an external server, and never to the local one."""
    try:
        config = ClientConfig.load_client_connect_config() if external else {}
    except Exception as error:  # The SDK's own class for these is private.
        raise SettingsError(f"can't use Temporal's settings: {error}") from error
    config["target_host"] = address
    try:
        client = await Client.connect(**config, data_converter=pydantic_data_converter)
        if external:
            asked = DescribeNamespaceRequest(namespace=client.namespace)
            await client.workflow_service.describe_namespace(asked, timeout=timedelta(seconds=10))
    except (RuntimeError, RPCError) as error:
        raise ConnectionError(f"can't reach Temporal at {address}: {error}") from error
    return client


async def workers(client: Client, task_queue: str) -> list[str]:
    asked = DescribeTaskQueueRequest(
        namespace=client.namespace, task_queue=TaskQueue(name=task_queue)
    )
    try:
        queue = await client.workflow_service.describe_task_queue(asked)
    except RPCError as error:
        raise ConnectionError(f"Temporal refused to describe the task queue: {error}") from error
    return sorted(poller.identity for poller in queue.pollers)
