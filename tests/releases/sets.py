"""A release's recorded set, on disk. Old sets must still load, so these shapes only grow."""

import datetime as dt
import lzma
from pathlib import Path

from pydantic import BaseModel, JsonValue

FOLDER = Path(__file__).with_name("sets")
SUFFIX = ".json.xz"


class Table(BaseModel):
    columns: list[str]
    rows: str
    """In the text format of COPY."""


class Dump(BaseModel):
    schema_scripts: list[str]
    tables: dict[str, Table]
    sequences: dict[str, int]


class RecordedTrip(BaseModel):
    shown: dict[str, JsonValue]
    hashes: list[str]
    becomes: str
    """Its status once a worker has done all that is due, with no command."""


class History(BaseModel):
    workflow_id: str
    history: dict[str, JsonValue]
    """As Temporal exports it."""


class Release(BaseModel):
    recorded: dt.datetime
    histories: list[History]
    dump: Dump
    trips: dict[str, RecordedTrip]
    export: list[str]
    seal: str


def path_of(name):
    return FOLDER / f"{name}{SUFFIX}"


def names():
    return sorted(file.name.removesuffix(SUFFIX) for file in FOLDER.glob(f"*{SUFFIX}"))


def load(name):
    return Release.model_validate_json(lzma.decompress(path_of(name).read_bytes()))


def save(name, release):
    FOLDER.mkdir(exist_ok=True)
    path_of(name).write_bytes(lzma.compress(release.model_dump_json(indent=1).encode()))
