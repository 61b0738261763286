import asyncio
import datetime as dt
import gzip
import socket
from contextlib import AsyncExitStack, aclosing
from email.utils import format_datetime

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from wayhold.suppliers import http
from wayhold.suppliers.http import Link
from wayhold.suppliers.supplier import NotSent, SupplierError

HEADERS = {"Authorization": "Bearer secret"}


@pytest.fixture
async def linked():
    """A link to a stand-in that gives each reply in turn, and the requests that it has had."""
    async with AsyncExitStack() as stack:

        async def linked(*replies, per_second=1000, seconds=5):
            seen = []

            async def handle(request):
                reply = replies[min(len(seen), len(replies) - 1)]
                seen.append(request)
                return await reply(request)

            server = await stack.enter_async_context(RawTestServer(handle, host="127.0.0.1"))
            link = Link(str(server.make_url("/api")), HEADERS, per_second, seconds)
            return await stack.enter_async_context(aclosing(link)), seen

        yield linked


def answer(status=200, body=None, **headers):
    async def reply(_):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return web.Response(status=status, body=body, headers=named)

    return reply


async def hang_up(request):
    request.transport.abort()
    return web.Response()


async def drip(request):
    reply = web.StreamResponse()
    await reply.prepare(request)
    while request.transport and not request.transport.is_closing():
        await reply.write(b" ")
        await asyncio.sleep(0.01)
    return reply


async def test_a_request_carries_the_key_and_keeps_the_urls_path(linked):
    link, seen = await linked(answer(body=gzip.compress(b"[1]"), Content_Encoding="gzip"))
    reply = await link.request("GET", "/things", params={"name": "a&b=c"})
    assert reply.json() == [1]
    assert (seen[0].path, dict(seen[0].query)) == ("/api/things", {"name": "a&b=c"})
    assert seen[0].headers["Authorization"] == "Bearer secret"


@pytest.mark.parametrize("status", [204, 304, 307, 400, 408, 500, 503])
async def test_other_statuses_are_handed_back_and_never_retried_or_followed(linked, status):
    link, seen = await linked(answer(status, Location="/elsewhere", Retry_After="0"))
    assert (await link.request("POST", "buy")).status_code == status
    assert len(seen) == 1


@pytest.mark.parametrize(
    "reply", [hang_up, drip, answer(body=b"not packed", Content_Encoding="gzip")]
)
async def test_a_request_with_no_whole_reply_is_unknown_and_sent_once(linked, reply):
    link, seen = await linked(reply, seconds=0.6)
    with pytest.raises(SupplierError, match="no reply") as raised:
        await link.request("POST", "buy")
    assert (type(raised.value), len(seen)) == (SupplierError, 1)


async def test_a_reply_is_bounded_once_unpacked(linked, monkeypatch):
    monkeypatch.setattr(http, "MAX_REPLY_BYTES", 1000)
    link, _ = await linked(answer(body=gzip.compress(b" " * 1001), Content_Encoding="gzip"))
    with pytest.raises(SupplierError, match="over 1,000 bytes"):
        await link.request("GET", "things")


async def test_a_refused_connection_is_not_sent():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        async with aclosing(Link(f"http://127.0.0.1:{deaf.getsockname()[1]}", HEADERS, 10)) as link:
            with pytest.raises(NotSent, match="can't connect"):
                await link.request("POST", "buy")


async def test_refused_credentials_are_not_sent(linked):
    link, _ = await linked(answer(401, b"secret is wrong"))
    with pytest.raises(NotSent, match=r"^the supplier refused the credentials$"):
        await link.request("POST", "buy")


@pytest.mark.parametrize("wait", ["0", "Sat, 01 Jan 2000 00:00:00 GMT", "soon"])
async def test_a_throttled_request_is_sent_again(linked, wait):
    link, seen = await linked(answer(429, Retry_After=wait), answer())
    assert (await link.request("POST", "buy")).status_code == 200
    assert len(seen) == 2


@pytest.mark.parametrize(
    "wait",
    ["600", "9" * 400, format_datetime(dt.datetime(9999, 1, 1, tzinfo=dt.UTC), usegmt=True)],
    ids=["seconds", "endless", "date"],
)
async def test_a_long_wait_holds_back_every_request(linked, wait):
    link, seen = await linked(answer(429, Retry_After=wait), answer())
    for _ in range(2):
        with pytest.raises(NotSent, match="rate limit"):
            await link.request("GET", "things")
    assert len(seen) == 1


async def test_a_supplier_that_always_throttles_is_not_flooded(linked, monkeypatch):
    monkeypatch.setattr(http, "LONGEST_WAIT_SECONDS", 0.5)
    link, seen = await linked(answer(429, Retry_After="0"))
    with pytest.raises(NotSent, match="rate limit"):
        await link.request("GET", "things")
    assert 1 <= len(seen) <= 4


async def test_a_request_over_the_rate_is_not_sent(linked, monkeypatch):
    monkeypatch.setattr(http, "LONGEST_WAIT_SECONDS", 0.3)
    link, seen = await linked(answer(), per_second=0.001)
    await link.request("GET", "things")
    with pytest.raises(NotSent, match="rate limit"):
        await link.request("GET", "things")
    assert len(seen) == 1


@pytest.mark.parametrize(
    "url",
    [
        "",
        "secret",
        "http://example.com/secret",
        "https://user:secret@example.com",
        "https:///secret",
        "https://example.com:secret",
        "https://example.com:99999",
        "https://example.com/?key=secret",
    ],
)
def test_a_bad_url_is_refused_and_not_repeated(url):
    with pytest.raises(ValueError, match=r"^url") as raised:
        Link(url, HEADERS, 1)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("key", ["secret\r\nMore: text", "sécret", "secret "])
def test_a_key_that_cannot_be_a_header_is_refused(key):
    with pytest.raises(ValueError, match=r"^a key must be printable"):
        Link("https://example.com", {"X-Key": key}, 1)


@pytest.mark.parametrize("rate", [0, -1, float("nan"), float("inf")])
def test_an_impossible_rate_is_refused(rate):
    with pytest.raises(ValueError, match="above 0"):
        Link("https://example.com", HEADERS, rate)
