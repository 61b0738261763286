"""A digest of the ledger as it once was, for an auditor to keep elsewhere."""

import datetime as dt
import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, ClassVar, Self

from pydantic import Field, ValidationError, computed_field

from wayhold.ledger.audit.lines import documents, parse
from wayhold.ledger.audit.report import Broken, Unreadable
from wayhold.trips.value import Value

PREFIX = "wayhold-seal-1"
MARK = 4
"""Bytes of each event's hash in a head's marks."""
TIME = "%Y-%m-%dT%H:%M:%S.%fZ"
_COUNTED = r"(?P<events>\d{1,15})/(?P<digest>[0-9a-f]{64})"
_FORMS = (
    re.compile(rf"{PREFIX}/trip/(?P<trip>.{{1,200}})/{_COUNTED}"),
    re.compile(
        rf"{PREFIX}/ledger/(?P<time>\d{{4}}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{{6}}Z)/{_COUNTED}"
        r"/(?P<decisions>\d{1,15})/(?P<decisions_digest>[0-9a-f]{32})"
    ),
)


class TripHead(Value):
    """A trip's last sealed event."""

    trip: str = Field(pattern=r"^[^\x00]*$")
    seq: int = Field(ge=1, lt=2**31)
    hash: str = Field(pattern="^[0-9a-f]{64}$")
    marks: str = Field(default="", pattern="^[0-9a-f]*$")
    """The start of every event's hash. They prove nothing, and only find the first to change."""


class Seal(Value):
    """Of one trip's first `events`, or of every trip's events up to `time`."""

    PREFIX: ClassVar[str] = PREFIX

    trip: str | None = None
    time: dt.datetime | None = None
    events: int
    digest: str
    decisions: int = 0
    decisions_digest: str = ""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def seal(self) -> str:
        counted = f"{self.events}/{self.digest}"
        if self.time is None:
            return f"{PREFIX}/trip/{self.trip}/{counted}"
        return f"{PREFIX}/ledger/{self.until}/{counted}/{self.decisions}/{self.decisions_digest}"

    def __str__(self) -> str:
        return self.seal

    @property
    def until(self) -> str:
        return self.time.strftime(TIME) if self.time else ""

    @classmethod
    def of(cls, text: str) -> Self:
        for form in _FORMS:
            if found := form.fullmatch(text):
                return cls.model_validate(found.groupdict())
        raise Unreadable(f"{text[:40]!r} is not a whole seal, as `wayhold audit seal` prints it")


class Digest:
    """Of heads in the order of their trips' ids."""

    def __init__(self, heads: Iterable[tuple[int, str]] = ()) -> None:
        self.events = 0
        self._hash = hashlib.sha256()
        for head in heads:
            self.add(*head)

    def add(self, seq: int, hash: str) -> None:
        self.events += seq
        self._hash.update(f"{hash}\n".encode())

    def __str__(self) -> str:
        return self._hash.hexdigest()


def read(given: Seal | str | Path) -> Iterator[Seal | TripHead]:
    """The seal, and then any heads that follow it, in whichever form the command printed them."""
    if isinstance(given, Path):
        with given.open("rb") as file:
            yield from _read(file)
    else:
        yield from _read(io.BytesIO(str(given).encode(errors="replace")))


def _read(source: BinaryIO) -> Iterator[Seal | TripHead]:
    lines = documents(source)
    number, first = next(lines, (1, ""))
    try:
        yield Seal.of(str(parse(first).get("seal")) if first.startswith("{") else first)
        for number, line in lines:  # noqa: B007
            yield TripHead.model_validate(parse(line))
    except (Broken, ValidationError):
        raise Unreadable(f"line {number} of the seal is not as `audit seal` prints it") from None
