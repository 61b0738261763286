"""Callers' keys, which make a request or a later turn safe to send again."""

import base64
import hashlib
import json
import secrets

from wayhold.ledger.words import Words
from wayhold.trips.request import Request


class KeyConflict(ValueError):
    """The key already stands for another request."""


def digest(key: str | None) -> str:
    """Random without a key."""
    if key == "":
        raise KeyConflict("the key is empty: give each request its own, or leave it out")
    seed = secrets.token_bytes() if key is None else key.encode(errors="surrogatepass")
    return base64.b32encode(hashlib.sha256(seed).digest()[:10]).decode().lower()


def said(asked: str | Request) -> str:
    """As it is stored."""
    if isinstance(asked, Request):
        return json.dumps(asked.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
    return asked.encode(errors="replace").decode()


def is_same(stored: Words | None, asked: str | Request) -> bool:
    """Erased words can't be compared."""
    return stored is None or stored.asked == said(asked)
