"""Reservation ids, which are the keys that suppliers get.

An id is a version 4 UUID that starts with the installation's mark and a tag of its trip. So a
purchase that the ledger has lost in a restore can still be told from other systems', and traced.
"""

import hashlib
from uuid import UUID, uuid4

TAG = "left(encode(sha256(convert_to(id, 'UTF8')), 'hex'), 7)"
"""A trip's tag, in SQL."""


def new_key(mark: str, trip: str) -> UUID:
    tag = hashlib.sha256(trip.encode()).hexdigest()
    return UUID(f"{mark}{tag[:4]}4{tag[4:7]}{uuid4().hex[16:]}")


def tag_of(key: UUID) -> str:
    return key.hex[8:12] + key.hex[13:16]
