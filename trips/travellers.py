"""Who is travelling. Suppliers are told at confirmation, and events keep only a digest."""

from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from wayhold.trips.request import MAX_TRAVELLERS
from wayhold.trips.value import Value

Text = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=100, pattern=r"^[^\p{Cc}]+$")
]
Email = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, max_length=254, pattern=r"^[^@\s\p{Cc}]+@[^@\s\p{Cc}]+\.\w{2,}$"
    ),
]
Phone = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\+?[0-9 ()./-]{5,30}$")]


class Personal(Value):
    """Shows no value in a log line or an error."""

    model_config = ConfigDict(hide_input_in_errors=True)


class Traveller(Personal):
    first_name: Text = Field(repr=False)
    last_name: Text = Field(repr=False)


class Party(Personal):
    """The first traveller is the one that suppliers contact."""

    travellers: tuple[Traveller, ...] = Field(default=(), max_length=MAX_TRAVELLERS)
    email: Email | None = Field(default=None, repr=False)
    phone: Phone | None = Field(default=None, repr=False)
