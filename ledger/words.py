"""What a person wrote, kept out of the hash chain so that it can be erased."""

import hashlib
import secrets

from wayhold.trips.value import Value


class Words(Value):
    asked: str
    """The request's text, or its JSON as it was given."""
    unmet: tuple[str, ...] = ()


class Private(Value):
    """Erasing the salt with the content leaves nothing to test guesses against."""

    salt: str
    content: str

    @classmethod
    def of(cls, personal: Value) -> "Private":
        return cls(salt=secrets.token_hex(16), content=personal.model_dump_json())

    @property
    def digest(self) -> str:
        return hashlib.sha256(bytes.fromhex(self.salt) + self.content.encode()).hexdigest()
