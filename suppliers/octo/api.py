"""OCTO's endpoints, and what each kind of error proves."""

import datetime as dt
import logging
from typing import Any, TypeVar
from uuid import UUID

import httpx
from pydantic import ValidationError

from wayhold.suppliers.http import Link, segment
from wayhold.suppliers.octo.options import Options
from wayhold.suppliers.octo.replies import Availability, Failure, Product, Record, Reply
from wayhold.suppliers.supplier import NotSent, SupplierError

log = logging.getLogger(__name__)
R = TypeVar("R", bound=Reply)

CAPABILITIES = "octo/pricing,octo/content"
NO_SUCH_BOOKING, NO_SUCH_PRODUCT = "INVALID_BOOKING_UUID", "INVALID_PRODUCT_ID"
REFUSALS = (
    *(NO_SUCH_BOOKING, NO_SUCH_PRODUCT, "INVALID_OPTION_ID", "INVALID_UNIT_ID"),
    *("INVALID_AVAILABILITY_ID", "UNPROCESSABLE_ENTITY", "BAD_REQUEST"),
)
"""OCTO sends every error as 400, its own crashes too. Only these say that nothing was done."""


class TurnedDown(SupplierError):
    """The supplier understood the request and did not carry it out."""

    def __init__(self, code: str) -> None:
        super().__init__(f"the supplier answered {code}")
        self.code = code


class Api:
    def __init__(self, options: Options) -> None:
        headers = {"Authorization": f"Bearer {options.key}", "Octo-Capabilities": CAPABILITIES}
        self._link = Link(options.url, headers, options.per_second, options.seconds)

    async def products(self) -> list[Product]:
        return _readable(Product, await self._rows("GET", "products/"))

    async def product(self, id: str) -> Product | None:
        return await self._one(Product, f"products/{segment(id)}", NO_SUCH_PRODUCT)

    async def availability(self, body: dict[str, Any]) -> list[Availability]:
        """Empty where the supplier won't sell what was asked about."""
        try:
            return _readable(Availability, await self._rows("POST", "availability/", json=body))
        except TurnedDown as refusal:
            log.warning("an OCTO option has no availability: %s", refusal)
            return []

    async def booking(self, key: UUID) -> Record | None:
        record = await self._one(Record, f"bookings/{key}", NO_SUCH_BOOKING)
        return record and _under(key, record)

    async def bookings(self, first: dt.date, last: dt.date) -> list[Any]:
        """For visits on those dates, unread, so that one bad row doesn't cost the others."""
        dates = {"localDateStart": first.isoformat(), "localDateEnd": last.isoformat()}
        return await self._rows("GET", "bookings/", params=dates)

    async def change(self, key: UUID, action: str | None, body: dict[str, Any]) -> Record:
        """Confirms, extends or cancels. With no action, it makes the hold."""
        path = f"bookings/{key}/{action}" if action else "bookings/"
        return _under(key, read(Record, await self._call("POST", path, json=body)))

    async def aclose(self) -> None:
        await self._link.aclose()

    async def _one(self, model: type[R], path: str, missing: str) -> R | None:
        try:
            return read(model, await self._call("GET", path))
        except TurnedDown as refusal:
            if refusal.code != missing:
                raise
            return None

    async def _rows(self, method: str, path: str, **options: Any) -> list[Any]:
        rows = await self._call(method, path, **options)
        if not isinstance(rows, list):
            raise SupplierError("the supplier's reply is not a list")
        return rows

    async def _call(self, method: str, path: str, **options: Any) -> Any:
        reply = await self._link.request(method, path, **options)
        try:
            body = reply.json()
        except (ValueError, RecursionError):
            raise SupplierError(f"the supplier answered {reply.status_code}, not in JSON") from None
        if reply.is_success:
            return body
        if httpx.codes.is_client_error(reply.status_code):
            code = read(Failure, body).error
            if code in ("UNAUTHORIZED", "FORBIDDEN"):
                raise NotSent("the supplier refused the credentials")
            if code in REFUSALS:
                raise TurnedDown(code)
        raise SupplierError(f"the supplier failed, with status {reply.status_code}")


def read(model: type[R], body: Any) -> R:
    try:
        return model.model_validate(body)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise SupplierError(f"the supplier's {model.__name__} is malformed at .{where}") from None


def _readable(model: type[R], rows: list[Any]) -> list[R]:
    kept = []
    for row in rows:
        try:
            kept.append(read(model, row))
        except SupplierError as fault:
            log.warning("left out of an OCTO reply: %s", fault)
    return kept


def _under(key: UUID, record: Record) -> Record:
    if record.uuid != key:
        raise SupplierError("the supplier answered about another booking")
    return record
