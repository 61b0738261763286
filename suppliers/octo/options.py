"""What an operator tells the adapter."""

import datetime as dt
from typing import Annotated

from pydantic import Field, StringConstraints, field_validator

from wayhold.suppliers.reading import AdapterOptions

Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Options(AdapterOptions):
    url: Filled = Field(repr=False)
    key: Filled = Field(repr=False)
    products: dict[Filled, Filled] = {}
    """The city of a product, by its id. Written `id=City;id=City`."""
    city: Filled | None = None
    """Of every other product. None: the town in the product's own address."""
    per_second: float = Field(default=5, gt=0, allow_inf_nan=False)
    seconds: float = Field(default=20, gt=0, allow_inf_nan=False)
    """For one request."""
    hold_minutes: int = Field(default=7 * 24 * 60, ge=1, le=366 * 24 * 60)
    """What is asked for. The supplier grants what it likes."""
    search_limit: int = Field(default=40, ge=1)
    """How many options one search asks about, at one request each."""
    days_ahead: int = Field(default=730, ge=1, le=3660)
    """Nothing later is sold, because listing the bookings would not find it."""

    @property
    def last_day(self) -> dt.date:
        return dt.datetime.now(dt.UTC).date() + dt.timedelta(self.days_ahead)

    @field_validator("products", mode="before")
    @classmethod
    def _from_pairs(cls, text: str) -> dict[str, str]:
        pairs = [pair.rpartition("=") for pair in text.split(";") if pair.strip()]
        if not all(id.strip() and city.strip() for id, _, city in pairs):
            raise ValueError("write it as id=City;id=City")
        return {id: city for id, _, city in pairs}
