"""HTTP to one supplier: paced, bounded, and never repeating what may have had an effect."""

import asyncio
import datetime as dt
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
from aiolimiter import AsyncLimiter

from wayhold.suppliers.supplier import NotSent, SupplierError

MAX_REPLY_BYTES = 64 * 2**20
LONGEST_WAIT_SECONDS = 15
"""For a turn under the rate limit. A request that would wait longer is not sent."""
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Link:
    def __init__(
        self, url: str, headers: Mapping[str, str], per_second: float, seconds: float = 30
    ) -> None:
        """`headers` carry the credentials. The rate is this process's own."""
        address = httpx.URL(url)
        local = address.host in LOOPBACK
        if address.userinfo or address.scheme not in (("http", "https") if local else ("https",)):
            raise ValueError("url must start with https:// and hold no user name or password")
        if not all(text.isascii() and text.isprintable() for text in headers.values()):
            raise ValueError("a key must be printable ASCII on one line")
        self._client = httpx.AsyncClient(
            base_url=address, headers=headers, timeout=seconds, trust_env=not local
        )
        self._pace = AsyncLimiter(1, 1 / per_second)
        self._barred_until = 0.0

    async def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Takes httpx's options. Only a request that was turned away with 429 is sent again."""
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while True:
            await self._turn(deadline)
            reply = await self._send(method, path, options)
            if reply.status_code == httpx.codes.UNAUTHORIZED:
                raise NotSent("the supplier refused the credentials")
            if reply.status_code != httpx.codes.TOO_MANY_REQUESTS:
                return reply
            self._barred_until = max(self._barred_until, time.monotonic() + _retry_after(reply))

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _turn(self, deadline: float) -> None:
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                while self._barred_until <= deadline:
                    await asyncio.sleep(self._barred_until - time.monotonic())
                    await self._pace.acquire()
                    if self._barred_until <= time.monotonic():
                        return
        except TimeoutError:
            pass
        raise NotSent("the supplier's rate limit is used up")

    async def _send(self, method: str, path: str, options: dict[str, Any]) -> httpx.Response:
        body = bytearray()
        try:
            async with self._client.stream(method, path, **options) as reply:
                async for chunk in reply.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise SupplierError(f"the reply is over {MAX_REPLY_BYTES:,} bytes")
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
            raise NotSent(f"can't connect to the supplier: {type(error).__name__}") from None
        except httpx.HTTPError as error:
            raise SupplierError(f"no reply from the supplier: {type(error).__name__}") from None
        reply.headers.pop("content-encoding", None)
        return httpx.Response(reply.status_code, headers=reply.headers, content=bytes(body))


def _retry_after(reply: httpx.Response) -> float:
    """The header is a number of seconds or a date (RFC 9110, 10.2.3)."""
    text = reply.headers.get("retry-after", "")
    try:
        if text.isdecimal():
            return min(float(text), 3600)
        return min((parsedate_to_datetime(text) - dt.datetime.now(dt.UTC)).total_seconds(), 3600)
    except (TypeError, ValueError):
        return 1
