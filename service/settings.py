"""What the environment says about where and how Wayhold runs."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

import platformdirs

Number = TypeVar("Number", int, float)


class SettingsError(Exception):
    """A variable has a value that Wayhold cannot use."""


def _default_home() -> Path:
    return platformdirs.user_data_path("wayhold")


def _default_cache() -> Path:
    # Under root, Postgres runs as an unprivileged user, who cannot reach programs in root's home.
    if os.name == "posix" and os.geteuid() == 0:
        return Path("/var/cache/wayhold")
    return platformdirs.user_cache_path("wayhold")


@dataclass(frozen=True)
class SupplierSettings:
    adapter: str
    """Its name in the entry point group `wayhold.suppliers`."""
    options: Mapping[str, str] = field(default_factory=dict, repr=False)  # They hold credentials.


@dataclass(frozen=True)
class Settings:
    home: Path = field(default_factory=_default_home)
    database_url: str | None = field(default=None, repr=False)  # It may hold a password.
    temporal_address: str | None = None
    task_queue: str = "wayhold"
    max_rounds: int = 50
    sweep_seconds: float = 10.0
    cache: Path = field(default_factory=_default_cache)
    approval_hours: float = 72.0
    patience_seconds: float = 900.0
    reconcile_seconds: float = 300.0
    suppliers: Mapping[str, SupplierSettings] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if (self.database_url is None) != (self.temporal_address is None):
            given, missing = "WAYHOLD_DATABASE_URL", "TEMPORAL_ADDRESS"
            if self.database_url is None:
                given, missing = missing, given
            raise SettingsError(
                f"{given} is set but {missing} is not: "
                "set both to use your own servers, or neither to use the local stack"
            )
        if self.database_url is not None and not self.database_url.startswith(
            ("postgresql://", "postgres://")
        ):
            raise SettingsError(
                "WAYHOLD_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE"
            )
        if self.temporal_address is not None:
            host, _, port = self.temporal_address.rpartition(":")
            if not host or "/" in host or not (port.isdecimal() and 0 < float(port) < 65_536):
                raise SettingsError(
                    f"TEMPORAL_ADDRESS must look like HOST:PORT, not {self.temporal_address!r}"
                )
        if not (self.task_queue.isprintable() and 1 <= len(self.task_queue) <= 200):
            raise SettingsError("WAYHOLD_TASK_QUEUE must be 1 to 200 printable characters")
        _require_within("WAYHOLD_MAX_ROUNDS", self.max_rounds, 1, 1000)
        _require_within("WAYHOLD_SWEEP_SECONDS", self.sweep_seconds, 1, 86_400)
        _require_within("WAYHOLD_APPROVAL_HOURS", self.approval_hours, 0.0002, 24 * 366)
        _require_within("WAYHOLD_PATIENCE_SECONDS", self.patience_seconds, 0.1, 7 * 86_400)
        _require_within("WAYHOLD_RECONCILE_SECONDS", self.reconcile_seconds, 1, 86_400)
        for name in self.suppliers:
            require_supplier_name(name)

    @property
    def external(self) -> bool:
        """Whether the user runs the servers, so that Wayhold must start nothing."""
        return self.database_url is not None

    @classmethod
    def from_env(cls, environ: Mapping[str, str] = os.environ) -> Self:
        """An empty variable counts as unset."""
        return cls(
            home=_folder(environ, "WAYHOLD_HOME") or _default_home(),
            cache=_folder(environ, "WAYHOLD_CACHE") or _default_cache(),
            database_url=environ.get("WAYHOLD_DATABASE_URL") or None,
            temporal_address=environ.get("TEMPORAL_ADDRESS") or None,
            task_queue=environ.get("WAYHOLD_TASK_QUEUE") or cls.task_queue,
            max_rounds=_number(environ, "WAYHOLD_MAX_ROUNDS", int, cls.max_rounds),
            sweep_seconds=_number(environ, "WAYHOLD_SWEEP_SECONDS", float, cls.sweep_seconds),
            approval_hours=_number(environ, "WAYHOLD_APPROVAL_HOURS", float, cls.approval_hours),
            patience_seconds=_number(
                environ, "WAYHOLD_PATIENCE_SECONDS", float, cls.patience_seconds
            ),
            reconcile_seconds=_number(
                environ, "WAYHOLD_RECONCILE_SECONDS", float, cls.reconcile_seconds
            ),
            suppliers=_suppliers(environ),
        )

    def to_env(self) -> dict[str, str]:
        """The variables from which another process reads these same settings."""
        return {
            "WAYHOLD_HOME": str(self.home.resolve()),
            "WAYHOLD_CACHE": str(self.cache.resolve()),
            "WAYHOLD_DATABASE_URL": self.database_url or "",
            "TEMPORAL_ADDRESS": self.temporal_address or "",
            "WAYHOLD_TASK_QUEUE": self.task_queue,
            "WAYHOLD_MAX_ROUNDS": str(self.max_rounds),
            "WAYHOLD_SWEEP_SECONDS": str(float(self.sweep_seconds)),
            "WAYHOLD_APPROVAL_HOURS": str(float(self.approval_hours)),
            "WAYHOLD_PATIENCE_SECONDS": str(float(self.patience_seconds)),
            "WAYHOLD_RECONCILE_SECONDS": str(float(self.reconcile_seconds)),
            "WAYHOLD_SUPPLIERS": ",".join(
                f"{name}={supplier.adapter}" for name, supplier in self.suppliers.items()
            ),
            **{
                f"WAYHOLD_SUPPLIER_{name}_{option}".upper(): value
                for name, supplier in self.suppliers.items()
                for option, value in supplier.options.items()
            },
        }


def require_supplier_name(name: str) -> None:
    """With no underscore in a name, a variable can't be mistaken for another supplier's."""
    if not re.fullmatch(r"[a-z][a-z0-9]{0,39}", name) or name == "inventory":
        raise SettingsError(
            "an outside supplier's name is up to 40 lower-case letters and digits,"
            f" and is not 'inventory': {name[:50]!r} won't do"
        )


def _suppliers(environ: Mapping[str, str]) -> dict[str, SupplierSettings]:
    suppliers = {}
    for entry in re.findall(r"[^\s,;=]+(?:\s*=\s*[^\s,;]*)?", environ.get("WAYHOLD_SUPPLIERS", "")):
        name, _, adapter = (part.strip().lower() for part in entry.partition("="))
        if name in suppliers:
            raise SettingsError(f"WAYHOLD_SUPPLIERS names {name} twice")
        prefix = f"WAYHOLD_SUPPLIER_{name}_".upper()
        options = {
            variable.removeprefix(prefix).lower(): value
            for variable, value in environ.items()
            if variable.startswith(prefix) and value
        }
        suppliers[name] = SupplierSettings(adapter or name, options)
    return suppliers


def _folder(environ: Mapping[str, str], name: str) -> Path | None:
    if not (text := environ.get(name)):
        return None
    try:
        folder = Path(text).expanduser().resolve()
        if folder.exists() and not folder.is_dir():
            raise SettingsError(f"{name} must name a folder, but {folder} is a file")
    except (OSError, RuntimeError) as error:
        raise SettingsError(f"{name} must name a folder that you can use: {error}") from None
    return folder


def _number(environ: Mapping[str, str], name: str, kind: type[Number], default: Number) -> Number:
    text = environ.get(name)
    try:
        return kind(text) if text else default
    except ValueError:
        wanted = "a whole number" if kind is int else "a number"
        raise SettingsError(f"{name} must be {wanted}, not {text!r}") from None


def _require_within(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise SettingsError(f"{name} must be from {least} to {most}, not {value}")
