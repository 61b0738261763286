"""HTTP to one supplier: paced, bounded, and never repeating what may have had an effect."""

import asyncio
import datetime as dt
import math
import ssl
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any
from urllib.parse import quote

import httpx
from aiolimiter import AsyncLimiter

from wayhold.suppliers.supplier import NotSent, SupplierError

MAX_REPLY_BYTES = 64 * 2**20
LONGEST_WAIT_SECONDS = 15
"""For a turn under the rate limit. A request that would wait longer is not sent."""
FIRST_PAUSE_SECONDS = 0.05
"""The least wait after a 429. It doubles each time, so `Retry-After: 0` can't cause a flood."""
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Link:
    def __init__(
        self, url: str, headers: Mapping[str, str], per_second: float, seconds: float = 30
    ) -> None:
        """`headers` carry the credentials. The rate is this process's own.

        `seconds` bounds one exchange from connecting to the reply's last byte.
        """
        address = _address(url)
        if not all(
            text.isascii() and text.isprintable() and text == text.strip()
            for text in headers.values()
        ):
            raise ValueError("a key must be printable ASCII on one line, with no space around it")
        if not 0 < per_second < math.inf:
            raise ValueError("the rate must be a number of requests a second above 0")
        self._client = httpx.AsyncClient(
            base_url=address,
            headers=headers,
            # These two run out first, so that a request that never left is known not to have.
            timeout=httpx.Timeout(None, connect=seconds / 3, pool=seconds / 3),
            verify=_certificates(),
            trust_env=address.host not in LOOPBACK,
        )
        self._seconds = seconds
        self._pace = AsyncLimiter(1, 1 / per_second)
        self._barred_until = 0.0

    async def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Takes httpx's options. Only a request that was turned away with 429 is sent again."""
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        least = FIRST_PAUSE_SECONDS
        while True:
            await self._turn(deadline)
            reply = await self._send(method, path, options)
            if reply.status_code == httpx.codes.UNAUTHORIZED:
                raise NotSent("the supplier refused the credentials")
            if reply.status_code != httpx.codes.TOO_MANY_REQUESTS:
                return reply
            pause = max(least, _retry_after(reply))
            self._barred_until = max(self._barred_until, time.monotonic() + pause)
            least *= 2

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
            async with (
                asyncio.timeout(self._seconds),
                self._client.stream(method, path, **options) as reply,
            ):
                async for chunk in reply.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise SupplierError(f"the reply is over {MAX_REPLY_BYTES:,} bytes")
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
            raise NotSent(f"can't connect to the supplier: {type(error).__name__}") from None
        except (httpx.HTTPError, TimeoutError) as error:
            raise SupplierError(f"no reply from the supplier: {type(error).__name__}") from None
        # The body is already decoded, and these describe it as it was sent.
        for name in ("content-encoding", "content-length"):
            reply.headers.pop(name, None)
        return httpx.Response(reply.status_code, headers=reply.headers, content=bytes(body))


def segment(id: str) -> str:
    """An id as one step of a URL's path. A step of dots would be lost unless they were escaped."""
    return quote(id, safe="") if id.strip(".") else "%2E" * len(id)


@cache
def _certificates() -> ssl.SSLContext:
    """Loading them is most of the cost of a link."""
    return httpx.create_ssl_context()


def _address(url: str) -> httpx.URL:
    """No error repeats the text, where a credential may have been pasted."""
    try:
        address = httpx.URL(url)
    except (httpx.InvalidURL, ValueError):
        raise ValueError("url is not a web address") from None
    schemes = ("http", "https") if address.host in LOOPBACK else ("https",)
    if address.userinfo or address.scheme not in schemes:
        raise ValueError("url must start with https:// and hold no user name or password")
    if not address.host or not 0 <= (address.port or 0) < 2**16:
        raise ValueError("url has no host, or an impossible port")
    if address.query or address.fragment:
        raise ValueError("url must end with its path: nothing may follow a ? or a #")
    return address


def _retry_after(reply: httpx.Response) -> float:
    """The header is a number of seconds or a date (RFC 9110, 10.2.3)."""
    text = reply.headers.get("retry-after", "")
    try:
        if text.isdecimal():
            return min(float(text), 3600)
        return min((parsedate_to_datetime(text) - dt.datetime.now(dt.UTC)).total_seconds(), 3600)
    except (TypeError, ValueError, OverflowError):
        return 1
