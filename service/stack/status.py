"""What `wayhold status` reports."""

from pathlib import Path

from wayhold.trips.value import Value


class ServiceStatus(Value):
    name: str
    running: bool
    pid: int | None
    address: str | None
    """Postgres's URL, Temporal's host and port, or the worker's `host:port/task queue`."""
    log: Path


class StackStatus(Value):
    home: Path
    postgres: ServiceStatus
    temporal: ServiceStatus
    worker: ServiceStatus

    @property
    def services(self) -> tuple[ServiceStatus, ...]:
        return self.postgres, self.temporal, self.worker
