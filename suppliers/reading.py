"""Reading what an adapter is given: an operator's options, and the fields of a reply."""

import datetime as dt
from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from wayhold.trips.value import Value

T = TypeVar("T")


class AdapterOptions(Value):
    @classmethod
    def read(cls, given: Mapping[str, str]) -> Self:
        try:
            return cls.model_validate(dict(given))
        except ValidationError as error:
            # Pydantic's own message quotes the values, and one of them is the key.
            faults = [f"option {fault['loc'][0]}: {fault['msg']}" for fault in error.errors()]
        raise ValueError("; ".join(faults))


def on_one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _none_if_unreadable(value: Any, read: ValidatorFunctionWrapHandler) -> Any:
    try:
        return read(value)
    except ValidationError:
        return None


IfReadable = Annotated[T | None, WrapValidator(_none_if_unreadable)]
"""A part whose faults must not hide the rest, such as that a purchase was made."""
Utc = Annotated[dt.datetime, AfterValidator(lambda at: at.replace(tzinfo=at.tzinfo or dt.UTC))]
