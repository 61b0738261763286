"""Connecting to Temporal."""

from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError


async def connect(address: str, *, external: bool) -> Client:
    """Temporal's standard settings apply to an external server, and never to the local one."""
    config = ClientConfig.load_client_connect_config() if external else {}
    config["target_host"] = address
    try:
        return await Client.connect(**config, data_converter=pydantic_data_converter)
    except RuntimeError as error:
        raise ConnectionError(f"can't reach Temporal at {address}: {error}") from error


async def workers(client: Client, task_queue: str) -> list[str]:
    asked = DescribeTaskQueueRequest(
        namespace=client.namespace, task_queue=TaskQueue(name=task_queue)
    )
    try:
        queue = await client.workflow_service.describe_task_queue(asked)
    except RPCError as error:
        raise ConnectionError(f"Temporal refused to describe the task queue: {error}") from error
    return sorted(poller.identity for poller in queue.pollers)
