"""Cities, and how names are compared."""

import re
import unicodedata
from functools import lru_cache

from wayhold.trips.value import Value


class City(Value):
    """A name is unique in an inventory: a second Portland needs a name of its own."""

    name: str
    region: str | None = None
    timezone: str
    full_days: bool = False
    """The inventory declares that a day here without travel has three meals and a sight."""


@lru_cache(maxsize=65536)
def fold(name: str) -> str:
    """The name without letter case, accents or punctuation: `Joe's  Café` is `joes cafe`."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = re.sub(r"['’`\u0300-\u036f]", "", letters)
    return " ".join(re.findall(r"[^\W_]+", plain)) or name.strip()
